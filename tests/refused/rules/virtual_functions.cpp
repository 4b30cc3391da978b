// The errors must mention: extra virtual std::variant
#include <ferry/ferry.hpp>
#include <memory>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
};

struct Model {
  std::vector<float> values;
  std::unique_ptr<Shape> extra;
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
