// Fuses products with the sums that use them, as ptxas does, if FERRY_EMULATOR_FUSE is set.
#pragma once

#include <map>

#include "statement.hpp"

namespace ptx {

// It sees a function's instructions in order, and looks no further back than the last label. Only
// those that name no rounding may be fused.
class product_fuser {
 public:
  // The handler for a product, or for a sum of one; else null. It may add to the `registers`.
  handler fuse(statement& it, u32& registers);
  void forget_all() { factors_.clear(); }

 private:
  // From a product's register to the first of two that keep its factors.
  std::map<u32, u32> factors_;
};

}  // namespace ptx
