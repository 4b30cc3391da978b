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
  T reduce(index_t count, const Source& source, const T& init, const Op& op) const {
    return reduce_on_cpu(count, source, init, op);
  }

  template <class Source, class T, class Op>
  T exclusive_scan(index_t count, const Source& source, T* out, const T& init, const Op& op) const {
    return scan_on_cpu<false>(count, source, out, maybe<T>(init), op);
  }

  template <class Source, class T, class Op>
  T inclusive_scan(index_t count, const Source& source, T* out, const Op& op) const {
    return scan_on_cpu<true>(count, source, out, maybe<T>(), op);
  }

  template <class Source, class Keep, class MakeOutput>
  void select(index_t count, const Source& source, const Keep& keep,
              const MakeOutput& make_output) const {
    select_on_cpu(count, source, keep, make_output);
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
