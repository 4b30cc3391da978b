// Where an algorithm runs, and its arguments as they are seen there.
#pragma once

#include <ferry/algorithms/image_rows.hpp>
#include <ferry/algorithms/primitives.hpp>
#include <ferry/containers/list.hpp>
#include <ferry/containers/soa/make.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <ferry/launch/binding.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <type_traits>

namespace ferry {

struct checked_backend;
class cuda_backend;

namespace detail {

FERRY_DETAIL_REASON(read_only_destination,
                    "an algorithm's destination is const or a temporary host container, so what "
                    "it writes would be lost.");

// An array, a view or a host container of elements in order.
template <class T>
concept contiguous_rows = is_sequence<std::remove_cvref_t<T>> ||
                          is_sequence<typename rule_of<std::remove_cvref_t<T>>::root>;

template <class T>
concept shaped_rows = contiguous_rows<T> || is_strided<std::remove_cvref_t<T>>;

template <class T>
concept rows = shaped_rows<T> || is_instance<std::remove_cvref_t<T>, soa> ||
               is_instance<std::remove_cvref_t<T>, basic_list>;

template <class Backend>
inline constexpr bool runs_on_host = access_of<Backend>::host_memory || access_of<Backend>::checks;

// Lets FERRY_FN code that only ever runs on the host call a host-only function.
template <class F>
struct host_function {
  F function;

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class... Argument>
  FERRY_FN decltype(auto) operator()(Argument&&... argument) const {
    return function(static_cast<Argument&&>(argument)...);
  }
};

// The same for the checked back end. It faults if `objection` names a problem with the captures.
template <class F>
struct checked_function {
  F function;
  const char* objection;

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class... Argument>
  FERRY_FN decltype(auto) operator()(Argument&&... argument) const {
    if (objection != nullptr) raise_fault(objection);
    return function(static_cast<Argument&&>(argument)...);
  }
};

template <class F, template <class...> class... Template>
inline constexpr bool is_instance_of_any = (is_instance<F, Template> || ...);

// The back ends recognise these by their type, so they are never wrapped.
template <class F>
inline constexpr bool is_known_function =
    is_instance_of_any<F, std::less, std::greater, std::plus, std::multiplies, std::bit_and,
                       std::bit_or, std::bit_xor, std::logical_and, std::logical_or> ||
    std::is_same_v<F, take_smaller> || std::is_same_v<F, take_larger>;

// The back end that a view of device memory implies. A view does not tell which device it is on.
// any_backend, HIP and SYCL specialise this for their own access policies.
template <class Access>
struct backend_with : tag<std::conditional_t<Access::checks, checked_backend, cuda_backend>> {};

template <class Place>
struct backend_of_view : type_list<> {};
template <class Access>
  requires(!Access::host_memory)
struct backend_of_view<Access> : type_list<typename backend_with<Access>::type> {};

template <class... Place>
auto backend_of_views(type_list<Place...>) {
  return tag<type_at<0, decltype((backend_of_view<Place>{} + ... + type_list<cpu_backend>{}))>>{};
}

template <class... T>
using backend_for_call =
    std::conditional_t<std::is_void_v<backend_of<T...>>,
                       typename decltype(backend_of_views(
                           (type_list<>{} + ... + violations_in<place_check, T>{})))::type,
                       backend_of<T...>>;

template <class View>
using row_t = typename View::value_type;

template <class View>
using first_column_t =
    std::remove_cvref_t<decltype(first_column(unwrapped(std::declval<View&>())))>;

// With HasImages, rows that hold object images are seen as bytes: see image_rows.hpp.
template <class Backend, bool HasImages = false>
struct call_context {
  Backend backend;

  template <class T>
  auto look(const std::remove_const_t<T>& x) const {
    backend_finder<Backend> unused;
    if constexpr (is_chosen_at_run_time<Backend>) {
      dispatch(backend,
               "ferry::", [](const auto& on) { verify_layout<mapped_t<T, viewer<Backend>>>(on); });
    } else {
      verify_layout<mapped_t<T, viewer<Backend>>>(backend);
    }
    if constexpr (is_instance<std::remove_const_t<T>, basic_list>) {
      return make_view<T>(unused, x).storage.slice(0, x.size());
    } else if constexpr (HasImages) {
      return with_rows_as_bytes(make_view<T>(unused, x));
    } else {
      return make_view<T>(unused, x);
    }
  }

  // The view is not deeply const, as nested elements must keep their type to be copied elsewhere.
  template <class T>
  auto input(const T& x) const {
    return look<T>(x);
  }

  // Refuses a read-only destination. Argument is the type that a forwarding reference deduces.
  template <class Argument>
  auto output(const std::remove_reference_t<Argument>& x) const {
    using element = typename first_column_t<decltype(look<argument_t<Argument>>(x))>::element_type;
    (void)allowed<violation_if<std::is_const_v<element>, read_only_destination, Argument>>();
    return look<std::remove_cvref_t<Argument>>(x);
  }

  // A user's callable, with any arrays in it as views.
  template <class F>
  auto function(const F& f) const {
    if constexpr (HasImages) {
      using inner = decltype(call_context<Backend>{backend}.function(f));
      return function_of_objects<inner>{call_context<Backend>{backend}.function(f)};
    } else if constexpr (is_known_function<F>) {
      return f;
    } else if constexpr (is_image_handle<F> || needs_image<F>) {
      const auto object = as_kernel(by_reference<decltype(look<const F>(f))>{look<const F>(f)});
      return host_function<decltype(object)>{object};
    } else if constexpr (std::is_function_v<std::remove_pointer_t<F>>) {
      (void)allowed<violation_if<is_gpu<Backend>, function_pointer, F>>();
      return function(as_class(+f));
    } else {
      using seen = decltype(look<F>(f));
      (void)allowed<violation_if<is_mirror<seen>, loses_call_operator, F>>();
      if constexpr (access_of<Backend>::checks) {
        const seen viewed = look<F>(f);
        return checked_function<seen>{viewed, driver<Backend>::reason_to_refuse(viewed)};
      } else if constexpr (runs_on_host<Backend>) {
        return host_function<seen>{look<F>(f)};
      } else {
        return look<F>(f);
      }
    }
  }
};

template <class T>
using as_data = std::conditional_t<std::is_function_v<std::remove_pointer_t<T>>, no_values, T>;

// Finds the back end of an algorithm's arguments. Like a launch, it refuses a mix of places.
template <class... T>
auto context_of(const T&... x) {
  using backend = backend_for_call<as_data<T>...>;
  backend_finder<backend> finder;
  // Objects in a host container have no object image, so they cannot be moved as bytes.
  using in_place =
      decltype((type_list<>{} + ... + violation_if < is_sequence<as_data<T>> &&
                    !is_view<as_data<T>> && has_any<as_data<T>, fact::has_object_image>,
                nested_on_host, T > {}));
  if constexpr (can_bind<backend, false, as_data<T>...>() && allowed<in_place>() &&
                is_gpu<backend>) {
    const auto meet = [&]<class U>(const U& value) {
      if constexpr (std::is_same_v<U, as_data<U>>) find_backends(finder, value);
    };
    (meet(x), ...);
    expect_one_device(finder, 1, x...);
    if (!finder.found && driver<backend>::available().size() > 1) {
      throw invalid_launch(
          "a view does not tell which of several devices it is on. Pass the array, or ferry::wrap "
          "it");
    }
  }
  return call_context<backend, (has_any<as_data<T>, fact::has_object_image> || ...)>{
      finder.found.value_or(backend{})};
}

}  // namespace detail
}  // namespace ferry
