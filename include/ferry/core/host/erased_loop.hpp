// A loop with its type erased, so that a parallel region is compiled once and not once per kernel.
#pragma once

#include <atomic>
#include <exception>
#include <ferry/core/host/fault_catcher.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// A loop's body. Calling it runs the iterations [first, last).
struct span_work {
  const void* state;
  span_function call;
  bool is_kernel;  // it may raise a fault

  void operator()(index_t first, index_t last) const {
    is_kernel ? run_kernel_code(call, state, first, last) : call(state, first, last);
  }
};

template <class F>
span_work as_span_work(const F& f, bool is_kernel) {
  const auto call = [](const void* state, index_t first, index_t last) {
    (*static_cast<const F*>(state))(first, last);
  };
  return {&f, call, is_kernel};
}

// An exception must not leave a parallel region, so the first one is kept and thrown after it.
struct first_failure {
  std::atomic<bool> failed{false};
  std::exception_ptr error;
};

// A loop cut into equal parts, one for each thread. Each pointer into the caller's stack costs a
// cache miss, which shows in a small launch, so threads get this by value and follow only `state`.
struct static_schedule {
  span_work work;
  index_t count;
  first_failure* failure;
  int parts;

  void run(index_t part) const noexcept {
    const index_t extra = count % parts;
    const index_t first = part * (count / parts) + (part < extra ? part : extra);
    const index_t last = first + count / parts + (part < extra ? 1 : 0);
    try {
      if (first < last) work(first, last);
    } catch (...) {
      if (!failure->failed.exchange(true)) failure->error = std::current_exception();
    }
  }
};

}  // namespace ferry::detail
