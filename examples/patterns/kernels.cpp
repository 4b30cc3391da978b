// The solver's launches.
#include <utility>

#include "solver.hpp"

namespace {

FERRY_FN float curvature(const auto& field, ferry::index_t i, ferry::index_t j) {
  return field(i - 1, j) + field(i + 1, j) + field(i, j - 1) + field(i, j + 1) - 4 * field(i, j);
}

FERRY_KERNEL(advance, ferry::coord<2> cell, auto& next, const auto& now) {
  const auto [i, j] = cell;
  const float food = now.food(i, j);
  const float catalyst = now.catalyst(i, j);
  const float eaten = food * catalyst * catalyst;
  next.food(i, j) = food + 0.2F * curvature(now.food, i, j) - eaten + now.feed * (1 - food);
  next.catalyst(i, j) =
      catalyst + 0.1F * curvature(now.catalyst, i, j) + eaten - (now.feed + now.kill) * catalyst;
}

FERRY_KERNEL(amount, ferry::coord<2> cell, const auto& field) {
  return static_cast<double>(field(cell[0], cell[1]));
}

auto interior(const auto& field) {
  return ferry::between({1, 1}, {field.extent(0) - 1, field.extent(1) - 1});
}

}  // namespace

void Solver::react() {
  ferry::launch(advance, interior(strip_.food), next_, strip_);
  std::swap(strip_.food, next_.food);
  std::swap(strip_.catalyst, next_.catalyst);
}

double Solver::own_catalyst() const {
  return ferry::launch_reduce(amount, interior(strip_.food), 0.0, std::plus<>{}, strip_.catalyst);
}
