// Small arithmetic that every back end can run.
#pragma once

#include <cstdint>
#include <ferry/ferry.hpp>
#include <limits>
#include <type_traits>

namespace ferry::contour::detail {

using id_type = std::int32_t;

template <class Array>
using element_t = typename Array::value_type;

template <class Real>
struct vector3 {
  Real x, y, z;

  FERRY_FN vector3 operator+(const vector3& v) const { return {x + v.x, y + v.y, z + v.z}; }
  FERRY_FN vector3 operator-(const vector3& v) const { return {x - v.x, y - v.y, z - v.z}; }
  FERRY_FN vector3 operator*(Real factor) const { return {x * factor, y * factor, z * factor}; }
};

template <class Real>
FERRY_FN Real dot(const vector3<Real>& a, const vector3<Real>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class Real>
FERRY_FN vector3<Real> cross(const vector3<Real>& a, const vector3<Real>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class Real>
FERRY_FN Real determinant(const vector3<Real>& a, const vector3<Real>& b, const vector3<Real>& c) {
  return dot(cross(a, b), c);
}

/// Entry `i` of an array of x, y, z triples.
template <class Reals>
FERRY_FN vector3<element_t<Reals>> load3(const Reals& xyz, index_t i) {
  return {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
}

template <class Real>
FERRY_FN Real norm1(const vector3<Real>& v) {
  return ferry::abs(v.x) + ferry::abs(v.y) + ferry::abs(v.z);
}

template <class Real>
inline constexpr Real largest = std::numeric_limits<Real>::max();

template <class Real>
FERRY_FN bool is_finite(Real value) {
  return value - value == 0;  // NOLINT(misc-redundant-expression): NaN for NaN and the infinities
}

template <class Real>
FERRY_FN bool is_left_handed(const vector3<Real>& a, const vector3<Real>& b,
                             const vector3<Real>& c) {
  const Real volume = determinant(a, b, c);
  if (ferry::abs(volume) > Real(1e-30) && is_finite(volume)) return volume < 0;
  // The product of three lengths leaves float's range in a mesh of atoms or of galaxies.
  return determinant(a * (1 / norm1(a)), b * (1 / norm1(b)), c * (1 / norm1(c))) < 0;
}

// These replace std::popcount and std::countr_zero, which use built-in functions that device
// compilers lack.
FERRY_FN inline int count_ones(std::uint32_t bits) {
  bits -= bits >> 1 & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24);
}

FERRY_FN inline int lowest_one(std::uint32_t bits) { return count_ones(~bits & (bits - 1)); }

/// Sets a flag that many items may set at once. Loading it first avoids contention for the atomic
/// write.
template <class Flags>
FERRY_FN void raise_flag(Flags& flags, int which) {
  if (atomic_load(flags[which]) == 0) atomic_max(flags[which], 1);
}

FERRY_FN inline index_t divide_up(index_t count, index_t size) { return (count + size - 1) / size; }

}  // namespace ferry::contour::detail
