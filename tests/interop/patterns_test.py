"""patterns_test.py PROGRAM BACKEND MPIRUN...: the example restarts to the bits of an unbroken run."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

PROGRAM, BACKEND, *MPIRUN = sys.argv[1:]


class Patterns(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def attempt(self, ranks, *arguments):
        command = [*MPIRUN, "-np", str(ranks), PROGRAM, BACKEND, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def square(self, ranks, steps, name, *restart):
        """The bits of both fields without their halos, and what was printed."""
        done = self.attempt(ranks, steps, name, *restart)
        self.assertEqual(done.returncode, 0, done.stderr)
        strips = []
        for rank in range(ranks):
            with h5py.File(self.folder / f"{name}.{rank}-of-{ranks}.h5") as file:
                strips.append([file[field][1:-1, 1:-1] for field in ("food", "catalyst")])
        return np.concatenate(strips, axis=2).tobytes(), done.stdout

    def test_a_restart_and_the_number_of_ranks_change_no_bit(self):
        unbroken, _ = self.square(2, "40", "unbroken")
        early, _ = self.square(2, "15", "early")
        resumed, printed = self.square(2, "40", "resumed", "early")
        self.assertIn("steps 15 to 40", printed)
        self.assertTrue(early != unbroken)
        self.assertTrue(resumed == unbroken)
        self.assertTrue(self.square(1, "40", "alone")[0] == unbroken)

    def test_a_missing_checkpoint_is_named(self):
        done = self.attempt(2, "1", "out", "nowhere")
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("cannot load nowhere.", done.stderr)


unittest.main(argv=sys.argv[:1])
