// Isosurfaces and contour lines of unstructured and structured grids, on any back end.
#pragma once

#include <ferry/contour/extract.hpp>
#include <ferry/contour/grids.hpp>
#include <ferry/contour/lines.hpp>
#include <ferry/contour/polylines.hpp>
#include <ferry/contour/surface.hpp>
