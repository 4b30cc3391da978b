// The errors must mention: extra operator<
#include <ferry/ferry.hpp>
#include <map>
#include <vector>

struct Model {
  std::vector<float> values;
  std::map<std::vector<int>, int> extra;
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
