// Counting elements by bin.
#pragma once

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

// Arithmetic on floating-point samples can be a bin out, so the edges decide.
template <class Bound>
struct bins_by_edge {
  index_t bins;
  Bound low;
  Bound high;
  const Bound* edges;  // bins + 1

  template <class T>
  FERRY_FN index_t operator()(T given) const {
    index_t bin = even_bins<Bound>{bins, low, high}(given);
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

// Counts into one of several tables, so that items seldom want the same counter. The counters have
// 32 bits, which every GPU adds atomically.
template <class Rows, class Bin, bool Atomic>
struct count_into_tables {
  Rows rows;
  Bin bin_of;
  index_t first;
  index_t last;
  index_t tables;  // a power of two if Atomic
  std::uint32_t* counts;

  FERRY_FN void operator()(index_t item) const {
    if constexpr (Atomic) {
      const index_t bin = bin_of(row_at(rows, first + item));
      if (bin >= 0) atomic_add(counts[(item / tile_items & (tables - 1)) * bin_of.bins + bin], 1);
    } else {
      const index_t share = ceil_div(last - first, tables);
      const index_t end = at_most(first + (item + 1) * share, last);
      for (index_t i = first + item * share; i < end; ++i) {
        const index_t bin = bin_of(row_at(rows, i));
        if (bin >= 0) ++counts[item * padded(bin_of.bins) + bin];
      }
    }
  }

  // Two threads' tables never share a cache line.
  FERRY_FN static index_t padded(index_t bins) { return Atomic ? bins : bins + 16; }
};

struct add_tables {
  const std::uint32_t* counts;
  index_t tables;
  index_t stride;
  index_t* totals;

  FERRY_FN void operator()(index_t bin) const {
    for (index_t table = 0; table < tables; ++table) totals[bin] += counts[table * stride + bin];
  }
};

// The checked back end detects a read of unset memory by changing that memory and comparing the
// results. The counts may come out the same, so the samples are also copied, which shows it.
template <class Out, class In>
struct copy_samples : copy_rows<Out, In> {
  static constexpr std::string_view ferry_name() { return "histogram"; }
};

template <class In, class Bin>
auto count_by_bin(const In& in, const Bin& bin_of) {
  const auto call = context_of(in);
  auto rows = call.input(in);
  using backend = decltype(call.backend);
  using counter = count_into_tables<decltype(rows), Bin, is_gpu<backend>>;
  if constexpr (access_of<backend>::checks) {
    const scratch<row_t<decltype(rows)>, backend> samples(call.backend, rows.size());
    using copy = copy_samples<view_on<row_t<decltype(rows)>, backend>, decltype(rows)>;
    run_each(call.backend, rows.size(), copy{{{samples.data(), rows.size()}, rows}});
  }
  auto totals = zeros<index_t>(call.backend, bin_of.bins);
  const index_t stride = counter::padded(bin_of.bins);
  // With more counters than elements, clearing and adding them would be most of the work.
  const index_t affordable = rows.size() / stride;
  index_t tables = is_gpu<backend> ? 256 : thread_limit();
  while (tables > 1 && tables > affordable) tables /= 2;
  const scratch<std::uint32_t, backend> counts(call.backend, tables * stride);
  constexpr index_t round = UINT32_MAX;
  for (index_t first = 0; first < rows.size(); first += round) {
    const index_t last = at_most(first + round, rows.size());
    using flat = view_on<std::uint32_t, backend>;
    run_each(call.backend, tables * stride, fill_rows<flat>{{counts.data(), tables * stride}, 0});
    run_each(call.backend, is_gpu<backend> ? last - first : tables,
             counter{rows, bin_of, first, last, tables, counts.data()});
    run_each(call.backend, bin_of.bins, add_tables{counts.data(), tables, stride, totals.data()});
  }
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
    const auto edges = ferry::adapt(detail::context_of(in).backend, known);
    return detail::count_by_bin(
        in, detail::bins_by_edge<bound>{bins, known.front(), known.back(), edges.data()});
  }
}

}  // namespace ferry
