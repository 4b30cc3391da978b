// Scans and broadcasts over a block: shuffles within each warp, shared memory between warps.
// Values may have any size, and operands keep their order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/gpu/vendor.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// One thread's part in operations that every thread of its block calls.
class block_member {
 public:
  FERRY_FN block_member(int rank, int size) : rank_(rank), size_(size) {}

  FERRY_FN void barrier() const { block_barrier(); }
  // Also ends the block if one of its threads has faulted, as that thread's values are missing.
  FERRY_FN void barrier_unless_faulted() const { end_block_unless_whole(size_); }

  template <class T>
  FERRY_FN T broadcast(const T& own, int source) const {
    T result = own;
    for (std::size_t done = 0; done < sizeof(T); done += exchange_bytes) {
      const std::size_t piece =
          sizeof(T) - done < exchange_bytes ? sizeof(T) - done : exchange_bytes;
      block_barrier();  // wait for earlier readers of the exchange memory
      if (rank_ == source) {
        memcpy(exchange_memory(), reinterpret_cast<const std::byte*>(&own) + done, piece);
      }
      barrier_unless_faulted();
      memcpy(reinterpret_cast<std::byte*>(&result) + done, exchange_memory(), piece);
    }
    return result;
  }

  template <class T, class Op>
  FERRY_FN T reduce(const T& own, const Op& op) const {
    T total = own;
    for_each_warp_total(scan_warp(own, op), [&](int other, const T& part) {
      total = other == 0 ? part : static_cast<T>(op(total, part));
    });
    return total;
  }

  template <class T, class Op>
  FERRY_FN T inclusive_scan(T& own, const Op& op) const {
    const T in_warp = scan_warp(own, op);
    T total = in_warp;
    T before = in_warp;
    for_each_warp_total(in_warp, [&](int other, const T& part) {
      if (other == warp()) before = total;
      total = other == 0 ? part : static_cast<T>(op(total, part));
    });
    own = warp() == 0 ? in_warp : static_cast<T>(op(before, in_warp));
    return total;
  }

  template <class T, class Op>
  FERRY_FN T exclusive_scan(T& own, T total, const Op& op) const {
    const T in_warp = scan_warp(own, op);
    const T below = from_below(in_warp, 1);
    T before = total;
    for_each_warp_total(in_warp, [&](int other, const T& part) {
      if (other == warp()) before = total;
      total = op(total, part);
    });
    own = lane() == 0 ? before : static_cast<T>(op(before, below));
    return total;
  }

 private:
  static constexpr int most_warps = 1024 / warp_lanes;

  FERRY_FN int lane() const { return rank_ % warp_lanes; }
  FERRY_FN int warp() const { return rank_ / warp_lanes; }
  FERRY_FN int warps() const { return (size_ + warp_lanes - 1) / warp_lanes; }
  // The last warp may be partial.
  FERRY_FN int lanes_of(int warp) const {
    const int rest = size_ - warp * warp_lanes;
    return rest < warp_lanes ? rest : warp_lanes;
  }

  template <class T>
  FERRY_FN T from_below(T value, int distance) const {
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (std::uint32_t& word : words) word = word_from_below(word, distance, lanes_of(warp()));
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }

  template <class T, class Op>
  FERRY_FN T scan_warp(T value, const Op& op) const {
    for (int distance = 1; distance < warp_lanes; distance *= 2) {
      const T below = from_below(value, distance);
      if (lane() >= distance) value = op(below, value);
    }
    return value;
  }

  // Calls f(warp, its last lane's value) in order. Every thread then computes the same total.
  template <class T, class F>
  FERRY_FN void for_each_warp_total(const T& scanned, const F& f) const {
    if constexpr (sizeof(T) * most_warps <= exchange_bytes && alignof(T) <= 16) {
      T* const totals = reinterpret_cast<T*>(exchange_memory());
      block_barrier();  // wait for earlier readers of the exchange memory
      if (lane() == lanes_of(warp()) - 1) totals[warp()] = scanned;
      barrier_unless_faulted();
      for (int other = 0; other < warps(); ++other) f(other, totals[other]);
    } else {
      for (int other = 0; other < warps(); ++other) {
        f(other, broadcast(scanned, other * warp_lanes + lanes_of(other) - 1));
      }
    }
  }

  int rank_;
  int size_;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
