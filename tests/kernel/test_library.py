"""Which library a Python is given, and what it is told when there is none."""

import platform
import sys
import sysconfig

import pytest

from arena.kernel import library


def pretend(monkeypatch, system, machine, built_for="", bits=64):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr(sysconfig, "get_platform", lambda: built_for)
    monkeypatch.setattr(sys, "platform", system)
    monkeypatch.setattr(sys, "maxsize", 2 ** (bits - 1) - 1)


@pytest.mark.parametrize(
    ("python", "expected"),
    [
        (("linux", "x86_64"), "linux-x86_64.so"),
        (("linux", "aarch64"), "linux-aarch64.so"),
        (("darwin", "x86_64", "macosx-10.9-universal2"), "macos-x86_64.dylib"),
        (("darwin", "arm64", "macosx-10.9-universal2"), "macos-aarch64.dylib"),
        (("win32", "AMD64", "win-amd64"), "windows-x86_64.dll"),
        (("win32", "ARM64", "win-arm64"), "windows-aarch64.dll"),
        (("win32", "ARM64", "win-amd64"), "windows-x86_64.dll"),
    ],
)
def test_the_library_suits_the_python(monkeypatch, python, expected):
    with monkeypatch.context() as patch:
        pretend(patch, *python)
        found = library.path()
    assert found.name == expected


@pytest.mark.parametrize(
    ("python", "named"),
    [
        (("freebsd14", "amd64"), "freebsd14"),
        (("linux", "riscv64"), "riscv64"),
        (("linux", "aarch64", "", 32), "32-bit"),
        (("win32", "AMD64", "win32", 32), "32-bit"),
    ],
)
def test_a_platform_with_no_library_is_named(monkeypatch, python, named):
    with pytest.raises(library.KernelUnavailable, match=named), monkeypatch.context() as patch:
        pretend(patch, *python)
        library.path()


def test_a_checkout_that_was_not_built_says_how_to_build_it(monkeypatch, tmp_path):
    monkeypatch.setattr(library, "FOLDER", tmp_path)
    with pytest.raises(library.KernelUnavailable, match="pip install --editable"):
        library.load.__wrapped__()
