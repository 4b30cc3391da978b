// What the checked back end needs to know of a type's bytes: its padding, the size of its numbers,
// and whether it may hide a pointer.
#pragma once

#include <cstring>
#include <ferry/core/compiler/padding.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <type_traits>

namespace ferry::detail {

// A reference cannot be bound to a field of a packed struct.
template <class T, class... Part>
constexpr bool parts_are_aligned(type_list<Part...>) {
  return ((alignof(Part) <= alignof(T)) && ...);
}

// A mirror's field that refers to a class on the back end.
template <class Field>
concept is_reference_slot = std::is_reference_v<typename Field::held>;

// Whether T's layout is described part by part, from its rule, and not as opaque bytes.
template <class T>
constexpr bool has_open_layout() {
  if constexpr (std::is_scalar_v<T> || hook_lookup::has_hook<T>) {
    return false;
  } else if constexpr (is_product<T>) {
    return parts_are_aligned<T>(typename rule_of<T>::parts{});
  } else {
    return (is_sum<T> && !is_base_class<T>) || is_range<T>;
  }
}

// Whether T surely has no padding. A recursive type cannot ask its parts' unfinished descriptors.
template <class T>
constexpr bool is_dense();

template <class T, class... Field>
constexpr bool fields_are_dense(type_list<Field...>) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  return (sizeof(typename Field::type) + ... + 0) == sizeof(T) &&
         ((!Field::bit_field && !is_computed<Field> && !is_reference_slot<Field> &&
           is_dense<std::remove_cv_t<typename Field::type>>()) &&
          ...);
}

template <class T>
constexpr bool is_dense() {
  if constexpr (!has_open_layout<T>() || !is_product<T>) {
    return is_indirect<T> || has_no_padding<T>;
  } else if constexpr (is_fixed_array<T>) {
    return rule_of<T>::size > 0 &&
           is_dense<std::remove_cv_t<type_at<0, typename rule_of<T>::parts>>>();
  } else {
    return fields_are_dense<T>(typename rule_of<T>::fields{});
  }
}

template <class T>
void visit_value_bytes(const void* object, part_visitor& visitor) {
  alignas(T) unsigned char probe[sizeof(T)];
  std::memset(probe, 0xff, sizeof(T));
  clear_padding(reinterpret_cast<T*>(probe));
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    if (probe[i] == 0xff) visitor.value_byte(static_cast<const std::byte*>(object) + i);
  }
}

// Matches a type that may hold a number of fewer than Grain bytes.
template <std::size_t Grain>
struct finer_than {
  template <class T>
  static constexpr bool holds() {
    if constexpr (alignof(T) < Grain) {
      return true;
    } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
      return any_member<T, finer_than>();
    } else {
      return !std::is_scalar_v<T>;
    }
  }
};

template <class T>
constexpr unsigned char grain_of() {
  if constexpr (has_open_layout<T>()) {
    return is_indirect<T> ? 1 : 0;
  } else if constexpr (finer_than<4>::holds<T>()) {
    return finer_than<2>::holds<T>() ? 1 : 2;
  } else {
    return finer_than<8>::holds<T>() ? 4 : 8;
  }
}

// Matches a type that may hold a pointer in a private member. An aggregate's own pointers are
// refused at compile time, and a class that holds a pointer fails `has_fixed_layout`.
struct hides_pointers {
  template <class T>
  static constexpr bool holds() {
    if constexpr ((!std::is_class_v<T> && !std::is_array_v<T>) || is_base_class<T>) {
      return false;
    } else if constexpr (alignof(T) < alignof(void*) || is_device_lambda<T> || is_range<T>) {
      return false;
    } else if constexpr (has_open_layout<T>()) {
      return []<class... Part>(type_list<Part...>) {
        return (holds<std::remove_cv_t<Part>>() || ...);
      }(typename rule_of<T>::parts{});
    } else if constexpr (sizeof(T) > 1024 || has_fixed_layout<T>) {
      return false;
    } else if constexpr (std::is_aggregate_v<T>) {
      return any_member<T, hides_pointers>();
    } else {
      return true;
    }
  }
};

template <class Base>
const type_descriptor* real_layout(const void* object) {
  const type_descriptor* found = &layout_of<Base>();
  using derived = typename rule_of<Base>::parts;
  with_part<Base>(real_position(derived{}, *static_cast<const Base*>(object)),
                  [&](auto i) { found = &layout_of<type_at<i.value, derived>>(); });
  return found;
}

template <class T>
constexpr void add_layout(type_descriptor& type) {
  if constexpr (!is_plain<T>) {
    type.holds_image = has_any<T, fact::class_inside>;
    type.reaches_image = has_any<T, fact::has_object_image | fact::class_inside>;
  }
  if constexpr (is_base_class<T>) type.real_type = real_layout<T>;
  type.interleaved = requires { rule_of<T>::interleaved; };
  type.scalar = std::is_scalar_v<T>;
  type.dense = is_dense<T>();
  type.may_hide_pointers = hides_pointers::holds<T>();
  type.grain = grain_of<T>();
  if constexpr (has_open_layout<T>()) {
    return;
  } else if constexpr (hides_pointers::holds<T>()) {
    type.value_mask = &value_mask_of<T>;
  } else if constexpr (can_clear_padding && !is_dense<T>() && has_fixed_layout<T>) {
    type.open = &visit_value_bytes<T>;
  }
}

}  // namespace ferry::detail
