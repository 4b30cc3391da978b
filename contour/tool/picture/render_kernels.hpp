// Draws a scene with Ferry kernels: a depth buffer, then shading, layer by layer from the front.
#pragma once

#include <ferry/contour/detail/math.hpp>
#include <ferry/ferry.hpp>
#include <utility>

#include "tool/picture/render.hpp"

namespace ferry::contour::detail::rendering {

template <class Reals, class Ids>
struct drawing {
  int width;
  int height;
  float depth;
  float opacity;
  bool lit;
  Reals points;
  Reals normals;
  Reals colours;
  Ids triangles;
};

inline constexpr int samples = 2;      // samples along each side of a pixel
inline constexpr int subsamples = 16;  // the steps within a sample that corners snap to
inline constexpr float depth_steps = 0x1p30F;
inline constexpr id_type layer_gap = 1 << 12;  // so that neighbours at a shared edge are one layer
inline constexpr int most_layers = 64;
inline constexpr id_type nothing = largest<id_type>;

using rgb = vector3<float>;

/// A triangle in fixed-point screen coordinates, so that neighbours leave no gap between them.
struct screen_triangle {
  index_t x[3];
  index_t y[3];
  id_type ids[3];

  /// Twice the area between a position and the side opposite corner `k`.
  FERRY_FN index_t side(int k, index_t at_x, index_t at_y) const {
    const int a = (k + 1) % 3;
    const int b = (k + 2) % 3;
    return (x[b] - x[a]) * (at_y - y[a]) - (y[b] - y[a]) * (at_x - x[a]);
  }
  FERRY_FN index_t area() const { return side(0, x[0], y[0]); }

  /// The barycentric coordinates of a sample. One is negative if the sample is outside.
  FERRY_FN vector3<float> shares(index_t column, index_t row) const {
    const index_t at_x = column * subsamples + subsamples / 2;
    const index_t at_y = row * subsamples + subsamples / 2;
    const vector3<float> sides{float(side(0, at_x, at_y)), float(side(1, at_x, at_y)),
                               float(side(2, at_x, at_y))};
    return sides * (1 / float(area()));
  }

  template <class Reals>
  FERRY_FN vector3<float> blend(const Reals& values, const vector3<float>& share) const {
    return load3(values, ids[0]) * share.x + load3(values, ids[1]) * share.y +
           load3(values, ids[2]) * share.z;
  }
};

template <class Drawing>
FERRY_FN screen_triangle on_screen(const Drawing& view, index_t triangle) {
  screen_triangle result{};
  for (int k = 0; k < 3; ++k) {
    result.ids[k] = view.triangles[3 * triangle + k];
    const vector3<float> point = load3(view.points, result.ids[k]);
    result.x[k] = static_cast<index_t>(point.x * samples * subsamples);
    result.y[k] = static_cast<index_t>(point.y * samples * subsamples);
  }
  return result;
}

FERRY_FN inline index_t first_sample(const index_t (&at)[3]) {
  return ferry::min(at[0], ferry::min(at[1], at[2])) / subsamples;
}

FERRY_FN inline index_t last_sample(const index_t (&at)[3], index_t pixels) {
  return ferry::min(ferry::max(at[0], ferry::max(at[1], at[2])) / subsamples, pixels * samples - 1);
}

// The first pass finds each sample's least depth, and the second the first triangle at that depth.
// They are one kernel so that both compute the very same depth. Only what lies behind the
// `front` layer counts, if there is one.
FERRY_KERNEL(rasterize, index_t triangle, auto& view, bool first_pass, auto& front, auto& finished,
             auto& depths, auto& nearest) {
  if (finished[triangle] != 0) return;
  const screen_triangle t = on_screen(view, triangle);
  if (t.area() == 0) return;
  finished[triangle] = 1;  // reset below if any sample lies behind `front`
  for (index_t row = first_sample(t.y); row <= last_sample(t.y, view.height); ++row) {
    for (index_t column = first_sample(t.x); column <= last_sample(t.x, view.width); ++column) {
      const vector3<float> share = t.shares(column, row);
      if (share.x < 0 || share.y < 0 || share.z < 0) continue;
      const auto depth =
          static_cast<id_type>(t.blend(view.points, share).z / view.depth * depth_steps);
      const index_t sample = row * view.width * samples + column;
      if (front.size() > 0 && depth - layer_gap <= front[sample]) continue;
      finished[triangle] = 0;
      if (first_pass) {
        atomic_min(depths[sample], depth);
      } else if (depths[sample] == depth) {
        atomic_min(nearest[sample], static_cast<id_type>(triangle));
      }
    }
  }
}

FERRY_FN inline float clamped(float value) { return ferry::clamp(value, 0, 1); }

FERRY_FN inline vector3<float> unit(const vector3<float>& v) {
  return v * (1 / ferry::sqrt(dot(v, v) + 1e-20F));
}

/// Ambient occlusion: how much of the sky a sample sees, judged by what rises above its plane along
/// a spiral.
template <class Drawing, class Depths>
FERRY_FN float sky_visibility(const Drawing& view, const Depths& depths, index_t column,
                              index_t row, const vector3<float>& normal) {
  constexpr int taps = 12;
  const index_t columns = view.width * samples;
  const float reach = 0.035F * float(ferry::min(view.width, view.height)) * samples;
  const id_type own = depths[row * columns + column];
  const index_t quarter = column % 2 + 2 * (row % 2);  // a pixel's samples look in four directions
  vector3<float> heading{quarter % 2 == 0 ? 1.0F : -1.0F, 0, 0};
  if (quarter >= 2) heading = {0, heading.x, 0};
  float blocked = 0;
  for (int tap = 1; tap <= taps; ++tap) {
    heading = {-0.737F * heading.x - 0.675F * heading.y, 0.675F * heading.x - 0.737F * heading.y,
               0};
    const auto dx = static_cast<index_t>(heading.x * reach * float(tap) / taps);
    const auto dy = static_cast<index_t>(heading.y * reach * float(tap) / taps);
    if (column + dx < 0 || column + dx >= columns) continue;
    if (row + dy < 0 || row + dy >= view.height * samples) continue;
    const id_type other = depths[(row + dy) * columns + column + dx];
    if (other == nothing) continue;
    const vector3<float> to{float(dx), float(dy),
                            float(other - own) / depth_steps * view.depth * samples};
    blocked += clamped(dot(unit(to), normal) - 0.1F) / (1 + dot(to, to) / (16 * reach * reach));
  }
  return clamped(1 - 1.8F * blocked / taps);
}

template <class Drawing, class Ids>
FERRY_FN rgb shade(const Drawing& view, const Ids& depths, const Ids& nearest, index_t column,
                   index_t row) {
  const id_type triangle = nearest[row * view.width * samples + column];
  const screen_triangle t = on_screen(view, triangle);
  const vector3<float> share = t.shares(column, row);
  if (!view.lit) return t.blend(view.colours, share);
  // Seen from the side of higher values, a triangle has its normal turned round and is paler.
  const bool from_behind = t.area() > 0;
  const vector3<float> normal = unit(t.blend(view.normals, share)) * (from_behind ? -1.0F : 1.0F);
  rgb colour = t.blend(view.colours, share);
  if (from_behind) colour = colour * 0.7F + rgb{0.25F, 0.25F, 0.25F};

  const vector3<float> lamp = unit({-0.45F, -0.6F, -0.66F});
  const float sky = view.opacity < 1 ? 1 : sky_visibility(view, depths, column, row, normal);
  const float light = sky * (0.16F + 0.22F * clamped(-normal.z)) +
                      (0.35F + 0.4F * sky) * clamped(dot(normal, lamp));
  float specular = clamped(dot(normal, unit(lamp + vector3<float>{0, 0, -1})));
  for (int k = 0; k < 6; ++k) specular *= specular;
  return colour * light + rgb{0.22F, 0.22F, 0.22F} * (specular * sky);
}

// A picture starts white. Each layer takes its `share` of that away, and gives its own colour.
FERRY_KERNEL(shade_pixels, index_t pixel, auto& view, auto& depths, auto& nearest, float share,
             auto& light, auto& any) {
  rgb sum{};
  for (int k = 0; k < samples * samples; ++k) {
    const index_t column = pixel % view.width * samples + k % samples;
    const index_t row = pixel / view.width * samples + k / samples;
    if (nearest[row * view.width * samples + column] == nothing) continue;
    sum = sum + shade(view, depths, nearest, column, row) - rgb{1, 1, 1};
    raise_flag(any, 0);
  }
  light[3 * pixel] += sum.x * share / (samples * samples);
  light[3 * pixel + 1] += sum.y * share / (samples * samples);
  light[3 * pixel + 2] += sum.z * share / (samples * samples);
}

// Converts linear light to bytes. The square root is close to sRGB's curve.
FERRY_KERNEL(encode_light, index_t i, auto& light, auto& bytes) {
  bytes[i] = static_cast<std::uint8_t>(255.9F * ferry::sqrt(clamped(light[i])));
}

template <class Backend>
std::vector<std::uint8_t> render_on(const Backend& backend, const scene& host) {
  const drawing<array<float, Backend>, array<id_type, Backend>> view{
      host.width,
      host.height,
      host.depth,
      host.opacity,
      host.lit,
      adapt(backend, host.points),
      adapt(backend, host.normals),
      adapt(backend, host.colours),
      adapt(backend, host.triangles)};
  const index_t pixels = index_t{host.width} * host.height;
  auto light = full(backend, 1.0F, 3 * pixels);
  auto front = allocate<id_type>(backend, 0);
  auto finished = zeros<std::uint8_t>(backend, view.triangles.size() / 3);
  float passing = 1;  // the share of light that passes the layers so far
  for (int layer = 0; layer < most_layers && passing > 0.004F; ++layer) {
    auto depths = full(backend, nothing, pixels * samples * samples);
    auto nearest = full(backend, nothing, pixels * samples * samples);
    for (const bool first_pass : {true, false}) {
      launch(rasterize, view.triangles.size() / 3, view, first_pass, std::as_const(front), finished,
             depths, nearest);
    }
    auto any = zeros<id_type>(backend, 1);
    launch(shade_pixels, pixels, view, std::as_const(depths), std::as_const(nearest),
           passing * host.opacity, light, any);
    if (to_host(any)[0] == 0) break;
    passing *= 1 - host.opacity;
    front = depths;
  }
  auto bytes = allocate<std::uint8_t>(backend, 3 * pixels);
  launch(encode_light, bytes.size(), std::as_const(light), bytes);
  return to_host(bytes);
}

}  // namespace ferry::contour::detail::rendering
