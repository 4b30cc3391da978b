// The error for arrays on two devices, which names the array that is in the wrong place.
#pragma once

#include <ferry/core/types/errors.hpp>
#include <ferry/memory/inspect/members.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/view_of/viewer.hpp>
#include <initializer_list>
#include <string>
#include <type_traits>

namespace ferry::detail {

// `number` is the argument number of the first value, where 0 stands for the kernel itself.
template <class Backend>
[[noreturn]] FERRY_DETAIL_RARE void throw_misplaced(const Backend& backend, int number,
                                                    std::initializer_list<any_value> values) {
  const std::string remedy = join({", not on ", backend.name(), ". Move it with ferry::adapt"});
  const auto look = [&](const region& r) {
    if (r.handle == nullptr || r.handle->backend_type != &type_key<Backend> ||
        *r.handle->owner == nullptr)
      return;
    const Backend& place = *static_cast<const Backend*>(r.handle->backend);
    if (driver<Backend>{backend}.shares_memory_with(place)) return;
    const std::string name = text_of(r.path);
    throw invalid_launch(join(
        {argument_text(number), name.empty() ? "" : ", ", name, " is on ", place.name(), remedy}));
  };
  for (const any_value& x : values) {
    if (x.object != nullptr) for_each_outer_range(x, look);
    ++number;
  }
  throw invalid_launch(join({"an array is on another device", remedy}));
}

// Throws if the finder has met two devices. A back end with no members has only one device.
template <class Backend, class... T>
void expect_one_device([[maybe_unused]] const backend_finder<Backend>& finder,
                       [[maybe_unused]] int first_number, [[maybe_unused]] const T&... x) {
  if constexpr (!std::is_empty_v<Backend>) {
    if (finder.are_mixed)
      throw_misplaced(*finder.found, first_number, {contents_if<fact::has_handle>(x)...});
  }
}

}  // namespace ferry::detail
