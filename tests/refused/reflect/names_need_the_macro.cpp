// The errors must mention: values FERRY_STRUCT
#include <ferry/ferry.hpp>
#include <vector>

struct State {
  std::vector<float> values;
};

int main() {
  auto state = ferry::adapt(ferry::cpu_backend{}, State{});
#ifdef CORRECTED
  return ferry::get<"values">(state).empty() ? 0 : 1;
#else
  return state.values.empty() ? 0 : 1;
#endif
}
