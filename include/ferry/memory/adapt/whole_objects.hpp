// Refuses smart pointers that cannot travel. A pointer's object is copied by itself, as the type
// that the pointer or a FERRY_DERIVED names, which would lose an alias or an unlisted subclass.
#pragma once

#include <ferry/memory/inspect/regions.hpp>
#include <ferry/rules/traversals/descriptor.hpp>

namespace ferry::detail {

// Throws `error`, naming the fields, for an object whose dynamic type is not listed, and for a
// shared_ptr into something else in x. Adapted data was checked when it was made, and is skipped.
void expect_whole_objects(any_value x);

template <class T>
void expect_whole_objects_in([[maybe_unused]] const T& x) {
  if constexpr (has_any<T, fact::sharing>) expect_whole_objects(contents(x));
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/whole_objects_impl.hpp>
#endif
