// Draws a surface on a back end.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ferry::contour::detail {

/// A surface as the camera sees it.
struct scene {
  int width = 0;
  int height = 0;
  std::vector<float> points;   // in pixels: rightward, downward, and away from the camera from 0
  std::vector<float> normals;  // along the same axes
  std::vector<float> colours;  // red, green and blue of each point, from 0 to 1
  std::vector<std::int32_t> triangles;
  float depth = 1;  // an upper bound on the points' depth
  float opacity = 1;
  bool lit = true;  // if false, the colours are drawn without shading
};

/// Renders the scene to red, green and blue bytes, row by row from the top.
std::vector<std::uint8_t> render(const std::string& backend, const scene& view);

}  // namespace ferry::contour::detail
