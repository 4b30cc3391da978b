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
class box {
 public:
  box(const Backend& backend, const T& x) {
    if constexpr (detail::can_carry<T>()) {
      detail::with_packing(backend, true, x, [&](detail::pack_context& context) {
        handle_ = detail::pack<handle>(backend, context,
                                       [&](detail::packer& pass) { return pass.place_object(x); });
        detail::finish_packing(context, x);
      });
    }
  }

  Backend backend() const { return handle_.backend(); }

 private:
  friend struct detail::rule<box>;
  using handle = detail::device_handle<std::unique_ptr<T>, Backend>;

  box() = default;

  handle handle_;
};

namespace detail {

template <class T, class Backend>
struct rule<box<T, Backend>> : handle_rule<Backend> {
  using inner = rule<device_handle<std::unique_ptr<T>, Backend>>;
  using root = typename inner::root;
  using contents = T;
  template <class Other>
  using on = box<T, Other>;
  static constexpr bool holds_one_object = true;

  static root root_of(const box<T, Backend>& x) { return inner::root_of(x.handle_); }
  static const auto& owner_of(const box<T, Backend>& x) { return inner::owner_of(x.handle_); }
  static const Backend& backend_of(const box<T, Backend>& x) {
    return inner::backend_of(x.handle_);
  }

  static box<T, Backend> make(const Backend& backend, std::shared_ptr<block> owner,
                              const root& value) {
    box<T, Backend> x;
    x.handle_ = inner::make(backend, std::move(owner), value);
    return x;
  }
};

}  // namespace detail
}  // namespace ferry
