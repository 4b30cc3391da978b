// Eigen's vectors, matrices and sparse matrices as fields and arguments.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <algorithm>
#include <ferry/interop/dense.hpp>
#include <ferry/memory/blocks/array.hpp>
#include <span>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

template <class T>
concept eigen_dense = std::is_base_of_v<Eigen::PlainObjectBase<T>, T>;

template <class T>
concept eigen_fixed = eigen_dense<T> && T::SizeAtCompileTime != Eigen::Dynamic;

template <class Dense>
auto borrow_eigen(Dense& x) {
  using scalar = std::remove_pointer_t<decltype(x.data())>;
  if constexpr (Dense::IsVectorAtCompileTime) {
    return view<scalar>(x.data(), x.size());
  } else {
    return dense<view<scalar, 2>, 2, !Dense::IsRowMajor>{{x.data(), x.outerSize(), x.innerSize()}};
  }
}

// A sparse matrix's parts. Row or column k has the entries [offsets[k], offsets[k + 1]).
template <class Values, class Indices, bool RowMajor>
struct compressed {
  Values values;
  Indices indices;
  Indices offsets;
  index_t inner_size;

  FERRY_FN constexpr index_t outer_size() const { return static_cast<index_t>(offsets.size()) - 1; }
  FERRY_FN constexpr index_t rows() const { return RowMajor ? outer_size() : inner_size; }
  FERRY_FN constexpr index_t cols() const { return RowMajor ? inner_size : outer_size(); }
};
// The fields are listed because, with Eigen included, nvcc may fail to find the last one's name.
FERRY_STRUCT(compressed, values, indices, offsets, inner_size);

// Eigen does not check these arrays, and a kernel or a message may have changed them.
template <class Index, class Parts>
void check_compressed(const Parts& parts) {
  constexpr index_t largest = Eigen::NumTraits<Index>::highest();
  const auto& [values, indices, offsets, inner_size] = parts;
  if (offsets.empty() || inner_size < 0 || std::max(inner_size, parts.outer_size()) > largest ||
      values.size() != indices.size() || offsets.front() != 0 ||
      offsets.back() != std::ssize(values) || !std::is_sorted(offsets.begin(), offsets.end())) {
    throw shape_mismatch("a sparse matrix's offsets do not fit its values and indices");
  }
  for (std::size_t k = 0; k + 1 < offsets.size(); ++k) {
    index_t previous = -1;
    for (auto at = indices.begin() + offsets[k]; at != indices.begin() + offsets[k + 1]; ++at) {
      if (*at <= previous || *at >= inner_size) {
        throw shape_mismatch("a sparse matrix's index " + std::to_string(*at) +
                             " is out of order or out of range");
      }
      previous = *at;
    }
  }
}

}  // namespace detail

/// A matrix or array of fixed size is a value, and keeps its type and its operations in kernels.
template <detail::eigen_fixed T>
struct container_traits<T> {
  static constexpr bool is_plain = detail::is_plain<typename T::Scalar>;
};

/// A quaternion is a value too, and keeps its type and its operations in kernels.
template <class Scalar, int Options>
struct container_traits<Eigen::Quaternion<Scalar, Options>> {
  static constexpr bool is_plain = detail::is_plain<Scalar>;
};

/// A dynamic vector is a view in a kernel. A dynamic matrix, in either storage order, has `(i, j)`,
/// `row(i)`, `col(j)`, `rows()`, `cols()`, `size()` and `data()`. The adapted matrix has `row` and
/// `col` too.
template <detail::eigen_dense T>
struct container_traits<T> {
  static auto borrow(T& x) { return detail::borrow_eigen(x); }

  static T build(const auto& parts) {
    if constexpr (T::IsVectorAtCompileTime) {
      const index_t size = std::ssize(parts);
      return T::IsRowMajor ? copy_of(parts.data(), 1, size) : copy_of(parts.data(), size, 1);
    } else {
      return copy_of(parts.data(), parts.rows(), parts.cols());
    }
  }

 private:
  static T copy_of(const typename T::Scalar* data, index_t rows, index_t columns) {
    const auto fits = [](index_t extent, int fixed, int most) {
      return (fixed == Eigen::Dynamic || extent == fixed) &&
             (most == Eigen::Dynamic || extent <= most);
    };
    if (!fits(rows, T::RowsAtCompileTime, T::MaxRowsAtCompileTime) ||
        !fits(columns, T::ColsAtCompileTime, T::MaxColsAtCompileTime)) {
      throw shape_mismatch("this Eigen type cannot have the shape " +
                           detail::shape_text(detail::extents<2>{rows, columns}));
    }
    return Eigen::Map<const T>(data, rows, columns);
  }
};

/// A map with no strides is treated like a span.
template <class Dense, int Options>
  requires detail::eigen_dense<std::remove_const_t<Dense>>
struct container_traits<Eigen::Map<Dense, Options>> {
  static constexpr bool is_handle = true;
  static auto borrow(Eigen::Map<Dense, Options>& x) { return detail::borrow_eigen(x); }
};

/// A `row`, `col` or `block` of a matrix on the host is treated like a `block` of a tensor. One
/// that is a vector by its type has one dimension.
template <class Whole, int Rows, int Columns, bool IsPanel>
  requires((Eigen::Block<Whole, Rows, Columns, IsPanel>::Flags & Eigen::DirectAccessBit) != 0)
struct container_traits<Eigen::Block<Whole, Rows, Columns, IsPanel>> {
  using part = Eigen::Block<Whole, Rows, Columns, IsPanel>;

  static constexpr bool is_handle = true;

  static auto borrow(part& x) {
    using elements = view<std::remove_pointer_t<decltype(x.data())>>;
    if constexpr (part::IsVectorAtCompileTime) {
      const detail::strided_layout<1> layout{{x.size()}, {x.innerStride()}};
      return detail::strided<elements, 1>{{x.data(), layout.reach()}, layout};
    } else {
      const detail::strided_layout<2> layout{{x.rows(), x.cols()}, {x.rowStride(), x.colStride()}};
      return detail::strided<elements, 2>{{x.data(), layout.reach()}, layout};
    }
  }
};

/// A sparse matrix has `values`, `indices`, `offsets`, `rows()` and `cols()` in a kernel. One that
/// is not compressed throws `shape_mismatch`. Its offsets and indices are checked on the way back.
template <class Scalar, int Options, class Index>
struct container_traits<Eigen::SparseMatrix<Scalar, Options, Index>> {
  using sparse = Eigen::SparseMatrix<Scalar, Options, Index>;

  static auto borrow(sparse& x) {
    if (!x.isCompressed()) {
      throw shape_mismatch("an Eigen::SparseMatrix has gaps. Call its makeCompressed() first");
    }
    return detail::compressed<view<Scalar>, view<Index>, bool{sparse::IsRowMajor}>{
        {x.valuePtr(), x.nonZeros()},
        {x.innerIndexPtr(), x.nonZeros()},
        {x.outerIndexPtr(), x.outerSize() + 1},
        x.innerSize()};
  }

  static sparse build(const auto& parts) {
    detail::check_compressed<Index>(parts);
    sparse x(parts.rows(), parts.cols());
    x.resizeNonZeros(std::ssize(parts.values));
    std::copy(parts.values.begin(), parts.values.end(), x.valuePtr());
    std::copy(parts.indices.begin(), parts.indices.end(), x.innerIndexPtr());
    std::copy(parts.offsets.begin(), parts.offsets.end(), x.outerIndexPtr());
    return x;
  }
};

}  // namespace ferry
