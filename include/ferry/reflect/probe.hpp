// Inspects an aggregate by trying to initialise it from probes: objects that convert to anything.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/meta.hpp>
#include <type_traits>
#include <utility>

FERRY_DETAIL_PROBES_BEGIN
namespace ferry::detail {

inline constexpr std::size_t max_fields = 128;
// Each element of a C array takes an initialiser of its own. Probing stops after this many.
inline constexpr std::size_t max_initialisers = 4096;

// The compiler also tries to convert a probe to T itself, for T's copy constructor. Applying
// Test to T would recurse without end.
template <class U, class T, class Test>
concept is_match =
    (!std::is_same_v<std::remove_cv_t<U>, T>) && (Test::template holds<std::remove_cv_t<U>>());

template <class Test>
concept matches_references = requires { Test::matches_references; };

// Converts to each member of T that Test does not match. The other conversions exist but
// are forbidden, so that braces are not elided in their place. Being const, they all lose to a
// member's own constructor template, such as std::optional's, and cause no ambiguity.
template <class T, class Test>
class anything_but {
 public:
  template <class U>
    requires(!is_match<U, T, Test>)
  operator U() const&& {
    __builtin_unreachable();
  }
  template <class U>
    requires(!matches_references<Test>)
  operator U&() const& {
    __builtin_unreachable();
  }

  FERRY_DETAIL_FORBIDDEN(template <class U> requires(is_match<U, T, Test>) operator U() const&&)
  FERRY_DETAIL_FORBIDDEN(template <class U> requires(matches_references<Test>) operator U&() const&)
};

struct anything {
  template <class U>
  operator U() const&& {
    __builtin_unreachable();
  }
  template <class U>
  operator U&() const& {
    __builtin_unreachable();
  }
};

template <class Base, class T>
concept proper_base_of = std::is_base_of_v<Base, T> && !std::is_same_v<std::remove_cv_t<Base>, T>;

template <class T, bool OnlyEmpty = false>
struct any_base_of {
  template <proper_base_of<T> U>
    requires(!OnlyEmpty || std::is_empty_v<U>)
  operator U() const&& {
    __builtin_unreachable();
  }
};

// Converts to anything but a base that has fields, so that brace elision walks into those.
template <class T>
struct any_field_of {
  template <class U>
    requires(!proper_base_of<U, T> || std::is_empty_v<U>)
  operator U() const&& {
    __builtin_unreachable();
  }
};

template <class Probe, std::size_t>
using repeated = Probe;

template <class T, class Probe, std::size_t... I>
constexpr bool takes_each(std::index_sequence<I...>) {
  return requires { T{repeated<Probe, I>{}...}; };
}

template <class T, std::size_t Count, class Probe = anything>
inline constexpr bool takes = takes_each<T, Probe>(std::make_index_sequence<Count>{});

// A pair of braces stands for one whole member, even a C array.
template <class T, std::size_t... Before, std::size_t... After>
constexpr bool takes_braces_between(std::index_sequence<Before...>, std::index_sequence<After...>) {
  return requires { T{repeated<anything, Before>{}..., {}, repeated<anything, After>{}...}; };
}

template <class T, std::size_t... I>
constexpr bool takes_each_in_braces(std::index_sequence<I...>) {
  return requires { T{{repeated<anything, I>{}}...}; };
}

// The largest count up to Limit for which Test::holds, given that it holds for Known.
template <class Test, std::size_t Known, std::size_t Limit, std::size_t Stride = 4>
constexpr std::size_t largest() {
  if constexpr (Known == Limit) {
    return Known;
  } else {
    constexpr std::size_t middle = Known + (Limit - Known + 1) / 2;
    constexpr std::size_t next = Known + Stride < middle ? Known + Stride : middle;
    if constexpr (Test::template holds<next>) {
      return largest<Test, next, Limit, Stride * 2>();
    } else {
      return largest<Test, Known, next - 1, Stride>();
    }
  }
}

template <class T, class Probe = anything>
struct takes_count {
  template <std::size_t Count>
  static constexpr bool holds = takes<T, Count, Probe>;
};

template <class T, std::size_t Before>
struct takes_after_braces {
  template <std::size_t Count>
  static constexpr bool holds = takes_braces_between<T>(std::make_index_sequence<Before>{},
                                                        std::make_index_sequence<Count>{});
};

// Members without a default constructor need an initialiser, so the valid counts may not start at
// 0. The result is 0 where no count is valid.
template <class T, std::size_t Least = 0>
constexpr std::size_t count_initialisers() {
  if constexpr (takes<T, Least>) {
    return largest<takes_count<T>, Least, max_initialisers>();
  } else if constexpr (Least == max_fields) {
    return 0;
  } else {
    return count_initialisers<T, Least + 1>();
  }
}

template <class T>
inline constexpr std::size_t initialiser_count = count_initialisers<T>();

template <class T, std::size_t Position = 0, std::size_t Members = 0>
constexpr std::size_t count_members_one_by_one() {
  constexpr std::size_t total = initialiser_count<T>;
  if constexpr (Position == total || Members > max_fields) {
    return Members;
  } else {
    using test = takes_after_braces<T, Position>;
    constexpr std::size_t rest = total - Position - 1;
    if constexpr (test::template holds<rest>) {
      return count_members_one_by_one<T, Position + 1, Members + 1>();
    } else if constexpr (test::template holds<0>) {
      return count_members_one_by_one<T, total - largest<test, 0, rest>(), Members + 1>();
    } else {  // a member without a default constructor
      return count_members_one_by_one<T, Position + 1, Members + 1>();
    }
  }
}

// Counts the members of an aggregate without bases. A C array counts as one.
template <class T>
constexpr std::size_t count_members() {
  if constexpr (instantiates_within_braces && !std::is_trivially_destructible_v<T>) {
    return count_members_one_by_one<T>();
  } else if constexpr (takes_each_in_braces<T>(std::make_index_sequence<initialiser_count<T>>{})) {
    return initialiser_count<T>;
  } else {
    return count_members_one_by_one<T>();
  }
}

template <class T, std::size_t... I>
constexpr bool starts_with_base(std::index_sequence<I...>) {
  return requires { T{any_base_of<T>{}, repeated<anything, I>{}...}; };
}

template <class T>
concept has_base = (initialiser_count<T> > 0) &&
                   (starts_with_base<T>(std::make_index_sequence<initialiser_count<T> - 1>{}));

// Counting initialisers cannot get past a long C array, so such an aggregate is probed member by
// member. No pack expands to pairs of braces, which is why macros write each count out.
inline constexpr std::size_t max_skipped_members = 64;
template <std::size_t Count>
struct after_members;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_SKIP_1(count, ...)               \
  template <>                                         \
  struct after_members<count> {                       \
    template <class T, class... Probe>                \
    static constexpr bool takes() {                   \
      return requires { T{__VA_ARGS__ Probe{}...}; }; \
    }                                                 \
  };
#define FERRY_DETAIL_SKIP_4(count, ...)               \
  FERRY_DETAIL_SKIP_1(count, __VA_ARGS__)             \
  FERRY_DETAIL_SKIP_1(count + 1, {}, __VA_ARGS__)     \
  FERRY_DETAIL_SKIP_1(count + 2, {}, {}, __VA_ARGS__) \
  FERRY_DETAIL_SKIP_1(count + 3, {}, {}, {}, __VA_ARGS__)
#define FERRY_DETAIL_BRACES_4 {}, {}, {}, {},
#define FERRY_DETAIL_BRACES_8 FERRY_DETAIL_BRACES_4 FERRY_DETAIL_BRACES_4
#define FERRY_DETAIL_BRACES_16 FERRY_DETAIL_BRACES_8 FERRY_DETAIL_BRACES_8
#define FERRY_DETAIL_SKIP_16(count, ...)                            \
  FERRY_DETAIL_SKIP_4(count, __VA_ARGS__)                           \
  FERRY_DETAIL_SKIP_4(count + 4, FERRY_DETAIL_BRACES_4 __VA_ARGS__) \
  FERRY_DETAIL_SKIP_4(count + 8, FERRY_DETAIL_BRACES_8 __VA_ARGS__) \
  FERRY_DETAIL_SKIP_4(count + 12, FERRY_DETAIL_BRACES_8 FERRY_DETAIL_BRACES_4 __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

FERRY_DETAIL_SKIP_16(0, )
FERRY_DETAIL_SKIP_16(16, FERRY_DETAIL_BRACES_16)
FERRY_DETAIL_SKIP_16(32, FERRY_DETAIL_BRACES_16 FERRY_DETAIL_BRACES_16)
FERRY_DETAIL_SKIP_16(48, FERRY_DETAIL_BRACES_16 FERRY_DETAIL_BRACES_16 FERRY_DETAIL_BRACES_16)

// The number of bases and members, or 0 if braces do not get past them all.
template <class T, std::size_t Count = 0>
constexpr std::size_t count_by_braces() {
  if constexpr (Count == max_skipped_members) {
    return 0;
  } else if constexpr (after_members<Count>::template takes<T, anything>()) {
    return count_by_braces<T, Count + 1>();
  } else {
    return after_members<Count>::template takes<T>() ? Count : 0;
  }
}

template <class T>
concept has_countable_initialisers =
    initialiser_count<T> > 0 && initialiser_count<T> < max_initialisers;

// Probes reach every member of the aggregate, so `any_member` misses none.
template <class T>
concept shows_all_members =
    std::is_empty_v<T> || has_countable_initialisers<T> || count_by_braces<T>() > 0;

template <class T, class Probe, std::size_t... I>
constexpr bool refuses_after_braces(std::index_sequence<I...>) {
  return (!after_members<I>::template takes<T, Probe>() || ...);
}

// True if `Test::holds<U>()` for the type U of a base, a member or an element of a C array in
// the aggregate T. A reference member matches only if Test declares `matches_references`.
// The test needs no structured binding, so it works for every aggregate.
template <class T, class Test>
constexpr bool any_member() {
  using probe = anything_but<T, Test>;
  if constexpr (has_countable_initialisers<T>) {
    return !takes<T, initialiser_count<T>, probe>;
  } else {
    return refuses_after_braces<T, probe>(std::make_index_sequence<count_by_braces<T>()>{});
  }
}

// True if the aggregate has, with its bases, more than Count fields and elements of C arrays.
template <class T, std::size_t Count>
constexpr bool has_more_fields_than() {
  constexpr std::size_t empty_bases = largest<takes_count<T, any_base_of<T, true>>, 0, 8, 1>();
  return takes<T, empty_bases + Count + 1, any_field_of<T>>;
}

}  // namespace ferry::detail
FERRY_DETAIL_PROBES_END
