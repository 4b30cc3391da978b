// Passes a const FERRY_CLASS to a GPU by value, from a host snapshot, if nothing can have written
// it since. The kernel is compiled both for that and for the address of the object image.
#pragma once

#include <ferry/launch/arguments.hpp>
#include <type_traits>

namespace ferry::detail {

template <class Handle>
struct snapshot_argument {
  const Handle& handle;
};

template <class Argument, class Handle>
struct argument_value<Argument, snapshot_argument<Handle>> : tag<const Handle> {};

template <class Backend, class Argument, class Handle>
class binder<Backend, Argument, snapshot_argument<Handle>> : public binder_defaults {
 public:
  binder(snapshot_argument<Handle> x, backend_finder<Backend>& finder) : source_(x.handle) {
    finder.meet(source_.backend());
  }

  const Handle& source() const { return source_; }

  auto bind(const Backend& /*backend*/) const {
    return by_bytes<typename rule<Handle>::contents>::of(rule<Handle>::snapshot_of(source_)->bytes);
  }

 private:
  const Handle& source_;
};

template <class Handle, class Object = typename rule_of<Handle>::contents>
concept is_safe_to_copy = has_snapshots<Object, typename rule_of<Handle>::backend> &&
                          (mutability_of<Object>() == mutability::none);

template <class Argument, class Value = std::remove_reference_t<Argument>>
concept may_have_snapshot =
    is_image_handle<Value> && std::is_const_v<Value> && is_safe_to_copy<Value>;

template <class Argument>
bool has_fresh_snapshot([[maybe_unused]] const std::remove_reference_t<Argument>& x) {
  if constexpr (may_have_snapshot<Argument>) {
    const auto& snapshot = rule_of<std::remove_reference_t<Argument>>::snapshot_of(x);
    return snapshot != nullptr && !snapshot->is_stale;
  } else {
    return true;
  }
}

// Marks a snapshot stale if this argument can write the object, which another may pass as const.
template <class Backend, class Argument>
void note_if_writable([[maybe_unused]] const std::remove_reference_t<Argument>& x) {
  if constexpr (has_any<typename argument_value<Argument>::type, fact::class_handle>) {
    backend_finder<Backend> unused;
    [[maybe_unused]] const binder_for<Backend, Argument> looks(x, unused);
  }
}

template <class Argument>
decltype(auto) as_snapshot(Argument&& x) {
  if constexpr (may_have_snapshot<Argument>) {
    return snapshot_argument<std::remove_cvref_t<Argument>>{x};
  } else {
    return std::forward<Argument>(x);
  }
}

}  // namespace ferry::detail
