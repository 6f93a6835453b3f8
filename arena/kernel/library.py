"""Finds and loads the compiled kernel. Installing the package builds one for each platform."""

import ctypes
import platform
import sys
import sysconfig
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "lib"
PROCESSORS = ("x86_64", "aarch64")
SUFFIXES = {"linux": ".so", "macos": ".dylib", "windows": ".dll"}
_OTHER_NAMES = {"darwin": "macos", "win32": "windows", "amd64": "x86_64", "arm64": "aarch64"}


class KernelUnavailable(RuntimeError):
    """This is raised when the installation has no compiled kernel for this machine."""


def filename(system: str, processor: str) -> str:
    """The library for a system and a processor, under any of their usual names.

    >>> filename("darwin", "arm64"), filename("win32", "AMD64")
    ('macos-aarch64.dylib', 'windows-x86_64.dll')
    """
    system, processor = (_OTHER_NAMES.get(n.lower(), n.lower()) for n in (system, processor))
    if system not in SUFFIXES or processor not in PROCESSORS:
        raise KernelUnavailable(
            "The compiled kernel needs a 64-bit Python on Linux, macOS or Windows, with an x86-64 "
            f"or Arm processor. This Python is for {system} on {processor}."
        )
    return f"{system}-{processor}{SUFFIXES[system]}"


def path() -> Path:
    """Where the library for this Python belongs."""
    processor = platform.machine()
    if sys.platform == "win32":
        # Windows on Arm also runs Pythons made for x86-64, and machine() gives the real processor.
        processor = sysconfig.get_platform().removeprefix("win-")
    if sys.maxsize < 2**32:
        processor = f"32-bit {processor}"
    return FOLDER / filename(sys.platform, processor)


@cache
def load() -> ctypes.CDLL:
    """The library, whose calls release the GIL."""
    library = path()
    if not library.is_file():
        raise KernelUnavailable(
            f"The compiled kernel is missing: there is no {library}. Installing Gin Arena builds "
            "it, so run `pip install --editable .` in a checkout, or install the package again."
        )
    return ctypes.CDLL(str(library))
