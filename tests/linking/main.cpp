// One program of files that were built in different ways.
#include <algorithm>

#include "../scenarios/expect.hpp"
#include "shared.hpp"

FERRY_KERNEL(init, ferry::index_t i, auto& a) { a[i] = 1; }
FERRY_KERNEL(call_library, ferry::index_t i, auto& a) { a[i] = not_zero(a[i]); }

template <class Error, class F>
bool throws(const F& f) {
  try {
    f();
  } catch (const Error&) {
    return true;
  }
  return false;
}

int main() {
  std::vector<float> own(8);
  ferry::launch(init, 8, own);
  EXPECT(own[0] == 1 && first_after_plain_init() == 300 && first_after_device_init() == 20);

  cpu_ints counts = counted_once(1000);
  ferry::launch(add, 1000, counts, 1);
  EXPECT(std::count(counts.begin(), counts.end(), 2) == 1000);
  EXPECT(count_plain_backends() == 1 && ferry::devices().size() == 2);

  checked_ints a = sevens();
  add_in_device_file(a, 10);
  ferry::launch(add, 4, a, 100);
  EXPECT(ferry::to_host(a) == std::vector(4, 117));
  EXPECT(ferry::stats(a.backend()).launches >= 3);

  EXPECT(throws<ferry::shape_mismatch>(fail_in_library));
  ferry::for_each_backend([](auto backend) {
    EXPECT(throws<ferry::kernel_fault>([&] {
      ferry::launch(call_library, 100, ferry::zeros<int>(backend, 100));
      ferry::synchronize(backend);
    }));
  });
}
