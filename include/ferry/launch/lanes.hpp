// lanes: a range whose kernel takes several neighbouring items at once.
#pragma once

#include <ferry/core/simd/lane_loops.hpp>
#include <ferry/kernel/lanes/arithmetic.hpp>
#include <ferry/launch/launch.hpp>

namespace ferry {
namespace detail {

template <class Range>
struct lane_range {
  Range inner;
};

template <class Range>
auto checked_range(std::string_view kernel, const lane_range<Range>& given)
    -> lane_range<decltype(checked_range(kernel, given.inner))> {
  return {checked_range(kernel, given.inner)};
}

template <class Range>
index_t item_count(const lane_range<Range>& items) {
  return item_count(items.inner);
}

// The kernel's first argument, for `count` items from an ordinary position on.
template <class Pack>
FERRY_DETAIL_LANE_FN simd::items<Pack> pack_at(index_t first, int count) {
  return {first, count};
}
template <class Pack, int N>
FERRY_DETAIL_LANE_FN simd::item_coords<N, Pack> pack_at(const coord<N>& first, int count) {
  return {first, count};
}

template <class Range>
auto position_in(const lane_range<Range>& items)
    -> decltype(pack_at<simd::one_lane>(position_in(items.inner), 1));

template <class Value>
FERRY_DETAIL_LANE_FN auto value_in_lane(const Value& value, [[maybe_unused]] int lane) {
  if constexpr (simd::lane_mask<Value>) {
    return value.part[lane];
  } else if constexpr (simd::on_lanes<Value>) {
    return simd::common_t<Value>(value).part[lane];
  } else {
    static_assert(simd::plain<Value>, "ferry: a kernel on lanes returns numbers or a mask.");
    return value;
  }
}

struct place_in_pack {
  int lane = 0;
  int count = 1;
};

// Gives each item a pack of its own, on every back end but the CPU. With `Returns`, an item gives
// its kernel's value.
template <class Job, bool Returns>
struct job_on_one_lane : Job {
  // The checked back end sets `next_place` to make the next item part of a larger pack. The first
  // item of that pack then runs the kernel for all.
  static constexpr int pack_width = simd::checked_pack::width;
  static place_in_pack& next_place() {
    static thread_local place_in_pack place;
    return place;
  }

  template <class Position>
  auto on_host(const Position& position) const {
    const place_in_pack place = std::exchange(next_place(), {});
    simd::lanes_in_checked_pack = place.count;
    const auto pack = pack_at<simd::checked_pack>(position, place.count);
    if constexpr (Returns) {
      static thread_local std::remove_cvref_t<decltype(Job::on_host(pack))> values;
      if (place.lane == 0) values = Job::on_host(pack);
      return value_in_lane(values, place.lane);
    } else if (place.lane == 0) {
      Job::on_host(pack);
    }
  }
  template <class Position>
  FERRY_DETAIL_DEVICE_FN auto operator()(const Position& position) const {
    if constexpr (Returns) {
      return value_in_lane(Job::operator()(pack_at<simd::one_lane>(position, 1)), 0);
    } else {
      Job::operator()(pack_at<simd::one_lane>(position, 1));
    }
  }
};

template <class Number>
struct number_check {
  template <class T>
  static constexpr bool enters = true;

  template <class T, class... Path>
  static constexpr auto violations() {
    return violation_if<std::is_same_v<T, Number>, number_check, T, Path...>{};
  }
};

template <class Number, class Kernel, class Indices, class... Bound>
constexpr bool receives(const job<Kernel, Indices, Bound...>* /*job*/) {
  return ((violations_in<number_check<Number>,
                         std::remove_cvref_t<decltype(std::declval<const Bound&>().get(0))>>::size >
           0) ||
          ...);
}

// A value has two registers, so that the processor has two chains of operations to interleave.
// More would spill. Those are registers of doubles if the arguments hold doubles and no floats.
template <class Job, class Vectors>
constexpr auto pack_for() {
  constexpr const Job* job = nullptr;
  constexpr std::size_t size = receives<double>(job) && !receives<float>(job) ? 8 : 4;
  return simd::pack<Vectors, Vectors::bytes == 0 ? 1 : 2 * Vectors::bytes / size>{};
}

// The items of any range as rows, which are cut into blocks of one length. With `Scalar`, an item's
// position is an index_t.
template <int N, bool Scalar>
struct row_blocks {
  range<N> items;
  coord<N> origin;
  index_t length;

  range<N> grid() const {
    extents<N> shape = items.extents();
    shape.back() = ceil_div(shape.back(), length);
    return range<N>(shape);
  }

  // The number of items in the block at this place of the grid, and its first item.
  FERRY_DETAIL_LANE_FN index_t size_at(const coord<N>& block) const {
    const index_t rest = items.extent(N - 1) - block[N - 1] * length;
    return rest < length ? rest : length;
  }
  FERRY_DETAIL_LANE_FN auto item_at(coord<N> block) const {
    block[N - 1] *= length;
    for (int d = 0; d < N; ++d) block[d] += origin[d];
    if constexpr (Scalar) {
      return block[0];
    } else {
      return block;
    }
  }
};

inline row_blocks<1, true> blocks_of(index_t count, index_t length) { return {count, {}, length}; }
template <int N>
row_blocks<N, false> blocks_of(const range<N>& items, index_t length) {
  return {items, {}, length};
}
template <class Range, int N>
auto blocks_of(const shifted_range<Range, N>& part, index_t length) {
  auto blocks = blocks_of(part.items, length);
  blocks.origin = part.first;
  return blocks;
}

// Runs the packs from `first` to `last`, in row-major order. Unless Value is void, it writes what
// the kernel returns to `values`.
template <class Job, class Blocks, class Value = void>
struct pack_loop {
  const Job& shared_job;
  Blocks shared_packs;
  index_t first;
  index_t last;
  Value* values = nullptr;

  template <class Vectors>
  FERRY_DETAIL_LOOP_INLINE void operator()(Vectors /*set*/) const {
    using pack = decltype(pack_for<Job, Vectors>());
    loop_copy<Job> job = for_this_thread(shared_job);
    const Blocks packs{shared_packs.items, shared_packs.origin, pack::width};
    const auto grid = packs.grid();
    auto place = coord_at(grid, first);
    [[maybe_unused]] Value* next = values;
    // A row has a loop of its own, so that what depends on the row alone is computed once.
    for (index_t left = last - first; left > 0; advance(grid, place)) {
      index_t column = place.indices.back();
      const index_t end = at_most(column + left, grid.extents().back());
      left -= end - column;
      FERRY_DETAIL_PACK_LOOP
      for (; column < end; ++column) {
        place.indices.back() = column;
        const auto count = static_cast<int>(packs.size_at(place));
        if constexpr (std::is_void_v<Value>) {
          job.on_host(pack_at<pack>(packs.item_at(place), count));
        } else {
          simd::write_lanes<Value, pack>(
              next, ferry::convert<Value>(job.on_host(pack_at<pack>(packs.item_at(place), count))));
          next += pack::width;
        }
      }
    }
  }
};

template <class Backend, class Range, class Job>
void run_job(const Backend& backend, const lane_range<Range>& items, const Job& job,
             run_settings settings, index_t local_bytes) {
  if constexpr (!std::is_same_v<Backend, cpu_backend>) {
    run_job(backend, items.inner, job_on_one_lane<Job, false>{job}, settings, local_bytes);
  } else if (item_count(items) > 0) {
    simd::with_widest_vectors([&]<class Vectors>(Vectors set) {
      constexpr index_t width = decltype(pack_for<Job, Vectors>())::width;
      using blocks = decltype(blocks_of(items.inner, width));
      const blocks packs = blocks_of(items.inner, width);
      share_out(packs.grid().size(), settings.dynamic, ceil_div(settings.group_size, width),
                [&job, packs, set](index_t first, index_t last) {
                  simd::run_packs(set, pack_loop<Job, blocks>{job, packs, first, last});
                });
    });
  }
}

}  // namespace detail

/// A range whose kernel is written on lanes: an integer, a `range` or a `between`. The kernel's
/// first parameter is `auto i`. The CPU runs it on whole registers, and a GPU on one item a thread.
template <class Range>
  requires(!std::is_reference_v<detail::position_t<Range>> &&
           !detail::is_instance<Range, detail::lane_range>)
[[nodiscard]] detail::lane_range<Range> lanes(const Range& items) {
  return {items};
}

}  // namespace ferry
