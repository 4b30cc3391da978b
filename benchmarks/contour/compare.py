"""Times ferry-contour beside VTK and Viskores on the same threads, and prints a table.

It needs a Python that has VTK, and writes 1.8 GB of inputs under build/:

    micromamba create -y -p build/peers -c conda-forge \\
        python=3.12 vtk-base=9.7.0 viskores=1.2.0 numpy
    build/peers/bin/python benchmarks/contour/compare.py build/bin/ferry-contour

--only picks rows, --repeat 1 times a first run, and --backend cuda times Ferry on a GPU.

VTK writes the inputs, and Viskores runs on OpenMP through vtkmContour. Points are merged, and
normals and attributes are off. For lines both sides give segments, not yet joined into polylines:
11,000 for the plain image and 274,000 for the noisy one. WORKS has the sizes, isovalues and peers.

Each side runs in three processes, in turns, and the best time counts. For the filter alone, each
process contours five times, reusing freed memory but no result. For the whole command, Ferry's time
and memory are those of its whole process, while VTK's leave out its start-up. The published memory
for the image of bytes is from --only bytes --repeat 1.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Work:
    kind: str
    n: int
    peers: tuple[str, ...]  # of which the fastest counts
    goal: float
    iso: float = 130

    def file(self, folder: Path) -> Path:
        extension = "vti" if self.kind in ("image", "bytes", "pixels", "noise") else "vtu"
        path = folder / f"{self.kind}-{self.n}.{extension}"
        if not path.exists():
            run([sys.executable, HERE / "inputs.py", self.kind, self.n, path])
        return path


LINEAR_GRID = ("vtkContour3DLinearGrid",)
IMAGE_LINES = ("vtkFlyingEdges2D", "vtkSynchronizedTemplates2D")
MESH_LINES = ("vtkContourGrid", "vtkContourFilter", "vtkContourFilter on PolyData")
WORKS = {
    "tetrahedra": Work("tetrahedra", 63, LINEAR_GRID, 8),
    "shuffled": Work("shuffled", 63, LINEAR_GRID, 2),
    "hexahedra": Work("hexahedra", 63, LINEAR_GRID, 6),
    "viskores": Work("tetrahedra", 63, ("Viskores",), 5),
    "image": Work("image", 256, ("vtkFlyingEdges3D",), 3),
    "bytes": Work("bytes", 256, ("vtkFlyingEdges3D",), 1, iso=129.5),
    "command": Work("zlib", 63, LINEAR_GRID, 2),
    "pixels": Work("pixels", 2048, IMAGE_LINES, 2),
    "noise": Work("noise", 1024, IMAGE_LINES, 2),
    "triangles": Work("triangles", 1024, MESH_LINES, 2),
}


@dataclass(frozen=True)
class Result:
    seconds: float
    bytes: int
    cells: int  # triangles or segments
    points: int
    name: str = "Ferry"


def run(command: list[object]) -> tuple[str, float, int]:
    """The command's output, its wall time and its peak memory."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return output, time.perf_counter() - start, 1024 * usage.ru_maxrss


def ferry(args: argparse.Namespace, iso: float, *arguments: object) -> Result:
    options = ["--iso", iso, "--json", "--backend", args.backend, "--threads", args.threads]
    output, wall, peak = run([args.program, *arguments, *options])
    report = json.loads(output)
    seconds = wall if "-o" in arguments else report["seconds"]["contour"]
    return Result(seconds, peak, report["triangles"] + report["segments"], report["points"])


def peer(args: argparse.Namespace, name: str, iso: float, *arguments: object) -> Result:
    options = ["--iso", iso, "--threads", args.threads]
    output = run([sys.executable, HERE / "peers.py", name, *arguments, *options])[0]
    return Result(**json.loads(output), name=name)


def best(results: list[Result]) -> Result:
    return min(results, key=lambda result: result.seconds)


def compare(args: argparse.Namespace, name: str) -> None:
    work = WORKS[name]
    path, output = work.file(args.data), args.data / "surface.vtp"
    whole = name == "command"
    ours: list[Result] = []
    theirs: list[Result] = []
    for _ in range(args.rounds):
        options = ("-o", output) if whole else ("--repeat", args.repeat)
        ours.append(ferry(args, work.iso, path, *options))
        options = ("--output", output) if whole else ("--repeat", args.repeat)
        theirs += [peer(args, each, work.iso, path, *options) for each in work.peers]
    own, other = best(ours), best(theirs)
    if abs(own.cells / other.cells - 1) > 0.001:
        raise SystemExit(f"{name}: {own.cells} cells, but the peer has {other.cells}")
    if other.name == "Viskores" and own.points == other.points:  # it merges only some of them
        raise SystemExit("vtkmContour fell back on VTK's own filter")
    ratio = other.seconds / own.seconds
    times = f"{1000 * own.seconds:.1f} ms | {1000 * other.seconds:.1f} ms"
    verdict = "met" if ratio >= work.goal else "MISSED"
    print(f"| {name} | {other.name} | {times} | {ratio:.1f}x | {work.goal:g}x, {verdict} |")
    if whole or name == "bytes":
        goal = 0.6 if whole else 1
        share = own.bytes / other.bytes
        sizes = f"{own.bytes / 2**20:.0f} MiB | {other.bytes / 2**20:.0f} MiB"
        verdict = "met" if share <= goal else "MISSED"
        print(f"| {name}, memory | {other.name} | {sizes} | {share:.0%} | {goal:.0%}, {verdict} |")


def scaling(args: argparse.Namespace) -> None:
    """N = 63 has 10.25 times the cells of N = 29, and N = 136 has 10.06 times those of N = 63."""
    results = {n: ferry(args, 130, "--wavelet", n, "--repeat", args.repeat) for n in (29, 63, 136)}
    for n, result in results.items():
        size = (
            f"{40 * n**3:,} cells: {1000 * result.seconds:.2f} ms, {result.bytes / 2**20:.0f} MiB"
        )
        print(f"wavelet {n}, {size}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="ferry-contour")
    parser.add_argument("--only", nargs="+", choices=[*WORKS, "scaling"])
    parser.add_argument("--data", type=Path, default=Path("build/contour-data"), help="for 1.8 GB")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeat", type=int, default=5, help="runs in each process")
    parser.add_argument("--rounds", type=int, default=3, help="processes, taken in turns")
    args = parser.parse_args()
    args.data.mkdir(parents=True, exist_ok=True)
    os.environ["OMP_NUM_THREADS"] = str(args.threads)
    names = args.only or [*WORKS, "scaling"]
    print("| work | peer | Ferry | peer | ratio | goal |\n| --- | --- | --- | --- | --- | --- |")
    for name in names:
        if name in WORKS:
            compare(args, name)
    if "scaling" in names:
        scaling(args)


if __name__ == "__main__":
    main()
