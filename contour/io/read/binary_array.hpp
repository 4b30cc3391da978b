// The binary arrays of VTK's XML formats: raw or base64, and plain or compressed in blocks.
#pragma once

#include <optional>
#include <string_view>

#include "io/model/column.hpp"

namespace ferry::contour::detail {

enum class compression { none, zlib, lz4, lzma };

struct binary_layout {
  compression codec = compression::none;
  number_type header = number_type::uint32;
  bool swap = false;
  bool base64 = false;
};

/// Decodes the array at the front of `bytes` to `wanted`, and removes it from `bytes`. Throws
/// before allocating unless it has `count` values, and `bytes` could hold them. Surplus values are
/// left out, and `found` gets the number that the array holds.
column take_binary_array(std::string_view& bytes, const binary_layout& layout, count_t count,
                         number_type stored, number_type wanted, count_t& found);

/// Whether the header at the front of `bytes` says that the array has no values.
bool is_empty_array(std::string_view bytes, const binary_layout& layout);

}  // namespace ferry::contour::detail
