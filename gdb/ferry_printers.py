"""gdb pretty-printers for ferry::array and ferry::view. Load them with `source` in gdb."""

import math
from collections.abc import Iterator
from typing import Any

import gdb


def extents(values: Any, rank: int) -> list[int]:
    """Read a C array or a std::array of extents."""
    first = values.address.cast(gdb.lookup_type("long long").pointer())
    return [int(first[dimension]) for dimension in range(rank)]


class Printer:
    """Shows the shape and the place, and the elements where gdb can read them."""

    def __init__(self, title: str, shape: list[int], data: Any, readable: bool) -> None:
        self._title = f"{title} of shape {' x '.join(map(str, shape))}"
        self._count = math.prod(shape) if readable else 0
        self._data = data
        if not readable:
            self._title += f" at {int(data):#x}"

    def to_string(self) -> str:
        return self._title

    def children(self) -> Iterator[tuple[str, Any]]:
        return ((f"[{i}]", self._data[i]) for i in range(self._count))

    def display_hint(self) -> str:
        return "array"


def is_plain(kind: Any) -> bool:
    """False for a type that holds containers: an array stores it as another, its view."""
    kind = kind.strip_typedefs()
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return is_plain(kind.target())
    if kind.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        return all(is_plain(field.type) for field in kind.fields() if hasattr(field, "bitpos"))
    return bool(kind.code != gdb.TYPE_CODE_PTR)


def view_printer(value: Any, kind: Any) -> Printer:
    shape = extents(value["extents_"], int(kind.template_argument(1)))
    readable = not str(kind.template_argument(2)).endswith("gpu_access")
    data = value["data_"]
    if data.type.strip_typedefs().code != gdb.TYPE_CODE_PTR:
        data = data["address_"]["address_"].cast(kind.template_argument(0).pointer())
    return Printer("ferry::view", shape, data, readable)


def array_printer(value: Any, kind: Any) -> Printer:
    backend = str(kind.template_argument(1)).removeprefix("ferry::").removesuffix("_backend")
    shape = extents(value["shape_"], int(kind.template_argument(2)))
    element = kind.template_argument(0)
    readable = backend in ("cpu", "checked") and is_plain(element)
    data = value["data_"].cast(element.pointer())
    return Printer(f"ferry::array on {backend}", shape, data, readable)


def find_printer(value: Any) -> Printer | None:
    kind = value.type.unqualified().strip_typedefs()
    name = kind.tag or ""
    if name.startswith("ferry::view<") and name.endswith(">"):
        return view_printer(value, kind)
    if name.startswith("ferry::array<") and name.endswith(">"):
        return array_printer(value, kind)
    return None


gdb.pretty_printers.append(find_printer)
