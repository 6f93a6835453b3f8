"""What workers ask of a sandbox, and the part that is the same with or without containers."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import ArenaError, Unavailable
from arena.files import read_file
from arena.packaging.bot_files import Files, files_on_disk, safe_path, write_files
from arena.packaging.building import Command, commands
from arena.packaging.manifest import Manifest, find_manifest
from arena.packaging.requirements import find_requirements, parse_requirements
from arena.packaging.wheels import Wheels, markers_of, versions_in
from arena.seating.bridge import BridgedBot
from arena.seating.cores import Cores, Turn
from arena.seating.overload import Overload
from arena.seating.pipe import BotFailed, BotLog, Pipe
from arena.seating.stepped_bot import SteppedBot
from arena.seating.supervisor import BotSupervisor
from arena.server.sandbox.built import (
    LARGEST_BUILD_FOLDER,
    Launch,
    read_files,
    read_launch,
    refuse_large_build,
    write_built,
)
from arena.server.sandbox.capped_log import CappedLog
from arena.server.sandbox.kept import KeptUpload, memory_of
from arena.server.sandbox.runtimes import Runtime, as_text, with_changes
from arena.v1.runtimes_pb2 import Platform, RuntimeRow, RuntimeSettings, RuntimeTable

# Under Docker Compose, temporary files take memory. A trial has reserved some, and a match has not.
_MOST_REINSTALLS = 2


class Sandbox(ABC):
    """Safe from any thread. The bot's faults raise BotFailed, and the engine's Unavailable."""

    PATH_SEPARATOR: str

    def __init__(
        self, runtimes: Mapping[str, Runtime], warnings: list[str], cpus: int, memory: int
    ) -> None:
        self.warnings = warnings
        self.host_cpus, self.host_memory = cpus, memory
        self.cores, self.overload = Cores(inf), Overload()
        self._given = self._runtimes = dict(runtimes)
        self._settings = RuntimeSettings()
        self._platforms: dict[str, Platform] = {}
        self._installing: dict[Sequence[str], threading.Lock] = {}
        self._reinstalling = threading.Semaphore(_MOST_REINSTALLS)

    def follow(self, settings: RuntimeSettings) -> None:
        """What the staff have set holds for every bot that is built or launched from now on."""
        if settings != self._settings:
            self._runtimes, self._platforms = with_changes(self._given, settings.changes), {}
            self._settings = settings

    def report(self) -> RuntimeTable:
        """The runtimes without the staff's changes. One that they added has no settings here."""
        given = {name: as_text(runtime) for name, runtime in self._given.items()}
        return RuntimeTable(
            runtimes=[
                RuntimeRow(name=name, settings=given.get(name), platform=self._platforms.get(name))
                for name in self._runtimes
            ]
        )

    def keep_to(self, cpus: float, slowness: float = 1.0) -> None:
        """Bots that are launched from now on take turns at this many cores."""
        self.cores = Cores(min(cpus, self.host_cpus), slowness=slowness)

    @property
    def least_memory(self) -> int:
        """The bytes that a sandbox of the smallest runtime can take."""
        return min(map(memory_of, self._runtimes.values()))

    @property
    def memory_for_a_trial(self) -> int:
        """Enough bytes to build or to run a bot of any runtime."""
        return max(map(memory_of, self._runtimes.values())) + LARGEST_BUILD_FOLDER

    def build(self, files: Files, log: BotLog, ignores_requirements: bool = False) -> Files:
        """The built bot. The build's output goes to `log`, or else into the BotFailed."""
        manifest = self._manifest_of(files)
        runtime, run = self._runtimes[manifest.runtime], manifest.run
        try:
            if pins := () if ignores_requirements else self._pin(manifest, files):
                wheels = self._wheels(runtime, runtime.packages_mb)
                runtime = self._install(runtime, pins, partial(wheels.install, pins))
                log.printed(f"Its packages are {', '.join(versions_in(pins))}.\n")
            if manifest.build or manifest.eaai:
                with self.cores.held(1), TemporaryDirectory(prefix="arena-build-") as scratch:
                    folder = Path(scratch)
                    write_files(files, folder)
                    build, run = commands(manifest, folder, self.PATH_SEPARATOR)
                    files, output = self._build(runtime, build, folder)
                if output:
                    log.printed(output)
            return write_built(Launch(manifest.runtime, manifest.main, run, pins), files)
        except Unavailable:
            raise
        except ArenaError as error:
            raise BotFailed(str(error)) from None

    def launch(self, built: Files, log: BotLog) -> BotSupervisor:
        """Each start of the supervisor is a fresh copy of the bot, and its `close` removes all."""
        return self.keepable(built, log).shared.supervisor

    def keepable(self, built: Files, log: BotLog) -> KeptUpload:
        """`built` is read again for each start, so a kept bot need hold no copy of its files."""
        launch, capped = read_launch(built), CappedLog(log)
        runtime = self._runtime_to_run(launch)
        opener = self._opener(runtime, launch.command, lambda: read_files(built), capped)
        turn = Turn(self.cores, runtime.cpus)
        bot = BridgedBot(opener, {}, capped, bool(launch.main), turn, self.overload)
        return KeptUpload(bot, runtime, capped)

    def launch_stepped(self, built: Files, log: BotLog) -> SteppedBot:
        """Like `launch`, for a caller that asks for one move at a time."""
        launch, capped = read_launch(built), CappedLog(log)
        runtime = self._runtime_to_run(launch)
        opener = self._opener(runtime, launch.command, lambda: read_files(built), capped)
        return SteppedBot(opener, {}, capped, uses_sdk=bool(launch.main))

    def cpus(self, built: Files) -> float:
        return self._runtime_of(read_launch(built)).cpus

    @abstractmethod
    def check(self) -> None:
        """Raises Unavailable if no bot could be started now."""

    @abstractmethod
    def remove_orphans(self, is_alive: Callable[[str], bool]) -> int:
        """Remove what dead owners or an outage left, and return the number of containers."""

    @abstractmethod
    def _platform(self, runtime: Runtime) -> Platform: ...

    @abstractmethod
    def _with_packages(
        self, runtime: Runtime, pins: Sequence[str], install: Callable[[Path], None]
    ) -> Runtime:
        """A runtime in which they can be imported. `install` is called once for equal sets."""

    @abstractmethod
    def _build(self, runtime: Runtime, command: Command, folder: Path) -> tuple[Files, str]:
        """The files and the output of a build of what is in `folder`."""

    @abstractmethod
    def _opener(
        self, runtime: Runtime, command: Command, files: Callable[[], Files], log: BotLog
    ) -> Callable[[], Pipe]: ...

    def _manifest_of(self, files: Files) -> Manifest:
        try:
            manifest = find_manifest(files, files.__getitem__)
        except ArenaError as error:
            raise BotFailed(str(error)) from None
        if manifest.runtime not in self._runtimes:
            known = ", ".join(self._runtimes)
            raise BotFailed(
                f"This arena has no runtime {manifest.runtime[:40]!r}. In bot.toml, choose one of "
                f"these: {known}."
            )
        return manifest

    def _pin(self, manifest: Manifest, files: Files) -> tuple[str, ...]:
        if not (name := find_requirements(manifest, files)):
            return ()
        runtime = self._runtimes[manifest.runtime]
        wheels = self._wheels(runtime, runtime.packages_mb)
        self._platforms[manifest.runtime] = wheels.platform
        return wheels.pin(parse_requirements(files[name], markers_of(wheels.platform)), runtime.pip)

    def _install(
        self, runtime: Runtime, pins: Sequence[str], install: Callable[[Path], None]
    ) -> Runtime:
        with self._installing.setdefault(pins, threading.Lock()):
            return self._with_packages(runtime, pins, install)

    def _wheels(self, runtime: Runtime, most_mb: float) -> Wheels:
        rules = self._settings.packages
        return Wheels(rules, self._platform(runtime), runtime.build_seconds, most_mb)

    def _runtime_to_run(self, launch: Launch) -> Runtime:
        """Its packages met the rules when it was built, so no failure now is the bot's."""
        runtime, pins = self._runtime_of(launch), launch.packages

        def reinstall(folder: Path) -> None:
            turn.enter_context(self._reinstalling)  # it lasts until the folder has gone
            self._wheels(runtime, inf).install(pins, folder)

        try:
            with ExitStack() as turn:
                return self._install(runtime, pins, reinstall) if pins else runtime
        except (ArenaError, OSError) as error:
            raise Unavailable(f"A bot's pinned packages are not to be had. {error}") from None

    def _runtime_of(self, launch: Launch) -> Runtime:
        if launch.runtime not in self._runtimes:  # it was there when the bot was built
            raise Unavailable(f"This worker's table of runtimes has no {launch.runtime}.")
        return self._runtimes[launch.runtime]


def files_in(folder: Path) -> Files:
    paths = {name: path for name, path in files_on_disk(folder).items() if path.is_file()}
    sizes = {name: path.stat().st_size for name, path in paths.items()}
    refuse_large_build(len(sizes), sum(sizes.values()), sizes)
    return {safe_path(name): read_file(path) for name, path in paths.items()}
