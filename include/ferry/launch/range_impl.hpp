// Words the errors for a range or a group that cannot be launched.
#pragma once

#include <ferry/launch/range.hpp>

namespace ferry::detail {

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void refuse_launch(std::string_view kernel,
                                                           text_pieces cause) {
  throw invalid_launch(join({"kernel ", kernel, ": ", join(cause)}));
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void refuse_group(std::string_view kernel, index_t items,
                                                          index_t local_bytes,
                                                          const std::string& backend,
                                                          group_limits limits) {
  if (items < 1 || items > limits.items) {
    refuse_launch(kernel, {"a group of ", items, " items is impossible; the limit on ", backend,
                           " is ", limits.items});
  }
  refuse_launch(kernel, {local_bytes, " bytes of local memory are too many; the limit on ", backend,
                         " is ", limits.local_bytes});
}

}  // namespace ferry::detail
