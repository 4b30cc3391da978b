// The path from a value to one of its parts, for error messages.
#pragma once

#include <ferry/core/types/index.hpp>
#include <ferry/core/types/text.hpp>
#include <string>
#include <string_view>

namespace ferry::detail {

// One step of a path: a field's name, or an element's position, or neither.
struct step {
  std::string_view name;
  index_t position = -1;
};

// A path as a linked list, which a traversal keeps on its stack. A null path is the value itself.
struct path_node {
  const path_node* outer;
  step last;
};

// Stands for the lost start of a path, when a traversal resumes work that it had deferred.
inline constexpr path_node elided_path{nullptr, {"..."}};

// Spells a path out, such as "rows[3].items".
FERRY_DETAIL_RARE inline std::string text_of(const path_node* path) {
  std::string rest;
  for (; path != nullptr; path = path->outer) {
    const auto& [name, position] = path->last;
    const char* const dot = !rest.empty() && rest[0] != '[' && path != &elided_path ? "." : "";
    if (!name.empty()) rest = join({name, dot, rest});
    if (position >= 0) rest = join({"[", position, "]", dot, rest});
  }
  return rest;
}

}  // namespace ferry::detail
