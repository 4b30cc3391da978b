// Runs one test body on every back end.
#pragma once

#include <gtest/gtest.h>

#include <ferry/ferry.hpp>
#include <string>
#include <type_traits>

namespace ferry_test {

// With FERRY_TEST_BACKEND defined as a back end's type, the bodies are compiled for that one alone.
template <class F>
void for_each_tested_backend(const F& f) {
#if defined(FERRY_TEST_BACKEND)
  const auto backends = ferry::detail::driver<ferry::FERRY_TEST_BACKEND>::available();
  ASSERT_FALSE(backends.empty()) << "the back end under test has no device";
  for (const auto& backend : backends) f(backend);
#elif defined(FERRY_TEST_WITHOUT_CHECKED)
  ferry::for_each_backend([&]<class Backend>(const Backend& backend) {
    if constexpr (!std::is_same_v<Backend, ferry::checked_backend>) f(backend);
  });
#else
  ferry::for_each_backend(f);
#endif
}

// The wait at the end brings a deferred fault to the test that caused it.
template <class F>
void on_each_backend(const F& f) {
  for_each_tested_backend([&](const auto& backend) {
    SCOPED_TRACE(backend.name());
    const auto live_bytes = ferry::stats(backend).live_bytes;
    f(backend);
    ferry::synchronize(backend);
    EXPECT_EQ(ferry::stats(backend).live_bytes, live_bytes) << "memory leaked";
  });
}

// The same, with one instantiation of f for all.
template <class F>
void on_each_choice(const F& f) {
  on_each_backend([&](const auto& backend) { f(ferry::any_backend(backend)); });
}

// The message of the Error that f throws, or a text that says it threw none.
template <class Error, class F>
std::string message_of(const F& f) {
  try {
    f();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" does not mention \"" << part << '"';
}

}  // namespace ferry_test
