// Scans and broadcasts over a work-group, through local memory. SYCL's own take only its own
// operators on numbers; here values may have any size, and operands keep their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/sycl/devices.hpp>
#include <new>
#include <sycl/sycl.hpp>

namespace ferry::detail::on_sycl {

// One item's part in operations that every item of its group calls. Each operation starts with a
// barrier, so that earlier readers of the exchange memory have finished.
template <int N>
class group_member {
 public:
  // `exchange` has exchange_bytes for each item. Items from `size` on add no values.
  group_member(const sycl::group<N>& group, int rank, int size, std::byte* exchange)
      : group_(group), rank_(rank), size_(size), exchange_(exchange) {}

  void barrier() const { sycl::group_barrier(group_); }
  void barrier_unless_faulted() const { barrier(); }  // on SYCL an item that faults goes on

  // Gives all items the same answer, which is one of theirs. The generic flow of AdaptiveCpp 24.06
  // has barriers, but none of SYCL's group algorithms.
  bool agree(bool own) const {
#if defined(__ACPP__)
    return broadcast(own, 0);
#else
    return sycl::any_of_group(group_, own);
#endif
  }

  template <class T, class Op>
  T reduce(int count, const T& own, const Op& op) const {
    return group_member(group_, rank_, count, exchange_).scan(own, op).total;
  }

  template <class T, class Op>
  T inclusive_scan(T& own, const Op& op) const {
    const auto sums = scan(own, op);
    own = sums.own;
    return sums.total;
  }

  template <class T, class Op>
  T exclusive_scan(T& own, T init, const Op& op) const {
    const auto sums = scan(own, op);
    own = rank_ == 0 ? init : static_cast<T>(op(init, sums.before));
    return static_cast<T>(op(init, sums.total));
  }

  // Returns the value of the item with rank `source`, or `own` if there is no such item.
  template <class T>
  T broadcast(const T& own, int source) const {
    T result = own;
    for (std::size_t done = 0; done < sizeof(T); done += exchange_bytes) {
      const std::size_t left = sizeof(T) - done;
      const std::size_t piece = left < exchange_bytes ? left : exchange_bytes;
      barrier();
      std::memcpy(slot(rank_), reinterpret_cast<const std::byte*>(&own) + done, piece);
      barrier();
      if (source >= 0 && source < size_) {
        std::memcpy(reinterpret_cast<std::byte*>(&result) + done, slot(source), piece);
      }
    }
    return result;
  }

  template <class T>
  struct scanned {
    T before;  // the total of the items below this one; meaningless for the first
    T own;
    T total;
  };

  template <class T, class Op>
  scanned<T> scan(const T& own, const Op& op) const {
    if constexpr (sizeof(T) <= exchange_bytes) {
      return scan_in_place(own, op);
    } else {
      T sum = own;
      for (int distance = 1; distance < size_; distance *= 2) {
        const T below = broadcast(sum, rank_ - distance);
        if (rank_ >= distance && rank_ < size_) sum = static_cast<T>(op(below, sum));
      }
      return {broadcast(sum, rank_ - 1), sum, broadcast(sum, size_ - 1)};
    }
  }

 private:
  static constexpr int run = 16;

  std::byte* slot(int rank) const {
    return exchange_ + static_cast<std::size_t>(rank) * exchange_bytes;
  }

  // A few items each scan a run of values, and then one scans the ends of the runs.
  template <class T, class Op>
  scanned<T> scan_in_place(const T& own, const Op& op) const {
    T* const values = reinterpret_cast<T*>(exchange_);
    const auto join = [&](int left, int right) {
      return static_cast<T>(op(values[left], values[right]));
    };
    barrier();
    ::new (static_cast<void*>(values + rank_)) T(own);
    barrier();
    const int end = (rank_ + 1) * run < size_ ? (rank_ + 1) * run : size_;
    for (int i = rank_ * run + 1; i < end; ++i) values[i] = join(i - 1, i);
    barrier();
    if (rank_ == 0) {
      for (int i = 2 * run - 1; i < size_; i += run) values[i] = join(i - run, i);
    }
    barrier();
    const auto up_to = [&](int i) {
      return i < run || i % run == run - 1 ? values[i] : join(i / run * run - 1, i);
    };
    const int place = rank_ < size_ ? rank_ : 0;
    return {up_to(place > 0 ? place - 1 : 0), up_to(place), up_to(size_ - 1)};
  }

  sycl::group<N> group_;
  int rank_;
  int size_;
  std::byte* exchange_;
};

// The device's side of a warp_member.
struct sub_group_warp {
  static constexpr int most_lanes = 128;
  sycl::sub_group group;
  int size = static_cast<int>(group.get_local_linear_range());
  int lane = static_cast<int>(group.get_local_linear_id());

  std::uint32_t word_below(std::uint32_t word, int distance) const {
    return word_of(word, lane >= distance ? lane - distance : lane);
  }
  std::uint32_t word_of(std::uint32_t word, int source) const {
    return sycl::select_from_group(group, word, sycl::id<1>(static_cast<std::size_t>(source)));
  }

  void barrier() const { sycl::group_barrier(group); }
  void barrier_unless_faulted() const { barrier(); }
};

}  // namespace ferry::detail::on_sycl
