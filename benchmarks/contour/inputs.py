"""Writes one of the benchmark's input files with VTK, so that Ferry has no hand in them."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import VTK_HEXAHEDRON, VTK_TETRA, vtkCellArray
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid as Grid
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource
from vtkmodules.vtkIOXML import vtkXMLImageDataWriter, vtkXMLUnstructuredGridWriter


def image(low: int, high: int) -> Any:
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(low, high, low, high, low, high)
    source.Update()
    return source.GetOutput()


def bytes_image(n: int) -> Any:
    volume = image(-n, n - 1)
    values = vtk_to_numpy(volume.GetPointData().GetScalars())
    field = numpy_to_vtk(np.clip(values, 0, 255).astype(np.uint8), deep=True)
    field.SetName("RTData")
    volume.GetPointData().SetScalars(field)
    return volume


def tetrahedra(n: int) -> Any:
    split = vtkDataSetTriangleFilter()
    split.SetInputData(image(-n, n))
    split.Update()
    return split.GetOutput()


def assemble(points: Any, values: Any, cells: Any, cell_type: int) -> Any:
    grid = Grid()
    grid.SetPoints(vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(points, deep=True))
    field = numpy_to_vtk(values, deep=True)
    field.SetName("RTData")
    grid.GetPointData().SetScalars(field)
    ids = vtkCellArray()
    ids.SetData(cells.shape[1], numpy_to_vtk(cells.ravel().astype(np.int32), deep=True))
    grid.SetCells(cell_type, ids)
    return grid


def shuffled(n: int) -> Any:
    grid = tetrahedra(n)
    random = np.random.default_rng(1)
    order = random.permutation(grid.GetNumberOfPoints())
    cells = vtk_to_numpy(grid.GetCells().GetConnectivityArray()).reshape(-1, 4)
    cells = np.argsort(order)[cells[random.permutation(len(cells))]]
    points = vtk_to_numpy(grid.GetPoints().GetData())[order]
    return assemble(points, vtk_to_numpy(grid.GetPointData().GetScalars())[order], cells, VTK_TETRA)


def hexahedra(n: int) -> Any:
    side = 2 * n + 1
    points = np.mgrid[-n : n + 1, -n : n + 1, -n : n + 1][::-1].reshape(3, -1).T.astype(np.float32)
    lowest = np.arange(side**3).reshape(side, side, side)[:-1, :-1, :-1].reshape(-1, 1)
    base = np.array([0, 1, side + 1, side])
    cells = lowest + np.concatenate([base, base + side**2])
    volume = image(-n, n)
    return assemble(points, vtk_to_numpy(volume.GetPointData().GetScalars()), cells, VTK_HEXAHEDRON)


def flat_image(n: int) -> Any:
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(-n, n - 1, -n, n - 1, 0, 0)
    source.Update()
    return source.GetOutput()


def noise(n: int) -> Any:
    """A rough image, in which about one pixel in twenty is cut."""
    picture = flat_image(n)
    values = vtk_to_numpy(picture.GetPointData().GetScalars())
    values += np.random.default_rng(1).normal(0, 8, len(values)).astype(np.float32)
    return picture


def triangles(n: int) -> Any:
    split = vtkDataSetTriangleFilter()
    split.SetInputData(flat_image(n))
    split.Update()
    return split.GetOutput()


KINDS: dict[str, Callable[[int], Any]] = {
    "tetrahedra": tetrahedra,
    "zlib": tetrahedra,
    "shuffled": shuffled,
    "hexahedra": hexahedra,
    "image": lambda n: image(-n, n - 1),
    "bytes": bytes_image,
    "pixels": flat_image,
    "noise": noise,
    "triangles": triangles,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("n", type=int)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    writer = (
        vtkXMLImageDataWriter() if args.output.suffix == ".vti" else vtkXMLUnstructuredGridWriter()
    )
    writer.SetDataModeToAppended()
    writer.EncodeAppendedDataOff()
    writer.SetHeaderTypeToUInt64()
    if args.kind != "zlib":
        writer.SetCompressorTypeToNone()
    partial = args.output.with_suffix(".partial")
    writer.SetInputData(KINDS[args.kind](args.n))
    writer.SetFileName(str(partial))
    if not writer.Write():
        raise SystemExit(f"could not write {partial}")
    partial.rename(args.output)


if __name__ == "__main__":
    main()
