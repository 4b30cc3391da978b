// Makes blank objects to fill in, and makes them blank again before they are destroyed.
//
// When Ferry builds a host value for its own use, a class's destructor must not see the source's
// fields, such as a file to close. So each object's default state is saved before it is filled, and
// put back before it is destroyed.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <ferry/core/host/growable.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// Returns a T to be filled in. A plain type with no default constructor is made of zeros.
template <class T>
T blank() {
  if constexpr (std::is_default_constructible_v<T>) {
    return T();
  } else if constexpr (is_plain<T>) {
    return std::bit_cast<T>(std::array<char, sizeof(T)>{});
  } else {
    return T{};
  }
}

// Calls f with each container, optional and variant that lies in x's own bytes and owns something.
template <class T, class F>
void for_each_holder(const T& x, const F& f);

template <class Field, class T, class F>
void for_holders_in_field([[maybe_unused]] const T& x, [[maybe_unused]] const F& f) {
  if constexpr (is_counted<Field>) {
    if constexpr (is_owner<typename Field::type>) f(declared_t<Field>::get(x));
  } else if constexpr (!is_plain<typename Field::type>) {
    for_each_holder(Field::get(x), f);
  }
}

template <class T, class F>
void for_each_holder([[maybe_unused]] const T& x, [[maybe_unused]] const F& f) {
  if constexpr (std::is_trivially_destructible_v<T>) {
    return;
  } else if constexpr (is_fixed_array<T>) {
    for (const auto& part : x) for_each_holder(part, f);
  } else if constexpr (is_product<T>) {
    [&]<class... Field>(type_list<Field...>) {
      (for_holders_in_field<Field>(x, f), ...);
    }(typename rule_of<T>::fields{});
  } else {
    f(x);
  }
}

class saved_blanks {
 public:
  // Saves the state of a blank x, and leaves its containers empty. After that, x must not move.
  template <class T>
  void keep(T& x) {
    keep(__builtin_addressof(x), sizeof(T), renew_holders<T>, destroy_holders<T>);
  }

  // Restores the objects in reverse order, so that none is destroyed before it is blank again.
  ~saved_blanks() {
    for (; !objects_.empty(); objects_.pop_back()) {
      const kept& last = objects_.back();
      last.destroy(last.object);
      std::memcpy(last.object, bytes_.end() - last.size, last.size);
      bytes_.shorten(bytes_.size() - last.size);
    }
  }

 private:
  using action = void (*)(void*);
  struct kept {
    void* object;
    std::size_t size;
    action destroy;
  };

  void keep(void* object, std::size_t size, action renew, action destroy) {
    const std::lock_guard lock(mutex_);
    objects_.reserve(objects_.size() + 1);
    void* const saved = bytes_.extend(size);
    std::memcpy(saved, object, size);
    try {
      renew(object);
    } catch (...) {
      std::memcpy(object, saved, size);
      bytes_.shorten(bytes_.size() - size);
      throw;
    }
    objects_.push_back({object, size, destroy});
  }

  // Constructs empty holders over the old ones, which live on in the saved bytes.
  template <class T>
  static void renew_holders(void* object) {
    for_each_holder(*static_cast<const T*>(object), []<class Holder>(const Holder& holder) {
      void* const place = const_cast<Holder*>(__builtin_addressof(holder));
      if constexpr (std::is_default_constructible_v<Holder>) {
        ::new (place) Holder();
      } else {
        using first = std::remove_const_t<type_at<0, typename rule_of<Holder>::parts>>;
        ::new (place) Holder(std::in_place_index<0>, blank<first>());
      }
    });
  }

  template <class T>
  static void destroy_holders(void* object) {
    for_each_holder(*static_cast<const T*>(object),
                    [](const auto& holder) { std::destroy_at(__builtin_addressof(holder)); });
  }

  std::mutex mutex_;
  growable<kept> objects_;
  growable<unsigned char> bytes_;
};

}  // namespace ferry::detail
