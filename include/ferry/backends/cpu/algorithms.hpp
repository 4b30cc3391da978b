// The CPU's own versions of the algorithms.
#pragma once

#include <ferry/backends/cpu/merge_sort.hpp>
#include <ferry/backends/cpu/radix_sort.hpp>
#include <ferry/backends/cpu/reduce.hpp>
#include <ferry/backends/cpu/scan.hpp>
#include <ferry/backends/cpu/select.hpp>
#include <ferry/core/backend/native_algorithms.hpp>

namespace ferry::detail {

struct cpu_algorithms {
  template <class Source, class T, class Op>
  void reduce(index_t count, const Source& source, const T& init, const Op& op, T* total) const {
    put(*total, reduce_on_cpu(count, source, init, op));
  }

  template <class Source, class T, class Take>
  void reduce(index_t count, const with_positions<T, Source>& numbers, const located<T>& init,
              const take_located<Take>& op, located<T>* total) const {
    *total = op(init, locate_on_cpu<T>(count, numbers.source, Take{}));
  }

  template <class Source, class T, class Op>
  void exclusive_scan(index_t count, const Source& source, T* out, const T& init, const Op& op,
                      T* total) const {
    put(*total, scan_on_cpu<false>(count, source, out, maybe<T>(init), op));
  }

  template <class Source, class T, class Op>
  void inclusive_scan(index_t count, const Source& source, T* out, const Op& op) const {
    scan_on_cpu<true>(count, source, out, maybe<T>(), op);
  }

  template <class Source, class Keep, class MakeOutput>
  void select(index_t count, const Source& source, const Keep& keep,
              const MakeOutput& make_output) const {
    marked_items kept(count, keep);
    kept.copy(source, make_output(kept.size()));
  }

  template <class Starts, class Keys, class Values, class Op, class MakeOutputs>
  void reduce_by_key(index_t count, const Starts& starts, const Keys& keys, const Values& values,
                     const Op& op, const MakeOutputs& make_outputs) const {
    marked_items firsts(count, starts);
    firsts.reduce_runs(keys, values, op, make_outputs(firsts.size()));
  }

  template <class Key, class Less>
  void sort(index_t count, Key* keys, const Less& less) const {
    sort_by_key(count, keys, static_cast<no_values*>(nullptr), less);
  }

  template <class Key, class Value, class Less>
  void sort_by_key(index_t count, Key* keys, Value* values, const Less& less) const {
    using items = sort_items<Key, Value>;
    host_scratch<Key> spare_keys(count);
    host_scratch<Value> spare_values(items::has_values ? count : 0);
    const items data{keys, values};
    const items spare{spare_keys.data(), spare_values.data()};
    if constexpr (radix_order<Less, Key> == key_order::none) {
      merge_sort_on_cpu(data, spare, count, less);
    } else {
      radix_sorter<radix_order<Less, Key>, Key, Value>::sort_with_threads(
          {data, spare, count, true});
    }
  }
};

}  // namespace ferry::detail
