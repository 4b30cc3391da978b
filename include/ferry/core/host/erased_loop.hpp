// A loop with its type erased, so that a parallel region is compiled once and not once per kernel.
#pragma once

#include <atomic>
#include <exception>
#include <ferry/core/host/fault_catcher.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// Runs [first, last).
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

// Each pointer that a thread must follow into the caller's stack costs it a cache miss, which shows
// in a small launch. So the threads are handed this by value, and follow only `work.state`.
struct equal_shares {
  span_work work;
  index_t count;
  first_failure* failure;
  int shares;

  void run(index_t share) const noexcept {
    const index_t extra = count % shares;
    const index_t first = share * (count / shares) + (share < extra ? share : extra);
    const index_t last = first + count / shares + (share < extra ? 1 : 0);
    try {
      if (first < last) work(first, last);
    } catch (...) {
      if (!failure->failed.exchange(true)) failure->error = std::current_exception();
    }
  }
};

}  // namespace ferry::detail
