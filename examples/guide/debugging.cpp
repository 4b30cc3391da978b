// Shows the checked back end's report of a race.
#include <cstdio>
#include <ferry/ferry.hpp>

FERRY_KERNEL(add_up, ferry::index_t i, auto& total) { total[0] += i + 1; }  // a race

int main() {
  const ferry::checked_backend backend;
  auto total = ferry::zeros<ferry::index_t>(backend, 1);
  try {
    ferry::launch(add_up, 100, total);
    ferry::synchronize(backend);
  } catch (const ferry::kernel_fault& fault) {
    std::puts(fault.what());
    return 0;
  }
  return 1;
}
