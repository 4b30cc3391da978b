// The errors must mention: Cache mutable inout
#include <ferry/ferry.hpp>

struct Cache {
  double scale;
  mutable int hits;
};
FERRY_KERNEL(look, ferry::index_t, const Cache& cache) { cache.hits = 1; }

int main() {
  Cache cache{};
#ifdef CORRECTED
  ferry::launch(ferry::cpu_backend{}, look, 1, ferry::inout(cache));
#else
  ferry::launch(ferry::cpu_backend{}, look, 1, cache);
#endif
}
