// A pointer's object travels as a whole of its own, in the type that the pointer or a FERRY_DERIVED
// gives it. This refuses a value in which that would lose something.
#pragma once

#include <ferry/memory/inspect/regions.hpp>
#include <ferry/rules/traversals/descriptor.hpp>

namespace ferry::detail {

// Throws `error`, with the fields' names, for an object whose real type is not listed, and for a
// shared_ptr into something else in x. Adapted data has been through this, and is not entered.
void expect_whole_objects(any_value x);

template <class T>
void expect_whole_objects_in([[maybe_unused]] const T& x) {
  if constexpr (has_any<T, fact::sharing>) expect_whole_objects(contents(x));
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/whole_objects_impl.hpp>
#endif
