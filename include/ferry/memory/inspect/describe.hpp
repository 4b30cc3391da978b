// describe: prints any form of a value as a tree.
#pragma once

#include <cstdio>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/inspect/schema.hpp>
#include <ostream>
#include <string>

namespace ferry {
namespace detail {

std::string description_of(any_value x);

}  // namespace detail

/// Prints any form of a value as a tree: each field's type, shape and bytes, and where it lives. It
/// does not wait, and reads nothing from a back end.
template <class T>
void describe(const T& x, std::ostream& out) {
  out << detail::description_of({__builtin_addressof(x), &detail::schema_of<T>()});
}

/// The same, on standard output.
template <class T>
void describe(const T& x) {
  std::fputs(detail::description_of({__builtin_addressof(x), &detail::schema_of<T>()}).c_str(),
             stdout);
}

}  // namespace ferry

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/inspect/describe_impl.hpp>
#endif
