// What each compiler can tell of a class's members, private ones too, without knowing their names.
// g++ knows which bits they take, clang from 15 on lists them, and older clangs can count them.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

enum class member_scan { of_bits, of_names, by_binding };

#if !defined(__clang__)
inline constexpr member_scan member_scan_in_use = member_scan::of_bits;
#elif __clang_major__ >= 15
inline constexpr member_scan member_scan_in_use = member_scan::of_names;
#else
inline constexpr member_scan member_scan_in_use = member_scan::by_binding;
#endif

// __builtin_clear_padding takes a class that is not trivially copyable only as a variable. This
// union makes such a variable without running a constructor.
template <class T>
union unconstructed {
  unconstructed() {}
  ~unconstructed() {}
  T object;
};

// T's bytes with a 1 in each bit that is not padding. It serves member_scan::of_bits.
template <class T>
FERRY_DETAIL_RARE const unsigned char* member_bits() {
  static unconstructed<T> sample;
  std::memset(static_cast<void*>(&sample), 0xff, sizeof(sample));
#if !defined(__clang__)
  __builtin_clear_padding(&sample);
#endif
  return reinterpret_cast<const unsigned char*>(&sample);
}

// Calls found(name) for each member of x and of its bases. It serves member_scan::of_names.
template <class T, class F>
void for_each_member_name([[maybe_unused]] const T& x, [[maybe_unused]] const F& found) {
#if defined(__clang__) && __clang_major__ >= 15
  // Each line comes as a format and its arguments. A member's has an indent, a type and a name. An
  // aggregate's ends in "=", and the members up to the matching brace are that aggregate's.
  bool is_inside = false;
  int depth = 0;
  const auto line = [&](std::string_view format, const auto&... part) {
    if (is_inside) {
      depth += int{format.ends_with("{\n")} - int{format.ends_with("}\n")};
      is_inside = depth > 0;
    } else if constexpr (sizeof...(part) >= 3) {
      [&](const auto&, const auto&, const char* name, const auto&...) { found(name); }(part...);
      is_inside = format.ends_with('=');
    }
  };
  __builtin_dump_struct(__builtin_addressof(x), line);
#endif
}

}  // namespace ferry::detail

// Declares `binds<T>()`, which is true if a T has as many members as there are names. Only clang
// treats a failed statement as a substitution failure. It serves member_scan::by_binding.
#if defined(__clang__) && __clang_major__ < 15
#define FERRY_DETAIL_BINDING_TEST(...)                                                            \
  template <class T>                                                                              \
  static constexpr bool binds() {                                                                 \
    const auto test =                                                                             \
        [](auto& x) -> decltype(__extension__({ [[maybe_unused]] auto& [__VA_ARGS__] = x; })) {}; \
    return std::is_invocable_v<decltype(test), T&>;                                               \
  }
#else
#define FERRY_DETAIL_BINDING_TEST(...)
#endif
