// ferry/contour/vtk.hpp against VTK itself. .ci/contour-interop builds and runs it.
#include <gtest/gtest.h>
#include <vtkContour3DLinearGrid.h>
#include <vtkDataSetTriangleFilter.h>
#include <vtkDoubleArray.h>
#include <vtkIntArray.h>
#include <vtkMassProperties.h>
#include <vtkRTAnalyticSource.h>

#include <ferry/contour/vtk.hpp>

namespace {

using grid_pointer = vtkSmartPointer<vtkUnstructuredGrid>;

grid_pointer wavelet() {
  vtkNew<vtkRTAnalyticSource> source;
  vtkNew<vtkDataSetTriangleFilter> tetrahedra;
  tetrahedra->SetInputConnection(source->GetOutputPort());
  tetrahedra->Update();
  return tetrahedra->GetOutput();
}

vtkSmartPointer<vtkPolyData> contour(vtkUnstructuredGrid* grid, const char* field, double iso) {
  return ferry::contour::extract(ferry::cpu_backend{}, grid, field, iso);
}

double area_of(vtkPolyData* surface) {
  vtkNew<vtkMassProperties> mass;
  mass->SetInputData(surface);
  return mass->GetSurfaceArea();
}

template <class Array>
Array* add_array(vtkFieldData* fields, const char* name, std::initializer_list<double> values) {
  vtkNew<Array> array;
  array->SetName(name);
  for (const double value : values) array->InsertNextTuple1(value);
  fields->AddArray(array);
  return array;
}

/// The unit cube's corners in `double`, with the field "z" and no cells yet.
grid_pointer corners() {
  auto grid = grid_pointer::New();
  vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (int k = 0; k < 8; ++k) points->InsertNextPoint(k & 1, k >> 1 & 1, k >> 2);
  grid->SetPoints(points);
  add_array<vtkDoubleArray>(grid->GetPointData(), "z", {0, 0, 0, 0, 1, 1, 1, 1});
  return grid;
}

void add_cell(vtkUnstructuredGrid* grid, int type, std::initializer_list<vtkIdType> ids) {
  grid->InsertNextCell(type, std::ssize(ids), ids.begin());
}

/// At z = 0.5 the voxel has the area 1 and the tetrahedron 1/8.
grid_pointer mixture() {
  grid_pointer grid = corners();
  add_cell(grid, VTK_TRIANGLE, {0, 1, 4});
  add_cell(grid, VTK_VOXEL, {0, 1, 2, 3, 4, 5, 6, 7});
  add_cell(grid, VTK_TETRA, {0, 1, 2, 4});
  return grid;
}

void expect_refusal(vtkUnstructuredGrid* grid, const char* field, const char* words) {
  try {
    contour(grid, field, 0.5);
    ADD_FAILURE() << "no error with: " << words;
  } catch (const ferry::error& error) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, error.what());
  }
}

TEST(VtkHeader, GivesTheSurfaceOfVtksFilterForEveryStorageOfIds) {
  const grid_pointer grid = wavelet();
  vtkNew<vtkContour3DLinearGrid> peer;
  peer->SetInputData(grid);
  peer->SetValue(0, 130);
  peer->Update();
  vtkPolyData* const expected = vtkPolyData::SafeDownCast(peer->GetOutputDataObject(0));
  for (const auto storage : {vtkCellArray::Int64, vtkCellArray::Int32, vtkCellArray::FixedSizeInt64,
                             vtkCellArray::FixedSizeInt32}) {
    ASSERT_TRUE(grid->GetCells()->ConvertToStorageType(storage));
    vtkSmartPointer<vtkPolyData> surface =
        ferry::contour::extract(ferry::cpu_backend{}, grid, "RTData", 130);
    EXPECT_EQ(surface->GetNumberOfPolys(), 11876);
    EXPECT_EQ(surface->GetNumberOfPoints(), expected->GetNumberOfPoints());
    EXPECT_NEAR(area_of(surface), area_of(expected), 1e-3);
    for (int end = 0; end < 2; ++end) {
      EXPECT_NEAR(surface->GetPointData()->GetScalars()->GetRange()[end], 130, 1e-3);
    }
  }
}

TEST(VtkHeader, TheKernelsGetTheGridsOwnMemory) {
  namespace detail = ferry::contour::detail;
  const grid_pointer grid = mixture();
  const auto address = [](auto host) -> const void* {
    return detail::to_backend(ferry::cpu_backend{}, host).data();
  };
  int calls = 0;
  detail::with_cells(*grid, [&](auto ids, auto offsets, auto types) {
    ++calls;
    EXPECT_EQ(address(ids), grid->GetCells()->GetConnectivityAOSArray64()->GetPointer(0));
    EXPECT_EQ(address(offsets), grid->GetCells()->GetOffsetsAOSArray64()->GetPointer(0));
    EXPECT_EQ(address(types), grid->GetCellTypes()->GetVoidPointer(0));
  });
  detail::with_reals(grid->GetPoints()->GetData(), "", [&](auto points) {
    ++calls;
    EXPECT_EQ(address(points), grid->GetPoints()->GetData()->GetVoidPointer(0));
  });
  EXPECT_EQ(calls, 2);
}

TEST(VtkHeader, CarriesPointAndCellArraysOverMixedCells) {
  const grid_pointer grid = mixture();
  add_array<vtkDoubleArray>(grid->GetPointData(), "x", {0, 1, 0, 1, 0, 1, 0, 1});
  add_array<vtkIntArray>(grid->GetCellData(), "material", {5, 6, 7});
  const auto surface = contour(grid, "z", 0.5);
  EXPECT_NEAR(area_of(surface), 1.125, 1e-12);
  EXPECT_EQ(surface->GetPoints()->GetDataType(), VTK_DOUBLE);
  for (vtkIdType i = 0; i < surface->GetNumberOfPoints(); ++i) {
    EXPECT_EQ(surface->GetPointData()->GetArray("x")->GetTuple1(i), surface->GetPoint(i)[0]);
  }
  vtkDataArray* const material = surface->GetCellData()->GetArray("material");
  ASSERT_EQ(material->GetNumberOfTuples(), 3);
  EXPECT_EQ(material->GetTuple1(1), 6);
  EXPECT_EQ(material->GetTuple1(2), 7);
}

TEST(VtkHeader, TakesOffsetsThatVtkDoesNotStore) {
  const grid_pointer grid = corners();
  add_cell(grid, VTK_QUAD, {0, 1, 5, 4});
  add_cell(grid, VTK_TETRA, {0, 1, 2, 4});
  ASSERT_TRUE(grid->GetCells()->ConvertToFixedSize64BitStorage());
  EXPECT_NEAR(area_of(contour(grid, "z", 0.5)), 0.125, 1e-12);
}

TEST(VtkHeader, TakesTypesThatVtkDoesNotStore) {
  const grid_pointer grid = corners();
  vtkNew<vtkCellArray> cells;
  cells->InsertNextCell({0, 1, 2, 4});
  cells->InsertNextCell({1, 2, 3, 7});
  grid->SetCells(VTK_TETRA, cells);
  EXPECT_NEAR(area_of(contour(grid, "z", 0.5)), 0.25, 1e-12);
  grid->SetCells(VTK_QUAD, cells);
  EXPECT_EQ(contour(grid, "z", 0.5)->GetNumberOfCells(), 0);
}

TEST(VtkHeader, GhostCellsGiveNoTrianglesOrPoints) {
  const grid_pointer grid = mixture();
  add_array<vtkUnsignedCharArray>(grid->GetCellData(), "vtkGhostType", {0, 1, 0});
  const auto surface = contour(grid, "z", 0.5);
  EXPECT_EQ(surface->GetNumberOfPolys(), 1);
  EXPECT_EQ(surface->GetNumberOfPoints(), 3);
}

TEST(VtkHeader, AnEmptySurfaceIsAResult) {
  EXPECT_EQ(contour(mixture(), "z", 2)->GetNumberOfCells(), 0);
  EXPECT_EQ(contour(grid_pointer::New(), "z", 2)->GetNumberOfCells(), 0);
}

TEST(VtkHeader, SaysWhatItCannotTake) {
  const grid_pointer grid = mixture();
  expect_refusal(nullptr, "z", "is null");
  expect_refusal(grid, "y", "no point field \"y\". The grid has: z");
  add_array<vtkIntArray>(grid->GetPointData(), "whole", {0, 0, 0, 0, 1, 1, 1, 1});
  expect_refusal(grid, "whole", "not a vtkIntArray");
  add_array<vtkDoubleArray>(grid->GetPointData(), "short", {0, 1});
  expect_refusal(grid, "short", "8 points, but there are 2 values");
  add_array<vtkDoubleArray>(grid->GetPointData(), "wide", {})->SetNumberOfComponents(3);
  expect_refusal(grid, "wide", "has 3 components");
  add_cell(grid, VTK_QUADRATIC_TETRA, {0, 1, 2, 3, 4, 5, 6, 7, 0, 1});
  expect_refusal(grid, "z", "type 24");
}

TEST(VtkHeader, SeesCellsThatWereAddedSinceTheLastCall) {
  const grid_pointer grid = corners();
  add_cell(grid, VTK_TETRA, {0, 1, 2, 4});
  EXPECT_EQ(contour(grid, "z", 0.5)->GetNumberOfPolys(), 1);
  add_cell(grid, VTK_QUAD, {0, 1, 5, 4});
  EXPECT_EQ(contour(grid, "z", 0.5)->GetNumberOfPolys(), 1);
}

}  // namespace
