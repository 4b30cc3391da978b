// Ranges, groups and collectives in the CUDA driver, on a GPU or the stand-in.
#include <cstdint>
#include <ferry/backends/kernel_support.hpp>

#include "support.hpp"

namespace cuda_test {

using ferry::coord;
using ferry::groups;
using ferry::range;

using cuda_groups = on_each_device;
INSTANTIATE_TEST_SUITE_P(devices, cuda_groups, each_device());

template <int N>
struct count_visits : job {
  range<N> whole;
  int* visits;

  __device__ void operator()(const coord<N>& position) const {
    for (int d = 0; d < N; ++d) FERRY_ASSERT(position[d] >= 0 && position[d] < whole.extent(d));
    ferry::detail::atomic_update<ferry::detail::atomic_op::add>(
        visits + ferry::detail::rank_of(whole, position), 1);
  }
  __device__ void operator()(ferry::detail::gpu::block_group<N>& group) const {
    group.for_each_item([&](auto item) {
      if (item.in_range) (*this)(item.global);
    });
  }
};

template <int N, class Run>
void expect_one_visit_each(const cuda_backend& backend, const range<N>& whole, const Run& run) {
  const auto count = static_cast<std::size_t>(whole.size());
  const device_vector visits(backend, std::vector<int>(count, 0));
  run(count_visits<N>{{}, whole, visits.data()});
  EXPECT_TRUE(visits.read() == std::vector<int>(count, 1))
      << ferry::detail::shape_text(whole.extents());
}

TEST_P(cuda_groups, a_range_of_any_shape_runs_each_position_once) {
  const auto check = [&](const auto& whole, index_t group_size = 0) {
    expect_one_visit_each(backend, whole, [&](const auto& visit) {
      device.run_range(whole, visit, {.group_size = group_size});
    });
  };
  check(range{1, 1});
  check(range{37, 259});
  check(range{1000, 3}, 100);
  check(range{5, 7, 70});
  check(range{3000, 1, 1}, 1024);
  check(range{3, 4, 5, 6});
  // More blocks than one launch may have along y, and along z.
  check(range{70000, 1}, 1);
  check(range{70000, 1, 1}, 1);
}

TEST_P(cuda_groups, groups_of_any_shape_run_each_item_once) {
  const auto check = [&](const auto& whole, const auto& size) {
    expect_one_visit_each(backend, whole, [&](const auto& visit) {
      device.run_groups(groups(whole, size), 0, visit, {});
    });
  };
  check(range{33, 47}, range{16, 16});
  check(range{300, 3, 2}, range{256, 2, 2});
  check(range{7, 8, 9}, range{3, 5, 2});
  check(range{70000, 1}, range{1, 1});
  check(range{70000, 1, 1}, range{1, 1, 1});
}

TEST_P(cuda_groups, local_memory_works_up_to_the_limit_and_is_refused_beyond_it) {
  const auto limit = static_cast<std::size_t>(device.limits().local_bytes);
  std::vector<int> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0);
  const auto run = [&](std::size_t bytes) {
    const device_vector<int> ranks(backend, 64);
    device.run_groups(groups(64, 64), bytes, through_local_memory{{}, ranks.data(), bytes}, {});
    return ranks.read();
  };
  for (const std::size_t bytes : {256UL, 47UL << 10, 48UL << 10, limit, 256UL}) {
    EXPECT_EQ(run(bytes), expected) << bytes;
  }
  EXPECT_MENTIONS(message_of<ferry::invalid_launch>([&] { run(limit + 2048); }), "the limit is");
}

// x -> scale * x + shift, whose composition depends on the order. The padding must travel too.
template <int Padding>
struct affine {
  std::uint16_t scale;
  std::uint16_t shift;
  std::uint8_t padding[Padding];

  FERRY_FN static affine number(index_t n) {
    affine made{static_cast<std::uint16_t>(2 * n + 3), static_cast<std::uint16_t>(n * n + 1), {}};
    made.padding[Padding - 1] = static_cast<std::uint8_t>(n);
    return made;
  }
  FERRY_FN affine operator()(const affine& a, const affine& b) const {
    affine both{static_cast<std::uint16_t>(1U * a.scale * b.scale),
                static_cast<std::uint16_t>(1U * a.shift * b.scale + b.shift),
                {}};
    both.padding[Padding - 1] =
        static_cast<std::uint8_t>(a.padding[Padding - 1] + b.padding[Padding - 1]);
    return both;
  }
  bool operator==(const affine&) const = default;
};

template <class T>
struct collective_results {
  T reduced, broadcast, inclusive, inclusive_total, exclusive, exclusive_total;
  bool operator==(const collective_results&) const = default;
};

template <class T>
struct use_collectives : job {
  collective_results<T>* results;

  template <class Group>
  __device__ void operator()(Group& group) const {
    auto first = group.per_item(T{});
    auto second = group.per_item(T{});
    group.for_each_item([&](auto item) { first[item] = second[item] = T::number(item.rank); });
    const T reduced = group.reduce(first, T{});
    const T broadcast = group.broadcast(first, group.size() / 2);
    const T inclusive = group.inclusive_scan(first, T{});
    const T exclusive = group.exclusive_scan(second, T::number(-5), T{});
    group.for_each_item([&](auto item) {
      results[group.index() * group.size() + item.rank] = {reduced,   broadcast,    first[item],
                                                           inclusive, second[item], exclusive};
    });
  }
};

template <class T>
void expect_collectives_match_a_loop(const cuda_backend& backend, index_t size) {
  const T op{};
  std::vector<T> sums{T::number(0)};
  for (index_t n = 1; n < size; ++n) sums.push_back(op(sums.back(), T::number(n)));
  const T init = T::number(-5);
  std::vector<collective_results<T>> expected;
  for (index_t i = 0; i < 2 * size; ++i) {
    const index_t rank = i % size;
    expected.push_back({sums.back(), T::number(size / 2), sums[rank], sums.back(),
                        rank == 0 ? init : op(init, sums[rank - 1]), op(init, sums.back())});
  }
  const device_vector<collective_results<T>> results(backend, expected.size());
  driver{backend}.run_groups(groups(2 * size, size), 0, use_collectives<T>{{}, results.data()}, {});
  EXPECT_TRUE(results.read() == expected) << size << " values of " << sizeof(T) << " bytes";
}

TEST_P(cuda_groups, collectives_keep_their_order_for_any_group_size_and_value_size) {
  for (const index_t size : {1, 2, 31, 32, 33, 65, 256, 993, 1024}) {
    expect_collectives_match_a_loop<affine<2>>(backend, size);
  }
  for (const index_t size : {1, 33, 256})
    expect_collectives_match_a_loop<affine<40>>(backend, size);
}

// Collectives follow each other with no loop between, and the first goes through a copy of the
// group.
struct sum_twice : job {
  int* to;
  template <class Group>
  __device__ void operator()(Group& group) const {
    auto ranks = group.per_item(0);
    group.for_each_item([&](auto item) { ranks[item] = static_cast<int>(item.rank); });
    const int first = Group(group).reduce(ranks, std::plus<>{});
    const int second = group.reduce(group.per_item(3), std::plus<>{});
    group.for_each_item([&](auto item) { to[item.rank] = first - second; });
  }
};

TEST_P(cuda_groups, a_sum_waits_for_the_readers_of_the_one_before) {
  for (const int size : {100, 256}) {
    const device_vector<int> seen(backend, size);
    device.run_groups(groups(size, size), 0, sum_twice{{}, seen.data()}, {});
    EXPECT_EQ(seen.read(), std::vector<int>(size, size * (size - 1) / 2 - 3 * size));
  }
}

struct broadcast_a_large_value : job {
  int* to;
  template <class Group>
  __device__ void operator()(Group& group) const {
    using large = affine<1500>;
    auto values = group.per_item(large{});
    group.for_each_item([&](auto item) { values[item] = large::number(item.rank); });
    const large chosen = group.broadcast(values, 37);
    group.for_each_item([&](auto item) { to[item.rank] = chosen.scale + chosen.padding[1499]; });
  }
};

TEST_P(cuda_groups, a_value_larger_than_the_exchange_memory_is_broadcast_whole) {
  const device_vector<int> seen(backend, 40);
  device.run_groups(groups(40, 40), 0, broadcast_a_large_value{{}, seen.data()}, {});
  EXPECT_EQ(seen.read(), std::vector<int>(40, 77 + 37));
}

// Code between two item loops may read local memory that the second loop overwrites.
struct read_between_loops : job {
  int* to;
  template <class Group>
  __device__ void operator()(Group& group) const {
    int* const shared = reinterpret_cast<int*>(group.local_memory());
    int sum = 0;
    for (int round = 1; round <= 3; ++round) {
      group.for_each_item([&](auto item) {
        if (item.rank == 40) *shared = round;
      });
      sum += *shared;
    }
    group.for_each_item([&](auto item) { to[item.rank] = sum; });
  }
};

TEST_P(cuda_groups, an_item_loop_has_a_barrier_on_each_side) {
  const device_vector<int> sums(backend, 96);
  device.run_groups(groups(96, 96), sizeof(int), read_between_loops{{}, sums.data()}, {});
  EXPECT_EQ(sums.read(), std::vector<int>(96, 6));
}

struct fail_before_a_collective : job {
  template <class Group>
  __device__ void operator()(Group& group) const {
    const auto values = group.per_item(affine<2>{});
    group.for_each_item([&](auto item) { FERRY_ASSERT(item.rank != 5); });
    group.reduce(values, affine<2>{});
  }
};

TEST_P(cuda_groups, a_fault_in_one_item_does_not_hang_its_group) {
  device.run_groups(groups(128, 64), 0, fail_before_a_collective{}, {});
  EXPECT_MENTIONS(message_of<ferry::kernel_fault>([&] { device.wait(); }), "item.rank != 5");
}

}  // namespace cuda_test
