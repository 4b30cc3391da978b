// What only the SYCL back end has: the caller's queues, the runtime's errors and its limits.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <support/backends.hpp>
#include <sycl/sycl.hpp>
#include <thread>
#include <vector>

namespace {

using ferry::index_t;
using ferry::sycl_backend;
using ferry_test::mentions;
using ferry_test::message_of;

const sycl_backend backend;
const sycl::property::queue::in_order in_order;

sycl::device first_device() { return ferry::native_queue(backend).get_device(); }

FERRY_KERNEL(add, index_t i, auto& values, int amount) { values[i] += amount; }

TEST(SyclQueue, TheCallersKernelsRunInOrderWithFerrys) {
  sycl::queue queue(first_device(), in_order);
  const sycl_backend own(queue);
  EXPECT_EQ(own, sycl_backend(queue));
  EXPECT_NE(own, backend);
  EXPECT_EQ(sycl_backend(ferry::native_queue(backend)), backend);
  EXPECT_EQ(ferry::native_queue(own), queue);

  auto values = ferry::adapt(own, std::vector{1, 2, 3});
  ferry::launch(add, 3, values, 10);
  const auto view = ferry::view_of(values);
  queue.parallel_for(sycl::nd_range<1>(3, 1), [=](sycl::nd_item<1> item) {
    view[static_cast<index_t>(item.get_global_id(0))] *= 2;
  });
  ferry::launch(add, 3, values, 1);
  EXPECT_EQ(ferry::to_host(values), (std::vector{23, 25, 27}));
}

TEST(SyclQueue, OneMadeFromTheDeviceAloneUsesTheArraysOfTheMainQueue) {
  auto values = ferry::adapt(backend, std::vector{1});
  const sycl_backend own(sycl::queue(first_device(), in_order));
  ferry::launch(own, add, 1, values, 2);
  ferry::synchronize(own);
  EXPECT_EQ(ferry::to_host(values), std::vector{3});
}

TEST(SyclQueue, TheCallersMemoryCanBeWrapped) {
  sycl::queue queue = ferry::native_queue(backend);
  int* const data = sycl::malloc_device<int>(2, queue);
  queue.memset(data, 0, 2 * sizeof(int));
  auto values = ferry::wrap(backend, data, 2);
  ferry::launch(add, 2, values, 7);
  EXPECT_EQ(ferry::to_host(values), (std::vector{7, 7}));
  sycl::free(data, queue);
}

TEST(SyclQueue, AnOutOfOrderQueueIsRefused) {
  EXPECT_TRUE(mentions(message_of<ferry::backend_unavailable>(
                           [] { (void)sycl_backend(sycl::queue(first_device())); }),
                       "in_order"));
}

TEST(SyclDevices, AnAbsentOneSaysHowManyThereAre) {
  EXPECT_TRUE(mentions(
      message_of<ferry::backend_unavailable>([] { ferry::with_backend("sycl:99", [](auto) {}); }),
      "sycl:99 is not available: the SYCL runtime finds "));
}

// What Ferry asks of a sycl::device when it lists them.
struct listed_device {
  struct named {
    std::string name;
    template <class Question>
    std::string get_info() const {
      return name;
    }
  };

  int id;
  std::string platform;
  std::string model;

  named get_platform() const { return {platform}; }
  template <class Question>
  std::string get_info() const {
    return model;
  }
  bool is_gpu() const { return model != "Xeon"; }
  bool has(sycl::aspect /*wanted*/) const { return true; }
  bool operator==(const listed_device&) const = default;
};

TEST(SyclDevices, ACardThatLevelZeroAndOpenCLBothListCountsOnce) {
  const std::string opencl = "Intel(R) OpenCL Graphics";
  const std::string level_zero = "Intel(R) oneAPI Unified Runtime over Level-Zero";
  const auto list =
      ferry::detail::on_sycl::list_devices<listed_device>({{0, "Intel(R) OpenCL", "Xeon"},
                                                           {1, opencl, "Arc"},
                                                           {2, opencl, "Arc"},
                                                           {3, opencl, "Iris"},
                                                           {4, level_zero, "Arc"},
                                                           {5, level_zero, "Arc"},
                                                           {6, opencl, "Arc"}});
  std::vector<int> usable;
  usable.reserve(list.usable.size());
  for (const listed_device& each : list.usable) usable.push_back(each.id);
  EXPECT_EQ(usable, (std::vector{3, 4, 5, 6, 0}));
  std::map<int, int> numbers;
  for (const auto& [alias, ordinal] : list.aliases) numbers[alias.id] = ordinal;
  EXPECT_EQ(numbers, (std::map<int, int>{{1, 1}, {2, 2}}));
}

TEST(SyclMemory, AnArrayBeyondTheLimitForOneAllocationNamesThatLimit) {
  const auto limit = first_device().get_info<sycl::info::device::max_mem_alloc_size>();
  if (limit >= static_cast<std::uint64_t>(ferry::info(backend).memory_bytes)) {
    GTEST_SKIP() << "one allocation may take all of this device's memory";
  }
  if (void* const given = sycl::malloc_device(limit + 1, ferry::native_queue(backend))) {
    sycl::free(given, ferry::native_queue(backend));
    GTEST_SKIP() << "this runtime does not enforce its limit";
  }
  EXPECT_TRUE(mentions(
      message_of<ferry::out_of_memory>([&] { (void)ferry::allocate<char>(backend, limit + 1); }),
      "allows " + std::to_string(limit) + " in one allocation (max_mem_alloc_size)"));
}

TEST(SyclMemory, ABlockIsNotRoundedUpBeyondTheLimitForOneAllocation) {
  constexpr std::size_t limit = 1000000;
  ferry::detail::on_sycl::pool blocks(ferry::native_queue(backend).get_context(), first_device(),
                                      limit);
  blocks.put(blocks.take(limit - 1, 1), limit - 1, 1, {});
  EXPECT_EQ(blocks.idle_bytes(), limit);
  blocks.free_idle();
}

TEST(SyclMemory, ABlockInUseOnAnotherQueueIsNotHandedOut) {
  const sycl_backend side = ferry::make_queue(backend);
  for (int round = 0; round < 20; ++round) {
    auto first = ferry::adapt(side, std::vector<int>(1 << 16));
    for (int k = 0; k < 20; ++k) ferry::launch(add, first.size(), first, 1);
    first = {};
    const std::vector<int> sevens(1 << 16, 7);
    const auto second = ferry::adapt(backend, sevens);
    ferry::synchronize(side);
    ASSERT_EQ(ferry::to_host(second), sevens);
  }
}

TEST(SyclMemory, TooMuchIsRefusedAndTheDeviceStillWorks) {
  ASSERT_GT(ferry::info(backend).memory_bytes, 0);
  EXPECT_THROW((void)ferry::allocate<char>(backend, ferry::info(backend).memory_bytes + 1),
               ferry::out_of_memory);
  EXPECT_EQ(ferry::to_host(ferry::adapt(backend, std::vector{4})), std::vector{4});
}

TEST(SyclLaunch, ThreadsShareOneQueue) {
  auto total = ferry::adapt(backend, std::vector{0});
  const auto work = [&] {
    for (int k = 0; k < 100; ++k) {
      ferry::launch(add, 1, total, ferry::to_host(ferry::adapt(backend, std::vector{1}))[0]);
    }
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_EQ(ferry::to_host(total), std::vector{200});
}

struct alignas(256) Table {
  std::array<int, 4000> entries;
};

FERRY_KERNEL(look_up, index_t i, auto& out, const Table& table) {
  out[i] = table.entries[static_cast<std::size_t>(3999 - i)];
}

TEST(SyclLaunch, ArgumentsBeyondTheParameterLimitAreReadAtTheLaunch) {
  auto out = ferry::allocate<int>(backend, 2);
  Table table{};
  table.entries[3999] = 5;
  table.entries[3998] = 6;
  ferry::launch(look_up, 2, out, table);
  table = {};
  EXPECT_EQ(ferry::to_host(out), (std::vector{5, 6}));
}

TEST(SyclLaunch, AGridIsCutIntoLaunchesThatFitAndCoverIt) {
  namespace on_sycl = ferry::detail::on_sycl;
  const on_sycl::grid<3> whole{{70000, 3, 50001}, {1, 4, 64}};
  index_t items = 0;
  on_sycl::for_each_launch(whole, [&](ferry::coord<3> first, const sycl::nd_range<3>& piece) {
    EXPECT_LE(piece.get_global_range().size(), std::size_t{INT32_MAX});
    EXPECT_LE(first[0] + static_cast<index_t>(piece.get_group_range()[0]), 70000);
    items += static_cast<index_t>(piece.get_global_range().size());
  });
  EXPECT_EQ(items, index_t{70000} * 12 * 50001 * 64);
}

TEST(SyclLaunch, FewItemsAreOneGroupUnlessTheyAreToBeBalancedOnACpu) {
  namespace on_sycl = ferry::detail::on_sycl;
  on_sycl::device_facts facts(first_device());
  facts.compute_units = 4;
  facts.largest_group = 8192;
  facts.is_cpu = true;
  EXPECT_EQ(on_sycl::default_group_size(facts, 200, false), 256);
  EXPECT_EQ(on_sycl::default_group_size(facts, 200, true), 16);
  EXPECT_EQ(on_sycl::default_group_size(facts, 1 << 16, false), 2048);
  EXPECT_EQ(on_sycl::default_group_size(facts, index_t{1} << 40, false), 8192);
  facts.is_cpu = false;
  EXPECT_EQ(on_sycl::default_group_size(facts, 1 << 16, true), 256);
}

FERRY_KERNEL(note_rare_items, index_t i, auto& seen) {
  if (i % (1 << 30) == 5) seen[i >> 30] = i;
}

TEST(SyclLaunch, ARangeMayExceedAnInt) {
  auto seen = ferry::adapt(backend, std::vector<index_t>(3));
  const index_t step = 1 << 30;
  ferry::launch(note_rare_items, 2 * step + 6, seen);
  EXPECT_EQ(ferry::to_host(seen), (std::vector{index_t{5}, step + 5, 2 * step + 5}));
}

FERRY_KERNEL(count_key, index_t i, auto& counts) { counts.at(static_cast<int>(i)) += 1; }

TEST(SyclFaults, AnItemThatGoesOnAfterAMissingKeyHarmsNoOtherValue) {
  auto counts = ferry::adapt(backend, std::map<int, int>{{1, 10}});
  ferry::launch(count_key, 2, counts);
  EXPECT_THROW(ferry::synchronize(backend), ferry::kernel_fault);
  EXPECT_EQ(ferry::to_host(counts), (std::map<int, int>{{1, 11}}));
}

TEST(SyclFaults, OneOnAQueueThatHasGoneReachesTheMainQueue) {
  auto counts = ferry::adapt(backend, std::map<int, int>{});
  ferry::launch(ferry::make_queue(backend), count_key, 1, counts);
  EXPECT_THROW(ferry::synchronize(backend), ferry::kernel_fault);
  ferry::synchronize(backend);
}

FERRY_KERNEL(count_items, auto& group, auto& sizes) {
  auto ones = ferry::per_item(group, 1);
  ferry::for_each_item(group, [&](auto item) { FERRY_ASSERT(item.rank != 3); });
  const int size = ferry::group_reduce(group, ones);
  ferry::for_each_item(group, [&](auto item) { sizes[item.rank] = size; });
}

TEST(SyclFaults, OneItemsFaultDoesNotLeaveItsGroupAtABarrier) {
  auto sizes = ferry::adapt(backend, std::vector<int>(8));
  ferry::launch(count_items, ferry::groups(8, 8), sizes);
  EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([] { ferry::synchronize(backend); }),
                       "item.rank != 3"));
  EXPECT_EQ(ferry::to_host(sizes), std::vector<int>(8, 8));
}

// These need host tasks, a buffer for prints or contexts as DPC++ has them.
#if !defined(__ACPP__)

void fail_later(sycl::queue queue) {
  queue.submit([](sycl::handler& commands) {
    commands.host_task([] { throw std::runtime_error("the disk is on fire"); });
  });
}

TEST(SyclFaults, AnAsynchronousErrorIsThrownOnceByTheNextWait) {
  const auto rethrow = [](const sycl::exception_list& failures) {
    for (const std::exception_ptr& failure : failures) std::rethrow_exception(failure);
  };
  for (const sycl_backend& each :
       {backend, sycl_backend(sycl::queue(first_device(), rethrow, in_order))}) {
    fail_later(ferry::native_queue(each));
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { ferry::synchronize(each); }),
                         "sycl:0: the disk is on fire"));
    ferry::synchronize(each);
  }
}

FERRY_KERNEL(chatter, index_t i) { ferry::print("item {} has a lot to say\n", i); }

TEST(SyclPrint, TextBeyondTheBufferIsCountedAndLinesStayWhole) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  ferry::launch(backend, chatter, 40000);
  ferry::synchronize(backend);
  const std::string text = testing::internal::GetCapturedStdout();
  const auto lost = 40000 - std::count(text.begin(), text.end(), '\n');
  EXPECT_TRUE(mentions(testing::internal::GetCapturedStderr(),
                       "ferry: " + std::to_string(lost) + " prints did not fit"));
  EXPECT_TRUE(text.ends_with(" has a lot to say\n"));
}

// Ferry reads a device's facts when it first meets a context.
sycl_backend without_double() {
  setenv("FERRY_SYCL_NO_DOUBLE", "1", 1);
  const sycl::device device = first_device();
  sycl_backend result(sycl::queue(sycl::context(device), device, in_order));
  unsetenv("FERRY_SYCL_NO_DOUBLE");
  return result;
}

template <class Real>
struct Material {
  int id;
  Real density;
};

template <class Real>
struct Body {
  std::vector<int> cells;
  std::vector<Material<Real>> materials;
};

struct Fluid {
  std::vector<int> cells;
  std::vector<double> pressure;
};
FERRY_STRUCT(Fluid, cells, pressure);

FERRY_KERNEL(touch, index_t, int, auto&) {}
FERRY_KERNEL(round_pressure, index_t i, auto& fluid) {
  fluid.cells[i] = static_cast<int>(fluid.pressure[i]);
}

TEST(SyclWithoutDouble, AStructThatHoldsOneIsRefusedByField) {
  ferry::synchronize(backend);
  const sycl_backend device = without_double();
  EXPECT_FALSE(ferry::info(device).has_double);
  const auto refusal = [&](auto&& argument) {
    return message_of<ferry::invalid_launch>([&] { ferry::launch(device, touch, 1, 0, argument); });
  };
  const Fluid fluid{{0}, {2.5}};
  EXPECT_EQ(refusal(ferry::adapt(device, fluid)),
            "ferry: kernel touch: argument 2, field pressure, holds a double, and sycl:0 has none. "
            "Convert it with ferry::adapt(ferry::precision<float>, x).");
  EXPECT_TRUE(mentions(refusal(ferry::adapt(device, Body<double>{})), "field materials.density,"));
  EXPECT_TRUE(mentions(refusal(0.5), "argument 2 holds a double"));
  EXPECT_EQ(ferry::stats(device).launches, 0);

  auto converted = ferry::adapt(device, ferry::adapt(ferry::precision<float>, fluid));
  ferry::launch(round_pressure, 1, converted);
  EXPECT_EQ(ferry::to_host(converted.cells), std::vector{2});
}

TEST(SyclQueue, MemoryOfAnotherContextIsRefusedAndFaultsStayInTheirOwn) {
  const sycl::device device = first_device();
  const sycl_backend other(sycl::queue(sycl::context(device), device, in_order));
  auto values = ferry::adapt(backend, std::vector{1});
  EXPECT_THROW(ferry::launch(other, add, 1, values, 1), ferry::invalid_launch);
  ferry::launch(add, 1, values, 1);
  auto counts = ferry::adapt(other, std::map<int, int>{});
  ferry::launch(count_key, 1, counts);
  EXPECT_EQ(ferry::to_host(values), std::vector{2});
  EXPECT_THROW(ferry::synchronize(other), ferry::kernel_fault);
}

#endif

}  // namespace
