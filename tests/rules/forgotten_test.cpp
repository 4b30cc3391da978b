// A list that forgets a field where only the compiler can tell it from padding.
#include <ferry/interop/message/write.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "support/backends.hpp"

namespace forgotten_test {
using namespace ferry_test;
using ints = std::vector<int>;

// Each class comes twice: with a list that forgets `lost`, and with a complete one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWO_CLASSES(Name, bases, members, ...)             \
  struct Name bases {                                      \
    Name() {}                                              \
    members FERRY_MEMBERS(Name, __VA_ARGS__);              \
  };                                                       \
  struct Whole##Name bases {                               \
    Whole##Name() {}                                       \
    members FERRY_MEMBERS(Whole##Name, lost, __VA_ARGS__); \
  }
// NOLINTEND(bugprone-macro-parentheses)

struct Point {
  char kind;
  double x;
};
int outside = 0;

TWO_CLASSES(InPadding, , int cells = 0; int lost = 0; ints heat; Point point{};
            , cells, heat, point);
TWO_CLASSES(AmongBits, , const int kind : 3 = 0; int : 2; bool lost : 1 = false; ints out;
            , kind, out);
TWO_CLASSES(BeforeAligned, , ints out; ints lost; alignas(64) int last = 0;, out, last);
TWO_CLASSES(BesideReference, , int& shared = outside; char lost = 0; ints out;, skip(shared), out);
struct Shape {
  virtual void draw() {}
};
TWO_CLASSES(Virtual, final : Shape, unsigned kind : 3 = 0; short lost = 0; ints out;, kind, out);

struct Base {
  ints out;
  FERRY_MEMBERS(Base, out);
};
TWO_CLASSES(Derived, : Base, int cells = 0; int lost = 0; double time = 0;, cells, time);
TWO_CLASSES(Shared, : std::enable_shared_from_this<Base>, int cells = 0; int lost = 0; ints out;
            , cells, out);

class Private {
 public:
  int cells = 0;

 private:
  [[maybe_unused]] int lost_ = 0;

 public:
  ints out;
};
FERRY_CLASS(Private, cells, out);

template <class T>
void expect_refused() {
  const T x;
  const auto expect_throws = [](const auto& f) {
    EXPECT_TRUE(mentions(message_of<ferry::error>(f), "leaves one out"))
        << ferry::detail::type_name<T>();
  };
  expect_throws([&] { (void)ferry::adapt(ferry::cpu_backend{}, x); });
  expect_throws([&] { (void)ferry::detail::message::encode(x); });
}

template <class Forgetful, class Whole>
void expect_told_apart() {
  expect_refused<Forgetful>();
  EXPECT_NO_THROW((void)ferry::adapt(ferry::cpu_backend{}, Whole()));
}

TEST(ForgottenFields, AreFoundWhereOffsetsCannotShowThem) {
  expect_told_apart<InPadding, WholeInPadding>();
  expect_told_apart<AmongBits, WholeAmongBits>();
  expect_told_apart<BeforeAligned, WholeBeforeAligned>();
  expect_told_apart<BesideReference, WholeBesideReference>();
  expect_told_apart<Virtual, WholeVirtual>();
  expect_refused<Private>();
}

template <class T>
void expect_refused_or_carried() {
  if constexpr (ferry::detail::member_scan_in_use != ferry::detail::member_scan::by_binding) {
    expect_refused<T>();
  } else {
    T x;
    x.lost = 7;
    EXPECT_EQ(ferry::to_host(ferry::adapt(ferry::cpu_backend{}, x)).lost, 7);
  }
}

TEST(ForgottenFields, AreFoundInADerivedClassOrElseCarried) {
  expect_refused_or_carried<Derived>();
  expect_refused_or_carried<Shared>();
  EXPECT_NO_THROW(
      (void)ferry::adapt(ferry::cpu_backend{}, std::pair{WholeDerived(), WholeShared()}));
}

struct WithEmptyField {
  WithEmptyField() {}
  ints out;
  [[no_unique_address]] std::less<> order;
  int cells = 3;
  FERRY_MEMBERS(WithEmptyField, out, order, cells);
};

TEST(ForgottenFields, AreNotSuspectedBesideAFieldThatTakesNoRoom) {
  EXPECT_EQ(ferry::to_host(ferry::adapt(ferry::cpu_backend{}, WithEmptyField())).cells, 3);
}

struct Long {
  double entries[5000];
  int cells;
  int lost;
  ints out;
};
FERRY_STRUCT(Long, entries, cells, out);
static_assert(ferry::detail::refusals_in<Long>::size == 1);

}  // namespace forgotten_test
