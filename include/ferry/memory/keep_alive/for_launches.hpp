// A kernel may assign a row of one argument to another, which then points into the first one's
// block. So each writable argument keeps alive those whose row types fit. See row_sources.hpp.
#pragma once

#include <cstdint>
#include <ferry/core/host/growable.hpp>
#include <ferry/memory/blocks/image_handle.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <type_traits>

namespace ferry::detail {

// Sets of element types, as bits. If two types share a bit, more is kept alive, which is safe.
struct row_types {
  // The bit for all containers in a FERRY_CLASS, which can only be swapped with each other.
  static constexpr std::uint64_t swapped = 2;

  std::uint64_t takes = 0;  // the types of the ranges that a kernel can point elsewhere
  std::uint64_t gives = 0;  // the types of all ranges

  constexpr row_types operator|(row_types other) const {
    return {takes | other.takes, gives | other.gives};
  }
};

template <class Element>
constexpr std::uint64_t row_type_bit() {
  if constexpr (is_plain<Element>) {
    return std::uint64_t{4} << (2 * sizeof(Element) + std::is_floating_point_v<Element>) % 61;
  } else {
    return 1;
  }
}

template <class T, bool InClass, class... Enclosing>
constexpr row_types row_types_in();

template <bool InClass, class... Enclosing, class... Part>
constexpr row_types row_types_in_parts(type_list<Part...>) {
  return (row_types{} | ... | row_types_in<std::remove_const_t<Part>, InClass, Enclosing...>());
}

template <class T, bool InClass, class... Enclosing>
constexpr row_types row_types_in() {
  if constexpr (is_plain<T> || (std::is_same_v<T, Enclosing> || ...)) {
    return {};
  } else if constexpr (is_raw_pointer<T>) {
    return {~std::uint64_t{0}, 0};
  } else if constexpr (is_handle<T>) {
    return row_types_in<typename rule_of<T>::contents, false, T, Enclosing...>();
  } else if constexpr (is_range<T>) {
    constexpr std::uint64_t swapped = InClass && is_owner<T> ? row_types::swapped : 0;
    constexpr std::uint64_t bit = row_type_bit<std::remove_const_t<element_of<T>>>();
    return row_types{swapped != 0 ? swapped : bit, swapped | bit} |
           row_types_in_parts<InClass, T, Enclosing...>(typename rule_of<T>::parts{});
  } else {
    return row_types_in_parts < InClass || keeps_own_type<T>,
           Enclosing... > (typename rule_of<T>::parts{});
  }
}

// The row types in a handle. Its outermost range takes none: a kernel cannot point that elsewhere.
template <class Handle>
constexpr row_types row_types_of() {
  using inside = typename rule_of<Handle>::contents;
  if constexpr (is_flat_array<Handle>) {
    return {0, row_type_bit<typename Handle::value_type>()};
  } else if constexpr (rule_of<Handle>::holds_one_object) {
    constexpr row_types all = row_types_in<inside, is_image_handle<Handle>>();
    return {all.takes, all.gives | 1};
  } else {
    return {row_types_in_parts<false>(typename rule_of<inside>::parts{}).takes,
            row_types_in<inside, false>().gives};
  }
}

// A search (rules/base/search.hpp) that lists the handles in which a kernel could assign rows.
struct row_assignment_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = has_any<T, fact::has_handle>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_handle<T> && !is_flat_array<T>) {
      return std::conditional_t<row_types_of<T>().takes != 0, type_list<T>, type_list<>>{};
    } else {
      return type_list<>{};
    }
  }
};

// A launch adds each of its handles to one of these, and holds it until the work is queued.
class launch_keep_alive {
 public:
  launch_keep_alive() = default;
  launch_keep_alive(const launch_keep_alive&) = delete;
  launch_keep_alive& operator=(const launch_keep_alive&) = delete;
  ~launch_keep_alive();

  launch_keep_alive* collector() { return this; }

  // T is const if the kernel cannot write it.
  template <class T>
  [[gnu::noinline]] void add(const std::remove_const_t<T>& x) {
    using rule = rule_of<T>;
    constexpr row_types types = row_types_of<std::remove_const_t<T>>();
    if constexpr (std::is_const_v<T> || types.takes == 0) {
      add(rule::owner_of(x), {0, types.gives & ~row_types::swapped}, {}, false);
    } else {
      const typename rule::root root = rule::root_of(x);
      add(rule::owner_of(x), types, contents(root),
          !is_image_handle<T> && !is_sequence<typename rule::root>);
    }
  }

  // Call this after the launch. It waits for the kernel if it must look for unused sources.
  void finish();

 private:
  struct entry {
    std::shared_ptr<block> owner;
    row_types types;
    const type_descriptor* root_type;  // null if `root` holds no copy of the handle's view
    bool is_whole;                     // all of the block is reached from the root
    bool needs_walk;
    std::uint64_t root[8];
  };

  void add(const std::shared_ptr<block>& owner, row_types types, any_value root, bool is_whole);
  void add_sources();

  growable<entry> entries_;
  bool has_added_sources_ = false;
};

struct no_launch_keep_alive {
  static constexpr launch_keep_alive* collector() { return nullptr; }
  static void finish() {}
};

template <class... T>
using keep_alive_for_launch =
    std::conditional_t<((!std::is_const_v<T> && violations_in<row_assignment_check, T>::size > 0) ||
                        ...),
                       launch_keep_alive, no_launch_keep_alive>;

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/keep_alive/for_launches_impl.hpp>
#endif
