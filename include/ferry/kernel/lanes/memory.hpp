// load and store: each item's element of an array, in a kernel on lanes.
#pragma once

#include <ferry/kernel/lanes/arithmetic.hpp>

namespace ferry {
namespace detail::simd {

template <class Array>
concept indexable = requires(Array& array) { array[0]; };

template <class I>
concept lane_index = (on_lanes<I> && std::is_integral_v<element_t<I>>) ||
                     requires { typename I::pack_of_positions; };

// The elements' type. It also refuses, on every back end, what the CPU could not load.
template <class Array>
struct lane_element {
  static_assert(
      std::is_pointer_v<std::decay_t<Array>> || requires(Array& array) { array.data(); },
      "ferry: load and store need contiguous elements: a view, a vector or a pointer.");
  using type = std::remove_cvref_t<decltype(std::declval<Array&>()[0])>;
};

template <class Array>
FERRY_DETAIL_LANE_FN auto* start_of(Array& array) {
  if constexpr (std::is_pointer_v<std::decay_t<Array>>) {
    return +array;
  } else {
    return array.data();
  }
}

// The element of lane `k`. It goes through the array's own operators, so the checked back end sees
// it.
template <class Array, on_lanes I>
FERRY_DETAIL_LANE_FN auto& element_in_lane(Array& array, const I& i, int k) {
  element_t<I> index;
  if constexpr (neighbours<I>) {
    index = i.first + k;
  } else {
    index = i.part[k];
  }
  if constexpr (requires { typename Array::size_type; }) {
    return array[static_cast<typename Array::size_type>(index)];
  } else {
    return array[index];
  }
}

template <class Array, int N, std::size_t... D>
FERRY_DETAIL_LANE_FN auto& element_at(Array& array, const coord<N>& place,
                                      std::index_sequence<D...>) {
  return array(place[D]...);
}

template <class Array, int N, class Pack>
FERRY_DETAIL_LANE_FN auto& element_in_lane(Array& array, const item_coords<N, Pack>& p, int k) {
  coord<N> place = p.first;
  place[N - 1] += k;
  return element_at(array, place, std::make_index_sequence<N>{});
}

// Where the first of the neighbours' elements is.
template <class Array, class Pack>
FERRY_DETAIL_LANE_FN auto* address_in(Array& array, const items<Pack>& i) {
  return start_of(array) + i.first;
}
template <class Array, int N, class Pack>
FERRY_DETAIL_LANE_FN auto* address_in(Array& array, const item_coords<N, Pack>& p) {
  return &element_in_lane(array, p, 0);
}

template <class Pack>
FERRY_DETAIL_LANE_FN bool is_full(int count) {
  return hidden(count) == Pack::width;
}

template <class T, class Pack>
FERRY_DETAIL_LANE_FN varying<T, Pack> read_where(const T* data,
                                                 const mask<sizeof(T), Pack>& wanted) {
  varying<T, Pack> r;
  FERRY_DETAIL_EACH_REGISTER(
      decltype(r)::count,
      Pack::vectors::load_where(r.part[k], data + k * decltype(r)::each, wanted.part[k]));
  return r;
}

template <class T, class Pack>
FERRY_DETAIL_LANE_FN void write_where(T* data, const varying<T, Pack>& x,
                                      const mask<sizeof(T), Pack>& wanted) {
  using value = varying<T, Pack>;
  FERRY_DETAIL_EACH_REGISTER(
      value::count, Pack::vectors::store_where(data + k * value::each, x.part[k], wanted.part[k]));
}

// `wanted` is a mask or nothing, here and below.
template <class Pack, class T, class... Mask>
FERRY_DETAIL_LANE_FN varying<T, Pack> read_neighbours(const T* data, int count,
                                                      const Mask&... wanted) {
  if (__builtin_expect(is_full<Pack>(count), 1)) {
    if constexpr (sizeof...(Mask) == 0) {
      return read_lanes<Pack>(data);
    } else {
      return read_where<T, Pack>(data, wanted...);
    }
  }
  const mask<sizeof(T), Pack> real = lane_numbers<Pack>() < count;
  const bool last_is_wanted = ((lane_bits(wanted) >> (count - 1) != 0) && ...);
  return choose(real, read_where<T, Pack>(data, (real && ... && wanted)),
                last_is_wanted ? data[count - 1] : T{});
}

template <class T, class Pack, class... Mask>
FERRY_DETAIL_LANE_FN void write_neighbours(T* data, int count, const varying<T, Pack>& x,
                                           const Mask&... wanted) {
  if (__builtin_expect(!is_full<Pack>(count), 0)) {
    write_where<T, Pack>(data, x, ((lane_numbers<Pack>() < count) && ... && wanted));
  } else if constexpr (sizeof...(Mask) == 0) {
    write_lanes(data, x);
  } else {
    write_where<T, Pack>(data, x, wanted...);
  }
}

// Without a mask, only AVX-512's gather instructions are faster than loading lane by lane.
template <class T, class Index, class Pack, class... Mask>
FERRY_DETAIL_LANE_FN varying<T, Pack> gather(const T* data, const varying<Index, Pack>& index,
                                             const Mask&... wanted) {
  using set = typename Pack::vectors;
  constexpr bool has_mask = sizeof...(Mask) > 0;
  varying<T, Pack> r;
  if constexpr (set::bytes >= (has_mask ? 32 : 64) &&
                (sizeof(T) == 8 || std::is_same_v<Index, int>)) {
    const varying<mask_lane<sizeof(T)>, Pack> indices = index;
    FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                               set::gather_where(r.part[k], data, indices.part[k],
                                                 mask<sizeof(T), Pack>(wanted).part[k]...));
  } else if constexpr (has_mask) {
    // The lanes that are not wanted read the element of one that is.
    const unsigned bits = lane_bits(wanted...);
    if (bits == 0) return 0;
    const Index safe = lane_array<Index, Pack>(index).lane[__builtin_ctz(bits)];
    r = choose(wanted..., gather(data, choose(wanted..., index, safe)), T{});
  } else {
    const lane_array<Index, Pack> indices(index);
    FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                               set::gather(r.part[k], data, indices.lane + k * decltype(r)::each,
                                           lanes_in<typename decltype(r)::type>{}));
  }
  return r;
}

template <class T, class Index, class Pack, class... Mask>
FERRY_DETAIL_LANE_FN void scatter(T* data, const varying<Index, Pack>& index,
                                  const varying<T, Pack>& x, const Mask&... wanted) {
  const lane_array<Index, Pack> indices(index);
  const lane_array<T, Pack> values(x);
  for (unsigned bits = ((~0U >> (32 - Pack::width)) & ... & lane_bits(wanted)); bits != 0;
       bits &= bits - 1) {
    const int k = __builtin_ctz(bits);
    data[indices.lane[k]] = values.lane[k];
  }
}

template <class I>
concept scattered = is_instance<I, varying>;

}  // namespace detail::simd

/// Each item's element of a contiguous view, a vector or a pointer. `i` is a kernel's first
/// parameter, that plus a plain integer, or integers on lanes. With a mask, an item for which it is
/// false reads nothing and gets 0.
template <detail::simd::indexable Array, detail::simd::lane_index Index,
          detail::simd::lane_mask... Mask>
  requires(sizeof...(Mask) <= 1)
FERRY_DETAIL_LANE_FN auto load(const Array& array, const Index& i, const Mask&... mask) {
  namespace simd = detail::simd;
  using pack = simd::pack_of<Index>;
  using number = typename simd::lane_element<Array>::type;
  if constexpr (!simd::is_wide<pack>) {
    simd::varying<number, pack> r;
    FERRY_DETAIL_EACH_LANE(pack) {
      r.part[k] = (mask.part[k] && ...) ? simd::element_in_lane(array, i, k) : number{};
    }
    return r;
  } else if constexpr (simd::scattered<Index>) {
    return simd::gather(simd::start_of(array), i, mask...);
  } else {
    return simd::read_neighbours<pack>(simd::address_in(array, i), i.count, mask...);
  }
}

/// With a plain index it is `array[i]`, so that one function serves numbers and lanes.
template <detail::simd::indexable Array, std::integral Index>
FERRY_DETAIL_LANE_FN auto load(const Array& array, Index i) {
  return array[i];
}

/// The reverse of `load`. The value may be a plain number, and is converted to the elements' type.
template <detail::simd::indexable Array, detail::simd::lane_index Index,
          detail::simd::operand Value, detail::simd::lane_mask... Mask>
  requires(sizeof...(Mask) <= 1)
FERRY_DETAIL_LANE_FN void store(Array&& array, const Index& i, const Value& value,
                                const Mask&... mask) {
  namespace simd = detail::simd;
  using pack = simd::pack_of<Index>;
  using number = typename simd::lane_element<std::remove_reference_t<Array>>::type;
  const simd::varying<number, pack>& x = value;
  if constexpr (std::is_const_v<std::remove_reference_t<decltype(array[0])>>) {
    static_assert(detail::never<Array>, "ferry: store is given a read-only array.");
  } else if constexpr (!simd::is_wide<pack>) {
    FERRY_DETAIL_EACH_LANE(pack) {
      if ((mask.part[k] && ...)) simd::element_in_lane(array, i, k) = x.part[k];
    }
  } else if constexpr (simd::scattered<Index>) {
    simd::scatter(simd::start_of(array), i, x, mask...);
  } else {
    simd::write_neighbours(simd::address_in(array, i), i.count, x, mask...);
  }
}

/// With a plain index it is `array[i] = value`.
template <detail::simd::indexable Array, std::integral Index, detail::simd::plain Value>
FERRY_DETAIL_LANE_FN void store(Array&& array, Index i, Value value) {
  array[i] = static_cast<std::remove_cvref_t<decltype(array[i])>>(value);
}

}  // namespace ferry
