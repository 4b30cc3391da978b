// Finds the ranges in a value that share memory, so that their copies can share it too.
#pragma once

#include <cstddef>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/regions.hpp>

namespace ferry::detail {

// A reference to the back end to which a value is copied, with its type erased.
struct destination {
  template <class Backend>
  destination(const Backend& where, bool shares_arrays)
      : backend(&where),
        type_(shares_arrays ? &type_key<Backend> : nullptr),
        equal_([](const void* a, const void* b) {
          return *static_cast<const Backend*>(a) == *static_cast<const Backend*>(b);
        }) {}

  // Whether an array on `other`, a back end with the type_key `type`, is shared and not copied.
  bool shares(const void* type, const void* other) const {
    return type == type_ && equal_(backend, other);
  }

  const void* backend;

 private:
  const void* type_;
  bool (*equal_)(const void*, const void*);
};

// The union of some ranges that overlap. It is copied once, and each range keeps its offset in it.
struct overlap {
  const std::byte* first;
  std::size_t bytes;
  std::size_t alignment;
  std::shared_ptr<block> stays_in;  // set if the bytes belong to an array that is not copied
};

class overlap_table {
 public:
  // Finds the overlaps in x. Throws, naming two fields, if their sharing cannot be kept. Borrowed
  // ranges that touch at a raw pointer count too, and with `joins_owners` so do containers.
  void fill(any_value x, const destination& target, host_copies& copies, bool joins_owners);

  bool empty() const { return found_[0].empty() && found_[1].empty(); }

  // The overlap that holds those bytes, or null. `flat` says that the elements are plain.
  const overlap* around(const void* address, std::size_t bytes, bool flat) const {
    const overlap* const last =
        last_at_or_before<&overlap::first>(found_[flat ? 1 : 0], to_uintptr(address));
    if (last == nullptr) return nullptr;
    const std::size_t offset = to_uintptr(address) - to_uintptr(last->first);
    return offset < last->bytes && bytes <= last->bytes - offset ? last : nullptr;
  }

 private:
  growable<overlap> found_[2];  // nested and flat ones, each sorted by address
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/overlaps_impl.hpp>
#endif
