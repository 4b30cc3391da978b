// Complex numbers that work in kernels. GPU compilers miscompile or refuse std::complex.
#pragma once

#include <cmath>
#include <complex>
#include <ferry/core/compiler/macros.hpp>
#include <type_traits>

namespace ferry {

/// What a `std::complex` is in a kernel: the same layout and operations, and each converts to the
/// other. Call its functions unqualified, `abs(z)`, or as `ferry::abs(z)`.
// Views read a std::complex as this, in place, which the attribute makes valid.
template <class T>
class __attribute__((may_alias)) complex {
 public:
  using value_type = T;

  FERRY_FN constexpr complex(T real = T(), T imag = T()) : real_(real), imag_(imag) {}
  constexpr complex(const std::complex<T>& z) : real_(z.real()), imag_(z.imag()) {}
  template <class U>
  FERRY_FN constexpr explicit(sizeof(U) > sizeof(T)) complex(const complex<U>& z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  constexpr operator std::complex<T>() const { return {real_, imag_}; }

  FERRY_FN constexpr T real() const { return real_; }
  FERRY_FN constexpr T imag() const { return imag_; }
  FERRY_FN constexpr void real(T value) { real_ = value; }
  FERRY_FN constexpr void imag(T value) { imag_ = value; }

  friend FERRY_FN constexpr bool operator==(complex a, complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  friend FERRY_FN constexpr complex operator+(complex a) { return a; }
  friend FERRY_FN constexpr complex operator-(complex a) { return {-a.real_, -a.imag_}; }
  friend FERRY_FN constexpr complex operator+(complex a, complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  friend FERRY_FN constexpr complex operator-(complex a, complex b) {
    return {a.real_ - b.real_, a.imag_ - b.imag_};
  }
  friend FERRY_FN constexpr complex operator*(complex a, complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  friend FERRY_FN constexpr complex operator*(complex a, T b) { return {a.real_ * b, a.imag_ * b}; }
  friend FERRY_FN constexpr complex operator*(T a, complex b) { return b * a; }
  friend FERRY_FN constexpr complex operator/(complex a, T b) { return {a.real_ / b, a.imag_ / b}; }

  // Dividing through by the larger part of the divisor avoids squaring it, which could overflow.
  friend FERRY_FN constexpr complex operator/(complex a, complex b) {
    if (b.imag_ == T()) return a / b.real_;
    const bool real_is_larger =
        (b.real_ < T() ? -b.real_ : b.real_) >= (b.imag_ < T() ? -b.imag_ : b.imag_);
    const complex scaled =
        real_is_larger ? complex(1, -b.imag_ / b.real_) : complex(b.real_ / b.imag_, -1);
    return a * scaled / (b * scaled).real_;
  }

  FERRY_FN constexpr complex& operator+=(complex b) { return *this = *this + b; }
  FERRY_FN constexpr complex& operator-=(complex b) { return *this = *this - b; }
  FERRY_FN constexpr complex& operator*=(complex b) { return *this = *this * b; }
  FERRY_FN constexpr complex& operator/=(complex b) { return *this = *this / b; }
  FERRY_FN constexpr complex& operator*=(T b) { return *this = *this * b; }
  FERRY_FN constexpr complex& operator/=(T b) { return *this = *this / b; }

 private:
  T real_;
  T imag_;
};

/// These follow their namesakes in `std`, for finite arguments.
template <class T>
FERRY_FN constexpr T real(complex<T> z) {
  return z.real();
}
template <class T>
FERRY_FN constexpr T imag(complex<T> z) {
  return z.imag();
}
template <class T>
FERRY_FN constexpr T norm(complex<T> z) {
  return z.real() * z.real() + z.imag() * z.imag();
}
template <class T>
FERRY_FN constexpr complex<T> conj(complex<T> z) {
  return {z.real(), -z.imag()};
}
template <class T>
FERRY_FN T abs(complex<T> z) {
  return std::hypot(z.real(), z.imag());
}
template <class T>
FERRY_FN T arg(complex<T> z) {
  return std::atan2(z.imag(), z.real());
}
template <class T>
FERRY_FN complex<T> polar(T radius, T angle = T()) {
  return {radius * std::cos(angle), radius * std::sin(angle)};
}
template <class T>
FERRY_FN complex<T> exp(complex<T> z) {
  return ferry::polar(std::exp(z.real()), z.imag());
}
template <class T>
FERRY_FN complex<T> log(complex<T> z) {
  return {std::log(abs(z)), arg(z)};
}
template <class T>
FERRY_FN complex<T> log10(complex<T> z) {
  return log(z) / std::log(T(10));
}

template <class T>
FERRY_FN complex<T> sqrt(complex<T> z) {
  if (z == complex<T>()) return {T(), z.imag()};
  const T larger = std::sqrt(abs(z) / 2 + std::fabs(z.real()) / 2);
  const T smaller = std::fabs(z.imag()) / (2 * larger);
  return z.real() >= 0 ? complex<T>(larger, std::copysign(smaller, z.imag()))
                       : complex<T>(smaller, std::copysign(larger, z.imag()));
}

template <class T>
FERRY_FN complex<T> pow(complex<T> base, std::type_identity_t<complex<T>> exponent) {
  if (exponent == complex<T>()) return T(1);
  return base == complex<T>() ? base : exp(exponent * log(base));
}
template <class T>
FERRY_FN complex<T> pow(std::type_identity_t<T> base, complex<T> exponent) {
  return pow(complex<T>(base), exponent);
}

template <class T>
FERRY_FN complex<T> sinh(complex<T> z) {
  return {std::sinh(z.real()) * std::cos(z.imag()), std::cosh(z.real()) * std::sin(z.imag())};
}
template <class T>
FERRY_FN complex<T> cosh(complex<T> z) {
  return {std::cosh(z.real()) * std::cos(z.imag()), std::sinh(z.real()) * std::sin(z.imag())};
}
template <class T>
FERRY_FN complex<T> tanh(complex<T> z) {
  const T real = std::tanh(z.real());
  const T imag = std::tan(z.imag());
  return complex<T>(real, imag) / complex<T>(1, real * imag);
}

namespace detail {
template <class T>
FERRY_FN constexpr complex<T> times_i(complex<T> z) {
  return {-z.imag(), z.real()};
}
}  // namespace detail

template <class T>
FERRY_FN complex<T> sin(complex<T> z) {
  return -detail::times_i(sinh(detail::times_i(z)));
}
template <class T>
FERRY_FN complex<T> cos(complex<T> z) {
  return cosh(detail::times_i(z));
}
template <class T>
FERRY_FN complex<T> tan(complex<T> z) {
  return -detail::times_i(tanh(detail::times_i(z)));
}

}  // namespace ferry
