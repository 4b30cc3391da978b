// Reduction, scans and compaction written on groups, for a back end that has none of its own.
//
// A group takes a share of the input, a tile at a time. Its items read a tile side by side into
// local memory, and then each combines a run of neighbouring elements, so the operands keep their
// order. One group then combines the groups' totals. No group waits for another, and the result
// depends on the count alone.
#pragma once

#include <ferry/algorithms/generic/tools.hpp>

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
  index_t run;    // elements of a tile for each item
  index_t share;  // elements for each group, in whole tiles

  // Runs grow only once there are enough groups to fill a GPU.
  explicit tiling(index_t elements, index_t most_groups = 4096)
      : count(elements),
        run(at_most(ceil_div(elements, at_most(most_groups, 1024) * tile_items) | 1, longest_run)),
        share(ceil_div(elements, most_groups * tile()) * tile()) {}

  index_t groups() const { return ceil_div(count, share); }
  std::size_t local_bytes() const {
    return is_staged ? sizeof(T) * static_cast<std::size_t>(tile()) : 0;
  }
  FERRY_FN index_t tile() const { return run * tile_items; }
  FERRY_FN index_t first_of(index_t group) const { return at_most(group * share, count); }
  // The first element of an item's run in the tile that begins at `start`.
  FERRY_FN index_t first_in(index_t start, index_t rank) const {
    return at_most(start + rank * run, count);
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
                                  [[maybe_unused]] const tiling<T>& shape,
                                  [[maybe_unused]] index_t start, const Source& source) {
  if constexpr (tiling<T>::is_staged) {
    const staged_tile<T> tile{reinterpret_cast<T*>(group.local_memory()), start};
    side_by_side(group, start, shape.first_in(start, tile_items),
                 [&](index_t i) { put(tile[i], load_whole(source, i)); });
    return staged_tile<T>{tile};
  } else {
    return source;
  }
}

// Gives each item the total of its run.
template <class T, class Group, class Values, class Tile, class Op>
FERRY_FN void fold_runs(Group& group, Values& own, const tiling<T>& shape, index_t start,
                        const Tile& tile, const Op& op) {
  group.for_each_item([&](const item<1>& it) {
    own[it] = fold_run<T>(tile, shape.first_in(start, it.rank), shape.first_in(start, it.rank + 1),
                          1, op);
  });
}

template <class T, class Source, class Op>
struct reduce_tile {
  tiling<T> shape;
  Source source;
  maybe<T> init;  // goes to the first group
  Op op;
  T* totals;

  std::size_t local_bytes() const { return is_commutative<Op, T> ? 0 : shape.local_bytes(); }

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const index_t first = shape.first_of(group.index());
    const index_t last = shape.first_of(group.index() + 1);
    const combine_present<Op> combine{op};
    auto own = group.per_item(maybe<T>{});
    maybe<T> total;
    if constexpr (is_commutative<Op, T>) {
      // Where the order is free, each item combines what it reads.
      group.for_each_item([&](const item<1>& it) {
        own[it] = fold_run<T>(source, first + it.rank, last, tile_items, op);
      });
      total = group.reduce(own, combine);
    } else {
      for (index_t start = first; start < last; start += shape.tile()) {
        fold_runs(group, own, shape, start, read_tile(group, shape, start, source), op);
        total = combine(total, group.reduce(own, combine));
      }
    }
    group.for_each_item([&](const item<1>& it) {
      if (it.rank == 0)
        totals[group.index()] = (it.global == 0 ? combine(init, total) : total).value();
    });
  }
};

template <class Backend, class Body>
void run_tiling(const Backend& backend, const Body& body) {
  run_tiles_of_items(backend, body.shape.groups(), body, body.local_bytes());
}

template <class Backend, class T, class Source, class Op>
void generic_reduce(const Backend& backend, index_t count, const Source& source, const T& init,
                    const Op& op, T* out) {
  const tiling<T> shape(count);
  if (shape.groups() == 1)
    return run_tiling(backend, reduce_tile<T, Source, Op>{shape, source, maybe<T>(init), op, out});
  const scratch<T, Backend> totals(backend, shape.groups());
  run_tiling(backend, reduce_tile<T, Source, Op>{shape, source, {}, op, totals.data()});
  run_tiling(backend, reduce_tile<T, const T*, Op>{tiling<T>(shape.groups(), 1), totals.data(),
                                                   maybe<T>(init), op, out});
}

// Calls sink(i, before, after) with the running value on either side of each element.
template <class T, class Source, class Op, class Sink>
struct scan_tile {
  tiling<T> shape;
  Source source;
  maybe<T> init;
  Op op;
  const T* group_ends;
  Sink sink;

  std::size_t local_bytes() const { return shape.local_bytes(); }

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const index_t last = shape.first_of(group.index() + 1);
    const combine_present<Op> combine{op};
    auto own = group.per_item(maybe<T>{});
    maybe<T> earlier = group.index() == 0 ? init : maybe<T>(group_ends[group.index() - 1]);
    for (index_t start = shape.first_of(group.index()); start < last; start += shape.tile()) {
      const auto& tile = read_tile(group, shape, start, source);
      fold_runs(group, own, shape, start, tile, op);
      // The carry joins last, so that small terms are not added to a large sum one by one.
      const maybe<T> total = group.exclusive_scan(own, maybe<T>{}, combine);
      group.for_each_item([&](const item<1>& it) {
        maybe<T> within = own[it];
        const index_t end = shape.first_in(start, it.rank + 1);
        for (index_t i = shape.first_in(start, it.rank); i < end; ++i) {
          const maybe<T> before = combine(earlier, within);
          within = combine(within, maybe<T>(tile[i]));
          const maybe<T> after = combine(earlier, within);
          if constexpr (tiling<T>::is_staged) put(tile[i], after.value());
          // A staged tile's other elements go to the sink below, side by side from local memory.
          if (!tiling<T>::is_staged || i == start) sink(i, before, after.value());
        }
      });
      if constexpr (tiling<T>::is_staged) {
        side_by_side(group, start, shape.first_in(start, tile_items), [&](index_t i) {
          if (i > start) sink(i, maybe<T>(tile[i - 1]), tile[i]);
        });
      }
      earlier = combine(earlier, total);
    }
  }
};

// A scan is exclusive if it has a place for its total.
template <class T>
struct store_running_value {
  T* out;
  T* total;
  index_t count;

  FERRY_FN void operator()(index_t i, const maybe<T>& before, const T& after) const {
    store_whole(out, i, total == nullptr ? after : before.value());
    if (total != nullptr && i + 1 == count) *total = after;
  }
};

template <class Backend, class T, class Source, class Op>
void scan_in_one_group(const Backend& backend, const Source& source, const maybe<T>& init,
                       const Op& op, const store_running_value<T>& sink) {
  using body = scan_tile<T, Source, Op, store_running_value<T>>;
  run_tiling(backend, body{tiling<T>(sink.count, 1), source, init, op, nullptr, sink});
}

// The first half of a scan: the running value at the end of each group's share.
template <class Backend, class T, class Source, class Op>
class tiled_scan {
 public:
  tiled_scan(const Backend& backend, index_t count, const Source& source, const maybe<T>& init,
             const Op& op)
      : backend_(backend),
        first_half_{tiling<T>(count), source, init, op, nullptr},
        ends_(backend, groups()) {
    first_half_.totals = ends_.data();
    run_tiling(backend, first_half_);
    if (groups() == 1) return;
    scan_in_one_group(backend, static_cast<const T*>(ends_.data()), maybe<T>(), op,
                      store_running_value<T>{ends_.data(), nullptr, groups()});
  }

  T total() const { return fetch(backend_, ends_.data() + groups() - 1); }

  template <class Sink>
  void finish(const Sink& sink) const {
    const auto& [shape, source, init, op, ends] = first_half_;
    run_tiling(backend_, scan_tile<T, Source, Op, Sink>{shape, source, init, op, ends, sink});
  }

 private:
  index_t groups() const { return first_half_.shape.groups(); }

  Backend backend_;
  reduce_tile<T, Source, Op> first_half_;
  scratch<T, Backend> ends_;
};

// An exclusive scan has an `init` and a `total`, and an inclusive one has neither.
template <class Backend, class T, class Source, class Op>
void generic_scan(const Backend& backend, index_t count, const Source& source, T* out,
                  const maybe<T>& init, const Op& op, std::type_identity_t<T*> total) {
  const store_running_value<T> sink{out, total, count};
  if (count <= tile_items) return scan_in_one_group(backend, source, init, op, sink);
  tiled_scan<Backend, T, Source, Op>(backend, count, source, init, op).finish(sink);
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
    if (after != before.value() && before.value() < size)
      store_whole(out, before.value(), load_whole(source, i));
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

// One element of a segmented scan: the total since the last run began, and how many have begun.
template <class T>
struct run_total {
  T value;
  index_t runs;
};

template <class T, class Starts, class Values>
struct values_with_starts {
  Starts starts;
  Values values;

  FERRY_FN run_total<T> operator[](index_t i) const {
    return {load_whole(values, i), starts[i] ? 1 : 0};
  }
};

template <class Op>
struct within_run {
  Op op;

  template <class T>
  FERRY_FN run_total<T> operator()(const run_total<T>& left, const run_total<T>& right) const {
    if (right.runs > 0) return {right.value, left.runs + right.runs};
    return {static_cast<T>(op(left.value, right.value)), left.runs};
  }
};

// The start of a run stores its key, and the total of the run before.
template <class Keys, class Key, class T>
struct store_runs {
  Keys keys;
  sort_items<Key, T> out;
  index_t size;
  index_t count;

  FERRY_FN void operator()(index_t i, const maybe<run_total<T>>& before,
                           const run_total<T>& after) const {
    const index_t run = after.runs - 1;
    if (run >= size) return;
    if (i == 0 || before.value().runs != after.runs) {
      put(out.keys[run], keys[i]);
      if (i > 0) store_whole(out.values, run - 1, before.value().value);
    }
    if (i + 1 == count) put(out.values[run], after.value);
  }
};

template <class Backend, class Starts, class Keys, class Values, class Op, class MakeOutputs>
void generic_reduce_by_key(const Backend& backend, index_t count, const Starts& starts,
                           const Keys& keys, const Values& values, const Op& op,
                           const MakeOutputs& make_outputs) {
  using key = std::remove_cvref_t<decltype(keys[0])>;
  using value = std::remove_cvref_t<decltype(values[0])>;
  const tiled_scan<Backend, run_total<value>, values_with_starts<value, Starts, Values>,
                   within_run<Op>>
      scan(backend, count, {starts, values}, {}, {op});
  const index_t size = scan.total().runs;
  scan.finish(store_runs<Keys, key, value>{keys, make_outputs(size), size, count});
}

}  // namespace ferry::detail
