// How a back end makes itself known to with_backend and for_each_backend.
//
// Its entry.hpp declares `Entry entry_at(index_constant<N>)` for an N of its own below
// `most_entries`. A lower one is preferred. Entry has
//   name, remedy, numbered   and, only in a file that has the back end compiled in,
//   backend                  which is made from a device's number, if it is `numbered`
//   has_gpu()                whether "auto" may choose it
#pragma once

#include <cstddef>
#include <ferry/core/types/meta.hpp>
#include <string_view>

namespace ferry::detail {

inline constexpr std::size_t most_entries = 16;

template <std::size_t N>
void entry_at(index_constant<N>);

struct gpu_entry {
  static constexpr bool numbered = true;
  static constexpr const char* remedy =
      "Compile it with that GPU's compiler, or with ferry_add_kernels and FERRY_BACKENDS";
};

}  // namespace ferry::detail
