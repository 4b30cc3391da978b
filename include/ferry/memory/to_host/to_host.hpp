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

// With one result, at this level, it is built where the caller wants it. A class with a destructor
// would be copied and not moved, which would leave its raw pointers behind.
template <class Host, class T>
Host build_from_blank(const T& x) {
  Host result = blank<Host>();
  try {
    build_into(result, x, true);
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
    if constexpr (carries_raw_pointers<Host, T>)
      context.relocations->finish(contents(x), context.sources);
    context.succeeded = true;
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

// A Host for Ferry's own use. Its classes are blank again when they are destroyed.
template <class Host>
class restored_copy {
 public:
  template <class T>
  explicit restored_copy(const T& x) {
    start_relocations<Host, T>(context_);
    builder pass{&context_};
    pass.blanks = &blanks_;
    pass.part({}, made_.value, x);
    context_.work.finish();
    if constexpr (carries_raw_pointers<Host, T>)
      context_.relocations->finish(contents(x), context_.sources);
    context_.succeeded = true;
  }

  const Host& get() const { return made_.value; }

 private:
  destroyed_iteratively<Host> made_{blank<Host>()};
  build_context context_;
  kept_blanks blanks_;  // it ends first, while all the objects are there
};

template <class Host>
struct ordinary_copy {
  Host value;
  const Host& get() const { return value; }
};

// Its get() is to_host(x), of which no part may be kept.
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
