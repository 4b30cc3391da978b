// Makes the segments of an unstructured grid's contour lines, as two cuts each.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/polygon.hpp>
#include <ferry/contour/detail/unstructured.hpp>
#include <string>
#include <utility>

namespace ferry::contour::detail {

FERRY_FN inline bool is_polygonal(int type) {
  return type >= cell_type::triangle && type <= cell_type::quadrilateral;
}

/// The number of points of a polygonal type, or 0 if the type allows any number.
FERRY_FN inline int fixed_size(int type) {
  return type == cell_type::triangle ? 3 : type >= cell_type::pixel ? 4 : 0;
}

/// Whether `type` is one of VTK's types of points and curves.
FERRY_FN inline bool is_thin(int type) {
  return (type >= 0 && type < cell_type::triangle) || type == 21 || type == 35 || type == 68 ||
         type == 75;
}

struct flat_cell {
  id_type number;
  int type;
  int size;
  index_t first;  // where its ids start
};

template <unstructured Grid>
FERRY_FN flat_cell flat_cell_at(const Grid& grid, id_type number) {
  if (grid.offsets.size() == 0) {
    const int type = grid.types[0];
    return {number, type, fixed_size(type), index_t{number} * fixed_size(type)};
  }
  const int type = grid.types[number];
  const index_t first = grid.offsets[number];
  const auto size = static_cast<int>(grid.offsets[number + 1] - first);
  const int needed = is_polygonal(type) ? fixed_size(type) : 0;
  return {number, size < needed ? incomplete_type : type, needed > 0 ? needed : size, first};
}

template <unstructured Grid>
FERRY_FN id_type flat_corner(const Grid& grid, const flat_cell& c, int k) {
  return static_cast<id_type>(grid.connectivity[c.first + k]);
}

/// Calls `visit(size, id_of)` with the cell's outline, or with that of each triangle of a strip.
template <class Grid, class Visit>
FERRY_FN void for_each_outline(const Grid& grid, const flat_cell& c, const Visit& visit) {
  const bool strip = c.type == cell_type::triangle_strip;
  const int swap = c.type == cell_type::pixel ? 1 : 0;  // a pixel swaps its last two corners
  for (int part = 0; part < (strip ? c.size - 2 : ferry::min(c.size, 1)); ++part) {
    visit(strip ? 3 : c.size, [&](int k) {
      return flat_corner(grid, c, part + ((part & 1) != 0 ? 2 - k : k ^ (k >> 1 & swap)));
    });
  }
}

FERRY_KERNEL(pick_alike_polygons, auto&& tile, auto tune, auto& ids, int corners, auto& flags,
             auto& stage, auto& picked) {
  if (corners == 3) return pick_alike<3, decltype(tune)>(tile, stage, ids, flags, picked);
  pick_alike<4, decltype(tune)>(tile, stage, ids, flags, picked);
}

FERRY_KERNEL(pick_mixed_polygons, auto&& tile, auto& ids, auto& offsets, auto& types, auto& flags,
             auto& picked) {
  pick_tile(tile, picked, [&](index_t word) {
    const index_t first = word * picked.width;
    const index_t last = ferry::min(first + picked.width, static_cast<index_t>(types.size()));
    std::uint32_t bits = 0;
    for (index_t number = first; number < last; ++number) {
      const int type = types[number];
      const index_t start = offsets[number];
      const index_t end = offsets[number + 1];
      unsigned seen = both_flags;  // an unusual cell is picked, for `count_segments` to judge
      if (is_polygonal(type) && (fixed_size(type) == 0 || fixed_size(type) == end - start)) {
        seen = 0;
        for (index_t at = start; at < end; ++at) seen |= flags[ids[at]];
      }
      bits |= ((seen & both_flags) + 1) >> 2 << (number - first);
    }
    return bits;
  });
}

template <class Backend, unstructured Grid, class Values, class Level>
array<id_type, Backend> pick_flat_cells(const Backend& backend, const Grid& grid,
                                        const Values& values, const Level& iso) {
  const int type = has_alike_cells(grid) ? to_host(adapt(backend, grid.types))[0] : 0;
  const int corners = is_polygonal(type) ? fixed_size(type) : 0;
  const index_t cells = count_cells(grid, corners, "triangles, pixels or quadrilaterals");
  const auto marks = make_marks(backend, values, iso);
  auto picked = make_selection(backend, cells, tuning_for<Backend>::picked);
  if (corners > 0) {
    launch(pick_alike_polygons, tuning_for<Backend>::tiles(picked.words.size()),
           tuning_for<Backend>{}, grid.connectivity, corners, marks,
           stage_for_cells<tuning_for<Backend>>(), picked);
  } else {
    launch(pick_mixed_polygons, tuning_for<Backend>::tiles(picked.words.size()), grid.connectivity,
           grid.offsets, grid.types, marks, picked);
  }
  auto report = make_report(backend);
  return list_picked(backend, picked, report).numbers;
}

/// The indices of the counts and flags that the segment kernels leave for the host.
struct segment_tally {
  static constexpr int thin = 0;
  static constexpr int non_finite = 1;
  static constexpr int unsupported = 2;
  static constexpr int shaped = 3;     // not 0 if some polygon needs scratch memory
  static constexpr int collapsed = 4;  // not 0 if some segment has no length
  static constexpr int kinds = 5;
};

FERRY_KERNEL(count_segments, index_t i, auto tune, auto& grid, auto& values, auto& iso,
             auto& picked, auto& counts, auto& tally) {
  using tuned = decltype(tune);
  if (tuned::ahead > 0 && i + 2 * tuned::ahead < picked.size()) {
    tuned::prefetch(grid.connectivity, flat_cell_at(grid, picked[i + 2 * tuned::ahead]).first);
    const flat_cell later = flat_cell_at(grid, picked[i + tuned::ahead]);
    for (int k = 0; k < 3 && k < later.size && is_polygonal(later.type); ++k) {
      tuned::prefetch(values, flat_corner(grid, later, k));
    }
  }
  const flat_cell c = flat_cell_at(grid, picked[i]);
  counts[i] = 0;
  if (!is_polygonal(c.type)) {
    atomic_add(tally[is_thin(c.type) ? segment_tally::thin : segment_tally::unsupported], 1);
    return;
  }
  for (int k = 0; k < c.size; ++k) {
    if (is_finite(values[flat_corner(grid, c, k)])) continue;
    atomic_add(tally[segment_tally::non_finite], 1);
    return;
  }
  int count = 0;
  for_each_outline(grid, c, [&](int size, const auto& id_of) {
    count += rising_sides(size, [&](int k) { return iso.is_above(values[id_of(k)]); });
    if (shape_matters(size, count)) raise_flag(tally, segment_tally::shaped);
  });
  counts[i] = count;
}

template <class Cuts, class Ids>
struct unmerged_segments {
  Cuts ends;
  Ids cells;
};

FERRY_KERNEL(emit_segments, index_t i, auto& grid, auto& values, auto& iso, auto& picked,
             auto& starts, auto& slots, auto& tally, auto& out) {
  index_t segment = starts[i];
  const index_t count = (i + 1 < starts.size() ? starts[i + 1] : out.cells.size()) - segment;
  if (count == 0) return;
  const flat_cell c = flat_cell_at(grid, picked[i]);
  for_each_outline(grid, c, [&](int size, const auto& id_of) {
    const auto is_above = [&](int k) { return iso.is_above(values[id_of(k)]); };
    const auto cut_of = [&](int above, int below) {
      const id_type id = id_of(above < size ? above : 0);
      return cut{id, iso.is_tie(values[id]) ? id : id_of(below < size ? below : 0)};
    };
    const auto emit = [&](int rising, int falling) {
      const cut from = cut_of(falling, falling + 1);
      const cut to = cut_of(rising + 1, rising);
      if (from == to) raise_flag(tally, segment_tally::collapsed);
      out.ends[2 * segment] = from;
      out.ends[2 * segment + 1] = to;
      out.cells[segment++] = c.number;
    };
    if (shape_matters(size, static_cast<int>(count))) {
      pair_by_shape(size, id_of, is_above, grid.points, slots, c.first, emit);
    } else {
      pair_by_runs(size, is_above, emit);
    }
  });
}

FERRY_KERNEL(pick_long_segments, auto&& tile, auto& ends, auto& picked) {
  pick_tile(tile, picked, [&](index_t word) {
    const index_t first = word * picked.width;
    const index_t last = ferry::min(first + picked.width, ends.size() / 2);
    std::uint32_t bits = 0;
    for (index_t segment = first; segment < last; ++segment) {
      const cut from = ends[2 * segment];
      bits |= static_cast<std::uint32_t>(!(from == ends[2 * segment + 1])) << (segment - first);
    }
    return bits;
  });
}

FERRY_KERNEL(gather_segments, index_t i, auto& kept, auto& all, auto& out) {
  const index_t segment = kept[i];
  out.ends[2 * i] = all.ends[2 * segment];
  out.ends[2 * i + 1] = all.ends[2 * segment + 1];
  out.cells[i] = all.cells[segment];
}

FERRY_KERNEL(list_ends, index_t batch, auto tune, index_t size, auto& ends) {
  const index_t first = batch * size;
  cut_lister<decltype(tune)> lister(first);
  lister.take(ends, first, ferry::min(first + size, ends.cuts.size()));
  lister.finish(ends, batch, divide_up(ends.cuts.size(), size), ends.cuts.size());
}

/// Fills in the result's counts of skipped cells, and returns the ends of the segments.
template <class Backend, class Grid, class Values, class Level, class Lines>
corners_on<Backend> make_segments(const Backend& backend, const Grid& grid, const Values& values,
                                  const Level& iso, Lines& result) {
  const auto picked = pick_flat_cells(backend, grid, values, iso);
  auto starts = allocate<index_t>(backend, picked.size());
  auto tally = zeros<id_type>(backend, segment_tally::kinds);
  launch(count_segments, picked.size(), tuning_for<Backend>{}, grid, values, iso, picked, starts,
         tally);
  const auto counts = to_host(tally);
  if (counts[segment_tally::unsupported] > 0) {
    throw error(std::to_string(counts[segment_tally::unsupported]) +
                " cells have too few points, or are no triangles, strips, polygons, pixels or "
                "quadrilaterals");
  }
  result.thin_cells = counts[segment_tally::thin];
  result.non_finite_cells = counts[segment_tally::non_finite];

  const index_t segments = exclusive_scan(starts, starts);
  if (2 * segments >= largest<id_type>) {
    throw error("a contour of " + std::to_string(segments) + " segments is too large");
  }
  const auto allocate_segments = [&](index_t count) {
    return unmerged_segments<array<cut, Backend>, array<id_type, Backend>>{
        allocate<cut>(backend, 2 * count), allocate<id_type>(backend, count)};
  };
  auto slots = allocate<polygon_slot>(
      backend, counts[segment_tally::shaped] > 0 ? std::ssize(grid.connectivity) : 0);
  auto loose = allocate_segments(segments);
  launch(emit_segments, picked.size(), grid, values, iso, picked, std::as_const(starts), slots,
         tally, loose);
  if (to_host(tally)[segment_tally::collapsed] > 0) {
    auto long_ones = make_selection(backend, segments, tuning_for<Backend>::picked);
    launch(pick_long_segments, tuning_for<Backend>::tiles(long_ones.words.size()),
           std::as_const(loose.ends), long_ones);
    auto report = make_report(backend);
    const auto kept = list_picked(backend, long_ones, report).numbers;
    auto fewer = allocate_segments(kept.size());
    launch(gather_segments, kept.size(), kept, std::as_const(loose), fewer);
    loose = fewer;
  }

  const index_t size = 2 * tuning_for<Backend>::emitted(backend, loose.cells.size());
  const index_t batches = divide_up(loose.ends.size(), size);
  auto ends = make_corners(backend, loose.ends, loose.cells, batches);
  launch(list_ends, batches, tuning_for<Backend>{}, size, ends);
  return ends;
}

}  // namespace ferry::contour::detail
