"""Draws the ratios in the tables of docs/performance.md as docs/images/benchmarks.svg.

The picture records a digest of its figures and of this script, which --check compares.
"""

import argparse
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
PICTURE = DOCS / "images" / "benchmarks.svg"
PEERS = {
    "Kernels on structs": "OpenMP, Kokkos",
    "Everyday kernels": "tuned OpenMP",
    "Compute-bound kernels": "on lanes; ISPC, tuned OpenMP",
    "Maths without lanes": "ISPC, tuned OpenMP",
    "Groups": "OpenMP",
    "Launches of every size": "a plain loop, OpenMP",
    "The slowest other calls": "plain loops, standard algorithms",
    "Without OpenMP": "Ferry with OpenMP",
    "Moving data": "the standard library, plain loops",
    "Algorithms": "Thrust on the CPU",
    "Sorting": "Highway's vqsort",
    "Reductions": "plain loops",
    "For applications": "Kokkos, OpenMP, HDF5",
    "Contouring": "VTK, Viskores",
    "On a GPU": "CUDA and CUB, on an H100",
    "SYCL": "plain SYCL, on a CPU",
    "Build time": "Kokkos",
}
RATIO_COLUMN = re.compile(r"ratio|smaller|larger|g\+\+|clang")
LEAST, MOST = 1 / 20, 20


def tables(section: str) -> Iterator[list[list[str]]]:
    for block in section.split("\n\n"):
        if "--- |" in block:
            header, _, *rows = block.strip().splitlines()
            yield [[cell.strip() for cell in line.split("|")] for line in (header, *rows)]


def ratios(table: list[list[str]]) -> Iterator[float]:
    """The table's ratios, and Ferry's times over the peer's where those stand side by side."""
    header, *rows = table
    for i, name in enumerate(header):
        if RATIO_COLUMN.match(name):
            yield from (float(row[i]) for row in rows if row[i])
        elif name.startswith("Ferry") and header[i + 1].startswith(("peer", "Kokkos")):
            peer = ""
            for row in rows:
                peer = row[i + 1] or peer
                yield float(row[i].replace(",", "")) / float(peer.replace(",", ""))


def read_figures() -> dict[str, list[float]]:
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    parts = re.split(r"^##+ (.*)$", page, flags=re.MULTILINE)
    figures = {
        heading: [ratio for table in tables(section) for ratio in ratios(table)]
        for heading, section in zip(parts[1::2], parts[2::2])
    }
    figures = {heading: values for heading, values in figures.items() if values}
    if differing := figures.keys() ^ PEERS.keys():
        sys.exit(f"PEERS and the sections with ratios differ in {sorted(differing)}")
    return figures


def draw(figures: dict[str, list[float]], digest: str) -> Figure:
    rcParams.update({"svg.hashsalt": digest, "font.size": 10})
    figure = Figure(figsize=(8.5, 1.2 + 0.43 * len(figures)), layout="constrained")
    axes = figure.subplots()
    for row, (heading, values) in enumerate(figures.items()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="0.95", zorder=0)
        for i, value in enumerate(values):
            colour = "#0072b2" if value < 0.9 else "#d55e00" if value > 1.1 else "0.4"
            height = row + 0.5 * ((i + 0.5) / len(values) - 0.5)
            marker = "o" if value >= LEAST else "<"
            axes.plot(max(value, LEAST), height, marker, color=colour, markersize=5, alpha=0.8)
            if value < LEAST:
                axes.text(1.1 * LEAST, height, f"{value:.2g}", size=8, va="center")
        beside = {"transform": axes.get_yaxis_transform(), "ha": "right"}
        axes.text(-0.01, row, heading, va="bottom", **beside)
        axes.text(-0.01, row + 0.07, PEERS[heading], va="top", size=8, color="0.35", **beside)
    axes.axvline(1, color="black", linewidth=1, zorder=1)
    axes.set(xscale="log", xlim=(0.9 * LEAST, MOST), ylim=(len(figures) - 0.5, -0.5), yticks=[])
    ticks = [0.1, 0.2, 0.5, 1, 2, 5, 10]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="0.85")
    axes.set_xlabel("Ferry's time over its peer's. Grey dots are within a tenth of it.")
    axes.set_title("← Ferry is faster", loc="left", color="#0072b2")
    axes.set_title("Ferry is slower →", loc="right", color="#d55e00")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the picture is stale")
    checks = parser.parse_args().check
    figures = read_figures()
    source = Path(__file__).read_text(encoding="utf-8")
    digest = hashlib.sha256(f"{figures}{source}".encode()).hexdigest()
    if not checks:
        draw(figures, digest).savefig(PICTURE, metadata={"Date": None, "Identifier": digest})
    elif digest not in PICTURE.read_text(encoding="utf-8"):
        sys.exit(f"The chart is stale. Run: {sys.executable} benchmarks/chart.py")


if __name__ == "__main__":
    main()
