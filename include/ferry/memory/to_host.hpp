// to_host: a new host value from an adapted one.
#pragma once

#include <ferry/memory/unpack.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(cannot_be_built,
                    "to_host cannot make a span, a class with no default constructor, or one that "
                    "ferry_adapt turns into another. Use ferry::copy(existing, adapted).");

struct build_check {
  template <class T>
  static constexpr bool enters = has_any<T, fact::unbuildable>;

  template <class T, class... Path>
  static constexpr auto offences() {
    if constexpr (is_plain<T>) {
      return type_list<>{};
    } else {
      return offence_if<(own_facts<T>() & fact::unbuildable) != 0, cannot_be_built, T, Path...>{};
    }
  }
};

template <class Host, class T>
Host build_on_host(const T& x) {
  unpack_context context;
  unpacker first(context, 0);
  if constexpr (kind_of<T> == kind::custom) {
    return transform<T>(first, x);
  } else if constexpr (kind_of<Host> == kind::custom) {
    return build_on_host<Host>(first.source().open(x));
  } else {
    Host result = blank<Host>();
    try {
      first.fill(result, x);
      if constexpr (!is_flat_array<T>) context.finish(first);
    } catch (...) {
      context.abandon();
      detail::dismantle(result);
      throw;
    }
    return result;
  }
}

}  // namespace detail

/// Waits, and returns the host form of `x`: the original type for a struct, a `std::vector` or a
/// `tensor` for an array. Throws `kernel_fault` if an earlier kernel raised one.
template <class T>
[[nodiscard]] auto to_host(const T& x) {
  if constexpr (detail::can_carry<T>()) {
    using host = detail::host_t<T>;
    using immovable =
        detail::offence_if<!std::is_move_constructible_v<host>, detail::cannot_be_built, host>;
    if constexpr (detail::allowed<decltype(detail::offences_in<detail::build_check, host>{} +
                                           immovable{})>()) {
      return detail::build_on_host<host>(x);
    }
  }
}

}  // namespace ferry
