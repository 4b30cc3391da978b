// What dlpack_test.py calls through ctypes.
#include <complex>
#include <ferry/interop/dlpack.hpp>
#include <ferry/launch/launch.hpp>
#include <string>

namespace {

constexpr ferry::cpu_backend cpu;
ferry::array<double, ferry::cpu_backend, 2> held;

FERRY_KERNEL(negate, ferry::index_t i, auto& numbers) { numbers[i] = -numbers[i]; }

template <class T>
DLManagedTensor* counting() {
  auto numbers = ferry::allocate<T>(cpu, 2, 3);
  for (int i = 0; i < 6; ++i) numbers[i] = static_cast<T>(static_cast<float>(i));
  return ferry::to_dlpack(numbers);
}

}  // namespace

extern "C" {

DLManagedTensor* export_float32() { return counting<float>(); }
DLManagedTensor* export_int64() { return counting<std::int64_t>(); }
DLManagedTensor* export_uint8() { return counting<std::uint8_t>(); }
DLManagedTensor* export_complex128() { return counting<std::complex<double>>(); }
std::int64_t live_bytes() { return ferry::stats(cpu).live_bytes; }

// Gives the error's message, or null.
const char* hold(DLManagedTensor* tensor) {
  static std::string message;
  try {
    held = ferry::from_dlpack<double, 2>(cpu, tensor);
    return nullptr;
  } catch (const ferry::error& error) {
    message = error.what();
    return message.c_str();
  }
}

void negate_held() { ferry::launch(negate, held.size(), held); }
void let_go() { held = {}; }
}
