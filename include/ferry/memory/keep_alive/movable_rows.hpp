// Refuses an element with a raw pointer into itself: algorithms move elements as bytes.
#pragma once

#include <ferry/memory/inspect/element_kind.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/rules/traversals/descriptor.hpp>

namespace ferry::detail {

// Throws `error` if an element, or anything that it holds, points into that element. The elements
// lie `depth` ranges deep. A pointer just past an element counts only if the element `has_array`,
// whose end it may be. The check waits for the back end, and reads the value on the host.
void expect_no_pointer_to_self(const char* algorithm, any_value rows, int depth, bool has_array);

template <class T>
void expect_movable([[maybe_unused]] const char* algorithm, [[maybe_unused]] const T& rows,
                    [[maybe_unused]] int depth = 1) {
  if constexpr (has_any<T, fact::has_raw_pointer>)
    expect_no_pointer_to_self(algorithm, contents(rows), depth,
                              depth > 1 || elements_of<typename T::value_type>.in_array != nullptr);
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/keep_alive/movable_rows_impl.hpp>
#endif
