// One object that stays on a back end, scalars and all.
#pragma once

#include <ferry/memory/adapt/adapt.hpp>
#include <memory>
#include <type_traits>

namespace ferry {

/// A deep copy of one object on a back end. A kernel takes it by reference and may write every
/// field; the changes stay there, with no wait, until `to_host` or `copy` reads them. Like an
/// array it is a shared handle.
template <class T, class Backend>
class box : public detail::handle_base<detail::stored_t<std::unique_ptr<T>, Backend>, Backend> {
 public:
  box(const Backend& backend, const T& x) {
    if constexpr (detail::can_carry<T>()) {
      detail::with_packing(backend, true, x, [&](detail::pack_context& context) {
        *this = detail::pack<box>(backend, context,
                                  [&](detail::packer& pass) { return pass.place_object(x); });
        detail::finish_packing(context, x);
      });
    }
  }

 private:
  template <class, class, class>
  friend struct detail::handle_base_rule;

  box() = default;
};

namespace detail {

template <class T, class Backend>
struct rule<box<T, Backend>>
    : handle_base_rule<box<T, Backend>, stored_t<std::unique_ptr<T>, Backend>, Backend> {
  using contents = T;
  template <class Other>
  using on = box<T, Other>;
  static constexpr bool holds_one_object = true;
};

}  // namespace detail
}  // namespace ferry
