"""Checks the manual: each C++ snippet is cut from compiled code, and each link leads somewhere."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMPILED = ("benchmarks", "contour", "examples", "include", "tests")


def squeezed(code: str) -> str:
    """Drop comments and white space, so that a snippet may be indented and annotated freely."""
    return re.sub(r"\s+", "", re.sub(r"//.*", "", code))


def problems(page: Path, sources: list[str]) -> Iterator[str]:
    text = page.read_text(encoding="utf-8")
    for block in re.findall(r"^ *```cpp\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL):
        # A blank line may stand for code that is left out.
        for part in block.split("\n\n"):
            if not any(squeezed(part) in source for source in sources):
                yield f"this snippet is in no compiled file:\n{part}"
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        if not (page.parent / target).exists():
            yield f"the link to {target} leads nowhere"


def main() -> int:
    sources = [
        squeezed(path.read_text(encoding="utf-8"))
        for folder in COMPILED
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".cpp", ".hpp", ".cu")
    ]
    found = [
        f"{page.relative_to(ROOT)}: {problem}"
        for page in [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
        for problem in problems(page, sources)
    ]
    print("\n".join(found) or "The manual's snippets and links are in order.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
