// The errors must mention: lambda argument
#include <ferry/ferry.hpp>

int main() {
  auto values = ferry::zeros<int>(ferry::cpu_backend{}, 1);
#ifdef CORRECTED
  ferry::launch([](ferry::index_t, auto&) {}, 1, values);
#else
  ferry::launch(ferry::cpu_backend{}, [values](ferry::index_t) {}, 1);
#endif
}
