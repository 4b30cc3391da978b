// The adapted form of a FERRY_CLASS: one object that stays on a back end, scalars and all.
#pragma once

#include <atomic>
#include <ferry/memory/blocks/array.hpp>
#include <memory>
#include <type_traits>

namespace ferry::detail {

// The bytes of an image that nothing has been able to write. A GPU is faster with those as a
// kernel's parameter than with an address to load them from.
struct image_snapshot {
  static constexpr std::size_t most_bytes = 512;

  std::atomic<bool> is_stale{false};
  std::byte bytes[most_bytes] = {};
};

template <class T, class Backend>
class image_handle {
 public:
  // Moving copies, so that a handle that was moved from still owns what it points at.
  image_handle() = default;
  image_handle(const image_handle&) = default;
  image_handle& operator=(const image_handle&) = default;
  ~image_handle() = default;

  Backend backend() const { return backend_; }

 private:
  friend struct rule<image_handle>;

  std::shared_ptr<block> owner_;
  void* object_ = nullptr;
  std::shared_ptr<image_snapshot> snapshot_;
  Backend backend_{};
};

template <class T, class Backend>
struct rule<image_handle<T, Backend>> : handle_rule<Backend> {
  using handle = image_handle<T, Backend>;
  using root = pointer_view<whole_t<T>, access_of<Backend>, false>;
  using contents = T;
  template <class Other>
  using on = image_handle<T, Other>;
  static constexpr bool holds_one_object = true;
  static constexpr unsigned facts() { return fact::has_handle | fact::class_handle; }

  static root root_of(const handle& x) { return root(static_cast<whole_t<T>*>(x.object_)); }
  static const std::shared_ptr<block>& owner_of(const handle& x) { return x.owner_; }
  static const Backend& backend_of(const handle& x) { return x.backend_; }
  static handle make(const Backend& backend, std::shared_ptr<block> owner, const root& value) {
    handle x;
    x.owner_ = std::move(owner);
    x.object_ = rule<root>::begin(value);
    x.backend_ = backend;
    return x;
  }

  template <class Handle>
  static auto& snapshot_of(Handle& x) {
    return x.snapshot_;
  }
};

template <class T>
concept is_image_handle = is_instance<std::remove_const_t<T>, image_handle>;

template <class T, class Backend>
concept has_snapshots =
    is_gpu<Backend> && !access_of<Backend>::checks && !is_chosen_at_run_time<Backend> &&
    is_own_class<T> && !is_base_class<T> && sizeof(T) <= image_snapshot::most_bytes &&
    !has_any<T, fact::has_raw_pointer | fact::recursive>;

// Before anything is given the means to write through a handle.
template <class Handle>
void note_writable([[maybe_unused]] const Handle& x) {
  if constexpr (is_image_handle<Handle>) {
    if (const auto& snapshot = rule<Handle>::snapshot_of(x)) snapshot->is_stale = true;
  }
}

}  // namespace ferry::detail
