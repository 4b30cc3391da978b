// Records the arguments and the shape of a queued launch.
#pragma once

#include <ferry/backends/checked/jobs.hpp>

namespace ferry::detail::checked {

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void add_argument(growable<argument>& list, int number,
                                                          const void* object,
                                                          const type_descriptor& type,
                                                          bool is_stable) {
  list.push_back({number, is_stable ? object : nullptr, &type, {}});
  if (!is_stable) std::memcpy(list.back().copy, object, type.size);
}

FERRY_DETAIL_COMPILED void set_shape(launch& work, index_t count) {
  work.shape.push_back(count);
  work.units = count;
}

}  // namespace ferry::detail::checked
