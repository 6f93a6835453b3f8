"""The package as pip builds and installs it, and the kernel's libraries that it then holds.

Unpacking zig takes longer than all of this, so these builds borrow the tests' own copy. The Compose
test builds in isolation, from the declared requirements, in an image that has no compiler.
"""

import hashlib
import io
import json
import re
import shutil
import site
import struct
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import lief
import pytest

from arena.replays.files import read_replays
from arena.server.access.workers import release
from tools.harness import command

ROOT = Path(__file__).parents[3]
LIBRARIES = {
    "linux-aarch64.so": "ARM64",
    "linux-x86_64.so": "X86_64",
    "macos-aarch64.dylib": "ARM64",
    "macos-x86_64.dylib": "X86_64",
    "windows-aarch64.dll": "ARM64",
    "windows-x86_64.dll": "X86_64",
}
LINKERS_OWN = {"__dso_handle", "_mh_dylib_header"}
USE_THE_KERNEL = """
from arena.kernel import least_deadwood, library
print(library.path(), least_deadwood([0b10111])[0])
"""
SAY_THE_RELEASE = "from arena.server.access.workers import release; print(release())"
SAVE_THE_SITES_WHEEL = """
from arena.server.home.pages import wheel
open("served.whl", "wb").write(wheel.content())
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree's files, as a git repository of their own."""
    folder = tmp_path_factory.mktemp("repository")
    litter = shutil.ignore_patterns("__pycache__")
    for package in ("arena", "referee", "sample_bots", "tools", "docs"):
        shutil.copytree(ROOT / package, folder / package, ignore=litter)
    for name in ("pyproject.toml", "README.md", "CHANGELOG.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, repository):
    """`build` makes an sdist, and then the wheel from that."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "-o", folder, repository]
    subprocess.run(build, check=True)
    [wheel] = folder.glob("*-py3-none-any.whl")
    return wheel


def libraries_in(wheel):
    with ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.startswith("arena/kernel/lib/")]
        return {Path(name).name: archive.read(name) for name in names}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, repository, wheel, source):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    # The libraries are borrowed, to save a minute. This does not bring the checkout with them.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])

    def installed(*arguments):
        environment = command.environment(tmp_path) | {"PYTHONPATH": ""}
        return subprocess.check_output(arguments, cwd=tmp_path, env=environment, text=True)

    python = venv / "bin/python"
    requirement = wheel if source == "wheel" else f"git+{repository.as_uri()}"
    options = "--no-deps", "--no-build-isolation", "--ignore-installed"
    installed(python, "-m", "pip", "install", *options, requirement)

    library, deadwood = installed(python, "-c", USE_THE_KERNEL + SAVE_THE_SITES_WHEEL).split()
    assert Path(library).is_relative_to(venv) and deadwood == "5"
    assert libraries_in(tmp_path / "served.whl").keys() == LIBRARIES.keys()
    with ZipFile(tmp_path / "served.whl") as served:
        assert served.read("arena/docs/README.md") == (ROOT / "docs/README.md").read_bytes()
        assert served.read("arena/docs/CHANGELOG.md") == (ROOT / "CHANGELOG.md").read_bytes()
    assert installed(python, "-c", SAY_THE_RELEASE).strip() == release(), "or no worker could join"
    played = installed(venv / "bin/arena", "play", "javascript", "expert", "--games", "2", "--json")
    assert json.loads(played)["games"] == 2
    demo = json.loads(installed(venv / "bin/arena", "demo", "--games=2", "--out=d.gz", "--json"))
    assert demo["games"] == demo["verified"] == len(list(read_replays(tmp_path / "d.gz"))) == 12
    assert [row["forfeits"] for row in demo["standings"]] == [0, 0, 0, 0]


@pytest.mark.parametrize(("name", "processor"), LIBRARIES.items())
def test_each_library_exports_the_same_calls_and_imports_none(wheel, name, processor):
    source = "".join(path.read_text() for path in (ROOT / "arena/kernel/c").glob("*.c"))
    calls = set(re.findall(r"^EXPORT [^(]*\b(\w+)\(", source, re.MULTILINE))
    library = lief.parse(io.BytesIO(libraries_in(wheel)[name]))
    on_a_mac = name.startswith("macos")
    exported = {each.name.removeprefix("_" * on_a_mac) for each in library.exported_functions}
    assert calls and exported - LINKERS_OWN == calls
    assert library.abstract.header.architecture.name == processor
    # On macOS every library must name the system's own, from which the linker takes one helper.
    assert [each.name for each in library.imported_functions] == ["dyld_stub_binder"] * on_a_mac
    needed = [each for each in library.abstract.libraries if each != name]
    assert needed == ["/usr/lib/libSystem.B.dylib"] * on_a_mac


def test_the_library_for_arm_macs_is_signed_as_they_demand(wheel):
    """The signature's layout is that of cs_blobs.h in Apple's XNU."""
    data = libraries_in(wheel)["macos-aarch64.dylib"]
    start = lief.parse(io.BytesIO(data)).code_signature.data_offset
    directory = start + struct.unpack_from(">I", data, start + 16)[0]
    magic, _, _, flags, hashes, _, _, pages, signed, size, _, _, page_bits = struct.unpack_from(
        ">9I4B", data, directory
    )
    assert magic == 0xFADE0C02 and flags & 0x2, "an ad-hoc code directory"
    assert signed == start, "it covers all that comes before it"
    page = 1 << page_bits
    digests = [hashlib.sha256(data[:signed][at : at + page]) for at in range(0, signed, page)]
    assert data[directory + hashes :][: pages * size] == b"".join(d.digest() for d in digests)


def test_a_warning_from_the_compiler_fails_the_build(tmp_path):
    shutil.copytree(ROOT / "arena/kernel", tmp_path / "arena/kernel")
    (tmp_path / "tools").mkdir()
    tool = shutil.copy(ROOT / "tools/build_kernel.py", tmp_path / "tools")
    for source in (tmp_path / "arena/kernel/c").glob("*.c"):
        source.unlink()
    (tmp_path / "arena/kernel/c/careless.c").write_text("int one(int unused) { return 1; }\n")
    built = subprocess.run([sys.executable, tool, "--here"], capture_output=True, text=True)
    assert built.returncode and "unused parameter" in built.stderr
