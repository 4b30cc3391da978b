// The updater's cases for types that users describe, with container_traits or with ferry_adapt.
#pragma once

#include <cstring>
#include <ferry/core/compiler/padding.hpp>
#include <ferry/memory/adapt/adapt.hpp>
#include <ferry/memory/copy/copy_plan.hpp>

namespace ferry::detail {

// Calls f with the container at position `wanted` in x. The container may be a temporary.
template <class T, class F>
void with_container(const T& x, std::size_t wanted, const F& f) {
  map_containers(x, [&]<class View>(tag<View>, const auto& container, std::size_t number) {
    if (number == wanted) f(container);
    return placeholder<View>(container);
  });
}

template <class T>
bool lies_in(const T& x, const void* part) {
  return to_uintptr(part) - to_uintptr(__builtin_addressof(x)) < sizeof(T);
}

// Pairs the containers of two forms of a class with ferry_adapt. The forms may pass them on in
// different orders, but have one view form, so each view is tagged with its container's position.
template <class T>
class class_shell {
 public:
  explicit class_shell(const T& x) {
    const auto numbered = map_containers(
        x, [&]<class View, class C>(tag<View>, const C& container, std::size_t number) {
          passes_a_temporary |= is_owner<C> && !lies_in(x, &container);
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

  growable<std::size_t> order;      // the positions of x's containers, in the view form's order
  bool passes_a_temporary = false;  // or passes a container that lies outside x
  // The scalars and shapes. Padding may make equal states differ, where the compiler cannot clear
  // it.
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

template <class Updater>
class custom_update {
 public:
  explicit custom_update(Updater& pass) : pass_(pass), plan_(*pass.plan_) {}

  // Updates a container_traits type in place if the shapes allow, and otherwise replaces it. Writes
  // that were planned before a mismatch do no harm: they go to storage that is then replaced.
  template <class To, class From>
  void update_foreign(To& to, const From& from) {
    auto storage = rule_of<To>::borrow(to);
    if constexpr (!can_be_replaced<To>) {
      pass_.update_now(storage, from, true);
    } else if constexpr (has_any<decltype(storage), fact::read_only>) {
      pass_.replace(to, from, {});
    } else {
      auto& action = plan_.add_action<replacement<To>>(to, blank<To>());
      action.is_needed = false;
      try {
        pass_.update_now(storage, from, true);
      } catch (const copy_mismatch&) {
        if (pass_.compared_ != nullptr) throw;
        if constexpr (Updater::has_spans) plan_.expect_no_span_in(contents(to), true, pass_.path_);
        action.is_needed = true;
        pass_.builder_.part({}, action.fresh, from);
      }
    }
  }

  template <class To, class From>
  void update_custom(To& to, const From& from) {
    const class_shell target(to);
    const class_shell source(from);
    if (target.order.size() != source.order.size())
      copy_plan::fail(pass_.path_, {"has other containers than the source"});
    if constexpr (std::is_same_v<host_view_t<const To>, host_view_t<const From>>) {
      if (target.passes_a_temporary ||
          std::memcmp(target.state, source.state, sizeof(target.state)) != 0) {
        if (!renew_custom(to, from, target, source)) return;
      }
    }
    for (std::size_t i = 0; i < target.order.size(); ++i) {
      with_container(to, target.order[i], [&]<class A>(const A& a) {
        with_container(from, source.order[i], [&]<class B>(const B& b) {
          if constexpr (are_alike<A, B>()) {
            if (is_owner<A> && !lies_in(to, &a))
              copy_plan::fail(pass_.path_,
                              {"has a ferry_adapt that passes on a container which is no member"});
            Updater inner = pass_;
            inner.saves_sources_ |= is_owner<B> && !lies_in(from, &b);
            if constexpr (is_owner<B>) inner.builder_.source.on_device = false;
            inner.update_now(const_cast<A&>(a), b, !lies_in(to, &a));
          }
        });
      });
    }
  }

 private:
  // Makes a new object, the only way to set the members that are not containers. Returns true if it
  // takes over the old object's containers, which then are still to be written.
  template <class To, class From>
  bool renew_custom(To& to, const From& from, const class_shell<To>& target,
                    const class_shell<From>& source) {
    const auto with_old_containers = [&]<class Container>(tag<Container>, const auto&,
                                                          std::size_t number) {
      Container old{};
      for (std::size_t i = 0; i < source.order.size(); ++i) {
        if (source.order[i] != number) continue;
        with_container(to, target.order[i], [&]<class A>(const A& a) {
          if constexpr (std::is_same_v<A, Container>) old = a;
        });
      }
      return old;
    };
    using adapted = adapted_form<backend_or_cpu<To>>;
    if constexpr (can_be_replaced<To>) {
      pass_.start_replacing(to, true, {"differs from the source"},
                            pass_.builder_.template make_custom<To>(from));
      return false;
    } else if constexpr (std::is_same_v<To, host_view_t<From>>) {
      const To fresh = map_containers(from, with_old_containers);
      pass_.write_object(&to, &fresh, sizeof(To));
    } else if constexpr (std::is_same_v<To, form_t<adapted, From>> &&
                         std::is_move_assignable_v<To>) {
      plan_.add_action<replacement<To>>(to, map_containers<adapted>(from, with_old_containers));
    }
    return true;
  }

  Updater& pass_;
  copy_plan& plan_;
};

}  // namespace ferry::detail
