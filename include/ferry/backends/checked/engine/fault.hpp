// The record of a fault that a running kernel leaves, and the message that it becomes.
#pragma once

#include <ferry/backends/checked/engine/region_map.hpp>
#include <string>

namespace ferry::detail::checked {

struct fault {
  enum class kind {
    none,
    stated,        // `cause` is the text, about the object at `address` if there is one
    out_of_range,  // an index into the view at `address`
    bad_memory,    // `cause` says what the memory at `address` is
    race,          // the item `other` also writes `address`
    outside_write
  };

  kind what = kind::none;
  const char* cause = nullptr;
  const void* address = nullptr;
  const void* data = nullptr;  // the view's elements, or the address at which a kernel crashed
  int dimension = 0;           // -1 for a flat index over all dimensions
  index_t index = 0;
  index_t extent = 0;
  std::uint32_t other = 0;  // an item, numbered as in mark::writer
};

// Causes of crashes. image_checks recognises them, and adds the names of the likely fields.
inline constexpr const char* follows_null = "it follows a null pointer";
inline constexpr const char* follows_skipped = "it follows an address that stays on the host";
inline constexpr const char* frees_or_aborts =
    "it aborts, or frees a container's memory by resetting, assigning or growing it, which a "
    "kernel cannot";

FERRY_DETAIL_RARE inline std::string describe_writer(const launch& work, std::uint32_t writer) {
  return work.describe((writer - 1) / work.group_size, (writer - 1) % work.group_size);
}

// Memory that no argument leads to came through a lambda, or a class that hides its members.
FERRY_DETAIL_RARE inline std::string name_memory(const region_map& map, const void* address) {
  const std::string name = map.name_at(address);
  return join({name, name.empty() ? "an element outside the arguments' fields" : ""});
}

FERRY_DETAIL_RARE inline std::string describe_range_fault(const region_map& map, const fault& f) {
  // The view at fault may be one that the arguments hold, a copy of one, or a slice of one.
  enum { unrelated, slice, copy, itself } best = unrelated;
  const region_map::region* found = nullptr;
  for (const region_map::region& r : map.regions()) {
    if (r.rank == 0) continue;
    const bool alike = r.data == f.data && f.dimension < r.rank &&
                       (f.dimension < 0 ? r.count : r.extents[f.dimension]) == f.extent;
    const auto match = r.holder == f.address ? itself
                       : alike               ? copy
                       : r.holds(f.data)     ? slice
                                             : unrelated;
    if (match <= best) continue;
    best = match;
    found = &r;
  }
  const std::string place = best >= copy    ? map.name(*found)
                            : best == slice ? map.name(*found, f.data)
                                            : map.name_at(f.address);
  if (best >= copy && (found->rank == 1 || f.dimension < 0)) {
    return join({place, "[", f.index, "] is out of range (size ", f.extent, ")"});
  }
  const char* const view = best >= copy    ? ""
                           : best == slice ? "a slice from "
                           : place.empty() ? "a captured or private view"
                                           : "a view in ";
  const std::string text = join({view, place, ": index ", f.index, " is out of range"});
  if (best < copy && f.dimension <= 0) return join({text, " (size ", f.extent, ")"});
  return join({text, " in dimension ", f.dimension, " (extent ", f.extent, ")"});
}

FERRY_DETAIL_RARE inline std::string describe(const launch& work, const region_map& map,
                                              const fault& f) {
  switch (f.what) {
    case fault::kind::out_of_range:
      return describe_range_fault(map, f);
    case fault::kind::bad_memory:
      return join({name_memory(map, f.address), " ", f.cause});
    case fault::kind::race:
      return join({name_memory(map, f.address), " is also written by ",
                   describe_writer(work, f.other), ", which is a race. Use atomics",
                   work.has_groups() ? ", or within a group another for_each_item" : ""});
    case fault::kind::outside_write:
      return join(
          {name_memory(map, f.address),
           " is written outside for_each_item, where a GPU runs the code once for each item. Use "
           "ferry::once"});
    default:
      const std::string object = f.address != nullptr ? map.name_at(f.address) : std::string();
      return join({object, object.empty() ? "" : ": ", f.cause});
  }
}

}  // namespace ferry::detail::checked
