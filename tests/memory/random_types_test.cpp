// The round trip as a property. A seed picks a type, another its shapes and what they share, and a
// kernel's edits must come back as if they had been made on the host.
#include <deque>
#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/write.hpp>
#include <list>
#include <map>
#include <random>
#include <span>

#include "support/backends.hpp"

namespace random_types_test {
using ferry::detail::is_instance;

template <class A, class B>
struct Two {
  A left;
  std::vector<B> right;
};
FERRY_STRUCT(Two, left, right);

// The same in its own type.
template <class A, class B>
struct Own {
  A left;
  std::vector<B> right;
};
FERRY_CLASS(Own, left, right);

constexpr unsigned next_seed(unsigned seed) { return seed * 1664525U + 1013904223U; }

template <unsigned Seed, int Depth>
auto pick_type();
template <unsigned Seed, int Depth>
using random_type = typename decltype(pick_type<Seed, Depth>())::type;

template <unsigned Seed, int Depth>
auto pick_type() {
  if constexpr (Depth == 0) {
    using leaves = std::tuple<unsigned, std::string, std::shared_ptr<unsigned>, double>;
    return std::type_identity<std::tuple_element_t<(Seed >> 16) % 4, leaves>>{};
  } else {
    using A = random_type<next_seed(Seed), Depth - 1>;
    using B = random_type<next_seed(~Seed), Depth - 1>;
    // Not a unique_ptr: a deque of those claims to be copyable, and a vector then believes it.
    using kinds = std::tuple<std::vector<A>, std::deque<A>, std::list<A>, std::optional<A>,
                             std::variant<A, B>, std::array<A, 2>, std::tuple<A, B>, Two<A, B>,
                             std::shared_ptr<A>, std::map<int, A>, std::multimap<int, A>>;
    return std::type_identity<std::tuple_element_t<(Seed >> 16) % 11, kinds>>{};
  }
}

// Of what a class may hold.
template <unsigned Seed, int Depth>
auto pick_field() {
  if constexpr (Depth == 0) {
    return pick_type<Seed, 0>();
  } else {
    using A = typename decltype(pick_field<next_seed(Seed), Depth - 1>())::type;
    using B = typename decltype(pick_field<next_seed(~Seed), Depth - 1>())::type;
    using kinds = std::tuple<std::vector<A>, std::optional<A>, std::variant<A, B>, std::array<A, 2>,
                             std::tuple<A, B>, Two<A, B>, Own<A, B>, std::shared_ptr<A>>;
    return std::type_identity<std::tuple_element_t<(Seed >> 16) % 8, kinds>>{};
  }
}
template <unsigned Seed>
using random_class = Own<typename decltype(pick_field<Seed, 3>())::type,
                         typename decltype(pick_field<next_seed(Seed + 1), 2>())::type>;

// Calls f with each number in a value of any form, once for each way that leads to it.
template <class T, class F>
void for_each_number(T& x, const F& f) {
  const auto enter = [&](auto&... part) { (for_each_number(part, f), ...); };
  if constexpr (std::is_arithmetic_v<T>) {
    f(x);
  } else if constexpr (requires { x.left; }) {
    enter(x.left, x.right);
  } else if constexpr (requires { x.second; }) {
    enter(x.second);
  } else if constexpr (requires { x.begin(); }) {
    for (auto& element : x) enter(element);
  } else if constexpr (requires { x.index(); }) {
    std::visit(enter, x);
  } else if constexpr (requires { *x; }) {
    if (x) enter(*x);
  } else {
    std::apply(enter, x);
  }
}

class filler {
 public:
  explicit filler(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  template <class T>
  void fill(T& x) {
    if constexpr (std::is_arithmetic_v<T>) {
      x = static_cast<T>(below(100));
    } else if constexpr (requires { x.left; }) {
      fill(x.left), fill(x.right);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (auto i = below(4); i > 0; --i)
        fill(x.insert(x.end(), {static_cast<int>(below(3)), {}})->second = {});
    } else if constexpr (requires { x.clear(); }) {
      x.resize(below(4));
      for (auto& element : x) fill(element);
    } else if constexpr (is_instance<T, std::variant>) {
      below(2) == 0 ? fill(x.template emplace<0>()) : fill(x.template emplace<1>());
    } else if constexpr (is_instance<T, std::optional>) {
      if (below(4) > 0) fill(x.emplace());
    } else if constexpr (is_instance<T, std::shared_ptr>) {
      auto& earlier = objects_[&ferry::detail::type_key<T>];
      if (below(5) == 0) return;
      if (earlier.empty() || below(2) == 0) {
        fill(*(x = std::make_shared<typename T::element_type>()));
        earlier.push_back(x);
      }
      x = std::static_pointer_cast<typename T::element_type>(earlier[below(earlier.size())]);
    } else {
      std::apply([&](auto&... part) { (fill(part), ...); }, x);
    }
  }

 private:
  std::mt19937 random_;
  std::map<const void*, std::vector<std::shared_ptr<void>>> objects_;
};

// Rows, and spans into those rows and into their numbers.
using Row = std::vector<unsigned>;
using Aliases = Two<Two<std::span<Row>, Row>, std::span<unsigned>>;

// The same in a class, and raw pointers to its numbers.
using OwnAliases = Own<Aliases, unsigned*>;

void fill_aliases(Aliases& x, filler& random) {
  std::vector<Row>& rows = x.left.right;
  rows.resize(1 + random.below(3));
  const auto part_of = [&](auto& whole) {
    const std::size_t first = random.below(whole.size() + 1);
    return std::span(whole).subspan(first, random.below(whole.size() - first + 1));
  };
  for (Row& row : rows) random.fill(row);
  x.left.left = part_of(rows);
  for (auto i = random.below(5); i > 0; --i)
    x.right.push_back(part_of(rows[random.below(rows.size())]));
}

template <class T>
T sample(unsigned seed) {
  filler random(seed);
  T x{};
  if constexpr (std::is_same_v<T, Aliases>) {
    fill_aliases(x, random);
  } else if constexpr (std::is_same_v<T, OwnAliases>) {
    fill_aliases(x.left, random);
    for (Row& row : x.left.left.right)
      x.right.push_back(row.empty() ? nullptr : &row[random.below(row.size())]);
  } else {
    random.fill(x);
  }
  return x;
}

// The order of two edits to one number shows in the result.
void edit(auto& x, unsigned seed) {
  for_each_number(x, [&]<class Number>(Number& number) {
    seed = next_seed(seed);
    if (seed >> 30 != 0)
      number = static_cast<Number>((static_cast<unsigned>(number) * 3 + (seed >> 20)) % 101);
  });
}

std::vector<double> numbers_in(auto& x) {
  std::vector<double> all;
  for_each_number(x, [&](auto& number) { all.push_back(number); });
  return all;
}

std::vector<const void*> addresses_in(auto& x) {
  std::vector<const void*> all;
  for_each_number(x, [&](auto& number) { all.push_back(&number); });
  return all;
}

// Equal now, and after the same edits, which shows that they share alike.
template <class T>
void expect_alike(T& x, T& expected) {
  EXPECT_EQ(numbers_in(x), numbers_in(expected));
  edit(x, 1), edit(expected, 1);
  EXPECT_EQ(numbers_in(x), numbers_in(expected));
}

template <class T, class Backend>
void check_round_trips(const Backend& backend) {
  namespace message = ferry::detail::message;
  std::size_t numbers = 0;
  for (unsigned seed = 0; seed < 60 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << ferry::detail::type_name<T>() << ", seed " << seed);
    const auto edited = [&] {
      T x = sample<T>(seed);
      edit(x, seed);
      return x;
    };
    T x = sample<T>(seed);
    const auto addresses = addresses_in(x);
    numbers += addresses.size();
    auto sent = ferry::clone(ferry::box(backend, x));
    ferry::launch([seed](ferry::index_t, auto& value) { edit(value, seed); }, 1, sent);

    ferry::copy(x, sent, ferry::keep_objects);
    EXPECT_EQ(addresses_in(x), addresses);
    T expected = edited();
    expect_alike(x, expected);

    T received = sample<T>(seed);
    message::with_contents<T>(message::encode(sent).contents(), "it",
                              [&](const auto& from) { ferry::copy(received, from); });
    expect_alike(received, expected = edited());

    if constexpr (!std::is_same_v<T, Aliases> && !std::is_same_v<T, OwnAliases>) {
      T built = ferry::to_host(sent);
      expect_alike(built, expected = edited());
      T reshaped = sample<T>(seed + 1000);
      ferry::copy(reshaped, sent);
      expect_alike(reshaped, expected = edited());
    }

    expected = sample<T>(seed);
    ferry::copy(sent, expected);
    ferry::copy(x, sent);
    expect_alike(x, expected);
  }
  EXPECT_GT(numbers, 20U);
}

template <unsigned... Seed>
void check_types() {
  (check_round_trips<Two<random_type<Seed, 3>, random_type<next_seed(Seed + 1), 2>>>(
       ferry::checked_backend{}),
   ...);
}

TEST(RoundTrip, OfRandomTypesIsAsIfTheKernelHadRunInPlace) {
#if defined(FERRY_TEST_TYPE_SEEDS)
  check_types<FERRY_TEST_TYPE_SEEDS>();
#else
  check_types<0x30001, 0x10002, 0xa0003>();
#endif
}

template <unsigned... Seed>
void check_classes() {
  (check_round_trips<Two<random_class<Seed>, random_class<Seed>>>(ferry::checked_backend{}), ...);
}

TEST(RoundTrip, OfRandomClassesIsAsIfTheKernelHadRunInPlace) {
#if defined(FERRY_TEST_TYPE_SEEDS)
  check_classes<FERRY_TEST_TYPE_SEEDS>();
#else
  check_classes<0x20001>();
#endif
  check_round_trips<OwnAliases>(ferry::checked_backend{});
}

TEST(RoundTrip, OfRandomSpansIsAsIfTheKernelHadRunInPlace) {
  check_round_trips<Aliases>(ferry::cpu_backend{});
  check_round_trips<Aliases>(ferry::checked_backend{});
}

}  // namespace random_types_test
