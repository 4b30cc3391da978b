// Contours a vtkUnstructuredGrid into a vtkPolyData. Needs the CommonDataModel module of VTK 9.7.
#pragma once

#include <vtkPointData.h>

#include <ferry/contour/detail/vtk_input.hpp>
#include <ferry/contour/detail/vtk_output.hpp>
#include <ferry/contour/extract.hpp>
#include <string>

namespace ferry::contour {

/// The surface on which the point array `field` equals `iso`, with all point arrays interpolated
/// and all cell arrays copied. Ghost cells give no triangles. On the CPU the grid's arrays are read
/// in place. Throws `error`, with the remedy, for a field that is missing or is not one `float` or
/// `double` a point, and for polyhedra and higher-order cells. Ids are not checked.
template <backend_type Backend>
vtkSmartPointer<vtkPolyData> extract(const Backend& backend, vtkUnstructuredGrid* grid,
                                     const std::string& field, double iso) {
  if (grid == nullptr) throw error("the vtkUnstructuredGrid is null");
  if (grid->GetNumberOfCells() == 0) return vtkSmartPointer<vtkPolyData>::New();
  vtkDataArray* const scalars = detail::point_scalars(*grid, field);
  const auto send = [&](auto host) { return detail::to_backend(backend, host); };
  vtkSmartPointer<vtkPolyData> result;
  detail::with_cells(*grid, [&](auto connectivity, auto offsets, auto types) {
    detail::with_reals(grid->GetPoints()->GetData(), "the points", [&](auto points) {
      detail::with_reals(scalars, "the field \"" + field + '"', [&](auto values) {
        const unstructured_grid<decltype(send(points)), decltype(send(offsets)),
                                decltype(send(types))>
            sent{send(points), send(connectivity), send(offsets), send(types)};
        result = detail::poly_data_of(to_host(extract(sent, send(values), iso)), *grid);
      });
    });
  });
  result->GetPointData()->SetActiveScalars(field.c_str());
  return result;
}

}  // namespace ferry::contour
