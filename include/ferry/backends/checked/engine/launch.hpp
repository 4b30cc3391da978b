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

// A lambda is no aggregate. What an aggregate holds was checked when the launch was compiled.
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

// Bytes in an image that no kernel may use: around an array, or for a skipped field. One of no
// bytes only names an address in a skipped field.
struct redzone {
  std::size_t offset;  // in its block
  std::size_t bytes;
  std::string_view skipped;
};

class heap;
class runner;
struct argument;

// The containers in an image report nothing, so it is watched from outside. With virtual functions
// the watching would be compiled also in files that have no class.
struct image_watch {
  enum event { start_run, start_item, end_item, end_run, crash, end };

  // False after a fault. `end` destroys it.
  bool (*tell)(image_watch& self, event what);
  // What a use of that byte is, or nothing if it is in no fence.
  std::string (*name_redzone)(const image_watch& self, const void* address);
};
using watch_maker = image_watch* (*)(runner&, const growable<argument>&, heap&);

// A kernel is argument 0.
struct argument {
  int number;
  const void* object;
  const type_descriptor* type;
  // A view of local memory exists only while a group runs, so it is kept here.
  alignas(index_t) byte copy[64];
  watch_maker watch = nullptr;  // if it reaches an image

  const void* address() const { return object != nullptr ? object : copy; }
};

// Of the element with this rank in row-major order: "3", or "(1, 2)" in several dimensions.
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
  growable<index_t> shape;              // of the units
  const index_t* first_unit = nullptr;  // where the range does not start at zero
  growable<index_t> group_shape;
  index_t units = 0;
  index_t group_size = 1;
  std::size_t local_bytes = 0;
  const void* job = nullptr;
  std::size_t job_bytes = 0;
  // What was found at the time of the launch.
  bool captures_host_memory = false;
  const void* hides_host_memory = nullptr;  // a part of an argument
};

}  // namespace ferry::detail::checked
