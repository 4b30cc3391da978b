// The errors must mention: structure
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

int main() {
  State state{};
#ifdef CORRECTED
  ferry::copy(state.values, std::vector<float>{});
#else
  ferry::copy(state, std::vector<float>{});
#endif
}
