// A count is an expression in the user's own struct. This makes as much of that struct as a count
// reads, from the fields of a sent one.
#pragma once

#include <ferry/containers/resend/field_change.hpp>
#include <ferry/containers/select.hpp>
#include <ferry/memory/to_host/to_host.hpp>

namespace ferry::detail {

// The field of the user's struct for which a mirror's field stands.
template <class Field>
struct original_field : tag<Field> {};
template <class Origin, class Value>
struct original_field<mirror_field<Origin, Value>> : original_field<Origin> {};

template <class Field, class T>
using field_named_like = field_at<find_field(fields_of<T>{}, Field::name()), T>;

template <class Field, class T>
std::byte* place_in(const void* object) {
  return static_cast<std::byte*>(const_cast<void*>(object)) + offset_in<declared_t<Field>, T>();
}

// Whether a count may read that field of an inner struct. A function or an index may read any.
template <class Counted, class Field>
constexpr bool may_read() {
  const auto may_be_in = [](std::string_view text) {
    return text.find_first_of("([") < text.size() || mentions(text, Field::name());
  };
  return may_be_in(Counted::texts().count) || may_be_in(Counted::texts().lengths);
}

// Gives `object` the field whose sent form is `x`, before or after the change. Returns false if
// its value cannot be known. What this makes lasts as long as the change.
template <class Counted, class Field, class T, class Value>
bool put_input([[maybe_unused]] field_change& change, [[maybe_unused]] T& object,
               [[maybe_unused]] const Value& x, [[maybe_unused]] bool is_after) {
  using declared = std::remove_cv_t<typename declared_t<Field>::type>;
  if constexpr (Field::bit_field && std::is_const_v<typename Field::type>) {
    return false;
  } else if constexpr (Field::bit_field) {
    Value value = x;
    if (is_after) change.apply_values(&x, &value, sizeof(x));
    Field::put(object, value);
    return true;
  } else if constexpr (is_plain<Value>) {
    void* const place = place_in<Field, T>(__builtin_addressof(object));
    std::memcpy(place, static_cast<const void*>(__builtin_addressof(x)), sizeof(x));
    if (is_after) change.apply_values(__builtin_addressof(x), place, sizeof(x));
    return true;
  } else {
    void* const place = place_in<Field, T>(__builtin_addressof(object));
    const changed_field* const changed =
        is_after ? change.field_at(__builtin_addressof(x), sizeof(x)) : nullptr;
    if (changed != nullptr && changed->value != nullptr && changed->bytes == sizeof(x) &&
        changed->source.size() == declared_bytes<Field>) {
      std::memcpy(place, changed->value, declared_bytes<Field>);
      return true;
    }
    if constexpr (is_mirror<Value> && origin<Value>::whole &&
                  std::is_same_v<typename origin<Value>::type, declared>) {
      bool is_known = true;
      for_each_index<fields_of<declared>::size>([&](auto i) {
        using inner = field_at<decltype(i)::value, declared>;
        if constexpr (may_read<Counted, inner>()) {
          is_known &= put_input<Counted, inner>(change, *static_cast<declared*>(place),
                                                field_at<i.value, Value>::get(x), is_after);
        }
      });
      return is_known;
    } else if constexpr (is_flat_array<Value> &&
                         (is_counted<Field> || has_any<declared, fact::borrowing>)) {
      if (changed != nullptr) return false;
      void* const data =
          change.make<host_buffer>(bytes_of(x), alignof(typename Value::value_type)).data();
      download(x.backend(), data, address_of(x), bytes_of(x));
      if constexpr (is_counted<Field>) {
        const void* const first = x.empty() ? nullptr : data;
        std::memcpy(place, static_cast<const void*>(&first), sizeof(first));
      } else if constexpr (std::is_constructible_v<declared, typename Value::value_type*,
                                                   std::size_t>) {
        write_container<declared>(place, data, static_cast<std::size_t>(x.size()), 0);
      } else {
        return false;
      }
      return true;
    } else if constexpr (std::is_same_v<host_t<Value>, declared> &&
                         !has_any<declared, fact::unbuildable | fact::has_object_image>) {
      if (changed != nullptr) return false;
      change.make<std::shared_ptr<void>>(::new (place) declared(ferry::to_host(x)),
                                         [](declared* made) { made->~declared(); });
      return true;
    } else {
      return false;
    }
  }
}

template <class Sent, class... Field>
constexpr bool has_all(type_list<Field...>) {
  return ((find_field(fields_of<Sent>{}, Field::name()) != no_field) && ...);
}

// Returns a T with only the fields that the counts of `Counted` read, or null if one is not known.
template <class Counted, class T, class Sent, class... Input>
const T* inputs_from_struct(field_change& change, [[maybe_unused]] const Sent& sent,
                            [[maybe_unused]] bool is_after, type_list<Input...>) {
  T& object = *change.make<uninitialized_storage<T>>();
  if constexpr (has_all<Sent>(type_list<Input...>{})) {
    if ((put_input<Counted, Input>(change, object, field_named_like<Input, Sent>::get(sent),
                                   is_after) &&
         ...))
      return __builtin_addressof(object);
  }
  return nullptr;
}

}  // namespace ferry::detail
