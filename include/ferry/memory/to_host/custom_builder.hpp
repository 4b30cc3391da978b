// The builder's cases for types that users describe, with container_traits or with ferry_adapt.
#pragma once

#include <ferry/memory/inspect/members.hpp>
#include <ferry/memory/to_host/destroy_iteratively.hpp>
#include <type_traits>

namespace ferry::detail {

// Fills the host form of a container_traits type's storage, and lets the traits build `to` from it.
// For a recursive type that last step waits for all other tasks, which bounds the stack.
template <class Builder, class To, class From>
void fill_foreign(const Builder& outer, To& to, const From& from) {
  using parts = host_t<typename rule_of<To>::storage>;
  if constexpr (has_any<To, fact::recursive>) {
    parts& made = outer.work->template make<destroyed_iteratively<parts>>().value;
    outer.work->finally([&to, &made] { to = rule_of<To>::build(std::move(made)); });
    Builder{outer.context, outer.work, outer.source, outer.depth}.part({}, made, from);
  } else {
    auto made = blank<parts>();
    outer.fill_now(made, from);
    to = rule_of<To>::build(std::move(made));
  }
}

// The mapper that is passed to the ferry_adapt friend that makes a Whole. A view does not tell
// which kind of container it came from, so that is looked up among Whole's template arguments.
template <class Whole, class Builder>
struct member_builder {
  struct form : form_defaults {
    template <class T>
    static constexpr bool takes = !is_custom<T>;

    template <class T, class... Part>
    static auto choose(type_list<Part...>) {
      if constexpr (is_plain<T> || (std::is_same_v<host_t<T>, Part> || ...)) {
        return type_list<host_t<T>>{};
      } else {
        return (std::conditional_t<std::is_same_v<host_view_t<host_t<T>>, host_view_t<Part>>,
                                   type_list<Part>, type_list<>>{} +
                ... + type_list<host_t<T>>{});
      }
    }

    template <class T>
    using result = type_at<0, decltype(choose<T>(typename rule_of<Whole>::parts{}))>;
  };

  const Builder& outer;

  template <class T>
  mapped_t<T, member_builder> replace(const T& x) const {
    destroyed_iteratively<mapped_t<T, member_builder>> made{};
    Builder inner = outer;
    if constexpr (has_any<T, fact::owning> && !has_any<T, fact::has_object_image>)
      inner.source.on_device = false;  // x is a host temporary that the friend made
    inner.fill_now(made.value, x);
    return std::move(made.value);
  }
};

}  // namespace ferry::detail
