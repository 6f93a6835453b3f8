"""Bots to submit, and what the engine shows of an arena's sandboxes."""

import platform
import re
import subprocess
import sys
from io import BytesIO
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from textwrap import dedent, indent
from zipfile import ZipFile

import sample_bots
from tests.server.sandbox.uploads import python_source

SAMPLES = Path(sample_bots.__file__).parent
_WITH_NUMPY = """
import numpy as np
from arena.sdk import Bot, deadwood

class Mine(Bot):
    def take_upcard(self, view):
        return deadwood(view.hand + view.upcard) < deadwood(view.hand)

    def discard(self, view):
        cards = list(view.legal_discards)
        return cards[np.argmin([deadwood(view.hand - card) for card in cards])]
"""
_WITH_SCIKIT_LEARN = """
from arena.sdk import Bot, deadwood
from sklearn.tree import DecisionTreeRegressor

WORTH = DecisionTreeRegressor().fit([[points] for points in range(101)], range(101))

class Mine(Bot):
    def take_upcard(self, view):
        return deadwood(view.hand + view.upcard) < deadwood(view.hand)

    def discard(self, view):
        cards = list(view.legal_discards)
        return cards[WORTH.predict([[deadwood(view.hand - card)] for card in cards]).argmin()]
"""
_SCIKIT_LEARN = "scikit-learn==1.9.1", "scipy==1.17.1", "numpy==2.4.6"
_NEVER_IMPORTED = re.compile(
    r"[^,]*(/tests?/|\.(pyi|pxd|pyx|tp|h|a)\b)|numpy/distutils/|scipy/(cluster|io|odr|signal)/"
    r"|sklearn/(cluster|datasets|ensemble|feature_extraction|manifold)/"
)


def scikit_learn_bot(folder):
    folder.mkdir()
    (folder / "bot.py").write_text(_WITH_SCIKIT_LEARN)
    (folder / "requirements.txt").write_bytes("Scikit-Learn\r\n".encode("utf-16"))
    return folder


def scikit_learn_wheels(python):
    """By their names. They are fetched once, from wherever this machine's pip gets packages."""
    cache = Path(gettempdir(), f"gin-arena-test-wheels-{python}")
    if not cache.exists():
        options = [
            f"--platform=manylinux_2_{n}_{platform.machine().replace('arm64', 'aarch64')}"
            for n in (17, 28)
        ]
        options += [f"--python-version={python}", "--only-binary=:all:", "--quiet"]
        with TemporaryDirectory() as scratch:
            wanted = ["--dest", f"{scratch}/wheels", *_SCIKIT_LEARN]
            subprocess.run([sys.executable, "-m", "pip", "download", *options, *wanted], check=True)
            Path(scratch, "wheels").rename(cache)
    return {path.name: _trimmed(path) for path in cache.iterdir()}


def _trimmed(path):
    """Docker copies each file of a package three times, and most are never imported."""
    buffer = BytesIO()
    with ZipFile(path) as wheel, ZipFile(buffer, "w") as trimmed:
        for name in filterfalse(_NEVER_IMPORTED.match, wheel.namelist()):
            data = wheel.read(name)
            if name.endswith(".dist-info/RECORD"):
                data = "".join(filterfalse(_NEVER_IMPORTED.match, data.decode().splitlines(True)))
            trimmed.writestr(name, data)
    return buffer.getvalue()


def three_languages(folder):
    """Each bot's file or folder, by its name."""
    (folder / "with_numpy.py").write_text(_WITH_NUMPY)
    return {"py": folder / "with_numpy.py", "js": SAMPLES / "javascript", "jvm": SAMPLES / "java"}


def python_file(folder, action="pass"):
    """A sound player that does `action` at the first move of each process."""
    path = folder / "mine.py"
    path.write_text(python_source(action))
    return path


def after_its_trial(action):
    """Only a hosted match has a number for its id."""
    game = "sys.modules['arena.sdk.printing']._moment(sys._getframe()).game"
    return f"if {game}[0].isdigit():\n" + indent(dedent(action), "    ")


def sandboxes(engine, arena_id):
    """The owner of each of an arena's containers and volumes, by its id."""
    ours = {"label": f"gin-arena.arena={arena_id}"}
    listed = engine.api.containers(all=True, filters=ours)
    listed += engine.api.volumes(filters=ours)["Volumes"] or []
    return {each.get("Id") or each["Name"]: each["Labels"]["gin-arena.owner"] for each in listed}


def remove_sandboxes(engine, arena_id):
    ours = {"label": f"gin-arena.arena={arena_id}"}
    for container in engine.api.containers(all=True, filters=ours):
        engine.api.remove_container(container["Id"], force=True, v=True)
    for volume in engine.volumes.list(filters=ours):
        volume.remove()
    for image in engine.api.images(filters=ours, quiet=True):
        engine.api.remove_image(image, force=True)
