// Classes in their own type, beside hand-written OpenMP and the standard library's copies.
#include <optional>
#include <vector>

#include "on_cpu.hpp"

namespace ferry_benchmark {

// In kernels.cpp.
void update_by_hand(const double* __restrict x, double* __restrict y, double scale, index_t n);
void product_by_hand(const int* __restrict offsets, const int* __restrict columns,
                     const double* __restrict values, const double* __restrict x,
                     double* __restrict y, index_t rows);

FERRY_KERNEL(update_through_accessors, index_t i, UpdateClass& update) {
  update.y(i) += update.scale() * update.x(i);
}

void class_stream_update(benchmark::State& state) {
  const index_t n = state.range(0);
  const Update sample = sample_update(n);
  auto update = ferry::adapt(cpu, UpdateClass(sample));
  auto fields = ferry::select<"x_", "y_">(update);
  const auto with_ferry = [&] { ferry::launch(update_through_accessors, n, update); };
  const auto by_hand = [&] { update_by_hand(fields.x_.data(), fields.y_.data(), sample.scale, n); };
  compare(state, fields.y_, n, with_ferry, {{"openmp", by_hand}});
}
FERRY_RACE(21, class_stream_update)->Arg(40'000)->Arg(10'000'000);

FERRY_KERNEL(product_through_accessors, index_t row, const MatrixClass& a, auto& x, auto& y) {
  y[row] = a.row_times(row, x);
}

void class_sparse_product(benchmark::State& state) {
  product_problem p{state.range(0)};
  const auto a = ferry::adapt(cpu, MatrixClass(ferry::to_host(p.a)));
  const auto fields = ferry::select<"offsets_", "columns_", "values_">(a);
  const auto with_ferry = [&] { ferry::launch(product_through_accessors, p.rows, a, p.x, p.y); };
  const auto by_hand = [&] {
    product_by_hand(fields.offsets_.data(), fields.columns_.data(), fields.values_.data(),
                    p.x.data(), p.y.data(), p.rows);
  };
  compare(state, p.y, 7 * p.rows, with_ferry, {{"openmp", by_hand}});
}
FERRY_RACE(21, class_sparse_product)->Arg(7'000)->Arg(2'000'000);

class Cell {
 public:
  explicit Cell(int id) : id_(id), corners_(1 + id % 7, id) {}
  int first_corner() const { return corners_[0]; }

 private:
  int id_;
  std::vector<int> corners_;
  FERRY_MEMBERS(Cell, id_, corners_);
};

// Both reuse the memory that they freed.
void million_objects(benchmark::State& state) {
  std::vector<Cell> cells;
  cells.reserve(1'000'000);
  for (int id = 0; id < 1'000'000; ++id) cells.emplace_back(id);
  on_cpu<std::vector<Cell>> packed;
  std::optional<std::vector<Cell>> copied;
  const auto release = [&] {
    packed = {};
    copied.reset();
  };
  const auto is_right = [&] {
    return (copied ? copied->back() : packed[999'999]).first_corner() == 999'999;
  };
  race(
      state, {3, release, is_right},
      {{"ferry", [&] { packed = ferry::adapt(cpu, cells); }}, {"vector", [&] { copied = cells; }}});
}
FERRY_RACE(9, million_objects);

}  // namespace ferry_benchmark
