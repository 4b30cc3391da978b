// adapt with a user's callable, and the built-in `precision`.
#pragma once

#include <complex>
#include <concepts>
#include <ferry/core/types/callable.hpp>
#include <ferry/memory/adapt/adapt.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

template <class F, class T>
using converted_t = std::remove_cvref_t<std::invoke_result_t<F&, const T&>>;

// Finds the parts that F accepts, or with Changing only those whose type it changes.
template <class F, bool Changing>
struct accepted_check {
  template <class T>
  static constexpr bool enters = !accepts_exactly<F, T>();

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (accepts_exactly<F, T>()) {
      return std::conditional_t<Changing && std::is_same_v<converted_t<F, T>, T>, type_list<>,
                                type_list<T>>{};
    } else if constexpr (is_handle<T>) {
      return violations_in<accepted_check, typename rule_of<T>::contents>{};
    } else if constexpr (Changing && is_indirect<T>) {
      // A span cannot hold converted values, so it becomes a vector.
      constexpr bool grows = rule_of<T>::held != holding::owned;
      if constexpr (grows) {
        return violations_in<accepted_check<F, false>, T>{};
      } else {
        return type_list<>{};
      }
    } else {
      return type_list<>{};
    }
  }
};

// The form that applies F. With Mirrors, each class that is not plain becomes a mirror, which has
// none of the class's functions.
template <class F, bool Mirrors = false>
struct converting_form {
  static constexpr bool read_only = false;
  static constexpr bool converts = true;

  template <class T>
  static constexpr bool reaches = violations_in<accepted_check<F, false>, T>::size > 0;
  template <class T>
  static constexpr bool holds_mirrors =
      Mirrors && !is_base_class<T> && has_any<T, fact::has_object_image>;
  template <class T>
  static constexpr bool becomes_mirror = is_own_class<T> && holds_mirrors<T>;
  template <class T>
  static constexpr bool changes_types =
      violations_in<accepted_check<F, true>, T>::size > 0 || holds_mirrors<T>;

  // Whether the converter replaces a T as a whole. A container that F does not reach is copied, but
  // element by element where it may hold a unique_ptr.
  template <class T>
  static constexpr bool find_if_taken() {
    if constexpr (accepts_exactly<F, T>()) {
      return true;
    } else if constexpr (!is_indirect<T>) {
      return becomes_mirror<T>;
    } else if constexpr (reaches<T>) {
      return true;
    } else if constexpr (is_handle<T>) {
      return false;
    } else if constexpr (is_pointer_like<T>) {
      return !is_view<T> && !rule_of<T>::shared;
    } else {
      return rule_of<T>::held == holding::owned && !is_plain<typename rule_of<T>::element>;
    }
  }

  template <class T>
  static constexpr bool takes = find_if_taken<T>();

  template <class T>
  static constexpr bool find_if_opened() {
    if constexpr (is_indirect<T> || is_refused<T>) {
      return false;
    } else if constexpr (reaches<T> || holds_mirrors<T>) {
      return true;
    } else {
      return !is_plain<T> && !is_foreign<T> && (has_own_rule<T> || std::is_aggregate_v<T>);
    }
  }

  template <class T>
  static constexpr bool opens = find_if_opened<T>();

  template <class T>
  static constexpr auto find_result() {
    if constexpr (accepts_exactly<F, T>()) {
      return tag<converted_t<F, T>>{};
    } else if constexpr (is_handle<T>) {
      return tag<adapted_t<form_t<converting_form, host_t<T>>, typename rule_of<T>::backend>>{};
    } else if constexpr (is_view<T>) {
      return tag<form_t<converting_form, host_t<T>>>{};
    } else if constexpr (becomes_mirror<T>) {
      return tag<mirror_t<T, converting_form>>{};
    } else {
      return tag<typename rule_of<T>::template rebind<converting_form, T>>{};
    }
  }

  template <class T>
  using result = typename decltype(find_result<T>())::type;
};

template <class F, bool Mirrors = false>
class converter {
 public:
  using form = converting_form<F, Mirrors>;

  explicit converter(F& f) : f_(f) {}

  [[nodiscard]] counted_scope without_delay() { return counted_scope(urgent_); }

  template <class T>
  mapped_t<T, converter> run(const T& x) {
    mapped_t<T, converter> result = transform<T>(*this, x);
    work_.finish();
    return result;
  }

  template <class T>
  mapped_t<T, converter> replace(const T& x) {
    using result = mapped_t<T, converter>;
    using rule = rule_of<T>;
    if constexpr (accepts_exactly<F, T>()) {
      return f_(x);
    } else if constexpr (is_handle<T> || is_view<T>) {
      return convert_adapted(x);
    } else if constexpr (is_pointer_like<T>) {
      return x == nullptr ? nullptr : convert_pointer<result>(*x);
    } else {
      return rule::template rebuild<result>(x, part_mapper<T, converter>{*this});
    }
  }

 private:
  // Converts adapted data by way of the host. That makes temporaries, on which no function of a
  // user's class may run, so classes pass through it as mirrors.
  template <class T>
  mapped_t<T, converter> convert_adapted(const T& x) {
    using converted = mapped_t<host_t<T>, converter>;
    constexpr unsigned not_built =
        fact::unbuildable | fact::refused | fact::custom | fact::has_handle | fact::viewing;
    if constexpr (!has_any<converted, fact::has_object_image>) {
      return placed_like(x, converter(f_).run(detail::temporary_on_host(x).get()));
    } else if constexpr (has_any<converted, not_built>) {
      return placed_like(x, converter(f_).run(ferry::to_host(x)));
    } else {
      const auto host = detail::temporary_on_host(x);
      const auto mirrors = converter<F, true>(f_).run(host.get());
      if constexpr (is_handle<T>) {
        return placed_like(x, restored_copy<converted>(mirrors).get());
      } else {
        return build_on_host<converted>(mirrors);
      }
    }
  }

  template <class T, class Value>
  static mapped_t<T, converter> placed_like([[maybe_unused]] const T& x, Value&& value) {
    if constexpr (is_handle<T>) {
      return ferry::adapt(rule_of<T>::backend_of(x), value);
    } else {
      return std::forward<Value>(value);
    }
  }

  template <class Pointer, class T>
  Pointer convert_pointer(const T& source) {
    using object = mapped_t<T, converter>;
    const identity original{&source, 0, &type_key<T>};
    if constexpr (rule_of<Pointer>::shared) {
      if (void* const known = work_.claim(original, nullptr)) {
        return std::static_pointer_cast<object>(*static_cast<std::shared_ptr<void>*>(known));
      }
    }
    constexpr bool in_two_steps = has_any<T, fact::recursive> &&
                                  std::is_default_constructible_v<object> &&
                                  std::is_move_assignable_v<object>;
    object* target = nullptr;
    if constexpr (in_two_steps) {
      target = new object();
    } else {
      target = new object(transform<T>(*this, source));
    }
    Pointer result(target);
    if constexpr (rule_of<Pointer>::shared) {
      work_.claim(original,
                  &work_.make<std::shared_ptr<void>>(std::const_pointer_cast<object>(result)));
    }
    if constexpr (in_two_steps) {
      work_.each(1, urgent_ > 0 ? 0 : depth_, [this, target, &source](chunk /*one*/) {
        const counted_scope deeper(depth_);
        *target = transform<T>(*this, source);
      });
    }
    return result;
  }

  F& f_;
  worklist work_{worklist::one_thread};
  int depth_ = 0;
  int urgent_ = 0;
};

template <class To>
struct precision_adaptor {
  template <std::floating_point From>
  To operator()(From value) const {
    return static_cast<To>(value);
  }
  template <class From>
  std::complex<To> operator()(const std::complex<From>& value) const {
    return convert_number<std::complex<To>>(value);
  }
  template <class From>
  complex<To> operator()(const complex<From>& value) const {
    return convert_number<complex<To>>(value);
  }
};

FERRY_DETAIL_REASON(swapped_arguments, "the back end comes first: ferry::adapt(backend, x).");

template <class T>
inline constexpr bool is_hook_adaptor = false;
template <class Mapper, bool Const>
inline constexpr bool is_hook_adaptor<hook_adaptor<Mapper, Const>> = true;

// Picks out the plain aggregates that hold an accepted part but cannot be opened. The search lists
// each of those as an `at`, which is a violation.
template <class... Found>
auto unreachable_parts(type_list<Found...>) {
  return (type_list<>{} + ... +
          std::conditional_t<is_instance<Found, at>, type_list<Found>, type_list<>>{});
}

}  // namespace detail

/// The adaptor that converts every floating-point value, complex ones too, to `To`.
template <std::floating_point To>
inline constexpr detail::precision_adaptor<To> precision{};

/// A copy of `x` in which each part that `adaptor` accepts without a conversion is replaced by its
/// result. Parts are offered outermost first, and field names are kept.
template <class Adaptor, class T>
  requires(!backend_type<Adaptor> && !detail::is_hook_adaptor<Adaptor>)
[[nodiscard]] auto adapt(Adaptor adaptor, const T& x) {
  auto f = detail::as_class(std::move(adaptor));
  using found = detail::violations_in<detail::accepted_check<decltype(f), false>, T>;
  using swapped = detail::violation_if<backend_type<T>, detail::swapped_arguments, T>;
  if constexpr (detail::allowed<decltype(swapped{} + detail::unreachable_parts(found{}))>()) {
    detail::expect_whole_objects_in(x);
    return detail::converter<decltype(f)>(f).run(x);
  }
}

}  // namespace ferry
