// The adapted form of a FERRY_CLASS: one object that stays on a back end, scalars and all.
#pragma once

#include <atomic>
#include <ferry/memory/blocks/array.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

// A host copy of an object image that nothing has been able to write since it was sent. A GPU is
// faster with those bytes as a kernel's parameter than with an address to load them from.
struct image_snapshot {
  static constexpr std::size_t most_bytes = 512;

  std::atomic<bool> is_stale{false};
  std::byte bytes[most_bytes] = {};
};

// The root is stored untyped, because T may still be incomplete here.
template <class T, class Backend>
class image_handle : public handle_base<void*, Backend> {
  friend struct rule<image_handle>;

  std::shared_ptr<image_snapshot> snapshot_;
};

template <class T, class Backend>
struct rule<image_handle<T, Backend>>
    : handle_base_rule<image_handle<T, Backend>,
                       pointer_view<whole_t<T>, access_of<Backend>, false>, Backend> {
  using contents = T;
  template <class Other>
  using on = image_handle<T, Other>;
  static constexpr bool holds_one_object = true;
  static constexpr unsigned facts() { return fact::has_handle | fact::class_handle; }

  template <class Handle>
  static auto& snapshot_of(Handle& x) {
    return x.snapshot_;
  }
};

template <class T>
concept is_image_handle = is_instance<std::remove_const_t<T>, image_handle>;

template <class T, class Backend>
concept has_snapshots =
    !splits_parameters && is_gpu<Backend> && !access_of<Backend>::checks &&
    !is_chosen_at_run_time<Backend> && is_own_class<T> && !is_base_class<T> &&
    sizeof(T) <= image_snapshot::most_bytes && !has_any<T, fact::has_raw_pointer | fact::recursive>;

// Marks the handle's snapshot as stale. Call it before anything can write through the handle.
template <class Handle>
void note_writable([[maybe_unused]] const Handle& x) {
  if constexpr (is_image_handle<Handle>) {
    if (const auto& snapshot = rule<Handle>::snapshot_of(x)) snapshot->is_stale = true;
  }
}

}  // namespace ferry::detail
