"""vtk_kinds_test.py PROGRAM: lines, Lagrange cells, collections and VTKHDF, as VTK writes them."""

import itertools
import unittest

import numpy as np
from vtk_support import WithVtk, add_array, area_of, output_of, points_of, wavelet
from vtkmodules import vtkCommonDataModel as model
from vtkmodules import vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
from vtkmodules.vtkFiltersCore import (
    vtkAppendFilter,
    vtkContourFilter,
    vtkConvertToPolyhedra,
    vtkStripper,
)
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter, vtkImageDataToPointSet
from vtkmodules.vtkFiltersSources import vtkCellTypeSource, vtkSphereSource
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource
from vtkmodules.vtkIOHDF import vtkHDFWriter


def with_field(grid, shift=0.0):
    """Adds f, which is curved, so that a node in the wrong place shows."""
    x, y, z = np.array([grid.GetPoint(i) for i in range(grid.GetNumberOfPoints())]).T
    add_array(grid.GetPointData(), "f", np.sqrt(x * x + 1.3 * y * y + 0.8 * z * z) + shift)
    grid.GetPointData().SetActiveScalars("f")
    return grid


def contour_of(grid, iso):
    algorithm = vtkContourFilter()
    algorithm.SetValue(0, iso)
    return output_of(algorithm, grid)


def length_of(lines):
    points = points_of(lines)
    ids = vtk_to_numpy(lines.GetLines().GetConnectivityArray())
    parts = np.split(ids, vtk_to_numpy(lines.GetLines().GetOffsetsArray())[1:-1])
    return sum(np.linalg.norm(np.diff(points[part], axis=0), axis=1).sum() for part in parts)


def image_of(*extent):
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(*extent)
    return with_field(output_of(source))


def rectilinear(image):
    grid = model.vtkRectilinearGrid()
    grid.SetExtent(image.GetExtent())
    setters = (grid.SetXCoordinates, grid.SetYCoordinates, grid.SetZCoordinates)
    for setter, size in zip(setters, image.GetDimensions()):
        setter(numpy_to_vtk(np.arange(float(size)) ** 1.1, deep=True))
    return with_field(grid)


def cells_of(cell_type, order=1):
    source = vtkCellTypeSource()
    source.SetCellType(cell_type)
    source.SetCellOrder(order)
    source.SetBlocksDimensions(2, 2, 2)
    source.SetOutputPrecision(1)
    return with_field(output_of(source))


def one_cell(cell_type, points):
    grid = model.vtkUnstructuredGrid()
    grid.SetPoints(vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(np.array(points, float), deep=True))
    grid.InsertNextCell(cell_type, len(points), range(len(points)))
    return with_field(grid)


def sphere():
    source = vtkSphereSource()
    source.SetRadius(3)
    return with_field(output_of(source))


def composite(kind, *parts):
    whole = kind()
    for index, part in enumerate(parts):
        (whole.SetBlock if hasattr(whole, "SetBlock") else whole.SetPartition)(index, part)
    return whole


class Steps(VTKPythonAlgorithmBase):
    """Gives `grids[k]` at the time k / 2."""

    def __init__(self, grids):
        super().__init__(nInputPorts=0, outputType=grids[0].GetClassName())
        self.grids = grids

    def RequestInformation(self, request, inputs, outputs):
        info, count = outputs.GetInformationObject(0), len(self.grids)
        info.Set(Pipeline.TIME_STEPS(), [k / 2 for k in range(count)], count)
        info.Set(Pipeline.TIME_RANGE(), [0, (count - 1) / 2], 2)
        if hasattr(self.grids[0], "GetExtent"):
            info.Set(Pipeline.WHOLE_EXTENT(), self.grids[0].GetExtent(), 6)
        return 1

    def RequestData(self, request, inputs, outputs):
        time = outputs.GetInformationObject(0).Get(Pipeline.UPDATE_TIME_STEP())
        self.GetOutputData(outputs, 0).DeepCopy(self.grids[round(2 * time)])
        return 1


class Kinds(WithVtk):
    def assert_report(self, found, grids, iso, tolerance=1e-5):
        expected = [contour_of(grid, iso) for grid in grids]
        key, size_of = (
            ("area", area_of) if expected[0].GetNumberOfPolys() else ("length", length_of)
        )
        self.assertAlmostEqual(found[key] / sum(map(size_of, expected)), 1, delta=tolerance)
        return expected

    def assert_file(self, path, grid, iso, tolerance=1e-5):
        found = self.contour(path, "--field", "f", "--iso", iso)
        [expected] = self.assert_report(found, [grid], iso, tolerance)
        np.testing.assert_allclose(found["bounds"], expected.GetBounds(), atol=1e-4)
        return found, expected

    def test_lines_are_vtks_on_each_kind_of_grid(self):
        images = [image_of(*np.roll([-9, 9, -7, 8, 1, 1], 2 * k).tolist()) for k in range(3)]
        triangles = output_of(vtkDataSetTriangleFilter(), images[0])
        grids = [*images, rectilinear(images[1]), output_of(vtkImageDataToPointSet(), images[2])]
        grids += [output_of(vtkAppendFilter(), images[0]), triangles, sphere()]
        grids.append(output_of(vtkStripper(), sphere()))
        writers = (vtkIOXML.vtkXMLDataSetWriter, vtkIOLegacy.vtkDataSetWriter, vtkHDFWriter)
        for (index, grid), writer in itertools.product(enumerate(grids), writers):
            with self.subTest(grid=index, writer=writer.__name__):
                path = self.write(writer(), grid, "input.vtkhdf")
                found, expected = self.assert_file(path, grid, 3.1)
                self.assertEqual(found["points"], expected.GetNumberOfPoints())
                self.assertEqual(found["segments"], expected.GetNumberOfLines())

    def test_vtk_reads_the_polylines_back(self):
        grid = image_of(-9, 9, -9, 9, 0, 0)
        add_array(grid.GetCellData(), "half", np.arange(grid.GetNumberOfCells()) // 162)
        arguments = (self.write(vtkIOXML.vtkXMLDataSetWriter(), grid), "--field", "f", "--iso")
        for extension in ("vtp", "vtk", "obj"):
            lines, report = self.read_back(extension, *arguments, "3.1,5.2")
            self.assertEqual((lines.GetNumberOfLines(), report["polylines"]), (2, 2))
            self.assertAlmostEqual(length_of(lines), report["length"], 4)
            self.assertEqual(self.read_back(extension, *arguments, 99)[0].GetNumberOfCells(), 0)
        for extension in ("vtp", "vtk"):
            lines, report = self.read_back(extension, *arguments, 3.1, "--carry", "half")
            self.assertEqual(lines.GetCellData().GetArray("half").GetRange(), (0, 1))
            self.assertAlmostEqual(length_of(lines), report["length"], 4)

    def test_lagrange_cells_of_orders_1_to_6_are_cut_where_vtk_cuts_them(self):
        for cell_type, order in itertools.product(range(69, 74), range(1, 7)):
            grid = cells_of(cell_type, order)
            for writer in (
                vtkIOXML.vtkXMLDataSetWriter,
                vtkIOLegacy.vtkDataSetWriter,
                vtkHDFWriter,
            ):
                with self.subTest(cell_type=cell_type, order=order, writer=writer.__name__):
                    path = self.write(writer(), grid, "input.vtkhdf")
                    # A warped cut through a hexahedron or a wedge can be split in several ways.
                    self.assert_file(path, grid, 1.63, 0.01 if cell_type > 71 else 1e-5)

    def test_an_old_version_has_the_old_order_of_a_hexahedrons_nodes(self):
        for writer, reader, new, old in (
            (vtkIOXML.vtkXMLDataSetWriter(), vtkIOXML.vtkXMLUnstructuredGridReader(), "2.3", "2.0"),
            (vtkIOLegacy.vtkDataSetWriter(), vtkIOLegacy.vtkDataSetReader(), "5.1", "5.0"),
        ):
            grid = cells_of(72, 3)
            ids = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(-1, 64)
            ids[:, 28:32] = ids[:, [30, 31, 28, 29]]
            path = self.write(writer, grid)
            path.write_bytes(path.read_bytes().replace(new.encode(), old.encode(), 1))
            reader.SetFileName(str(path))
            for expected in (output_of(reader), cells_of(72, 3)):
                self.assert_file(path, expected, 1.63, 0.01)

    def test_lagrange_cells_with_centres_or_an_order_for_each_axis(self):
        hexahedron, wedge = model.vtkLagrangeHexahedron(), model.vtkLagrangeWedge()
        quadrilateral = model.vtkLagrangeQuadrilateral()
        for cell, size, degrees in (
            (model.vtkLagrangeTriangle(), 7, None),
            (model.vtkLagrangeTetra(), 15, None),
            (model.vtkLagrangeWedge(), 21, (2, 2, 2, 21)),
            (hexahedron, 60, (2, 4, 3)),
            (wedge, 30, (3, 3, 2, 30)),
            (quadrilateral, 15, (4, 2)),
        ):
            cell.GetPointIds().SetNumberOfIds(size)
            cell.GetPoints().SetNumberOfPoints(size)
            if degrees:
                cell.SetOrder(*degrees)
            cell.Initialize()
            grid = one_cell(cell.GetCellType(), np.reshape(cell.GetParametricCoords(), (-1, 3)))
            if degrees:
                add_array(grid.GetCellData(), "orders", np.array([(*degrees, 0)[:3]]))
                grid.GetCellData().SetHigherOrderDegrees(grid.GetCellData().GetArray("orders"))
            with self.subTest(size=size):
                self.assert_file(self.write(vtkIOXML.vtkXMLDataSetWriter(), grid), grid, 0.61, 0.02)

    def test_quadratic_surfaces_and_convex_point_sets_are_cut_as_in_vtk(self):
        grids = [one_cell(41, np.random.default_rng(1).permutation(points_of(cells_of(12))))]
        for cell_type in (22, 23, 28, 30, 34):
            cell = model.vtkGenericCell()
            cell.SetCellType(cell_type)
            grids.append(one_cell(cell_type, np.reshape(cell.GetParametricCoords(), (-1, 3))))
        for grid in grids:
            add_array(grid.GetPointData(), "f", points_of(grid) @ [0.7, 1.1, 0.9])
            grid.GetPointData().SetActiveScalars("f")
            with self.subTest(cell_type=grid.GetCellType(0)):
                self.assert_file(self.write(vtkIOXML.vtkXMLDataSetWriter(), grid), grid, 0.61)

    def test_vtkhdf_holds_each_kind_of_grid(self):
        image = with_field(wavelet())
        tetrahedra = output_of(vtkDataSetTriangleFilter(), image)
        grids = [image, rectilinear(image), output_of(vtkImageDataToPointSet(), image), tetrahedra]
        grids.append(output_of(vtkConvertToPolyhedra(), tetrahedra))
        for (index, grid), level in itertools.product(enumerate(grids), (0, 4)):
            with self.subTest(grid=index, compression=level):
                writer = vtkHDFWriter()
                writer.SetCompressionLevel(level)
                self.assert_file(self.write(writer, grid, "input.vtkhdf"), grid, 3.1, 0.01)

    def test_blocks_and_partitions_add_up(self):
        left, right = image_of(-4, 0, -4, 4, -4, 4), image_of(0, 4, -4, 4, -4, 4)
        tetrahedra = [output_of(vtkDataSetTriangleFilter(), image) for image in (left, right)]
        parts = [tetrahedra[0], output_of(vtkConvertToPolyhedra(), tetrahedra[1])]
        inner = composite(model.vtkMultiBlockDataSet, sphere(), None, parts[1])
        partitions = composite(model.vtkPartitionedDataSet, *parts)
        external = vtkHDFWriter()
        external.SetUseExternalPartitions(True)
        for writer, name, whole, grids in (
            (
                vtkIOXML.vtkXMLMultiBlockDataWriter(),
                "a.vtm",
                composite(type(inner), left, inner),
                [left, parts[1]],
            ),
            (vtkHDFWriter(), "b.vtkhdf", composite(type(inner), parts[0], inner), parts),
            (vtkHDFWriter(), "c.vtkhdf", partitions, parts),
            (external, "d.vtkhdf", composite(type(partitions), *tetrahedra), tetrahedra),
        ):
            with self.subTest(name=name):
                found = self.contour(self.write(writer, whole, name), "--field", "f", "--iso", 3.1)
                self.assert_report(found, grids, 3.1, 0.01)
        next(self.folder.glob("d_*")).unlink()
        self.assertIn('member "', self.failure(self.folder / "d.vtkhdf", "--info"))

    def test_each_step_of_a_series_is_vtks(self):
        images = [with_field(wavelet(), k / 3) for k in range(3)]
        growing = [output_of(vtkDataSetTriangleFilter(), with_field(wavelet(n))) for n in (2, 3, 4)]
        spheres = [with_field(sphere(), k / 10) for k in range(3)]
        for index, grids in enumerate((images, growing, spheres)):
            writer = vtkHDFWriter()
            source = Steps(grids)
            writer.SetInputConnection(source.GetOutputPort())
            writer.SetFileName(str(self.folder / f"{index}.vtkhdf"))
            self.assertTrue(writer.Write())
            members = ""
            for k, grid in enumerate(grids):
                name = self.write(vtkIOXML.vtkXMLDataSetWriter(), grid, f"step{k}").name
                members += f'<DataSet timestep="{k / 2}" file="{name}"/>'
            listed = self.folder / "steps.pvd"
            listed.write_text(
                f'<VTKFile type="Collection"><Collection>{members}</Collection></VTKFile>'
            )
            for path in (listed, writer.GetFileName()):
                with self.subTest(grids=index, path=path):
                    found = self.contour(path, "--field", "f", "--iso", 3.1)
                    self.assertEqual([step["time"] for step in found["steps"]], [0, 0.5, 1])
                    self.assert_report(found, grids, 3.1, 0.01)
                    for step, grid in zip(found["steps"], grids):
                        self.assert_report(step, [grid], 3.1, 0.01)


if __name__ == "__main__":
    unittest.main()
