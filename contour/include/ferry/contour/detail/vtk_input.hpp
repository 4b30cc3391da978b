// Finds the memory of a vtkUnstructuredGrid's arrays, and refuses what cannot be contoured.
#pragma once

#include <vtkAOSDataArrayTemplate.h>
#include <vtkCellArray.h>
#include <vtkConstantArray.h>
#include <vtkPointData.h>
#include <vtkPoints.h>
#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>

#include <algorithm>
#include <cstdint>
#include <ferry/contour/detail/unstructured.hpp>
#include <span>
#include <string>
#include <vector>

namespace ferry::contour::detail {

/// The memory of `array` if it stores contiguous values of type `T`, or else an empty span.
template <class T>
std::span<T> memory_of(vtkDataArray* array) {
  auto* const plain = vtkAOSDataArrayTemplate<T>::FastDownCast(array);
  if (plain == nullptr) return {};
  return {plain->GetPointer(0), static_cast<std::size_t>(plain->GetNumberOfValues())};
}

/// Like `memory_of`, but any other array, such as one that VTK computes on demand, is copied into
/// `spare`.
template <class T>
std::span<T> materialized(vtkDataArray* array, std::vector<T>& spare) {
  if (const std::span<T> own = memory_of<T>(array); !own.empty()) return own;
  spare.resize(array->GetNumberOfTuples());
  for (vtkIdType i = 0; i < std::ssize(spare); ++i) {
    spare[i] = static_cast<T>(array->GetComponent(i, 0));
  }
  return spare;
}

/// Sends `host` to the back end. On the CPU the result shares its memory.
template <class Backend, class T>
array<T, Backend> to_backend(const Backend& backend, std::span<T> host) {
  return adapt(backend, wrap(cpu_backend{}, host.data(), std::ssize(host)));
}

inline vtkDataArray* point_scalars(vtkUnstructuredGrid& grid, const std::string& name) {
  if (grid.GetNumberOfPoints() == 0) throw error("the grid has cells but no points");
  vtkPointData& fields = *grid.GetPointData();
  vtkDataArray* const found = fields.GetArray(name.c_str());
  if (found == nullptr) {
    std::string names;
    for (int i = 0; i < fields.GetNumberOfArrays(); ++i) {
      if (fields.GetArray(i) == nullptr || fields.GetArrayName(i) == nullptr) continue;
      names += (names.empty() ? "" : ", ") + std::string(fields.GetArrayName(i));
    }
    throw error("no point field \"" + name + "\". The grid has" +
                (names.empty() ? " none" : ": " + names));
  }
  if (found->GetNumberOfComponents() != 1) {
    throw error("the field \"" + name + "\" has " + std::to_string(found->GetNumberOfComponents()) +
                " components. Copy one into an array of its own");
  }
  return found;
}

/// Calls `use` with a span of `float` or of `double`.
void with_reals(vtkDataArray* array, const std::string& what, const auto& use) {
  if (array->GetNumberOfValues() == 0) throw shape_mismatch(what + " has no values");
  if (const auto values = memory_of<float>(array); !values.empty()) return use(values);
  if (const auto values = memory_of<double>(array); !values.empty()) return use(values);
  throw error(what + " must be float or double in one block of memory, not a " +
              array->GetClassName() + ". DeepCopy it into a vtkFloatArray or a vtkDoubleArray");
}

/// Whether all cells have one type. Throws for a type that `extract` neither takes nor skips. VTK's
/// own list of distinct types is not used, as it can be out of date.
inline bool check_types(std::span<const std::uint8_t> types) {
  // Comparing the list with itself one place on is a memcmp.
  const bool uniform = std::equal(types.begin() + 1, types.end(), types.begin());
  for (const int type : uniform ? types.first(1) : types) {
    if (has_table(type) || is_flat(type)) continue;
    throw error("the grid has cells of VTK's type " + std::to_string(type) +
                ", but only tetrahedra, voxels, hexahedra, wedges and pyramids are taken. "
                "Pass it through vtkDataSetTriangleFilter");
  }
  return uniform;
}

/// Calls `use(connectivity, offsets, types)` with spans laid out as in `unstructured_grid`.
void with_cells(vtkUnstructuredGrid& grid, const auto& use) {
  vtkCellArray& cells = *grid.GetCells();
  vtkDataArray* const all_types = grid.GetCellTypes();
  std::vector<std::uint8_t> spare_types;
  const bool constant = vtkConstantArray<std::uint8_t>::FastDownCast(all_types) != nullptr;
  auto first_type = static_cast<std::uint8_t>(grid.GetCellType(0));
  const auto types = constant ? std::span(&first_type, 1) : materialized(all_types, spare_types);
  const bool uniform = check_types(types) && has_table(first_type);
  const auto use_ids = [&]<class Id>(std::span<Id> ids) {
    if (uniform && std::ssize(ids) == corner_count(first_type) * grid.GetNumberOfCells()) {
      return use(ids, std::span<Id>(), types.first(1));
    }
    std::vector<Id> spare_offsets;
    use(ids, materialized(cells.GetOffsetsArray(), spare_offsets),
        constant ? materialized(all_types, spare_types) : types);
  };
  vtkDataArray* const stored = cells.GetConnectivityArray();
  if (const auto ids = memory_of<vtkTypeInt64>(stored); !ids.empty()) return use_ids(ids);
  std::vector<vtkTypeInt32> spare;
  use_ids(materialized(stored, spare));
}

}  // namespace ferry::contour::detail
