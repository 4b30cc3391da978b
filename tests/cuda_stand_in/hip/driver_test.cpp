// The CUDA driver's tests on HIP's runtime calls and 64 lanes, and what only HIP has to get right.
#include <ferry/backends/hip/backend.hpp>

namespace ferry {
using cuda_backend = hip_backend;
}

#include <backends/cuda/driver_test.cpp>  // NOLINT(bugprone-suspicious-include)
#include <backends/cuda/groups_test.cpp>  // NOLINT(bugprone-suspicious-include)
#include <stand_in.hpp>

namespace cuda_test {

static_assert(ferry::detail::gpu::warp_lanes == 64);

TEST(hip_value, is_named_and_says_why_a_device_is_absent) {
  const ferry::hip_backend absent{7};
  EXPECT_EQ(absent.name(), "hip:7");
  EXPECT_EQ(message_of<ferry::backend_unavailable>([&] { driver{absent}.wait(); }),
            "ferry: hip:7 is not available: this machine has 2 HIP devices");
}

struct note_highest : job {
  index_t* highest;
  void operator()(index_t i) const { *highest = std::max(*highest, i); }
  void operator()(const ferry::coord<2>& position) const { (*this)(position[1]); }
  template <int N>
  void operator()(ferry::detail::gpu::block_group<N>& group) const {
    group.for_each_item([&](auto item) { (*this)(index_t{item.global}); });
  }
};

TEST(hip_launches, keep_the_threads_along_an_axis_within_32_bits) {
  const stand_in::with_settings sampled({.only_first_and_last_block = true});
  const ferry::hip_backend backend;
  const driver device{backend};
  const auto highest = [&](const auto& run) {
    const device_vector seen(backend, std::vector<index_t>{0});
    run(note_highest{{}, seen.data()});
    return seen.read()[0];
  };
  constexpr index_t count = index_t{3} << 32;
  EXPECT_EQ(highest([&](auto job) { device.run(count, job, {}); }), count - 1);
  EXPECT_EQ(highest([&](auto job) { device.run_range(ferry::range{1, count}, job, {}); }),
            count - 1);
  EXPECT_EQ(highest([&](auto job) { device.run_groups(ferry::groups(count, 1024), 0, job, {}); }),
            count - 1);
}

}  // namespace cuda_test
