#include "fusion.hpp"

#include <cmath>
#include <cstdlib>

namespace ptx {
namespace {

template <class T>
const instruction* multiply_and_keep(const instruction& self, thread& in) {
  const T a = in.get<T>(self.operands[1]);
  const T b = in.get<T>(self.operands[2]);
  in.set(self.operands[0], a * b);
  in.set(self.operands[3], a);
  in.set(self.operands[4], b);
  return &self + 1;
}

template <class T>
handler multiply_and_add(const statement& it) {
  return it.computes([](T a, T b, T c, bool negates_product, bool negates_other) {
    return std::fma(negates_product ? -a : a, b, negates_other ? -c : c);
  });
}

}  // namespace

handler product_fuser::fuse(statement& it, u32& registers) {
  static const bool is_wanted = std::getenv("FERRY_EMULATOR_FUSE") != nullptr;
  if (!is_wanted || it.operands.empty()) return nullptr;
  const bool may_fuse =
      it.modifiers.size() == 1 && it.has_float_type() && it.made.guard.slot == zero_slot;
  const bool is_double = may_fuse && it.modifiers[0] == "f64";
  const bool subtracts = it.opcode == "sub";
  handler found = nullptr;
  for (std::size_t side = 1; may_fuse && (subtracts || it.opcode == "add") && side <= 2; ++side) {
    const auto product = factors_.find(it.operands[side].slot);
    if (product == factors_.end()) continue;
    it.operands = {it.operands[0], {product->second}, {product->second + 1}, it.operands[3 - side]};
    it.append(subtracts && side == 2);
    it.append(subtracts && side == 1);
    found = is_double ? multiply_and_add<double>(it) : multiply_and_add<float>(it);
    break;
  }
  // A store's first operand is an address, which is no product.
  for (std::size_t i = 0; i < it.first_width; ++i) factors_.erase(it.operands[i].slot);
  if (may_fuse && it.opcode == "mul") {
    factors_[it.operands[0].slot] = registers;
    it.operands.push_back({registers++});
    it.operands.push_back({registers++});
    found = is_double ? multiply_and_keep<double> : multiply_and_keep<float>;
  }
  if (found != nullptr) it.modifiers.clear();
  return found;
}

}  // namespace ptx
