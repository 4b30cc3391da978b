// Keeps each `sized` or `jagged` pointer in step with its count through a `resend` or `resize`.
#pragma once

#include <ferry/containers/resend/survey.hpp>
#include <ferry/containers/select.hpp>

namespace ferry::detail {

// A count that is simply one field is a part of its pointer's shape, and changes with it. Calls
// f(tag<that field>, Which) if there is one. Which is 0 for the count, and 1 for a row's length.
template <class Counted, class T, std::size_t Which, class F>
void with_count_field([[maybe_unused]] const F& f) {
  constexpr std::size_t position =
      find_field(fields_of<T>{}, Which == 0 ? Counted::texts().count : Counted::texts().lengths);
  if constexpr (position != no_field) {
    using field = field_at<position, T>;
    if constexpr (std::is_integral_v<typename field::type> && !field::bit_field &&
                  !std::is_const_v<typename field::type>)
      f(tag<field>{}, Which);
  }
}

// Calls f(tag<field>, value) for each such field, with the value that these counts give it.
template <class Counted, class T, class F>
void for_each_count_field(const count_list& counts, const F& f) {
  const auto set = [&]<class Field>(tag<Field> field, std::size_t which) {
    if (which >= counts.size()) return;
    const auto value = static_cast<typename Field::type>(counts[which]);
    if (static_cast<index_t>(value) != counts[which])
      throw shape_mismatch(join({"the field ", Field::name(), " cannot hold ", counts[which]}));
    f(field, value);
  };
  with_count_field<Counted, T, 0>(set);
  with_count_field<Counted, T, 1>(set);
}

template <class Field, class T>
std::byte* place_in(const void* object) {
  return static_cast<std::byte*>(const_cast<void*>(object)) + offset_in<declared_t<Field>, T>();
}

template <class Field>
// NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
inline constexpr std::size_t declared_bytes = sizeof(typename declared_t<Field>::type);

// Writes the change's new values into a copy of an object's bytes.
FERRY_DETAIL_RARE inline void apply_values(const field_change& change, const void* object,
                                           void* copy, std::size_t bytes) {
  for (const changed_field& each : change.fields) {
    const std::size_t offset = to_uintptr(each.place) - to_uintptr(object);
    if (offset < bytes && each.value != nullptr)
      std::memcpy(static_cast<std::byte*>(copy) + offset, each.value, each.bytes);
  }
}

[[noreturn]] FERRY_DETAIL_RARE inline void throw_other_count(const field_change& change,
                                                             const path_node* path,
                                                             count_texts texts) {
  throw shape_mismatch(
      join({change.verb, ": the shape of ", text_of(path), " would not agree with its count, ",
            texts.count, texts.lengths.empty() ? "" : ", ", texts.lengths,
            ". Change both in one call, or first resize it to 0"}));
}

template <class Field, class T>
bool is_raised([[maybe_unused]] const T& before, [[maybe_unused]] const T& after) {
  if constexpr (std::is_arithmetic_v<typename Field::type>) {
    return Field::get(after) > Field::get(before);
  } else {
    return false;
  }
}

template <class Field, class T, class... Input>
void expect_count(field_change& change, const void* object, const path_node& path,
                  type_list<Input...>) {
  const changed_field* const own = change.field_at(place_in<Field, T>(object), 1);
  const changed_field* const inputs[] = {
      change.field_at(place_in<Input, T>(object), declared_bytes<Input>)..., nullptr};
  bool is_touched = own != nullptr;
  bool is_known = true;
  for (const changed_field* input : inputs) {
    is_touched |= input != nullptr;
    is_known &= input == nullptr || input->value != nullptr;
  }
  if (!is_touched) return;
  const T& before = *change.images.elements<T>(object);
  if (own != nullptr ? own->counts.empty() : pointer_in<Field>(before) == nullptr) return;
  uninitialized_storage<T> after;
  std::memcpy(after.data(), static_cast<const void*>(__builtin_addressof(before)), sizeof(T));
  apply_values(change, object, after.data(), sizeof(T));
  // With a larger number, the count might index an array that has not grown with it.
  if ((is_raised<Input>(before, *after) || ...)) {
    is_known &= ((is_plain<typename Input::type> ||
                  change.field_at(place_in<Input, T>(object), 1) != nullptr) &&
                 ...);
  }
  if (!is_known) throw_other_count(change, &path, Field::texts());
  const count_list kept = own != nullptr ? count_list() : change.images.counts<Field>(before);
  const count_list& held = own != nullptr ? own->counts : kept;
  const count_list stated = change.images.counts<Field>(*after);
  if (held.size() != stated.size() ||
      std::memcmp(held.begin(), stated.begin(), held.size() * sizeof(index_t)) != 0)
    throw_other_count(change, &path, Field::texts());
}

template <class... Field>
auto counted_among(type_list<Field...>)
    -> decltype((type_list<>{} + ... +
                 std::conditional_t<is_counted<Field>, type_list<Field>, type_list<>>{}));

// Throws if the change would leave one of T's own pointers with a wrong count. `object` is an
// image.
template <class T>
void expect_counts(field_change& change, const void* object, const path_node* path) {
  [&]<class... Field>(type_list<Field...>) {
    (expect_count<Field, T>(change, object, {path, {Field::name()}}, count_inputs<Field, T>{}),
     ...);
  }(decltype(counted_among(fields_of<T>{})){});
}

}  // namespace ferry::detail
