// The errors must mention: samples copy
#include <ferry/ferry.hpp>
#include <span>

struct Signal {
  std::span<float> samples;
};

int main() {
  Signal signal;
  auto adapted = ferry::adapt(ferry::cpu_backend{}, signal);
#ifdef CORRECTED
  ferry::copy(signal, adapted);
#else
  (void)ferry::to_host(adapted);
#endif
}
