"""Uploads as plain processes, for an organiser who trusts every author. Nothing is contained."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import mkdtemp

import psutil

from arena.packaging.bot_files import Files, write_files
from arena.packaging.building import Command, build_here, for_this_machine
from arena.seating.pipe import BotLog, Pipe, ProcessPipe
from arena.server.sandbox.runtimes import Runtime
from arena.server.sandbox.sandbox import Sandbox, files_in


class ProcessSandbox(Sandbox):
    PATH_SEPARATOR = os.pathsep

    def __init__(self, runtimes: Mapping[str, Runtime]) -> None:
        warning = "Uploads run as plain processes, with this user's rights."
        super().__init__(runtimes, [warning], os.cpu_count() or 1, psutil.virtual_memory().total)

    def check(self) -> None:
        """Plain processes depend on nothing that can go away."""

    def remove_orphans(self, is_alive: Callable[[str], bool]) -> int:
        return 0  # a bot's input ends with its worker, which tells it to exit

    def _build(self, runtime: Runtime, command: Command, folder: Path) -> tuple[Files, str]:
        output = build_here(command, folder, runtime.build_seconds)
        return files_in(folder), output

    def _opener(
        self, runtime: Runtime, command: Command, files: Callable[[], Files], log: BotLog
    ) -> Callable[[], Pipe]:
        return lambda: _CopyPipe(command, files(), log)


class _CopyPipe(ProcessPipe):
    """A process in a copy of the bot that lasts as long as it does."""

    def __init__(self, command: Command, files: Files, log: BotLog) -> None:
        self._copy = Path(mkdtemp(prefix="arena-bot-"))
        try:
            write_files(files, self._copy)
            super().__init__(for_this_machine(command, self._copy), self._copy, log)
        except BaseException:
            shutil.rmtree(self._copy, ignore_errors=True)
            raise

    def kill(self) -> None:
        super().kill()
        shutil.rmtree(self._copy, ignore_errors=True)
