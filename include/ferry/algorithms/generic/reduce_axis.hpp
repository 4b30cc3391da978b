// Reduction along the middle dimension of three. Each pass combines runs of 32 elements from the
// left, so the tree is the same on every back end. Only the order of the reads differs.
#pragma once

#include <algorithm>
#include <ferry/algorithms/generic/tools.hpp>

namespace ferry::detail {

inline constexpr index_t axis_run = 32;

// One pass, from outer x length x inner to outer x runs x inner. As a job it has an item for each
// output, which suits a GPU if `inner` is long.
template <class T, class Source, class Op>
struct shorten_axis {
  Source source;
  index_t length;
  range<3> outputs;
  maybe<T> init;  // in the last pass
  Op op;
  T* out;

  FERRY_FN index_t inner() const { return outputs.extent(2); }
  FERRY_FN index_t first_of(const coord<3>& p) const {
    return (p[0] * length + p[1] * axis_run) * inner() + p[2];
  }
  FERRY_FN index_t size_of(const coord<3>& p) const {
    return at_most(axis_run, length - p[1] * axis_run);
  }
  FERRY_FN T combine(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }
  FERRY_FN void store(index_t at, const T& total) const {
    put(out[at], init.present ? combine(init.value(), total) : total);
  }

  // `from` is the source, or a copy of a part of it.
  template <class From>
  FERRY_FN void fold(const From& from, const coord<3>& p, index_t at) const {
    const index_t first = first_of(p);
    store(at, fold_run<T>(from, first, first + size_of(p) * inner(), inner(), op).value());
  }

  FERRY_FN void operator()(const coord<3>& p) const { fold(source, p, rank_of(outputs, p)); }
};

// On a GPU with a short `inner`, a group first reads its outputs' elements side by side.
template <class T, class Source, class Op>
struct shorten_axis_in_group {
  shorten_axis<T, Source, Op> pass;
  index_t share;  // outputs for each group, a multiple of `inner`

  // A gap after every run spreads the runs over the banks of local memory.
  struct padded_tile {
    T* elements;
    index_t start;

    FERRY_FN T& operator[](index_t i) const {
      const auto place = static_cast<unsigned>(i - start);
      return elements[place + place / unsigned{axis_run}];
    }
  };
  static constexpr index_t capacity =
      assured_local_bytes / index_t{sizeof(T)} / (axis_run + 1) * axis_run;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const index_t first = group.index() * share;
    const index_t last = at_most(first + share, pass.outputs.size());
    const padded_tile tile{reinterpret_cast<T*>(group.local_memory()),
                           pass.first_of(coord_at(pass.outputs, first))};
    side_by_side(group, tile.start, pass.first_of(coord_at(pass.outputs, last)),
                 [&](index_t i) { put(tile[i], pass.source[i]); });
    side_by_side(group, first, last,
                 [&](index_t at) { pass.fold(tile, coord_at(pass.outputs, at), at); });
  }
};

// On the CPU an item takes many outputs, and combines whole rows of them where those are long.
template <class T, class Source, class Op>
struct shorten_axis_in_loop {
  shorten_axis<T, Source, Op> pass;
  index_t share;

  FERRY_DETAIL_LOOP_INLINE void operator()(index_t item) const {
    index_t at = item * share;
    const index_t last = at_most(at + share, pass.outputs.size());
    for (coord<3> p = coord_at(pass.outputs, at); at < last; ++at, advance(pass.outputs, p)) {
      if (pass.inner() == 1 && (p[1] + 4) * axis_run <= pass.length && at + 4 <= last) {
        fold_four_runs(pass.first_of(p), at);
        p[1] += 3;
        at += 3;
      } else if (pass.inner() < 8) {
        pass.fold(pass.source, p, at);
      } else {
        const index_t width = at_most(pass.inner() - p[2], last - at);
        fold_rows(pass.first_of(p), pass.size_of(p), width, at);
        p[2] += width - 1;
        at += width - 1;
      }
    }
  }

  // The four chains of operations overlap.
  FERRY_DETAIL_LOOP_INLINE void fold_four_runs(index_t first, index_t at) const {
    const auto element = [&](index_t run, index_t k) -> T {
      return pass.source[first + run * axis_run + k];
    };
    T totals[] = {element(0, 0), element(1, 0), element(2, 0), element(3, 0)};
    FERRY_DETAIL_UNROLL(4)
    for (index_t k = 1; k < axis_run; ++k) {
      if constexpr (std::is_pointer_v<Source>) {
        if (k % 4 == 1) prefetch_ahead(pass.source + first + 4 * k);
      }
      for (int run = 0; run < 4; ++run)
        put(totals[run], pass.combine(totals[run], element(run, k)));
    }
    for (int run = 0; run < 4; ++run) pass.store(at + run, totals[run]);
  }

  FERRY_DETAIL_LOOP_INLINE void fold_rows(index_t first, index_t rows, index_t width,
                                          index_t at) const {
    T* const totals = pass.out + at;
    const index_t step = pass.inner();
    FERRY_DETAIL_ITEM_LOOP
    for (index_t j = 0; j < width; ++j) put(totals[j], pass.source[first + j]);
    for (index_t row = 1; row < rows; ++row) {
      FERRY_DETAIL_ITEM_LOOP
      for (index_t j = 0; j < width; ++j)
        put(totals[j], pass.combine(totals[j], pass.source[first + row * step + j]));
    }
    for (index_t j = 0; pass.init.present && j < width; ++j) pass.store(at + j, totals[j]);
  }
};

template <class Backend, class T, class Source, class Op>
void run_axis_pass(const Backend& backend, const shorten_axis<T, Source, Op>& pass) {
  const index_t outputs = pass.outputs.size();
  if constexpr (!is_gpu<Backend>) {
    const index_t share = std::clamp<index_t>(outputs / 16, 256, 8192);
    run_each(backend, ceil_div(outputs, share), shorten_axis_in_loop<T, Source, Op>{pass, share},
             settings_for(outputs * at_most(pass.length, axis_run)));
  } else {
    constexpr index_t warp_bytes = 128;
    if constexpr (sizeof(T) < warp_bytes && std::alignment_of_v<T> <= local_memory_alignment) {
      using staged = shorten_axis_in_group<T, Source, Op>;
      if (pass.inner() * index_t{sizeof(T)} < warp_bytes) {
        const index_t share =
            staged::capacity / (at_most(pass.length, axis_run) * pass.inner()) * pass.inner();
        return run_tiles_of_items(backend, ceil_div(outputs, share), staged{pass, share},
                                  assured_local_bytes);
      }
    }
    driver<Backend>{backend}.run_range(pass.outputs, job_of<shorten_axis<T, Source, Op>>{pass}, {});
  }
}

// No extent of `shape` is 0.
template <class Backend, class T, class Source, class Op>
void reduce_axis(const Backend& backend, const range<3>& shape, const Source& source, const T& init,
                 const Op& op, T* out) {
  const range<3> shorter{shape.extent(0), ceil_div(shape.extent(1), axis_run), shape.extent(2)};
  const bool last = shorter.extent(1) == 1;
  const scratch<T, Backend> partials(backend, last ? 0 : shorter.size());
  run_axis_pass(backend, shorten_axis<T, Source, Op>{source, shape.extent(1), shorter,
                                                     last ? maybe<T>(init) : maybe<T>(), op,
                                                     last ? out : partials.data()});
  if (!last) reduce_axis(backend, shorter, static_cast<const T*>(partials.data()), init, op, out);
}

}  // namespace ferry::detail
