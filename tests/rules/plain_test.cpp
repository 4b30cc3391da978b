// Which types travel as bytes, and which are refused.
#include <atomic>
#include <bitset>
#include <chrono>
#include <compare>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <random>
#include <system_error>
#include <thread>
#include <typeindex>
#include <vector>

#include "support/backends.hpp"

union RealOrWhole {
  double real;
  long whole;
};

template <>
struct ferry::container_traits<RealOrWhole> {
  static constexpr bool is_plain = true;
};

namespace plain_test {
using ferry::index_t;

template <class T>
struct Holding {
  int first;
  T held;
};

template <class... T>
constexpr bool are_plain = (ferry::detail::is_plain<Holding<T>> && ...);
template <class... T>
constexpr bool are_refused = ((ferry::detail::refusals_in<T>::size > 0 &&
                               ferry::detail::refusals_in<Holding<T>>::size > 0) &&
                              ...);

static_assert(are_plain<std::chrono::seconds, std::chrono::system_clock::time_point,
                        std::chrono::year_month_day, std::bitset<100>, std::mt19937,
                        std::normal_distribution<>, std::normal_distribution<>::param_type,
                        std::strong_ordering, std::less<>, std::thread::id, std::atomic<long>>);

class Locked {
  [[maybe_unused]] std::mutex guard_;
};
static_assert(are_refused<std::vector<int>::iterator, std::list<int>::iterator,
                          std::map<int, int>::const_iterator, std::reverse_iterator<int*>,
                          std::optional<std::vector<int>::iterator>, std::mutex, std::once_flag,
                          Locked, std::atomic<int*>, std::error_code, std::type_index,
                          std::chrono::duration<long double>>);

union Narrow {
  int whole;
  float real;
};
union Operand {
  double constant;
  double* variable;
};
union [[gnu::packed]] Packed {
  double constant;
  double* variable;
};
struct Unnamed {
  union {
    double constant;
    double* variable;
  };
};
struct Listed {
  union {
    double constant;
    double* variable;
  };
};
FERRY_CLASS(Listed, constant);
struct Overlaid {
  Overlaid() : constant(0) {}
  union {
    double constant;
    double* variable;
  };
};
FERRY_CLASS(Overlaid, constant, variable);
static_assert(are_plain<Narrow, RealOrWhole> &&
              are_refused<Operand, Packed, Unnamed, Listed, Overlaid>);

template <class Last>
struct Table {
  double entries[5000];
  char names[3][2000];
  Last last;
};
struct Referring {
  double entries[200];
  double& last;
};
static_assert(are_plain<Table<int>, Table<std::chrono::seconds[2]>>);
static_assert(are_refused<Table<double*>, Table<Holding<int*>[2]>, Table<std::mutex>, Referring>);

struct Timed {
  std::vector<std::chrono::milliseconds> laps;
  std::bitset<70> done;
  RealOrWhole bits;
};
FERRY_STRUCT(Timed, laps, done, bits);

TEST(Plain, StandardValuesAndDeclaredUnionsTravelAsTheyAre) {
  using std::chrono::milliseconds;
  auto sent = ferry::adapt(ferry::checked_backend{}, Timed{{milliseconds(3)}, {}, {2.0}});
  const auto lap = [](index_t, auto& x) { x.laps[0] *= 2, x.done[69] = x.bits.real == 2; };
  ferry::launch(lap, 1, ferry::inout(sent));
  const Timed back = ferry::to_host(sent);
  EXPECT_TRUE(back.laps[0] == milliseconds(6) && back.done[69]);
}

}  // namespace plain_test
