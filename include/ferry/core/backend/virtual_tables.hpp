// What Ferry knows of the first word of an object with virtual functions.
//
// On the host it points into a table of functions, after a zero and the address of the object's
// type_info. A GPU could use none of that, so there it is a tag: an odd number for the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/host_fault.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/types/meta.hpp>
#include <memory>
#include <new>
#include <string_view>
#include <typeinfo>

namespace ferry::detail {

// What an object image holds in that word.
enum class virtual_table {
  kept,     // the object's own
  trapped,  // one in which each function is a kernel fault
  tagged
};

template <class Backend>
concept has_device_compiler = driver<Backend>::has_device_compiler;

template <class Backend>
constexpr virtual_table tables_on() {
  if (!is_gpu<Backend>) return virtual_table::kept;
  return has_device_compiler<Backend> ? virtual_table::tagged : virtual_table::trapped;
}

// As tables_on, but also for a back end that is chosen at run time.
template <class Backend>
virtual_table tables_of([[maybe_unused]] const Backend& backend) {
  if constexpr (is_chosen_at_run_time<Backend>) {
    return driver<Backend>{backend}.erased().tables;
  } else {
    return tables_on<Backend>();
  }
}

// Tells the checked back end which bytes of an object image no kernel may use. `skipped` names the
// skipped field that lay there, if any.
using redzone_function = void (*)(void* first, std::size_t bytes, std::string_view skipped);

template <class Backend>
constexpr redzone_function redzone_on() {
  if constexpr (access_of<Backend>::checks) {
    return driver<Backend>::template add_redzone<>;
  } else {
    return nullptr;
  }
}

FERRY_FN inline std::uintptr_t first_word(const void* object) {
  FERRY_DETAIL_ON_HOST(std::uintptr_t word = 0; std::memcpy(&word, object, sizeof(word));
                       return word;)
  return *static_cast<const std::uintptr_t*>(object);
}

// Hides a pointer from nvcc's optimiser, so that the tag is really read despite `assume_class`.
template <class T>
FERRY_FN T* without_assumptions(T* object) {
#if defined(__NVCC__) && FERRY_DETAIL_DEVICE_PASS
  asm("" : "+l"(object));
#endif
  return object;
}

#if defined(__NVCC__) && FERRY_DETAIL_DEVICE_PASS
template <class T>
constexpr bool make_one() {
  T* const place = std::allocator<T>().allocate(1);
  std::construct_at(place);
  std::allocator<T>().deallocate(place, 1);
  return true;
}

template <class T>
concept has_constexpr_default = std::is_default_constructible_v<T> && sizeof(T) <= 1024 &&
                                requires { typename std::bool_constant<make_one<T>()>; };

// nvcc calls a function that a final class inherits through the table, which an image lacks. If it
// believes that the object has the table of a real T, its optimiser calls the function directly.
template <has_constexpr_default T>
FERRY_FN void assume_class(const T* object) {
  alignas(T) std::byte sample[sizeof(T)];
  const void* const table = *reinterpret_cast<const void* const*>(::new (sample) T);
  __builtin_assume(*reinterpret_cast<const void* const*>(object) == table);
}
#endif
FERRY_FN inline void assume_class(const void* /*object*/) {}

#if defined(__cpp_rtti)
template <class T>
const std::type_info& static_type() {
  return typeid(T);
}
template <class T>
const std::type_info& real_type(const T& x) {
  return typeid(x);
}
#else
template <class T>
const std::type_info& static_type() {
  static_assert(never<T>, "ferry: classes with virtual functions need RTTI. Remove -fno-rtti.");
  __builtin_unreachable();
}
template <class T>
const std::type_info& real_type(const T& /*x*/) {
  return static_type<T>();
}
#endif

// Comparing names is slow, and is needed only for an object from another shared library.
template <class... Derived>
[[gnu::noinline]] std::size_t find_type_by_name(const std::type_info& real) {
  std::size_t place = 0;
  (void)((real == static_type<Derived>() || (++place, false)) || ...);
  return place;
}

// The index of x's dynamic type in the list, or the list's length.
template <class... Derived, class Base>
std::size_t find_real_type(const Base& x) {
  const std::type_info& real = real_type(x);
  std::size_t place = 0;
  if (((&real == &static_type<Derived>() || (++place, false)) || ...)) return place;
  return find_type_by_name<Derived...>(real);
}

inline void refuse_virtual_call() {
  raise_host_fault(
      "it makes a virtual call, which a GPU cannot. Use ferry::visit(pointer, f), which gives the "
      "final class",
      nullptr);
}

template <class T>
std::uintptr_t trapping_table() {
  struct table {
    std::ptrdiff_t offset_to_top = 0;
    const std::type_info* type = &static_type<T>();
    void (*functions[512])();
    table() {
      for (auto& function : functions) function = refuse_virtual_call;
    }
  };
  static const table only;
  return reinterpret_cast<std::uintptr_t>(&only.functions);
}

}  // namespace ferry::detail
