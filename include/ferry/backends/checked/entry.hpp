// Lists the checked back end.
#pragma once

#include <ferry/core/backend/entry.hpp>

#if !defined(FERRY_NO_CHECKED)
#include <ferry/backends/checked/backend.hpp>
#endif

namespace ferry::detail {

// FERRY_NO_CHECKED leaves the checked back end out, for a shorter build.
struct checked_entry {
  static constexpr std::string_view name = "checked";
  static constexpr bool numbered = false;
  static constexpr const char* remedy = "Compile it without FERRY_NO_CHECKED";
};

// ferry-check-cuda.cmake unlists the back end to compile less. The file may still name its type.
#if !defined(FERRY_NO_CHECKED) && !defined(FERRY_DETAIL_UNLIST_CHECKED)
struct present_checked_entry : checked_entry {
  using backend = checked_backend;
  static bool has_gpu() { return false; }
};
present_checked_entry entry_at(index_constant<0>);
#else
checked_entry entry_at(index_constant<0>);
#endif

}  // namespace ferry::detail
