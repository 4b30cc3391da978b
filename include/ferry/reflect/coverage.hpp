// Whether a class's list of fields explains all of its bytes, as far as their offsets show.
#pragma once

#include <cstddef>
#include <ferry/reflect/classes.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

struct field_extent {
  bool is_located = false;  // a bit-field or a reference has no offset
  std::size_t offset = 0;
  std::size_t size = 0;
  std::size_t alignment = 1;
  std::string_view owner{};  // the class that declares the field
  std::size_t owner_alignment = 1;
  std::size_t position = 0;  // in the class's list of fields
};

template <class Member, class Owner>
Owner* owner_of_member(Member Owner::*);

template <class Field>
constexpr field_extent extent_of() {
  using type = typename Field::type;
  if constexpr (std::is_member_object_pointer_v<decltype(Field::address())>) {
    using owner = std::remove_pointer_t<decltype(owner_of_member(Field::address()))>;
    constexpr field_place place = Field::place();
    // g++ gives 0 for an empty field that takes no room.
    constexpr std::size_t alignment = place.alignment > 0 ? place.alignment : 1;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    return {true, place.offset, sizeof(type), alignment, type_name<owner>(), alignof(owner)};
  } else {
    return {.size = sizeof(std::conditional_t<std::is_reference_v<type>, void*, type>)};
  }
}

// Where T's last field ends: a following member reuses the tail padding, unless T is a C struct.
FERRY_DETAIL_LIST_BEGIN
template <class T>
constexpr std::size_t end_of_fields() {
  struct followed {
    [[no_unique_address]] T object;
    char next;
  };
  return __builtin_offsetof(followed, next);
}
FERRY_DETAIL_LIST_END

template <class T>
concept has_weak_this = requires(T& x) { x.weak_from_this(); };

template <std::size_t Fields>
struct coverage {
  struct gap {
    std::size_t offset;
    std::size_t size;
  };

  bool is_complete = true;
  std::size_t last_before_hole = Fields;  // a position in the list, if the hole follows a field
  bool is_dense = true;                   // no field could hide between those that are listed
  // Each gap is either padding or a small field that the list forgets.
  gap gaps[Fields + 1] = {};
  std::size_t gap_count = 0;
};

template <class T, std::size_t Count>
constexpr coverage<Count> cover(field_extent (&fields)[Count + 1]) {
  const auto rounded = [](std::size_t at, std::size_t unit) {
    return (at + unit - 1) / unit * unit;
  };
  // The base std::enable_shared_from_this holds a weak_ptr, which stays on the host.
  constexpr std::size_t weak_this = has_weak_this<T> ? 2 * sizeof(void*) : 0;
  std::size_t unlocated = weak_this;
  for (std::size_t i = 0; i < Count; ++i) {
    fields[i].position = i;
    if (!fields[i].is_located) unlocated += 2 * fields[i].size;
    for (std::size_t k = i; k > 0 && fields[k].offset < fields[k - 1].offset; --k)
      std::swap(fields[k], fields[k - 1]);
  }
  constexpr bool surely_ends_at_its_field = !std::is_trivially_copyable_v<T>;
  fields[Count] = {true, std::is_empty_v<T> ? 0 : end_of_fields<T>(), 0,
                   surely_ends_at_its_field ? 1 : alignof(T), type_name<T>()};

  coverage<Count> result;
  const bool notes_gaps = unlocated == weak_this;
  result.is_dense = unlocated == 0;
  field_extent last{.owner = fields[0].owner, .position = Count};
  std::size_t end = std::is_polymorphic_v<T> ? sizeof(void*) : 0;
  for (const field_extent& next : fields) {
    if (!next.is_located) continue;
    std::size_t explained = rounded(end, next.alignment);
    if (next.owner != last.owner) {
      explained = rounded(rounded(end, last.owner_alignment), next.alignment);
      if (next.owner != fields[Count].owner) explained = rounded(explained, next.owner_alignment);
    }
    const std::size_t hole = next.offset > explained ? next.offset - explained : 0;
    if (hole > unlocated && result.is_complete) {
      result.is_complete = false;
      result.last_before_hole = last.position;
    }
    unlocated -= hole < unlocated ? hole : unlocated;
    if (next.offset > end) result.is_dense = false;
    // A longer gap, before an over-aligned field, could hide something that owns memory.
    if (next.offset > end && notes_gaps &&
        (next.offset - end < sizeof(void*) || std::is_trivially_destructible_v<T>))
      result.gaps[result.gap_count++] = {end, next.offset - end};
    if (next.offset + next.size > end) end = next.offset + next.size;
    last = next;
  }
  return result;
}

template <class T, class... Field>
constexpr auto find_coverage(type_list<Field...>) {
  field_extent fields[sizeof...(Field) + 1] = {extent_of<declared_t<Field>>()...};
  return cover<T, sizeof...(Field)>(fields);
}

template <class T>
inline constexpr auto coverage_of = find_coverage<T>(entries_of<T>{});

template <class Label>
struct after_field {};

// Labels the hole in an incomplete list by the field before it, or by T if no field precedes it.
template <class T>
constexpr auto label_of_hole() {
  constexpr std::size_t last = coverage_of<T>.last_before_hole;
  if constexpr (last == entries_of<T>::size) {
    return type_list<T>{};
  } else {
    return type_list<after_field<decltype(type_at<last, entries_of<T>>::label())>>{};
  }
}

}  // namespace ferry::detail
