// view_of and get_backend: the view form of a value, and the back end that it refers to.
#pragma once

#include <bit>
#include <ferry/core/errors.hpp>
#include <ferry/core/thread_state.hpp>
#include <ferry/memory/places.hpp>
#include <optional>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

// The back end of the arrays met so far.
template <class Backend>
struct backend_finder {
  std::optional<Backend> found;
  bool disagree = false;

  void meet(const Backend& backend) {
    if (!found) {
      found = backend;
    } else if (!(*found == backend)) {
      disagree = disagree || !driver<Backend>{*found}.shares_memory_with(backend);
    }
  }
};

// Copies no elements and allocates nothing.
template <class Backend, bool Pinned = false>
struct viewer {
  using form = view_form<access_of<Backend>, Pinned>;

  backend_finder<Backend>& finder;

  template <class T>
  mapped_t<T, viewer> replace(const std::remove_const_t<T>& x) {
    using its = rule_of<T>;
    using result = mapped_t<T, viewer>;
    if constexpr (its::kind == kind::leaf) {
      return x;
    } else if constexpr (is_sealed<T>) {
      viewer<Backend> unpinned{finder};
      return transform<T>(unpinned, x);
    } else if constexpr (its::kind == kind::resident) {
      if constexpr (std::is_same_v<typename its::backend, Backend>) {
        if (its::owner_of(x) != nullptr || !finder.found) finder.meet(its::backend_of(x));
      }
      return std::bit_cast<result>(its::root_of(x));
    } else if constexpr (is_view<T>) {
      return std::bit_cast<result>(x);
    } else if constexpr (!works_in_place<T>()) {
      return {};  // only get_backend comes here
    } else if constexpr (its::kind == kind::sequence) {
      return result(reinterpret_cast<typename result::element_type*>(its::begin(x)), its::shape(x));
    } else {
      return result(reinterpret_cast<typename result::element_type*>(its::target(x)));
    }
  }
};

// An array that a kernel cannot use: the path to it, and where it is.
struct stranger {
  std::string path;
  std::string place;
};

template <class Backend, class T>
FERRY_DETAIL_RARE bool find_stranger(const Backend& backend, const T& x, stranger& first) {
  bool found = false;
  if constexpr (kind_of<T> == kind::resident) {
    if constexpr (std::is_same_v<typename rule_of<T>::backend, Backend>) {
      const Backend& place = rule_of<T>::backend_of(x);
      found =
          rule_of<T>::owner_of(x) != nullptr && !driver<Backend>{backend}.shares_memory_with(place);
      if (found) first.place = place.name();
    }
  } else if constexpr (!is_indirect<T> && kind_of<T> != kind::custom &&
                       has_any<T, fact::resident>) {
    rule_of<T>::visit(x, [&](step way, const auto& part) {
      if (found) return;
      found = find_stranger(backend, part, first);
      if (found) first.path = way.before(first.path);
    });
  }
  return found;
}

// Values are numbered from `number`, where 0 stands for a kernel.
template <class Backend, class... T>
[[noreturn]] FERRY_DETAIL_RARE void throw_two_devices(const Backend& backend, int number,
                                                      const T&... x) {
  stranger first;
  const bool found = ((find_stranger(backend, x, first) || (++number, false)) || ...);
  const std::string what = found ? join({argument_text(number), first.path.empty() ? "" : ", ",
                                         first.path, " is on ", first.place})
                                 : join({"an array is on another device"});
  throw invalid_launch(join({what, ", not on ", backend.name(), ". Move it with ferry::adapt"}));
}

// A type of back end with no members has one value, so this is not even compiled for it.
template <class Backend, class... T>
void expect_one_device([[maybe_unused]] const backend_finder<Backend>& finder,
                       [[maybe_unused]] int first_number, [[maybe_unused]] const T&... x) {
  if constexpr (!std::is_empty_v<Backend>) {
    if (finder.disagree) throw_two_devices(*finder.found, first_number, x...);
  }
}

// Writing to a temporary's own containers would be lost, so it is read-only.
template <class Reference>
using argument_t = std::conditional_t<
    !std::is_reference_v<Reference> && has_any<std::remove_reference_t<Reference>, fact::owning> &&
        !refers_elsewhere<Reference>,
    const std::remove_reference_t<Reference>, std::remove_reference_t<Reference>>;

// Lets the checked back end recognise these views if a lambda captures them.
template <class T>
void note_host_views(const T& x) {
  if constexpr (is_view<T> && kind_of<T> == kind::sequence) {
    this_thread().views.note(rule_of<T>::begin(x),
                             static_cast<std::size_t>(x.size()) * sizeof(x[0]));
  } else if constexpr (is_view<T> && kind_of<T> == kind::pointer) {
    if (x) this_thread().views.note(x.get(), sizeof(*x));
  } else if constexpr (!is_indirect<T> && kind_of<T> != kind::custom && has_any<T, fact::viewing>) {
    rule_of<T>::visit(x, [](step /*way*/, const auto& part) { note_host_views(part); });
  }
}

template <class... T>
using backend_or_cpu =
    std::conditional_t<std::is_void_v<backend_of<T...>>, cpu_backend, backend_of<T...>>;

}  // namespace detail

/// The back end on which the arrays in `x...` live. Host containers give the CPU. Arrays on two
/// devices throw `invalid_launch`.
template <class... T>
auto get_backend(const T&... x) {
  using backend = detail::backend_or_cpu<T...>;
  using strangers = decltype((detail::type_list<>{} + ... +
                              detail::offences_in<detail::reach_check<backend, false>, T>{}));
  detail::backend_finder<backend> finder;
  if constexpr (is_gpu<backend> && detail::allowed<strangers>()) {
    const auto look = [&]<class U>(const U& value) {
      detail::viewer<backend> mapper{finder};
      if constexpr (detail::can_carry<U>()) (void)detail::transform<U>(mapper, value);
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
  if constexpr (detail::can_carry<value>()) {
    if constexpr (detail::is_view<value>) {
      return x;
    } else if constexpr (detail::allowed<detail::out_of_reach<backend, value>>()) {
      detail::backend_finder<backend> finder;
      detail::viewer<backend> mapper{finder};
      auto result = detail::transform<value>(mapper, x);
      if constexpr (!is_gpu<backend>) detail::note_host_views(result);
      return result;
    }
  }
}

}  // namespace ferry
