// The three structs that Ferry is timed on beside OpenMP, Kokkos and CUDA, and inputs for them.
#pragma once

#include <ferry/ferry.hpp>
#include <initializer_list>
#include <vector>

namespace ferry_benchmark {

using ferry::index_t;

struct Update {
  std::vector<double> x;
  std::vector<double> y;
  double scale;
};
FERRY_STRUCT(Update, x, y, scale);

struct Field {
  ferry::tensor<double, 3> values;
  double centre;
  double side;
};
FERRY_STRUCT(Field, values, centre, side);

struct SparseMatrix {
  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<double> values;
};
FERRY_STRUCT(SparseMatrix, offsets, columns, values);

// Two of them as classes.
class UpdateClass {
 public:
  UpdateClass() = default;
  explicit UpdateClass(const Update& from) : x_(from.x), y_(from.y), scale_(from.scale) {}

  FERRY_FN double x(index_t i) const { return x_[i]; }
  FERRY_FN double y(index_t i) const { return y_[i]; }
  FERRY_FN double& y(index_t i) { return y_[i]; }
  FERRY_FN double scale() const { return scale_; }

 private:
  std::vector<double> x_;
  std::vector<double> y_;
  double scale_ = 0;
  FERRY_MEMBERS(UpdateClass, x_, y_, scale_);
};

class MatrixClass {
 public:
  MatrixClass() = default;
  explicit MatrixClass(const SparseMatrix& from)
      : offsets_(from.offsets), columns_(from.columns), values_(from.values) {}

  FERRY_FN double row_times(index_t row, const auto& x) const {
    double sum = 0;
    for (int k = offsets_[row]; k < offsets_[row + 1]; ++k) sum += values_[k] * x[columns_[k]];
    return sum;
  }

 private:
  std::vector<int> offsets_;
  std::vector<int> columns_;
  std::vector<double> values_;
  FERRY_MEMBERS(MatrixClass, offsets_, columns_, values_);
};

// Small whole numbers, so that sums are exact however the compiler contracts them.
inline std::vector<double> pattern(index_t count, int period) {
  std::vector<double> numbers(count);
  for (index_t i = 0; i < count; ++i) numbers[i] = static_cast<double>(i % period);
  return numbers;
}

inline Update sample_update(index_t count) { return {pattern(count, 13), pattern(count, 17), 0.5}; }

inline Field sample_field(index_t side) {
  return {{{side, side, side}, pattern(side * side * side, 97)}, 0.25, 0.125};
}

// A square matrix with a diagonal at each of these distances from the main one.
inline SparseMatrix banded_matrix(int rows, std::initializer_list<int> distances) {
  SparseMatrix matrix{{0}, {}, {}};
  for (int row = 0; row < rows; ++row) {
    for (const int distance : distances) {
      if (row + distance < 0 || row + distance >= rows) continue;
      matrix.columns.push_back(row + distance);
      matrix.values.push_back(distance == 0 ? static_cast<double>(distances.size()) : -1);
    }
    matrix.offsets.push_back(static_cast<int>(matrix.columns.size()));
  }
  return matrix;
}

}  // namespace ferry_benchmark
