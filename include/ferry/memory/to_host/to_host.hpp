// to_host: a new host value from an adapted one.
#pragma once

#include <ferry/memory/to_host/builder.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(cannot_be_built,
                    "to_host cannot make a span, a sized raw pointer, a class with no default "
                    "constructor, or one that "
                    "ferry_adapt turns into another. Use ferry::copy(existing, adapted).");

struct build_check {
  template <class T>
  static constexpr bool enters = has_any<T, fact::unbuildable>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_plain<T>) {
      return type_list<>{};
    } else {
      return violation_if<(own_facts<T>() & fact::unbuildable) != 0, cannot_be_built, T, Path...>{};
    }
  }
};

// This has a single return of a named result, so the value is built in the caller's place. A class
// with a destructor would otherwise be copied, and its raw pointers would point into the original.
template <class Host, class T>
Host build_from_blank(const T& x) {
  Host result = blank<Host>();
  try {
    build_context context;
    start_relocations<Host, T>(context);
    builder{&context}.part({}, result, x);
    finish_build<Host>(context, x, __builtin_addressof(result));
  } catch (...) {
    detail::destroy_iteratively(result);
    throw;
  }
  return result;
}

template <class Host, class T>
Host build_on_host(const T& x) {
  if constexpr (reads_directly<Host, T>) {
    Host result;
    read_directly(result, x);
    return result;
  } else if constexpr (is_custom<Host> || is_custom<T>) {
    build_context context;
    start_relocations<Host, T>(context);
    Host result = builder{&context}.make_custom<Host>(x);
    finish_build<Host>(context, x);
    return result;
  } else {
    return build_from_blank<Host>(x);
  }
}

template <class T>
constexpr bool can_build() {
  if constexpr (!can_carry<T>()) {
    return false;
  } else if constexpr (can_carry<host_t<T>>()) {
    using immovable =
        violation_if<!std::is_move_constructible_v<host_t<T>>, cannot_be_built, host_t<T>>;
    return allowed<decltype(violations_in<build_check, host_t<T>>{} + immovable{})>();
  } else {
    return false;
  }
}

// A host value for Ferry's own use, whose classes are made blank again before they are destroyed.
template <class Host>
class restored_copy {
 public:
  template <class T>
  explicit restored_copy(const T& x) {
    start_relocations<Host, T>(context_);
    builder{.context = &context_, .blanks = &blanks_}.part({}, made_.value, x);
    finish_build<Host>(context_, x);
  }

  const Host& get() const { return made_.value; }

 private:
  destroyed_iteratively<Host> made_{};
  build_context context_;
  saved_blanks blanks_;  // last, so that it is destroyed while all the objects exist
};

template <class Host>
struct ordinary_copy {
  Host value;
  const Host& get() const { return value; }
};

// Returns a holder whose get() equals to_host(x). No part of that value may outlive the holder.
template <class T>
auto temporary_on_host(const T& x) {
  using host = host_t<T>;
  if constexpr (!can_build<T>()) {
    return after_refusal<ordinary_copy<host>>();
  } else if constexpr (has_any<host, fact::has_object_image> && !is_custom<host> && !is_custom<T>) {
    return restored_copy<host>(x);
  } else {
    return ordinary_copy<host>{build_on_host<host>(x)};
  }
}

}  // namespace detail

/// Waits, and returns the host form of `x`: the original type for a struct, a `std::vector` or a
/// `tensor` for an array. Throws `kernel_fault` if an earlier kernel raised one.
template <class T>
[[nodiscard]] auto to_host(const T& x) {
  if constexpr (detail::can_build<T>()) {
    return detail::build_on_host<detail::host_t<T>>(x);
  } else {
    return detail::after_refusal<detail::host_t<T>>();
  }
}

}  // namespace ferry
