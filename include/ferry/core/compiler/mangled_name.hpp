// A type's name in the C++ ABI. Unlike `type_name`, it is the same under every compiler, and has
// the default template arguments.
#pragma once

#include <typeinfo>

#if !defined(__cpp_rtti)
#include <cxxabi.h>
#endif

namespace ferry::detail {

// Returns the mangled name of T*.
template <class T>
const char* mangled_pointer_name() {
#if defined(__cpp_rtti)
  return typeid(T*).name();
#else
  // An exception has a type_info even without RTTI.
  try {
    throw static_cast<T*>(nullptr);
  } catch (...) {
    return abi::__cxa_current_exception_type()->name();
  }
#endif
}

#if defined(_LIBCPP_VERSION)
inline constexpr const char* standard_library = "libc++";
#else
inline constexpr const char* standard_library = "libstdc++";
#endif

}  // namespace ferry::detail
