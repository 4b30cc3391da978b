// Turns the rule of a type in view form into its outline: one small function for each type.
#pragma once

#include <cstring>
#include <ferry/adapt/values.hpp>
#include <ferry/core/outline.hpp>
#include <ferry/core/padding.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

// A reference cannot be bound to a field of a packed struct.
template <class T, class... Part>
constexpr bool parts_are_aligned(type_list<Part...>) {
  return ((alignof(Part) <= alignof(T)) && ...);
}

// How an outline looks into T. `leaf` is not at all.
template <class T>
constexpr kind outlined_kind() {
  if constexpr (std::is_scalar_v<T> || hook_lookup::has_hook<T>) {
    return kind::leaf;
  } else if constexpr (is_indirect<T>) {
    return has_any<T, fact::owning | fact::borrowing | fact::resident> ? kind::leaf : kind_of<T>;
  } else if constexpr (kind_of<T> == kind::product) {
    return parts_are_aligned<T>(typename rule_of<T>::parts{}) ? kind::product : kind::leaf;
  } else {
    return kind_of<T> == kind::refused ? kind::leaf : kind_of<T>;
  }
}

template <class T, class... Field>
constexpr bool fields_are_dense(type_list<Field...>) {
  return (sizeof(typename Field::type) + ... + 0) == sizeof(T) &&
         ((!Field::bit_field && outline_of<typename Field::type>().dense) && ...);
}

template <class T>
constexpr bool is_dense() {
  if constexpr (outlined_kind<T>() == kind::product) {
    return fields_are_dense<T>(typename rule_of<T>::fields{});
  } else if constexpr (outlined_kind<T>() == kind::fixed) {
    return rule_of<T>::size > 0 && outline_of<type_at<0, typename rule_of<T>::parts>>().dense;
  } else {
    return is_indirect<T> || has_no_padding<T>;
  }
}

template <class Part>
void tell_part(outline_reader& reader, std::string_view name, index_t position, const Part& part) {
  reader.part(name, position, __builtin_addressof(part), outline_of<Part>());
}

template <class T, class... Field>
void tell_fields([[maybe_unused]] outline_reader& reader, [[maybe_unused]] const T& x,
                 type_list<Field...>) {
  (
      [&] {
        if constexpr (!Field::bit_field) {
          constexpr std::string_view name = Field::name();
          tell_part(reader, name, -1, Field::get(x));
        }
      }(),
      ...);
}

template <class T>
void tell_elements(outline_reader& reader, const T& x) {
  using its = rule_of<T>;
  element_range range;
  range.element = &outline_of<typename its::element>();
  range.read_only = std::is_const_v<typename its::element>;
  if constexpr (its::kind == kind::pointer) {
    range.data = its::target(x);
    range.count = range.data != nullptr ? 1 : 0;
  } else {
    const auto shape = its::shape(x);
    range.data = its::begin(x);
    range.rank = its::rank <= element_range::most_extents ? its::rank : 1;
    std::memcpy(range.extents, &shape, sizeof(index_t) * static_cast<std::size_t>(range.rank));
    // The bytes may be anything after a fault, and unsigned numbers cannot overflow.
    std::size_t count = 1;
    for (const index_t extent : shape) count *= static_cast<std::size_t>(extent);
    range.count = static_cast<index_t>(count);
  }
  reader.elements(&x, range);
}

template <class T>
void tell_value_bytes(outline_reader& reader, const void* object) {
  alignas(T) unsigned char probe[sizeof(T)];
  std::memset(probe, 0xff, sizeof(T));
  clear_padding(reinterpret_cast<T*>(probe));
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    if (probe[i] == 0xff) reader.value_byte(static_cast<const std::byte*>(object) + i);
  }
}

template <class T>
[[gnu::cold]] void open_outline(const void* object, outline_reader& reader) {
  constexpr kind way = outlined_kind<T>();
  [[maybe_unused]] const T& x = *static_cast<const T*>(object);
  if constexpr (way == kind::leaf) {
    tell_value_bytes<T>(reader, object);
  } else if constexpr (way == kind::product) {
    tell_fields(reader, x, typename rule_of<T>::fields{});
  } else if constexpr (way == kind::fixed) {
    index_t position = 0;
    for (const auto& part : x) tell_part(reader, {}, position++, part);
  } else if constexpr (way == kind::optional) {
    // Every standard library puts the flag after the value. It is read as a byte, as it may be
    // unset.
    using value = typename T::value_type;
    const auto* flag = static_cast<const unsigned char*>(object) + sizeof(value);
    reader.value_byte(flag);
    if (*flag == 1) reader.part({}, -1, object, outline_of<value>());
  } else if constexpr (way == kind::variant) {
    for_each_index<std::variant_size_v<T>>([&](auto i) {
      if (const auto* part = std::get_if<i.value>(&x)) tell_part(reader, {}, -1, *part);
    });
  } else if constexpr (way == kind::map) {
    // Unnamed, since they start where the map does and a fault there is the map's.
    tell_part(reader, {}, -1, rule_of<T>::keys(x));
    tell_part(reader, "values", -1, rule_of<T>::values(x));
  } else {
    tell_elements(reader, x);
  }
}

template <class T, std::size_t Grain>
constexpr bool is_finer_than();
template <class T>
constexpr bool hides_pointers();

// A probe is also asked to become T itself, for T's copy constructor.
template <class T, std::size_t Grain>
struct finer_inside {
  template <class U>
  static constexpr bool holds = [] {
    if constexpr (std::is_same_v<std::remove_cvref_t<U>, T>) {
      return false;
    } else {
      return is_finer_than<std::remove_cvref_t<U>, Grain>();
    }
  }();
};
template <class T>
struct hiding_inside {
  template <class U>
  static constexpr bool holds = [] {
    if constexpr (std::is_same_v<std::remove_cvref_t<U>, T>) {
      return false;
    } else {
      return hides_pointers<std::remove_cvref_t<U>>();
    }
  }();
};

// T may hold a number of fewer bytes.
template <class T, std::size_t Grain>
constexpr bool is_finer_than() {
  if constexpr (alignof(T) < Grain) {
    return true;
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    return has_member_that<finer_inside<T, Grain>, T>;
  } else {
    return !std::is_scalar_v<T>;
  }
}

template <class T>
constexpr unsigned char grain_of() {
  if constexpr (outlined_kind<T>() != kind::leaf) {
    return is_indirect<T> ? 1 : 0;
  } else if constexpr (is_finer_than<T, 4>()) {
    return is_finer_than<T, 2>() ? 1 : 2;
  } else {
    return is_finer_than<T, 8>() ? 4 : 8;
  }
}

// An aggregate's pointers are refused when the program is compiled. A class has no fixed layout if
// it holds one.
template <class T>
constexpr bool hides_pointers() {
  if constexpr (!std::is_class_v<T> && !std::is_array_v<T>) {
    return false;
  } else if constexpr (alignof(T) < alignof(void*) || is_device_lambda<T>) {
    return false;
  } else if constexpr (outlined_kind<T>() != kind::leaf) {
    if constexpr (is_indirect<T>) {
      return false;
    } else {
      return []<class... Part>(type_list<Part...>) {
        return (hides_pointers<std::remove_cv_t<Part>>() || ...);
      }(typename rule_of<T>::parts{});
    }
  } else if constexpr (sizeof(T) > 1024 || has_fixed_layout<T>) {
    return false;
  } else if constexpr (std::is_aggregate_v<T>) {
    return has_member_that<hiding_inside<T>, T>;
  } else {
    return true;
  }
}

template <class T>
constexpr outline make_outline() {
  outline result{sizeof(T),           std::is_scalar_v<T>, is_dense<T>(), false,
                 hides_pointers<T>(), grain_of<T>(),       nullptr,       nullptr};
  if constexpr (outlined_kind<T>() != kind::leaf) {
    result.refers = !is_plain<T>;
    result.open = &open_outline<T>;
  } else if constexpr (hides_pointers<T>()) {
    result.value_mask = &value_mask_of<T>;
  } else if constexpr (can_clear_padding && !is_dense<T>() && has_fixed_layout<T>) {
    result.open = &open_outline<T>;
  }
  return result;
}

template <class T>
struct outliner {
  static constexpr outline value = make_outline<T>();
};

}  // namespace ferry::detail
