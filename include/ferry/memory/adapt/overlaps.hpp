// Finds the ranges in a value that share memory, so that their copies can share it too.
#pragma once

#include <cstddef>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/inspect/regions.hpp>

namespace ferry::detail {

// The back end to which a value is copied. It refers to the caller's.
struct destination {
  template <class Backend>
  destination(const Backend& where, bool shares_arrays)
      : backend(&where),
        type_(shares_arrays ? &type_key<Backend> : nullptr),
        equal_([](const void* a, const void* b) {
          return *static_cast<const Backend*>(a) == *static_cast<const Backend*>(b);
        }) {}

  // Whether an array on that back end stays where it is.
  bool shares(const void* type, const void* other) const {
    return type == type_ && equal_(backend, other);
  }

  const void* backend;

 private:
  const void* type_;
  bool (*equal_)(const void*, const void*);
};

// All the bytes of some ranges that overlap. They travel once, and each range keeps its place in
// them.
struct overlap {
  const std::byte* first;
  std::size_t bytes;
  std::size_t alignment;
  std::shared_ptr<block> stays_in;  // if they are an array's that is shared
};

class overlap_table {
 public:
  // Throws, and names two fields, where the sharing cannot be kept. Borrowed ranges that touch
  // at a raw pointer count as overlapping, and with `joins_owners` so do containers.
  void fill(any_value x, const destination& target, host_copies& copies, bool joins_owners);

  bool empty() const { return found_[0].empty() && found_[1].empty(); }

  // Null if that range overlaps none. Those of plain elements are `flat`.
  const overlap* around(const void* address, std::size_t bytes, bool flat) const {
    const growable<overlap>& all = found_[flat ? 1 : 0];
    for (std::size_t low = 0, high = all.size(); low < high;) {
      const overlap& middle = all[(low + high) / 2];
      const std::size_t offset = to_uintptr(address) - to_uintptr(middle.first);
      if (offset < middle.bytes) return bytes <= middle.bytes - offset ? &middle : nullptr;
      to_uintptr(address) < to_uintptr(middle.first) ? high = (low + high) / 2
                                                     : low = (low + high) / 2 + 1;
    }
    return nullptr;
  }

 private:
  growable<overlap> found_[2];  // in the order of their addresses
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/overlaps_impl.hpp>
#endif
