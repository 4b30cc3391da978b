// Groups on the checked back end: loops, as on the CPU, that hold a kernel to what a GPU allows.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/access.hpp>
#include <ferry/backends/group_support.hpp>
#include <new>

namespace ferry::detail::checked {

// The limits are those that every CUDA device allows without opting in.
inline constexpr group_limits limits{1024, 48 << 10};

// The size for one_group_each. No GPU has it, and turns of a shared loop that lie a power of two
// apart fall to different items, so that a race between them shows.
inline constexpr index_t chosen_size = 31;

// per_item values lie off the stack, since a change to the stack during for_each_item is a fault.
template <class T>
class item_values {
 public:
  using value_type = T;

  FERRY_FN item_values(index_t count, const T& initial) {
    FERRY_DETAIL_ON_HOST(values_ = static_cast<T*>(item_memory().allocate(
                             static_cast<std::size_t>(count) * sizeof(T), alignof(T)));)
    for (index_t rank = 0; rank < count; ++rank)
      ::new (static_cast<void*>(values_ + rank)) T(initial);
  }
  item_values(const item_values&) = delete;
  item_values& operator=(const item_values&) = delete;
  FERRY_FN ~item_values() { FERRY_DETAIL_ON_HOST(item_memory().take_back(values_);) }

  template <int N>
  FERRY_FN T& operator[](const item<N>& owner) {
    return own(owner.rank);
  }
  template <int N>
  FERRY_FN const T& operator[](const item<N>& owner) const {
    return own(owner.rank);
  }

  // The collectives call this, which is a fault inside for_each_item.
  FERRY_FN T* all() const {
    FERRY_DETAIL_ON_HOST(expect_whole_group();)
    return values_;
  }

 private:
  FERRY_FN T& own(index_t rank) const {
    FERRY_DETAIL_ON_HOST(expect_running_item(rank);)
    return values_[rank];
  }

  T* values_ = nullptr;
};

template <int N>
class group : public loop_group<N> {
 public:
  using access = checked_access;

  using loop_group<N>::loop_group;

  template <class F>
  FERRY_FN void for_each_item(const F& f) const {
    [[maybe_unused]] const loop<F> body{*this, f};
    FERRY_DETAIL_ON_HOST(run_items(&loop<F>::call, &body);)
  }

  template <class T>
  FERRY_FN item_values<T> per_item(const T& initial) const {
    return {this->size(), initial};
  }

 private:
  template <class F>
  struct loop {
    const group& owner;
    const F& f;

    static void call(const void* context, index_t rank) {
      const loop& self = *static_cast<const loop*>(context);
      item<N> current = self.owner.item_at(coord_at(self.owner.shape().group_size(), rank));
      self.f(current);
    }
  };
};

}  // namespace ferry::detail::checked
