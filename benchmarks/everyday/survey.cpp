// The public calls that have no race of their own, each on a small and a large input.
#include "survey.hpp"

namespace ferry_benchmark {

struct Pair {
  int first, second;
};
FERRY_STRUCT(Pair, first, second);

namespace {

using ints = std::vector<int>;
using array = ferry::array<int, ferry::cpu_backend>;

// `in` is a random order of 0 to n - 1.
struct inputs {
  explicit inputs(benchmark::State& running) : state(running) {
    std::iota(host.begin(), host.end(), 0);
    std::shuffle(host.begin(), host.end(), std::mt19937(3));
    ferry::copy(in, host);
  }

  // `ours` writes `out`, as item(i, out, in) for each i does.
  void each(const std::function<void()>& ours, auto item) {
    beside_loops(state, n, out, ours, n, [item, to = to, at = at](index_t i) { item(i, to, at); });
  }
  // `ours` returns the sum of term(in[i]).
  void summing(const std::function<index_t()>& ours, auto term) {
    const auto by_hand = [&](bool threads) {
      total = sum_of<index_t>(threads, n, [term, at = at](index_t i) { return term(at[i]); });
    };
    beside_both(state, n, total, [&] { total = ours(); }, by_hand);
  }
  // The obvious peer has one thread.
  void serial(const outcome& result, const std::function<void()>& ours,
              const std::function<void()>& theirs, index_t steps = 1) {
    beside(state, steps * n, result, ours, {{"loop", theirs}});
  }

  benchmark::State& state;
  index_t n = state.range(0);
  ints host = ints(static_cast<std::size_t>(n));
  array in = ferry::allocate<int>(cpu, n);
  array out = ferry::allocate<int>(cpu, n);
  const int* at = in.data();
  int* to = out.data();
  index_t total = 0;
};

#define FERRY_SURVEY(name)                                         \
  struct name##_race : inputs {                                    \
    using inputs::inputs;                                          \
    void run();                                                    \
  };                                                               \
  void name(benchmark::State& state) { name##_race(state).run(); } \
  FERRY_RACE(5, name)->Apply(small_and_large);                     \
  void name##_race::run()

constexpr auto is_odd = [](int x) { return x % 2 != 0; };
constexpr auto copied = [](index_t i, int* to, const int* at) { to[i] = at[i]; };

FERRY_SURVEY(fill) {
  each([&] { ferry::fill(out, 7); }, [](index_t i, int* to, auto) { to[i] = 7; });
}
FERRY_SURVEY(iota) {
  each([&] { ferry::iota(out); }, [](index_t i, int* to, auto) { to[i] = static_cast<int>(i); });
}
FERRY_SURVEY(transform) {
  each([&] { ferry::transform(out, in, [](int x) { return 3 * x; }); },
       [](index_t i, int* to, auto at) { to[i] = 3 * at[i]; });
}
FERRY_SURVEY(gather) {
  each([&] { ferry::gather(out, in, in); }, [](index_t i, int* to, auto at) { to[i] = at[at[i]]; });
}
FERRY_SURVEY(scatter) {
  each([&] { ferry::scatter(out, in, in); },
       [](index_t i, int* to, auto at) { to[at[i]] = at[i]; });
}
FERRY_SURVEY(scatter_plus) {
  serial(
      out, [&] { ferry::fill(out, 0), ferry::scatter(out, in, in, std::plus<>{}); },
      [&] {
        std::fill_n(to, n, 0);
        for (const int x : host) to[x] += x;
      });
}
FERRY_SURVEY(reverse) {
  beside_both(
      state, n, out, [&] { ferry::copy(out, in), ferry::reverse(out); },
      [&](bool threads) {
        loop(threads, n, [to = to, at = at](index_t i) { to[i] = at[i]; });
        loop(threads, n / 2, [to = to, n = n](index_t i) { std::swap(to[i], to[n - 1 - i]); });
      });
}

FERRY_SURVEY(sum) {
  summing([&] { return ferry::sum(in); }, std::identity{});
}
FERRY_SURVEY(count_if) {
  summing([&] { return ferry::count_if(in, is_odd); }, is_odd);
}
FERRY_SURVEY(any_of) {
  const auto is_zero = [](int x) { return x == 0; };
  summing([&] { return ferry::any_of(in, is_zero); }, is_zero);
}
FERRY_SURVEY(maximum) {
  serial(total, [&] { total = ferry::maximum(in); }, [&] { total = std::ranges::max(host); });
}
FERRY_SURVEY(exclusive_scan) {
  serial(
      out, [&] { ferry::exclusive_scan(out, in, 0, std::bit_xor<>{}); },
      [&] { std::exclusive_scan(at, at + n, to, 0, std::bit_xor<>{}); });
}
FERRY_SURVEY(copy_if) {
  serial(
      total, [&] { total = ferry::copy_if(in, is_odd).size(); },
      [&] { total = std::copy_if(at, at + n, to, is_odd) - to; });
}
FERRY_SURVEY(unique) {
  serial(
      total, [&] { total = ferry::unique(in).size(); },
      [&] { total = std::unique_copy(at, at + n, to) - to; });
}
FERRY_SURVEY(histogram) {
  ferry::transform(in, in, [](int x) { return x % 64; });
  serial(
      total, [&] { total = ferry::histogram(in, 64)[5]; },
      [&] {
        ints counts(64);
        for (index_t i = 0; i < n; ++i) ++counts.data()[at[i]];
        total = counts[5];
      });
}

// The standard sorts are slow enough that a tenth of the large input serves.
FERRY_SURVEY(sort) {
  const array some = in.slice(0, std::min<index_t>(n, 100'000));
  array keys = ferry::clone(some);
  serial(
      keys, [&] { ferry::copy(keys, some), ferry::sort(keys); },
      [&] { ferry::copy(keys, some), std::sort(keys.begin(), keys.end()); }, 20);
}
FERRY_SURVEY(argsort) {
  const array some = in.slice(0, std::min<index_t>(n, 100'000));
  serial(
      total, [&] { total = ferry::argsort(some)[9]; },
      [&] {
        std::vector<index_t> order(static_cast<std::size_t>(some.size()));
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, [&](index_t a, index_t b) { return at[a] < at[b]; });
        total = order[9];
      },
      20);
}
FERRY_SURVEY(sort_rows) {
  auto rows = ferry::wrap(cpu, to, n / 10, 10);
  beside_loops(
      state, 20 * n, out, [&] { ferry::copy(out, in), ferry::sort_rows(rows); }, n / 10,
      [to = to, at = at](index_t i) {
        std::sort(to + 10 * i, std::copy_n(at + 10 * i, 10, to + 10 * i));
      });
}
FERRY_SURVEY(lower_bound) {
  ferry::iota(out);
  const array wanted = in.slice(0, n / 10);
  beside_both(
      state, 5 * n, total, [&] { total = ferry::lower_bound(out, wanted)[9]; },
      [&](bool threads) {
        std::vector<index_t> found(static_cast<std::size_t>(n / 10));
        loop(threads, n / 10, [&, places = found.data()](index_t i) {
          places[i] = std::lower_bound(to, to + n, at[i]) - to;
        });
        total = found[9];
      });
}

FERRY_SURVEY(copy) {
  each([&] { ferry::copy(out, in); }, copied);
}
FERRY_SURVEY(full) {
  serial(
      total, [&] { total = ferry::full(cpu, 7, n)[9]; },
      [&] {
        ints made(static_cast<std::size_t>(n), 7);
        benchmark::DoNotOptimize(made.data());
        total = made[9];
      });
}

// Races a call that makes a new copy of `in` against copying a vector.
void copying(inputs& x, const std::function<int()>& ours) {
  x.serial(
      x.total, [&] { x.total = ours(); },
      [&] {
        ints made = x.host;
        benchmark::DoNotOptimize(made.data());
        x.total = made[9];
      });
}
FERRY_SURVEY(clone) {
  copying(*this, [&] { return ferry::clone(in)[9]; });
}
FERRY_SURVEY(adapt) {
  copying(*this, [&] { return ferry::adapt(cpu, host)[9]; });
}
FERRY_SURVEY(to_host) {
  copying(*this, [&] { return ferry::to_host(in)[9]; });
}
FERRY_SURVEY(to_columns) {
  const auto pairs = ferry::full(cpu, Pair{1, 2}, n);
  beside_both(
      state, n, total, [&] { total = ferry::get<"second">(ferry::to_columns(pairs))[9]; },
      [&](bool threads) {
        const auto first = std::make_unique_for_overwrite<int[]>(host.size());
        const auto second = std::make_unique_for_overwrite<int[]>(host.size());
        loop(threads, n, [a = first.get(), b = second.get(), from = pairs.data()](index_t i) {
          a[i] = from[i].first, b[i] = from[i].second;
        });
        total = second[9];
      });
}

FERRY_KERNEL(assign, index_t i, auto& out, const auto& in) { out[i] = in[i]; }
FERRY_SURVEY(between) {
  each([&] { ferry::launch(assign, ferry::between(0, n), out, in); }, copied);
}
FERRY_SURVEY(dynamic) {
  each([&] { ferry::launch(assign, ferry::with_settings(n, {.dynamic = true}), out, in); }, copied);
}

FERRY_KERNEL(assign_in_groups, auto& group, auto& out, const auto& in) {
  ferry::for_each_item(group, [&](auto item) {
    if (item.in_range) out[item.global] = in[item.global];
  });
}
FERRY_SURVEY(groups) {
  each([&] { ferry::launch(assign_in_groups, ferry::groups(n, 256), out, in); }, copied);
}

FERRY_KERNEL(find_zero, index_t i, const auto& in, auto& found) {
  if (in[i] == 0) ferry::atomic_add(found, 1);
}
FERRY_SURVEY(inout) {
  const auto by_hand = [&](bool threads) {
    total = 0;
#pragma omp parallel for if (threads)
    for (index_t i = 0; i < n; ++i) {
      if (at[i] == 0) ++std::atomic_ref(total);
    }
  };
  beside_both(
      state, n, total, [&] { total = 0, ferry::launch(find_zero, n, in, ferry::inout(total)); },
      by_hand);
}

FERRY_KERNEL(tally, index_t i, const auto& in, auto& bins) {
  ferry::atomic_add(bins[in[i] & 63], 1);
}
FERRY_SURVEY(summed) {
  ints bins(64);
  const auto by_hand = [&](bool threads) {
    int counts[64] = {};
    if (threads) {
#pragma omp parallel for reduction(+ : counts)
      for (index_t i = 0; i < n; ++i) ++counts[at[i] & 63];
    } else {
      for (const int x : host) ++counts[x & 63];
    }
    std::ranges::copy(counts, bins.begin());
  };
  beside_both(
      state, n, bins,
      [&] { std::ranges::fill(bins, 0), ferry::launch(tally, n, in, ferry::summed(bins)); },
      by_hand);
}

}  // namespace
}  // namespace ferry_benchmark
