// A type that stands for a pointer to a member function, and may be a part of a GPU kernel's type.
//
// nvcc writes a kernel's type out as source code for the host compiler, and there spells a pointer
// to a const or reference-qualified member wrongly. So such a key holds only the pointer's type and
// a hash of the member's name, and a friend function leads back to the pointer.
#pragma once

#include <cstdint>
#include <ferry/core/compiler/macros.hpp>
#include <string_view>

namespace ferry::detail {

template <auto Member>
constexpr std::string_view signature_with() {
  return __PRETTY_FUNCTION__;
}

// The compiler's spelling of the member, such as "Pond::rain".
template <auto Member>
constexpr std::string_view member_name() {
  std::string_view text = signature_with<Member>();
  text.remove_prefix(text.find("Member = ") + sizeof("Member = ") - 1);
  text = text.substr(0, text.find(';') < text.size() ? text.find(';') : text.rfind(']'));
  return text.substr(text.starts_with('&') ? 1 : 0);
}

template <auto Member>
struct stated_member {
  using type = stated_member;

  template <class Asker>
  friend constexpr auto member_behind(stated_member, Asker) {
    return Member;
  }
};

#if defined(__NVCC__)

// Hashes what follows the class's name, as nvcc and the host compiler may spell a class
// differently.
constexpr std::uint64_t hash_of_member(std::string_view name) {
  std::uint64_t sum = 0;
  int depth = 0;
  for (const char letter : name) {
    depth += int{letter == '<'} - int{letter == '>'};
    if (letter != ' ') sum = (sum ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    if (letter == ':' && depth == 0) sum = 0;
  }
  return sum;
}

template <class Pointer, std::uint64_t Hash>
struct hashed_member {
  template <class Asker>
  friend constexpr auto member_behind(hashed_member, Asker);
};

template <auto Member>
struct key_maker {
  using type = hashed_member<decltype(Member), hash_of_member(member_name<Member>())>;

  template <class Asker>
  friend constexpr auto member_behind(type, Asker) {
    return Member;
  }
};

template <auto Member, class Result, class Class, class... Parameter>
stated_member<Member> find_member_key(Result (Class::*)(Parameter...));
template <auto Member>
key_maker<Member> find_member_key(...);

template <auto Member>
using member_key = typename decltype(find_member_key<Member>(Member))::type;

#else

template <auto Member>
using member_key = stated_member<Member>;

#endif

template <class Key>
inline constexpr auto keyed_member = member_behind(Key{}, 0);

}  // namespace ferry::detail
