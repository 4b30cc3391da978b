// sort_rows: sorts each row of a matrix or of a ragged array.
#pragma once

#include <ferry/algorithms/generic/sort_rows.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <vector>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(has_no_rows,
                    "sort_rows takes an array or a tensor of two or more dimensions, or an adapted "
                    "vector of vectors, and must be able to write their elements.");

// One item sorts a row of up to `longest`, with no scratch memory up to `by_insertion`. Longer rows
// go to the back end's own sort, one at a time. On a GPU groups take the rows that fit their
// memory.
struct row_lengths {
  static constexpr index_t by_insertion = 16;
  static constexpr index_t longest = 8192;
};

template <class Key>
struct key_row {
  Key* keys;
  index_t size;
};

template <class Key>
struct matrix_rows {
  Key* keys;
  index_t length;
  FERRY_FN key_row<Key> operator[](index_t i) const { return {keys + i * length, length}; }
};

template <class Rows>
struct ragged_rows {
  Rows rows;
  using key = row_t<decltype(with_rows_as_bytes(std::declval<row_t<Rows>>()))>;

  FERRY_FN auto operator[](index_t i) const {
    const row_t<Rows> row = rows[i];
    return key_row<key>{static_cast<key*>(static_cast<void*>(row.data())), row.size()};
  }
};

template <class Rows>
struct scratch_for_row {
  Rows rows;
  FERRY_FN index_t operator[](index_t i) const {
    const index_t size = rows[i].size;
    return size > row_lengths::by_insertion && size <= row_lengths::longest ? size : 0;
  }
};

// The sizes of the rows, with 0 for any that is longer than `most`, and for one after the last.
template <class Rows>
struct sizes_up_to {
  Rows rows;
  index_t count;
  index_t most;
  FERRY_FN index_t operator[](index_t i) const {
    const index_t size = i < count ? rows[i].size : 0;
    return size <= most ? size : 0;
  }
};

template <class Rows>
struct is_long_row {
  Rows rows;
  FERRY_FN bool operator[](index_t i) const { return rows[i].size > row_lengths::longest; }
};

template <class Key, class Rows, class Less>
struct sort_short_rows {
  Rows rows;
  Key* spare;
  const index_t* starts;  // in `spare`; null where all rows have one length
  index_t sorted;         // rows of up to this length are sorted already
  Less less;

  FERRY_FN void operator()(index_t i) const {
    using items = sort_items<Key, no_values>;
    const auto [keys, size] = rows[i];
    if (size <= sorted || size > row_lengths::longest) return;
    items from{keys, nullptr};
    if (size <= row_lengths::by_insertion) return insertion_sort(from, from, size, less);
    items to{spare + (starts != nullptr ? starts[i] : i * size), nullptr};
    index_t width = row_lengths::by_insertion;
    for (index_t first = 0; first < size; first += width)
      insertion_sort(from + first, from + first, at_most(width, size - first), less);
    for (; width < size; width *= 2) {
      for (index_t first = 0; first < size; first += 2 * width) {
        const index_t middle = at_most(first + width, size);
        merge_runs(to + first, from, first, middle, middle, at_most(middle + width, size), less);
      }
      const items merged = to;
      to = from;
      from = merged;
    }
    for (index_t k = 0; from.keys != keys && k < size; ++k) to.set(k, from, k);
  }
};

template <class Key, class Less>
auto order_in_rows(const Less& less) {
  if constexpr (std::is_floating_point_v<Key> && radix_order<Less, Key> != key_order::none) {
    return by_radix_code<radix_order<Less, Key>>{};
  } else {
    return less;
  }
}

template <class Key, class Backend>
inline constexpr bool sorts_in_groups = is_gpu<Backend> && alignof(Key) <= local_memory_alignment;

template <class Key, class Backend, class Rows, class Less>
void sort_each_short_row(const Backend& backend, index_t count, const Rows& rows, index_t room,
                         const index_t* starts, index_t sorted, const Less& less) {
  const scratch<Key, Backend> spare(backend, room);
  using body = sort_short_rows<Key, Rows, decltype(order_in_rows<Key>(less))>;
  run_each(backend, count, body{rows, spare.data(), starts, sorted, order_in_rows<Key>(less)},
           {.dynamic = starts != nullptr});
}

template <class Backend, class View, class Less>
void sort_matrix_rows(const Backend& backend, const View& all, const Less& less) {
  using key = row_t<View>;
  if (all.empty()) return;
  const contiguous_copy keys(backend, all);
  keys.load();
  const matrix_rows<key> rows{keys.data(), all.extent(rule_of<View>::rank - 1)};
  const index_t count = all.size() / rows.length;
  if constexpr (sorts_in_groups<key, Backend>) {
    if (rows.length <= at_most(local_keys<key>(backend), row_lengths::longest)) {
      sort_rows_in_groups<key>(backend, rows, even_starts{rows.length}, count, all.size(),
                               rows.length, order_in_rows<key>(less));
      return keys.store();
    }
  }
  if (rows.length <= row_lengths::longest) {
    const index_t room = rows.length > row_lengths::by_insertion ? all.size() : 0;
    sort_each_short_row<key>(backend, count, rows, room, nullptr, 0, less);
  } else {
    for (index_t i = 0; i < count; ++i) run_sort(backend, rows.length, rows[i].keys, less);
  }
  keys.store();
}

template <class Backend, class View, class Less>
void sort_ragged_rows(const Backend& backend, const View& all, const Less& less) {
  using source = ragged_rows<View>;
  using key = typename source::key;
  const source rows{all};
  const scratch<index_t, Backend> starts(backend, all.size() + 1);
  index_t sorted = 0;
  if constexpr (sorts_in_groups<key, Backend>) {
    using sizes = sizes_up_to<source>;
    const index_t longest = run_reduce(backend, all.size(), sizes{rows, all.size(), INT64_MAX},
                                       index_t{0}, take_larger{});
    sorted = at_most(longest, at_most(local_keys<key>(backend) / 2, row_lengths::longest));
    const index_t total =
        run_exclusive_scan(backend, all.size() + 1, sizes{rows, all.size(), sorted}, starts.data(),
                           index_t{0}, std::plus<>{});
    sort_rows_in_groups<key>(backend, rows, listed_starts{starts.data()}, all.size(), total, sorted,
                             order_in_rows<key>(less));
    if (sorted == longest) return;
  }
  const index_t room = run_exclusive_scan(backend, all.size(), scratch_for_row<source>{rows},
                                          starts.data(), index_t{0}, std::plus<>{});
  std::optional<scratch<key_row<key>, Backend>> found;
  std::vector<key_row<key>> long_rows;
  run_select(backend, all.size(), rows, is_long_row<source>{rows}, [&](index_t count) {
    long_rows.resize(static_cast<std::size_t>(count));
    return found.emplace(backend, count).data();
  });
  if (!long_rows.empty()) {
    driver<Backend>{backend}.download(long_rows.data(), found->data(),
                                      long_rows.size() * sizeof(key_row<key>));
  }
  sort_each_short_row<key>(backend, all.size(), rows, room, starts.data(), sorted, less);
  for (const auto& [keys, size] : long_rows) run_sort(backend, size, keys, less);
}

template <class View>
concept has_ragged_rows =
    is_sequence<row_t<View>> && is_view<row_t<View>> && !std::is_const_v<element_of<row_t<View>>>;

}  // namespace detail

/// Sorts each row as `sort` would. The rows are the inner arrays of a nested array, for which it
/// waits and which must not overlap, or else lie along the last dimension.
template <detail::rows Rows, class Less = std::less<>>
void sort_rows(Rows&& rows, const Less& less = {}) {
  const auto call = detail::context_of(rows, less);
  auto all = call.template output<Rows>(rows);
  using view_type = decltype(all);
  if constexpr (!detail::allowed<detail::violation_if<!detail::is_shaped_view<view_type>,
                                                      detail::has_no_rows, Rows>>()) {
    return;
  } else if constexpr (detail::has_ragged_rows<view_type>) {
    detail::expect_movable("sort_rows", rows, 2);
    const auto order = call.function(less);
    detail::with_typed(
        call.backend, [&all, &order](const auto& on) { detail::sort_ragged_rows(on, all, order); });
  } else if constexpr (detail::allowed<detail::violation_if<detail::rule_of<view_type>::rank == 1,
                                                            detail::has_no_rows, Rows>>()) {
    detail::expect_movable("sort_rows", rows);
    const auto order = call.function(less);
    detail::with_typed(
        call.backend, [&all, &order](const auto& on) { detail::sort_matrix_rows(on, all, order); });
  }
}

}  // namespace ferry
