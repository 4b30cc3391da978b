// The calls that make, move or change data, each on a small and a large input.
//
// The hash map is new for each run and gets a tenth as many keys as there are elements. The class
// and the struct have two vectors each, and resize takes a field to nothing and back.
#include <unordered_map>

#include "survey.hpp"

namespace ferry_benchmark {

struct Pair {
  int first, second;
};
FERRY_STRUCT(Pair, first, second);

struct Signal {
  ints values, weights;
  int gain;
};
FERRY_STRUCT(Signal, values, weights, gain);

class Counter {
 public:
  FERRY_FN void scale(int i) { scaled.data()[i] = 3 * values.data()[i]; }
  FERRY_FN int ninth() const { return scaled[9]; }

  ints values, scaled;
  FERRY_MEMBERS(Counter, values, scaled);
};

namespace {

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

FERRY_SURVEY(to_rows) {
  const auto columns = ferry::make_soa<Pair>(in, in);
  beside_both(
      state, n, total, [&] { total = ferry::to_rows(columns)[9].second; },
      [&](bool threads) {
        const auto pairs = std::make_unique_for_overwrite<Pair[]>(host.size());
        loop(threads, n, [made = pairs.get(), at = at](index_t i) { made[i] = {at[i], at[i]}; });
        total = pairs[9].second;
      });
}
FERRY_SURVEY(resize) {
  copying(*this, [&] {
    array longer = in;
    ferry::resize(longer, n + 1);
    return longer[9];
  });
}
FERRY_SURVEY(precision) {
  const std::vector<double> wide(at, at + n);
  serial(
      total, [&] { total = static_cast<index_t>(ferry::adapt(ferry::precision<float>, wide)[9]); },
      [&] {
        floats made(wide.begin(), wide.end());
        benchmark::DoNotOptimize(made.data());
        total = static_cast<index_t>(made[9]);
      });
}
FERRY_SURVEY(copy_back) {
  each([&] { ferry::copy(std::span(to, host.size()), in); }, copied);
}
FERRY_SURVEY(copy_column) {
  const auto table = ferry::wrap(cpu, at, n / 4, 4);
  const array column = out.slice(0, n / 4);
  beside_loops(
      state, n, out, [&] { ferry::copy(array(column), table.column(1)); }, n / 4,
      [to = to, at = at](index_t i) { to[i] = at[4 * i + 1]; });
}

// Races a call that makes a new Signal or Counter against copying one.
void copying_two(inputs& x, const std::function<int()>& ours) {
  const Signal signal{x.host, x.host, 2};
  x.serial(
      x.total, [&] { x.total = ours(); },
      [&] {
        Signal made = signal;
        benchmark::DoNotOptimize(made);
        x.total = made.values[9];
      });
}
FERRY_SURVEY(adapt_struct) {
  const Signal signal{host, host, 2};
  copying_two(*this, [&] { return ferry::adapt(cpu, signal).values[9]; });
}
FERRY_SURVEY(clone_struct) {
  const auto sent = ferry::adapt(cpu, Signal{host, host, 2});
  copying_two(*this, [&] { return ferry::clone(sent).values[9]; });
}
FERRY_SURVEY(struct_to_host) {
  const auto sent = ferry::adapt(cpu, Signal{host, host, 2});
  copying_two(*this, [&] { return ferry::to_host(sent).values[9]; });
}
FERRY_SURVEY(copy_struct) {
  Signal signal{host, host, 2};
  const Signal other = signal;
  const auto sent = ferry::adapt(cpu, other);
  serial(signal.values, [&] { ferry::copy(signal, sent); }, [&] { signal = other; });
}
FERRY_SURVEY(modify) {
  const Signal signal{host, host, 2};
  copying_two(*this, [&] { return ferry::modify<"gain">(signal, std::negate<>{}).values[9]; });
}

// Races call(sent, host) against by_hand(host, a copy). Both return `ninth()`.
void on_object(inputs& x, const auto& call, const auto& by_hand) {
  Counter counter{x.host, x.host};
  const Counter other = counter;
  auto sent = ferry::adapt(cpu, counter);
  x.serial(
      x.total, [&] { x.total = call(sent, counter); }, [&] { x.total = by_hand(counter, other); });
}
constexpr auto ninth = [](const auto& sent) {
  return ferry::call(ferry::method<&Counter::ninth>, sent);
};
constexpr auto assign_scaled = [](Counter& to, const Counter& from) {
  return (to.scaled = from.scaled)[9];
};

FERRY_SURVEY(adapt_class) {
  const Counter counter{host, host};
  copying_two(*this, [&] { return ninth(ferry::adapt(cpu, counter)); });
}
FERRY_SURVEY(copy_class) {
  on_object(
      *this, [](auto& sent, Counter& own) { return ferry::copy(own, sent), own.ninth(); },
      [](Counter& own, const Counter& other) { return (own = other).ninth(); });
}
FERRY_SURVEY(select) {
  on_object(
      *this,
      [](auto& sent, Counter& own) {
        return ferry::copy(own, ferry::select<"scaled">(sent)), own.ninth();
      },
      assign_scaled);
}
FERRY_SURVEY(resend) {
  on_object(
      *this,
      [](auto& sent, Counter& own) { return ferry::resend<"scaled">(sent, own), own.ninth(); },
      assign_scaled);
}
FERRY_SURVEY(resize_field) {
  on_object(
      *this,
      [&](auto& sent, Counter& own) {
        return ferry::resize<"values">(sent, 0), ferry::resize<"values">(sent, n), own.ninth();
      },
      [&](Counter& own, const Counter&) { return own.values = ints(host.size()), own.ninth(); });
}
FERRY_SURVEY(call) {
  on_object(
      *this, [](auto& sent, Counter&) { return ninth(sent); },
      [](Counter& own, const Counter&) { return own.ninth(); });
}
FERRY_SURVEY(method) {
  Counter counter{host, host};
  auto sent = ferry::adapt(cpu, counter);
  beside_both(
      state, n, total,
      [&] { ferry::launch(ferry::method<&Counter::scale>, n, sent), total = ninth(sent); },
      [&](bool threads) {
        loop(threads, n, [&counter](index_t i) { counter.scale(static_cast<int>(i)); });
        total = counter.ninth();
      });
}

FERRY_KERNEL(keep_odd, index_t i, const auto& in, auto& kept) {
  if (in[i] % 2 != 0) kept.push_back(in[i]);
}
FERRY_SURVEY(list) {
  auto kept = ferry::make_list<int>(cpu, n);
  ints own;
  serial(
      total, [&] { kept.clear(), ferry::launch(keep_odd, n, in, kept), total = kept.size(); },
      [&] {
        own.clear();
        for (index_t i = 0; i < n; ++i) keep_odd(i, at, own);
        total = std::ssize(own);
      });
}

FERRY_KERNEL(enter, index_t i, const auto& in, auto& map) { map.insert(in[i], 1); }
FERRY_SURVEY(hash_map) {
  const index_t count = n / 10;
  serial(
      total,
      [&] {
        auto map = ferry::make_hash_map<int, int>(cpu, count);
        ferry::launch(enter, count, in, map);
        total = std::ssize(ferry::to_host(map));
      },
      [&] {
        std::unordered_map<int, int> map(static_cast<std::size_t>(count));
        for (index_t i = 0; i < count; ++i) map.emplace(at[i], 1);
        total = std::ssize(map);
      },
      5);
}

}  // namespace
}  // namespace ferry_benchmark
