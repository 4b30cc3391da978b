"""Checks the layout of include/ferry: the order of its layers, and the size of its folders."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "ferry"
MOST_FILES = 22


def layers() -> list[str]:
    """The folders in the table of architecture.md, from the top layer down."""
    page = (ROOT / "docs" / "contributing" / "architecture.md").read_text(encoding="utf-8")
    return re.findall(r"^`([a-z_/]+/)` \|", page, re.MULTILINE)


def problems(order: list[str]) -> Iterator[str]:
    def depth(header: str) -> int | None:
        return next((i for i, folder in enumerate(order) if header.startswith(folder)), None)

    paths = sorted(HEADERS.rglob("*.hpp"))
    for path in paths:
        header = path.relative_to(HEADERS).as_posix()
        if header == "ferry.hpp":
            continue
        own = depth(header)
        if own is None:
            yield f"{header} is in no folder that architecture.md lists"
            continue
        text = path.read_text(encoding="utf-8")
        for included in re.findall(r"#\s*include <ferry/([^>]+)>", text):
            other = depth(included)
            if other is not None and other < own:
                yield f"{header} includes {included}, which is in a layer above it"
            if included == "ferry.hpp" and own > 0:
                yield f"{header} includes all of Ferry"
        if "FERRY_DETAIL_COMPILED " in text and not header.endswith(("_impl.hpp", "compiled.hpp")):
            yield f"{header} defines a function that is compiled once. Move it to an _impl.hpp"
    for folder, count in Counter(path.parent for path in paths).items():
        if count > MOST_FILES:
            yield f"{folder.relative_to(ROOT)} has {count} headers. Split it by job"


def main() -> int:
    found = list(problems(layers()))
    print("\n".join(found) or "The layers are in order.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
