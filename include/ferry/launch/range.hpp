// What a launch may be given as its range, and the checks on it.
#pragma once

#include <concepts>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/types/range.hpp>
#include <string>
#include <string_view>
#include <type_traits>

namespace ferry {

/// Hints for one launch. They change its speed, never its result.
struct launch_settings {
  /// Items in a GPU's block, or that a CPU thread takes at a time if `dynamic`. 0 is the default.
  index_t group_size = 0;
  /// CPU threads take work as they come free, which suits items of uneven cost.
  bool dynamic = false;
};

namespace detail {

template <class Range>
struct range_with_settings {
  Range range;
  run_settings settings;
};

template <class Range>
range_with_settings<Range> with_default_settings(const Range& range) {
  return {range, {}};
}
template <class Range>
range_with_settings<Range> with_default_settings(const range_with_settings<Range>& range) {
  return range;
}

[[noreturn]] void refuse_launch(std::string_view kernel, text_pieces cause);

template <std::size_t N>
void check_extents(std::string_view kernel, const char* what, const std::array<index_t, N>& shape) {
  const auto refuse = [&](const char* fault) {
    refuse_launch(kernel, {what, " of ", shape_text(shape), " items is ", fault});
  };
  bool empty = false;
  for (const index_t extent : shape) {
    if (extent < 0) refuse("negative");
    empty = empty || extent == 0;
  }
  index_t product = 1;
  for (const index_t extent : shape) {
    if (!empty && __builtin_mul_overflow(product, extent, &product)) refuse("too large");
  }
}

// Unlike `size() == 0`, this cannot overflow before it meets the zero extent.
template <int N>
bool is_empty(const range<N>& items) {
  for (const index_t extent : items.extents()) {
    if (extent == 0) return true;
  }
  return false;
}

// Each checked_range throws invalid_launch, or returns an index_t, a range<N> or groups.
template <std::integral Count>
index_t checked_range(std::string_view kernel, Count count) {
  if (static_cast<index_t>(count) < 0) {
    refuse_launch(kernel, {"a range of ", count, " items is ",
                           std::is_signed_v<Count> ? "negative" : "too large"});
  }
  return static_cast<index_t>(count);
}

template <int N>
range<N> checked_range(std::string_view kernel, const range<N>& items) {
  check_extents(kernel, "a range", items.extents());
  return items;
}

template <int N, index_t... Fixed>
groups<N, Fixed...> checked_range(std::string_view kernel, const groups<N, Fixed...>& shape) {
  check_extents(kernel, "a range", shape.items().extents());
  check_extents(kernel, "a group", shape.group_size().extents());
  if (is_empty(shape.group_size()))
    refuse_launch(kernel, {"a group needs at least 1 item along each dimension"});
  for (int d = 0; d < N; ++d) {
    // The padding needs positions too.
    if (shape.items().extent(d) > INT64_MAX - shape.group_size().extent(d)) {
      refuse_launch(kernel,
                    {"a range of ", shape_text(shape.items().extents()), " items is too large"});
    }
  }
  return shape;
}

[[noreturn]] void refuse_group(std::string_view kernel, index_t items, index_t local_bytes,
                               const std::string& backend, group_limits limits);

template <class Backend>
[[gnu::noinline]] void check_group(const Backend& backend, std::string_view kernel, index_t items,
                                   index_t local_bytes) {
  const group_limits limits = driver<Backend>{backend}.limits();
  if (items >= 1 && items <= limits.items && local_bytes <= limits.local_bytes) return;
  refuse_group(kernel, items, local_bytes, backend.name(), limits);
}

}  // namespace detail

/// A range with settings: `launch(kernel, with_settings(n, {.dynamic = true}), ...)`.
template <class Range>
[[nodiscard]] detail::range_with_settings<Range> with_settings(const Range& range,
                                                               launch_settings settings) {
  return {range, {settings.group_size, settings.dynamic}};
}

}  // namespace ferry

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/launch/range_impl.hpp>
#endif
