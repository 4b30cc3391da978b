// resend, and resize of a field: single fields of a sent struct or class change, and the rest stay.
#pragma once

#include <ferry/containers/resend/image_fields.hpp>
#include <ferry/containers/resize.hpp>
#include <ferry/memory/copy/copy.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(not_sent,
                    "resend and resize<\"field\"> change a struct or class that ferry::adapt has "
                    "returned, and not a const one or a selection from it.");
FERRY_DETAIL_REASON(not_its_source,
                    "the second argument of resend is a host object of the type that was adapted.");
FERRY_DETAIL_REASON(unchangeable_field,
                    "a const field cannot change on a back end, nor can a class's bit-field or its "
                    "field with a shared_ptr. Use ferry::copy, or adapt the whole again.");
FERRY_DETAIL_REASON(not_resizable,
                    "resize takes a vector, or a tensor or a sized or jagged pointer of plain "
                    "elements, and one extent for each dimension. Use ferry::resend for the rest.");

// The field of the user's struct for which a mirror's field stands.
template <class Field>
struct original_field : tag<Field> {};
template <class Origin, class Value>
struct original_field<mirror_field<Origin, Value>> : original_field<Origin> {};

template <class Field, class Sent>
constexpr bool is_changeable() {
  using type = typename declared_t<Field>::type;
  return !std::is_const_v<type> &&
         !(is_image_handle<Sent> && (Field::bit_field || has_any<type, fact::sharing>));
}

template <class T>
inline constexpr std::size_t array_rank = 0;
template <class T, class Backend, int N>
inline constexpr std::size_t array_rank<array<T, Backend, N>> = std::is_const_v<T> ? 0 : N;

template <class Field, class Sent, std::size_t N>
constexpr bool is_resizable() {
  using type = typename Field::type;
  if constexpr (is_jagged<typename original_field<Field>::type>) {
    using row = element_of<typename original_field<Field>::type::type>;
    return N <= 2 && is_plain<element_of<row>>;
  } else if constexpr (!is_image_handle<Sent>) {
    return array_rank<type> == N || (N == 1 && is_instance<type, soa>);
  } else if constexpr (is_flat_field<Field>) {
    return rule_of<type>::rank == N;
  } else {
    return N == 1 && (is_instance<type, std::vector> || is_instance<type, std::basic_string>);
  }
}

// The second argument of a change is the host's object for `resend`, and this for `resize`.
template <std::size_t N>
struct new_shape {
  std::array<index_t, N> extents;
};

template <class Source>
inline constexpr std::size_t rank_of_shape = 0;
template <std::size_t N>
inline constexpr std::size_t rank_of_shape<new_shape<N>> = N;

// Has the commit give a field of a sent struct another value.
template <class Field, class Sent, class Value>
void assign_later(field_change& change, Sent& sent, Value value,
                  std::span<const std::byte> source = {}, int group = 0) {
  auto& field = Field::get(sent);
  change.fields.push_back({__builtin_addressof(field), sizeof(field), nullptr, source, group});
  change.at_commit([&field, made = std::move(value)]() mutable { field = std::move(made); });
}

// Throws if Other is a struct's pointer that is not named, and that Count would no longer fit.
template <class Count, class Other, class Sent, class... Named>
void expect_count_fits([[maybe_unused]] const field_change& change,
                       [[maybe_unused]] const Sent& sent, [[maybe_unused]] index_t value,
                       type_list<Named...>) {
  using original = typename original_field<Other>::type;
  if constexpr (is_counted<original> && !(std::is_same_v<Other, Named> || ...)) {
    const index_t held = count_of(Other::get(sent));
    const path_node path{nullptr, {Other::name()}};
    if (original::texts().count == Count::name() && held != 0 && held != value)
      throw_other_count(change, &path, original::texts());
  }
}

template <class Count, class Sent, class Named, class... Other>
void expect_count_fits_all(const field_change& change, const Sent& sent, index_t value, Named named,
                           type_list<Other...>) {
  (expect_count_fits<Count, Other>(change, sent, value, named), ...);
}

template <class Field, class Sent, class Named>
void assign_counts_later([[maybe_unused]] field_change& change, [[maybe_unused]] Sent& sent,
                         [[maybe_unused]] const count_list& counts, [[maybe_unused]] Named named) {
  using original = typename original_field<Field>::type;
  if constexpr (is_counted<original>) {
    for_each_count_field<original, Sent>(counts, [&]<class Count>(tag<Count>, auto value) {
      expect_count_fits_all<Count>(change, sent, static_cast<index_t>(value), named,
                                   fields_of<Sent>{});
      assign_later<Count>(change, sent, value);
    });
  }
}

template <class Field, class T>
using field_named_like = field_at<find_field(fields_of<T>{}, Field::name()), T>;

// A struct's fields are handles, which are simply replaced. One `adapt` keeps what they share.
// `root` is all that was sent, since a part of it may have no array that knows the back end.
template <class Root, class Sent, class Host, class... Field>
void change_struct(field_change& change, const Root& root, Sent& sent, const Host& host,
                   type_list<Field...> named) {
  using chosen = subset<Host, find_field(fields_of<Host>{}, Field::name())...>;
  const auto made = ferry::adapt(
      get_backend(root),
      mirror_t<const chosen, reference_form>{{{field_named_like<Field, Host>::get(host)}...}});
  using made_type = std::remove_cvref_t<decltype(made)>;
  const int group = (is_plain<typename Field::type> && ...) ? 0 : change.new_group();
  const auto assign = [&]<class Next>(tag<Next>) {
    using source = field_named_like<Next, Host>;
    const void* const place = __builtin_addressof(declared_t<source>::get(host));
    constexpr bool is_other_type =
        is_plain<typename Next::type> && !same_bytes<typename Next::type, typename source::type>;
    if constexpr (!allowed<violation_if<is_other_type, not_its_source, Host>>()) {
      return;
    } else if constexpr (is_plain<typename Next::type>) {
      if constexpr (std::is_integral_v<typename Next::type>) {
        expect_count_fits_all<Next>(change, sent, static_cast<index_t>(source::get(host)), named,
                                    fields_of<Sent>{});
      }
      change.at_commit([to = __builtin_addressof(Next::get(sent)), place] {
        std::memcpy(static_cast<void*>(to), place, sizeof(*to));
      });
    } else {
      assign_later<Next>(change, sent, field_named_like<Next, made_type>::get(made),
                         {static_cast<const std::byte*>(place), declared_bytes<source>}, group);
      assign_counts_later<Next>(change, sent, counts_on_host<source>(host), named);
    }
  };
  (assign(tag<Field>{}), ...);
}

template <class Field, class Sent, std::size_t N, class Named>
void resize_in_struct(field_change& change, Sent& sent, const std::array<index_t, N>& shape,
                      Named named) {
  using original = typename original_field<Field>::type;
  typename Field::type made = Field::get(sent);
  count_list counts = counts_from(shape);
  if constexpr (is_jagged<original>) {
    using element = std::remove_const_t<element_of<element_of<typename original::type>>>;
    checked_bytes(shape, sizeof(element));
    std::vector<std::vector<element>> rows(static_cast<std::size_t>(made.size()));
    ferry::copy(rows, made);
    const std::size_t old_count = rows.size();
    rows.resize(static_cast<std::size_t>(shape[0]));
    // A new row is as long as a length that all rows share, and otherwise empty.
    index_t length = shape.back();
    if constexpr (N == 1) {
      length = 0;
      with_count_field<original, Sent, 1>([&]<class Count>(tag<Count>, std::size_t) {
        length = static_cast<index_t>(Count::get(sent));
      });
    } else if (shape[0] > 0) {
      counts.push_back(length);
    }
    typename original::type spans;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (N == 2 || i >= old_count) rows[i].resize(static_cast<std::size_t>(length));
      spans.emplace_back(rows[i]);
    }
    made = ferry::adapt(made.backend(), spans);
  } else {
    if constexpr (is_handle<typename Field::type>) {
      if (shape_of(made) == shape) return;
    }
    std::apply([&](auto... extent) { ferry::resize(made, extent...); }, shape);
  }
  assign_later<Field>(change, sent, std::move(made), {}, change.new_group());
  assign_counts_later<Field>(change, sent, counts, named);
}

// Plans the change of fields that lie directly in `sent`.
template <class Root, class Sent, class Source, class... Field>
void change_fields(field_change& change, [[maybe_unused]] const Root& root, Sent& sent,
                   const Source& source, type_list<Field...> all) {
  constexpr std::size_t rank = rank_of_shape<Source>;
  using unfit = decltype((
      type_list<>{} + ... +
      (violation_if<!is_changeable<Field, Sent>(), unchangeable_field, decltype(Field::label())>{} +
       violation_if<(rank > 0 && !is_resizable<Field, Sent, rank>()), not_resizable,
                    decltype(Field::label())>{})));
  if constexpr (sizeof...(Field) == 0 || !allowed<unfit>()) {
    return;
  } else if constexpr (is_image_handle<Sent>) {
    const image_fields<selected_t<Sent>, typename rule<Sent>::backend> fields{
        {change, sent.backend(), rule<Sent>::owner_of(sent)}, address_of(sent)};
    if constexpr (rank > 0) {
      (fields.template resize<Field>(source.extents), ...);
    } else {
      fields.resend(source, all);
    }
  } else if constexpr (rank > 0) {
    (resize_in_struct<Field>(change, sent, source.extents, all), ...);
  } else {
    change_struct(change, root, sent, source, all);
  }
}

// Throws unless the handle has a whole object, all of whose pointers a survey can see.
template <class Handle>
void open_whole_object(field_change& change, const Handle& sent) {
  const std::shared_ptr<block>& owner = rule<Handle>::owner_of(sent);
  if (owner == nullptr ||
      (!owner->outermost.empty() && owner->outermost.size() != sizeof(selected_t<Handle>))) {
    throw error(join({change.verb,
                      ": this handle holds no object, or a field that was selected from "
                      "one. Name the field by its path from the whole object"}));
  }
  synchronize(sent.backend());
  note_writable(sent);
  change.images.is_on_cpu = is_cpu(sent.backend());
}

template <class Root, class Sent, class Source, class... Path>
void plan_change(field_change& change, const Root& root, Sent& sent, const Source& source,
                 const path_node* path, type_list<Path...>);

// Follows the paths that go on into field I.
template <std::size_t I, class Inner, class Root, class Sent, class Source>
void plan_inside([[maybe_unused]] field_change& change, [[maybe_unused]] const Root& root,
                 [[maybe_unused]] Sent& sent, [[maybe_unused]] const Source& source,
                 [[maybe_unused]] const path_node* outer) {
  if constexpr (Inner::size > 0) {
    using field = field_at<I, selected_t<Sent>>;
    const path_node here{outer, {field::name()}};
    const auto& inner_source = [&]() -> const auto& {
      if constexpr (rank_of_shape<Source> > 0) {
        return source;
      } else {
        return declared_t<field_named_like<field, Source>>::get(source);
      }
    }();
    if constexpr (!allowed<violation_if<std::is_const_v<typename field::type>, unchangeable_field,
                                        decltype(field::label())>>()) {
      return;
    } else if constexpr (is_image_handle<Sent>) {
      auto inner =
          handle_at<typename field::type>(sent.backend(), rule<Sent>::owner_of(sent),
                                          place_in<field, selected_t<Sent>>(address_of(sent)));
      plan_change(change, root, inner, inner_source, &here, Inner{});
    } else {
      if constexpr (is_image_handle<typename field::type>)
        open_whole_object(change, field::get(sent));
      plan_change(change, root, field::get(sent), inner_source, &here, Inner{});
    }
  }
}

template <class Root, class Sent, class Source, class... Path>
void plan_change(field_change& change, const Root& root, Sent& sent, const Source& source,
                 const path_node* path, type_list<Path...>) {
  using whole = selected_t<Sent>;
  constexpr bool fits =
      rank_of_shape<Source> > 0 ||
      (is_image_handle<Sent> ? std::is_base_of_v<whole, Source>
                             : ((position_in<Path, Source>() != no_field) && ...));
  if constexpr (!allowed<decltype((type_list<>{} + ... + if_missing<whole>(Path{})))>()) {
    return;
  } else if constexpr (allowed<violation_if<!fits, not_its_source, Source>>()) {
    [&]<std::size_t... I>(type_list<index_constant<I>...>) {
      (plan_inside<I, decltype(paths_into<I, whole, Path...>())>(change, root, sent, source, path),
       ...);
      change_fields(change, root, sent, source,
                    (type_list<>{} + ... +
                     std::conditional_t<decltype(paths_into<I, whole, Path...>())::size == 0,
                                        type_list<field_at<I, whole>>, type_list<>>{}));
    }(each_once(type_list<>{}, index_constant<position_in<Path, whole>()>{}...));
    if constexpr (is_image_handle<Sent>) expect_counts<whole>(change, address_of(sent), path);
  }
}

template <class Sent, class Source, class... Path>
void change_sent(const char* verb, Sent& sent, const Source& source, type_list<Path...> paths) {
  constexpr bool is_sent =
      !std::is_const_v<Sent> && !refers_elsewhere<Sent> && has_any<Sent, fact::has_handle>;
  if constexpr (allowed<violation_if<!is_sent, not_sent, Sent>>()) {
    using original = typename origin<selected_t<Sent>>::type;
    field_change change(verb);
    if constexpr (is_image_handle<Sent>) open_whole_object(change, sent);
    plan_change(change, sent, sent, source, nullptr, paths);
    if (change.moves_storage()) {
      survey::of_sent(change, sent, has_any<original, pointing_facts | fact::has_handle>);
      if constexpr (rank_of_shape<Source> == 0 && has_any<Source, pointing_facts | fact::sharing>)
        survey::of_source(change, source);
    }
    change.commit();
  }
}

}  // namespace detail

/// Sends the named fields of `host` again, in whatever shape they now have, into `sent`, which
/// `adapt` returned. The other fields keep their values there. A field that is the count of a named
/// `sized` or `jagged` pointer goes with it. It throws `shape_mismatch` if a pointer or a span
/// would be left dangling, or with a wrong count. Whatever it throws, `sent` is as it was.
template <detail::fixed_string... Path, class Sent, class Host>
  requires(sizeof...(Path) > 0)
void resend(Sent& sent, const Host& host) {
  detail::change_sent("resend", sent, host,
                      detail::type_list<detail::path_step<detail::spelling_of<Path>, 0>...>{});
}

/// Gives each named field of `sent` that shape. Each element keeps its indices, and new ones are
/// `T{}`. A `sized` or `jagged` pointer of no elements becomes null, and otherwise a field that is
/// its count is set too. It throws as `resend` and `allocate` do.
template <detail::fixed_string... Path, class Sent, std::integral... Extent>
  requires(sizeof...(Path) > 0 && sizeof...(Extent) > 0)
void resize(Sent& sent, Extent... extent) {
  detail::change_sent("resize", sent,
                      detail::new_shape<sizeof...(Extent)>{detail::shape_from(extent...)},
                      detail::type_list<detail::path_step<detail::spelling_of<Path>, 0>...>{});
}

}  // namespace ferry
