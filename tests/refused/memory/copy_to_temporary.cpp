// The errors must mention: temporary to_host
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
  State other{};
  ferry::copy(other, state);
#else
  ferry::copy(State{}, state);
#endif
}
