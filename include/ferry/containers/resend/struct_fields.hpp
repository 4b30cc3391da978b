// Plans `resend` and `resize` for the fields of a struct, whose handles are simply replaced.
#pragma once

#include <ferry/containers/resend/counts.hpp>
#include <ferry/containers/resize.hpp>
#include <ferry/memory/copy/copy.hpp>

namespace ferry::detail {

FERRY_DETAIL_REASON(not_its_source,
                    "the second argument of resend is a host object of the type that was adapted.");

// Has the commit copy a plain value, which must last until then, into a field.
template <class T>
void copy_later(field_change& change, T& field, const void* value) {
  void* const place = __builtin_addressof(field);
  change.fields.push_back({place, sizeof(T), value});
  change.at_commit([place, value] { std::memcpy(place, value, sizeof(T)); });
}

// Has the commit give a field another value, and with it the fields that are its counts.
template <class Field, class Sent, class Value>
void assign_later(field_change& change, Sent& sent, Value value, changed_field entry) {
  using original = typename original_field<Field>::type;
  if constexpr (is_counted<original>) {
    for_each_count_field<original, Sent>(entry.counts, [&]<class Count>(tag<Count>, auto number) {
      copy_later(change, Count::get(sent), &change.make<decltype(number)>(number));
    });
  }
  auto& field = Field::get(sent);
  entry.place = __builtin_addressof(field);
  entry.bytes = sizeof(field);
  change.fields.push_back(std::move(entry));
  change.at_commit([&field, made = std::move(value)]() mutable { field = std::move(made); });
}

// A struct knows its back end only through its arrays, and an empty optional has none.
template <class T>
bool has_array(const T& x) {
  backend_finder<backend_or_cpu<T>> finder;
  find_backends(finder, x);
  return finder.found.has_value();
}

// One `adapt` keeps what the fields share. `root` is all that was sent, since a part of it may have
// no array.
template <class Root, class Sent, class Host, class... Field>
void resend_in_struct(field_change& change, const Root& root, Sent& sent, const Host& host,
                      type_list<Field...>) {
  using chosen = subset<Host, find_field(fields_of<Host>{}, Field::name())...>;
  const auto made = ferry::adapt(
      get_backend(root),
      mirror_t<const chosen, reference_form>{{{field_named_like<Field, Host>::get(host)}...}});
  using made_type = std::remove_cvref_t<decltype(made)>;
  constexpr bool are_plain = (is_plain<typename Field::type> && ...);
  if constexpr (!are_plain) {
    if (!has_array(root) && has_array(made)) {
      throw error(
          "resend: the sent struct holds no array now, so nothing tells its back end. Adapt the "
          "whole again");
    }
  }
  const int group = are_plain ? 0 : change.new_group();
  const auto assign = [&]<class Next>(tag<Next>) {
    using source = field_named_like<Next, Host>;
    using original = typename original_field<Next>::type;
    const auto& value = field_named_like<Next, made_type>::get(made);
    constexpr bool is_other_type =
        is_plain<typename Next::type> && !same_bytes<typename Next::type, typename source::type>;
    if constexpr (!allowed<violation_if<is_other_type, not_its_source, Host>>()) {
      return;
    } else if constexpr (source::bit_field) {
      using type = typename Next::type;
      copy_later(change, Next::get(sent), &change.make<type>(source::get(host)));
    } else if constexpr (is_plain<typename Next::type>) {
      copy_later(change, Next::get(sent), __builtin_addressof(source::get(host)));
    } else {
      const void* const place = __builtin_addressof(declared_t<source>::get(host));
      constexpr bool is_as_declared =
          std::is_same_v<typename declared_t<source>::type, typename declared_t<original>::type>;
      count_list counts = counts_on_host<source>(host);
      if constexpr (is_counted<original> && !is_counted<source>)
        counts = counts_from(shape_of(value));
      assign_later<Next>(change, sent, value,
                         {nullptr,
                          0,
                          is_as_declared ? place : nullptr,
                          {static_cast<const std::byte*>(place), declared_bytes<source>},
                          group,
                          std::move(counts)});
    }
  };
  (assign(tag<Field>{}), ...);
}

template <class Field, class Sent, std::size_t N>
void resize_in_struct(field_change& change, Sent& sent, const std::array<index_t, N>& shape) {
  using original = typename original_field<Field>::type;
  typename Field::type made = Field::get(sent);
  count_list counts = counts_from(shape);
  if constexpr (is_jagged<original>) {
    using element = std::remove_const_t<element_of<element_of<typename original::type>>>;
    checked_bytes(shape, sizeof(element));
    counts = N == 1 && shape[0] > 0 ? counts_in_struct<original, typename origin<Sent>::type>(
                                          change, sent, {nullptr, {Field::name()}}, shape[0])
                                    : counts_of_rows(shape);
    std::vector<std::vector<element>> rows(static_cast<std::size_t>(made.size()));
    ferry::copy(rows, made);
    rows.resize(static_cast<std::size_t>(shape[0]));
    typename original::type spans;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i].resize(static_cast<std::size_t>(counts[i + 1]));
      spans.emplace_back(rows[i]);
    }
    made = ferry::adapt(made.backend(), spans);
  } else {
    if constexpr (is_handle<typename Field::type>) {
      if (shape_of(made) == shape) return;
    }
    std::apply([&](auto... extent) { ferry::resize(made, extent...); }, shape);
  }
  assign_later<Field>(change, sent, std::move(made),
                      {nullptr, 0, nullptr, {}, change.new_group(), std::move(counts)});
}

}  // namespace ferry::detail
