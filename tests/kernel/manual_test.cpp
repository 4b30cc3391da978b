// The guide's snippets on kernels and algorithms.
#include <gtest/gtest.h>

#include <ferry/ferry.hpp>
#include <vector>

namespace {

constexpr ferry::cpu_backend backend{};

FERRY_KERNEL(scale, ferry::index_t i, auto& values, float factor) { values[i] *= factor; }

FERRY_KERNEL(count_invalid, ferry::index_t i, const auto& heat, auto& count) {
  if (heat[i] < 0) ferry::atomic_add(count, 1);
}

FERRY_KERNEL(count_hot, ferry::index_t i, const auto& heat) { return heat[i] > 100 ? 1 : 0; }

FERRY_KERNEL(product, ferry::index_t i, const auto& x, const auto& y) { return x[i] * y[i]; }

TEST(Manual, TheKernelsGiveWhatItSays) {
  auto values = ferry::ones<float>(backend, 1000);
  ferry::launch(scale, values.size(), values, 2.0F);
  ferry::launch(scale, ferry::with_settings(values.size(), {.dynamic = true}), values, 0.5F);
  const auto& x = values;
  const auto y = ferry::full(backend, 3.0F, 1000);
  float dot = ferry::launch_reduce(product, x.size(), 0.0F, std::plus<>{}, x, y);
  EXPECT_EQ(dot, 3000);

  const auto heat = ferry::adapt(backend, std::vector{-1, -5, 20, 150, 300, 400});
  const std::vector steps{heat, heat};
  int count = 0;
  ferry::launch(count_invalid, heat.size(), heat, ferry::inout(count));
  ferry::box total{backend, 0};
  for (const auto& step : steps) ferry::launch(count_invalid, step.size(), step, total);
  int all = ferry::to_host(total);
  EXPECT_EQ(count, 2);
  EXPECT_EQ(all, 4);
  int hot = ferry::launch_reduce(count_hot, heat.size(), 0, std::plus<>{}, heat);
  EXPECT_EQ(hot, 3);
}

TEST(Manual, TheAlgorithmsGiveWhatItSays) {
  auto sizes = ferry::adapt(backend, std::vector{3, 1, 2});
  auto starts = ferry::allocate<ferry::index_t>(backend, sizes.size());
  ferry::index_t total = ferry::exclusive_scan(starts, sizes);
  ferry::sort(sizes, std::greater<>{});
  EXPECT_EQ(total, 6);
  EXPECT_EQ(ferry::to_host(starts), (std::vector<ferry::index_t>{0, 3, 4}));
  EXPECT_EQ(ferry::to_host(sizes), (std::vector{3, 2, 1}));
}

}  // namespace
