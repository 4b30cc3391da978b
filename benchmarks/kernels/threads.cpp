// The same launches on Ferry's own pool of threads and on OpenMP. Times are for one launch.
//
// The kernel adds 1 to each int. Each published figure is the median of three runs.
#include <ferry/ferry.hpp>

#include "race.hpp"

namespace ferry_benchmark {
namespace {

using ferry::index_t;

// Ferry learns what each kernel costs, so each side has a kernel of its own.
FERRY_KERNEL_TEMPLATE(increment, (bool OpenMp), (OpenMp), index_t i, auto& a) { a[i] += 1; }

enum mode : char {
  usual,        // Ferry chooses between one thread and all
  threaded,     // always on all threads
  after_a_rest  // the threads have had time to fall asleep
};

template <bool OpenMp>
void launch_many(int launches, mode how, auto& a) {
  // The pool runs a process's loops while no OpenMP is on offer.
  namespace detail = ferry::detail;
  detail::process_wide<detail::thread_choice>().openmp = OpenMp ? detail::offered_openmp : nullptr;
  const ferry::launch_settings settings{how == threaded ? 64 : 0, how == threaded};
  for (int k = 0; k < launches; ++k) {
    ferry::launch(increment<OpenMp>, ferry::with_settings(a.size(), settings), a);
  }
}

template <mode How>
void pool(benchmark::State& state) {
  const index_t n = state.range(0);
  const int launches =
      How == after_a_rest ? 1 : std::clamp(static_cast<int>(20'000'000 / n), 1, 500);
  auto a = ferry::zeros<int>(ferry::cpu_backend{}, n);
  constexpr int runs = 5;
  int expected = 0;
  const auto rest = [] {
    if (How == after_a_rest) std::this_thread::sleep_for(std::chrono::milliseconds(15));
  };
  const auto is_right = [&] {
    expected += runs * launches;
    return std::count(a.begin(), a.end(), expected) == n;
  };
  race(state, {runs, rest, is_right},
       {{"pool", [&] { launch_many<false>(launches, How, a); }},
        {"openmp", [&] { launch_many<true>(launches, How, a); }}});
  for (const std::string name : {"pool", "openmp"}) {
    state.counters[name + "_ns"] = 1e6 * state.counters[name + "_ms"] / launches;
    state.counters.erase(name + "_ms");
  }
}
FERRY_RACE(15, pool<usual>)->RangeMultiplier(10)->Range(100, 10'000'000)->Arg(30'000);
FERRY_RACE(9, pool<threaded>)->Arg(128);
FERRY_RACE(9, pool<after_a_rest>)->Arg(100'000)->Arg(10'000'000);

}  // namespace
}  // namespace ferry_benchmark
