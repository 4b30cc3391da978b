"""Runs one peer in a process of its own and prints what it measured as JSON."""

import argparse
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkPolyData
from vtkmodules.vtkFiltersCore import (
    vtkContour3DLinearGrid,
    vtkContourFilter,
    vtkContourGrid,
    vtkFlyingEdges2D,
    vtkFlyingEdges3D,
    vtkSynchronizedTemplates2D,
)
from vtkmodules.vtkIOXML import (
    vtkXMLImageDataReader,
    vtkXMLPolyDataWriter,
    vtkXMLUnstructuredGridReader,
)


def read(path: Path) -> Any:
    reader = vtkXMLImageDataReader() if path.suffix == ".vti" else vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    return reader.GetOutput()


def as_poly_data(grid: Any) -> Any:
    polygons = vtkPolyData()
    polygons.SetPoints(grid.GetPoints())
    polygons.SetPolys(grid.GetCells())
    polygons.GetPointData().ShallowCopy(grid.GetPointData())
    return polygons


def linear_grid() -> Any:
    algorithm = vtkContour3DLinearGrid()  # which always merges points
    algorithm.SetInterpolateAttributes(False)
    return algorithm


def flying_edges() -> Any:
    algorithm = vtkFlyingEdges3D()
    algorithm.SetInterpolateAttributes(False)
    algorithm.ComputeGradientsOff()
    return algorithm


def viskores() -> Any:
    from vtkmodules.vtkAcceleratorsVTKmFilters import vtkmContour

    algorithm = vtkmContour()
    return algorithm


FILTERS: dict[str, Callable[[], Any]] = {
    "vtkContour3DLinearGrid": linear_grid,
    "vtkFlyingEdges3D": flying_edges,
    "Viskores": viskores,
    "vtkFlyingEdges2D": vtkFlyingEdges2D,
    "vtkSynchronizedTemplates2D": vtkSynchronizedTemplates2D,
    "vtkContourGrid": vtkContourGrid,
    "vtkContourFilter": vtkContourFilter,
    "vtkContourFilter on PolyData": vtkContourFilter,
}


def contour(name: str, grid: Any, iso: float) -> tuple[Any, float]:
    algorithm = FILTERS[name]()
    for switch in ("ComputeNormalsOff", "ComputeScalarsOff"):
        if hasattr(algorithm, switch):
            getattr(algorithm, switch)()
    algorithm.SetInputData(grid)
    algorithm.SetValue(0, iso)
    start = time.perf_counter()
    algorithm.Update()
    return algorithm.GetOutput(), time.perf_counter() - start


def write(surface: Any, path: Path) -> None:
    """Raw and uncompressed, which is VTK's fastest form and the one that ferry-contour writes."""
    writer = vtkXMLPolyDataWriter()
    writer.SetDataModeToAppended()
    writer.EncodeAppendedDataOff()
    writer.SetCompressorTypeToNone()
    writer.SetInputData(surface)
    writer.SetFileName(str(path))
    if not writer.Write():
        raise SystemExit(f"could not write {path}")


def memory(key: str) -> int:
    found = re.search(rf"{key}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    if found is None:
        raise SystemExit(f"the system does not report {key}")
    return 1024 * int(found[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", choices=FILTERS)
    parser.add_argument("file", type=Path)
    parser.add_argument("--iso", type=float, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--output", type=Path, help="time reading and writing too")
    args = parser.parse_args()
    if not vtkSMPTools.SetBackend("TBB"):
        raise SystemExit("this VTK has no TBB back end")
    vtkSMPTools.Initialize(args.threads)

    idle = memory("VmRSS")
    start = time.perf_counter()
    grid = read(args.file)
    if args.filter.endswith("PolyData"):
        grid = as_poly_data(grid)
    surface, seconds = contour(args.filter, grid, args.iso)
    if args.output:
        write(surface, args.output)
        seconds = time.perf_counter() - start
    for _ in range(args.repeat - 1):
        seconds = min(seconds, contour(args.filter, grid, args.iso)[1])
    result = {"seconds": seconds, "bytes": memory("VmHWM") - idle}
    counts = {"cells": surface.GetNumberOfCells(), "points": surface.GetNumberOfPoints()}
    print(json.dumps(result | counts))


if __name__ == "__main__":
    main()
