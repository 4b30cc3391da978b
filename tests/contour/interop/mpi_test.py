"""mpi_test.py PROGRAM: two ranks share out pieces that VTK wrote, and VTK reads their .pvtp."""

import json
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules import vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid
from vtkmodules.vtkFiltersCore import vtkMassProperties
from vtkmodules.vtkFiltersGeneral import vtkDataSetTriangleFilter
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
MPIRUN = shlex.split(
    "mpirun --allow-run-as-root --oversubscribe -np 2 --mca pml ob1 --mca btl self,vader"
    " --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0"
)


def add_array(fields: Any, name: str, values: Any) -> None:
    array = numpy_to_vtk(values, deep=True)
    array.SetName(name)
    fields.AddArray(array)


def slab(low: int, high: int) -> Any:
    """The wavelet's tetrahedra between two values of z."""
    source = vtkRTAnalyticSource()
    source.UpdateExtent((-10, 10, -10, 10, low, high))
    tetrahedra = vtkDataSetTriangleFilter()
    tetrahedra.SetInputData(source.GetOutput())
    tetrahedra.Update()
    grid = tetrahedra.GetOutput()
    add_array(grid.GetPointData(), "z", vtk_to_numpy(grid.GetPoints().GetData())[:, 2].copy())
    add_array(grid.GetCellData(), "low", np.full(grid.GetNumberOfCells(), low, np.int32))
    return grid


class TwoRanks(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.slabs = [slab(-10, -4), slab(-4, 2), slab(2, 10)]
        self.complaints = vtkStringOutputWindow()
        vtkOutputWindow.SetInstance(self.complaints)

    def write(self, grids: list[Any]) -> None:
        for i, grid in enumerate(grids):
            writer = vtkIOXML.vtkXMLUnstructuredGridWriter()
            writer.SetInputData(grid)
            writer.SetFileName(str(self.folder / f"in_{i}.vtu"))
            writer.Write()
        pieces = "".join(f'<Piece Source="in_{i}.vtu"/>' for i in range(len(grids)))
        (self.folder / "in.pvtu").write_text(
            f'<VTKFile type="PUnstructuredGrid"><PUnstructuredGrid>{pieces}'
            "</PUnstructuredGrid></VTKFile>"
        )

    def run_tool(self, arguments: str, status: int = 0, alone: bool = False) -> Any:
        command = [PROGRAM, "in.pvtu", "--backend", "cpu", "--threads", "1", *arguments.split()]
        done = subprocess.run(
            command if alone else MPIRUN + command,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def read_back(self, totals: dict[str, Any]) -> Any:
        reader = vtkIOXML.vtkXMLPPolyDataReader()
        reader.SetFileName(str(self.folder / "out.pvtp"))
        reader.Update()
        self.assertEqual(self.complaints.GetOutput(), "")
        surface = reader.GetOutput()
        self.assertEqual(surface.GetNumberOfPolys(), totals["triangles"])
        self.assertEqual(surface.GetNumberOfPoints(), totals["points"])
        mass = vtkMassProperties()
        mass.SetInputData(surface)
        self.assertAlmostEqual(mass.GetSurfaceArea(), totals["area"], delta=1e-2)
        return surface

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_the_levels_and_totals_are_those_of_one_process(self) -> None:
        self.write(self.slabs)
        arguments = "--field RTData --levels 3 --json"
        expected = json.loads(self.run_tool(arguments, alone=True).stdout)
        totals = json.loads(self.run_tool(f"{arguments} --carry-all -o out.pvtp").stdout)
        for key in ("triangles", "cells", "bounds"):
            self.assertEqual(totals[key], expected[key])
        self.assertAlmostEqual(totals["area"], expected["area"], delta=1e-2)
        surface = self.read_back(totals)
        np.testing.assert_allclose(
            vtk_to_numpy(surface.GetPointData().GetArray("z")),
            vtk_to_numpy(surface.GetPoints().GetData())[:, 2],
            atol=1e-5,
        )
        self.assertEqual(set(vtk_to_numpy(surface.GetCellData().GetArray("low"))), {-10, -4, 2})
        self.assertLessEqual({"out_0.vtp", "out_1.vtp"}, set(self.files()))
        alone = self.run_tool(f"{arguments} -o out.pvtp", alone=True)
        self.assertEqual(json.loads(alone.stdout)["points"], totals["points"])
        self.read_back(totals)

    def test_a_rank_may_have_no_piece(self) -> None:
        self.write([slab(-10, 10)])
        totals = json.loads(self.run_tool("--field RTData --iso 130 --json -o out.pvtp").stdout)
        self.assertEqual((totals["triangles"], totals["points"]), (11876, 6482))
        self.read_back(totals)

    def test_a_rank_may_have_no_cells(self) -> None:
        self.write([vtkUnstructuredGrid(), self.slabs[2]])
        totals = json.loads(self.run_tool("--field z --iso 5.5 --json -o out.pvtp").stdout)
        self.assertAlmostEqual(totals["area"], 400, delta=1e-3)
        self.read_back(totals)

    def test_pieces_may_differ_in_their_arrays_and_miss_the_surface(self) -> None:
        add_array(self.slabs[0].GetPointData(), "extra", np.zeros(21 * 21 * 7))
        last = self.slabs[2].GetPointData()
        add_array(last, "RTData", vtk_to_numpy(last.GetArray("RTData")).astype(np.float64))
        self.write(self.slabs)
        done = self.run_tool("--field z --iso 5.5,99 --carry-all --normals --json -o out.pvtp")
        self.assertEqual(done.stderr.count('field "extra" is not in every piece'), 1)
        self.assertIn('the surface at 99 is empty. "z" ranges from -10 to 10', done.stderr)
        fields = self.read_back(json.loads(done.stdout)).GetPointData()
        self.assertEqual(fields.GetArray("RTData").GetDataTypeAsString(), "double")
        np.testing.assert_allclose(vtk_to_numpy(fields.GetNormals())[:, 2], -1)

    def test_a_cell_field_without_ghost_cells_gets_a_warning(self) -> None:
        self.write(self.slabs)
        self.assertEqual(self.run_tool("--field low --iso 0").stderr.count("may have cracks"), 1)

    def test_a_bad_piece_ends_all_ranks_and_keeps_the_earlier_output(self) -> None:
        self.write(self.slabs)
        self.run_tool("--field z --iso 5.5 -o out.pvtp", alone=True)
        (self.folder / "in_2.vtu").write_text("rubbish")
        before = self.files()
        done = self.run_tool("--field RTData --iso 130 --json -o out.pvtp", status=1)
        self.assertEqual(done.stderr.count("ferry-contour: rank 1: in_2.vtu: not a VTK file"), 1)
        self.assertEqual((done.stdout, self.files()), ("", before))

    def test_a_rank_that_runs_out_of_room_leaves_nothing_written(self) -> None:
        self.write(self.slabs)
        before = self.files()
        # Only rank 1's file outgrows the limit, which leaves room for MPI's shared memory.
        levels = ",".join(str(3 + k / 50) for k in range(300))
        limit = 'ulimit -f 20000; exec "$0" "$@"'
        command = [PROGRAM, "in.pvtu", "--field", "z", "--iso", levels, "-o", "out.pvtp"]
        done = subprocess.run(
            [*MPIRUN, "sh", "-c", limit, *command, "--backend", "cpu"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("ferry-contour: rank 1: out_1.vtp: cannot write it", done.stderr)
        self.assertEqual(self.files(), before)

    def test_another_format_is_bad_usage(self) -> None:
        done = self.run_tool("--iso 130 -o out.vtp", status=2)
        self.assertEqual(done.stderr.count("the output must end in .pvtp"), 1)


if __name__ == "__main__":
    unittest.main()
