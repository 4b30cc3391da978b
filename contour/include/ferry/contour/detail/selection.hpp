// Lists the items that a kernel picked, in order, whatever the number of threads.
#pragma once

#include <bit>
#include <cstdint>
#include <ferry/contour/detail/tally.hpp>
#include <utility>

namespace ferry::contour::detail {

/// A bit for each candidate, `width` to a word.
template <class Words, class Tally>
struct selection {
  Words words;
  Tally counts;
  int width;
};

template <class Backend>
using selection_on = selection<array<id_type, Backend>, tally_on<Backend>>;

template <class Backend>
selection_on<Backend> make_selection(const Backend& backend, index_t candidates, int width) {
  const index_t words = divide_up(candidates, width);
  constexpr int shift = std::countr_zero(unsigned{tuning_for<Backend>::listed});
  return {allocate<id_type>(backend, words), make_tally(backend, words, shift), width};
}

/// Sets each word of a tile to `bits_of(word)`.
template <class Tile, class Selection, class Bits>
FERRY_FN void pick_tile(Tile& tile, Selection& picked, const Bits& bits_of) {
  count_tile(tile, picked.counts, [&](index_t word) {
    const std::uint32_t bits = bits_of(word);
    picked.words[word] = static_cast<id_type>(bits);
    return count_ones(bits);
  });
}

FERRY_KERNEL(list_ones, index_t batch, auto tune, auto& picked, auto& list) {
  const index_t first = batch * decltype(tune)::listed;
  const index_t last = ferry::min(first + decltype(tune)::listed, picked.words.size());
  index_t at = picked.counts.before(first);
  const index_t end = picked.counts.up_to(last);
  for (index_t word = first; at < end; ++word) {
    for (std::uint32_t bits = picked.words[word]; bits != 0; bits &= bits - 1) {
      list[at++] = static_cast<id_type>(word * picked.width + lowest_one(bits));
    }
  }
}

template <class Ids>
struct picked_list {
  Ids numbers;
  std::vector<id_type> report;  // a host copy, taken when the list was made
};

/// Lists the picked candidates in order. Waits for the back end, to learn their number.
template <class Backend>
picked_list<array<id_type, Backend>> list_picked(const Backend& backend,
                                                 selection_on<Backend>& picked,
                                                 array<id_type, Backend>& report) {
  finish_tally<Backend>(picked.counts, report, reported::picked);
  std::vector<id_type> seen = to_host(report);
  auto list = allocate<id_type>(backend, seen[reported::picked]);
  launch(list_ones, divide_up(picked.words.size(), tuning_for<Backend>::listed),
         tuning_for<Backend>{}, std::as_const(picked), list);
  return {list, std::move(seen)};
}

}  // namespace ferry::contour::detail
