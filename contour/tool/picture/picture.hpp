// Makes the picture that the options ask for.
#pragma once

#include <string>

#include "io/model/mesh.hpp"
#include "tool/command/options.hpp"
#include "tool/picture/canvas.hpp"
#include "tool/picture/domain.hpp"

namespace ferry::contour::detail {

/// Draws `surface`. A `steady` picture takes its frame from the grid's bounds, so that it does not
/// jump between the steps of a series.
canvas draw_picture(const mesh& surface, const options& chosen, const std::string& backend,
                    const domain& grid, std::vector<double> isovalues, bool steady,
                    std::vector<std::string>& warnings);

}  // namespace ferry::contour::detail
