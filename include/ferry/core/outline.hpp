// A type's structure as run-time data, for code that sees only bytes and has to say what they are.
#pragma once

#include <cstddef>
#include <ferry/core/index.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

struct outline;

// What a view or a pointer refers to.
struct element_range {
  static constexpr int most_extents = 4;

  const void* data = nullptr;
  const outline* element = nullptr;
  index_t count = 1;
  bool read_only = false;
  int rank = 0;  // 0 for a pointer, and 1 if there are too many extents to keep
  index_t extents[most_extents] = {};
};

// Is told what lies directly inside one object.
class outline_reader {
 public:
  // A field has a name and an element of a fixed array a position. An optional's value has neither.
  virtual void part(std::string_view /*name*/, index_t /*position*/, const void* /*object*/,
                    const outline& /*type*/) {}
  // The object at `holder` is a view or a pointer.
  virtual void elements(const void* /*holder*/, const element_range& /*range*/) {}
  // A byte that belongs to no part, and yet is known not to be padding.
  virtual void value_byte(const void* /*address*/) {}

 protected:
  ~outline_reader() = default;
};

struct outline {
  std::size_t size;
  bool scalar;
  bool dense;   // known to have no padding
  bool refers;  // may hold views or pointers
  bool hides;   // may hold pointers in private members
  // Each number inside has a multiple of this size, at a multiple of it. 0 if its parts must say.
  unsigned char grain;
  // For a class that `hides` and is not opened: null, or 0 for each byte of padding and else 0xff.
  const unsigned char* (*value_mask)();
  void (*open)(const void* object,
               outline_reader& reader);  // null if nothing is known of the inside
};

// Has `static constexpr outline value`. It takes reflection, so adapt/outline.hpp defines it.
template <class T>
struct outliner;

template <class T>
constexpr const outline& outline_of() {
  return outliner<std::remove_cv_t<T>>::value;
}

}  // namespace ferry::detail
