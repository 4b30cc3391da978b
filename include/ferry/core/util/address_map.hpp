// A map whose keys are addresses. All such maps share one instantiation of std::map, since each
// further one would add to the build time of every file that includes Ferry.
#pragma once

#include <cstdint>
#include <ferry/core/types/index.hpp>
#include <map>
#include <utility>

namespace ferry::detail {

// The untyped base of address_map. It owns its values, and deletes them with `destroy`.
class untyped_map {
 public:
  explicit untyped_map(void (*destroy)(void*)) : destroy_(destroy) {}
  untyped_map(const untyped_map&) = delete;
  untyped_map& operator=(const untyped_map&) = delete;
  [[gnu::noinline]] ~untyped_map() {
    for (const auto& entry : values_) destroy_(entry.second);
  }

  [[gnu::noinline]] void erase(std::uintptr_t key) noexcept {
    const auto place = values_.find(key);
    void* const value = place->second;
    values_.erase(place);
    destroy_(value);
  }

 protected:
  [[gnu::noinline]] void* add(std::uintptr_t key, void* value) {
    try {
      return values_.emplace(key, value).first->second;
    } catch (...) {
      destroy_(value);
      throw;
    }
  }

  [[gnu::noinline]] void* last_between(std::uintptr_t lowest, std::uintptr_t highest) const {
    auto place = values_.upper_bound(highest);
    return place == values_.begin() || (--place)->first < lowest ? nullptr : place->second;
  }

  std::map<std::uintptr_t, void*> values_;

 private:
  void (*destroy_)(void*);
};

// A value keeps its address until it is erased.
template <class T>
class address_map : untyped_map {
 public:
  address_map() : untyped_map(destroy) {}

  // The key must not be in the map yet.
  template <class... Argument>
  T& add(std::uintptr_t key, Argument&&... arguments) {
    return *static_cast<T*>(untyped_map::add(key, new T{std::forward<Argument>(arguments)...}));
  }

  // The key to erase must be in the map.
  using untyped_map::erase;

  // Both searches return null if there is no such value.
  T* find(std::uintptr_t key) const { return static_cast<T*>(last_between(key, key)); }
  T* at_or_before(std::uintptr_t key) const { return static_cast<T*>(last_between(0, key)); }

  void swap(address_map& other) noexcept { values_.swap(other.values_); }

  template <class F>
  void for_each(const F& f) const {
    for (const auto& entry : values_) f(*static_cast<T*>(entry.second));
  }

 private:
  static void destroy(void* value) { delete static_cast<T*>(value); }
};

}  // namespace ferry::detail
