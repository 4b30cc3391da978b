// Searches each element for a raw pointer into itself.
#pragma once

#include <ferry/memory/keep_alive/movable_rows.hpp>

namespace ferry::detail {

// A pointer's path says which element holds it. If the path was cut short, any element counts.
FERRY_DETAIL_COMPILED void expect_no_pointer_to_self(const char* algorithm, any_value rows,
                                                     int depth, bool has_array) {
  const auto depth_of = [](const path_node* path) {
    int ranges = 1;
    for (; path != nullptr; path = path->outer)
      ranges += path == &elided_path ? 64 : path->last.position >= 0 ? 1 : 0;
    return ranges;
  };
  element_range moved;
  const path_node* moved_path = nullptr;
  host_copies copies;
  for_each_region(rows, copies, [&](const region& r) {
    if (r.handle != nullptr) r.handle->wait(r.handle->backend);
    if (r.is_range && r.rank > 0 && depth_of(r.path) == depth) moved = r, moved_path = r.path;
    if (!r.is_raw_pointer || moved.element == nullptr)
      return (r.element->facts & fact::has_raw_pointer) != 0;
    const path_node* row = r.path;
    while (row != nullptr && row->outer != moved_path) row = row->outer;
    const std::size_t size = row != nullptr ? moved.element->size : moved.bytes();
    const std::size_t first = row != nullptr ? static_cast<std::size_t>(row->last.position) : 0;
    const std::size_t offset = to_uintptr(r.data) - to_uintptr(moved.data) - first * size;
    if (offset > size || (offset == size && !has_array)) return true;
    throw error(join({algorithm, ": ", text_of(r.path),
                      " points into its own element, which would be moved as bytes. Keep an index "
                      "in its place, or order the elements with ferry::argsort"}));
  });
}

}  // namespace ferry::detail
