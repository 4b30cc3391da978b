// A DLL that starts Ferry's threads.
#include <ferry/ferry.hpp>

FERRY_KERNEL(number, ferry::index_t i, auto& values) { values[i] = static_cast<int>(i); }

extern "C" int last_number(int count) {
  auto values = ferry::allocate<int>(ferry::cpu_backend{}, count);
  ferry::launch(number, count, values);
  return ferry::to_host(values).back();
}
