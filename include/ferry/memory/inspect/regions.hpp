// Visits all the memory that a value reaches, guided by its descriptor.
#pragma once

#include <ferry/core/util/type_descriptor.hpp>
#include <ferry/core/util/worklist.hpp>
#include <ferry/memory/blocks/host_copies.hpp>
#include <ferry/rules/base/facts.hpp>

namespace ferry::detail {

struct any_value {
  const void* object;
  const type_descriptor* type;
};

template <class T>
any_value contents(const T& x) {
  return {__builtin_addressof(x), &contents_of<T>()};
}

// contents(x) if T has one of those facts. Otherwise no value, and no descriptor is compiled.
template <unsigned Facts, class T>
any_value contents_if([[maybe_unused]] const T& x) {
  if constexpr (std::is_class_v<T> || std::is_array_v<T>) {
    if constexpr (has_any<T, Facts>) return contents(x);
  }
  return {};
}

// The elements of a range, where the host can read them.
struct untyped_elements {
  const std::byte* first = nullptr;
  const void** table = nullptr;
  const type_descriptor* type;

  untyped_elements(const void* holder, const element_range& range, host_copy_cursor& source,
                   worklist& work)
      : type(range.element) {
    if (range.list != nullptr) {
      range.list(holder, table = work.allocate<const void*>(range.count));
      for (index_t i = 0; range.is_temporary && i < range.count; ++i)
        table[i] = work.save(table[i], type->size, type->alignment);
    } else {
      // Only a view sets the flag: the type of a container in an image does not say where it
      // points.
      if (range.held == holding::viewed) source.on_device = range.on_device;
      first = static_cast<const std::byte*>(source.resolve(range.data, range.bytes()));
    }
  }

  const void* operator[](index_t i) const {
    return table != nullptr ? table[i] : first + static_cast<std::size_t>(i) * type->size;
  }
};

// One step of a walk: the elements of a range, or a single object. The object is a part that is
// held by value, or an element of a range that is not contiguous.
struct region : element_range {
  bool is_range;
  const handle_info* handle;  // set for the range that a handle owns
  const path_node* path;
  bool is_raw_pointer = false;   // `data` is a raw pointer's value, with no elements
  bool is_field = false;         // the object lies in the bytes of its parent region
  const void* holder = nullptr;  // the container, for a range
};

// Wraps a range as a value that can be walked. The result refers to `range`.
inline any_value one_range(const element_range& range) {
  static constexpr type_descriptor holder{
      .size = 1, .refers = true, .open = [](const void* self, part_visitor& visitor) {
        visitor.elements(self, *static_cast<const element_range*>(self));
      }};
  return {&range, &holder};
}

// Calls found(state, region) for the value itself, and descends into each region for which that
// returns true. Shared elements are entered at most once as writable and once as read-only.
void walk_regions(any_value root, host_copies& copies, bool (*found)(const void*, const region&),
                  const void* state);

template <class F>
void for_each_region(any_value root, host_copies& copies, const F& f) {
  walk_regions(
      root, copies,
      [](const void* state, const region& r) -> bool { return (*static_cast<const F*>(state))(r); },
      &f);
}

// Calls f only for the ranges that lie in no other range, so nothing is downloaded.
template <class F>
void for_each_outer_range(any_value root, const F& f) {
  host_copies unused;
  for_each_region(root, unused, [&](const region& r) { return r.is_range ? (f(r), false) : true; });
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/inspect/regions_impl.hpp>
#endif
