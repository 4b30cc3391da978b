// Adds the kernel's name to a fault that it raised on the CPU.
#pragma once

#include <ferry/launch/binding.hpp>

namespace ferry::detail {

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void throw_in_kernel(std::string_view name,
                                                             const kernel_fault& fault) {
  throw kernel_fault(
      join({"kernel ", name, ": ", fault.what() + std::string_view("ferry: ").size()}));
}

}  // namespace ferry::detail
