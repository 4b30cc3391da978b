// The way from a value to one of its parts, for messages.
#pragma once

#include <ferry/core/types/index.hpp>
#include <ferry/core/types/text.hpp>
#include <string>
#include <string_view>

namespace ferry::detail {

// A field's name, else a position, else nothing.
struct step {
  std::string_view name;
  index_t position = -1;
};

// A traversal keeps these on its stack. Null is the value itself.
struct path_node {
  const path_node* outer;
  step last;
};

// Where work that was put off starts again.
inline constexpr path_node far_inside{nullptr, {"..."}};

// Such as "rows[3].items".
FERRY_DETAIL_RARE inline std::string text_of(const path_node* path) {
  std::string rest;
  for (; path != nullptr; path = path->outer) {
    const auto& [name, position] = path->last;
    const char* const dot = !rest.empty() && rest[0] != '[' && path != &far_inside ? "." : "";
    if (!name.empty()) rest = join({name, dot, rest});
    if (position >= 0) rest = join({"[", position, "]", dot, rest});
  }
  return rest;
}

}  // namespace ferry::detail
