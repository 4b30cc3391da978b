"""vtk_test.py PROGRAM: VTK writes the inputs of ferry-contour and reads its outputs back."""

import itertools
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from vtk_support import WithVtk, add_array, area_of, output_of, points_of, wavelet
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkBitArray, vtkPoints, vtkStringArray
from vtkmodules.vtkFiltersCore import vtkContourFilter, vtkConvertToPolyhedra
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter, vtkImageDataToPointSet

ODD_NAME = "T <\"°C\"> & 5% 'x'\nMETADATA"


def decorated(grid: Any) -> Any:
    """Adds the kinds of arrays and metadata that a reader has to step over."""
    labels, flags = vtkStringArray(), vtkBitArray()
    labels.SetName("labels")
    flags.SetName("flags")
    for cell in range(grid.GetNumberOfCells()):
        labels.InsertNextValue("a b" * (cell % 40))
        flags.InsertNextValue(cell % 2)
    grid.GetCellData().AddArray(labels)
    grid.GetCellData().AddArray(flags)
    add_array(grid.GetPointData(), "pair", np.ones((grid.GetNumberOfPoints(), 2), np.int64))
    grid.GetPointData().GetArray("pair").SetComponentName(1, "second part")
    grid.GetPointData().GetArray("pair").GetRange(-1)
    return grid


class Files(WithVtk):
    def assert_like_vtk(self, path: Path, grid: Any) -> None:
        algorithm = vtkContourFilter()
        algorithm.SetValue(0, 130)
        expected = output_of(algorithm, grid)
        found = self.contour(path, "--field", "RTData", "--iso", 130)
        self.assertEqual(found["points"], expected.GetNumberOfPoints())
        self.assertAlmostEqual(found["area"] / area_of(expected), 1, delta=0.02)
        np.testing.assert_allclose(found["bounds"], expected.GetBounds(), atol=1e-4)

    def test_each_kind_of_grid_is_read_in_legacy_and_xml_form(self) -> None:
        image = wavelet()
        turned = wavelet()
        turned.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, -1)
        turned.SetOrigin(5, 6, 7)
        axes = model.vtkRectilinearGrid()
        axes.SetExtent(image.GetExtent())
        for setter in (axes.SetXCoordinates, axes.SetYCoordinates, axes.SetZCoordinates):
            setter(numpy_to_vtk(np.arange(9.0) ** 1.2, deep=True))
        axes.GetPointData().ShallowCopy(image.GetPointData())
        tetrahedra = output_of(vtkDataSetTriangleFilter(), image)
        polyhedra = output_of(vtkConvertToPolyhedra(), tetrahedra)
        curved = output_of(vtkImageDataToPointSet(), image)
        for grid in map(decorated, (image, turned, axes, curved, tetrahedra, polyhedra)):
            with self.subTest(grid=grid.GetClassName()):
                self.assert_like_vtk(self.write(vtkIOXML.vtkXMLDataSetWriter(), grid), grid)
                for file_type, version in itertools.product((1, 2), (42, 51)):
                    writer = vtkIOLegacy.vtkDataSetWriter()
                    writer.SetFileType(file_type)
                    writer.SetFileVersion(version)
                    reader = vtkIOLegacy.vtkDataSetReader()
                    reader.SetFileName(str(path := self.write(writer, grid)))
                    self.assert_like_vtk(path, output_of(reader))

    def test_each_xml_encoding_is_read(self) -> None:
        grid = decorated(output_of(vtkDataSetTriangleFilter(), wavelet()))
        modes = ((0, True), (1, True), (2, True), (2, False))
        for choice in itertools.product(modes, range(4), (0, 1), (32, 64)):
            (mode, encode), compressor, order, header = choice
            writer = vtkIOXML.vtkXMLUnstructuredGridWriter()
            writer.SetDataMode(mode)
            writer.SetEncodeAppendedData(encode)
            writer.SetCompressorType(compressor)
            writer.SetByteOrder(order)
            writer.SetHeaderType(header)
            with self.subTest(choice=choice):
                self.assert_like_vtk(self.write(writer, grid), grid)

    def test_quadratic_cells_are_cut_where_vtk_cuts_them(self) -> None:
        for cell_type in (15, 16, 24, 25, 26, 27, 29, 31, 32, 33):
            cell = model.vtkGenericCell()
            cell.SetCellType(cell_type)
            size = cell.GetNumberOfPoints()
            points = np.array(cell.GetParametricCoords()).reshape(size, 3)
            grid = model.vtkUnstructuredGrid()
            grid.SetPoints(vtkPoints())
            grid.GetPoints().SetData(numpy_to_vtk(points, deep=True))
            grid.InsertNextCell(cell_type, size, range(size))
            add_array(grid.GetPointData(), "f", points @ [0.3, 0.5, 0.9])
            grid.GetPointData().SetActiveScalars("f")
            algorithm = vtkContourFilter()
            algorithm.SetValue(0, 0.41)
            path = self.write(vtkIOXML.vtkXMLDataSetWriter(), grid)
            with self.subTest(cell_type=cell_type):
                expected = area_of(output_of(algorithm, grid))
                self.assertAlmostEqual(self.contour(path, "--iso", 0.41)["area"], expected, 5)

    def test_the_wavelet_is_vtks_bit_for_bit(self) -> None:
        grid = output_of(vtkDataSetTriangleFilter(), wavelet(10))
        path = self.write(vtkIOXML.vtkXMLDataSetWriter(), grid)
        own, theirs = (
            np.unique(points_of(self.read_back("vtp", *source, "--levels", 20)[0]), axis=0)
            for source in (("--wavelet", 10), (path,))
        )
        np.testing.assert_array_equal(own, theirs)

    def test_each_output_format_holds_the_surface_and_its_normals(self) -> None:
        for extension in ("vtp", "vtk", "ply", "stl", "obj"):
            with self.subTest(extension=extension):
                arguments = ("--wavelet", 6, "--normals", "--iso")
                surface, report = self.read_back(extension, *arguments, "130,200")
                self.assertEqual(surface.GetNumberOfPolys(), report["triangles"])
                self.assertEqual(surface.GetNumberOfPoints(), report["points"])
                self.assertAlmostEqual(area_of(surface), report["area"], 3)
                if extension != "stl":
                    normals = vtk_to_numpy(surface.GetPointData().GetNormals())
                    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-6)
                    self.assertGreater((normals * points_of(surface)).sum(), 0)
                self.assertEqual(
                    self.read_back(extension, *arguments, 999)[0].GetNumberOfPolys(), 0
                )

    def test_fields_arrive_under_their_names(self) -> None:
        grid = output_of(vtkDataSetTriangleFilter(), wavelet())
        add_array(grid.GetPointData(), ODD_NAME, points_of(grid))
        add_array(grid.GetCellData(), "small", np.full(grid.GetNumberOfCells(), -3, np.int8))
        add_array(grid.GetCellData(), "METADATA", np.arange(grid.GetNumberOfCells()))
        path = self.write(vtkIOLegacy.vtkDataSetWriter(), grid)
        arguments = (path, "--field", "RTData", "--iso", 130, "--carry-all", "--normals")
        for extension in ("vtp", "vtk"):
            surface, report = self.read_back(extension, *arguments)
            on_points, on_cells = surface.GetPointData(), surface.GetCellData()
            self.assertEqual(on_points.GetScalars().GetRange(), (130, 130))
            carried = vtk_to_numpy(on_points.GetArray(ODD_NAME))
            np.testing.assert_allclose(carried, points_of(surface), atol=1e-5)
            self.assertEqual(on_cells.GetArray("small").GetRange(), (-3, -3))
            for triangle, cell in enumerate(vtk_to_numpy(on_cells.GetArray("METADATA"))):
                box = np.reshape(grid.GetCell(cell).GetBounds(), (3, 2))
                middle = points_of(surface.GetCell(triangle)).mean(axis=0)
                self.assertTrue(all(box[:, 0] <= middle) and all(middle <= box[:, 1]))
        self.assertAlmostEqual(area_of(self.read_back("ply", *arguments)[0]), report["area"], 3)


if __name__ == "__main__":
    unittest.main()
