// The errors must mention: finish
#include <ferry/ferry.hpp>
#include <utility>
#include <vector>

struct State {
  std::vector<float> values;
  int steps;
};
FERRY_STRUCT(State, values, steps);

FERRY_KERNEL(finish, ferry::index_t, auto& states) { states[0].values[0] = 1; }

int main() {
  auto states = ferry::adapt(ferry::cpu_backend{}, std::vector<State>{});
#ifdef CORRECTED
  ferry::launch(finish, 0, states);
#else
  ferry::launch(finish, 0, std::as_const(states));
#endif
}
