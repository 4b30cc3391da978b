// Runs the threads of one block. A thread runs until it ends or has to wait, and only one that
// waits keeps a fiber, so a kernel with no barrier is a plain loop.
#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstdint>
#include <vector>

#include "fiber.hpp"
#include "kernels.hpp"
#include "state.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace stand_in {
namespace {

using limits::lanes;
using lane_set = std::uint64_t;

struct gpu_thread {
  fiber* stack;
  std::jmp_buf* exit;
  dim3 index;
  unsigned word;
  unsigned source;  // the lane whose word it wants
  lane_set met;     // the lanes that came to its last shuffle
};

struct warp {
  lane_set present;
  lane_set alive;
  lane_set waiting;
  lane_set mask;  // what the waiting lanes passed
};

class scheduler {
 public:
  static scheduler& instance() {
    static scheduler& only = *new scheduler;
    return only;
  }

  void run(any_kernel kernel, kernel_caller caller, void* const* parameters, bool backwards) {
    kernel_ = kernel;
    caller_ = caller;
    parameters_ = parameters;
    backwards_ = backwards;
    size_ = alive_ = blockDim.x * blockDim.y * blockDim.z;
    started_ = barriers_ = 0;
    for (unsigned first = 0; first < size_; first += lanes) {
      const lane_set present = ~lane_set{0} >> (64 - std::min<unsigned>(size_ - first, lanes));
      warps_[first / lanes] = {present, present, 0, 0};
    }
    while (alive_ > 0) resume_one();
  }

  // Returns how many threads have come.
  unsigned barrier() {
    at_barrier_.push_back(rank_);
    open_barrier_if_complete();
    wait();
    return arrived_;
  }

  lane_set own_warp() const { return warps_[rank_ / lanes].present; }

  unsigned shuffle_up(lane_set mask, unsigned word, unsigned distance) {
    const unsigned lane = rank_ % lanes;
    return shuffle(mask, word, lane >= distance ? lane - distance : lane);
  }

  // Waits for those lanes, and returns the ones that have not ended.
  lane_set meet(lane_set mask) {
    shuffle(mask, 0, 0);
    return threads_[rank_].met;
  }

  unsigned shuffle(lane_set mask, unsigned word, unsigned source) {
    const unsigned rank = rank_;
    const lane_set lane = lane_set{1} << rank % lanes;
    warp& own = warps_[rank / lanes];
    if ((mask & lane) == 0 || (mask & ~own.present) != 0 ||
        (own.waiting != 0 && own.mask != mask)) {
      violation("the mask of a shuffle does not match the lanes that call it");
    }
    own.mask = mask;
    own.waiting |= lane;
    threads_[rank].word = word;
    threads_[rank].source = source % lanes;
    shuffle_if_complete(rank / lanes);
    wait();
    return threads_[rank].word;
  }

  [[noreturn]] void exit_thread() { std::longjmp(*threads_[rank_].exit, 1); }

 private:
  void resume_one() {
    if (!ready_.empty()) {
      rank_ = ready_.back();
      ready_.pop_back();
      threadIdx = threads_[rank_].index;
      running_ = threads_[rank_].stack;
    } else if (started_ == size_) {
      violation("the threads of a block wait for each other in different places");
    } else if (idle_.empty()) {
      running_ = new fiber([] { instance().start_threads(); });
    } else {
      running_ = idle_.back();
      idle_.pop_back();
    }
    running_->resume();
  }

  [[noreturn]] void start_threads() {
    for (;;) {
      while (started_ < size_ && ready_.empty()) run_next_thread();
      idle_.push_back(running_);
      running_->suspend();
    }
  }

  [[gnu::noinline]] void call_kernel() {
    std::jmp_buf exit;
    threads_[rank_].exit = &exit;
    if (setjmp(exit) == 0) caller_(kernel_, parameters_);
  }

  void run_next_thread() {
    const unsigned rank = backwards_ ? size_ - 1 - started_ : started_;
    ++started_;
    rank_ = rank;
    threadIdx = size_ == blockDim.x ? dim3(rank, 0, 0)
                                    : dim3(rank % blockDim.x, rank / blockDim.x % blockDim.y,
                                           rank / blockDim.x / blockDim.y);
    try {
      call_kernel();
    } catch (...) {
      violation("a kernel threw an exception");
    }
    --alive_;
    warps_[rank / lanes].alive &= ~(lane_set{1} << rank % lanes);
    shuffle_if_complete(rank / lanes);
    open_barrier_if_complete();
  }

  void wait() {
    threads_[rank_].stack = running_;
    threads_[rank_].index = threadIdx;
    running_->suspend();
  }

  // The last to arrive goes on first, so the order of the threads turns round at each barrier.
  // That would undo itself at two barriers in a row, hence the exception for every third.
  void open_barrier_if_complete() {
    if (at_barrier_.size() != alive_) return;
    arrived_ = alive_;
    if (++barriers_ % 3 == 0) {
      ready_.assign(at_barrier_.rbegin(), at_barrier_.rend());
    } else {
      ready_.swap(at_barrier_);
    }
    at_barrier_.clear();
  }

  void shuffle_if_complete(unsigned number) {
    warp& own = warps_[number];
    if (own.waiting == 0 || own.waiting != (own.mask & own.alive)) return;
    gpu_thread* const members = &threads_[number * lanes];
    unsigned words[lanes];
    for (unsigned lane = 0; lane < lanes; ++lane) {
      words[lane] = (own.waiting >> lane & 1) != 0 ? members[lane].word : 0xDDDDDDDD;
    }
    for (unsigned lane = lanes; lane-- > 0;) {
      if ((own.waiting >> lane & 1) == 0) continue;
      members[lane].word = words[members[lane].source];
      members[lane].met = own.waiting;
      ready_.push_back(number * lanes + lane);
    }
    own.waiting = 0;
  }

  any_kernel kernel_ = nullptr;
  kernel_caller caller_ = nullptr;
  void* const* parameters_ = nullptr;
  bool backwards_ = false;
  unsigned size_ = 0;
  unsigned started_ = 0;
  unsigned alive_ = 0;  // those that have not started too
  unsigned barriers_ = 0;
  unsigned arrived_ = 0;  // at the last barrier
  unsigned rank_ = 0;
  fiber* running_ = nullptr;
  gpu_thread threads_[limits::threads]{};
  warp warps_[limits::threads / lanes]{};
  std::vector<unsigned> ready_;  // the last runs next
  std::vector<unsigned> at_barrier_;
  std::vector<fiber*> idle_;
};

}  // namespace

void run_block(any_kernel kernel, kernel_caller caller, void* const* parameters, bool backwards) {
  scheduler::instance().run(kernel, caller, parameters, backwards);
}

void exit_thread() { scheduler::instance().exit_thread(); }

int meet_wavefront() {
  scheduler& block = scheduler::instance();
  return std::popcount(block.meet(block.own_warp()));
}

}  // namespace stand_in

void __syncthreads() { stand_in::scheduler::instance().barrier(); }

int __syncthreads_count(int /*always_true*/) {
  return static_cast<int>(stand_in::scheduler::instance().barrier());
}

unsigned __shfl_up_sync(unsigned mask, unsigned value, unsigned distance) {
  return stand_in::scheduler::instance().shuffle_up(mask, value, distance);
}

unsigned __shfl_sync(unsigned mask, unsigned value, int source) {
  return stand_in::scheduler::instance().shuffle(mask, value, static_cast<unsigned>(source));
}

void __syncwarp(unsigned mask) { stand_in::scheduler::instance().meet(mask); }

unsigned __ballot_sync(unsigned mask, int /*always_true*/) {
  return static_cast<unsigned>(stand_in::scheduler::instance().meet(mask));
}

#if defined(FERRY_DETAIL_HIP_STAND_IN)
unsigned __shfl(unsigned value, int source, int width) {
  if (width != stand_in::lanes) stand_in::violation("a shuffle is not as wide as the wavefront");
  auto& block = stand_in::scheduler::instance();
  return block.shuffle(block.own_warp(), value, static_cast<unsigned>(source));
}

unsigned __shfl_up(unsigned value, unsigned distance, int width) {
  if (width != stand_in::lanes) stand_in::violation("a shuffle is not as wide as the wavefront");
  auto& block = stand_in::scheduler::instance();
  return block.shuffle_up(block.own_warp(), value, distance);
}
#endif
