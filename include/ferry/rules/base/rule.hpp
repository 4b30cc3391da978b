// What Ferry knows about a type: its rule. A new kind of container is one specialisation of `rule`.
//
// A rule derives from one shape, and offers that shape's interface below. Each also has
//   parts                  a type_list of the types directly inside
//   rebind<Form, Self>     the same container with its parts in that form; Self is T or const T
//   rebuild<Result>(x, f)  a Result from f(tag<Part>, part) for each part, unless forms replace it
//   facts()                optional: bits of `fact`
#pragma once

#include <concepts>
#include <ferry/core/types/index.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/core/util/type_descriptor.hpp>
#include <type_traits>

namespace ferry::detail {

// A leaf is copied bytewise, and not looked into.
struct leaf_rule {
  using parts = type_list<>;
};

struct refusal {
  using parts = type_list<>;
};
template <class Reason>
struct refused_rule : refusal {
  using reason = Reason;
};

// A product holds all its parts by value: `fields` (see reflect/fields.hpp), or `size` of one type.
struct product_shape {};

template <class Rule>
concept product_interface = requires { typename Rule::fields; } || requires { Rule::size; };

// A sum holds one of its parts by value, and `emplace<I>(x, arguments...)` changes which. A sum
// that `may_be_empty` has `reset()`, after which its index is `no_part`.
struct sum_shape {};

template <class Rule, class T>
concept sum_interface = requires(T& x) {
  Rule::may_be_empty;
  { Rule::index(x) } -> std::same_as<std::size_t>;
  Rule::template get<0>(x);
};

// A range holds elements that lie elsewhere.
//   a sequence  has a rank of 1 or more. If it owns them, it is made by `assemble(shape, list)`,
//               where `list` is a standard sequence
//   a pointer   has the rank 0, and no element or one, which may be `shared`
//   a map       has a `key`, an `order` from keys.hpp, and no `begin`. A set holds `no_value`
struct range_shape {};

template <class Rule, class T>
concept range_interface = requires(const T& x) {
  typename Rule::element;
  { Rule::held } -> std::convertible_to<holding>;
  { Rule::contiguous } -> std::convertible_to<bool>;
  { Rule::shape(x) } -> std::same_as<extents<Rule::rank == 0 ? 1 : Rule::rank>>;
  requires requires { Rule::begin(x); } || requires { typename Rule::order; };
};

// A proxy stands for another value.
//   a handle             for the `root` view that it owns on a `backend`: see array.hpp
//   a foreign container  for the `storage` that its container_traits lend: see foreign.hpp
//   a custom class       for the members that its ferry_adapt passes on: see custom.hpp
struct proxy_shape {};

template <class Rule>
concept proxy_interface = requires { typename Rule::root; } || requires {
  typename Rule::storage;
} || requires { typename Rule::unchanged; };

// Specialised for Ferry's and the standard library's types. structs.hpp chooses a struct's rule.
template <class T>
struct rule {};

template <class T>
concept has_own_rule = requires { typename rule<T>::parts; };

template <class T>
struct choose_rule;

template <class T>
using rule_of = typename choose_rule<std::remove_const_t<T>>::type;

template <class T>
concept is_leaf = __is_base_of(leaf_rule, rule_of<T>);
template <class T>
concept is_refused = __is_base_of(refusal, rule_of<T>);
template <class T>
concept is_product = __is_base_of(product_shape, rule_of<T>);
template <class T>
concept is_sum = __is_base_of(sum_shape, rule_of<T>);
template <class T>
concept is_range = __is_base_of(range_shape, rule_of<T>);
template <class T>
concept is_proxy = __is_base_of(proxy_shape, rule_of<T>);

template <class T>
concept has_complete_rule =
    is_leaf<T> || is_refused<T> || (is_product<T> && product_interface<rule_of<T>>) ||
    (is_sum<T> && sum_interface<rule_of<T>, T>) ||
    (is_range<T> && range_interface<rule_of<T>, T>) || (is_proxy<T> && proxy_interface<rule_of<T>>);

template <class T>
concept is_fixed_array = is_product<T> && requires { rule_of<T>::size; };
template <class T>
concept is_map = is_range<T> && requires { typename rule_of<T>::key; };
template <class T>
concept is_pointer_like = is_range<T> && rule_of<T>::rank == 0;
template <class T>
concept is_sequence = is_range<T> && !is_map<T> && !is_pointer_like<T>;
template <class T>
concept is_view = is_range<T> && rule_of<T>::held == holding::viewed;
template <class T>
concept is_owner = is_range<T> && rule_of<T>::held == holding::owned;
template <class T>
concept is_handle = is_proxy<T> && requires { typename rule_of<T>::backend; };
template <class T>
concept is_foreign = is_proxy<T> && requires { typename rule_of<T>::traits; };
template <class T>
concept is_custom = is_proxy<T> && !is_handle<T> && !is_foreign<T>;

// A type can contain itself only through an indirect type.
template <class T>
concept is_indirect = is_range<T> || is_handle<T>;
// A sealed type's parts can be read, but only the class itself can put them together.
template <class T>
concept is_opaque_proxy = is_proxy<T> && !is_handle<T>;

// A FERRY_CLASS, or the base of a FERRY_DERIVED, which is a sum of those.
template <class T>
concept is_own_class = requires { requires rule_of<T>::own_class; };
template <class T>
concept is_base_class = is_own_class<T> && is_sum<T>;

// A struct, mirror or record, whose other forms are mirrors.
template <class T>
concept has_named_parts = !is_own_class<T> && requires { requires rule_of<T>::named_parts; };

// A raw pointer is allowed only in a FERRY_CLASS, and must point into data that is sent with it.
template <class T>
concept is_raw_pointer = std::is_pointer_v<T> && !std::is_function_v<std::remove_pointer_t<T>>;

// T is a selection or a row, so even a temporary T refers to something that outlives it.
template <class T>
concept refers_elsewhere = requires { requires rule<std::remove_cvref_t<T>>::refers; };

template <class T>
using element_of = typename rule_of<T>::element;

template <class Form, class T>
struct formed;

// The type that T has in a form. A const T asks for the read-only variant, if the form has one.
template <class Form, class T>
using form_t = typename formed<Form, T>::type;

template <class Form, class Self, class Part>
using part_form_t = form_t<Form, const_like<Self, Part>>;

}  // namespace ferry::detail
