// The containers in a class with ferry_adapt, which shows them only by passing them on.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/core/compiler/padding.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/inspect/reader.hpp>

namespace ferry::detail {

// The view form of a container, with its shape and with elements that are not there.
template <class View, class T>
View placeholder(const T& x, std::uintptr_t address = 0) {
  void* const nowhere = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return rule_of<View>::make(nowhere, nowhere, shape_of(x));
}

// Calls f(tag<result>, container, how many came before it) for each, and rebuilds x from the
// results.
template <class Form, class F>
struct container_mapper {
  using form = Form;
  const F& f;
  std::size_t next = 0;

  template <class T>
  mapped_t<T, container_mapper> replace(const std::remove_const_t<T>& x) {
    if constexpr (is_indirect<T>) {
      return f(tag<mapped_t<T, container_mapper>>{}, x, next++);
    } else {
      return x;
    }
  }
};

template <class Form = view_form<host_access>, class T, class F>
auto map_containers(const T& x, const F& f) {
  container_mapper<Form, F> mapper{f};
  return transform<T>(mapper, x);
}

// Calls f with one of them, which may be a temporary.
template <class T, class F>
void with_container(const T& x, std::size_t wanted, const F& f) {
  map_containers(x, [&]<class View>(tag<View>, const auto& container, std::size_t number) {
    if (number == wanted) f(container);
    return placeholder<View>(container);
  });
}

template <descriptor_use Use, class T>
void visit_members(const T& x, part_visitor& visitor) {
  const auto shell =
      map_containers(x, [&]<class View, class C>(tag<View>, const C& container, std::size_t) {
        if constexpr (is_view<C>) {
          C changed = container;
          if (visitor.member(&changed, descriptor_of<C, Use>()))
            return std::bit_cast<View>(changed);
        } else {
          visitor.member(&container, descriptor_of<C, Use>());
        }
        return placeholder<View>(container);
      });
  visitor.shell(&shell);
}

template <class T>
bool lies_in(const T& x, const void* part) {
  return to_uintptr(part) - to_uintptr(__builtin_addressof(x)) < sizeof(T);
}

// What lets two forms of such a class be paired. They need not pass their containers on in the same
// order, but they have the same view form, so a number in each view tells which it came from.
template <class T>
class class_shell {
 public:
  explicit class_shell(const T& x) {
    const auto numbered = map_containers(
        x, [&]<class View, class C>(tag<View>, const C& container, std::size_t number) {
          lends_a_temporary |= is_owner<C> && !lies_in(x, &container);
          return placeholder<View>(container, (number + 1) << spacing);
        });
    const auto note = [this]<class View, class C>(tag<View>, const C& seen, std::size_t) {
      if constexpr (is_map<C>) {
        order.push_back((to_uintptr(rule_of<C>::first_key(seen)) >> spacing) - 1);
      } else {
        order.push_back((to_uintptr(address_of(seen)) >> spacing) - 1);
      }
      return placeholder<View>(seen);
    };
    using shell = decltype(map_containers(numbered, note));
    std::memset(state, 0, sizeof(state));
    compiler_barrier();
    shell* const made = ::new (static_cast<void*>(state)) shell(map_containers(numbered, note));
    if constexpr (std::is_trivially_copyable_v<shell>) clear_padding(made);
  }

  growable<std::size_t> order;
  bool lends_a_temporary = false;  // or a container that cannot be told from one
  // Its scalars and shapes. Padding may make equal ones differ, where the compiler cannot clear it.
  alignas(host_view_t<T>) std::byte state[sizeof(host_view_t<T>)];

 private:
  static constexpr int spacing = 40;
};

// Whether two containers can be the same member in two forms.
template <class A, class B>
constexpr bool are_alike() {
  using a = std::remove_const_t<host_view_t<const A>>;
  using b = std::remove_const_t<host_view_t<const B>>;
  if constexpr (std::is_same_v<a, b>) {
    return true;
  } else if constexpr (is_range<a> && is_range<b>) {
    if constexpr (same_structure<a, b>()) return are_alike<element_of<a>, element_of<b>>();
    return false;
  } else {
    return converts_as_number<a, b> ||
           std::is_same_v<typename origin<a>::type, typename origin<b>::type>;
  }
}

}  // namespace ferry::detail
