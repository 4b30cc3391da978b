// A queued launch with its types erased, so that all the checking is compiled once, not per kernel.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/compiler/padding.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/text.hpp>
#include <ferry/core/util/type_descriptor.hpp>
#include <string>
#include <string_view>

namespace ferry::detail::checked {

using byte = unsigned char;

struct capture_list {
  const void* bytes = nullptr;
  std::size_t size = 0;
  const byte* mask = nullptr;  // 0 for each byte of padding, else 0xff; null if that is not known
};

// Returns the bytes of a lambda or class. An aggregate's fields were checked at compile time.
template <class F>
capture_list captures_of([[maybe_unused]] const F& f) {
  if constexpr (!std::is_aggregate_v<F> && alignof(F) >= alignof(void*) && !is_device_lambda<F>) {
    return {&f, sizeof(F), value_mask_of<F>()};
  } else {
    return {};
  }
}

inline constexpr const char* captures_host_memory =
    "it captures a view, pointer or reference to host memory, which a GPU cannot reach. Capture by "
    "value, and move arrays with ferry::adapt";

// Bytes in an object image that no kernel may use: around an array, or in a skipped field. A
// redzone of zero bytes only marks where a skipped field holds an address.
struct redzone {
  std::size_t offset;  // from the start of its block
  std::size_t bytes;
  std::string_view skipped;
};

class heap;
class runner;
struct argument;

// The interface to image_checks, which watches object images as their containers report nothing.
// Virtual functions would have that code compiled even in files that pack no class.
struct image_watch {
  enum event { start_run, start_item, end_item, end_run, crash, end };

  // Returns false after a fault. The event `end` destroys the watch.
  bool (*notify)(image_watch& self, event what);
  // Describes a use of that byte, or returns "" if it lies in no redzone.
  std::string (*name_redzone)(const image_watch& self, const void* address);
};
using watch_maker = image_watch* (*)(runner&, const growable<argument>&, heap&);

// One argument of a launch. The kernel object itself is argument 0.
struct argument {
  int number;
  const void* object;
  const type_descriptor* type;
  // A view of local memory exists only while a group runs, so a copy of it is kept here.
  alignas(index_t) byte copy[64];
  watch_maker watch = nullptr;  // set if the argument reaches an object image

  const void* address() const { return object != nullptr ? object : copy; }
};

// The position of the element with this row-major rank: "3", or "(1, 2)" in several dimensions.
FERRY_DETAIL_RARE inline std::string position_text(const index_t* extents, std::size_t dimensions,
                                                   index_t rank, const index_t* first = nullptr) {
  std::string rest;
  for (std::size_t d = dimensions; d-- > 1; rank /= extents[d]) {
    rest = join({", ", rank % extents[d] + (first != nullptr ? first[d] : 0), rest});
  }
  if (first != nullptr) rank += first[0];
  return dimensions > 1 ? join({"(", rank, rest, ")"}) : join({rank});
}

// A unit is what runs independently of all others: an item, or in a launch of groups a group.
class launch {
 public:
  launch() = default;
  launch(const launch&) = delete;
  launch& operator=(const launch&) = delete;
  virtual ~launch() = default;

  virtual void run(index_t unit, std::byte* local) const = 0;
  virtual void list_arguments(growable<argument>& list, std::byte* local) const = 0;

  bool has_groups() const { return !group_shape.empty(); }

  // `rank` is the item's within its group, or negative for the code between the loops over items.
  FERRY_DETAIL_RARE std::string describe(index_t unit, index_t rank) const {
    const std::string place = position_text(shape.begin(), shape.size(), unit, first_unit);
    if (!has_groups()) return join({"item ", place});
    if (rank < 0) return join({"group ", place});
    return join(
        {"group ", place, ", item ", position_text(group_shape.begin(), group_shape.size(), rank)});
  }

  std::string_view name = "(unnamed)";
  growable<index_t> shape;              // the extents of the range of units
  const index_t* first_unit = nullptr;  // set if the range does not start at zero
  growable<index_t> group_shape;
  index_t units = 0;
  index_t group_size = 1;
  bool is_on_lanes = false;
  mutable bool runs_in_packs = false;  // neighbouring items run together, as they do on the CPU
  std::size_t local_bytes = 0;
  const void* job = nullptr;
  std::size_t job_bytes = 0;
  // queue::submit sets these two at once, while the host memory still exists.
  bool captures_host_memory = false;
  const void* hides_host_memory = nullptr;  // the part of an argument that points to the host
};

}  // namespace ferry::detail::checked
