// How a back end supplies its own version of an algorithm.
//
// Specialise native_algorithms<B> so that it is built as native_algorithms<B>{backend}, and give it
// any of the const members below. Where one is missing, or its constraints refuse the arguments,
// the generic version on groups runs instead. The specialisation must be visible wherever the back
// end is, so the back end's header includes it.
//
// A *source* is read as source[i], for i in [0, count). It is a pointer into the back end's memory,
// or a bytewise-copyable object whose FERRY_FN operator[] returns a value. `op` and `less` are
// bytewise-copyable and callable in the back end's kernels. Elements are trivially copyable and may
// lack a default constructor. count > 0, and may exceed 2^32.
//
// `op` is associative and its operands keep their order, unless is_commutative<Op, T>. `init` is
// applied once, on the left, and need not be an identity.
//
//   void reduce(count, source, T init, op, T* total)
//       source[i] is a T, and is read exactly once, because it may run a user's kernel. With a
//       member `least_to_reduce`, smaller counts go to the generic version.
//   void exclusive_scan(count, source, T* out, T init, op, T* total)
//       The total is init op source[0] op ... op source[count - 1]. source[i] may read out[i].
//   void inclusive_scan(count, source, T* out, op)
//       source[i] may read out[i]. These three do not wait, and `total` is the back end's memory.
//   void reduce_by_key(count, starts, keys, values, op, make_outputs)
//       A run begins wherever the source starts[i] is true, as it is at 0. Calls
//       make_outputs(number of runs) once, and writes each run's first key and combined values to
//       those sort_items.
//   void select(count, source, keep, make_output)
//       Counts the i for which the source keep[i] is true, calls make_output(that count) once, on
//       the host, and writes their source[i] in order to the T* that it returns (null for none).
//   void sort(count, K* keys, less)
//   void sort_by_key(count, K* keys, V* values, less)
//       Stable, in place. Where radix_order<Less, K> is not `none`, -0.0 and 0.0 are equal keys.
//   bool order_may_fault<K, Less>()
//       For sorts that cannot survive a fault in `less`. If it is true, the generic one runs.
//
// The layers above count none of this work in `stats`.
#pragma once

#include <ferry/core/compiler/functional.hpp>
#include <ferry/core/types/index.hpp>
#include <type_traits>

namespace ferry::detail {

template <class Backend>
struct native_algorithms {
  Backend backend;
};

template <class Op, template <class> class Standard, class T>
inline constexpr bool is_standard_op =
    std::is_same_v<Op, Standard<void>> || std::is_same_v<Op, Standard<T>>;

// The operators of minimum and maximum. A NaN wins, and otherwise the first of equal values.
struct take_smaller {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return b < a || b != b ? b : a;  // NOLINT(misc-redundant-expression)
  }
};
struct take_larger {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a < b || b != b ? b : a;  // NOLINT(misc-redundant-expression)
  }
};

// True where the operands may be taken in any order, rounding aside.
template <class Op, class T>
inline constexpr bool is_commutative =
    std::is_arithmetic_v<T> &&
    (is_standard_op<Op, std::plus, T> || is_standard_op<Op, std::multiplies, T> ||
     is_standard_op<Op, std::bit_and, T> || is_standard_op<Op, std::bit_or, T> ||
     is_standard_op<Op, std::bit_xor, T> || is_standard_op<Op, std::logical_and, T> ||
     is_standard_op<Op, std::logical_or, T> || std::is_same_v<Op, take_smaller> ||
     std::is_same_v<Op, take_larger>);

// A number and its position, which argmin and argmax reduce.
template <class T>
struct located {
  T value;
  index_t position;
};

template <class T, class Source>
struct with_positions {
  Source source;
  FERRY_FN located<T> operator[](index_t i) const { return {source[i], i}; }
};

// `Take` is take_smaller or take_larger. Of equal numbers, and of NaNs, the lower position wins.
template <class Take>
struct take_located {
  template <class T>
  FERRY_FN static bool beats(T a, T b) {
    const bool is_beyond = std::is_same_v<Take, take_smaller> ? a < b : b < a;
    return is_beyond || (a != a && b == b);  // NOLINT(misc-redundant-expression)
  }

  template <class T>
  FERRY_FN located<T> operator()(const located<T>& a, const located<T>& b) const {
    const bool takes_second =
        a.position > b.position ? !beats(a.value, b.value) : beats(b.value, a.value);
    return takes_second ? b : a;
  }
};

template <class Take, class T>
inline constexpr bool is_commutative<take_located<Take>, located<T>> = true;

enum class key_order { none, ascending, descending };

// Whether a sort may look at the bits of its keys instead of calling `Less`.
template <class Less, class Key>
inline constexpr key_order radix_order =
    !std::is_arithmetic_v<Key> || std::is_same_v<Key, bool> || sizeof(Key) > 8 ? key_order::none
    : is_standard_op<Less, std::less, Key>    ? key_order::ascending
    : is_standard_op<Less, std::greater, Key> ? key_order::descending
                                              : key_order::none;

}  // namespace ferry::detail
