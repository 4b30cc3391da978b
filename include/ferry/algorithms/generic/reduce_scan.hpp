// Reduction, scans and compaction written on groups, for a back end that has none of its own.
//
// A group takes a tile of the input. Its items read that side by side into local memory, and then
// each combines a run of neighbouring elements, so the operands keep their order. No group waits
// for another, and the result depends on the count alone.
#pragma once

#include <ferry/algorithms/generic/tools.hpp>
#include <ferry/core/compiler/loops.hpp>

namespace ferry::detail {

template <class T>
struct tiling {
  // An odd length spreads the runs over the banks of local memory.
  static constexpr index_t longest_run = sizeof(T) <= 4    ? 15
                                         : sizeof(T) <= 8  ? 7
                                         : sizeof(T) <= 16 ? 3
                                                           : 1;
  static constexpr bool is_staged = longest_run > 1;

  index_t count;
  index_t run;  // elements for each item

  // Runs grow only once there are enough groups to fill a GPU.
  explicit tiling(index_t elements)
      : count(elements),
        run(at_most((ceil_div(elements, 1024 * tile_items) - 1) | 1, longest_run)) {}

  index_t tiles() const { return ceil_div(count, run * tile_items); }
  std::size_t local_bytes() const {
    return is_staged ? sizeof(T) * static_cast<std::size_t>(run * tile_items) : 0;
  }
  FERRY_FN index_t first(index_t item) const { return at_most(item * run, count); }

  // Calls f(i) for the tile's elements, neighbouring items for neighbouring ones.
  template <class Group, class F>
  FERRY_FN void side_by_side(Group& group, const F& f) const {
    const index_t start = first(group.index() * tile_items);
    const index_t end = first((group.index() + 1) * tile_items);
    group.for_each_item([&](const item<1>& it) {
      FERRY_UNROLL(4)
      for (index_t i = start + it.rank; i < end; i += tile_items) f(i);
    });
  }
};

// A tile in local memory, indexed as the whole input is.
template <class T>
struct staged_tile {
  T* elements;
  index_t start;

  FERRY_FN T& operator[](index_t i) const { return elements[i - start]; }
};

// Returns what the items read their runs from: a copy of the tile in local memory, or the source.
template <class T, class Group, class Source>
FERRY_FN decltype(auto) read_tile([[maybe_unused]] Group& group,
                                  [[maybe_unused]] const tiling<T>& shape, const Source& source) {
  if constexpr (tiling<T>::is_staged) {
    const staged_tile<T> tile{reinterpret_cast<T*>(group.local_memory()),
                              shape.first(group.index() * tile_items)};
    shape.side_by_side(group, [&](index_t i) { put(tile[i], source[i]); });
    return staged_tile<T>{tile};
  } else {
    return source;
  }
}

template <class T, class Source, class Op>
FERRY_FN maybe<T> fold_run(const Source& source, index_t first, index_t last, const Op& op) {
  if (first >= last) return {};
  T total = source[first];
  for (index_t i = first + 1; i < last; ++i) total = static_cast<T>(op(total, source[i]));
  return maybe<T>(total);
}

template <class T, class Source, class Op>
struct reduce_tile {
  tiling<T> shape;
  Source source;
  maybe<T> init;  // goes to the first tile
  Op op;
  T* totals;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const auto& tile = read_tile(group, shape, source);
    auto own = group.per_item(maybe<T>{});
    group.for_each_item([&](const item<1>& it) {
      own[it] = fold_run<T>(tile, shape.first(it.global), shape.first(it.global + 1), op);
    });
    const combine_present<Op> combine{op};
    const maybe<T> total = group.reduce(own, combine);
    group.for_each_item([&](const item<1>& it) {
      if (it.rank == 0)
        totals[group.index()] = (it.global == 0 ? combine(init, total) : total).value();
    });
  }
};

template <class Backend, class Body>
void run_tiling(const Backend& backend, const Body& body) {
  run_tiles_of_items(backend, body.shape.tiles(), body, body.shape.local_bytes());
}

template <class Backend, class T, class Source, class Op>
void generic_reduce_into(const Backend& backend, index_t count, const Source& source,
                         const maybe<T>& init, const Op& op, T* out) {
  const tiling<T> shape(count);
  if (shape.tiles() == 1)
    return run_tiling(backend, reduce_tile<T, Source, Op>{shape, source, init, op, out});
  const scratch<T, Backend> totals(backend, shape.tiles());
  run_tiling(backend, reduce_tile<T, Source, Op>{shape, source, {}, op, totals.data()});
  generic_reduce_into(backend, shape.tiles(), static_cast<const T*>(totals.data()), init, op, out);
}

template <class Backend, class T, class Source, class Op>
T generic_reduce(const Backend& backend, index_t count, const Source& source, const maybe<T>& init,
                 const Op& op) {
  const scratch<T, Backend> total(backend, 1);
  generic_reduce_into(backend, count, source, init, op, total.data());
  return fetch(backend, total.data());
}

// Calls sink(i, before, after) with the running value on either side of each element.
template <class T, class Source, class Op, class Sink>
struct scan_tile {
  tiling<T> shape;
  Source source;
  maybe<T> init;
  Op op;
  const T* tile_ends;
  Sink sink;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const auto& tile = read_tile(group, shape, source);
    auto own = group.per_item(maybe<T>{});
    group.for_each_item([&](const item<1>& it) {
      own[it] = fold_run<T>(tile, shape.first(it.global), shape.first(it.global + 1), op);
    });
    const combine_present<Op> combine{op};
    // The carry joins last, so that small terms are not added to a large sum one by one.
    group.exclusive_scan(own, maybe<T>{}, combine);
    group.for_each_item([&](const item<1>& it) {
      const maybe<T> earlier = group.index() == 0 ? init : maybe<T>(tile_ends[group.index() - 1]);
      maybe<T> within = own[it];
      for (index_t i = shape.first(it.global); i < shape.first(it.global + 1); ++i) {
        const maybe<T> before = combine(earlier, within);
        within = combine(within, maybe<T>(tile[i]));
        const maybe<T> after = combine(earlier, within);
        if constexpr (tiling<T>::is_staged) put(tile[i], after.value());
        // A staged tile's other elements go to the sink below, side by side from local memory.
        if (!tiling<T>::is_staged || i == shape.first(group.index() * tile_items))
          sink(i, before, after.value());
      }
    });
    if constexpr (tiling<T>::is_staged) {
      shape.side_by_side(group, [&](index_t i) {
        if (i > tile.start) sink(i, maybe<T>(tile[i - 1]), tile[i]);
      });
    }
  }
};

template <class T>
struct store_running_value {
  T* out;
  bool inclusive;

  FERRY_FN void operator()(index_t i, const maybe<T>& before, const T& after) const {
    out[i] = inclusive ? after : before.value();
  }
};

// The first half of a scan: the running value at the end of each tile.
template <class Backend, class T, class Source, class Op>
class tiled_scan {
 public:
  tiled_scan(const Backend& backend, index_t count, const Source& source, const maybe<T>& init,
             const Op& op)
      : backend_(backend),
        first_half_{tiling<T>(count), source, init, op, nullptr},
        ends_(backend, tiles()) {
    first_half_.totals = ends_.data();
    run_tiling(backend, first_half_);
    if (tiles() == 1) return;
    tiled_scan<Backend, T, const T*, Op>(backend, tiles(), ends_.data(), {}, op)
        .finish(store_running_value<T>{ends_.data(), true});
  }

  T total() const { return fetch(backend_, ends_.data() + tiles() - 1); }

  template <class Sink>
  void finish(const Sink& sink) const {
    const auto& [shape, source, init, op, ends] = first_half_;
    run_tiling(backend_, scan_tile<T, Source, Op, Sink>{shape, source, init, op, ends, sink});
  }

 private:
  index_t tiles() const { return first_half_.shape.tiles(); }

  Backend backend_;
  reduce_tile<T, Source, Op> first_half_;
  scratch<T, Backend> ends_;
};

// The scan is exclusive if `init` is present, else inclusive. Returns the total.
template <class Backend, class T, class Source, class Op>
T generic_scan(const Backend& backend, index_t count, const Source& source, T* out,
               const maybe<T>& init, const Op& op) {
  const tiled_scan<Backend, T, Source, Op> scan(backend, count, source, init, op);
  scan.finish(store_running_value<T>{out, !init.present});
  return init.present ? scan.total() : fetch(backend, out + count - 1);
}

template <class Keep>
struct one_if_kept {
  Keep keep;

  FERRY_FN index_t operator[](index_t i) const { return keep[i] ? 1 : 0; }
};

template <class Source, class T>
struct store_kept {
  Source source;
  T* out;
  index_t size;

  // The last test guards the output against a predicate that changes its answer.
  FERRY_FN void operator()(index_t i, const maybe<index_t>& before, index_t after) const {
    if (after != before.value() && before.value() < size) put(out[before.value()], source[i]);
  }
};

template <class Backend, class Source, class Keep, class MakeOutput>
void generic_select(const Backend& backend, index_t count, const Source& source, const Keep& keep,
                    const MakeOutput& make_output) {
  const tiled_scan<Backend, index_t, one_if_kept<Keep>, std::plus<>> scan(backend, count, {keep},
                                                                          maybe<index_t>(0), {});
  const index_t size = scan.total();
  auto* const out = make_output(size);
  if (size > 0)
    scan.finish(store_kept<Source, std::remove_reference_t<decltype(*out)>>{source, out, size});
}

}  // namespace ferry::detail
