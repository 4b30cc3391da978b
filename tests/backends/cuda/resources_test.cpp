// What a real card runs out of: registers, stack and memory. The emulator has the same limits.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace resources_test {

using namespace ferry_test;
using ferry::index_t;

class CudaResources : public testing::Test {
 protected:
  void SetUp() override {
    if (ferry::detail::driver<ferry::cuda_backend>::available().empty()) {
      GTEST_SKIP() << "no CUDA device";
    }
  }

  ferry::cuda_backend backend;
};

// Its 36 sums take 72 registers, and a block of 1024 threads has 64 for each.
FERRY_KERNEL(moments, auto& group, auto& out, const auto& in) {
  ferry::for_each_item(group, [&](auto item) {
    std::array<double, 36> sums{};
    for (index_t k = 0; k < in.extent(0); ++k) {
      FERRY_UNROLL(36)
      for (int m = 0; m < 36; ++m) sums[m] += in(k, m) * static_cast<double>(item.rank + k);
    }
    FERRY_UNROLL(36)
    for (int m = 0; m < 36; ++m) out(m, item.rank) = sums[m];
  });
}

TEST_F(CudaResources, AFixedGroupFitsAndAnotherIsToldTheSizeThatWould) {
  auto out = ferry::zeros<double>(backend, 36, 1024);
  const auto in = ferry::ones<double>(backend, 3, 36);
  ferry::launch(moments, ferry::groups(ferry::range{32, 32}, ferry::fixed<32, 32>), out, in);
  EXPECT_EQ(ferry::to_host(out)(35, 1023), 3072);

  const auto run = [&](index_t size) {
    ferry::launch(moments, ferry::groups(size, size), out, in);
  };
  const std::string message = message_of<ferry::invalid_launch>([&] { run(1024); });
  ASSERT_TRUE(mentions(message, "registers"));
  run(std::stoi(message.substr(message.rfind(' '))));
  ferry::synchronize(backend);
}

// NOLINTNEXTLINE(misc-no-recursion)
FERRY_FN inline int descend(int depth, const int* table) {
  return depth == 0 ? 0 : (descend(depth - 1, table) + table[depth % 600] + 1) % 1000;
}

// Its own frame alone is larger than CUDA's usual stack.
FERRY_KERNEL(recurse, index_t, int depth, auto& out) {
  int table[600];
  for (int k = 0; k < 600; ++k) table[k] = out[0] * k;
  out[0] = descend(depth, table);
}

FERRY_KERNEL(sort_all, index_t, auto& keys) { std::sort(keys.begin(), keys.end()); }

TEST_F(CudaResources, RecursionHasAStackThatTheUserCanEnlarge) {
  std::vector<int> rising(3000);
  std::iota(rising.begin(), rising.end(), 0);
  std::vector<int> mixed = rising;
  for (int& key : mixed) key = key * 1237 % 3000;
  auto keys = ferry::adapt(backend, mixed);
  ferry::launch(sort_all, 1, keys);
  EXPECT_EQ(ferry::to_host(keys), rising);

  const auto result_at = [&](int depth) {
    auto out = ferry::zeros<int>(backend, 1);
    ferry::launch(recurse, 1, depth, out);
    return ferry::to_host(out)[0];
  };
  EXPECT_EQ(result_at(100), 100);
  ferry::set_stack_size(ferry::any_backend(backend), 48 << 10);
  EXPECT_EQ(result_at(600), 600);
  EXPECT_THROW(ferry::set_stack_size(backend, 1 << 30), ferry::error);
  ferry::set_stack_size(backend, 8 << 10);
}

TEST_F(CudaResources, AnArrayThatIsLongEnoughForCubIsReduced) {
  std::vector<int> values(1 << 22, 2);
  values.back() = 1;
  EXPECT_EQ(ferry::minimum(ferry::adapt(backend, values)), 1);
}

template <class Ranks>
struct by_rank {
  Ranks ranks;

  FERRY_FN bool operator()(int a, int b) const {
    FERRY_ASSERT(a - b < 10000 && b - a < 10000);  // which fails only as long runs are merged
    return ranks[a] < ranks[b];
  }
};

template <class Ranks>
struct by_table {
  Ranks ranks;

  FERRY_FN bool operator()(int a, int b) const { return ranks[a] < ranks[b]; }
};

FERRY_KERNEL(fail, index_t i) { FERRY_ASSERT(i < 0); }
FERRY_KERNEL(rank_of, index_t i, const auto& ranks, const auto& keys) { return ranks[keys[i]]; }

TEST_F(CudaResources, TheDeviceSurvivesAFaultInASortAndAlgorithmsBehindAFault) {
  std::vector<int> rising(30000);
  std::iota(rising.begin(), rising.end(), 0);
  const auto ranks = ferry::adapt(backend, rising);
  const auto expect_fault = [&](const auto& f) {
    EXPECT_THROW((f(), ferry::synchronize(backend)), ferry::kernel_fault);
    EXPECT_EQ(ferry::to_host(ranks), rising);
  };
  auto keys = ferry::adapt(backend, std::vector(rising.rbegin(), rising.rend()));
  expect_fault([&] { ferry::sort(keys, by_rank<std::remove_const_t<decltype(ranks)>>{ranks}); });

  ferry::fill(keys, 1 << 30);
  expect_fault([&] {
    ferry::launch(backend, fail, 1);
    ferry::sort(keys, by_table<std::remove_const_t<decltype(ranks)>>{ranks});
    (void)ferry::launch_reduce(rank_of, 5000, 0, std::plus<>{}, ranks, std::as_const(keys));
  });
}

}  // namespace resources_test
