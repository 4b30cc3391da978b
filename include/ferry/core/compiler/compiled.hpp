// How functions that are not templates get compiled once, and not again in every file.
//
// A header declares such a function, and its `_impl.hpp` defines it as FERRY_DETAIL_COMPILED. The
// CMake target compiles those once, into a library. Without it the header includes them.
#pragma once

#include <version>

// Marks a function whose speed does not matter, such as one that words an error. g++ would spend a
// tenth of a file's time on optimising these.
#if defined(__OPTIMIZE__) && defined(__GNUC__) && !defined(__clang__)
#define FERRY_DETAIL_RARE __attribute__((cold, optimize("Og")))
#else
#define FERRY_DETAIL_RARE __attribute__((cold))
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FERRY_DETAIL_SANITIZES 1
#elif defined(__has_feature)
#define FERRY_DETAIL_SANITIZES                                            \
  (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
   __has_feature(memory_sanitizer))
#else
#define FERRY_DETAIL_SANITIZES 0
#endif

// The library may not have the flags of the file that uses it. So a file whose flags change the
// standard library's classes, or need all code instrumented, compiles its own copy.
#if defined(FERRY_DETAIL_IS_LIBRARY)
#define FERRY_DETAIL_DEFINES_COMPILED 1
#define FERRY_DETAIL_COMPILED
#elif defined(FERRY_DETAIL_HAS_LIBRARY) && _GLIBCXX_USE_CXX11_ABI && !defined(_GLIBCXX_DEBUG) && \
    !FERRY_DETAIL_SANITIZES && !defined(SYCL_LANGUAGE_VERSION) && !defined(__ACPP__)
#define FERRY_DETAIL_DEFINES_COMPILED 0
#else
#define FERRY_DETAIL_DEFINES_COMPILED 1
#define FERRY_DETAIL_COMPILED inline
#endif
