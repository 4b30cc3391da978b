// Conjugate gradients on a sparse-matrix struct. It solves -u'' = 2 with u = 0 at both ends, where
// finite differences give the parabola exactly, and checks that they do.
#include <cmath>
#include <cstdio>
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

using ferry::index_t;

template <class Indices, class Values>
struct SparseMatrix {
  Indices offsets;
  Indices columns;
  Values values;

  FERRY_FN double row_times(index_t row, const auto& x) const {
    double sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
    return sum;
  }
};

FERRY_KERNEL(multiply, index_t row, auto& y, auto& a, auto& x) { y[row] = a.row_times(row, x); }

FERRY_KERNEL(combine, index_t i, auto& y, double keep, double add, auto& x) {
  y[i] = keep * y[i] + add * x[i];
}

FERRY_KERNEL(product, index_t i, auto& x, auto& y) { return x[i] * y[i]; }

double dot(const auto& x, const auto& y) {
  return ferry::launch_reduce(product, x.size(), 0.0, std::plus<>{}, x, y);
}

// It runs wherever its arguments live.
std::vector<double> solve(const auto& a, const auto& b) {
  const index_t n = b.size();
  auto x = ferry::zeros<double>(ferry::get_backend(a, b), n);
  auto residual = ferry::clone(b);
  auto direction = ferry::clone(b);
  auto image = ferry::clone(b);
  double error = dot(residual, residual);
  for (index_t iteration = 0; iteration < n && error > 1e-20; ++iteration) {
    ferry::launch(multiply, n, image, a, direction);
    const double step = error / dot(direction, image);
    ferry::launch(combine, n, x, 1.0, step, direction);
    ferry::launch(combine, n, residual, 1.0, -step, image);
    const double before = error;
    error = dot(residual, residual);
    ferry::launch(combine, n, direction, error / before, 1.0, residual);
  }
  return ferry::to_host(x);
}

int main() {
  constexpr int n = 99;
  SparseMatrix<std::vector<int>, std::vector<double>> a{{0}, {}, {}};
  for (int row = 0; row < n; ++row) {
    for (int column = row - 1; column <= row + 1; ++column) {
      if (column < 0 || column == n) continue;
      a.columns.push_back(column);
      a.values.push_back(column == row ? 2 : -1);
    }
    a.offsets.push_back(static_cast<int>(a.columns.size()));
  }

  const std::vector<double> u = ferry::with_backend("auto", [&](auto backend) {
    return solve(ferry::adapt(backend, a), ferry::full(backend, 2.0, n));
  });

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += !(std::abs(u[i] - (i + 1) * (n - i)) < 1e-6);
  std::printf("middle: %.4f, exactly %d\n", u[n / 2], (n / 2 + 1) * (n - n / 2));
  return wrong == 0 ? 0 : 1;
}
