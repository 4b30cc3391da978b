// Starts a job as a kernel over a grid of work-groups: how it reaches the device, and how a grid
// too large for one launch is cut up.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/sycl/device.hpp>
#include <ferry/core/types/range.hpp>
#include <string>
#include <string_view>
#include <sycl/sycl.hpp>
#include <tuple>
#include <type_traits>

namespace ferry::detail::on_sycl {

// Ferry has checked that a job may be copied bytewise, which SYCL cannot see for every such type.
template <class Job>
struct job_value {
  Job job;

  const Job& get() const { return job; }
};

template <class Job>
struct job_address {
  const Job* job;

  const Job& get() const { return *job; }
};

}  // namespace ferry::detail::on_sycl

// AdaptiveCpp has no such trait, and copies any type.
#if defined(SYCL_DEVICE_COPYABLE)
template <class Job>
struct sycl::is_device_copyable<ferry::detail::on_sycl::job_value<Job>> : std::true_type {};
#endif

namespace ferry::detail::on_sycl {

// SYCL has three dimensions, so the leading ones of a larger range share the first.
template <int N>
inline constexpr int folded_dimensions = N < 3 ? N : 3;

template <int D>
struct grid {
  extents<D> groups;
  extents<D> group_size;
};

[[noreturn]] inline void raise_for_launch(const sycl::exception& failure, const device& owner,
                                          std::string_view kernel) {
  const std::string subject = "kernel " + std::string(kernel) + " on " + device_name(owner.ordinal);
  if (failure.code() == sycl::errc::kernel_not_supported && !owner.facts.has_double) {
    throw invalid_launch(subject + ": " + failure.what() +
                         ". This device has no double. Write float literals (0.5f), and convert "
                         "data with ferry::adapt(ferry::precision<float>, x).");
  }
  raise(failure, subject);
}

// Calls start(parameter) with the job itself, or with its address on the device if it is too large
// or too strictly aligned. SYCL promises 1024 bytes of parameters, and the range takes some.
template <class Job, class Start>
void with_job_parameter(const active_queue& on, const Job& job, const Start& start) {
  try {
    if constexpr (sizeof(Job) <= 832 && alignof(Job) <= most_parameter_alignment) {
      start(job_value<Job>{job});
    } else {
      const device_scratch<device> copy(on.owner, sizeof(Job), alignof(Job));
      on.owner.upload(on.target, copy.data(), &job, sizeof(Job));
      start(job_address<Job>{static_cast<const Job*>(copy.data())});
    }
  } catch (const sycl::exception& failure) {
    raise_for_launch(failure, on.owner, job_name<Job>());
  }
}

template <int D>
sycl::range<D> as_sycl_range(const extents<D>& sizes) {
  return std::apply([](auto... size) { return sycl::range<D>(static_cast<std::size_t>(size)...); },
                    sizes);
}

// Calls start(first group, nd_range) for each piece of the grid. DPC++ wants a launch's items to
// fit an int, and GPUs take 65535 groups along all dimensions but the last.
template <int D, class Start>
void for_each_launch(const grid<D>& whole, const Start& start) {
  extents<D> most{};
  index_t room = INT32_MAX / element_count(whole.group_size);
  for (std::size_t d = D; d-- > 0;) {
    most[d] = std::min({whole.groups[d], room, d == D - 1 ? room : index_t{65535}});
    room /= most[d];
  }
  for (coord<D> first{}; first.indices[0] < whole.groups[0];) {
    extents<D> items{};
    for (std::size_t d = 0; d < D; ++d) {
      items[d] = std::min(most[d], whole.groups[d] - first.indices[d]) * whole.group_size[d];
    }
    start(first, sycl::nd_range<D>(as_sycl_range<D>(items), as_sycl_range<D>(whole.group_size)));
    std::size_t d = D - 1;
    for (; d > 0 && whole.groups[d] - first.indices[d] <= most[d]; --d) first.indices[d] = 0;
    first.indices[d] += std::min(most[d], whole.groups[d] - first.indices[d]);
  }
}

}  // namespace ferry::detail::on_sycl
