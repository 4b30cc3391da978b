// One kernel in two forms. It counts the steps until each point leaves the Mandelbrot set.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <vector>

constexpr int most_steps = 60;

// No compiler vectorises this, as each item has a loop of its own.
FERRY_KERNEL(escape, ferry::index_t i, auto& steps, const auto& real, const auto& imaginary) {
  const float a = real[i], b = imaginary[i];
  float x = a, y = b;
  int count = 0;
  for (; count < most_steps && x * x + y * y <= 4; ++count) {
    const float next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
  }
  steps[i] = count;
}

// Here each value holds one number for each of several items. The loop goes on while any needs it.
FERRY_KERNEL(escape_on_lanes, auto i, auto& steps, const auto& real, const auto& imaginary) {
  const auto a = ferry::load(real, i), b = ferry::load(imaginary, i);
  auto x = a, y = b;
  auto count = ferry::broadcast(i, 0);
  auto inside = x * x + y * y <= 4;
  for (int step = 0; step < most_steps && ferry::any(inside); ++step) {
    count += ferry::where(inside, 1, 0);
    const auto next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
    inside = inside && x * x + y * y <= 4;
  }
  ferry::store(steps, i, count);
}

int main() {
  constexpr int width = 61, height = 21, n = width * height;
  std::vector<float> across, up;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      across.push_back(0.045F * static_cast<float>(column) - 2.1F);
      up.push_back(0.11F * static_cast<float>(row) - 1.1F);
    }
  }

  std::vector<int> expected(n), found(n);
  ferry::with_backend("auto", [&](auto backend) {
    const auto real = ferry::adapt(backend, across), imaginary = ferry::adapt(backend, up);
    auto steps = ferry::zeros<int>(backend, n);
    ferry::launch(escape_on_lanes, ferry::lanes(n), steps, real, imaginary);
    ferry::copy(found, steps);
    ferry::launch(escape, n, steps, real, imaginary);
    ferry::copy(expected, steps);
  });

  // Lanes may fuse a product and a sum, which can move a point on the very edge by a step.
  int different = 0;
  for (int i = 0; i < n; ++i) {
    different += found[i] != expected[i] ? 1 : 0;
    std::putchar(found[i] == most_steps ? '#' : found[i] > 5 ? '.' : ' ');
    if (i % width == width - 1) std::putchar('\n');
  }
  return different <= 3 ? 0 : 1;
}
