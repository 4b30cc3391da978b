// Inputs and operators that the tests of the algorithms share.
#pragma once

#include <cstdint>
#include <ferry/core/types/index.hpp>
#include <ferry/kernel/random.hpp>
#include <initializer_list>
#include <vector>

namespace samples {

using ferry::index_t;

// x -> scale * x + shift. Composition is associative, and far from commutative.
struct affine {
  std::uint32_t scale;
  std::uint32_t shift;
  bool operator==(const affine&) const = default;
};

struct compose {
  FERRY_FN affine operator()(const affine& first, const affine& second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

struct is_odd {
  FERRY_FN bool operator()(int value) const { return value % 2 != 0; }
};

// Leaves many ties, which show whether a sort is stable.
struct by_last_digit {
  FERRY_FN bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

// 0, and each boundary with its two neighbours.
inline std::vector<index_t> sizes_around(std::initializer_list<index_t> boundaries) {
  std::vector<index_t> sizes{0};
  for (const index_t boundary : boundaries) {
    for (const index_t step : {-1, 0, 1}) sizes.push_back(boundary + step);
  }
  return sizes;
}

template <class Draw>
auto drawn(index_t count, Draw draw) {
  ferry::random_stream random(2024, count);
  std::vector<decltype(draw(random))> values;
  values.reserve(static_cast<std::size_t>(count));
  for (index_t i = 0; i < count; ++i) values.push_back(draw(random));
  return values;
}

inline std::vector<int> numbers(index_t count, int bound = 1000) {
  return drawn(count, [=](auto& random) { return static_cast<int>(random.below(bound)); });
}

// Odd scales, so that no product becomes zero and forgets its operands.
inline std::vector<affine> maps(index_t count) {
  return drawn(count, [](auto& random) { return affine{random() | 1, random()}; });
}

}  // namespace samples
