// The mapper that gives a value's view form, and notes the back end of the arrays in it.
#pragma once

#include <bit>
#include <ferry/memory/blocks/places.hpp>
#include <ferry/memory/keep_alive/for_launches.hpp>
#include <optional>
#include <type_traits>

namespace ferry::detail {

// Collects the back end of the arrays met so far, and notes whether they are on several devices.
template <class Backend>
struct backend_finder {
  std::optional<Backend> found;
  bool are_mixed = false;

  // Set while `found` comes from an array with no memory, which any other array overrules.
  bool is_tentative = false;

  launch_keep_alive* kept_alive = nullptr;  // set if a kernel could assign rows

  void meet(const Backend& backend, bool has_memory = true) {
    if (!found) {
      found = backend;
      is_tentative = !has_memory;
    } else if (has_memory) {
      if (!(*found == backend) && !driver<Backend>{*found}.shares_memory_with(backend)) {
        if (is_tentative) found = backend;
        are_mixed = are_mixed || !is_tentative;
      }
      is_tentative = false;
    }
  }
};

// Making a view copies no elements and allocates nothing.
template <class Backend, bool Pinned = false>
struct viewer {
  using form = view_form<access_of<Backend>, Pinned>;

  backend_finder<Backend>& finder;

  template <class T>
  mapped_t<T, viewer> replace(const std::remove_const_t<T>& x) {
    using rule = rule_of<T>;
    using result = mapped_t<T, viewer>;
    if constexpr (is_leaf<T>) {
      return x;
    } else if constexpr (is_opaque_proxy<T>) {
      viewer<Backend> unpinned{finder};
      return transform<T>(unpinned, x);
    } else if constexpr (is_handle<T>) {
      if constexpr (std::is_same_v<typename rule::backend, Backend>) {
        finder.meet(rule::backend_of(x), rule::owner_of(x) != nullptr);
      }
      if constexpr (!std::is_const_v<T>) note_writable(x);
      if (finder.kept_alive != nullptr) finder.kept_alive->template add<T>(x);
      return std::bit_cast<result>(rule::root_of(x));
    } else if constexpr (is_view<T>) {
      return std::bit_cast<result>(x);
    } else if constexpr (!works_in_place<T>()) {
      return {};  // only get_backend comes here
    } else {
      return rule_of<result>::make(const_cast<void*>(static_cast<const void*>(rule::begin(x))),
                                   nullptr, rule::shape(x));
    }
  }
};

// The type as which an argument is viewed. A temporary is const if writes to it would be lost.
template <class Reference>
using argument_t = std::conditional_t<
    !std::is_reference_v<Reference> &&
        has_any<std::remove_reference_t<Reference>, fact::owning | fact::class_inside> &&
        !refers_elsewhere<Reference>,
    const std::remove_reference_t<Reference>, std::remove_reference_t<Reference>>;

}  // namespace ferry::detail
