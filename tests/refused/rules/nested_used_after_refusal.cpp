// The errors must mention: extra is_plain
#include <ferry/ferry.hpp>
#include <vector>

class Counted {
 public:
  Counted() = default;
  Counted(const Counted& other) : count_(other.count_) {}

 private:
  int count_ = 0;
};

struct Model {
  std::vector<float> values;
#ifdef CORRECTED
  int extra;
#else
  std::vector<Counted> extra;
#endif
};
FERRY_STRUCT(Model, values, extra);

FERRY_KERNEL(twice, ferry::index_t i, auto& model) { model.values[i] *= 2; }

int main() {
  Model model{};
  auto sent = ferry::adapt(ferry::cpu_backend{}, model);
  ferry::launch(twice, sent.values.size(), sent);
  ferry::copy(model, sent);
  return static_cast<int>(ferry::to_host(sent).values.size());
}
