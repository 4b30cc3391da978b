// The errors must mention: values steps spelling
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

int main() {
  const State state{};
#ifdef CORRECTED
  return ferry::get<"steps">(state);
#else
  return ferry::get<"step">(state);
#endif
}
