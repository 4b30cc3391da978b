// The algorithms, and the kinds of launch, each on a small and a large input.
//
// The peer of the sums along rows may reorder each row, and the peer of scatter has one thread.
#include "survey.hpp"

namespace ferry_benchmark {

namespace {

constexpr auto is_odd = [](int x) { return x % 2 != 0; };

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
FERRY_SURVEY(transform_two) {
  each([&] { ferry::transform(out, in, host, std::plus<>{}); },
       [other = host.data()](index_t i, int* to, auto at) { to[i] = at[i] + other[i]; });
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
FERRY_SURVEY(scatter_larger) {
  const auto larger = [](int a, int b) { return a < b ? b : a; };
  serial(
      out, [&] { ferry::scatter(out, in, in, larger); },
      [&] {
        for (const int x : host) to[x] = larger(to[x], x);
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
FERRY_SURVEY(argmax) {
  serial(
      total, [&] { total = ferry::argmax(in); },
      [&] { total = std::max_element(at, at + n) - at; });
}
FERRY_SURVEY(sum_into) {
  ferry::box result{cpu, index_t{0}};
  summing([&] { return ferry::sum(ferry::into(result), in), ferry::to_host(result); },
          std::identity{});
}
// The peer may reorder a row. g++ vectorises it badly if it is inlined into a parallel loop.
template <class T>
[[gnu::noinline]] void sum_ten_rows(T* sums, const T* values) {
  for (index_t i = 0; i < 10; ++i) {
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (index_t k = 100 * i; k < 100 * i + 100; ++k) sum += values[k];
    sums[i] = sum;
  }
}

template <class T>
void summing_rows(inputs& x) {
  std::vector<T> values(x.host.size());
  std::ranges::transform(x.host, values.begin(), [](int v) { return static_cast<T>(v % 64); });
  const auto rows = ferry::wrap(cpu, values.data(), x.n / 100, 100);
  T ninth = 0;
  beside_both(
      x.state, x.n, ninth, [&] { ninth = ferry::reduce(rows, ferry::axis{1}, T{})[9]; },
      [&](bool threads) {
        std::vector<T> sums(values.size() / 100);
        loop(threads, x.n / 1000, [to = sums.data(), at = values.data()](index_t i) {
          sum_ten_rows(to + 10 * i, at + 1000 * i);
        });
        ninth = sums[9];
      });
}
FERRY_SURVEY(reduce_rows) { summing_rows<int>(*this); }
FERRY_SURVEY(reduce_rows_of_floats) { summing_rows<float>(*this); }
FERRY_SURVEY(inclusive_scan) {
  serial(
      out, [&] { ferry::inclusive_scan(out, in, std::bit_xor<>{}); },
      [&] { std::inclusive_scan(at, at + n, to, std::bit_xor<>{}); });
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
FERRY_SURVEY(reduce_by_key) {
  ints keys = host;
  ints firsts = host;
  std::transform_inclusive_scan(
      at, at + n, keys.begin(), std::plus<>{}, [](int x) { return x % 10 == 0 ? 1 : 0; }, 0);
  serial(
      total, [&] { total = ferry::reduce_by_key(keys, in).values[9]; },
      [&, key = keys.data()] {
        for (index_t i = 0, run = 0; i < n; ++run) {
          const int first = firsts.data()[run] = key[i];
          int sum = 0;
          for (; i < n && key[i] == first; ++i) sum += at[i];
          to[run] = sum;
        }
        total = to[9];
      });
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
FERRY_SURVEY(sort_by_key) {
  const array some = in.slice(0, std::min<index_t>(n, 100'000));
  array keys = ferry::clone(some);
  array values = ferry::clone(some);
  serial(
      total,
      [&] {
        ferry::copy(keys, some), ferry::iota(values), ferry::sort_by_key(keys, values);
        total = values[9];
      },
      [&] {
        std::vector<std::pair<int, int>> pairs;
        pairs.reserve(static_cast<std::size_t>(some.size()));
        for (int i = 0; i < some.size(); ++i) pairs.emplace_back(at[i], i);
        std::ranges::sort(pairs);
        total = pairs[9].second;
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

FERRY_KERNEL(sum_in_groups, auto& group, auto& out, const auto& in) {
  const auto term = [&](index_t k) { return in[100 * group.index() + k]; };
  const int sum = ferry::reduce_over(group, 100, 0, std::plus<>{}, term);
  ferry::once(group, [&] { out[group.index()] = sum; });
}
FERRY_SURVEY(one_group_each) {
  beside_loops(
      state, n, out, [&] { ferry::launch(sum_in_groups, ferry::one_group_each(n / 100), out, in); },
      n / 100,
      [to = to, at = at](index_t i) {
        to[i] = std::accumulate(at + 100 * i, at + 100 * i + 100, 0);
      });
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
