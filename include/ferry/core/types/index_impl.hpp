// Prints a shape, and computes its size without overflow.
#pragma once

#include <ferry/core/types/index.hpp>

namespace ferry::detail {

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::string shape_text(const index_t* shape,
                                                               std::size_t rank) {
  std::string text = join({shape[0]});
  for (std::size_t d = 1; d < rank; ++d) text = join({text, " x ", shape[d]});
  return text;
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED std::size_t checked_bytes(const index_t* shape,
                                                                  std::size_t rank,
                                                                  std::size_t element_size) {
  bool empty = false;
  for (std::size_t d = 0; d < rank; ++d) {
    if (shape[d] < 0)
      throw shape_mismatch(join({"negative extent in the shape ", shape_text(shape, rank)}));
    empty = empty || shape[d] == 0;
  }
  auto bytes = static_cast<index_t>(empty ? 0 : element_size);
  for (std::size_t d = 0; d < rank; ++d) {
    if (__builtin_mul_overflow(bytes, shape[d], &bytes)) {
      throw out_of_memory(join({shape_text(shape, rank), " elements of ", element_size,
                                " bytes exceed the address space"}));
    }
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace ferry::detail
