// Queues, events, page locks and the list of devices, through the public API on every back end.
#include <chrono>
#include <span>
#include <support/backends.hpp>
#include <thread>
#include <utility>
#include <vector>

namespace services_test {

using ferry_test::on_each_backend;

FERRY_KERNEL(add, ferry::index_t i, auto& to, auto& from) { to[i] += from[i]; }

TEST(queues, an_event_orders_work_between_two_queues) {
  on_each_backend([](const auto& backend) {
    auto ones = ferry::adapt(backend, std::vector<int>(100, 1));
    auto first = ferry::adapt(backend, std::vector<int>(100, 10));
    auto second = ferry::adapt(backend, std::vector<int>(100, 100));
    const auto queue = ferry::make_queue(backend, ferry::priority::high);
    EXPECT_EQ(queue != backend, ferry::info(backend).has_queues);
    EXPECT_EQ(queue.name(), backend.name());

    ferry::launch(queue, add, 100, first, std::as_const(ones));
    ferry::event(queue).precede(backend);
    ferry::launch(backend, add, 100, second, std::as_const(first));
    EXPECT_EQ(ferry::to_host(second), std::vector<int>(100, 111));
  });
}

TEST(queues, an_array_keeps_the_queue_that_it_was_made_with) {
  on_each_backend([](const auto& backend) {
    auto values = ferry::adapt(ferry::make_queue(backend), std::vector{1, 2});
    const auto more = ferry::clone(values);
    ferry::launch(add, 2, values, more);
    EXPECT_EQ(ferry::get_backend(values), ferry::get_backend(more));
    EXPECT_EQ(ferry::to_host(values), (std::vector{2, 4}));
  });
}

TEST(queues, adapting_to_another_queue_gives_an_array_that_works_there) {
  on_each_backend([](const auto& backend) {
    const auto values = ferry::adapt(backend, std::vector{1, 2});
    const auto queue = ferry::make_queue(backend);
    const auto there = ferry::adapt(queue, values);
    EXPECT_EQ(ferry::get_backend(there), queue);
    EXPECT_EQ(ferry::to_host(there), (std::vector{1, 2}));
  });
}

TEST(events, the_host_waits_when_another_kind_of_back_end_comes_next) {
  on_each_backend([](const auto& backend) {
    const auto values = ferry::adapt(backend, std::vector{1, 2});
    const ferry::event uploaded(backend);
    uploaded.precede(ferry::cpu_backend{});
    EXPECT_TRUE(uploaded.done());
  });
}

TEST(events, the_time_between_two_is_in_seconds) {
  on_each_backend([](const auto& backend) {
    const ferry::event start(backend);
    start.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const double seconds = ferry::event(backend).seconds_since(start);
    EXPECT_GT(seconds, 0.09);
    EXPECT_LT(seconds, 90);
  });
}

TEST(page_locks, a_locked_vector_travels_and_can_be_locked_again_afterwards) {
  on_each_backend([](const auto& backend) {
    const std::vector<int> expected(100000, 7);
    std::vector<int> host = expected;
    {
      ferry::page_lock replaced(backend, std::span<int>());
      replaced = ferry::page_lock(backend, host);
    }
    for (int round = 0; round < 2; ++round) {
      const ferry::page_lock lock(backend, host);
      const auto values = ferry::adapt(backend, host);
      host.assign(host.size(), 0);
      ferry::copy(host, values);
      EXPECT_TRUE(host == expected);
    }
  });
}

TEST(devices, each_listed_one_can_be_chosen_by_name_and_meets_the_portable_limits) {
  const std::vector<ferry::device_info> found = ferry::devices();
  ASSERT_GE(found.size(), 2U);
  EXPECT_EQ(found[0].name, "cpu");
  for (const ferry::device_info& device : found) {
    const auto name_of = [](const auto& backend) {
      const ferry::profile_range range(backend, "naming");
      return backend.name();
    };
    EXPECT_EQ(ferry::with_backend(device.name, name_of), device.name);
    EXPECT_FALSE(device.model.empty());
    EXPECT_GT(device.memory_bytes, 1 << 20);
    EXPECT_GE(device.compute_units, 1);
    EXPECT_GE(device.group.items, 256);
    EXPECT_GE(device.group.local_bytes, 16 << 10);
    EXPECT_TRUE(device.has_double && device.has_64_bit_atomics);
  }
}

TEST(cached_memory, can_be_released_while_other_arrays_are_in_use) {
  on_each_backend([](auto backend) {
    const auto kept = ferry::full(backend, 7, 1 << 16);
    (void)ferry::allocate<int>(backend, 1 << 18);
    ferry::release_cached_memory(backend);
    EXPECT_EQ(ferry::to_host(kept), std::vector<int>(1 << 16, 7));
  });
}

}  // namespace services_test
