// Follows which writes atomic_fence has ordered. A unit publishes its writes by a fence and then an
// atomic update, and an item acquires what is published by an atomic and then a fence. Which
// atomics the two use is not compared, so this errs only towards accepting a kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ferry/core/host/growable.hpp>

namespace ferry::detail::checked {

// Times are those of mark::phase.
class fence_order {
 public:
  void start_run() { published_.clear(); }

  void start_unit(std::size_t unit) {
    unit_ = unit;
    own_ = at_barrier_ = group_ = {};
  }

  // A barrier hands each item's progress to its whole group.
  void start_item(bool is_whole_group) {
    group_ = {std::max(group_.fence, own_.fence), group_.used_atomic || own_.used_atomic,
              group_.acquired || own_.acquired};
    own_ = is_whole_group ? group_ : at_barrier_;
  }
  void pass_barrier() { at_barrier_ = own_; }

  void pass_fence(std::uint32_t now) {
    own_.fence = now;
    own_.acquired = own_.used_atomic;
  }

  void pass_atomic(bool writes) {
    own_.used_atomic = true;
    if (!writes || own_.fence == 0) return;
    if (published_.size() <= unit_) published_.extend(unit_ + 1 - published_.size());
    published_[unit_] = std::max(published_[unit_], own_.fence);
  }

  bool has_acquired() const { return own_.acquired; }
  bool is_published(std::size_t unit, std::uint32_t time) const {
    return unit < published_.size() && time < published_[unit];
  }

 private:
  struct progress {
    std::uint32_t fence;  // the time after the last one, or 0
    bool used_atomic;
    bool acquired;
  };

  std::size_t unit_ = 0;
  progress own_{};
  progress at_barrier_{};
  progress group_{};
  growable<std::uint32_t> published_;  // for each unit, the time up to which it has published
};

}  // namespace ferry::detail::checked
