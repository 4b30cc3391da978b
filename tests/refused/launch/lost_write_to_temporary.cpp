// The errors must mention: finish
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

FERRY_KERNEL(finish, ferry::index_t, auto& state) { state.values[0] = 1; }

int main() {
  State state{};
#ifdef CORRECTED
  ferry::launch(finish, 0, state);
#else
  ferry::launch(finish, 0, State{state});
#endif
}
