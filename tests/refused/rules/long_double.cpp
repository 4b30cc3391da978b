// The errors must mention: extra long_double
#include <ferry/ferry.hpp>
#include <vector>

struct Model {
  std::vector<float> values;
  std::vector<long double> extra;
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
