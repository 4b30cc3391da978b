// What a kernel receives in place of a smart pointer.
#pragma once

#include <cstddef>
#include <ferry/memory/forms/view.hpp>

namespace ferry::detail {

template <class T, class Access, bool Shared>
class pointer_view {
 public:
  using element_type = T;

  pointer_view() = default;
  FERRY_FN constexpr pointer_view(std::nullptr_t) {}
  FERRY_FN constexpr explicit pointer_view(T* target) : target_(target) {}

  FERRY_FN constexpr explicit operator bool() const { return target() != nullptr; }
  FERRY_FN constexpr T* get() const {
    return Access::expose(target(), target() != nullptr ? 1 : 0);
  }
  FERRY_FN constexpr T* operator->() const { return &**this; }
  FERRY_FN constexpr T& operator*() const {
    Access::check_present(this, target() != nullptr, "a null pointer is dereferenced");
    return Access::element(target(), 0);
  }

  friend FERRY_FN constexpr bool operator==(pointer_view a, pointer_view b) {
    return a.target() == b.target();
  }

 private:
  friend struct rule<pointer_view>;
  FERRY_FN constexpr T* target() const { return target_; }

  view_pointer<T, Access> target_{};
};

template <class T, class Access, bool Shared>
struct rule<pointer_view<T, Access, Shared>> : range_rule<T, holding::viewed, 0> {
  using self = pointer_view<T, Access, Shared>;
  using access = Access;
  static constexpr bool shared = Shared;
  static constexpr bool contiguous = true;

  static extents<1> shape(const self& x) { return {x ? 1 : 0}; }
  static T* begin(const self& x) { return x.target(); }
  static self make(void* target, void* /*values*/, extents<1> /*shape*/) {
    return self(static_cast<T*>(target));
  }
};

}  // namespace ferry::detail
