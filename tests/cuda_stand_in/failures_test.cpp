// The CUDA back end under conditions that only the stand-in can arrange.
#include <cstdlib>
#include <functional>
#include <memory>
#include <set>
#include <stand_in.hpp>

#include "failing.hpp"

namespace cuda_test {
namespace {

using cuda_failures = on_each_device;
INSTANTIATE_TEST_SUITE_P(devices, cuda_failures, each_device());

// Runs a test's body in a process that has not used a device yet.
void in_a_new_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((body(), std::exit(testing::Test::HasFailure())), testing::ExitedWithCode(0), "");
}

TEST(cuda_start_up, a_failure_while_a_device_opens_leaks_nothing_and_is_not_remembered) {
  in_a_new_process([] {
    // Each run that fails must start from nothing, so the first that opens the device is the last.
    std::set<std::string> failed;
    for (int successes = 0; stand_in::live_resources().streams == 0; ++successes) {
      EXPECT_TRUE(stand_in::live_resources() == stand_in::resources{});
      stand_in::fail_after(successes);
      const std::string message = message_of<ferry::error>([] { ferry::stats(cuda_backend{}); });
      const std::string call = stand_in::stop_failing();
      EXPECT_MENTIONS(message, call.empty() ? "nothing was thrown" : call);
      failed.insert(call);
    }
    expect_among(
        failed, {"cudaGetDeviceCount", "cudaGetDeviceProperties", "cudaMemPoolCreate",
                 "cudaMemPoolSetAttribute", "cudaHostGetDevicePointer", "cudaMemcpyToSymbolAsync"});
    EXPECT_EQ(device_vector(cuda_backend{}, counting(3)).read(), counting(3));
  });
}

TEST(cuda_start_up, with_no_driver_or_no_gpu_nothing_is_available_and_asking_says_why) {
  in_a_new_process([] {
    for (const cudaError_t reason : {cudaErrorInsufficientDriver, cudaErrorNoDevice}) {
      const stand_in::with_settings machine({.start_up_error = reason});
      EXPECT_TRUE(driver::available().empty());
      EXPECT_MENTIONS(message_of<ferry::backend_unavailable>([] { driver{}.wait(); }),
                      cudaGetErrorName(reason));
    }
  });
}

TEST(cuda_start_up, the_environment_can_ask_for_plain_allocations) {
  in_a_new_process([] {
    setenv("FERRY_NO_POOL", "1", 1);
    EXPECT_EQ(device_vector(cuda_backend{}, counting(3)).read(), counting(3));
    EXPECT_EQ(stand_in::live_resources().pools, 0U);
  });
}

TEST(cuda_pool, stays_bounded_in_a_loop_that_never_waits_on_a_second_queue) {
  in_a_new_process([] {
    const cuda_backend queue = ferry::make_queue(cuda_backend{});
    for (int round = 0; round < 30; ++round) {
      const device_vector<int> temporary(queue, 8 << 20);
      driver{queue}.run(1, add_to{{}, temporary.data(), temporary.data()}, {});
    }
    EXPECT_LE(stand_in::pool_bytes(), 256U << 20) << "the 30 arrays have 960 MiB";
  });
}

TEST(cuda_start_up, listing_devices_opens_none) {
  in_a_new_process([] {
    for (const cuda_backend& each : driver::available()) EXPECT_TRUE(ferry::info(each).has_queues);
    EXPECT_TRUE(stand_in::live_resources() == stand_in::resources{});
  });
}

TEST(cuda_start_up, a_program_built_for_another_gpu_is_told_so_at_its_first_launch) {
  in_a_new_process([] {
    const stand_in::with_settings program({.has_kernel_image = false});
    driver{}.wait();
    EXPECT_MENTIONS(message_of<ferry::backend_unavailable>([] { driver{}.run(1, add_to{}, {}); }),
                    "-arch=native");
  });
}

struct {
  std::vector<int> host;
  std::vector<std::shared_ptr<void>> kept;
} made_before_the_runtime;

TEST(cuda_start_up, static_objects_may_outlive_the_runtime) {
  in_a_new_process([] {
    auto& [host, kept] = made_before_the_runtime;
    host.resize(10);
    for (const cuda_backend& backend : driver::available()) {
      const cuda_backend queue = ferry::make_queue(backend);
      kept.push_back(std::make_shared<device_vector<int>>(backend, host));
      kept.push_back(std::make_shared<device_vector<int>>(queue, host));
      kept.push_back(std::make_shared<ferry::event<cuda_backend>>(queue));
    }
    kept.push_back(std::make_shared<ferry::page_lock<cuda_backend>>(cuda_backend{}, host));
  });
}

TEST_P(cuda_failures, each_call_of_a_transfer_may_fail) {
  const std::vector<int> values = counting(2 * staging_bytes / sizeof(int) + 100);
  const device_vector<int> on_device(backend, values.size());
  std::vector<int> back(values.size());
  const auto transfer = [&] {
    // If the last download failed, this lands where that one was still writing.
    const device_vector small(backend, counting(10, 5));
    EXPECT_EQ(small.read(), counting(10, 5));
    device.upload(on_device.data(), values.data(), on_device.bytes());
    back.front() = back.back() = -1;
    device.download(back.data(), on_device.data(), on_device.bytes());
    EXPECT_TRUE(back == values);
  };
  expect_among(fail_each_call(transfer), {"cudaMemcpyAsync", "cudaEventRecord", "cudaGetDevice",
                                          "cudaEventSynchronize", "cudaStreamSynchronize"});
}

TEST_P(cuda_failures, each_call_of_a_launch_may_fail) {
  const auto large = std::make_unique<look_up>();
  large->table[1] = 21;
  const auto launch = [&] {
    const device_vector<int> values(backend, 2);
    const device_vector<int> copy(backend, 2);
    constexpr std::size_t local_bytes = 60 << 10;
    device.run_groups(ferry::groups(2, 2), local_bytes,
                      through_local_memory{{}, copy.data(), local_bytes}, {});
    large->to = values.data();
    device.run(2, *large, {});
    device.run(2, add_to{{}, values.data(), values.data()}, {});
    device.copy(copy.data(), values.data(), values.bytes());
    EXPECT_EQ(copy.read(), (std::vector{0, 42}));
  };
  const auto failed = fail_each_call(launch);
  expect_among(failed, {"cudaLaunchKernel", "cudaFuncGetAttributes", "cudaFuncSetAttribute"});
  if (backend.ordinal() == 0) {
    expect_among(failed, {"cudaMallocFromPoolAsync", "cudaFreeAsync"});
  } else {
    expect_among(failed, {"cudaSetDevice", "cudaMalloc", "cudaFree"});
  }
}

TEST_P(cuda_failures, each_call_of_queues_events_and_page_locks_may_fail) {
  std::vector<int> host = counting(1 << 16);
  const auto work = [&] {
    const cuda_backend queue = ferry::make_queue(backend, ferry::priority::high);
    const ferry::event start(queue);
    const device_vector values(queue, counting(3));
    const ferry::event end(queue);
    end.done();
    end.precede(backend);
    EXPECT_EQ(values.read(backend), counting(3));
    EXPECT_GE(end.seconds_since(start), 0);
    const ferry::page_lock lock(backend, host);
    const device_vector large(backend, host);
    device.download(host.data(), large.data(), large.bytes());
    EXPECT_EQ(host.back(), (1 << 16) - 1);
  };
  expect_among(fail_each_call(work),
               {"cudaStreamCreateWithPriority", "cudaDeviceGetStreamPriorityRange", "cudaHostAlloc",
                "cudaEventCreateWithFlags", "cudaStreamWaitEvent", "cudaEventQuery",
                "cudaEventElapsedTime", "cudaHostRegister", "cudaPointerGetAttributes",
                "cudaStreamDestroy", "cudaEventDestroy", "cudaFreeHost", "cudaHostUnregister"});
}

TEST_P(cuda_failures, memory_whose_release_is_queued_serves_the_next_allocation) {
  device.wait();
  const stand_in::with_settings small({.memory_bytes = 3 << 20});
  for (int round = 0; round < 3; ++round) device_vector<char>(backend, 2 << 20);
  const device_vector<char> held(backend, 2 << 20);
  EXPECT_THROW(device_vector<char>(backend, 2 << 20), ferry::out_of_memory);
}

TEST_P(cuda_failures, the_spare_blocks_of_every_queue_serve_an_allocation_that_would_fail) {
  ferry::release_cached_memory(backend);
  const stand_in::with_settings small({.memory_bytes = 3 << 20});
  const cuda_backend queue = ferry::make_queue(backend);
  for (const driver& each : {device, driver{queue}})
    each.release_temporary(each.allocate_temporary(1 << 20, 1), 1 << 20, 1);
  EXPECT_NO_THROW(device_vector<char>(backend, 5 << 19));
}

TEST_P(cuda_failures, a_group_too_large_for_the_kernels_registers_names_that_limit) {
  const stand_in::with_settings heavy({.kernel_thread_limit = 512});
  EXPECT_MENTIONS(
      message_of<ferry::invalid_launch>([&] { device.run(1, add_to{}, {.group_size = 513}); }),
      "registers that this kernel needs, the limit is 512");
}

struct crash : job {
  void operator()(index_t /*i*/) const { stand_in::crash_kernel(); }
};

TEST_P(cuda_failures, a_crash_is_a_kernel_fault_from_every_later_call_on_that_device_alone) {
  in_a_new_process([&] {
    const device_vector values(backend, counting(3));
    device.run(1, crash{}, {});
    const std::string message = message_of<ferry::kernel_fault>([&] { device.wait(); });
    EXPECT_MENTIONS(message, "kernel test_job or an earlier one");
    EXPECT_MENTIONS(message, "cudaErrorIllegalAddress");
    EXPECT_THROW(values.read(), ferry::kernel_fault);
    EXPECT_THROW(device.allocate(1, 1), ferry::kernel_fault);
    EXPECT_THROW(device.run(1, add_to{}, {}), ferry::kernel_fault);
    const cuda_backend other{1 - backend.ordinal()};
    EXPECT_EQ(device_vector(other, counting(3)).read(), counting(3));
  });
}

struct note_extremes : job {
  index_t* seen;  // how many items ran, and the largest index

  void operator()(index_t i) const {
    ++seen[0];
    seen[1] = std::max(seen[1], i);
  }
  void operator()(ferry::coord<2> p) const { (*this)(p[1]); }
  void operator()(ferry::detail::gpu::block_group<1>& group) const { (*this)(group.index()); }
};

TEST_P(cuda_failures, ranges_beyond_the_largest_grid_are_cut_into_launches) {
  const stand_in::with_settings sampled({.only_first_and_last_block = true});
  const auto extremes = [&](const auto& run) {
    const device_vector seen(backend, std::vector<index_t>{0, 0});
    run(note_extremes{{}, seen.data()});
    return seen.read();
  };
  constexpr index_t count = (index_t{3} << 32) + 5;
  // Each full slice ends in a partial block, which must not run on into the next slice.
  EXPECT_EQ(extremes([&](auto job) { device.run(count, job, {.group_size = 100}); }),
            (std::vector<index_t>{3 * (100 + 96) + 5, count - 1}));
  EXPECT_EQ(extremes([&](auto job) { device.run(count, job, {.group_size = 1}); })[1], count - 1);
  EXPECT_EQ(extremes([&](auto job) { device.run_range(ferry::range{1, count}, job, {}); })[1],
            count - 1);
  EXPECT_EQ(extremes([&](auto job) { device.run_groups(ferry::groups(count, 1), 0, job, {}); })[1],
            count - 1);
}

TEST_P(cuda_failures, an_upload_and_a_launch_return_with_their_work_in_flight) {
  const device_vector<int> values(backend, 3 * staging_bytes / sizeof(int));
  device.wait();
  const cudaStream_t stream = ferry::native_stream(backend);
  device.upload(values.data(), counting(values.bytes() / sizeof(int)).data(), values.bytes());
  const std::size_t pending = stand_in::pending_work(stream);
  EXPECT_GT(pending, 0U);
  const stand_in::resources before = stand_in::live_resources();
  device.run(1, add_to{{}, values.data(), values.data()}, {});
  EXPECT_EQ(stand_in::pending_work(stream), pending + 1);
  EXPECT_TRUE(stand_in::live_resources() == before);
}

TEST_P(cuda_failures, an_event_is_done_only_after_its_work) {
  const device_vector values(backend, counting(3));
  const ferry::event uploaded(backend);
  EXPECT_FALSE(uploaded.done());
  uploaded.wait();
  EXPECT_TRUE(uploaded.done());
}

TEST_P(cuda_failures, locked_pages_skip_the_staging_copy) {
  std::vector<int> host(1 << 16);
  const std::size_t before = stand_in::direct_copies();
  const ferry::page_lock lock(backend, host);
  const device_vector values(backend, host);
  device.download(host.data(), values.data(), values.bytes());
  EXPECT_EQ(stand_in::direct_copies(), before + 2);
}

TEST_P(cuda_failures, streams_and_events_of_another_device_are_refused) {
  const cuda_backend other{1 - backend.ordinal()};
  EXPECT_FALSE(device.shares_memory_with(other));
  EXPECT_MENTIONS(message_of<ferry::error>([&] {
                    static_cast<void>(ferry::use_stream(backend, ferry::native_stream(other)));
                  }),
                  backend.name() + " on this stream");
  EXPECT_THROW(ferry::event(backend).seconds_since(ferry::event(other)), ferry::error);
}

TEST(cuda_profiling, ranges_nest_and_end_with_their_scope) {
  {
    const ferry::profile_range outer(cuda_backend{}, "step");
    const ferry::profile_range inner(cuda_backend{}, "solve");
    EXPECT_EQ(stand_in::open_ranges(), (std::vector<std::string>{"step", "solve"}));
  }
  EXPECT_TRUE(stand_in::open_ranges().empty());
}

}  // namespace
}  // namespace cuda_test
