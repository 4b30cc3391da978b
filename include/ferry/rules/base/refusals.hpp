// The types that cannot go to a kernel, each with what to do instead.
#pragma once

#include <ferry/reflect/described.hpp>
#include <ferry/rules/base/rule.hpp>
#include <initializer_list>
#include <type_traits>

// A reason for a compile error. `offenders` is instantiated with every offending field, so that the
// compiler prints them beside the message.
#define FERRY_DETAIL_REASON(name, message)                   \
  struct name {                                              \
    template <class... Violation>                            \
    struct offenders {                                       \
      static_assert(never<Violation...>, "ferry: " message); \
    };                                                       \
  }

namespace ferry::detail {

FERRY_DETAIL_REASON(raw_pointer,
                    "a raw pointer cannot go to a kernel, as it has no size. Use std::span or "
                    "std::vector, list it as sized(pointer, count) or skip(pointer), or use "
                    "FERRY_CLASS if it points into another field.");
FERRY_DETAIL_REASON(reference,
                    "a reference or std::reference_wrapper cannot go to a kernel. Hold the value, "
                    "a std::span or a std::shared_ptr, or leave the field out with ferry::select.");
FERRY_DETAIL_REASON(
    virtual_functions,
    "a class with virtual functions needs FERRY_CLASS, and a pointer to a base class "
    "FERRY_DERIVED. If those are there, the order is the cause: they must stand before the first "
    "adapt or launch. Or use a std::variant, or leave the field out with skip or ferry::select.");
FERRY_DETAIL_REASON(long_double, "GPUs have no long double. Use double.");
FERRY_DETAIL_REASON(
    opaque_callable,
    "a std::function, or a lambda that captures a container, cannot go to a kernel. "
    "Use a callable struct, pass the container as an argument, or leave the field "
    "out with ferry::select.");
FERRY_DETAIL_REASON(
    opaque_class,
    "Ferry cannot see into this class. List its fields with FERRY_STRUCT or FERRY_CLASS, private "
    "ones with FERRY_MEMBERS, give it a ferry_adapt friend, or leave the field out with skip or "
    "ferry::select. For a container, use std::vector or specialise ferry::container_traits. If its "
    "own copy constructor only copies bytes, set is_plain in those traits.");
FERRY_DETAIL_REASON(needs_description,
                    "this struct may hold a pointer, and has a base, a bit-field, a reference, a "
                    "long C array or over 128 fields, so its fields cannot be found. List them "
                    "with FERRY_STRUCT.");
FERRY_DETAIL_REASON(
    doubtful_union,
    "this union, or one in this struct, may hold a pointer. Use a std::variant. If it holds only "
    "numbers, specialise ferry::container_traits with is_plain = true: for the union, or for the "
    "struct around one that has no name.");
FERRY_DETAIL_REASON(
    not_a_value,
    "this class of the standard library is more than a value: an iterator holds an address, and a "
    "copy of a mutex is no lock. Use an index or a std::span, or leave the field out with skip or "
    "ferry::select.");
FERRY_DETAIL_REASON(
    underaligned_vector,
    "g++ aligns this vector type to less than its size, and a kernel's AVX code would crash on it. "
    "Put it in a struct of plain fields that is declared alignas(32), or alignas(64) for 64 "
    "bytes.");
FERRY_DETAIL_REASON(unlisted_field,
                    "the FERRY_STRUCT, FERRY_CLASS or FERRY_MEMBERS leaves out a field. List every "
                    "one, inherited ones too. skip(field) or ferry::select keeps one on the host.");
FERRY_DETAIL_REASON(
    not_a_public_field,
    "this listed name is no public field. Check its spelling, or for private fields "
    "put FERRY_MEMBERS inside the class.");
FERRY_DETAIL_REASON(unordered_key,
                    "a kernel cannot find such keys. Use strings, or a plain key type with "
                    "operator<, operator== or a comparator that has no state.");

template <class T>
  requires std::is_pointer_v<T> || std::is_member_pointer_v<T> || std::is_function_v<T>
struct rule<T> : refused_rule<raw_pointer> {};

// Only a reference_wrapper unwraps to something else.
template <class T>
  requires std::is_reference_v<std::unwrap_reference_t<T>>
struct rule<T> : refused_rule<reference> {};

template <class T>
struct rule<std::initializer_list<T>> : refused_rule<raw_pointer> {};

template <>
struct rule<unreachable_field> : refused_rule<not_a_public_field> {};
template <>
struct rule<long double> : refused_rule<long_double> {};

}  // namespace ferry::detail
