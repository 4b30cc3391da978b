// The list that Ferry's own bookkeeping uses. Code outside templates is compiled in every file that
// includes Ferry, and each std::vector in it would cost that file about 50 ms.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <new>
#include <utility>

namespace ferry::detail {

// Large lists use Ferry's host heap, or they would spend most of their time on touching new pages.
[[gnu::noinline]] inline void* allocate_list(std::size_t bytes) {
  return bytes < huge_page ? ::operator new(bytes) : allocate_on_host(bytes, cache_line);
}
[[gnu::noinline]] inline void release_list(void* data, std::size_t bytes) noexcept {
  bytes < huge_page ? ::operator delete(data) : release_on_host(data, bytes, cache_line);
}

// The part of std::vector's interface that is needed, for elements whose moves do not throw.
template <class T>
class growable {
 public:
  growable() = default;
  growable(growable&& other) noexcept { *this = std::move(other); }
  // Leaves the old elements in `other`.
  growable& operator=(growable&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  [[gnu::noinline]] ~growable() {
    clear();
    release_list(data_, capacity_ * element_bytes());
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }
  T& back() const { return data_[size_ - 1]; }

  T& push_back(T value) {
    if (size_ == capacity_) reserve(size_ + 1);
    return push_reserved(std::move(value));
  }
  T& push_reserved(T&& value) noexcept {
    return *::new (static_cast<void*>(data_ + size_++)) T(std::move(value));
  }
  void pop_back() { data_[--size_].~T(); }
  void clear() { shorten(0); }

  void shorten(std::size_t size) {
    if (std::is_trivially_destructible_v<T> && size_ > size) size_ = size;
    while (size_ > size) pop_back();
  }

  // Adds `count` elements, zeros if they are numbers, and returns the first.
  [[gnu::noinline]] T* extend(std::size_t count) {
    reserve(size_ + count);
    T* const added = end();
    if constexpr (std::is_arithmetic_v<T>) {  // quick also when it is not optimised
      if (count > 0) std::memset(added, 0, count * sizeof(T));
    } else {
      for (std::size_t i = 0; i < count; ++i) ::new (static_cast<void*>(added + i)) T();
    }
    size_ += count;
    return added;
  }

  [[gnu::noinline]] void reserve(std::size_t wanted) {
    static_assert(alignof(T) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__);
    if (wanted <= capacity_) return;
    const std::size_t capacity = wanted > 2 * capacity_ ? wanted : 2 * capacity_;
    T* const data = static_cast<T*>(allocate_list(capacity * element_bytes()));
    for (std::size_t i = 0; i < size_; ++i) {
      ::new (static_cast<void*>(data + i)) T(std::move(data_[i]));
      data_[i].~T();
    }
    release_list(data_, capacity_ * element_bytes());
    data_ = data;
    capacity_ = capacity;
  }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
  static constexpr std::size_t element_bytes() { return sizeof(T); }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

// Sorts by a member that is an address. It uses qsort, as std::sort would slow every compilation.
template <auto Member, class T>
void sort_by_address(growable<T>& list) {
  std::qsort(list.begin(), list.size(), sizeof(T), [](const void* a, const void* b) {
    const auto left = std::bit_cast<std::uintptr_t>(static_cast<const T*>(a)->*Member);
    const auto right = std::bit_cast<std::uintptr_t>(static_cast<const T*>(b)->*Member);
    return left < right ? -1 : left > right ? 1 : 0;
  });
}

}  // namespace ferry::detail
