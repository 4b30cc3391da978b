// Reaches the containers in a class with ferry_adapt. They may be private, so the only way is to
// call that friend and see what it passes to ferry::adapt.
#pragma once

#include <cstdint>
#include <ferry/memory/inspect/reader.hpp>

namespace ferry::detail {

// A view with the container's shape and a dummy address, which must never be read.
template <class View, class T>
View placeholder(const T& x, std::uintptr_t address = 0) {
  void* const nowhere = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return rule_of<View>::make(nowhere, nowhere, shape_of(x));
}

// A mapper that replaces each container with f(tag<result>, container, its position among them).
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

}  // namespace ferry::detail
