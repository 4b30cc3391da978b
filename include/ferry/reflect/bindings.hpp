// Hands the members of an aggregate to a function, with one structured binding per member count.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/compiler/member_scan.hpp>
#include <ferry/core/types/meta.hpp>

namespace ferry::detail {

// with_members<N>::call(s, f) is f(member...).
template <std::size_t Count>
struct with_members;

template <>
struct with_members<0> {
  template <class T, class F>
  static constexpr decltype(auto) call(T& /*object*/, F f) {
    return f();
  }
};

// Each level of macros adds a digit to the names, so that a few lines give all 128 counts.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_BIND(count, ...)                      \
  template <>                                              \
  struct with_members<count> {                             \
    template <class T, class F>                            \
    static constexpr decltype(auto) call(T& object, F f) { \
      auto& [__VA_ARGS__] = object;                        \
      return f(__VA_ARGS__);                               \
    }                                                      \
    FERRY_DETAIL_BINDING_TEST(__VA_ARGS__)                 \
  };
#define FERRY_DETAIL_NAMES_4(m) m##0, m##1, m##2, m##3
#define FERRY_DETAIL_NAMES_16(m)                                                      \
  FERRY_DETAIL_NAMES_4(m##0), FERRY_DETAIL_NAMES_4(m##1), FERRY_DETAIL_NAMES_4(m##2), \
      FERRY_DETAIL_NAMES_4(m##3)
#define FERRY_DETAIL_BIND_4(done, m, ...)                                  \
  FERRY_DETAIL_BIND(done + 1, __VA_ARGS__ __VA_OPT__(, ) m##0)             \
  FERRY_DETAIL_BIND(done + 2, __VA_ARGS__ __VA_OPT__(, ) m##0, m##1)       \
  FERRY_DETAIL_BIND(done + 3, __VA_ARGS__ __VA_OPT__(, ) m##0, m##1, m##2) \
  FERRY_DETAIL_BIND(done + 4, __VA_ARGS__ __VA_OPT__(, ) FERRY_DETAIL_NAMES_4(m))
#define FERRY_DETAIL_BIND_16(done, m, ...)                                                    \
  FERRY_DETAIL_BIND_4(done, m##0, __VA_ARGS__)                                                \
  FERRY_DETAIL_BIND_4(done + 4, m##1, __VA_ARGS__ __VA_OPT__(, ) FERRY_DETAIL_NAMES_4(m##0))  \
  FERRY_DETAIL_BIND_4(done + 8, m##2, __VA_ARGS__ __VA_OPT__(, ) FERRY_DETAIL_NAMES_4(m##0),  \
                      FERRY_DETAIL_NAMES_4(m##1))                                             \
  FERRY_DETAIL_BIND_4(done + 12, m##3, __VA_ARGS__ __VA_OPT__(, ) FERRY_DETAIL_NAMES_4(m##0), \
                      FERRY_DETAIL_NAMES_4(m##1), FERRY_DETAIL_NAMES_4(m##2))
#define FERRY_DETAIL_NAMES_32(m) FERRY_DETAIL_NAMES_16(m##0), FERRY_DETAIL_NAMES_16(m##1)
#define FERRY_DETAIL_BIND_32(done, m, ...)      \
  FERRY_DETAIL_BIND_16(done, m##0, __VA_ARGS__) \
  FERRY_DETAIL_BIND_16(done + 16, m##1, __VA_ARGS__ __VA_OPT__(, ) FERRY_DETAIL_NAMES_16(m##0))
// NOLINTEND(bugprone-macro-parentheses)

FERRY_DETAIL_BIND_32(0, a, )
FERRY_DETAIL_BIND_32(32, b, FERRY_DETAIL_NAMES_32(a))
FERRY_DETAIL_BIND_32(64, c, FERRY_DETAIL_NAMES_32(a), FERRY_DETAIL_NAMES_32(b))
FERRY_DETAIL_BIND_32(96, d, FERRY_DETAIL_NAMES_32(a), FERRY_DETAIL_NAMES_32(b),
                     FERRY_DETAIL_NAMES_32(c))

}  // namespace ferry::detail
