// The errors must mention: extra FERRY_STRUCT
#include <ferry/ferry.hpp>
#include <vector>

struct Base {
  int id;
};
struct Derived : Base {
  std::vector<int> more;
};

struct Model {
  std::vector<float> values;
  Derived extra;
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
