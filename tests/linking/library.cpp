// A shared library with hidden visibility.
#include "shared.hpp"

checked_ints sevens() {
  checked_ints a = ferry::zeros<int>(ferry::checked_backend{}, 4);
  ferry::launch(add, 4, a, 7);
  return a;
}

void fail_in_library() { (void)ferry::zeros<int>(ferry::cpu_backend{}, 4).slice(3, 2); }

int not_zero(int x) noexcept {
  FERRY_ASSERT(x != 0);
  return x;
}
