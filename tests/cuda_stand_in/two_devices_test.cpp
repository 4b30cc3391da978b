// Structs on two GPUs and under failing runtime calls, through the public API.
#include <ferry/ferry.hpp>
#include <vector>

#include "failing.hpp"

namespace cuda_test {

struct Mesh {
  std::vector<int> offsets;
  std::vector<std::vector<int>> rows;
  int total;
  bool operator==(const Mesh&) const = default;
};
FERRY_STRUCT(Mesh, offsets, rows, total);

FERRY_KERNEL(sum_rows, index_t i, auto& mesh) {
  for (const int value : mesh.rows[i]) mesh.offsets[i] += value;
}

FERRY_KERNEL(sum_offsets, index_t i, auto& mesh) { ferry::atomic_add(mesh.total, mesh.offsets[i]); }

const Mesh mesh{{10, 20}, {{1, 2}, {3}}, 0};
const cuda_backend first{0};
const cuda_backend second{1};

TEST(two_devices, an_array_on_another_device_than_the_launch_is_named) {
  auto mixed = ferry::adapt(first, mesh);
  mixed.rows = ferry::adapt(second, mesh.rows);
  const std::string inferred =
      message_of<ferry::invalid_launch>([&] { ferry::launch(sum_rows, 2, mixed); });
  for (const char* part : {"rows", "cuda:0", "cuda:1"}) EXPECT_MENTIONS(inferred, part);
  EXPECT_MENTIONS(
      message_of<ferry::invalid_launch>([&] { ferry::launch(second, sum_rows, 2, mixed); }),
      "offsets");
  EXPECT_EQ(ferry::to_host(mixed.offsets), mesh.offsets);
}

TEST(two_devices, a_nested_struct_moves_from_one_to_the_other) {
  const auto here = ferry::adapt(first, mesh);
  auto there = ferry::adapt(second, here);
  ferry::launch(sum_rows, 2, there);
  EXPECT_EQ(ferry::get_backend(there), second);
  EXPECT_EQ(ferry::to_host(there.offsets), (std::vector{13, 23}));
  EXPECT_TRUE(ferry::to_host(here) == mesh);
}

TEST(two_devices, copy_crosses_from_one_to_the_other) {
  auto there = ferry::zeros<int>(second, 2);
  ferry::copy(there, ferry::adapt(first, mesh.offsets));
  EXPECT_EQ(ferry::to_host(there), mesh.offsets);
}

TEST(two_devices, nothing_passes_through_the_host_and_the_source_may_go_at_once) {
  const index_t downloaded = ferry::stats(first).bytes_to_host;
  const auto there = ferry::adapt(second, ferry::adapt(first, mesh));
  auto sizes = ferry::zeros<int>(ferry::any_backend(second), 2);
  ferry::copy(sizes, ferry::full(first, 7, 2));
  EXPECT_EQ(ferry::stats(first).bytes_to_host, downloaded);
  EXPECT_TRUE(ferry::to_host(there) == mesh);
  EXPECT_EQ(ferry::to_host(sizes), (std::vector{7, 7}));
}

TEST(failing_calls, a_round_trip_leaks_nothing_and_leaves_the_destination_as_it_was) {
  for (const cuda_backend& backend : {first, second}) {
    const Mesh untouched{{7}, {{7}}, 7};
    Mesh result = untouched;
    const auto round_trip = [&] {
      auto adapted = ferry::adapt(backend, mesh);
      ferry::launch(sum_rows, 2, adapted);
      ferry::launch(sum_offsets, 2, ferry::inout(adapted));
      ferry::copy(result, ferry::clone(adapted));
    };
    round_trip();
    result = untouched;
    const stand_in::resources before = resources_in_use();
    const index_t live_bytes = ferry::stats(backend).live_bytes;
    const auto failed = fail_each_call(round_trip, [&](bool threw) {
      EXPECT_TRUE(result == (threw ? untouched : Mesh{{13, 23}, mesh.rows, 36}));
      EXPECT_TRUE(resources_in_use() == before);
      EXPECT_EQ(ferry::stats(backend).live_bytes, live_bytes);
      result = untouched;
    });
    expect_among(failed, {"cudaMemcpyAsync", "cudaLaunchKernel", "cudaStreamSynchronize"});
  }
}

}  // namespace cuda_test
