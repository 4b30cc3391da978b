// FERRY_KERNEL, and the name by which messages know a kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/meta.hpp>
#include <string_view>
#include <type_traits>

/// Defines a kernel at namespace scope, also in a header: `FERRY_KERNEL(name, parameters...) { }`.
// A kernel is a functor, because nvcc refuses generic lambdas that run on both host and device. Its
// type depends on where it is written, or the linker would merge two files' kernels of one name.
#define FERRY_KERNEL(name, ...)                                                \
  template <class>                                                             \
  struct ferry_kernel_of_##name;                                               \
  using ferry_kernel_##name = ferry_kernel_of_##name<FERRY_DETAIL_THIS_PLACE>; \
  template <>                                                                  \
  struct ferry_kernel_of_##name<FERRY_DETAIL_THIS_PLACE> {                     \
    static constexpr std::string_view ferry_name() { return #name; }           \
    FERRY_FN inline auto operator()(__VA_ARGS__) const;                        \
  };                                                                           \
  [[maybe_unused]] constexpr ferry_kernel_##name name{};                       \
  FERRY_FN inline auto ferry_kernel_##name::operator()(__VA_ARGS__) const

/// The same with template parameters, which are then given once more by name:
/// `FERRY_KERNEL_TEMPLATE(name, (int N, class T), (N, T), parameters...) { }`. Launch `name<3,
/// float>`.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_KERNEL_TEMPLATE(name, declarations, names, ...)                                   \
  template <class FerryPlace, FERRY_DETAIL_BARE declarations>                                   \
  struct ferry_kernel_of_##name {                                                               \
    static constexpr std::string_view ferry_name() { return #name; }                            \
    FERRY_FN inline auto operator()(__VA_ARGS__) const;                                         \
  };                                                                                            \
  template <FERRY_DETAIL_BARE declarations>                                                     \
  [[maybe_unused]] static constexpr ferry_kernel_of_##name<FERRY_DETAIL_THIS_PLACE,             \
                                                           FERRY_DETAIL_BARE names>             \
      name{};                                                                                   \
  template <class FerryPlace, FERRY_DETAIL_BARE declarations>                                   \
  FERRY_FN inline auto ferry_kernel_of_##name<FerryPlace, FERRY_DETAIL_BARE names>::operator()( \
      __VA_ARGS__) const
// NOLINTEND(bugprone-macro-parentheses)

#define FERRY_DETAIL_BARE(...) __VA_ARGS__

#define FERRY_DETAIL_THIS_PLACE \
  ::ferry::detail::place::of<__INCLUDE_LEVEL__, ::ferry::detail::place::hash(__FILE__), __LINE__>

namespace ferry::detail::place {

namespace {  // NOLINT(cert-dcl59-cpp): each file is to have its own
struct this_file;
}

// A header's kernel is one type in all the files that include it.
template <std::uint64_t Path, int Line>
struct in_header;

template <int IncludeLevel, std::uint64_t Path, int Line>
using of = std::conditional_t<IncludeLevel == 0, this_file, in_header<Path, Line>>;

// Hashes a path without its "." and ".." steps, reading it from the end.
template <std::size_t Size>
constexpr std::uint64_t hash(const char (&path)[Size]) {
  std::uint64_t sum = 0;
  int steps_up = 0;
  for (std::size_t end = Size - 1, first = end; first > 0; end = first - 1) {
    for (first = end; first > 0 && path[first - 1] != '/';) --first;
    const std::string_view step(path + first, end - first);
    if (step == "..") {
      ++steps_up;
    } else if (!step.empty() && step != "." && (steps_up == 0 || steps_up-- == 0)) {
      for (std::size_t i = first; i <= end; ++i) {
        sum = (sum ^ static_cast<unsigned char>(path[i])) * 0x100000001b3;
      }
    }
  }
  return sum;
}

}  // namespace ferry::detail::place

namespace ferry::detail {

template <class Kernel>
constexpr std::string_view kernel_name() {
  if constexpr (requires { Kernel::ferry_name(); }) {
    return Kernel::ferry_name();
  } else {
    return type_name<Kernel>();
  }
}

}  // namespace ferry::detail
