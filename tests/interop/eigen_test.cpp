// Eigen's types as fields.
#include <Eigen/Geometry>
#include <ferry/interop/eigen.hpp>
#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/write.hpp>

#include "support/backends.hpp"

namespace ferry_test {
namespace {

struct System {
  Eigen::SparseMatrix<double, Eigen::RowMajor> matrix;
  Eigen::VectorXd x;
  Eigen::VectorXd product;
};
FERRY_STRUCT(System, matrix, x, product);

FERRY_KERNEL(multiply, ferry::index_t row, auto& system) {
  const auto& matrix = system.matrix;
  double sum = 0;
  for (int k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
    sum += matrix.values[k] * system.x(matrix.indices[k]);
  }
  system.product(row) = sum;
}

System sample_system() {
  const Eigen::MatrixXd dense{{1, 0, 2}, {0, 3, 0}};
  return {dense.sparseView(), Eigen::Vector3d(1, 10, 100), Eigen::Vector2d::Zero()};
}

FERRY_KERNEL(add_row_to_column, ferry::index_t i, auto& to, const auto& from) {
  to.col(1)[i] += from.row(2)[i];
}

TEST(Eigen, RowsAndColumnsWorkInBothStorageOrders) {
  const auto check = []<class Matrix>(const Matrix& start) {
    on_each_backend([&](auto backend) {
      Matrix expected = start;
      expected.col(1) += start.row(2).transpose();
      expected.row(0) = start.col(2).transpose();
      auto changed = ferry::adapt(backend, start);
      const auto source = ferry::adapt(backend, start);
      ferry::launch(add_row_to_column, 3, changed, source);
      ferry::copy(changed.row(0), source.col(2));
      Matrix result;
      ferry::copy(result, changed);
      EXPECT_EQ(result, expected);
      EXPECT_EQ(ferry::sum(source.col(0)), start.col(0).sum());

      Matrix host = start;
      ferry::copy(host.row(1), source.col(0));
      ferry::copy(changed.col(0), host.row(1));
      EXPECT_EQ(ferry::to_host(changed.col(0)), (std::vector<double>{1, 4, 7}));
    });
  };
  const Eigen::MatrixXd by_columns{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  check(by_columns);
  check(Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>(by_columns));
}

TEST(Eigen, ASparseProductAgreesWithEigensOwn) {
  System in_place = sample_system();
  const Eigen::VectorXd expected = in_place.matrix * in_place.x;
  ferry::launch(multiply, 2, in_place);
  EXPECT_EQ(in_place.product, expected);
  on_each_backend([&](auto backend) {
    auto system = ferry::adapt(backend, sample_system());
    EXPECT_EQ(system.matrix.cols(), 3);
    ferry::launch(multiply, system.matrix.rows(), system);
    const System result = ferry::to_host(system);
    EXPECT_EQ(result.product, expected);
    EXPECT_EQ(result.matrix.toDense(), in_place.matrix.toDense());
  });
}

TEST(Eigen, ASparseMatrixWithGapsOrBadIndicesIsRefused) {
  Eigen::SparseMatrix<double> matrix(2, 3);
  matrix.insert(1, 2) = 5;
  const auto upload = [&] { return ferry::adapt(ferry::cpu_backend{}, matrix); };
  EXPECT_TRUE(mentions(message_of<ferry::shape_mismatch>(upload), "makeCompressed"));
  matrix.makeCompressed();
  auto adapted = upload();
  Eigen::SparseMatrix<double> other;
  ferry::copy(other, adapted);
  EXPECT_EQ(other.toDense(), matrix.toDense());
  adapted.indices[0] = 2;
  Eigen::SparseMatrix<double> untouched;
  EXPECT_THROW(ferry::copy(untouched, adapted), ferry::shape_mismatch);
  EXPECT_EQ(untouched.size(), 0);
  namespace message = ferry::detail::message;
  EXPECT_THROW(message::decode<decltype(matrix)>(message::encode(adapted).contents(), "it"),
               ferry::bad_message);
}

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Pair {
  Eigen::MatrixXd by_columns;
  RowMajor by_rows;
};
FERRY_STRUCT(Pair, by_columns, by_rows);

FERRY_KERNEL(number, ferry::coord<2> p, auto& pair) {
  const auto [i, j] = p;
  pair.by_columns(i, j) = static_cast<double>(i * pair.by_columns.cols() + j);
  pair.by_rows(i, j) = static_cast<double>(i * pair.by_rows.cols() + j);
}

TEST(Eigen, BothStorageOrdersAreIndexedAsOnTheHost) {
  const Eigen::MatrixXd expected{{0, 1, 2}, {3, 4, 5}};
  on_each_backend([&](auto backend) {
    auto pair = ferry::adapt(backend, Pair{Eigen::MatrixXd::Zero(2, 3), RowMajor::Zero(2, 3)});
    ferry::launch(number, ferry::range{2, 3}, pair);
    const Pair result = ferry::to_host(pair);
    EXPECT_EQ(result.by_columns, expected);
    EXPECT_EQ(Eigen::MatrixXd(result.by_rows), expected);
  });
}

TEST(Eigen, MatricesNestAndMapsAreWrittenInPlace) {
  const std::vector<Eigen::ArrayXXf> blocks{Eigen::ArrayXXf{{1, 2, 3}, {4, 5, 6}}, {}};
  const auto back = ferry::to_host(ferry::adapt(ferry::checked_backend{}, blocks));
  EXPECT_EQ(back.at(0).matrix(), blocks[0].matrix());
  EXPECT_EQ(back.at(1).size(), 0);
  std::vector<int> numbers(2);
  ferry::copy(Eigen::Map<Eigen::VectorXi>(numbers.data(), 2), std::vector{3, 4});
  EXPECT_EQ(numbers, (std::vector{3, 4}));
  Eigen::Matrix3Xd three_rows;
  EXPECT_THROW(ferry::copy(three_rows, Eigen::MatrixXd{{1, 2}}), ferry::shape_mismatch);
}

struct Body {
  Eigen::Vector3d position;
  Eigen::Quaterniond turn;
};

FERRY_KERNEL(rotate, ferry::index_t i, auto& bodies, const Eigen::Vector3d& shift) {
  Body& body = bodies[i];
  body.position = body.turn * body.position + shift;
}

TEST(Eigen, FixedSizeTypesAreValuesWithTheirOperations) {
  const Eigen::Vector3d shift(0, 0, 10);
  std::vector<Body> bodies{{{1, 2, 3}, {0, 0, 0, 1}}};
  ferry::launch(rotate, 1, bodies, shift);
  EXPECT_EQ(bodies[0].position, Eigen::Vector3d(-1, -2, 13));
  on_each_backend([&](auto backend) {
    auto adapted = ferry::adapt(backend, bodies);
    ferry::launch(rotate, 1, adapted, shift);
    EXPECT_EQ(ferry::to_host(adapted).at(0).position, Eigen::Vector3d(1, 2, 23));
  });
}

}  // namespace
}  // namespace ferry_test
