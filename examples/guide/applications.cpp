// A solver that keeps its state on a back end which is chosen by name.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <string>
#include <utility>
#include <vector>

struct Wire {
  std::vector<float> now, next;
};
FERRY_STRUCT(Wire, now, next);

FERRY_KERNEL(smooth, ferry::index_t i, auto& wire) {
  wire.next[i] = (wire.now[i - 1] + 2 * wire.now[i] + wire.now[i + 1]) / 4;
}

class Solver {
 public:
  Solver(const std::string& device, const Wire& start)
      : wire_(ferry::adapt(ferry::any_backend(device), start)) {}

  void step() {
    ferry::launch(smooth, ferry::between(1, wire_.now.size() - 1), wire_);
    std::swap(wire_.now, wire_.next);  // swaps two handles
  }
  Wire result() const { return ferry::to_host(wire_); }

 private:
  ferry::adapted_t<Wire, ferry::any_backend> wire_;
};

int main() {
  Solver solver("auto", {{0, 0, 16, 0, 0}, std::vector<float>(5)});
  for (int step = 0; step < 2; ++step) solver.step();
  const float middle = solver.result().now[2];
  std::printf("middle: %g\n", middle);
  return middle == 6 ? 0 : 1;
}
