"""Checks that docs/reference/ mentions each public name in code type.

A public name is one that namespace ferry, or a namespace within it other than detail, declares. It
is also any FERRY_ macro or variable that a header defines or reads, other than FERRY_DETAIL_ ones.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import clang
from clang.cindex import Cursor, CursorKind, Index, TranslationUnit

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = (ROOT / "include", ROOT / "contour" / "include")
# These headers need toolkits and libraries that may be absent. The parser reads on past its errors.
OPTIONAL = (
    "ferry/contour/vtk.hpp",
    "ferry/interop/*.hpp",
    "ferry/backends/*/value.hpp",
    "ferry/backends/gpu/services.hpp",
    "ferry/backends/sycl/driver.hpp",
)
KEEP_GOING = 0x200  # CXTranslationUnit_KeepGoing, which the bindings do not name
# If the parser stops seeing one of these, the check has gone blind to a part of the headers.
LANDMARKS = {"launch", "sqrt", "hip_backend", "native_queue", "to_kokkos", "mpi::send"}


def parse() -> Cursor:
    headers = ["ferry/ferry.hpp", "ferry/contour.hpp"] + [
        path.relative_to(folder).as_posix()
        for pattern in OPTIONAL
        for folder in FOLDERS
        for path in sorted(folder.glob(pattern))
    ]
    resources = Path(clang.__path__[0]) / "native" / "resource"
    options = ["-std=c++20", "-ferror-limit=0", "-DFERRY_DETAIL_HAS_LIBRARY"]
    options += [f"-resource-dir={resources}", *(f"-I{folder}" for folder in FOLDERS)]
    source = "".join(f"#include <{header}>\n" for header in headers)
    flags = TranslationUnit.PARSE_SKIP_FUNCTION_BODIES | KEEP_GOING
    return Index.create().parse("all.cpp", options, [("all.cpp", source)], flags).cursor


def declared(namespace: Cursor, prefix: str = "") -> Iterator[str]:
    for child in namespace.get_children():
        name = child.spelling
        if child.kind == CursorKind.NAMESPACE:
            if not name.startswith("detail"):
                is_inline = next(child.get_tokens()).spelling == "inline"
                yield from declared(child, prefix if is_inline else f"{prefix}{name}::")
        elif name.isidentifier() and child.semantic_parent.get_usr() == namespace.get_usr():
            yield prefix + name


def public_names() -> set[str]:
    blocks = [child for child in parse().get_children() if child.spelling == "ferry"]
    names = {name for block in blocks for name in declared(block)}
    for folder in FOLDERS:
        for path in folder.rglob("*.hpp"):
            text = path.read_text(encoding="utf-8")
            names.update(re.findall(r"\bFERRY_(?!DETAIL_)\w+", text))
    return names


def words_in_code(page: Path) -> set[str]:
    code = re.findall(r"```.*?```|`[^`]*`", page.read_text(encoding="utf-8"), re.DOTALL)
    return set(re.findall(r"\w+", " ".join(code)))


def main() -> int:
    names = public_names()
    pages = [words_in_code(page) for page in (ROOT / "docs" / "reference").glob("*.md")]
    found = [f"the parser did not find {name}" for name in sorted(LANDMARKS - names)]
    found += [
        f"{name} is public, and is not in docs/reference/"
        for name in sorted(names)
        if not any(words.issuperset(name.split("::")) for words in pages)
    ]
    print("\n".join(found) or f"All {len(names)} public names are in the reference.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
