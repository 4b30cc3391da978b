// The rules for structs and their mirrors, and the order in which a type's rule is chosen.
#pragma once

#include <cstring>
#include <ferry/reflect/forgotten.hpp>
#include <ferry/rules/base/map.hpp>
#include <ferry/rules/base/search.hpp>
#include <ferry/rules/kinds/custom.hpp>
#include <ferry/rules/kinds/mirror.hpp>
#include <ferry/rules/kinds/rebind.hpp>
#include <type_traits>

namespace ferry::detail {

template <class Fields>
struct product_rule;

template <class... Field>
struct product_rule<type_list<Field...>> : product_shape {
  using fields = type_list<Field...>;
  using parts = type_list<typename Field::type...>;

  template <class Self, class F>
  static void visit([[maybe_unused]] Self& x, [[maybe_unused]] const F& f) {
    (f(step{Field::name()}, Field::get(x)), ...);
  }

  template <class Result, class T, class F>
  static Result rebuild([[maybe_unused]] const T& x, [[maybe_unused]] const F& f) {
    return Result{f(tag<typename Field::type>{}, Field::get(x))...};
  }
};

// Calls f with a field that it may write. A bit-field goes through a copy.
template <class Field, class Object, class F>
constexpr void edit_field(Object& object, const F& f) {
  if constexpr (Field::bit_field) {
    typename Field::type value = Field::get(object);
    f(value);
    if constexpr (!std::is_const_v<typename Field::type>) Field::put(object, value);
  } else {
    f(Field::get(object));
  }
}

template <class Slot, class New, class Field, class T, class F>
Slot make_slot(const T& x, const F& f) {
  if constexpr (std::is_array_v<typename New::held>) {
    Slot slot{};
    f.template into<typename Field::type>(New::get(slot), Field::get(x));
    return slot;
  } else {
    return Slot{f(tag<typename Field::type>{}, Field::get(x))};
  }
}

template <class T, class... Field>
struct struct_rule<T, type_list<Field...>> : product_rule<type_list<Field...>> {
  static constexpr bool user_struct = true;
  static constexpr bool named_parts = true;

  static constexpr unsigned facts() {
    constexpr bool may_hide_pointers =
        !lists_every_field() || (std::is_const_v<typename Field::type> || ...);
    constexpr bool buildable = requires { T{}; } || std::is_default_constructible_v<T>;
    return (may_hide_pointers ? fact::private_state : 0U) | (buildable ? 0U : fact::unbuildable);
  }

  template <class Form, class Self>
  static constexpr auto find_rebind() {
    using rebound = typename decltype(try_rebinding<Form, Self>())::type;
    if constexpr (!std::is_void_v<rebound>) {
      return tag<rebound>{};
    } else if constexpr (keeps_type<Form>()) {
      return tag<T>{};
    } else {
      return tag<mirror_t<Self, Form>>{};
    }
  }

  template <class Form, class Self>
  using rebind = typename decltype(find_rebind<Form, Self>())::type;

  template <class Result, class F>
  static Result rebuild(const T& x, const F& f) {
    return rebuild_as<Result>(fields_of<Result>{}, x, f);
  }

 private:
  template <class Result, class... New, class F>
  static Result rebuild_as(type_list<New...>, [[maybe_unused]] const T& x,
                           [[maybe_unused]] const F& f) {
    if constexpr (is_mirror<Result> && !(std::is_array_v<typename Field::type> || ...)) {
      // A function for each field would slow the build of a wide struct.
      return Result{{typename New::template slot<typename New::held>{
          f(tag<typename Field::type>{}, Field::get(x))}...}};
    } else if constexpr (is_mirror<Result>) {
      return Result{
          {make_slot<typename New::template slot<typename New::held>, New, Field>(x, f)...}};
    } else if constexpr (in_declaration_order()) {
      return Result{map_field<New, Field>(x, f)...};
    } else {
      Result result = starting_point<Result>(x);
      (map_into<New, Field>(result, x, f), ...);
      return result;
    }
  }

  static constexpr bool lists_every_field() {
    return (std::is_aggregate_v<T> || has_class_list<T>) && !skips_fields<T>;
  }

  // A conversion that changes values but no types gives the user's own struct again.
  template <class Form>
  static constexpr bool keeps_type() {
    if constexpr (Form::converts && (std::is_aggregate_v<T> || std::is_copy_constructible_v<T>)) {
      return !Form::template changes_types<T>;
    } else {
      return false;
    }
  }

  template <class... Member>
  static constexpr bool are_named_like(type_list<Member...>) {
    return ((Member::name() == Field::name()) && ...);
  }

  static constexpr bool in_declaration_order() {
    if constexpr (!bindable<T> || !lists_every_field() ||
                  (std::is_array_v<typename Field::type> || ...)) {
      return false;
    } else if constexpr (described<T>) {
      return are_named_like(member_fields<T>{});
    } else {
      return true;
    }
  }

  // A rebound template keeps a plain field that does not depend on its arguments.
  template <class New, class Old, class F>
  static auto map_field(const T& x, const F& f) {
    if constexpr (std::is_same_v<const typename New::type,
                                 const typename F::template result<typename Old::type>>) {
      return f(tag<typename Old::type>{}, Old::get(x));
    } else {
      return Old::get(x);
    }
  }

  template <class New, class Old, class Result, class F>
  static void map_into(Result& result, const T& x, const F& f) {
    edit_field<New>(result, [&]<class Target>(Target& target) {
      const auto& part = Old::get(x);
      if constexpr (std::is_same_v<const Target,
                                   const typename F::template result<typename Old::type>>) {
        f.template into<typename Old::type>(target, part);
      } else {
        std::memcpy(const_cast<void*>(static_cast<const void*>(&target)),
                    static_cast<const void*>(&part), sizeof(Target));
      }
    });
  }

  template <class Result>
  static Result starting_point(const T& x) {
    if constexpr (std::is_same_v<Result, T> &&
                  (is_plain<T> || !std::is_aggregate_v<T> || !lists_every_field())) {
      return x;
    } else {
      return Result{};
    }
  }
};

// A form that puts data in some memory has a member type `placement`. A second such form starts
// again from the original struct, through its `after_placement`. So a struct has one view type
// however it got there, and to_host gives the original type.
template <class Schema, class Form, class Hint>
struct rule<mirror<Schema, Form, Hint>> : struct_rule<mirror<Schema, Form, Hint>> {
  static constexpr bool refers = std::is_same_v<Form, reference_form>;
  static constexpr bool never_plain = refers || requires { typename Form::placement; };

  template <class Next, class Self>
  static constexpr auto find_rebind() {
    using schema =
        std::conditional_t<Next::read_only, const_like<Self, Schema>, std::remove_const_t<Schema>>;
    if constexpr (refers) {
      return tag<mirror_t<schema, Next>>{};
    } else if constexpr (Next::converts || !requires { typename Form::placement; }) {
      return tag<mirror_t<Self, Next>>{};
    } else {
      return Next::template after_placement<Form, schema, Self>();
    }
  }

  template <class Next, class Self>
  using rebind = typename decltype(find_rebind<Next, Self>())::type;
};

// rules/kinds/classes.hpp defines these two rules.
template <class T>
struct class_rule;
template <class Base, class Derived>
struct base_rule;

template <class T>
constexpr auto find_rule() {
  if constexpr (has_own_rule<T>) {
    return tag<rule<T>>{};
  } else if constexpr (hook_lookup::has_hook<T>) {
    return tag<custom_rule<T>>{};
  } else if constexpr (has_derived_list<T>) {
    return tag<base_rule<T, derived_of<T>>>{};
  } else if constexpr (std::is_polymorphic_v<T> && (!has_class_list<T> || std::is_abstract_v<T>)) {
    return tag<refused_rule<virtual_functions>>{};
  } else if constexpr (described<T>) {
    if constexpr (has_doubtful_union<T>()) {
      return tag<refused_rule<doubtful_union>>{};
    } else if constexpr (unlisted_fields<T>().size > 0) {
      return tag<refused_rule<unlisted_field>>{};
    } else if constexpr (has_class_list<T>) {
      return tag<class_rule<T>>{};
    } else {
      return tag<struct_rule<T>>{};
    }
  } else if constexpr (is_plain<T>) {
    return tag<leaf_rule>{};
  } else if constexpr (std::is_union_v<T> || has_doubtful_union<T>()) {
    return tag<refused_rule<doubtful_union>>{};
  } else if constexpr (bindable<T>) {
    return tag<struct_rule<T>>{};
  } else if constexpr (std::is_aggregate_v<T>) {
    return tag<refused_rule<needs_description>>{};
  } else if constexpr (bytewise<T> && is_standard_class<T>()) {
    return tag<refused_rule<not_a_value>>{};
  } else if constexpr (requires { &T::operator(); }) {
    return tag<refused_rule<opaque_callable>>{};
  } else {
    return tag<refused_rule<opaque_class>>{};
  }
}

template <class T>
struct choose_rule : decltype(find_rule<T>()) {};

// has_fields looks for unions first, as binding a struct with an unnamed one is a hard error.
struct union_member {
  template <class U>
  static constexpr bool holds() {
    return std::is_union_v<U>;
  }
};

// T's opening_rule lists fields. A plain aggregate may have them too, although it is a leaf.
template <class T>
concept has_fields =
    requires { typename rule_of<T>::fields; } ||
    (is_leaf<T> && std::is_aggregate_v<T> && !any_member<std::remove_const_t<T>, union_member>() &&
     bindable<std::remove_const_t<T>>);

}  // namespace ferry::detail
