// Makes the contour lines of a structured grid that is one point thick, 32 points and cells at a
// time.
//
// A grid point owns the cuts on its edges along both axes, and any cut that lies on it. Counting
// bits then gives each cut its number, so nothing has to be merged.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/contour/detail/points.hpp>
#include <string>
#include <utility>

namespace ferry::contour::detail {

/// The size and axes of a grid that is one point thick. A cell is identified by the id of its
/// lowest point.
struct plane {
  id_type width;
  id_type height;
  vector3<id_type> along;  // the grid's axes for `width` and `height`, as unit vectors
  vector3<id_type> across;
};

inline plane plane_of(const lattice& size) {
  if (size.x > 1 && size.y > 1 && size.z > 1) {
    throw error("a grid with a volume has no contour lines. Use ferry::contour::extract");
  }
  if (size.x == 0 || size.y == 0 || size.z == 0) return {};
  if (size.x == 1) return {size.y, size.z, {0, 1, 0}, {0, 0, 1}};
  if (size.y == 1) return {size.x, size.z, {1, 0, 0}, {0, 0, 1}};
  return {size.x, size.y, {1, 0, 0}, {0, 1, 0}};
}

/// A bit for each of 32 points.
struct point_bits {
  std::uint32_t above;
  std::uint32_t tie;
  std::uint32_t unusable;
};

/// The cuts that 32 points own. Those in `along` are numbered first, then `across`, then `ties`.
struct owned_cuts {
  std::uint32_t along;
  std::uint32_t across;
  std::uint32_t ties;
  std::uint32_t along_count;
};

/// The 32 bits from bit `first` of the words that `word_at` gives. Bits at negative positions are
/// 0.
template <class WordAt>
FERRY_FN std::uint32_t bits_from(index_t first, const WordAt& word_at) {
  const index_t word = first >> 5;
  const std::uint64_t low = word >= 0 ? word_at(word) : 0;
  const std::uint64_t high = word >= -1 ? word_at(word + 1) : 0;
  return static_cast<std::uint32_t>((high << 32 | low) >> (first & 31));
}

/// One bit of each corner of 32 cells, anticlockwise from the lowest.
struct corner_bits {
  std::uint32_t a, b, c, d;

  FERRY_FN std::uint32_t any() const { return a | b | c | d; }
  FERRY_FN std::uint32_t of_cell(int k) const {
    return (a >> k & 1) | (b >> k & 1) << 1 | (c >> k & 1) << 2 | (d >> k & 1) << 3;
  }
};

template <class WordAt>
FERRY_FN corner_bits corners_from(index_t word, id_type width, const WordAt& word_at) {
  const index_t upper = 32 * word + width;
  const std::uint64_t low = std::uint64_t{word_at(word + 1)} << 32 | word_at(word);
  const std::uint64_t high =
      (std::uint64_t{word_at((upper >> 5) + 1)} << 32 | word_at(upper >> 5)) >> (upper & 31);
  return {static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(low >> 1),
          static_cast<std::uint32_t>(high >> 1), static_cast<std::uint32_t>(high)};
}

/// The column and row of the point `k` places after the one at `start`.
FERRY_FN inline vector3<id_type> advanced(const vector3<id_type>& start, int k, id_type width) {
  if (k < width - start.x) return {start.x + k, start.y, 0};
  const id_type beyond = k - (width - start.x);
  return {beyond % width, start.y + 1 + beyond / width, 0};
}

FERRY_FN inline vector3<id_type> word_start(index_t word, id_type width) {
  const auto first = static_cast<id_type>(32 * word);
  return {first % width, first / width, 0};
}

/// The index of the lowest set bit, read from the exponent of a `float`, which is quicker than
/// `lowest_one`.
FERRY_FN inline int first_bit(std::uint32_t bits) {
  const auto power = static_cast<float>(static_cast<std::int32_t>(bits & (0U - bits)));
  std::uint32_t pattern = 0;
  memcpy(&pattern, &power, sizeof pattern);
  return static_cast<int>(pattern >> 23 & 0xff) - 127;
}

FERRY_KERNEL(pack_point_bits, index_t word, auto tune, auto& values, auto& iso, auto& bit,
             auto& packed) {
  for (int k = 0; k < 32; k += 16) tune.prefetch(values, 32 * word + k + 1024);
  point_bits bits{0, 0, 0};
  const auto add = [&](int k) {
    const auto value = values[32 * word + k];
    bits.above |= (iso.is_above(value) ? ~0U : 0U) & bit.of[k];
    bits.tie |= (value == iso.threshold ? ~0U : 0U) & bit.of[k];
    bits.unusable |= (is_finite(value) ? 0U : ~0U) & bit.of[k];
  };
  const index_t left = static_cast<index_t>(values.size()) - 32 * word;
  if (left >= 32) {
    for (int k = 0; k < 32; ++k) add(k);
  } else {
    for (int k = 0; k < left; ++k) add(k);
  }
  if (iso.gap != 0) bits.tie = 0;
  packed[word] = bits;
}

FERRY_KERNEL(pick_pixels, index_t word, auto& size, auto& packed, auto& picked, auto& skipped) {
  const corner_bits up = corners_from(word, size.width, [&](index_t i) { return packed[i].above; });
  const std::uint32_t unusable =
      corners_from(word, size.width, [&](index_t i) { return packed[i].unusable; }).any();
  std::uint32_t bits = (up.a ^ up.b) | (up.a ^ up.c) | (up.a ^ up.d) | unusable;
  if (bits != 0) {
    // Points in the last column and the last row start no cell.
    const index_t left = index_t{size.width} * (size.height - 1) - 32 * word;
    if (left < 32) bits &= left > 0 ? (1U << left) - 1 : 0;
    for (index_t k = size.width - 1 - word_start(word, size.width).x; k < 32; k += size.width) {
      bits &= ~(1U << k);
    }
    if ((bits & unusable) != 0) atomic_add(skipped[0], count_ones(bits & unusable));
  }
  picked[word] = bits & ~unusable;
}

// Each word's count holds the number of segments in its upper half and that of cuts in its lower
// half, so that one scan sums both.
FERRY_KERNEL(count_pixel_cuts, index_t word, id_type width, auto& packed, auto& picked, auto& owned,
             auto& counts) {
  const index_t first = 32 * word;
  const auto picked_at = [&](index_t i) -> std::uint32_t { return i <= word ? picked[i] : 0; };
  const std::uint32_t here = picked[word];
  const std::uint32_t west = bits_from(first - 1, picked_at);
  const std::uint32_t south = bits_from(first - width, picked_at);
  const std::uint32_t south_west = bits_from(first - width - 1, picked_at);
  if ((here | west | south | south_west) == 0) return;

  const auto above_at = [&](index_t i) { return packed[i].above; };
  const corner_bits up = corners_from(word, width, above_at);
  const corner_bits tie = corners_from(word, width, [&](index_t i) { return packed[i].tie; });
  owned_cuts cuts{(up.a ^ up.b) & (here | south) & ~(tie.a | tie.b),
                  (up.a ^ up.d) & (here | west) & ~(tie.a | tie.d), 0, 0};
  cuts.along_count = count_ones(cuts.along);
  const std::uint32_t saddles = (up.a ^ up.b) & (up.a ^ up.d) & ~(up.a ^ up.c);
  int segments = count_ones(here) + count_ones(here & saddles);
  if (tie.any() != 0) {
    // A segment ends at a tie if just one of its two neighbours in the cell is above. If neither
    // is, the segment collapses.
    const std::uint32_t up_west = bits_from(first - 1, above_at);
    const std::uint32_t up_south = bits_from(first - width, above_at);
    cuts.ties = tie.a & ((here & (up.b ^ up.d)) | (west & (up_west ^ up.d)) |
                         (south & (up.b ^ up_south)) | (south_west & (up_west ^ up_south)));
    const std::uint32_t even = here & ~(up.b | up.d);
    const std::uint32_t odd = here & ~(up.a | up.c);
    segments -=
        count_ones((even & tie.a) | (odd & tie.b)) + count_ones((even & tie.c) | (odd & tie.d));
  }
  owned[word] = cuts;
  counts[word] = static_cast<std::uint64_t>(segments) << 32 |
                 (cuts.along_count + count_ones(cuts.across) + count_ones(cuts.ties));
}

FERRY_KERNEL(emit_pixel_segments, index_t word, id_type width, auto& packed, auto& picked,
             auto& owned, auto& starts, auto& segments, auto& cells) {
  std::uint32_t bits = picked[word];
  if (bits == 0) return;
  const corner_bits up = corners_from(word, width, [&](index_t i) { return packed[i].above; });
  const corner_bits tie = corners_from(word, width, [&](index_t i) { return packed[i].tie; });
  const vector3<id_type> start = word_start(word, width);
  auto segment = static_cast<index_t>(starts[word] >> 32);
  // Where there is no tie or saddle, a cell has one segment, and needs no branch.
  const std::uint32_t unusual = tie.any() | ((up.a ^ up.b) & (up.a ^ up.d) & ~(up.a ^ up.c));
  const std::uint32_t rises[2] = {(~up.b & up.c) | (~up.d & up.a), (~up.c & up.d) | (~up.d & up.a)};
  const std::uint32_t falls[2] = {(up.b & ~up.c) | (up.d & ~up.a), (up.c & ~up.d) | (up.d & ~up.a)};
  const index_t shifts[4] = {0, 1, width, 0};  // from a cell to the owner of each side
  for (; bits != 0; bits &= bits - 1) {
    const int k = first_bit(bits);
    const index_t lowest = 32 * word + k;
    const id_type cell = static_cast<id_type>(lowest) - advanced(start, k, width).y;
    // Side s runs from corner s to the next.
    const auto on_side = [&](std::uint32_t side) {
      const index_t owner = lowest + shifts[side];
      const owned_cuts cuts = owned[owner >> 5];
      const std::uint32_t across = 0U - (side & 1);  // a mask, not a branch
      const std::uint32_t like = (cuts.across & across) | (cuts.along & ~across);
      return static_cast<id_type>(static_cast<std::uint32_t>(starts[owner >> 5]) +
                                  (cuts.along_count & across) +
                                  count_ones(like & ((1U << (owner & 31)) - 1)));
    };
    if ((unusual >> k & 1) == 0) {
      segments[2 * segment] = on_side((falls[0] >> k & 1) + 2 * (falls[1] >> k & 1));
      segments[2 * segment + 1] = on_side((rises[0] >> k & 1) + 2 * (rises[1] >> k & 1));
      cells[segment++] = cell;
      continue;
    }
    const std::uint32_t ties = tie.of_cell(k);
    const auto cut_number = [&](int side, int top) {
      if ((ties >> top & 1) == 0) return on_side(side);
      const index_t owner = lowest + ((top ^ top >> 1) & 1) + (top >> 1) * width;
      const owned_cuts cuts = owned[owner >> 5];
      return static_cast<id_type>(static_cast<std::uint32_t>(starts[owner >> 5]) +
                                  cuts.along_count + count_ones(cuts.across) +
                                  count_ones(cuts.ties & ((1U << (owner & 31)) - 1)));
    };
    const auto side_of = [](std::uint32_t bit) {
      return static_cast<int>((bit >> 1) - (bit >> 3));
    };
    const std::uint32_t ring = up.of_cell(k);
    const std::uint32_t next = ring >> 1 | (ring & 1) << 3;
    const std::uint32_t falling = ring & ~next;
    for (std::uint32_t rising = next & ~ring; rising != 0; rising &= rising - 1) {
      const int in = side_of(rising & (0U - rising));
      const int out = (falling & (falling - 1)) != 0 ? (in + 1) & 3 : side_of(falling);
      if ((ties >> out & 1) != 0 && out == ((in + 1) & 3)) continue;
      segments[2 * segment] = cut_number(out, out);
      segments[2 * segment + 1] = cut_number(in, (in + 1) & 3);
      cells[segment++] = cell;
    }
  }
}

/// The plane of an image grid, in which a position is computed from two axes instead of three.
template <class Real>
struct image_plane {
  vector3<Real> origin;
  vector3<Real> along;
  vector3<Real> across;
};

template <class Real>
image_plane<Real> placement_of(const image_grid<Real>& grid, const plane& size) {
  return {load3(grid.origin, 0), axis_step(grid, size.along.y), axis_step(grid, 1 + size.across.z)};
}

template <class Grid>
const Grid& placement_of(const Grid& grid, const plane& /*size*/) {
  return grid;
}

/// A point's position, and the vector from there to its neighbour.
template <class Real>
struct edge_span {
  vector3<Real> start;
  vector3<Real> delta;
};

/// The edge from the point at `place` to the neighbour that is `step` columns and rows away.
template <class Real>
FERRY_FN edge_span<Real> span_of(const image_plane<Real>& grid, const plane& /*size*/,
                                 const vector3<id_type>& place, const vector3<id_type>& step) {
  return {grid.origin + grid.along * Real(place.x) + grid.across * Real(place.y),
          step.x != 0 ? grid.along : grid.across};
}

template <structured Grid>
FERRY_FN auto span_of(const Grid& grid, const plane& size, const vector3<id_type>& place,
                      const vector3<id_type>& step) {
  const vector3<id_type> index = size.along * place.x + size.across * place.y;
  const auto start = position_at(grid, index);
  return edge_span<decltype(start.x)>{
      start, position_at(grid, index + size.along * step.x + size.across * step.y) - start};
}

FERRY_KERNEL(place_pixel_points, index_t word, auto tune, auto& shared_grid, plane size,
             auto& values, auto iso, auto& owned, auto& starts, auto& result) {
  index_t point = static_cast<std::uint32_t>(starts[word]);
  if (point == static_cast<std::uint32_t>(starts[word + 1])) return;
  for (int k = 0; k < 32; k += 16) tune.prefetch(values, 32 * word + size.width + k + 128);
  const auto grid = shared_grid;  // a copy, which the stores below cannot alias
  const owned_cuts cuts = owned[word];
  const vector3<id_type> start = word_start(word, size.width);
  const auto place_all = [&](std::uint32_t bits, const vector3<id_type>& step) {
    const id_type stride = step.x + step.y * size.width;
    for (; bits != 0; bits &= bits - 1) {
      const int k = first_bit(bits);
      const auto owner = static_cast<id_type>(32 * word + k);
      const auto rises = static_cast<id_type>(!iso.is_above(values[owner]));
      const cut edge{owner + (stride & -rises), owner + (stride & (rises - 1))};
      const auto span = span_of(grid, size, advanced(start, k, size.width), step);
      using real = decltype(span.start.x);
      const auto weight = static_cast<real>(iso.weight(values[edge.above], values[edge.below]));
      const real share = ferry::abs(static_cast<real>(rises) - weight);
      store_point(result, point++, edge, span.start + span.delta * share, weight);
    }
  };
  place_all(cuts.along, {1, 0, 0});
  place_all(cuts.across, {0, 1, 0});
  place_all(cuts.ties, {});
}

template <class Backend, structured Grid, class Values, class Level, class Lines>
void make_plane_lines(const Backend& backend, const Grid& grid, const Values& values,
                      const Level& iso, Lines& result) {
  const plane size = plane_of(lattice_of(grid));
  const index_t words = size.width < 2 || size.height < 2 ? 0 : divide_up(std::ssize(values), 32);
  auto packed = allocate<point_bits>(backend, words == 0 ? 0 : words + size.width / 32 + 2);
  launch(pack_point_bits, packed.size(), tuning_for<Backend>{}, values, iso, make_bit_values(),
         packed);
  auto picked = allocate<std::uint32_t>(backend, words);
  auto skipped = zeros<id_type>(backend, 1);
  launch(pick_pixels, words, size, std::as_const(packed), picked, skipped);
  auto owned = allocate<owned_cuts>(backend, words);
  auto starts = zeros<std::uint64_t>(backend, words + 1);
  launch(count_pixel_cuts, words, size.width, std::as_const(packed), std::as_const(picked), owned,
         starts);
  const std::uint64_t total = exclusive_scan(starts, starts);
  const auto segments = static_cast<index_t>(total >> 32);
  if (2 * segments >= largest<id_type>) {
    throw error("a contour of " + std::to_string(segments) + " segments is too large");
  }
  result.non_finite_cells = to_host(skipped)[0];
  result.segments = allocate<id_type>(backend, 2 * segments);
  result.cells = allocate<id_type>(backend, segments);
  launch(emit_pixel_segments, words, size.width, std::as_const(packed), std::as_const(picked),
         std::as_const(owned), std::as_const(starts), result.segments, result.cells);
  auto placed = add_points(backend, static_cast<std::uint32_t>(total), result);
  launch(place_pixel_points, words, tuning_for<Backend>{}, placement_of(grid, size), size, values,
         iso, std::as_const(owned), std::as_const(starts), placed);
}

}  // namespace ferry::contour::detail
