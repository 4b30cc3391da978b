"""load.py FIRST SECOND: two plug-ins, loaded as Python loads its modules, have one queue."""

import _ctypes
import ctypes
import sys

first = ctypes.CDLL(sys.argv[1])
first.make_array.restype = ctypes.c_void_p
array = ctypes.c_void_p(first.make_array())
first.add_to(array, 1)

second = ctypes.CDLL(sys.argv[2])
assert second.first_of(array) == 1
second.add_to(array, 10)
assert first.first_of(array) == 11

# The queue, and the work in it, outlive the library that made them.
first.add_to(array, 100)
_ctypes.dlclose(first._handle)
assert second.first_of(array) == 111
