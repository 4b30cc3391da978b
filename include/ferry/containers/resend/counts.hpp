// Keeps each `sized` or `jagged` pointer in step with its count through a `resend` or `resize`.
#pragma once

#include <ferry/containers/resend/struct_inputs.hpp>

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

[[noreturn]] FERRY_DETAIL_RARE inline void throw_other_count(const field_change& change,
                                                             const path_node* path,
                                                             count_texts texts) {
  throw shape_mismatch(
      join({change.verb, ": the shape of ", text_of(path), " would not agree with its count, ",
            texts.count, texts.lengths.empty() ? "" : ", ", texts.lengths,
            ". Change both in one call, or first resize it to 0"}));
}

// In what follows, `sent` is a class's handle or a sent struct, and T is the user's own type.

template <class Field, class T, class Sent>
const changed_field* change_of([[maybe_unused]] const field_change& change,
                               [[maybe_unused]] const Sent& sent) {
  if constexpr (!is_image_handle<Sent>) {
    const auto& field = field_named_like<Field, Sent>::get(sent);
    return change.field_at(__builtin_addressof(field), sizeof(field));
  } else if constexpr (Field::bit_field) {
    return nullptr;
  } else {
    return change.field_at(place_in<Field, T>(address_of(sent)), declared_bytes<Field>);
  }
}

template <class Field, class Before, class T>
bool is_raised([[maybe_unused]] const Before& before, [[maybe_unused]] const T& after) {
  if constexpr (std::is_arithmetic_v<typename Field::type>) {
    return Field::get(after) > field_named_like<Field, Before>::get(before);
  } else {
    return false;
  }
}

// A count may index any array that it names. Only a container of rows' lengths is checked then.
template <class Counted, class Field>
inline constexpr bool may_overrun =
    !is_plain<typename Field::type> &&
    (is_counted<Field> || Counted::texts().lengths != Field::name() ||
     mentions(Counted::texts().count, Field::name()));

// Whether a count indexes that field without a condition, although it is null or empty.
template <class Counted, class Field, class T>
bool indexes_nothing([[maybe_unused]] const T& x) {
  constexpr std::string_view text = Counted::texts().count;
  if constexpr (!mentions(text, Field::name()) || text.find('[') > text.size() ||
                text.find('?') < text.size()) {
    return false;
  } else if constexpr (is_counted<Field>) {
    return pointer_in<Field>(x) == nullptr;
  } else if constexpr (is_sequence<typename Field::type>) {
    return count_of(Field::get(x)) == 0;
  } else {
    return false;
  }
}

// The counts of a struct's pointer before the change. A number of `rows` replaces a jagged one's.
template <class Field, class T, class Sent>
count_list counts_in_struct(field_change& change, const Sent& sent, const path_node& path,
                            index_t rows) {
  if constexpr (is_jagged<Field>) {
    const T* const inputs =
        inputs_from_struct<Field, T>(change, sent, false, count_inputs<Field, T>{});
    if (inputs == nullptr) throw_other_count(change, &path, Field::texts());
    return counts_in<Field>(*inputs, rows);
  } else {
    return counts_from(extents<1>{rows});
  }
}

// `host` is the source of a `resend`, or null.
template <class Field, class T, class Sent, class... Input>
void expect_count(field_change& change, const Sent& sent, [[maybe_unused]] const T* host,
                  const path_node& path, type_list<Input...>) {
  const changed_field* const own = change_of<Field, T>(change, sent);
  const changed_field* const inputs[] = {change_of<Input, T>(change, sent)..., nullptr};
  bool is_touched = own != nullptr;
  for (const changed_field* input : inputs) is_touched |= input != nullptr;
  if (!is_touched || (own != nullptr && own->counts.empty())) return;

  const std::conditional_t<is_image_handle<Sent>, T, Sent>* before = nullptr;
  const T* after = nullptr;
  count_list kept;
  if constexpr (is_image_handle<Sent>) {
    before = change.images.elements<T>(address_of(sent));
    if (own == nullptr && pointer_in<Field>(*before) == nullptr) return;
    if (own == nullptr) kept = change.images.counts<Field>(*before);
    void* const copy = change.make<uninitialized_storage<T>>().data();
    std::memcpy(copy, static_cast<const void*>(before), sizeof(T));
    change.apply_values(address_of(sent), copy, sizeof(T));
    after = static_cast<const T*>(copy);
    for (const changed_field* input : inputs) {
      if (input != nullptr && input->value == nullptr) after = nullptr;
    }
  } else {
    before = __builtin_addressof(sent);
    const index_t count = count_of(field_named_like<Field, Sent>::get(sent));
    if (own == nullptr && count == 0) return;
    if (own == nullptr) kept = counts_in_struct<Field, T>(change, sent, path, count);
    after = inputs_from_struct<Field, T>(change, sent, true, type_list<Input...>{});
  }
  if (after == nullptr) throw_other_count(change, &path, Field::texts());

  // The count might index past an array's end if a number is larger than it was beside that array.
  [[maybe_unused]] const bool exceeds_old = (is_raised<Input>(*before, *after) || ...);
  [[maybe_unused]] const bool exceeds_new =
      host != nullptr && (is_raised<Input>(*host, *after) || ...);
  if (((indexes_nothing<Field, Input>(*after) ||
        (may_overrun<Field, Input> &&
         (change_of<Input, T>(change, sent) != nullptr ? exceeds_new : exceeds_old))) ||
       ...))
    throw_other_count(change, &path, Field::texts());

  count_list stated;
  if constexpr (is_image_handle<Sent>) {
    stated = change.images.counts<Field>(*after);
  } else {
    stated = counts_in<Field>(*after);
  }
  const count_list& held = own != nullptr ? own->counts : kept;
  if (held.size() != stated.size() ||
      std::memcmp(held.begin(), stated.begin(), held.size() * sizeof(index_t)) != 0)
    throw_other_count(change, &path, Field::texts());
}

template <class... Field>
auto counted_among(type_list<Field...>)
    -> decltype((type_list<>{} + ... +
                 std::conditional_t<is_counted<Field>, type_list<Field>, type_list<>>{}));

// Throws if the change would leave one of T's own pointers with a wrong count. A struct that was
// adapted from a selection may lack a pointer, or the fields of its count.
template <class T, class Sent>
void expect_counts(field_change& change, const Sent& sent, const T* host, const path_node* path) {
  [[maybe_unused]] const auto check = [&]<class Field>(tag<Field>) {
    using inputs = count_inputs<Field, T>;
    if constexpr (is_image_handle<Sent> || has_all<selected_t<Sent>>(type_list<Field>{} + inputs{}))
      expect_count<Field>(change, sent, host, {path, {Field::name()}}, inputs{});
  };
  [&]<class... Field>(type_list<Field...>) {
    (check(tag<Field>{}), ...);
  }(decltype(counted_among(fields_of<T>{})){});
}

}  // namespace ferry::detail
