// An array of numbers whose type is known only at run time, and conversions between the types.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/util/parallel.hpp"

namespace ferry::contour::detail {

/// Ids are 32 bits wide, which bounds points, cells and the ids of all cells together.
inline constexpr count_t max_count = std::numeric_limits<std::int32_t>::max();

enum class number_type {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64
};

/// Calls `work` with a zero of the C++ type that `type` stands for.
decltype(auto) with_type(number_type type, const auto& work) {
  // clang-format off
  switch (type) {
    case number_type::int8: return work(std::int8_t{});
    case number_type::uint8: return work(std::uint8_t{});
    case number_type::int16: return work(std::int16_t{});
    case number_type::uint16: return work(std::uint16_t{});
    case number_type::int32: return work(std::int32_t{});
    case number_type::uint32: return work(std::uint32_t{});
    case number_type::int64: return work(std::int64_t{});
    case number_type::uint64: return work(std::uint64_t{});
    case number_type::float32: return work(float{});
    default: return work(double{});
  }
  // clang-format on
}

template <class T>
constexpr number_type type_of() {
  if (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? number_type::float32 : number_type::float64;
  }
  const int width = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
  return static_cast<number_type>(2 * width + (std::is_unsigned_v<T> ? 1 : 0));
}

inline count_t size_of(number_type type) {
  return with_type(type, [](auto zero) { return count_t{sizeof zero}; });
}

inline bool is_real(number_type type) { return type >= number_type::float32; }

/// The narrower of float32 and float64 that holds the values of `type`.
inline number_type real_type_for(number_type type) {
  const bool narrow = size_of(type) <= 2 || type == number_type::float32;
  return narrow ? number_type::float32 : number_type::float64;
}

/// The name that VTK's XML formats use, such as "Float32".
std::string_view name_of(number_type type);

class column {
 public:
  column() = default;

  /// Allocates without clearing the values, which would cost a pass over memory on one thread.
  column(number_type type, count_t size);

  template <class T>
  explicit column(const std::vector<T>& values)
      : column(type_of<T>(), static_cast<count_t>(values.size())) {
    std::copy(values.begin(), values.end(), as<T>().begin());
  }

  number_type type() const { return type_; }
  count_t size() const { return memory_ ? size_ : 0; }
  bool empty() const { return size() == 0; }
  char* address(count_t i = 0) { return memory_.get() + i * size_of(type_); }
  const char* address(count_t i = 0) const { return memory_.get() + i * size_of(type_); }
  std::string_view bytes() const {
    return {address(), static_cast<std::size_t>(size() * size_of(type_))};
  }

  template <class T>
  std::span<T> as() {
    assert(empty() || type_ == type_of<T>());
    return {reinterpret_cast<T*>(memory_.get()), static_cast<std::size_t>(size())};
  }
  template <class T>
  std::span<const T> as() const {
    return const_cast<column&>(*this).as<T>();
  }

  double operator[](count_t i) const {
    return with_type(type_, [&]<class T>(T) { return static_cast<double>(as<T>()[i]); });
  }

  /// A copy as `type`. Throws if `type` is an integer type and a value does not fit it.
  column converted(number_type type) const;

  /// Keeps the first `size` values.
  void truncate(count_t size) { size_ = std::min(size_, size); }

  void convert(number_type type) {
    if (type != type_) *this = converted(type);
  }

  /// Copies `count` values from `source`, converting them.
  void assign(count_t first, const column& source, count_t source_first, count_t count);

  /// Fills `count` values from bytes of type `stored`, which need no alignment.
  void decode(count_t first, count_t count, const char* bytes, number_type stored, bool swap);

 private:
  struct release {
    void operator()(char* memory) const { std::free(memory); }
  };

  number_type type_ = number_type::float32;
  count_t size_ = 0;
  std::unique_ptr<char, release> memory_;
};

/// A column of type `wanted` from `count` binary values of type `stored`.
column decode_binary(const char* bytes, count_t count, number_type stored, bool swap,
                     number_type wanted);

/// The rows of `source` that `rows` lists, each of `width` values.
column gather(const column& source, count_t width, std::span<const std::int32_t> rows);

/// Concatenates the parts, in a type that holds them all. Each part is emptied once it is copied.
column concatenate(const std::vector<column*>& parts);

/// A type that holds the values of both `a` and `b`.
inline number_type common_type(number_type a, number_type b) {
  return a == b ? a : std::max(real_type_for(a), real_type_for(b));
}

}  // namespace ferry::contour::detail
