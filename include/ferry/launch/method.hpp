// method: a member function as a kernel.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/core/compiler/member_key.hpp>
#include <ferry/launch/range.hpp>
#include <ferry/rules/base/search.hpp>
#include <string_view>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(not_the_object,
                    "the first argument of a method is its object, whose class needs FERRY_CLASS "
                    "or FERRY_MEMBERS. It may be const only if the member function is.");
FERRY_DETAIL_REASON(method_without_index,
                    "a launch passes the item's index, and this member function has no parameter "
                    "for it. Run it once with ferry::call.");

// Gives a member function's result, its class and its parameters.
template <class Result, class Class, class... Parameter>
type_list<Result, Class, Parameter...> parts_of_method(Result (Class::*)(Parameter...));
template <class Result, class Class, class... Parameter>
type_list<Result, Class, Parameter...> parts_of_method(Result (Class::*)(Parameter...) &);
template <class Result, class Class, class... Parameter>
type_list<Result, const Class, Parameter...> parts_of_method(Result (Class::*)(Parameter...) const);
template <class Result, class Class, class... Parameter>
type_list<Result, const Class, Parameter...> parts_of_method(Result (Class::*)(Parameter...)
                                                                 const&);

// Only the bodies of functions may look the member up. Under nvcc the host compiler can meet a
// kernel's type before it has instantiated the user's template that leads from the key to the
// member.
template <class Key, class Result, class Class>
struct method_base {
  using key = Key;

  static constexpr std::string_view ferry_name() {
    constexpr std::string_view name = member_name<keyed_member<Key>>();
    return name;
  }

  // A pointer to a virtual function goes through the object's table, which an image lacks. Only
  // its bytes show that: the lowest bit of the first word is set, or on Arm that of the second.
  static void expect_launchable() {
    if constexpr (std::is_polymorphic_v<Class>) {
      const auto pointer = keyed_member<Key>;
      std::uintptr_t words[2] = {};
      std::memcpy(words, &pointer, sizeof(words));
      if ((words[0] | words[1]) % 2 == 0) return;
      refuse_launch(ferry_name(), {"a method cannot be virtual. Write a kernel that calls it on a "
                                   "final class, or through ferry::visit"});
    }
  }

 protected:
  template <class Object, class... Argument>
  FERRY_FN static Result run(Object& object, Argument&&... argument) {
    if constexpr (takes<Object>) {
      return run_member<keyed_member<Key>>(object, static_cast<Argument&&>(argument)...);
    } else {
      __builtin_unreachable();
    }
  }

 private:
  template <class Object>
  static constexpr bool takes = allowed<violation_if<!std::is_convertible_v<Object*, Class*>,
                                                     not_the_object, in<keyed_member<Key>>>>();

  // SYCL takes the call for a direct one only if Member is a template parameter. g++ warns of
  // aliasing if an inherited member is applied to the derived class.
  template <auto Member, class... Argument>
  FERRY_FN static Result run_member(Class& object, Argument&&... argument) {
    return (object.*Member)(static_cast<Argument&&>(argument)...);
  }
};

// The call operators repeat the member's parameters, so that a launch can see which are taken by
// value. `Indexed` is false in a `call`.
template <class Key, bool Indexed = true,
          class Parts = decltype(parts_of_method(keyed_member<Key>))>
struct method_kernel;

template <class Key, class Result, class Class, class Position, class... Parameter>
struct method_kernel<Key, true, type_list<Result, Class, Position, Parameter...>>
    : method_base<Key, Result, Class> {
  using ferry_parameters = type_list<Position, Class&, Parameter...>;

  template <class Object>
  FERRY_FN Result operator()(Position position, Object& object, Parameter... parameter) const {
    return this->run(object, position, static_cast<Parameter&&>(parameter)...);
  }
};

template <class Key, class Result, class Class>
struct method_kernel<Key, true, type_list<Result, Class>> : method_base<Key, Result, Class> {
  template <class Position, class Object>
  FERRY_FN auto operator()(const Position& /*position*/, Object& /*object*/) const {
    (void)
        is_empty_or_reported<type_list<at<method_without_index, in<keyed_member<Key>>, Position>>>;
  }
};

template <class Key, class Result, class Class, class... Parameter>
struct method_kernel<Key, false, type_list<Result, Class, Parameter...>>
    : method_base<Key, Result, Class> {
  using ferry_parameters = type_list<Class&, Parameter...>;

  template <class Object>
  FERRY_FN Result operator()(Object& object, Parameter... parameter) const {
    return this->run(object, static_cast<Parameter&&>(parameter)...);
  }
};

}  // namespace detail

/// A kernel that calls `object.f(position, arguments...)`, where the object is the launch's first
/// argument: `launch(method<&Class::f>, n, sent, arguments...)`. The function must be `FERRY_FN`,
/// and may be const or inherited. If it is virtual, the launch throws `invalid_launch`.
template <auto Member>
  requires std::is_member_function_pointer_v<decltype(Member)>
inline constexpr detail::method_kernel<detail::member_key<Member>> method{};

}  // namespace ferry
