"""Hatch runs this whenever it makes a wheel, to add every platform's kernel and the manual."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = [sys.executable, str(Path(__file__).with_name("build_kernel.py"))]
        # An editable install runs from the checkout. Any other leaves the checkout as it was.
        if version != "editable":
            self._folder = TemporaryDirectory()
            command += ["--out", self._folder.name]
            build_data["force_include"][self._folder.name] = "arena/kernel/lib"
            manual = "arena/docs"  # where arena/manual.py looks
            build_data["force_include"]["docs"] = manual
            build_data["force_include"]["CHANGELOG.md"] = f"{manual}/CHANGELOG.md"
        subprocess.run(command, check=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._folder.cleanup()
