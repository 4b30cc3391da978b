// Counting elements by bin.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ferry/algorithms/elementwise.hpp>
#include <ferry/kernel/atomics.hpp>
#include <limits>
#include <type_traits>
#include <vector>

namespace ferry {
namespace detail {

// This functor and the next two return a value's bin, or -1 if it lies in none.
struct bin_is_value {
  index_t bins;

  template <class T>
  FERRY_FN index_t operator()(T value) const {
    const auto bin = static_cast<index_t>(value);
    return bin >= 0 && bin < bins ? bin : -1;
  }
};

template <class Bound>
struct even_bins {
  // Unsigned, because the distance between two integers may not fit their type.
  using span = std::conditional_t<std::is_integral_v<Bound>, std::uint64_t, Bound>;
  index_t bins;
  Bound low;
  Bound high;

  FERRY_FN span from_low(Bound value) const {
    return static_cast<span>(value) - static_cast<span>(low);
  }

  template <class T>
  FERRY_FN index_t operator()(T given) const {
    const auto value = static_cast<Bound>(given);
    if (!(value >= low && value < high)) return -1;
    return at_most(static_cast<index_t>(from_low(value) * static_cast<span>(bins) / from_low(high)),
                   bins - 1);
  }
};

// Arithmetic on floating-point samples can be a bin out, so near an edge the edges decide.
template <class Bound>
struct bins_by_edge {
  index_t bins;
  Bound low;
  Bound high;
  const Bound* edges;  // bins + 1
  Bound scale;
  Bound top;     // the last edge that `guess` looks at
  Bound margin;  // no edge's place is further than this from its number

  bins_by_edge(const std::vector<Bound>& known, const Bound* sent)
      : bins(std::ssize(known) - 1),
        low(known.front()),
        high(known.back()),
        edges(sent),
        scale(low < high ? static_cast<Bound>(bins) / (high - low) : 0),
        top(static_cast<Bound>(at_most(bins, 1 << 22))),
        margin(0) {
    for (std::size_t k = 0; k <= static_cast<std::size_t>(top); ++k) {
      const Bound error = std::abs(place_of(known[k]) - static_cast<Bound>(k));
      margin = error < 1 ? std::max(margin, error) : 1;
    }
    // This covers the rounding in `guess`, where a kernel may also fuse a product and a sum.
    margin += 4 * (top + 1) * std::numeric_limits<Bound>::epsilon();
  }

  FERRY_FN Bound place_of(Bound value) const { return (value - low) * scale; }

  // Returns the bin, or -1 if it is in doubt. A larger sample never has a smaller place, so one
  // whose place is beyond the margins lies between the edges.
  template <class T>
  FERRY_FN std::int32_t guess(T given) const {
    Bound place = place_of(static_cast<Bound>(given));
    place = place > margin / 2 ? place : margin / 2;
    place = place < top ? place : top;
    // These count from 1, as a conversion would round -0.5 up.
    const auto least = static_cast<std::int32_t>(place + (1 - margin));
    const auto most = static_cast<std::int32_t>(place + (1 + margin));
    return least == most ? least - 1 : -1;
  }

  template <class T>
  FERRY_FN index_t operator()(T given) const {
    index_t bin = guess(given);
    if (bin >= 0) return bin;
    bin = even_bins<Bound>{bins, low, high}(given);
    if (bin < 0) return bin;
    while (static_cast<Bound>(given) < edges[bin]) --bin;
    while (static_cast<Bound>(given) >= edges[bin + 1]) ++bin;
    return bin;
  }
};

// Each edge is rounded to the nearest Sample, so that the sample 0.7F lies on the edge 0.7.
template <class Sample, class Bound>
std::vector<Bound> edges_of(const even_bins<Bound>& even) {
  std::vector<Bound> edges(static_cast<std::size_t>(even.bins) + 1, even.high);
  const long double width = static_cast<long double>(even.high) - even.low;
  for (index_t k = 0; k < even.bins; ++k) {
    edges[static_cast<std::size_t>(k)] = static_cast<Bound>(even.low + width * k / even.bins);
  }
  if constexpr (std::is_floating_point_v<Sample>) {
    constexpr Bound most = std::numeric_limits<Sample>::max();
    for (Bound& edge : edges)
      edge = -most <= edge && edge <= most ? static_cast<Sample>(edge) : edge;
  }
  return edges;
}

// The counters of the three jobs below have 32 bits, which every GPU adds atomically.
template <class Rows, class Bin>
struct counting {
  Rows rows;
  Bin bin_of;
  index_t first;
  index_t last;
  index_t tables;  // how many copies of the bins `counts` has; a power of two on a GPU
  std::uint32_t* counts;

  FERRY_FN index_t bin_at(index_t i) const { return bin_of(row_at(rows, i)); }
};

// On the CPU each item has a table of its own.
template <class Rows, class Bin>
struct count_in_loop : counting<Rows, Bin> {
  // Two threads' tables never share a cache line.
  static constexpr index_t padding = 16;

  FERRY_DETAIL_LOOP_INLINE void operator()(index_t item) const {
    constexpr index_t batch = 64;
    const index_t share = ceil_div(this->last - this->first, this->tables);
    const index_t end = at_most(this->first + (item + 1) * share, this->last);
    std::uint32_t* const table = this->counts + item * (this->bin_of.bins + padding);
    const auto count = [&](index_t i) {
      if (const index_t bin = this->bin_at(i); bin >= 0) ++table[bin];
    };
    index_t i = this->first + item * share;
    if constexpr (is_instance<Bin, bins_by_edge>) {
      // The guesses have a loop of their own, which vectorises.
      for (std::int32_t guesses[batch]; i + batch <= end; i += batch) {
        if constexpr (is_view<Rows>) {
          for (index_t k = 0; k < batch; k += 8) prefetch_ahead(this->rows.data() + i + k);
        }
        FERRY_DETAIL_ITEM_LOOP
        for (index_t k = 0; k < batch; ++k)
          guesses[k] = this->bin_of.guess(row_at(this->rows, i + k));
        FERRY_DETAIL_UNROLL(4)
        for (index_t k = 0; k < batch; ++k) {
          if (guesses[k] >= 0) [[likely]] {
            ++table[guesses[k]];
          } else {
            count(i + k);
          }
        }
      }
    }
    for (; i < end; ++i) count(i);
  }
};

// With many bins a GPU's items add to tables in its memory, and seldom want the same counter.
template <class Rows, class Bin>
struct count_by_item : counting<Rows, Bin> {
  FERRY_FN void operator()(index_t item) const {
    const index_t bin = this->bin_at(this->first + item);
    const index_t table = item / tile_items & (this->tables - 1);
    if (bin >= 0) atomic_add(this->counts[table * this->bin_of.bins + bin], 1);
  }
};

inline constexpr index_t local_counters = assured_local_bytes / 4;

// With few bins a group counts in local memory, and adds each bin to the one table at the end.
template <class Rows, class Bin>
struct count_in_group : counting<Rows, Bin> {
  index_t share;   // elements for each group
  index_t copies;  // of each bin, side by side, for neighbouring items; a power of two

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    auto* const local = reinterpret_cast<std::uint32_t*>(group.local_memory());
    const auto counter = [&](index_t bin, index_t copy) -> std::uint32_t& {
      return local[static_cast<unsigned>(bin * copies + (copy & (copies - 1)))];
    };
    side_by_side(group, 0, this->bin_of.bins * copies, [&](index_t k) { local[k] = 0; });
    const index_t start = this->first + group.index() * share;
    side_by_side(group, start, at_most(start + share, this->last), [&](index_t i) {
      if (const index_t bin = this->bin_at(i); bin >= 0) atomic_add(counter(bin, i), 1);
    });
    side_by_side(group, 0, this->bin_of.bins, [&](index_t bin) {
      std::uint32_t total = 0;
      for (index_t copy = 0; copy < copies; ++copy) total += counter(bin, bin + copy);
      if (total > 0) atomic_add(this->counts[bin], total);
    });
  }
};

template <class Backend, class Rows, class Bin>
void run_counting(const Backend& backend, const counting<Rows, Bin>& work) {
  const index_t count = work.last - work.first;
  if constexpr (!is_gpu<Backend>) {
    run_each(backend, work.tables, count_in_loop<Rows, Bin>{work}, settings_for(count));
  } else if (work.bin_of.bins > local_counters) {
    run_each(backend, count, count_by_item<Rows, Bin>{work});
  } else if (count > 0) {
    index_t copies = 32;
    while (copies * work.bin_of.bins > local_counters) copies /= 2;
    const index_t share = ceil_div(count, 2048 * local_counters) * local_counters;
    run_tiles_of_items(backend, ceil_div(count, share),
                       count_in_group<Rows, Bin>{work, share, copies},
                       static_cast<std::size_t>(4 * copies * work.bin_of.bins));
  }
}

struct add_tables {
  const std::uint32_t* counts;
  index_t tables;
  index_t stride;
  index_t* totals;
  bool is_first;

  FERRY_FN void operator()(index_t bin) const {
    index_t total = is_first ? 0 : totals[bin];
    for (index_t table = 0; table < tables; ++table) total += counts[table * stride + bin];
    totals[bin] = total;
  }
};

// The checked back end detects a read of unset memory by changing that memory and comparing the
// results. The counts may come out the same, so the samples are also copied, which shows it.
template <class Out, class In>
struct copy_samples : copy_rows<Out, In> {
  static constexpr std::string_view ferry_name() { return "histogram"; }
};

template <class Backend, class Rows, class Bin>
void count_rows(const Backend& backend, const Rows& rows, const Bin& bin_of, index_t* totals) {
  if constexpr (access_of<Backend>::checks) {
    const scratch<row_t<Rows>, Backend> samples(backend, rows.size());
    using copy = copy_samples<view_on<row_t<Rows>, Backend>, Rows>;
    run_each(backend, rows.size(), copy{{{samples.data(), rows.size()}, rows}});
  }
  const index_t stride = bin_of.bins + (is_gpu<Backend> ? 0 : count_in_loop<Rows, Bin>::padding);
  index_t tables = !is_gpu<Backend> ? thread_limit() : bin_of.bins > local_counters ? 256 : 1;
  // With more counters than elements, clearing and adding them would be most of the work.
  while (tables > 1 && tables > rows.size() / stride) tables /= 2;
  const scratch<std::uint32_t, Backend> counts(backend, tables * stride);
  constexpr index_t round = UINT32_MAX;
  for (index_t first = 0; first == 0 || first < rows.size(); first += round) {
    const index_t last = at_most(first + round, rows.size());
    run_each(backend, tables * stride, store_value<std::uint32_t>{counts.data(), 0});
    run_counting(backend, counting<Rows, Bin>{rows, bin_of, first, last, tables, counts.data()});
    run_each(backend, bin_of.bins, add_tables{counts.data(), tables, stride, totals, first == 0});
  }
}

template <class In, class Bin>
auto count_by_bin(const In& in, const Bin& bin_of) {
  const auto call = context_of(in);
  const auto rows = call.input(in);
  auto totals = allocate<index_t>(call.backend, bin_of.bins);
  index_t* const out = totals.data();
  with_typed(call.backend,
             [&rows, &bin_of, out](const auto& on) { count_rows(on, rows, bin_of, out); });
  return totals;
}

inline void check_bins(index_t bins) {
  if (bins < 1) throw shape_mismatch("histogram: " + std::to_string(bins) + " bins are too few");
}

}  // namespace detail

/// A new array of how often each integer in `[0, bins)` occurs. Other values are not counted.
/// Throws `shape_mismatch` for fewer than one bin.
template <detail::rows In>
[[nodiscard]] auto histogram(const In& in, index_t bins) {
  using value = typename In::value_type;
  static_assert(
      std::is_integral_v<value> || std::is_enum_v<value>,
      "ferry: a histogram of floating-point values needs bounds: histogram(a, bins, low, high).");
  detail::check_bins(bins);
  return detail::count_by_bin(in, detail::bin_is_value{bins});
}

/// The same for bins of equal width over `[low, high)`, in the common type of elements and bounds.
/// A sample on an edge counts in the bin that starts there.
/// Throws `shape_mismatch` unless `low < high`, and their distance times `bins` fits that type.
template <detail::rows In, class Low, class High>
[[nodiscard]] auto histogram(const In& in, index_t bins, Low low, High high) {
  using value = typename In::value_type;
  using common = std::common_type_t<value, Low, High>;
  // Widened, so that a negative bound stays below unsigned elements.
  using bound =
      std::conditional_t<std::is_integral_v<common> && sizeof(common) < 8, index_t, common>;
  using even = detail::even_bins<bound>;
  using span = typename even::span;
  detail::check_bins(bins);
  const even bin_of{bins, static_cast<bound>(low), static_cast<bound>(high)};
  if (!(bin_of.low < bin_of.high) ||
      !(bin_of.from_low(bin_of.high) <=
        std::numeric_limits<span>::max() / static_cast<span>(bins))) {
    throw shape_mismatch("histogram: [" + std::to_string(low) + ", " + std::to_string(high) +
                         ") cannot be cut into " + std::to_string(bins) + " bins");
  }
  if constexpr (std::is_integral_v<bound>) {
    return detail::count_by_bin(in, bin_of);
  } else {
    const std::vector<bound> known = detail::edges_of<value>(bin_of);
    const auto backend = detail::context_of(in).backend;
    using place = std::remove_const_t<decltype(backend)>;
    const detail::scratch<bound, place> edges(backend, bins + 1);
    detail::driver<place>{backend}.upload(edges.data(), known.data(), known.size() * sizeof(bound));
    return detail::count_by_bin(in, detail::bins_by_edge<bound>(known, edges.data()));
  }
}

}  // namespace ferry
