// The errors must mention: temporary variable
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
  (void)ferry::select<"values">(state);
#else
  (void)ferry::select<"values">(State{state});
#endif
}
