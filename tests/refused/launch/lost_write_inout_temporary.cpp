// The errors must mention: inout variable
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

FERRY_KERNEL(finish, ferry::index_t, auto& state) { state.steps = 1; }

int main() {
  State state{};
#ifdef CORRECTED
  ferry::launch(finish, 1, ferry::inout(state));
#else
  ferry::launch(finish, 1, ferry::inout(State{state}));
#endif
}
