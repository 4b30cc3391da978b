// Hands a dataset to `extract` or `extract_lines` on one back end.
#pragma once

#include <ferry/contour.hpp>
#include <limits>

#include "tool/engine/engine.hpp"
#include "tool/report/stopwatch.hpp"

namespace ferry::contour::detail {

/// Sends a column to the back end. On the CPU the result shares the column's memory, so a large
/// grid is never held twice.
template <class T, class Backend>
array<T, Backend> send(const Backend& backend, const column& values) {
  const std::span<T> host = const_cast<column&>(values).as<T>();
  return adapt(backend, wrap(cpu_backend{}, host.data(), std::ssize(host)));
}

template <class T, class Backend>
column fetch(const array<T, Backend>& values) {
  column result(type_of<T>(), values.size());
  std::span<T> host = result.as<T>();
  ferry::copy(host, values);
  return result;
}

inline std::array<std::int32_t, 3> dimensions_of(const dataset& grid) {
  const auto [x, y, z] = grid.dimensions;
  return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y), static_cast<std::int32_t>(z)};
}

template <class Real>
image_grid<Real> image_of(const dataset& grid) {
  image_grid<Real> result;
  result.dimensions = dimensions_of(grid);
  const auto origin = grid.point_count > 0 ? grid.position(0) : grid.origin;
  for (int k = 0; k < 3; ++k) result.origin[k] = static_cast<Real>(origin[k]);
  for (int k = 0; k < 3; ++k) result.spacing[k] = static_cast<Real>(grid.spacing[k]);
  for (int k = 0; k < 9; ++k) result.direction[k] = static_cast<Real>(grid.direction[k]);
  return result;
}

struct request {
  const dataset& grid;
  const column& values;
  std::span<const double> isovalues;
  int repeat;
  const std::function<void(count_t)>& starting;
};

template <class Value, class Backend, class Grid>
extraction contour_grid(const Backend& backend, const Grid& grid, const request& work,
                        const stopwatch& since_start) {
  extraction result;
  const auto values = send<Value>(backend, work.values);
  synchronize(backend);
  result.adapt_seconds = since_start.seconds();
  result.contour_seconds = std::numeric_limits<double>::infinity();
  count_t started = 0;
  for (int run = 1; run <= work.repeat; ++run) {
    double seconds = 0;
    for (const double iso : work.isovalues) {
      work.starting(started++);
      const stopwatch contouring;
      const auto keep = [&](const auto& made, const auto& corners, count_t skipped) {
        synchronize(backend);
        seconds += contouring.seconds();
        if (run < work.repeat) return;
        const stopwatch fetching;
        // Frees the filter's cached scratch memory before a large result is copied, to lower the
        // peak.
        if (made.cells.size() > 1'000'000) release_cached_memory(cpu_backend{});
        result.level_sets.push_back({iso, fetch(made.points), fetch(corners), fetch(made.edges),
                                     fetch(made.weights), fetch(made.cells)});
        result.flat_cells = skipped;
        result.non_finite_cells = made.non_finite_cells;
        result.adapt_seconds += fetching.seconds();
      };
      if (!work.grid.planar) {
        const auto made = extract(grid, values, iso);
        keep(made, made.triangles, made.flat_cells);
      } else if constexpr (std::is_floating_point_v<Value>) {
        const auto made = extract_lines(grid, values, iso);
        keep(made, made.segments, made.thin_cells);
      }
    }
    result.contour_seconds = std::min(result.contour_seconds, seconds);
  }
  release_cached_memory(cpu_backend{});
  return result;
}

template <class Real, class Backend>
extraction contour_dataset(const Backend& backend, const request& work) {
  using reals = array<Real, Backend>;
  using ids = array<std::int32_t, Backend>;
  const stopwatch start;
  const dataset& host = work.grid;
  if (host.kind == grid_kind::image) {
    return contour_grid<Real>(backend, image_of<Real>(host), work, start);
  }
  if (host.kind == grid_kind::rectilinear) {
    const rectilinear_grid<reals> grid{send<Real>(backend, host.axes[0]),
                                       send<Real>(backend, host.axes[1]),
                                       send<Real>(backend, host.axes[2])};
    return contour_grid<Real>(backend, grid, work, start);
  }
  if (host.kind == grid_kind::curvilinear) {
    const curvilinear_grid<reals> grid{dimensions_of(host), send<Real>(backend, host.points)};
    return contour_grid<Real>(backend, grid, work, start);
  }
  const unstructured_grid<reals, ids, array<std::uint8_t, Backend>> grid{
      send<Real>(backend, host.points), send<std::int32_t>(backend, host.connectivity),
      send<std::int32_t>(backend, host.offsets), send<std::uint8_t>(backend, host.types)};
  return contour_grid<Real>(backend, grid, work, start);
}

template <class Backend>
extraction extract_on(const Backend& backend, const request& work) {
  const stopwatch start;
  switch (work.values.type()) {
    case number_type::uint8:
      return contour_grid<std::uint8_t>(backend, image_of<float>(work.grid), work, start);
    case number_type::int16:
      return contour_grid<std::int16_t>(backend, image_of<float>(work.grid), work, start);
    case number_type::uint16:
      return contour_grid<std::uint16_t>(backend, image_of<float>(work.grid), work, start);
    case number_type::float32:
      return contour_dataset<float>(backend, work);
    default:
      return contour_dataset<double>(backend, work);
  }
}

}  // namespace ferry::contour::detail
