// Groups on the checked back end: loops, as on the CPU, that hold a kernel to what a GPU allows.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/access.hpp>
#include <ferry/core/backend/groups.hpp>
#include <new>

namespace ferry::detail::checked {

// What every CUDA device allows without opting in.
inline constexpr group_limits limits{1024, 48 << 10};

// Off the stack, where any change during for_each_item is a fault.
template <class T>
class item_values {
 public:
  using value_type = T;

  FERRY_FN item_values(index_t count, const T& initial) {
    FERRY_DETAIL_ON_HOST(values_ = static_cast<T*>(item_memory().lend(
                             static_cast<std::size_t>(count) * sizeof(T), alignof(T))));
    for (index_t rank = 0; rank < count; ++rank)
      ::new (static_cast<void*>(values_ + rank)) T(initial);
  }
  item_values(const item_values&) = delete;
  item_values& operator=(const item_values&) = delete;
  FERRY_FN ~item_values() { FERRY_DETAIL_ON_HOST(item_memory().take_back(values_)); }

  template <int N>
  FERRY_FN T& operator[](const item<N>& owner) {
    return own(owner.rank);
  }
  template <int N>
  FERRY_FN const T& operator[](const item<N>& owner) const {
    return own(owner.rank);
  }

  // For the collectives.
  FERRY_FN T* all() const {
    FERRY_DETAIL_ON_HOST(expect_whole_group());
    return values_;
  }

 private:
  FERRY_FN T& own(index_t rank) const {
    FERRY_DETAIL_ON_HOST(expect_running_item(rank));
    return values_[rank];
  }

  T* values_ = nullptr;
};

template <int N>
class group : public group_base<N> {
 public:
  using access = checked_access;

  FERRY_FN group(const groups<N>& shape, const coord<N>& place, std::byte* local)
      : group_base<N>(shape, place), local_(local) {}

  FERRY_FN std::byte* local_memory() const { return local_; }

  template <class F>
  FERRY_FN void for_each_item(const F& f) const {
    [[maybe_unused]] const loop<F> body{*this, f};
    FERRY_DETAIL_ON_HOST(run_items(&loop<F>::call, &body));
  }

  template <class T>
  FERRY_FN item_values<T> per_item(const T& initial) const {
    return {this->size(), initial};
  }

  template <class T, class Op>
  FERRY_FN T reduce(const item_values<T>& values, const Op& op) const {
    const T* const all = values.all();
    T total = all[0];
    for (index_t rank = 1; rank < this->size(); ++rank) total = op(total, all[rank]);
    return total;
  }

  template <class T, class Op>
  FERRY_FN T inclusive_scan(item_values<T>& values, const Op& op) const {
    T* const all = values.all();
    for (index_t rank = 1; rank < this->size(); ++rank) all[rank] = op(all[rank - 1], all[rank]);
    return all[this->size() - 1];
  }

  template <class T, class Op>
  FERRY_FN T exclusive_scan(item_values<T>& values, T total, const Op& op) const {
    T* const all = values.all();
    for (index_t rank = 0; rank < this->size(); ++rank) {
      const T own = all[rank];
      all[rank] = total;
      total = op(total, own);
    }
    return total;
  }

  template <class T>
  FERRY_FN T broadcast(const item_values<T>& values, index_t rank) const {
    return values.all()[rank];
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

  std::byte* local_;
};

}  // namespace ferry::detail::checked
