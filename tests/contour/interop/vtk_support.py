"""What the tests against VTK share. The first argument of each is the program."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules import vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource
from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader
from vtkmodules.vtkIOPLY import vtkPLYReader

PROGRAM = sys.argv.pop(1)


def output_of(algorithm: Any, data: Any = None) -> Any:
    if data is not None:
        algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


def wavelet(n: int = 4) -> Any:
    source = vtkRTAnalyticSource()
    source.SetWholeExtent(-n, n, -n, n, -n, n)
    return output_of(source)


def add_array(fields: Any, name: str, values: Any) -> None:
    array = numpy_to_vtk(values, deep=True)
    array.SetName(name)
    fields.AddArray(array)


def points_of(data: Any) -> Any:
    return vtk_to_numpy(data.GetPoints().GetData()).astype(float)


def area_normals(surface: Any) -> Any:
    ids = vtk_to_numpy(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    corners = points_of(surface)[ids]
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def area_of(surface: Any) -> float:
    return float(np.linalg.norm(area_normals(surface), axis=1).sum())


class WithVtk(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.messages = vtkStringOutputWindow()
        vtkOutputWindow.SetInstance(self.messages)

    def write(self, writer: Any, data: Any, name: str = "input") -> Path:
        writer.SetInputData(data)
        writer.SetFileName(str(self.folder / name))
        self.assertTrue(writer.Write())
        return self.folder / name

    def contour(self, *arguments: object) -> Any:
        command = [PROGRAM, "--json", "--backend", "cpu", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def read_back(self, extension: str, *arguments: object) -> tuple[Any, Any]:
        path = self.folder / f"surface.{extension}"
        report = self.contour(*arguments, "-o", path)
        reader = {
            "vtp": vtkIOXML.vtkXMLPolyDataReader,
            "vtk": vtkIOLegacy.vtkPolyDataReader,
            "ply": vtkPLYReader,
            "stl": vtkSTLReader,
            "obj": vtkOBJReader,
        }[extension]()
        reader.SetFileName(str(path))
        surface = output_of(reader)
        self.assertEqual(self.messages.GetOutput(), "")
        return surface, report

    def failure(self, *arguments: object) -> str:
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1, done.stderr)
        return done.stderr
