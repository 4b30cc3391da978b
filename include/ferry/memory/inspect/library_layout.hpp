// All that Ferry assumes about the bytes of the standard library's containers.
//
// A container in an object image has its usual bytes, with an address on the back end. Spans and
// smart pointers are constructed from that address. A vector is three pointers. A long string is a
// pointer, a size and a capacity, whose order is read from a real string. Anything else is refused.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <memory>
#include <new>
#include <string>
#include <vector>

namespace ferry::detail {

using three_words = std::uintptr_t[3];

template <class T>
[[noreturn]] FERRY_DETAIL_RARE void refuse_library() {
  throw error(join({"this standard library, or its debug mode, lays out ", type_name<T>(),
                    " in a way that Ferry does not know, so no image of a FERRY_CLASS can hold it. "
                    "Use libstdc++ or libc++ without _GLIBCXX_DEBUG, or FERRY_STRUCT"}));
}

inline bool vectors_are_three_pointers() {
  std::vector<char> real(2);
  real.pop_back();
  const three_words expected{to_uintptr(real.data()), to_uintptr(real.data()) + 1,
                             to_uintptr(real.data()) + real.capacity()};
  return sizeof(std::vector<char>) == sizeof(expected) &&
         std::memcmp(static_cast<const void*>(&real), expected, sizeof(expected)) == 0;
}

template <class String>
class string_layout {
 public:
  static const string_layout& known() {
    static const string_layout only;
    return only;
  }

  // The capacity to store for a string of that size. It differs from the sample string's by an even
  // number, because libc++ keeps a flag in the lowest bit.
  std::size_t capacity_for(std::size_t size) const {
    return size <= capacity_ ? capacity_ : size + (size - capacity_) % 2;
  }

  void write(void* place, const void* data, std::size_t size, std::size_t spare) const {
    std::uintptr_t words[word_count];
    std::memcpy(words, real_, sizeof(words));
    words[data_at_] = to_uintptr(data);
    words[size_at_] = size;
    words[3 - data_at_ - size_at_] += capacity_for(size) + spare / 2 * 2 - capacity_;
    std::memcpy(place, words, sizeof(words));
  }

 private:
  static constexpr std::size_t word_count = sizeof(String) / sizeof(std::uintptr_t);

  FERRY_DETAIL_RARE string_layout() {
    String real(String().capacity() + 2, typename String::value_type(1));
    real.resize(real.size() - 1);
    std::memcpy(real_, static_cast<const void*>(&real), sizeof(real_));
    capacity_ = real.capacity();
    for (std::size_t i = 0; i < (word_count < 3 ? word_count : 3); ++i) {
      if (real_[i] == to_uintptr(real.data())) data_at_ = i;
      if (real_[i] == real.size()) size_at_ = i;
    }
    if (word_count < 3 || data_at_ == 3 || size_at_ == 3) refuse_library<String>();
    uninitialized_storage<String> image;
    write(image.data(), real_, 1000, 0);
    if (static_cast<const void*>((*image).data()) != real_ || (*image).size() != 1000 ||
        (*image).capacity() != capacity_for(1000))
      refuse_library<String>();
  }

  std::uintptr_t real_[word_count] = {};
  std::size_t capacity_ = 0;
  std::size_t data_at_ = 3;
  std::size_t size_at_ = 3;
};

// How many zero bytes must follow the elements: a string's terminator and spare capacity.
template <class T>
std::size_t tail_of([[maybe_unused]] const T& x) {
  if constexpr (is_instance<T, std::basic_string>) {
    return (string_layout<T>::known().capacity_for(x.size()) + 1 - x.size()) * sizeof(x[0]);
  } else {
    return 0;
  }
}

// Makes a T at `place` whose `count` elements are at `data`, with room for `spare` more bytes.
template <class T>
void write_container(void* place, void* data, std::size_t count,
                     [[maybe_unused]] std::size_t spare) {
  if constexpr (is_instance<T, std::vector>) {
    static const bool is_known = vectors_are_three_pointers();
    if (!is_known || sizeof(T) != sizeof(three_words)) refuse_library<T>();
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
    constexpr std::size_t size = sizeof(typename T::value_type);
    const std::uintptr_t end = to_uintptr(data) + count * size;
    // The words are stored singly. One wide copy would stall on loading words that were just
    // stored.
    const auto put_word = [place](std::size_t i, std::uintptr_t word) {
      std::memcpy(static_cast<std::byte*>(place) + i * sizeof(word), &word, sizeof(word));
    };
    put_word(0, to_uintptr(data));
    put_word(1, end);
    put_word(2, end + spare / size * size);
  } else if constexpr (is_instance<T, std::basic_string>) {
    string_layout<T>::known().write(place, data, count, spare / sizeof(typename T::value_type));
  } else if constexpr (is_pointer_like<T>) {
    auto* const object = static_cast<element_of<T>*>(data);
    if constexpr (rule_of<T>::shared) {
      ::new (place) T(std::shared_ptr<void>(), object);
    } else {
      ::new (place) T(object);
    }
    if (first_word(place) != to_uintptr(data)) refuse_library<T>();
  } else {
    ::new (place) T(static_cast<element_of<T>*>(data), count);
  }
}

// A smart pointer's get(), for which nvcc has no device code.
template <class Pointer>
FERRY_FN auto* stored_address(const Pointer& pointer) {
  FERRY_DETAIL_ON_HOST(return pointer.get();)
  return *reinterpret_cast<typename Pointer::element_type* const*>(__builtin_addressof(pointer));
}

}  // namespace ferry::detail
