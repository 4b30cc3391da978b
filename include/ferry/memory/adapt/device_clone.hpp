// Copies nested data within a device, or to another of its kind, with no help from the host.
#pragma once

#include <ferry/memory/adapt/device_survey.hpp>

namespace ferry::detail {

// Is the mapper for two passes over the value: one notes its handles, and one makes the new ones.
template <class Backend>
class device_cloner {
 public:
  using form = adapted_form<Backend>;

  device_cloner(const Backend& target, bool shares_arrays)
      : target_(target), source_(target), shares_arrays_(shares_arrays) {}

  template <class T>
  T replace(const T& x) {
    if (has_copied_) return next_handle<T>();
    if (rule_of<T>::owner_of(x) != nullptr) {
      if (!std::exchange(has_source_, true)) source_.backend = rule_of<T>::backend_of(x);
      is_possible_ &= source_.backend == rule_of<T>::backend_of(x) &&
                      !(shares_arrays_ && source_.equals(target_));
    }
    if (is_possible_) survey_.add(x);
    return x;
  }

  // Between the passes. False if the host has to do it.
  bool copy() { return has_copied_ = has_source_ && is_possible_ && survey_.clone_to(target_); }

 private:
  template <class T>
  T next_handle() {
    using rule = rule_of<T>;
    const device_survey::handle& moved = survey_.handles[next_++];
    typename rule::root root;
    std::memcpy(static_cast<void*>(&root), moved.root.begin(), sizeof(root));
    T made = rule::make(target_.backend, moved.owner, root);
    if (!moved.is_alone) return made;
    if constexpr ((is_sequence<typename rule::root> && !is_flat_array<T>) || is_image_handle<T>)
      moved.owner->outermost = {static_cast<const std::byte*>(address_of(root)), bytes_of(root)};
    if constexpr (is_image_handle<T>) {
      if constexpr (has_snapshots<typename rule::contents, Backend>) {
        rule::snapshot_of(made) = std::make_shared<image_snapshot>();
        target_.download(rule::snapshot_of(made)->bytes, address_of(root), bytes_of(root));
      }
    }
    return made;
  }

  const calls_on<Backend> target_;
  calls_on<Backend> source_;
  device_survey survey_{source_};
  bool shares_arrays_;
  bool has_source_ = false;
  bool is_possible_ = true;
  bool has_copied_ = false;
  std::size_t next_ = 0;
};

// It is nothing but handles on that kind of back end, and plain values.
template <class T, class Backend>
concept may_clone_on_device = is_gpu<Backend> && has_any<T, fact::has_handle> &&
                              !has_any<T, fact::owning | fact::borrowing | fact::viewing |
                                              fact::custom | fact::class_inside> &&
                              std::is_same_v<adapted_t<T, Backend>, T>;

}  // namespace ferry::detail
