// Scans and broadcasts over a block: shuffles within each warp, shared memory between warps.
// Values may have any size, and operands keep their order.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/backends/gpu/vendor.hpp>
#include <ferry/backends/warp_member.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// One thread's part in operations that every thread of its block calls.
class block_member {
 public:
  // `has_readers` says whether the exchange memory has been read since the last barrier. Copies of
  // a group share it, and the compiler mostly knows its value.
  FERRY_FN block_member(int rank, int size, bool& has_readers)
      : rank_(rank), size_(size), has_readers_(&has_readers) {}

  FERRY_FN void barrier() const { block_barrier(); }
  // Also ends the block if one of its threads has faulted, as that thread's values are missing.
  FERRY_FN void barrier_unless_faulted() const {
    end_block_unless_whole(size_);
    *has_readers_ = false;
  }

  template <class T>
  FERRY_FN T broadcast(const T& own, int source) const {
    T result = own;
    for (std::size_t done = 0; done < sizeof(T); done += exchange_bytes) {
      const std::size_t piece =
          sizeof(T) - done < exchange_bytes ? sizeof(T) - done : exchange_bytes;
      exchange(rank_ == source, [&] {
        memcpy(exchange_memory(), reinterpret_cast<const std::byte*>(&own) + done, piece);
      });
      memcpy(reinterpret_cast<std::byte*>(&result) + done, exchange_memory(), piece);
    }
    return result;
  }

  template <class T, class Op>
  FERRY_FN T reduce(int count, const T& own, const Op& op) const {
    T total = own;
    const T in_warp = own_warp().total_in_last(lanes_of(warp(), count), own, op);
    for_each_warp_total(count, in_warp, [&](int other, const T& part) {
      total = other == 0 ? part : static_cast<T>(op(total, part));
    });
    return total;
  }

  template <class T, class Op>
  FERRY_FN T inclusive_scan(T& own, const Op& op) const {
    const T in_warp = scan_warp(own, op);
    T total = in_warp;
    T before = in_warp;
    for_each_warp_total(size_, in_warp, [&](int other, const T& part) {
      if (other == warp()) before = total;
      total = other == 0 ? part : static_cast<T>(op(total, part));
    });
    own = warp() == 0 ? in_warp : static_cast<T>(op(before, in_warp));
    return total;
  }

  template <class T, class Op>
  FERRY_FN T exclusive_scan(T& own, T total, const Op& op) const {
    const T in_warp = scan_warp(own, op);
    const T below = own_warp().below(in_warp, 1);
    T before = total;
    for_each_warp_total(size_, in_warp, [&](int other, const T& part) {
      if (other == warp()) before = total;
      total = op(total, part);
    });
    own = lane() == 0 ? before : static_cast<T>(op(before, below));
    return total;
  }

 private:
  static constexpr int most_warps = 1024 / warp_lanes;

  FERRY_FN int lane() const { return static_cast<int>(static_cast<unsigned>(rank_) % warp_lanes); }
  FERRY_FN int warp() const { return static_cast<int>(static_cast<unsigned>(rank_) / warp_lanes); }

  // Returns how many of the block's first `count` threads lie in that warp, or less than one for
  // none. The first test folds for a fixed size, which leaves every warp's size a constant.
  FERRY_FN int lanes_of(int warp, int count) const {
    if (count == size_ && size_ % warp_lanes == 0) return warp_lanes;
    const int rest = count - warp * warp_lanes;
    return rest < warp_lanes ? rest : warp_lanes;
  }

  FERRY_FN warp_member<hardware_warp> own_warp() const {
    return {{lanes_of(warp(), size_), lane()}};
  }

  template <class T, class Op>
  FERRY_FN T scan_warp(const T& own, const Op& op) const {
    return own_warp().scan(lanes_of(warp(), size_), own, op);
  }

  // Lets some threads write the exchange memory, which all may then read.
  template <class Write>
  FERRY_FN void exchange(bool is_writer, const Write& write) const {
    if (*has_readers_) block_barrier();
    if (is_writer) write();
    barrier_unless_faulted();
    *has_readers_ = true;
  }

  // Calls f(warp, its last lane's value) in order, for the first `count` threads. Every thread then
  // computes the same total.
  template <class T, class F>
  FERRY_FN void for_each_warp_total(int count, const T& scanned, const F& f) const {
    const int warps = (count + warp_lanes - 1) / warp_lanes;
    if constexpr (sizeof(T) * most_warps <= exchange_bytes && alignof(T) <= 16) {
      T* const totals = reinterpret_cast<T*>(exchange_memory());
      exchange(lane() == lanes_of(warp(), count) - 1, [&] { totals[warp()] = scanned; });
      for (int other = 0; other < warps; ++other) f(other, totals[other]);
    } else {
      for (int other = 0; other < warps; ++other) {
        f(other, broadcast(scanned, other * warp_lanes + lanes_of(other, count) - 1));
      }
    }
  }

  int rank_;
  int size_;
  bool* has_readers_;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
