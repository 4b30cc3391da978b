"""hdf5_test.py TOOL: h5py reads Ferry's checkpoints by field name, and Ferry reads what h5py edits."""

import functools
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np

TOOL = sys.argv.pop(1)
STORED = Path(__file__).with_name("format_2.h5")


def ferry(command, path):
    return subprocess.run([TOOL, command, path], capture_output=True, text=True, check=False).stdout


def attributes(owner):
    return {name: value.tolist() for name, value in owner.attrs.items()}


def contents(group, seen=()):
    """Everything in a file, with a table that is linked twice on one path named only."""
    if isinstance(group, h5py.Dataset):
        return str(group.dtype), np.asarray(group[()]).tolist(), attributes(group)
    if group in seen:
        return "table"
    members = {name: contents(member, (*seen, group)) for name, member in group.items()}
    return members, attributes(group)


class Checkpoints(unittest.TestCase):
    def setUp(self):
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        self.path = Path(folder) / "état 1.h5"
        self.assertEqual(ferry("save", self.path), "")

    def replace(self, name, data, **options):
        with h5py.File(self.path, "r+") as file:
            del file[name]
            file.create_dataset(name, data=data, **options)
        return ferry("load", self.path)

    def test_h5py_reads_fields_by_name(self):
        with h5py.File(self.path) as file:
            self.assertEqual(file.attrs["ferry_format"], 2)
            one = file["one"]
            self.assertEqual(one["step"][()], 1)
            self.assertEqual(one["title"][:].tobytes(), b"step 1")
            self.assertEqual(one["rows/values"][:].tolist(), [1, 2, 3])
            self.assertEqual(one["rows/offsets"][:].tolist(), [0, 2, 2, 3])
            self.assertEqual(one["mask"].dtype, bool)
            self.assertEqual(one["waves"][1, 0], 5 + 6j)
            self.assertEqual(one["flagged"]["weight"][:].tolist(), [0.5, 1.5])
            self.assertEqual(one["extra/value"][:].tolist(), [7])
            self.assertEqual(one["groups/keys/values"][:].tobytes(), b"evennoneodd")
            self.assertEqual(file["many/waves/shapes"][:].tolist(), [[2, 2], [0, 0]])
            self.assertEqual(file["atoms/position"][3].tolist(), [3, -3, 0.5])
            self.assertEqual(file["atoms/phase"][:2].tolist(), [-1, 300])
            self.assertEqual(file["shared/index"][:].tolist(), [0, -1, 1, 0])
            self.assertEqual(file["family/children/values/age"][:].tolist(), [40, 38, 10])

    def test_a_new_file_has_the_format_of_the_stored_one(self):
        self.assertEqual(ferry("save-run", self.path), "")
        with h5py.File(self.path) as new, h5py.File(STORED) as old:
            self.assertEqual(contents(new["/"]), contents(old["/"]))

    def test_the_checksum_is_the_one_in_the_manual(self):
        def take(state, word):
            mixed = (state ^ word) * 0x9E3779B97F4A7C15 % 2**64
            return mixed ^ (mixed >> 29)

        with h5py.File(self.path) as file:
            data = file["atoms/position"][:].tobytes()
            stored = int(file["atoms/position"].attrs["ferry_checksum"]) % 2**64
        words = np.frombuffer(data + bytes(64 - len(data) % 64), "<u8").tolist()
        lanes = [functools.reduce(take, words[lane::8], lane + 1) for lane in range(8)]
        self.assertEqual(functools.reduce(take, lanes, 0), stored)

    def test_compressed_and_big_endian_data_loads(self):
        values = np.array([1, 2, 3], dtype=">f4")
        self.assertEqual(self.replace("one/rows/values", values, compression="gzip"), "same\n")

    def test_a_group_need_not_state_its_shape(self):
        with h5py.File(self.path, "r+") as file:
            del file["one/rows"].attrs["shape"], file["atoms"].attrs["shape"]
        self.assertEqual(ferry("load", self.path), "same\n")

    def test_an_edit_is_taken_once_its_checksum_is_gone(self):
        with h5py.File(self.path, "r+") as file:
            file["one/step"][()] = 5
        self.assertIn("/one/step is damaged", ferry("load", self.path))
        with h5py.File(self.path, "r+") as file:
            del file["one/step"].attrs["ferry_checksum"]
        self.assertEqual(ferry("load", self.path), "different\n")

    def test_what_cannot_be_right_is_named(self):
        for name, data, cause in [
            ("one/rows/offsets", [0, 2, 1, 3], "/one/rows has offsets that do not rise from 0"),
            ("one/rows/offsets", [0, 2, 2, 2**40], "/one/rows/values should have"),
            ("one/rows/values", [1.0, 2.0, 3.0], "holds float64, and should hold float32"),
            ("one/title", "step 1", "/one/title has one value"),
            ("one/label/index", 2, "/one/label names an alternative"),
            ("one/ids/keys", np.int32([4, 4]), "one key twice"),
            ("many/waves/shapes", [[2, 3], [0, 0]], "shapes that do not fit"),
            ("shared/index", [0, -1, 2, 0], "/shared has an index that lies outside"),
            ("family/children/values/children/index", [0, -1, -1], "something else owns"),
            ("atoms", [1, 2], "/atoms is a dataset, and should be a group"),
        ]:
            with self.subTest(name):
                ferry("save", self.path)
                message = self.replace(name, data)
                self.assertIn(cause, message)
                self.assertIn(str(self.path), message)

    def test_types_have_the_names_in_the_manual_and_may_be_renamed(self):
        ferry("save-run", self.path)
        with h5py.File(self.path, "r+") as file:
            limit = file["networks/limit"].attrs["ferry_type"]
            self.assertEqual(limit, b"std::chrono::duration<int64, std::ratio<1, 1000>>")
            layers = file["networks/layers/values/value"].attrs
            self.assertEqual(layers["ferry_alternatives"][2], b"ferry_test::stored::Dense<int64>")
            layers["ferry_alternatives"] = ["Relu", "Dense<float32>", "Linear"]
        self.assertIn("holds a Linear, which its type does not list", ferry("load-run", self.path))
        with h5py.File(self.path, "r+") as file:
            layers = file["networks/layers/values/value"].attrs
            layers["ferry_alternatives"] = ["Relu", "Dense<float32>", "Dense<int64>"]
        self.assertEqual(ferry("load-run", self.path), "same\n")

    def test_a_raw_pointer_cannot_leave_its_array(self):
        for pointer in (
            [99, 0, 1, 0, 0],
            [None, 0, 3, 0, 0],
            [None, 0, 2, 2, 0],
            [None, 0, 2, 1, 9],
        ):
            with self.subTest(pointer):
                ferry("save-run", self.path)
                with h5py.File(self.path, "r+") as file:
                    height = file["networks/height"]
                    height[0] = [pointer[0] or height[0, 0], *pointer[1:]]
                    del height.attrs["ferry_checksum"]
                self.assertIn("a raw pointer", ferry("load-run", self.path))

    def test_a_later_format_is_refused(self):
        with h5py.File(self.path, "r+") as file:
            file.attrs["ferry_format"] = 3
        self.assertIn("it has the format 3", ferry("load", self.path))


unittest.main()
