// A little of everything that the HIP back end has, for .ci/hip to compile against a newer HIP.
#include <hip/hip_runtime.h>

// Newer compilers do not define these.
#undef __AMDGCN_WAVEFRONT_SIZE
#undef __AMDGCN_WAVEFRONT_SIZE__

#include <ferry/ferry.hpp>
#include <functional>
#include <map>
#include <optional>
#include <variant>
#include <vector>

static_assert(HIP_VERSION_MAJOR >= 6, "the system's older headers were found first");
#if defined(__gfx90a__)
static_assert(ferry::detail::gpu::warp_lanes == 64);
#elif defined(__gfx1100__)
static_assert(ferry::detail::gpu::warp_lanes == 32);
#endif

FERRY_KERNEL(look_up, ferry::index_t i, auto& table, auto& totals, std::optional<int> scale,
             std::variant<int, float> key) {
  FERRY_ASSERT(i < 64);
  const float found = ferry::sqrt(table.at(std::get<int>(key))) * static_cast<float>(scale.value());
  ferry::atomic_add(totals[0], found);
  ferry::atomic_max(totals[1], found);
  ferry::print("{}: {} {}\n", i, found > 1, "found");
}

int main() {
  const ferry::hip_backend device;
  const auto queue = ferry::make_queue(device, ferry::priority::high);
  std::vector<float> host(2);
  const ferry::page_lock lock(queue, host);
  auto totals = ferry::adapt(queue, host);
  const auto table = ferry::adapt(queue, std::map<int, float>{{1, 4}});

  const ferry::event start(queue);
  ferry::launch(look_up, 64, table, totals, std::optional(1), std::variant<int, float>(1));
  const float sum = ferry::reduce(totals, 0.0F, std::plus<>{});  // groups and their collectives
  const double seconds = ferry::event(queue).seconds_since(start);
  return sum == 130 && seconds > 0 && ferry::info(device).has_queues ? 0 : 1;
}
