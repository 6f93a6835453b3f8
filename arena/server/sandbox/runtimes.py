"""The table of runtimes: each one's image and limits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from arena.errors import ArenaError
from arena.files import read_file
from arena.packaging.building import BUILD_SECONDS
from arena.packaging.manifest import JAVA_VERSION, NODE_VERSION, PYTHON_VERSION
from arena.toml_file import known_keys, parse_toml


@dataclass(frozen=True)
class Runtime:
    """`pip` names the Python packages to add to the image if it lacks them."""

    image: str
    pip: tuple[str, ...] = ()
    memory_mb: int = 512
    cpus: float = 1.0
    processes: int = 128
    tmp_mb: int = 64
    build_seconds: float = BUILD_SECONDS
    environment: Mapping[str, str] = field(default_factory=dict)


_BUILT_IN = {
    "python": Runtime(f"python:{PYTHON_VERSION}-slim", pip=("numpy",)),
    "node": Runtime(f"node:{NODE_VERSION}-slim"),
    "java": Runtime(
        f"eclipse-temurin:{JAVA_VERSION}-jdk",
        memory_mb=1024,
        environment={"JAVA_TOOL_OPTIONS": "-XX:MaxRAMPercentage=70"},  # or it takes a quarter
    ),
}
_KEYS = [each.name for each in fields(Runtime)]
_RANGES = {
    "memory_mb": (16, 1 << 20),
    "cpus": (0.01, 1024),
    "processes": (8, 1 << 15),
    "tmp_mb": (1, 1 << 20),
    "build_seconds": (1, 3600),
}
_IMAGE = re.compile(r"\w[\w.:/@-]*", re.ASCII)
_REQUIREMENT = re.compile(r"\w[\w.-]*(==\w[\w.+!]*)?", re.ASCII)


def read_runtimes(path: Path | None, images: Mapping[str, str]) -> dict[str, Runtime]:
    """The built-in table with `images` in place of its own, changed and extended by the file."""
    runtimes = dict(_BUILT_IN)
    for name, image in images.items():
        if image:
            runtimes[name] = _changed(runtimes.get(name), {"image": image}, f"The {name} runtime")
    for typed, table in (parse_toml(read_file(path), str(path)) if path else {}).items():
        if not isinstance(table, dict):
            raise ArenaError(f"{path}: put {typed} under a runtime's heading, such as [python].")
        name, where = typed.strip().lower(), f"{path}: [{typed}]"
        runtimes[name] = _changed(runtimes.get(name), known_keys(table, _KEYS, where), where)
    return runtimes


def _changed(runtime: Runtime | None, settings: dict[str, Any], where: str) -> Runtime:
    if runtime is None and "image" not in settings:
        raise ArenaError(f"{where} needs an image.")
    for key, value in settings.items():
        if wanted := _wanted_instead(key, value):
            raise ArenaError(f"{where} has {key} = {value!r}, which must be {wanted}.")
    if "pip" in settings:
        settings["pip"] = tuple(settings["pip"])
    return replace(runtime or Runtime(""), **settings)


def _wanted_instead(key: str, value: object) -> str:
    if key == "image":
        good, wanted = _matches(_IMAGE, value), "an image's name"
    elif key == "pip":
        good = isinstance(value, list) and all(_matches(_REQUIREMENT, each) for each in value)
        wanted = 'a list such as ["numpy", "onnxruntime==1.20.1"]'
    elif key == "environment":
        good = isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
        wanted = 'a table such as {NAME = "text"}'
    else:
        low, high = _RANGES[key]
        whole = key not in ("cpus", "build_seconds")
        good = (type(value) is int or (type(value) is float and not whole)) and low <= value <= high
        wanted = f"a {'whole ' * whole}number from {low} to {high}"
    return "" if good else wanted


def _matches(pattern: re.Pattern[str], value: object) -> bool:
    return isinstance(value, str) and bool(pattern.fullmatch(value))
