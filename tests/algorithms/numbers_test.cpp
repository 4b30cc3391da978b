// Each algorithm beside the standard library's, on every back end.
#include <algorithm>
#include <numeric>
#include <vector>

#include "samples.hpp"
#include "support/backends.hpp"

namespace {

using namespace ferry_test;
using namespace samples;
using ferry::adapt;
using ferry::to_host;
using ints = std::vector<int>;
using indices = std::vector<index_t>;

// A warp, a group, and a tile of the generic sort. primitives_test.cpp has the larger boundaries.
template <class F>
void at_each_size(const F& f) {
  on_each_backend([&](auto backend) {
    for (const index_t count : sizes_around({2, 32, 256, 2048})) {
      SCOPED_TRACE(count);
      f(backend, count);
    }
  });
}

indices order_of(const ints& keys, auto less) {
  indices order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  const int* const key = keys.data();
  std::stable_sort(order.begin(), order.end(),
                   [&](index_t a, index_t b) { return less(key[a], key[b]); });
  return order;
}

ints taken(const ints& values, const indices& order) {
  ints result;
  for (const index_t i : order) result.push_back(values.data()[i]);
  return result;
}

TEST(Algorithms, ReduceAndScanApplyTheStartOnceAndKeepTheOrder) {
  at_each_size([](auto backend, index_t count) {
    const std::vector<affine> given = maps(count);
    const affine start{3, 5};
    const affine total = std::accumulate(given.begin(), given.end(), start, compose{});
    auto in = adapt(backend, given);
    auto out = ferry::allocate<affine>(backend, count);
    std::vector<affine> expected(given.size());

    EXPECT_TRUE(ferry::reduce(in, start, compose{}) == total);
    ferry::inclusive_scan(out, in, compose{});
    std::partial_sum(given.begin(), given.end(), expected.begin(), compose{});
    EXPECT_TRUE(to_host(out) == expected);
    EXPECT_TRUE(ferry::exclusive_scan(in, in, start, compose{}) == total);
    std::exclusive_scan(given.begin(), given.end(), expected.begin(), start, compose{});
    EXPECT_TRUE(to_host(in) == expected);
  });
}

TEST(Algorithms, SumsOfIntegersUseTheWiderType) {
  at_each_size([](auto backend, index_t count) {
    const ints given = numbers(count, INT32_MAX);
    const index_t total = std::accumulate(given.begin(), given.end(), index_t{0});
    indices expected(given.size());
    std::exclusive_scan(given.begin(), given.end(), expected.begin(), index_t{0});
    const auto in = adapt(backend, given);
    auto out = ferry::allocate<index_t>(backend, count);
    EXPECT_EQ(ferry::sum(in), total);
    EXPECT_EQ(ferry::reduce(in, index_t{7}), total + 7);
    EXPECT_EQ(ferry::exclusive_scan(out, in), total);
    EXPECT_TRUE(to_host(out) == expected);
  });
}

TEST(Algorithms, QueriesMatchTheStandardOnes) {
  at_each_size([](auto backend, index_t count) {
    const ints given = numbers(count);
    const auto in = adapt(backend, given);
    EXPECT_EQ(ferry::count_if(in, is_odd{}), std::count_if(given.begin(), given.end(), is_odd{}));
    EXPECT_EQ(ferry::any_of(in, is_odd{}), std::any_of(given.begin(), given.end(), is_odd{}));
    EXPECT_EQ(ferry::all_of(in, is_odd{}), std::all_of(given.begin(), given.end(), is_odd{}));
    if (count == 0) {
      EXPECT_THROW((void)ferry::minimum(in), ferry::shape_mismatch);
      return;
    }
    EXPECT_EQ(ferry::minimum(in), *std::min_element(given.begin(), given.end()));
    EXPECT_EQ(ferry::maximum(in, by_last_digit{}),
              *std::max_element(given.begin(), given.end(), by_last_digit{}));
  });
}

TEST(Algorithms, SortsAreStableAndSearchesFindTheirBounds) {
  at_each_size([](auto backend, index_t count) {
    const ints given = numbers(count, 300);
    auto keys = adapt(backend, given);
    EXPECT_TRUE(to_host(ferry::argsort(keys)) == order_of(given, std::less<>{}));
    auto by_digit = ferry::clone(keys);
    ferry::sort(by_digit, by_last_digit{});
    EXPECT_TRUE(to_host(by_digit) == taken(given, order_of(given, by_last_digit{})));
    auto values = ferry::allocate<index_t>(backend, count);
    ferry::iota(values);
    ferry::sort_by_key(keys, values);
    EXPECT_TRUE(to_host(values) == order_of(given, std::less<>{}));
    const ints sorted = to_host(keys);
    EXPECT_TRUE(sorted == taken(given, to_host(values)));

    const ints wanted{-1, 0, 7, 150, 299, 300};
    indices lower;
    indices upper;
    for (const int value : wanted) {
      lower.push_back(std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
      upper.push_back(std::upper_bound(sorted.begin(), sorted.end(), value) - sorted.begin());
    }
    EXPECT_EQ(to_host(ferry::lower_bound(keys, adapt(backend, wanted))), lower);
    EXPECT_EQ(to_host(ferry::upper_bound(keys, adapt(backend, wanted))), upper);
    EXPECT_EQ(ferry::lower_bound(keys, 150), lower[3]);
  });
}

TEST(Algorithms, CompactionsKeepTheirElementsInOrder) {
  at_each_size([](auto backend, index_t count) {
    const ints keys = numbers(count, 2);
    const std::vector<affine> values = maps(count);
    ints heads;
    std::vector<affine> totals;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) {
        heads.push_back(keys[i]);
        totals.push_back({1, 0});
      }
      totals.back() = compose{}(totals.back(), values[i]);
    }
    EXPECT_TRUE(to_host(ferry::unique(adapt(backend, keys))) == heads);
    const auto runs = ferry::reduce_by_key(adapt(backend, keys), adapt(backend, values), compose{});
    EXPECT_TRUE(to_host(runs.keys) == heads && to_host(runs.values) == totals);

    const ints given = numbers(count);
    ints odd;
    std::copy_if(given.begin(), given.end(), std::back_inserter(odd), is_odd{});
    const auto in = adapt(backend, given);
    EXPECT_TRUE(to_host(ferry::copy_if(in, is_odd{})) == odd);
    std::vector<bool> flags;
    for (const int value : given) flags.push_back(is_odd{}(value));
    EXPECT_TRUE(to_host(ferry::copy_if(in, adapt(backend, flags))) == odd);
    flags.push_back(true);
    EXPECT_THROW((void)ferry::copy_if(in, adapt(backend, flags)), ferry::shape_mismatch);
  });
}

TEST(Algorithms, ElementsMoveRightlyEvenWhenOutputAndInputOverlap) {
  at_each_size([](auto backend, index_t count) {
    ints expected = numbers(count);
    const indices order = order_of(expected, std::less<>{});
    auto values = adapt(backend, expected);
    ferry::gather(values, values, adapt(backend, order));
    EXPECT_TRUE(to_host(values) == taken(expected, order));
    ferry::scatter(values, values, adapt(backend, order));
    ferry::reverse(values);
    std::reverse(expected.begin(), expected.end());
    EXPECT_TRUE(to_host(values) == expected);
    if (count == 0) return;

    ferry::transform(values.slice(1, count - 1), values.slice(1, count - 1),
                     values.slice(0, count - 1), std::minus<>{});
    ferry::transform(values, values, std::negate<>{});
    std::adjacent_difference(expected.begin(), expected.end(), expected.begin());
    std::transform(expected.begin(), expected.end(), expected.begin(), std::negate<>{});
    EXPECT_TRUE(to_host(values) == expected);
  });
}

TEST(Algorithms, FillAndIotaSetJustTheirSlice) {
  on_each_backend([](auto backend) {
    auto values = ferry::zeros<int>(backend, 7);
    ferry::fill(values.slice(1, 2), 9);
    ferry::iota(values.slice(3, 3), 5, -4);
    EXPECT_EQ(to_host(values), (ints{0, 9, 9, 5, 1, -3, 0}));
  });
}

TEST(Algorithms, HistogramsCountWhatLiesInTheirBins) {
  at_each_size([](auto backend, index_t count) {
    const ints given = numbers(count, 14);
    indices each(5);
    indices even(4);
    for (const int value : given) {
      if (value < 5) ++each.data()[value];
      if (value >= 1 && value < 13) ++even.data()[(value - 1) / 3];
    }
    const auto in = adapt(backend, given);
    EXPECT_EQ(to_host(ferry::histogram(in, 5)), each);
    EXPECT_EQ(to_host(ferry::histogram(in, 4, 1.0F, 13.0F)), even);
  });
  const std::vector<unsigned> small{0, 1, 2, 3};
  EXPECT_EQ(to_host(ferry::histogram(small, 2, -3, 3)), (indices{0, 3}));
  EXPECT_THROW((void)ferry::histogram(small, 0), ferry::shape_mismatch);
  EXPECT_THROW((void)ferry::histogram(small, 2, 3, 3), ferry::shape_mismatch);
}

TEST(Algorithms, AReductionAlongAnAxisKeepsTheOrder) {
  on_each_backend([](auto backend) {
    for (const index_t length : {0, 1, 32, 33, 1025}) {
      const ferry::tensor<affine, 3> given({2, length, 3}, maps(6 * length));
      const auto in = adapt(backend, given);
      for (const int d : {0, 1, 2}) {
        ferry::matrix<affine> expected(given.extent(d == 0 ? 1 : 0), given.extent(d == 2 ? 1 : 2));
        std::fill(expected.begin(), expected.end(), affine{3, 5});
        for (index_t n = 0; n < given.size(); ++n) {
          const index_t p[] = {n / 3 / length, n / 3 % length, n % 3};
          affine& total = expected(p[d == 0 ? 1 : 0], p[d == 2 ? 1 : 2]);
          total = compose{}(total, given[n]);
        }
        EXPECT_TRUE(to_host(ferry::reduce(in, ferry::axis{d}, affine{3, 5}, compose{})) == expected)
            << length << " along " << d;
      }
      EXPECT_THROW((void)ferry::reduce(in, ferry::axis{3}, affine{}, compose{}),
                   ferry::shape_mismatch);
    }
  });
}

TEST(Algorithms, BadShapesAndIndicesAreReported) {
  on_each_backend([](auto backend) {
    auto three = adapt(backend, ints{3, 2, 1});
    auto two = adapt(backend, indices{0, 3});
    const auto mismatch = [](auto f) { return message_of<ferry::shape_mismatch>(f); };
    EXPECT_TRUE(mentions(mismatch([&] { ferry::exclusive_scan(two, three); }),
                         "exclusive_scan: the output has 2 elements, but the input has 3"));
    EXPECT_TRUE(mentions(mismatch([&] { ferry::sort_by_key(three, two); }), "sort_by_key"));
    EXPECT_EQ(to_host(three), (ints{3, 2, 1}));
    const auto too_far = [&] {
      ferry::gather(ferry::zeros<int>(backend, 2), three, two);
      ferry::synchronize(backend);
    };
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>(too_far), "outside the input"));
  });
}

TEST(Histogram, PutsASampleOnAnEdgeIntoTheBinThatStartsThere) {
  on_each_backend([](auto backend) {
    for (const auto& [bins, width] : {std::pair(10, 1.0), {49, 1.0}, {9000, 9000.0}}) {
      std::vector<float> samples;
      for (int k = 0; k < bins; ++k) {
        samples.push_back(static_cast<float>(width * k / bins));
        samples.push_back(std::nextafter(static_cast<float>(width * (k + 1) / bins), 0.0F));
      }
      const auto counts =
          ferry::histogram(ferry::adapt(backend, samples), bins, 0.0F, static_cast<float>(width));
      EXPECT_EQ(ferry::to_host(counts), std::vector<ferry::index_t>(bins, 2)) << bins;
    }
  });
}

TEST(Extremes, AreNaNWhereverOneStands) {
  on_each_backend([](auto backend) {
    for (const int position : {0, 1, 777, 2999}) {
      std::vector<float> numbers(3000, 1);
      numbers[position] = NAN;
      const auto sent = ferry::adapt(backend, numbers);
      EXPECT_TRUE(std::isnan(ferry::minimum(sent)) && std::isnan(ferry::maximum(sent))) << position;
    }
  });
}

}  // namespace
