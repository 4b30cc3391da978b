// Joins the pieces of a message.
#pragma once

#include <ferry/core/types/text.hpp>

namespace ferry::detail {

[[gnu::noinline]] FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::string join(text_pieces pieces) {
  std::string text;
  for (const text_piece& piece : pieces) piece.append_to(text);
  return text;
}

}  // namespace ferry::detail
