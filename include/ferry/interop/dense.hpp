// An array of another library in either storage order, indexed as that library does.
#pragma once

#include <concepts>
#include <ferry/memory/forms/view.hpp>
#include <string>
#include <utility>

namespace ferry::detail {

// Storage is a view, an array or a tensor. In column-major order it has the dimensions reversed.
template <class Storage, int Rank, bool ColumnMajor>
struct dense {
  Storage elements;

  FERRY_FN constexpr index_t size() const { return elements.size(); }
  FERRY_FN constexpr index_t extent(int dimension) const {
    return elements.extent(ColumnMajor ? Rank - 1 - dimension : dimension);
  }
  FERRY_FN constexpr index_t rows() const { return extent(0); }
  FERRY_FN constexpr index_t cols() const { return extent(1); }
  FERRY_FN constexpr auto* data() { return elements.data(); }
  FERRY_FN constexpr auto* data() const { return elements.data(); }

  template <std::integral... Index>
  FERRY_FN constexpr auto& operator()(Index... index) {
    return at(elements, std::index_sequence_for<Index...>{}, {static_cast<index_t>(index)...});
  }
  template <std::integral... Index>
  FERRY_FN constexpr auto& operator()(Index... index) const {
    return at(elements, std::index_sequence_for<Index...>{}, {static_cast<index_t>(index)...});
  }

  // A matrix's rows and columns. Those that run across the order of storage are strided.
  constexpr auto row(index_t i) { return line<ColumnMajor>(elements, i); }
  constexpr auto row(index_t i) const { return line<ColumnMajor>(elements, i); }
  constexpr auto col(index_t j) { return line<!ColumnMajor>(elements, j); }
  constexpr auto col(index_t j) const { return line<!ColumnMajor>(elements, j); }

  template <bool Across, class Elements>
  static constexpr auto line(Elements& elements, index_t i) {
    static_assert(Rank == 2, "ferry: only a matrix has row and col.");
    if constexpr (Across) {
      return elements.column(i);
    } else {
      return elements.row(i);
    }
  }

  template <class Elements, std::size_t... D>
  FERRY_FN static constexpr auto& at(Elements& elements, std::index_sequence<D...>,
                                     const index_t (&index)[sizeof...(D)]) {
    static_assert(sizeof...(D) == Rank, "ferry: give one index for each dimension.");
    return elements(index[ColumnMajor ? Rank - 1 - D : D]...);
  }
};

// Returns the rank of a view, an array or a tensor.
template <class T>
constexpr int rank_of() {
  if constexpr (is_handle<T>) {
    return rank_of<typename rule_of<T>::root>();
  } else {
    return rule_of<T>::rank;
  }
}

// Gives make(extent...), with extent(d) for each dimension in the order of storage.
template <int Rank, bool ColumnMajor, class Extent, class Make>
auto with_stored_extents(const Extent& extent, const Make& make) {
  return [&]<int... D>(std::integer_sequence<int, D...>) {
    return make(static_cast<index_t>(extent(ColumnMajor ? Rank - 1 - D : D))...);
  }(std::make_integer_sequence<int, Rank>{});
}

// Throws unless the strides leave no gaps. The stride along an extent of 1 is ignored.
template <int Rank, bool ColumnMajor, class Extent, class Stride>
void check_no_gaps(const char* what, const Extent& extent, const Stride& stride) {
  for (int d = 0; d < Rank; ++d) {
    if (extent(d) == 0) return;
  }
  index_t wanted = 1;
  for (int i = 0; i < Rank; ++i) {
    const int d = ColumnMajor ? i : Rank - 1 - i;
    if (extent(d) != 1 && static_cast<index_t>(stride(d)) != wanted) {
      throw shape_mismatch(std::string(what) + " has the stride " + std::to_string(stride(d)) +
                           " along dimension " + std::to_string(d) + ", and Ferry needs " +
                           std::to_string(wanted) + ". Make a contiguous copy");
    }
    wanted *= static_cast<index_t>(extent(d));
  }
}

// Wraps column-major storage in `dense`. Row-major storage is already indexed in the right order.
template <int Rank, bool ColumnMajor, class Storage>
auto as_indexed(Storage elements) {
  if constexpr (ColumnMajor && Rank > 1) {
    return dense<Storage, Rank, true>{std::move(elements)};
  } else {
    return elements;
  }
}

}  // namespace ferry::detail
