// The types of a range's elements and of a raw pointer's target. relocation_table compares them to
// decide whether a pointer is the end of one range or the start of the next.
#pragma once

#include <cstddef>
#include <ferry/rules/base/search.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <type_traits>

namespace ferry::detail {

struct element_kind {
  const void* type = nullptr;      // a key that only this type has
  const void* in_array = nullptr;  // the key of the elements of its last array field
  bool is_plain = false;
  bool has_parts = true;
  bool is_single = true;  // a lone object, so no pointer to its type means its end
};

// A search (rules/base/search.hpp) that lists the element types of the fixed arrays in a type.
struct array_field_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = !is_indirect<T> && !is_leaf<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_fixed_array<T>) {
      return typename rule_of<T>::parts{};
    } else {
      return type_list<>{};
    }
  }
};

template <class T>
constexpr element_kind make_element_kind(bool is_single) {
  element_kind kind{&type_key<T>, nullptr, is_plain<T>, !std::is_scalar_v<T>, is_single};
  if constexpr (has_any<T, fact::has_raw_pointer>) {
    using found = violations_in<array_field_check, T>;
    if constexpr (found::size > 0) {
      using element = std::remove_all_extents_t<type_at<found::size - 1, found>>;
      kind.in_array = &type_key<std::remove_cv_t<element>>;
    }
  }
  return kind;
}

template <class T, bool Single = false>
inline constexpr element_kind elements_of = make_element_kind<std::remove_cv_t<T>>(Single);

// The key of the type that a pointer points to. Null if that may stand for any bytes.
template <class Pointer, class T = std::remove_cv_t<std::remove_pointer_t<Pointer>>>
inline constexpr const void* pointee_of =
    std::is_void_v<T> || std::is_same_v<T, char> || std::is_same_v<T, unsigned char> ||
            std::is_same_v<T, std::byte>
        ? nullptr
        : &type_key<T>;

}  // namespace ferry::detail
