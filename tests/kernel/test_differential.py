import os
import subprocess
import sys

import pytest

from arena.kernel.calls import call
from arena.kernel.layout import GAME
from referee.gin.rules import PRESETS
from tests.kernel.differential import quick_share
from tools.build_kernel import build_sanitized

UNDER_SANITIZERS = """
import sys
from pathlib import Path

from arena.kernel import library
from tests.kernel.differential import quick_share
from tests.kernel.other_calls import make_other_calls

library.path = lambda: Path(sys.argv[1])
assert library.load()._name == sys.argv[1]
make_other_calls()
print(quick_share()["hands"])
"""


def test_c_and_numpy_agree_on_the_size_of_a_game():
    assert call("gin_game_size") == GAME.itemsize


@pytest.mark.slow
def test_the_kernel_agrees_with_the_engine():
    seen = quick_share()
    for kind in ("knock", "gin", "undercut", "void", "lay-offs", "target", "stalled", "drawn"):
        assert seen[kind] >= 5, seen
    assert all(seen[name] for name in PRESETS) and seen["house rules"] >= 18, seen


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It preloads gcc's sanitizer as Linux does.")
def test_the_sanitizers_find_nothing(tmp_path, pytestconfig):
    build_sanitized(library := tmp_path / "sanitized.so")
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    child = subprocess.run(
        [sys.executable, "-c", UNDER_SANITIZERS, library],
        env=os.environ | {"LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"},
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert child.returncode == 0, child.stderr
    assert int(child.stdout) >= 2000
