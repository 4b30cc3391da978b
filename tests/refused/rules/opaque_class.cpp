// The errors must mention: extra ferry_adapt
#include <ferry/ferry.hpp>
#include <vector>

class Secret {
  std::vector<int> state_;
};

struct Model {
  std::vector<float> values;
  Secret extra;
};
FERRY_STRUCT(Model, values, extra);

int main() {
  const Model model{};
#ifdef CORRECTED
  (void)ferry::adapt(ferry::cpu_backend{}, ferry::select<"values">(model));
#else
  (void)ferry::adapt(ferry::cpu_backend{}, model);
#endif
}
