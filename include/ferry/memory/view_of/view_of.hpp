// view_of and get_backend: the view form of a value, and the back end that it refers to.
#pragma once

#include <ferry/core/host/thread_state.hpp>
#include <ferry/memory/view_of/misplaced_array.hpp>
#include <ferry/memory/view_of/references.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

// Records a value's views, so that the checked back end recognises them in a lambda's captures.
struct view_recorder final : part_visitor {
  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (type.refers) type.open(object, *this);
  }
  void elements(const void* /*holder*/, const element_range& range) override {
    if (range.held == holding::viewed) this_thread().views.note(range.data, range.bytes());
  }
};

}  // namespace detail

/// The back end on which the arrays in `x...` live. Host containers give the CPU. Arrays on two
/// devices throw `invalid_launch`.
template <class... T>
auto get_backend(const T&... x) {
  using backend = detail::backend_or_cpu<T...>;
  using misplaced = decltype((detail::type_list<>{} + ... +
                              detail::violations_in<detail::reach_check<backend, false>, T>{}));
  detail::backend_finder<backend> finder;
  if constexpr (is_gpu<backend> && detail::allowed<misplaced>()) {
    const auto look = [&]<class U>(const U& value) {
      if constexpr (detail::can_carry<U>()) detail::find_backends(finder, value);
    };
    (look(x), ...);
    detail::expect_one_device(finder, 1, x...);
  }
  return finder.found.value_or(backend{});
}

/// What a kernel would receive for `x`: for a hand-written kernel, or to capture in a lambda. It
/// keeps nothing alive.
template <class T>
[[nodiscard]] auto view_of(T&& x) {
  using value = detail::argument_t<T>;
  using backend = detail::backend_or_cpu<value>;
  using result = std::conditional_t<detail::needs_image<value>,
                                    detail::pointer_view<value, detail::host_access, false>,
                                    detail::mapped_t<value, detail::viewer_for<backend, value>>>;
  if constexpr (!detail::can_carry<value>()) {
    return detail::after_refusal<result>();
  } else if constexpr (detail::is_view<value>) {
    return x;
  } else if constexpr (!detail::allowed<detail::out_of_reach<backend, value>>()) {
    return detail::after_refusal<result>();
  } else {
    detail::backend_finder<backend> finder;
    result seen = detail::make_view<value>(finder, x);
    if constexpr (!is_gpu<backend>)
      detail::view_recorder().part({}, &seen, detail::contents_of<result>());
    return seen;
  }
}

}  // namespace ferry
