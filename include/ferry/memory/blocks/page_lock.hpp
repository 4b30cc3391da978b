// Page-locking of the caller's host arrays.
#pragma once

#include <cstddef>
#include <ferry/core/backend/services.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

// A temporary qualifies only if, like a span, it does not own its elements.
template <class Array>
concept lockable_array =
    std::is_pointer_v<decltype(std::declval<Array&>().data())> &&
    (std::is_lvalue_reference_v<Array> || std::ranges::enable_borrowed_range<std::decay_t<Array>>);

}  // namespace detail

/// While it lives, a host array's pages stay in memory, and large transfers to and from them skip
/// the staging copy. The array must not move or be freed meanwhile. On the host back ends, which
/// have no staging, it does nothing.
template <backend_type Backend>
class page_lock {
 public:
  /// For a `std::vector`, `tensor`, `span` or anything else with `data()` and `size()`. Throws
  /// `out_of_memory` if the system refuses, and `error` if the memory is already locked.
  template <detail::lockable_array Array>
  [[nodiscard]] page_lock(const Backend& backend, Array&& array) : services_{backend} {
    const auto bytes = static_cast<std::size_t>(array.size()) * sizeof(*array.data());
    if (bytes == 0) return;
    void* const data = const_cast<void*>(static_cast<const void*>(array.data()));
    services_.lock_pages(data, bytes);
    data_ = data;
  }

  page_lock(page_lock&& other) noexcept
      : services_(std::move(other.services_)), data_(std::exchange(other.data_, nullptr)) {}
  page_lock& operator=(page_lock&& other) noexcept {
    const page_lock old(std::move(*this));
    services_ = std::move(other.services_);
    data_ = std::exchange(other.data_, nullptr);
    return *this;
  }
  ~page_lock() {
    if (data_ != nullptr) services_.unlock_pages(data_);
  }

 private:
  detail::services<Backend> services_;
  void* data_ = nullptr;
};

}  // namespace ferry
