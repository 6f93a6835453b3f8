"""Calls into the library. C trusts what it is given, so every caller checks its inputs first."""

from collections.abc import Callable
from ctypes import c_int64, c_void_p
from functools import cache
from typing import Any

from numpy.typing import NDArray

from arena.kernel import library


def call(name: str, *arguments: NDArray[Any] | int | None) -> int:
    """Run an exported function without the GIL. Its result, if it has one, is an int64_t.

    An array is passed as a pointer, None as NULL, and a number as a 64-bit integer.
    """
    return _function(name)(*map(_convert, arguments))


@cache
def _function(name: str) -> Callable[..., int]:
    function = library.load()[name]
    function.restype = c_int64
    return function


def _convert(argument: NDArray[Any] | int | None) -> c_int64 | c_void_p:
    if argument is None:
        return c_void_p()
    if isinstance(argument, int):
        return c_int64(argument)
    if not (argument.flags.c_contiguous and argument.flags.aligned):
        raise ValueError("The kernel takes only contiguous, aligned arrays.")
    return c_void_p(argument.ctypes.data)
