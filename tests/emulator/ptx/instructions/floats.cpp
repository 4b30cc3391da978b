// Floating-point arithmetic. An approximate instruction gets the nearest value, which is within
// its bounds.
#include <cmath>
#include <functional>

#include "rounding.hpp"

namespace ptx {
namespace {

template <class T, class F>
handler unary(statement& it, F /*stateless*/) {
  return it.computes([](T a, u32 mode) { return rounded(mode, F{}, a); });
}

template <class T, class F>
handler binary(statement& it, F /*stateless*/) {
  return it.computes([](T a, T b, u32 mode) { return rounded(mode, F{}, a, b); });
}

// A NaN loses to a number, and -0 is less than +0.
template <class T>
T smaller(T a, T b) {
  return std::isnan(a) || b < a || (b == a && std::signbit(b)) ? b : a;
}

// The coarse forms for doubles read and write the upper word alone.
double upper_word(double value) {
  return std::bit_cast<double>(std::bit_cast<u64>(flushed(value)) & ~u64{UINT32_MAX});
}

template <class T>
handler decode_test(statement& it) {
  constexpr int finite = 1 << FP_ZERO | 1 << FP_SUBNORMAL | 1 << FP_NORMAL;
  // PTX counts zero as normal.
  constexpr int classes[] = {finite,      1 << FP_INFINITE,  finite | 1 << FP_INFINITE,
                             1 << FP_NAN, 1 << FP_SUBNORMAL, 1 << FP_NORMAL | 1 << FP_ZERO};
  const int test =
      it.take_one_of({"finite", "infinite", "number", "notanumber", "subnormal", "normal"});
  if (test < 0) it.unknown();
  it.append(classes[test]);
  return it.computes([](T a, int wanted) { return (wanted >> std::fpclassify(a) & 1) != 0; });
}

template <class T>
handler decode_approximation(statement& it, u32 mode) {
  const std::string_view name = it.opcode;
  if constexpr (std::is_same_v<T, double>) {
    if ((mode & flushes) != 0 && name == "rcp") {
      return unary<T>(it, [](T a) { return upper_word(1 / upper_word(a)); });
    }
    if ((mode & flushes) != 0 && name == "rsqrt") {
      return unary<T>(it, [](T a) { return upper_word(1 / std::sqrt(upper_word(a))); });
    }
  }
  if (name == "div") return binary<T>(it, std::divides<T>{});
  if (name == "rcp") return unary<T>(it, [](T a) { return 1 / a; });
  if (name == "sqrt") return unary<T>(it, [](T a) { return std::sqrt(a); });
  if (name == "rsqrt") return unary<T>(it, [](T a) { return T(1 / std::sqrt(double{a})); });
  if (name == "sin") return unary<T>(it, [](T a) { return T(std::sin(double{a})); });
  if (name == "cos") return unary<T>(it, [](T a) { return T(std::cos(double{a})); });
  if (name == "lg2") return unary<T>(it, [](T a) { return T(std::log2(double{a})); });
  if (name == "ex2") return unary<T>(it, [](T a) { return T(std::exp2(double{a})); });
  if (name == "tanh") return unary<T>(it, [](T a) { return T(std::tanh(double{a})); });
  return nullptr;
}

template <class T>
handler decode_as(statement& it) {
  const std::string_view name = it.opcode;
  if (name == "testp") return decode_test<T>(it);
  if (name == "copysign")
    return it.computes([](T sign, T size) { return std::copysign(size, sign); });
  const u32 mode = take_float_mode(it);
  it.append(mode);
  if (name == "neg") return it.computes([](T a, u32 mode) { return -flushed_if(mode, a); });
  if (name == "abs")
    return it.computes([](T a, u32 mode) { return std::abs(flushed_if(mode, a)); });
  if (it.take_one_of({"approx", "full"}) >= 0) return decode_approximation<T>(it, mode);
  if (name == "add") return binary<T>(it, std::plus<T>{});
  if (name == "sub") return binary<T>(it, std::minus<T>{});
  if (name == "mul") return binary<T>(it, std::multiplies<T>{});
  if (name == "div") return binary<T>(it, std::divides<T>{});
  if (name == "rcp") return unary<T>(it, [](T a) { return 1 / a; });
  if (name == "sqrt") return unary<T>(it, [](T a) { return std::sqrt(a); });
  if (name == "min") return binary<T>(it, [](T a, T b) { return smaller(a, b); });
  if (name == "max") return binary<T>(it, [](T a, T b) { return -smaller(-a, -b); });
  if (name != "fma" && name != "mad") return nullptr;
  return it.computes([](T a, T b, T c, u32 mode) {
    return rounded(mode, [](T x, T y, T z) { return std::fma(x, y, z); }, a, b, c);
  });
}

}  // namespace

handler decode_float(statement& it) {
  if (!it.has_float_type()) return nullptr;
  const handler found = with_float(it.take_type(), [&]<class T>(T) { return decode_as<T>(it); });
  if (found == nullptr) it.unknown();
  return found;
}

}  // namespace ptx
