// The errors must mention: extra std::function select
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

struct Model {
  std::vector<float> values;
  std::function<void()> extra;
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
