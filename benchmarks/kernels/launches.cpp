// Group kernels on the CPU, beside the same work by hand in OpenMP.
//
// The tiles are `fixed`, and the product's inner loop has FERRY_UNROLL. The peers have the same
// tiling, and the faster of the product's two loop orders counts.
#include <algorithm>
#include <ferry/ferry.hpp>

#include "race.hpp"

namespace {

using ferry::fixed;
using ferry::index_t;
using ferry_benchmark::race;

constexpr ferry::cpu_backend cpu{};

template <index_t Tile>
struct multiply {
  void operator()(auto& group, auto& c, const auto& a, const auto& b, auto& a_tile,
                  auto& b_tile) const {
    auto sum = ferry::per_item(group, 0.0F);
    for (index_t first = 0; first < a.extent(1); first += Tile) {
      ferry::for_each_item(group, [&](auto item) {
        const auto [i, j] = item.global;
        const auto [row, column] = item.local;
        a_tile(row, column) = a(i, first + column);
        b_tile(row, column) = b(first + row, j);
      });
      ferry::for_each_item(group, [&](auto item) {
        const auto [row, column] = item.local;
        float own = sum[item];
        FERRY_UNROLL(32)
        for (index_t k = 0; k < Tile; ++k) own += a_tile(row, k) * b_tile(k, column);
        sum[item] = own;
      });
    }
    ferry::for_each_item(group, [&](auto item) { c(item.global[0], item.global[1]) = sum[item]; });
  }
};

// Which order of the two inner loops is faster depends on the compiler and the tile, so both race.
template <index_t Tile, bool ColumnsInnermost>
[[gnu::noinline]] void multiply_by_hand(float* __restrict c, const float* __restrict a,
                                        const float* __restrict b, index_t n) {
#pragma omp parallel for collapse(2)
  for (index_t i = 0; i < n; i += Tile) {
    for (index_t j = 0; j < n; j += Tile) {
      alignas(64) float a_tile[Tile][Tile];
      alignas(64) float b_tile[Tile][Tile];
      alignas(64) float sum[Tile][Tile] = {};
      for (index_t first = 0; first < n; first += Tile) {
        for (index_t row = 0; row < Tile; ++row) {
          std::copy_n(a + (i + row) * n + first, Tile, a_tile[row]);
          std::copy_n(b + (first + row) * n + j, Tile, b_tile[row]);
        }
        for (index_t row = 0; row < Tile; ++row) {
          if constexpr (ColumnsInnermost) {
            for (index_t k = 0; k < Tile; ++k) {
#pragma omp simd
              for (index_t column = 0; column < Tile; ++column)
                sum[row][column] += a_tile[row][k] * b_tile[k][column];
            }
          } else {
#pragma omp simd
            for (index_t column = 0; column < Tile; ++column) {
              float own = sum[row][column];
              FERRY_UNROLL(32)
              for (index_t k = 0; k < Tile; ++k) own += a_tile[row][k] * b_tile[k][column];
              sum[row][column] = own;
            }
          }
        }
      }
      for (index_t row = 0; row < Tile; ++row) std::copy_n(sum[row], Tile, c + (i + row) * n + j);
    }
  }
}

template <index_t Tile>
void tiled_product(benchmark::State& state) {
  constexpr index_t n = 640;
  const auto a = ferry::full(cpu, 2.0F, n, n);
  const auto b = ferry::full(cpu, 3.0F, n, n);
  auto c = ferry::allocate<float>(cpu, n, n);
  const auto tile = ferry::local<float>(fixed<Tile, Tile>);
  const ferry::groups tiles(ferry::range{n, n}, fixed<Tile, Tile>);
  race(state,
       {3, [&] { ferry::fill(c, 0); },
        [&] { return ferry::all_of(c, [](float x) { return x == 6 * n; }); }},
       {{"ferry", [&] { ferry::launch(multiply<Tile>{}, tiles, c, a, b, tile, tile); }},
        {"openmp_ikj", [&] { multiply_by_hand<Tile, true>(c.data(), a.data(), b.data(), n); }},
        {"openmp_ijk", [&] { multiply_by_hand<Tile, false>(c.data(), a.data(), b.data(), n); }}});
}
FERRY_RACE(11, tiled_product<16>);
FERRY_RACE(11, tiled_product<32>);

FERRY_KERNEL(transpose, auto& group, auto& out, const auto& in, auto& tile) {
  ferry::for_each_item(group, [&](auto item) {
    tile(item.local[0], item.local[1]) = in(item.global[0], item.global[1]);
  });
  ferry::for_each_item(group, [&](auto item) {
    const auto [row, column] = item.local;
    out(group.index()[1] * group.extent(1) + row, group.index()[0] * group.extent(0) + column) =
        tile(column, row);
  });
}

template <index_t Tile>
[[gnu::noinline]] void transpose_by_hand(float* __restrict out, const float* __restrict in,
                                         index_t n) {
#pragma omp parallel for collapse(2)
  for (index_t i = 0; i < n; i += Tile) {
    for (index_t j = 0; j < n; j += Tile) {
      alignas(64) float tile[Tile][Tile + 1];
      for (index_t row = 0; row < Tile; ++row) std::copy_n(in + (i + row) * n + j, Tile, tile[row]);
      for (index_t row = 0; row < Tile; ++row) {
        for (index_t column = 0; column < Tile; ++column)
          out[(j + row) * n + i + column] = tile[column][row];
      }
    }
  }
}

template <index_t Tile>
void tiled_transpose(benchmark::State& state) {
  constexpr index_t n = 2080;
  auto in = ferry::allocate<float>(cpu, n, n);
  auto out = ferry::allocate<float>(cpu, n, n);
  ferry::iota(in);
  const ferry::groups tiles(ferry::range{n, n}, fixed<Tile, Tile>);
  const auto is_transposed = [&] {
    const auto differs = [](ferry::coord<2> p, auto& x, auto& y) {
      return x(p[0], p[1]) != y(p[1], p[0]);
    };
    return ferry::launch_reduce(differs, tiles.items(), 0, std::plus<>{}, in, out) == 0;
  };
  race(state, {7, [&] { ferry::fill(out, 0); }, is_transposed},
       {{"ferry",
         [&] {
           ferry::launch(transpose, tiles, out, std::as_const(in),
                         ferry::local<float>(fixed<Tile, Tile + 1>));
         }},
        {"openmp", [&] { transpose_by_hand<Tile>(out.data(), in.data(), n); }}});
}
FERRY_RACE(21, tiled_transpose<16>);
FERRY_RACE(21, tiled_transpose<32>);

}  // namespace
