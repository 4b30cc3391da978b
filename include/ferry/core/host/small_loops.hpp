// Keeps a loop on the calling thread when waking the others would cost more than they save.
//
// Each host thread remembers, for each loop body, what an item costs and what waking the threads
// does. The choice changes only which thread runs an iteration, and so never a result.
#pragma once

#include <ferry/core/host/threads.hpp>

namespace ferry::detail {

// What a thread has learnt about one loop body. Times are in nanoseconds.
class loop_costs {
 public:
  bool suits_one_thread(index_t items, int threads) const {
    const auto team = static_cast<float>(threads);
    return item_ > 0 && item_ * static_cast<float>(items) * (team - 1) < waking_ * team;
  }

  float waking() const { return waking_; }

  // Counts a run on the threads. Most are not timed, as each thread would have to report its time.
  bool times_this_run() {
    if (untimed_runs_ == 0) return true;
    --untimed_runs_;
    return false;
  }

  // `busy` is the sum of the threads' times. One slow wake-up at most doubles the estimate.
  void note_threaded(index_t items, int threads, float took, float busy) {
    item_ = busy / static_cast<float>(items);
    set_waking(smaller(took - busy / static_cast<float>(threads), 2 * waking_));
    untimed_runs_ = busy < took ? 0 : 15;
  }

  // `took` is this thread's time alone, and `busy` that of the threads if they ran the rest.
  void note_alone(index_t items, float took, float busy) {
    const float item = (took + busy) / static_cast<float>(items);
    if (took + busy > 4 * waking_) {
      // The body has become costly. It keeps the threads until their wake-ups add up to the time
      // just lost, so a cost that keeps changing is seldom paid on one thread.
      item_ = item;
      untimed_runs_ = static_cast<int>(smaller(took / (2 * waking_), 256));
      return;
    }
    // A run may be slow just because its data was in another core's cache, and a very short one
    // mostly times the clock.
    item_ = smaller(item, took > least_waking ? 2 * item_ : item_);
    // The estimate fades, so that the threads get another try. The first such run only wakes them.
    set_waking(waking_ - took / 4096);
    untimed_runs_ = 1;
  }

 private:
  static constexpr float least_waking = 250;
  static constexpr float most_waking = 30'000;

  static float smaller(float a, float b) { return a < b ? a : b; }
  void set_waking(float time) {
    waking_ = time < least_waking ? least_waking : smaller(time, most_waking);
  }

  float item_ = 0;  // 0 until a run has been timed
  float waking_ = least_waking;
  int untimed_runs_ = 0;
};

// Runs [0, count) on the threads, or on this one alone if that has been faster. The threads get
// equal parts, or with a `chunk` take so many iterations at a time as they come free.
// `items` measures the whole loop's work, in any unit that is the same for each run of this body.
void parallel_if_worthwhile(index_t count, index_t items, span_work work, index_t chunk = 0);

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/small_loops_impl.hpp>
#endif
