// A user's program. It exits with 0 if its kernel ran, and OpenMP came with Ferry.
#include <ferry/ferry.hpp>
#include <vector>

// g++ always has OpenMP, and a user's clang may not.
#if !defined(_OPENMP) && !defined(__clang__)
#error "The package did not turn OpenMP on."
#endif

#if FERRY_VERSION < 200
#error "The headers do not give their version."
#endif

struct Samples {
  std::vector<int> values;
  int gain;
};
FERRY_STRUCT(Samples, values, gain);

FERRY_KERNEL(amplify, ferry::index_t i, auto& samples) { samples.values[i] *= samples.gain; }

int main() {
  Samples samples{{1, 2, 3}, 2};
  ferry::launch(amplify, 3, samples);
#if defined(FERRY_NO_CHECKED)
  int backends = 0;
  ferry::for_each_backend([&](auto /*backend*/) { ++backends; });
  if (backends != 1) return 1;
#endif
  return samples.values == std::vector{2, 4, 6} ? 0 : 1;
}
