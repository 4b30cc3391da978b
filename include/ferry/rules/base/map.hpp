// The map traversal, which makes another form of a value, as uploads, views and conversions do.
//
// A Form says what becomes of each type:
//   takes<T>     T is replaced whole, by a result<T>
//   opens<T>     otherwise, T is rebuilt from its parts; else it is copied as it is
//   read_only    a const T has a variant of its own
//   converts     plain values may change their type
// A Mapper has a `form`, and `replace<T>(x)` for the types that the form takes.
#pragma once

#include <cstring>
#include <ferry/core/host/uninitialized_storage.hpp>
#include <ferry/rules/base/facts.hpp>
#include <ferry/rules/base/rule.hpp>
#include <type_traits>

namespace ferry::detail {

// A form that only moves data between memories leaves a user's plain struct as it is.
struct form_defaults {
  static constexpr bool read_only = false;
  static constexpr bool converts = false;

  template <class T>
  static constexpr bool opens =
      !is_leaf<T> && !is_refused<T> && !(is_plain<T> && requires { rule_of<T>::user_struct; });
};

template <class T, class Fields = fields_of<T>>
struct struct_rule;

template <class T>
constexpr auto find_opening_rule() {
  if constexpr (is_leaf<T>) {
    return tag<struct_rule<T>>{};
  } else {
    return tag<rule_of<T>>{};
  }
}

// A plain aggregate is a leaf until something has to reach its fields.
template <class T>
using opening_rule = typename decltype(find_opening_rule<std::remove_const_t<T>>())::type;

template <class Form, class T>
constexpr auto find_form() {
  if constexpr (std::is_const_v<T> && !Form::read_only) {
    return find_form<Form, std::remove_const_t<T>>();
  } else if constexpr (Form::template takes<T>) {
    return tag<typename Form::template result<T>>{};
  } else if constexpr (Form::template opens<T>) {
    return tag<typename opening_rule<T>::template rebind<Form, T>>{};
  } else {
    return tag<std::remove_const_t<T>>{};
  }
}

template <class Form, class T>
struct formed : decltype(find_form<Form, T>()) {};

template <class T, class Mapper>
using mapped_t = std::remove_const_t<form_t<typename Mapper::form, T>>;

// Constness is carried by T, not by the reference: a writable view may come from a const handle.
template <class T, class Mapper>
mapped_t<T, Mapper> transform(Mapper& mapper, const std::remove_const_t<T>& x);

// What a rule's `rebuild` calls for each part of a Self.
template <class Self, class Mapper>
struct part_mapper {
  Mapper& mapper;

  template <class Part>
  using result = form_t<typename Mapper::form, const_like<Self, Part>>;

  // A C array cannot be returned, so it is mapped into its place.
  template <class Part, class Target>
  void into(Target& target, const Part& part) const {
    if constexpr (std::is_array_v<Target>) {
      for (std::size_t i = 0; i < std::extent_v<Target>; ++i) {
        into<std::remove_extent_t<Part>>(target[i], part[i]);
      }
    } else {
      const_cast<std::remove_const_t<Target>&>(target) = (*this)(tag<Part>{}, part);
    }
  }

  template <class Part>
  decltype(auto) operator()(tag<Part>, const std::remove_const_t<Part>& part) const {
    return transform<const_like<Self, Part>>(mapper, part);
  }
};

template <class T, class Mapper>
mapped_t<T, Mapper> transform(Mapper& mapper, const std::remove_const_t<T>& x) {
  using form = typename Mapper::form;
  using result = mapped_t<T, Mapper>;
  if constexpr (std::is_const_v<T> && !form::read_only) {
    return transform<std::remove_const_t<T>>(mapper, x);
  } else if constexpr (form::template takes<T>) {
    return mapper.template replace<T>(x);
  } else if constexpr (!form::template opens<T> ||
                       (!form::converts && is_plain<T> && std::is_same_v<const result, const T>)) {
    return x;
  } else {
    return opening_rule<T>::template rebuild<result>(x, part_mapper<T, Mapper>{mapper});
  }
}

template <class T, class Mapper>
void transform_into(void* place, Mapper& mapper, const std::remove_const_t<T>& x);

template <class T, class Result, class Mapper, class... Old, class... New>
void transform_fields_into(Result& result, Mapper& mapper, const T& x, type_list<Old...>,
                           type_list<New...>) {
  (transform_into<const_like<T, typename Old::type>>(
       const_cast<void*>(static_cast<const void*>(__builtin_addressof(New::get(result)))), mapper,
       Old::get(x)),
   ...);
}

template <class... Field>
constexpr bool has_bit_field(type_list<Field...>) {
  return (Field::bit_field || ...);
}

template <class Result, class T>
concept field_by_field = requires {
  requires !has_bit_field(typename rule_of<Result>::fields{});
  typename rule_of<T>::fields;
};

// A function cannot return a T that is large, is a C array, or holds an object image.
template <class T>
inline constexpr bool is_made_in_place =
    is_large<T> || std::is_array_v<T> || (!is_plain<T> && has_any<T, fact::class_inside>);

// Makes a view form at `place`, part by part where that is needed.
template <class T, class Mapper>
void transform_into(void* place, Mapper& mapper, const std::remove_const_t<T>& x) {
  using result = mapped_t<T, Mapper>;
  constexpr bool packs = requires { mapper.write_image(place, x); };
  constexpr bool by_parts =
      packs ? is_made_in_place<result> : is_large<result> || std::is_array_v<result>;
  if constexpr (packs && keeps_own_type<T>) {
    mapper.write_image(place, x);
  } else if constexpr (by_parts && is_plain<T>) {
    std::memcpy(place, static_cast<const void*>(&x), sizeof(T));
  } else if constexpr (by_parts && is_fixed_array<T>) {
    using part = const_like<T, type_at<0, typename rule_of<T>::parts>>;
    for (std::size_t i = 0; i < rule_of<T>::size; ++i) {
      transform_into<part>(static_cast<mapped_t<part, Mapper>*>(place) + i, mapper, x[i]);
    }
  } else if constexpr (by_parts && field_by_field<result, T>) {
    transform_fields_into<T>(*static_cast<result*>(place), mapper, x, typename rule_of<T>::fields{},
                             typename rule_of<result>::fields{});
  } else {
    ::new (place) result(transform<T>(mapper, x));
  }
}

}  // namespace ferry::detail
