"""Tests the installed module. Run this file after `pip install .`."""

import tracemalloc
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import triangles
from numpy.typing import NDArray

Array = NDArray[Any]


def small_mesh() -> dict[str, Array]:
    """The arguments for two triangles, whose areas are 6 and 2."""
    return {
        "points": np.array([[0.0, 0.0], [4.0, 0.0], [0.0, 3.0], [2.0, -1.0]]),
        "corners": np.array([[0, 1, 2], [0, 1, 3]], dtype=np.int64),
        "out": np.zeros(2),
    }


def large_mesh(seed: int) -> dict[str, Array]:
    """The arguments for enough triangles to be shared among threads."""
    random = np.random.default_rng(seed)
    return {
        "points": random.random((100_000, 2)),
        "corners": random.integers(100_000, size=(200_000, 3)),
        "out": np.zeros(200_000),
    }


def unusable_forms(array: Array) -> Iterator[tuple[object, str]]:
    """The array's values in forms that would need a copy, each with words of its error."""
    yield array.astype(np.float32), "dtype=float32"
    yield array.astype(np.int32), "dtype=int32"
    yield array.astype(array.dtype.newbyteorder()), "dtype=[<>]"
    yield array[np.newaxis], r"shape=\(1, "
    yield array.repeat(2, axis=-1)[..., ::2], r"strides=\(.*16"
    yield array[::-1], r"strides=\(-"
    shifted = np.frombuffer(bytearray(b" " + array.tobytes()), array.dtype, offset=1)
    yield shifted.reshape(array.shape), "aligned=False"
    yield array.tolist(), "is a list"
    yield None, "is a NoneType"
    if array.ndim == 2:
        yield np.asfortranarray(array), r"strides=\(8, "
        yield array[:, :1].copy(), r"shape=\(\d, 1\)"


class Areas(unittest.TestCase):
    def assert_areas(self, points: Array, corners: Array, out: Array) -> None:
        sides = points[corners[:, 1:]] - points[corners[:, :1]]
        np.testing.assert_allclose(out, np.abs(np.linalg.det(sides)) / 2, atol=1e-14)

    def test_the_callers_array_is_written_in_place(self) -> None:
        whole = np.full(4, -1.0)
        triangles.areas(**small_mesh() | {"out": whole[1:3]})
        self.assertEqual(whole.tolist(), [-1, 6, 2, -1])

    def test_numpy_allocates_no_copy(self) -> None:
        mesh = large_mesh(0)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        triangles.areas(**mesh)
        _, peak_bytes = tracemalloc.get_traced_memory()
        self.assertLess(peak_bytes, 10_000)
        self.assert_areas(**mesh)

    def test_several_threads_may_call_at_once(self) -> None:
        meshes = [large_mesh(seed) for seed in range(3)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda mesh: triangles.areas(**mesh), meshes))
        for mesh in meshes:
            self.assert_areas(**mesh)

    def test_a_mesh_may_be_empty(self) -> None:
        triangles.areas(np.zeros((0, 2)), np.zeros((0, 3), np.int64), np.zeros(0))

    def test_an_array_that_would_need_a_copy_is_refused(self) -> None:
        mesh = small_mesh()
        for name, array in mesh.items():
            for form, words in unusable_forms(array):
                message = f"^{name} must be .*, but .*{words}"
                with self.subTest(message), self.assertRaisesRegex(TypeError, message):
                    triangles.areas(**mesh | {name: form})
        self.assertFalse(mesh["out"].any())

    def test_only_the_inputs_may_be_read_only(self) -> None:
        mesh = small_mesh()
        mesh["points"].flags.writeable = mesh["corners"].flags.writeable = False
        triangles.areas(**mesh)
        self.assert_areas(**mesh)
        mesh["out"].flags.writeable = False
        with self.assertRaisesRegex(TypeError, "^out must be a writeable.*writeable=False"):
            triangles.areas(**mesh)

    def test_out_must_have_one_element_for_each_triangle(self) -> None:
        for size in (1, 3):
            with self.assertRaisesRegex(ValueError, f"out has {size} elements, but there are 2"):
                triangles.areas(**small_mesh() | {"out": np.zeros(size)})

    def test_out_must_not_overlap_an_input(self) -> None:
        mesh = small_mesh()
        for name in ("points", "corners"):
            with self.assertRaisesRegex(ValueError, "shares memory"):
                triangles.areas(**mesh | {"out": mesh[name].ravel()[-2:].view(np.float64)})

    def test_a_fault_is_an_exception_and_the_module_stays_usable(self) -> None:
        for mesh in (small_mesh(), large_mesh(0)):
            for index in (-1, len(mesh["points"])):
                mesh["corners"][-1, 2] = index
                with self.assertRaisesRegex(triangles.KernelFault, "kernel measure.*FERRY_ASSERT"):
                    triangles.areas(**mesh)
            mesh["corners"][-1, 2] = 2
            triangles.areas(**mesh)
            self.assert_areas(**mesh)


if __name__ == "__main__":
    unittest.main()
