// The values of a kernel on lanes: numbers, masks and indices, with their conversions.
//
// Several neighbouring items make a pack. In a pack that is not full, the spare lanes repeat its
// last item. They then compute nothing that a real item does not, so only the loads and stores of
// neighbouring elements have to know of them.
#pragma once

#include <concepts>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/simd/registers.hpp>
#include <ferry/core/types/index.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/core/types/range.hpp>

// Repeats a statement for each register `k` of a value. Loops would take longer to compile.
#define FERRY_DETAIL_EACH_REGISTER(count, ...)      \
  do {                                              \
    FERRY_DETAIL_IN_REGISTER(0, count, __VA_ARGS__) \
    FERRY_DETAIL_IN_REGISTER(1, count, __VA_ARGS__) \
    FERRY_DETAIL_IN_REGISTER(2, count, __VA_ARGS__) \
    FERRY_DETAIL_IN_REGISTER(3, count, __VA_ARGS__) \
  } while (false)
#define FERRY_DETAIL_IN_REGISTER(number, count, ...) \
  if constexpr ((number) < (count)) {                \
    constexpr int k = number;                        \
    __VA_ARGS__;                                     \
  }

// Repeats a statement for each lane `k` of a pack without vectors.
#define FERRY_DETAIL_EACH_LANE(Pack) \
  for (int k = 0; k < ::ferry::detail::simd::lanes_in_use<Pack>(); ++k)

// Repeats a statement for each register or lane `k` of a V, whichever it has.
#define FERRY_DETAIL_EACH_PART(V, ...)                 \
  if constexpr (is_wide<pack_of<V>>) {                 \
    FERRY_DETAIL_EACH_REGISTER(V::count, __VA_ARGS__); \
  } else                                               \
    FERRY_DETAIL_EACH_LANE(pack_of<V>) __VA_ARGS__

namespace ferry::detail::simd {

template <class Vectors, int Width>
struct pack {
  using vectors = Vectors;
  static constexpr int width = Width;
};

using one_lane = pack<no_vectors, 1>;

// The checked back end runs the items both alone and in packs, and compares the results. One copy
// of the kernel does both, so that they are rounded alike.
using checked_pack = pack<no_vectors, 32>;
inline thread_local int lanes_in_checked_pack = 1;

template <class Pack>
FERRY_DETAIL_LANE_FN int lanes_in_use() {
  int count = 1;
  if constexpr (Pack::width > 1) {
    FERRY_DETAIL_ON_HOST(count = hidden(lanes_in_checked_pack);)
  }
  return count;
}

template <class Pack>
inline constexpr bool is_wide = Pack::vectors::bytes > 0;

template <class T>
concept lane_number = plain<T> && (sizeof(T) == 4 || sizeof(T) == 8);

// The registers that hold a T for each lane.
template <class T, class Pack>
struct alignas(Pack::vectors::bytes) registers {
  static constexpr int each = Pack::vectors::bytes / sizeof(T);
  static constexpr int count = Pack::width / each;
  using type = vector_t<T, Pack::vectors::bytes>;

  type part[count];

  registers() = default;
  // A copy constructor of its own makes every call pass the value in memory, so functions with
  // different targets agree.
  FERRY_DETAIL_LANE_FN registers(const registers& other) { *this = other; }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  FERRY_DETAIL_LANE_FN registers& operator=(const registers& other) {
    FERRY_DETAIL_EACH_REGISTER(count, part[k] = other.part[k]);
    return *this;
  }
  ~registers() = default;
};

template <class T, int Width>
struct registers<T, pack<no_vectors, Width>> {
  using type = T;

  T part[Width];
};

template <class T, class Pack>
struct varying;
template <std::size_t Size, class Pack>
struct mask;
template <class Pack>
struct items;

template <class T, class Pack>
struct element<varying<T, Pack>> : std::type_identity<T> {};
template <class Pack>
struct element<items<Pack>> : std::type_identity<index_t> {};

template <class V>
concept on_lanes = requires { typename V::pack_of_numbers; };
template <class M>
concept lane_mask = requires { typename M::pack_of_conditions; };

template <class V>
concept operand = plain<V> || on_lanes<V>;
template <class M>
concept condition = std::is_same_v<M, bool> || lane_mask<M>;

// Numbers or lanes, of which at least one is on lanes.
template <class... V>
concept operands = (on_lanes<V> || ...) && (operand<V> && ...);

template <class V, class... More>
constexpr auto find_pack() {
  if constexpr (on_lanes<V>) {
    return typename V::pack_of_numbers{};
  } else if constexpr (lane_mask<V>) {
    return typename V::pack_of_conditions{};
  } else if constexpr (requires { typename V::pack_of_positions; }) {
    return typename V::pack_of_positions{};
  } else {
    return find_pack<More...>();
  }
}

template <class... V>
using pack_of = decltype(find_pack<V...>());

// The type in which C++ would compute with these operands.
template <class... V>
using common_t = varying<std::common_type_t<int, element_t<V>...>, pack_of<V...>>;

template <class Anything = void>
FERRY_FN constexpr bool refuse_branch() {
  static_assert(never<Anything>,
                "ferry: this condition differs from lane to lane, so it cannot steer an if, a loop "
                "or ?:. Select with ferry::where(mask, a, b), or test ferry::any(mask).");
  return false;
}

template <class To, class From, class Pack>
FERRY_DETAIL_LANE_FN varying<To, Pack> cast(const varying<From, Pack>& x);
template <class To, class Pack>
FERRY_DETAIL_LANE_FN varying<To, Pack> cast(const items<Pack>& i);

// One number for each item. It converts as numbers do.
template <class T, class Pack>
struct varying : registers<T, Pack> {
  static_assert(lane_number<T>, "ferry: lanes hold float, double, and integers of 32 and 64 bits.");
  using pack_of_numbers = Pack;
  using value_type = T;

  varying() = default;

  template <plain U>
  FERRY_DETAIL_LANE_FN varying(U x) {
    if constexpr (is_wide<Pack>) {
      typename varying::type all;
      Pack::vectors::splat(all, static_cast<T>(x));
      FERRY_DETAIL_EACH_REGISTER(varying::count, this->part[k] = all);
    } else {
      FERRY_DETAIL_EACH_LANE(Pack) this->part[k] = static_cast<T>(x);
    }
  }

  template <on_lanes V>
    requires(!std::is_same_v<V, varying>)
  FERRY_DETAIL_LANE_FN varying(const V& x) : varying(cast<T>(x)) {}

  template <class Never = void>
  FERRY_FN explicit operator bool() const {
    return refuse_branch<Never>();
  }
};

// The indices of neighbouring items. `count` of them are real.
template <class Pack>
struct items {
  using pack_of_numbers = Pack;

  index_t first;
  int count;
};

// Neighbours along the last dimension of a range: `auto [row, column] = p`.
template <int N, class Pack>
struct item_coords {
  using pack_of_positions = Pack;

  coord<N> first;
  int count;

  template <std::size_t D>
  FERRY_DETAIL_LANE_FN auto get() const {
    if constexpr (D + 1 == N) {
      return items<Pack>{first[N - 1], count};
    } else {
      return first[D];
    }
  }
};

template <std::size_t Size>
using mask_lane = std::conditional_t<Size == 4, std::int32_t, std::int64_t>;

template <std::size_t Size, class Pack>
using mask_registers = registers<std::conditional_t<is_wide<Pack>, mask_lane<Size>, bool>, Pack>;

// One truth value for each item, as wide as the numbers that were compared.
template <std::size_t Size, class Pack>
struct mask : mask_registers<Size, Pack> {
  using pack_of_conditions = Pack;
  static constexpr std::size_t lane_size = Size;

  mask() = default;

  template <std::same_as<bool> Bool>
  FERRY_DETAIL_LANE_FN mask(Bool x) {
    if constexpr (is_wide<Pack>) {
      FERRY_DETAIL_EACH_REGISTER(mask::count,
                                 Pack::vectors::splat(this->part[k], -mask_lane<Size>{x}));
    } else {
      FERRY_DETAIL_EACH_LANE(Pack) this->part[k] = x;
    }
  }

  template <std::size_t Other>
    requires(Other != Size)
  FERRY_DETAIL_LANE_FN mask(const mask<Other, Pack>& other) {
    if constexpr (is_wide<Pack>) {
      convert_registers(*this, other);
    } else {
      FERRY_DETAIL_EACH_LANE(Pack) this->part[k] = other.part[k];
    }
  }

  template <class Never = void>
  FERRY_FN explicit operator bool() const {
    return refuse_branch<Never>();
  }
};

template <class To, class From, class Pack>
FERRY_DETAIL_LANE_FN void convert_registers(registers<To, Pack>& to,
                                            const registers<From, Pack>& from) {
  using set = typename Pack::vectors;
  using narrow = std::conditional_t<sizeof(To) == 4, To, From>;
  using half = vector_t<narrow, set::bytes / 2>;
  using result = typename registers<To, Pack>::type;
  constexpr int count = registers<To, Pack>::count;
  if constexpr (sizeof(To) == sizeof(From)) {
    FERRY_DETAIL_EACH_REGISTER(count, set::convert(to.part[k], from.part[k]));
  } else if constexpr (sizeof(To) == 8) {
    half part;
    FERRY_DETAIL_EACH_REGISTER(
        count, const auto& whole = from.part[k / 2];
        set::template shuffle<k % 2 * registers<To, Pack>::each, 1>(part, whole, whole);
        set::convert(to.part[k], part));
  } else if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    FERRY_DETAIL_EACH_REGISTER(count,
                               set::template shuffle<0, 2>(to.part[k], (result)from.part[2 * k],
                                                           (result)from.part[2 * k + 1]));
  } else {
    half low;
    half high;
    FERRY_DETAIL_EACH_REGISTER(count, set::convert(low, from.part[2 * k]);
                               set::convert(high, from.part[2 * k + 1]);
                               set::template shuffle<0, 1>(to.part[k], low, high));
  }
}

template <class To, class From, class Pack>
FERRY_DETAIL_LANE_FN varying<To, Pack> bits_as(const varying<From, Pack>& x) {
  varying<To, Pack> r;
  if constexpr (is_wide<Pack>) {
    FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                               r.part[k] = (typename decltype(r)::type)x.part[k]);
  } else {
    FERRY_DETAIL_EACH_LANE(Pack) r.part[k] = bits_as<To>(x.part[k]);
  }
  return r;
}

// AVX2 converts no 64-bit integers. Each half of one fits into the fraction of a double.
template <class From, class Pack>
FERRY_DETAIL_LANE_FN varying<double, Pack> double_by_halves(const varying<From, Pack>& x) {
  constexpr bool is_signed = std::is_signed_v<From>;
  const auto bits = bits_as<std::uint64_t>(x);
  const auto high = (bits >> 32) ^ (bits_as<std::uint64_t>(0x1p84) | (is_signed ? 1U << 31 : 0));
  const auto low = (bits & UINT32_MAX) | bits_as<std::uint64_t>(0x1p52);
  return (bits_as<double>(high) - (0x1p84 + 0x1p52 + (is_signed ? 0x1p63 : 0))) +
         bits_as<double>(low);
}

template <class To, class From, class Pack>
FERRY_DETAIL_LANE_FN varying<To, Pack> cast(const varying<From, Pack>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (!is_wide<Pack>) {
    varying<To, Pack> r;
    FERRY_DETAIL_EACH_LANE(Pack) r.part[k] = static_cast<To>(x.part[k]);
    return r;
  } else if constexpr (std::is_same_v<To, double> && sizeof(From) == 8 &&
                       !Pack::vectors::converts_long_integers) {
    return double_by_halves(x);
  } else {
    varying<To, Pack> r;
    convert_registers(r, x);
    return r;
  }
}

// 0, 1, 2 and so on, in all the lanes.
template <class Pack>
FERRY_DETAIL_LANE_FN varying<int, Pack> lane_numbers() {
  varying<int, Pack> r;
  FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                             Pack::vectors::count_from(r.part[k], k * decltype(r)::each,
                                                       lanes_in<typename decltype(r)::type>{}));
  return r;
}

template <class To, class Pack>
FERRY_DETAIL_LANE_FN varying<To, Pack> cast(const items<Pack>& i) {
  if constexpr (is_wide<Pack>) {
    // A double holds an index exactly, so a float is rounded once.
    using exact = std::conditional_t<std::is_integral_v<To>, To, double>;
    const auto steps = no_more_than(lane_numbers<Pack>(), i.count - 1);
    return cast<To>(cast<exact>(steps) + static_cast<exact>(i.first));
  } else {
    varying<To, Pack> r;
    FERRY_DETAIL_EACH_LANE(Pack) r.part[k] = static_cast<To>(i.first + k);
    return r;
  }
}

// A value's lanes in memory, for code that takes them one by one.
template <class T, class Pack>
struct lane_array {
  T lane[Pack::width];

  FERRY_DETAIL_LANE_FN lane_array(const varying<T, Pack>& x) { write_lanes(lane, x); }
};

template <class T, class Pack>
FERRY_DETAIL_LANE_FN void write_lanes(T* data, const varying<T, Pack>& x) {
  if constexpr (is_wide<Pack>) {
    using loose = typename vector_of<T, Pack::vectors::bytes>::unaligned;
    FERRY_DETAIL_EACH_REGISTER((varying<T, Pack>::count),
                               reinterpret_cast<loose*>(data)[k] = x.part[k]);
  } else {
    *data = x.part[0];
  }
}

template <class Pack, class T>
FERRY_DETAIL_LANE_FN varying<T, Pack> read_lanes(const T* data) {
  using loose = typename vector_of<T, Pack::vectors::bytes>::unaligned;
  varying<T, Pack> r;
  FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                             r.part[k] = reinterpret_cast<const loose*>(data)[k]);
  return r;
}

template <class Function, int Width, class T, class... Same>
[[gnu::noinline]] FERRY_FN void apply_to_each(T* lanes, const Same*... more) {
  for (int k = 0; k < Width; ++k) lanes[k] = Function{}(lanes[k], more[k]...);
}

// Calls a function of numbers for each lane.
template <class Function, class T, class Pack, class... Same>
FERRY_DETAIL_LANE_FN varying<T, Pack> lane_by_lane(const varying<T, Pack>& x, const Same&... more) {
  lane_array<T, Pack> all(x);
  apply_to_each<Function, Pack::width>(all.lane,
                                       static_cast<const T*>(lane_array<T, Pack>(more).lane)...);
  return read_lanes<Pack>(all.lane);
}

}  // namespace ferry::detail::simd

template <int N, class Pack>
struct std::tuple_size<ferry::detail::simd::item_coords<N, Pack>>
    : std::tuple_size<ferry::coord<N>> {};

template <std::size_t D, int N, class Pack>
struct std::tuple_element<D, ferry::detail::simd::item_coords<N, Pack>> {
  using type = std::conditional_t<D + 1 == N, ferry::detail::simd::items<Pack>, ferry::index_t>;
};
