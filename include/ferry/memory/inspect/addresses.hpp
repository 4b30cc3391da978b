// Visits the addresses that lie in an object's own bytes.
//
// A Visitor has
//   range(x, header)        for a container; `header` is the standard container inside it
//   raw_pointer(pointer)
//   counted<Field>(object), skipped<Field>(object)
//   first_word_of(object)   for an object with virtual functions
//   in_sum                  a counter of the optionals and variants around the present part
#pragma once

#include <bit>
#include <cstring>
#include <ferry/memory/blocks/host_copies.hpp>
#include <ferry/memory/inspect/library_layout.hpp>

namespace ferry::detail {

template <class Visitor, class T>
void for_each_address(Visitor& visitor, const T& x);

template <class Field, class Visitor, class T>
void for_addresses_in_field([[maybe_unused]] Visitor& visitor, [[maybe_unused]] const T& x) {
  if constexpr (is_skipped<Field>) {
    if constexpr (std::is_reference_v<typename Field::type> || extent_of<Field>().is_located)
      visitor.template skipped<Field>(x);
  } else if constexpr (is_counted<Field>) {
    visitor.template counted<Field>(x);
  } else if constexpr (!is_plain<typename Field::type>) {
    for_each_address(visitor, Field::get(x));
  }
}

template <class T>
constexpr auto fields_with_skipped() {
  if constexpr (has_marked_list<T>) {
    return entries_of<T>{};
  } else {
    return typename rule_of<T>::fields{};
  }
}

template <class Visitor, class T>
void for_each_address([[maybe_unused]] Visitor& visitor, [[maybe_unused]] const T& x) {
  if constexpr (is_plain<T>) {
    return;
  } else if constexpr (is_raw_pointer<T>) {
    visitor.raw_pointer(x);
  } else if constexpr (requires { rule_of<T>::storage_of(x); }) {
    visitor.range(x, rule_of<T>::storage_of(x));
  } else if constexpr (is_range<T>) {
    visitor.range(x, x);
  } else if constexpr (is_sum<T>) {
    const counted_scope scope(visitor.in_sum);
    with_part<T>(index_of(x),
                 [&](auto i) { for_each_address(visitor, rule_of<T>::template get<i.value>(x)); });
  } else if constexpr (is_fixed_array<T>) {
    for (const auto& part : x) for_each_address(visitor, part);
  } else {
    expect_complete_list(x);
    if constexpr (std::is_polymorphic_v<T>) visitor.first_word_of(x);
    [&]<class... Field>(type_list<Field...>) {
      (for_addresses_in_field<Field>(visitor, x), ...);
    }(fields_with_skipped<T>());
  }
}

// Points a copy of an object image at the host copies of its elements, so that the host can
// evaluate a count such as `offsets[rows]`.
struct address_resolver {
  host_copy_cursor cursor;
  int in_sum = 0;

  void* resolved(const void* address) {
    return cursor.resolve(address, address != nullptr ? 1 : 0);
  }

  template <class T, class Header>
  void range(const T& x, const Header& header) {
    const auto count = static_cast<std::size_t>(element_count(rule_of<T>::shape(x)));
    if (count > 0)
      write_container<Header>(const_cast<Header*>(&header), resolved(rule_of<T>::begin(x)), count,
                              0);
  }
  void raw_pointer(const auto& pointer) {
    void* const address = resolved(std::bit_cast<const void*>(first_word(&pointer)));
    std::memcpy(const_cast<void*>(static_cast<const void*>(&pointer)), &address, sizeof(address));
  }
  template <class Field>
  void counted(const auto& x) {
    raw_pointer(declared_t<Field>::get(x));
  }
  template <class Field>
  void skipped(const auto& /*x*/) {}
  void first_word_of(const auto& /*x*/) {}
};

[[noreturn]] FERRY_DETAIL_RARE inline void throw_negative_count(std::string_view type,
                                                                std::string_view field, index_t row,
                                                                index_t count) {
  throw shape_mismatch(
      join({"the field ", field, " of ", type,
            row < 0 ? " has the count " : join({" has a row ", row, " of the length "}), count,
            ". Set it to the number of elements, or the pointer to null"}));
}

// Receives the counts of a `sized` or `jagged` field, and makes the range that it stands for.
template <class Field, class T>
struct count_reader {
  const T& object;
  const T& readable;  // `object`, with pointers that the host can follow
  typename Field::type& all;

  static std::size_t checked(index_t count, index_t row = -1) {
    if (count < 0) throw_negative_count(type_name<T>(), Field::name(), row, count);
    return static_cast<std::size_t>(count);
  }

  template <class Count>
  void operator()(const Count& count) const {
    const auto& pointer = declared_t<Field>::get(object);
    if constexpr (is_owner<typename Field::type>) {
      all.set_count(static_cast<index_t>(checked(static_cast<index_t>(count))));
    } else {
      all = {pointer, checked(static_cast<index_t>(count))};
    }
  }

  template <class Count, class Lengths>
  void operator()(const Count& count, const Lengths& lengths) const {
    const auto* const rows = declared_t<Field>::get(readable);
    all.reserve(checked(static_cast<index_t>(count)));
    for (index_t i = 0; i < static_cast<index_t>(count); ++i) {
      if (rows[i] == nullptr) {
        all.emplace_back();
      } else if constexpr (std::is_integral_v<Lengths>) {
        all.emplace_back(rows[i], checked(static_cast<index_t>(lengths), i));
      } else {
        all.emplace_back(rows[i], checked(static_cast<index_t>(lengths[i]), i));
      }
    }
  }
};

// Makes a copy of an object image whose pointers the host can follow. All counted fields share this
// function, or compile time would grow with their number times that of all the fields.
template <class T>
[[gnu::noinline]] const T* resolved_copy(uninitialized_storage<T>& nearby, const T& x,
                                         const host_copy_cursor& cursor) {
  std::memcpy(nearby.data(), static_cast<const void*>(__builtin_addressof(x)), sizeof(T));
  address_resolver resolver{cursor};
  for_each_address(resolver, *nearby);
  return __builtin_addressof(*nearby);
}

// Returns the range that a counted field stands for. A null pointer has no elements, whatever its
// count.
template <class Field, class T>
typename Field::type read_counted(const T& x, [[maybe_unused]] const host_copy_cursor* cursor) {
  using result = typename Field::type;
  result all = without_count<Field>(x);
  if constexpr (!is_refused<result>) {
    if (declared_t<Field>::get(x) == nullptr) return all;
    [[maybe_unused]] uninitialized_storage<T> nearby;
    const T* readable = __builtin_addressof(x);
    if (cursor != nullptr && cursor->on_device) {
      if constexpr (violations_in<image_check, T>::size > 0) {
        return all;
      } else {
        readable = resolved_copy(nearby, x, *cursor);
      }
    }
    Field::with_counts(*readable, count_reader<Field, T>{x, *readable, all});
  }
  return all;
}

}  // namespace ferry::detail
