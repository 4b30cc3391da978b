// The two ways to run a group: as a loop on one thread, or with a thread for each item.
#pragma once

#include <cstddef>
#include <ferry/core/backend/groups.hpp>

namespace ferry::detail {

// The job's group size, `Job::fixed_size`, is known at compile time.
template <class Job>
concept of_fixed_size = requires { Job::fixed_size; };

// The job is launched over one_group_each, so the back end chooses the size of its groups.
template <class Job>
concept of_any_size = requires { Job::any_size; };

// The base of a group whose items run in a loop. `Values::all()` points to every item's value.
template <int N>
class loop_group : public group_base<N> {
 public:
  FERRY_FN loop_group(const groups<N>& shape, const coord<N>& place, std::byte* local)
      : group_base<N>(shape, place), local_(local) {}

  FERRY_FN std::byte* local_memory() const { return local_; }

  template <template <class> class Values, class T, class Op>
  FERRY_FN T reduce(const Values<T>& values, const Op& op) const {
    return reduce_first(this->size(), values, op);
  }

  template <template <class> class Values, class T, class Op>
  FERRY_FN T reduce_first(index_t count, const Values<T>& values, const Op& op) const {
    const T* const all = values.all();
    T total = all[0];
    for (index_t rank = 1; rank < count; ++rank) total = op(total, all[rank]);
    return total;
  }

  template <template <class> class Values, class T, class Op>
  FERRY_FN T inclusive_scan(Values<T>& values, const Op& op) const {
    T* const all = values.all();
    T total = all[0];
    for (index_t rank = 1; rank < this->size(); ++rank) {
      total = op(total, all[rank]);
      all[rank] = total;
    }
    return total;
  }

  template <template <class> class Values, class T, class Op>
  FERRY_FN T exclusive_scan(Values<T>& values, T total, const Op& op) const {
    T* const all = values.all();
    for (index_t rank = 0; rank < this->size(); ++rank) {
      const T own = all[rank];
      all[rank] = total;
      total = op(total, own);
    }
    return total;
  }

  template <template <class> class Values, class T>
  FERRY_FN T broadcast(const Values<T>& values, index_t rank) const {
    return values.all()[rank];
  }

 private:
  std::byte* local_;
};

// The per_item value of a thread_group. Each thread holds only its own, in registers.
template <class T>
struct own_value {
  using value_type = T;

  template <int N>
  FERRY_FN T& operator[](const item<N>& /*owner*/) {
    return value;
  }
  template <int N>
  FERRY_FN const T& operator[](const item<N>& /*owner*/) const {
    return value;
  }

  T value;
};

// A group with a thread for each item. `Member` has the device's barriers and collectives.
template <int N, class Member, class Access>
class thread_group : public group_base<N> {
 public:
  using access = Access;

  FERRY_FN thread_group(const groups<N>& shape, const coord<N>& place, const coord<N>& local,
                        const Member& member, std::byte* memory)
      : group_base<N>(shape, place), local_(local), member_(member), memory_(memory) {}

  FERRY_FN std::byte* local_memory() const { return memory_; }

  // The first barrier lets earlier code finish reading what these items overwrite.
  template <class F>
  FERRY_FN void for_each_item(const F& f) const {
    member_.barrier();
    item<N> current = this->item_at(local_);  // only now is a fixed size known
    f(current);
    member_.barrier_unless_faulted();
  }

  template <class T>
  FERRY_FN own_value<T> per_item(const T& initial) const {
    return {initial};
  }

  template <class T, class Op>
  FERRY_FN T reduce(const own_value<T>& values, const Op& op) const {
    return reduce_first(this->size(), values, op);
  }
  template <class T, class Op>
  FERRY_FN T reduce_first(index_t count, const own_value<T>& values, const Op& op) const {
    return member_.reduce(static_cast<int>(count), values.value, op);
  }
  template <class T, class Op>
  FERRY_FN T inclusive_scan(own_value<T>& values, const Op& op) const {
    return member_.inclusive_scan(values.value, op);
  }
  template <class T, class Op>
  FERRY_FN T exclusive_scan(own_value<T>& values, T init, const Op& op) const {
    return member_.exclusive_scan(values.value, init, op);
  }
  template <class T>
  FERRY_FN T broadcast(const own_value<T>& values, index_t rank) const {
    return member_.broadcast(values.value, static_cast<int>(rank));
  }

 private:
  coord<N> local_;
  Member member_;
  std::byte* memory_;
};

}  // namespace ferry::detail
