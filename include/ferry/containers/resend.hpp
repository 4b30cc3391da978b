// resend, and resize of a field: single fields of a sent struct or class change, and the rest stay.
#pragma once

#include <ferry/containers/resend/image_fields.hpp>
#include <ferry/containers/resend/struct_fields.hpp>
#include <ferry/containers/resend/survey.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(not_sent,
                    "resend and resize<\"field\"> change a struct or class that ferry::adapt has "
                    "returned, and not a const one or a selection from it.");
FERRY_DETAIL_REASON(unchangeable_field,
                    "a const field cannot change on a back end, nor can a class's bit-field. Use "
                    "ferry::copy, or adapt the whole again.");
FERRY_DETAIL_REASON(
    shared_field,
    "resend and resize cannot change a class's field that holds a shared_ptr, since "
    "other fields may share its object. Use ferry::copy, or adapt the whole again.");
FERRY_DETAIL_REASON(not_resizable,
                    "resize takes a vector, or a tensor or a sized or jagged pointer of plain "
                    "elements, and one extent for each dimension. Use ferry::resend for the rest.");

template <class Field, class Sent>
constexpr auto if_unchangeable() {
  using type = typename declared_t<Field>::type;
  if constexpr (std::is_const_v<type> || (is_image_handle<Sent> && Field::bit_field)) {
    return violation_if<true, unchangeable_field, decltype(Field::label())>{};
  } else {
    return violation_if<is_image_handle<Sent> && has_any<type, fact::sharing>, shared_field,
                        decltype(Field::label())>{};
  }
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

// Plans the change of fields that lie directly in `sent`.
template <class Root, class Sent, class Source, class... Field>
void change_fields(field_change& change, [[maybe_unused]] const Root& root, Sent& sent,
                   const Source& source, type_list<Field...> all) {
  constexpr std::size_t rank = rank_of_shape<Source>;
  using unfit = decltype((type_list<>{} + ... +
                          (if_unchangeable<Field, Sent>() +
                           violation_if<(rank > 0 && !is_resizable<Field, Sent, rank>()),
                                        not_resizable, decltype(Field::label())>{})));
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
    (resize_in_struct<Field>(change, sent, source.extents), ...);
  } else {
    resend_in_struct(change, root, sent, source, all);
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
      if constexpr (is_image_handle<typename field::type>) {
        open_whole_object(change, field::get(sent));
        // A count of the struct may read this object.
        change.fields.push_back({&field::get(sent), sizeof(typename field::type), nullptr});
      }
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
    using original = typename origin<whole>::type;
    const original* host = nullptr;
    if constexpr (std::is_convertible_v<const Source*, const original*>)
      host = __builtin_addressof(source);
    expect_counts(change, sent, host, path);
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
///
/// It also throws `shape_mismatch` for a field that shares memory with one that is not named. A
/// struct knows its back end only through its arrays. If it holds none, as with one empty
/// `optional`, a call that would give it one throws `error`.
///
/// Only the named fields' elements travel. For a class the call waits, and reads and writes a few
/// bytes of the object, and of the arrays that a count names or that hold pointers. For a struct it
/// downloads the arrays that an affected count names. The storage that `adapt` gave a class's field
/// lasts as long as the object, and all later storage is freed when it is replaced.
template <detail::fixed_string... Path, class Sent, class Host>
  requires(sizeof...(Path) > 0)
void resend(Sent& sent, const Host& host) {
  detail::change_sent("resend", sent, host,
                      detail::type_list<detail::path_step<detail::spelling_of<Path>, 0>...>{});
}

/// Gives each named field of `sent` that shape. Each element keeps its indices, and new ones are
/// `T{}`. A `sized` or `jagged` pointer of no elements becomes null, and otherwise a field that is
/// its count is set too. It throws as `resend` and `allocate` do.
///
/// It also throws `shape_mismatch` if a count cannot be evaluated safely, as when the count names
/// an array that is being resized. Resize the pointer to 0 first in that case.
///
/// Plain elements stay on the back end, while nested and `jagged` data goes through the host. The
/// other costs are those of `resend`.
template <detail::fixed_string... Path, class Sent, std::integral... Extent>
  requires(sizeof...(Path) > 0 && sizeof...(Extent) > 0)
void resize(Sent& sent, Extent... extent) {
  detail::change_sent("resize", sent,
                      detail::new_shape<sizeof...(Extent)>{detail::shape_from(extent...)},
                      detail::type_list<detail::path_step<detail::spelling_of<Path>, 0>...>{});
}

}  // namespace ferry
