// Sorts rows in a group's local memory, which reads and writes each element once, side by side.
//
// The rows are counted as if they lay end to end, and a group takes those that start in its share.
// In each pass of the merge sort an element finds its own place, by a search in the other run.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ferry/algorithms/generic/tools.hpp>
#include <utility>

namespace ferry::detail {

// This and the next say where each row starts. `row_at` looks for a position among the given rows.
struct even_starts {
  index_t length;

  FERRY_FN index_t operator[](index_t row) const { return row * length; }
  FERRY_FN index_t row_at(index_t position, index_t /*first*/, index_t /*last*/) const {
    return position / length;
  }
};

struct listed_starts {
  const index_t* starts;  // with one more for the end

  FERRY_FN index_t operator[](index_t row) const { return starts[row]; }
  FERRY_FN index_t row_at(index_t position, index_t first, index_t last) const {
    while (last - first > 1) {
      const index_t middle = first + (last - first) / 2;
      (starts[middle] <= position ? first : last) = middle;
    }
    return first;
  }
};

struct place_in_row {
  std::uint16_t offset;
  std::uint16_t size;
};

template <class Key>
inline constexpr index_t local_bytes_per_key = 2 * sizeof(Key) + sizeof(place_in_row);

template <class Key, class Rows, class Starts, class Less>
struct sort_rows_in_group {
  Rows rows;
  Starts starts;
  index_t row_count;
  index_t key_count;
  index_t longest;
  index_t share;
  index_t capacity;  // the most keys that a group can get; a multiple of 4, which aligns them
  Less less;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const index_t start = group.index() * share;
    const index_t first_row = starts.row_at(start, 0, row_count);
    const index_t last_row = starts.row_at(at_most(start + share, key_count) - 1, 0, row_count) + 1;
    const index_t first = starts[first_row] == start ? start : starts[first_row + 1];
    const index_t size = starts[last_row] - first;
    if (size == 0) return;
    const auto find = [&](index_t k, place_in_row& place) -> Key& {
      const index_t number = starts.row_at(first + k, first_row, last_row);
      const auto row = rows[number];
      const index_t offset = first + k - starts[number];
      place = {static_cast<std::uint16_t>(offset), static_cast<std::uint16_t>(row.size)};
      return row.keys[offset];
    };
    auto* const places = reinterpret_cast<place_in_row*>(group.local_memory());
    Key* from = reinterpret_cast<Key*>(places + capacity);
    Key* to = from + capacity;
    place_in_row unused{};
    const index_t skew = skew_of(&find(0, unused));
    side_by_side(group, 0, size, [&](index_t k) { put(from[k], find(k, places[k])); }, skew);
    for (int width = 1; width < longest; width *= 2) {
      group.for_each_item([&](const item<1>& it) {
        for (auto k = static_cast<int>(it.rank); k < size; k += int{tile_items}) {
          const int row = k - places[k].offset;
          put(to[row + merged_offset(from + row, places[k], width)], from[k]);
        }
      });
      std::swap(from, to);
    }
    side_by_side(group, 0, size, [&](index_t k) { put(find(k, places[k]), from[k]); }, skew);
  }

  // Where a key goes when the row's sorted runs of `width` are merged in pairs.
  FERRY_FN int merged_offset(const Key* row, place_in_row place, int width) const {
    const int own = place.offset;
    const bool is_right = (own & width) != 0;
    const int other = (own ^ width) & ~(width - 1);
    int low = other;
    for (int high = other + width < place.size ? other + width : place.size; low < high;) {
      const int middle = (low + high) / 2;
      const bool right_is_less =
          static_cast<bool>(less(row[is_right ? own : middle], row[is_right ? middle : own]));
      if (right_is_less != is_right) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return (own & ~width) + low - other;
  }
};

// No row is longer than `longest`, which is at most `local_keys`, or half of that for uneven rows.
template <class Key, class Backend, class Rows, class Starts, class Less>
void sort_rows_in_groups(const Backend& backend, const Rows& rows, const Starts& starts,
                         index_t row_count, index_t key_count, index_t longest, const Less& less) {
  if (key_count == 0 || longest < 2) return;
  constexpr bool is_even = std::is_same_v<Starts, even_starts>;
  constexpr index_t usual = at_most(assured_local_bytes / local_bytes_per_key<Key> & ~3, 1024);
  const index_t share = std::max(longest, is_even ? usual / longest * longest : usual - longest);
  const index_t capacity = ceil_div(is_even ? share : share + longest, 4) * 4;
  using body = sort_rows_in_group<Key, Rows, Starts, Less>;
  run_tiles_of_items(backend, ceil_div(key_count, share),
                     body{rows, starts, row_count, key_count, longest, share, capacity, less},
                     static_cast<std::size_t>(capacity * local_bytes_per_key<Key>));
}

// The most keys that a group can sort on this back end.
template <class Key, class Backend>
index_t local_keys(const Backend& backend) {
  return driver<Backend>{backend}.limits().local_bytes / local_bytes_per_key<Key> & ~3;
}

}  // namespace ferry::detail
