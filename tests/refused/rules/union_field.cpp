// The errors must mention: operand std::variant is_plain
#include <ferry/ferry.hpp>
#include <variant>

#ifdef CORRECTED
using Operand = std::variant<double, long>;
#else
union Operand {
  double real;
  long whole;
};
#endif

struct Step {
  Operand operand;
};
FERRY_STRUCT(Step, operand);

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Step{}); }
