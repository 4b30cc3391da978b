// Makes the picture that the options ask for.
#pragma once

#include <string>

#include "io/model/mesh.hpp"
#include "tool/command/options.hpp"
#include "tool/picture/lettering.hpp"

namespace ferry::contour::detail {

/// Draws `surface`. `grid` is the bounding box of the input. A `steady` picture takes its frame
/// from that box and its colours from all `isovalues`, so that neither jumps between the steps of a
/// series.
canvas draw_picture(const mesh& surface, const options& chosen, const std::string& backend,
                    const box3& grid, std::span<const double> isovalues, bool steady);

}  // namespace ferry::contour::detail
