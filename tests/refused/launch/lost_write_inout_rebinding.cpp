// The errors must mention: finish
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

FERRY_KERNEL(finish, ferry::index_t, auto& state) { state.values = state.values.slice(0, 0); }

int main() {
#ifdef CORRECTED
  ferry::box state{ferry::cpu_backend{}, State{}};
  ferry::launch(finish, 1, state);
#else
  State state{};
  ferry::launch(finish, 1, ferry::inout(state));
#endif
}
