// The errors must mention: scale bias std::span
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

struct Model {
  std::vector<float> values;
  float& scale;
  std::reference_wrapper<float> bias;
};
FERRY_STRUCT(Model, values, scale, bias);

int main() {
  float x = 1;
  const Model model{{}, x, x};
#ifdef CORRECTED
  (void)ferry::adapt(ferry::cpu_backend{}, ferry::select<"values">(model));
#else
  (void)ferry::adapt(ferry::cpu_backend{}, model);
#endif
}
