"""`arena serve`: every part on one machine, each started again if it dies."""

import fcntl
import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from arena.address import Address
from arena.enums import PartKind
from arena.errors import ArenaError
from arena.server.hosting import own_redis
from arena.server.hosting.part import open_store, part_prefix
from arena.server.hosting.ports import free_ports
from arena.server.hosting.settings import Settings
from arena.server.hosting.tls import organisers_identity
from arena.server.store import connection, disk
from arena.server.store.upgrade import upgrade

_POLL_SECONDS = 0.05
_START_SECONDS = 300  # a large store takes Redis a while to load
_STOP_SECONDS = 15
_RESTART_SECONDS = 2  # at least, from one start to the next

log = logging.getLogger(__name__)


class _Child:
    def __init__(self, name: str, command: list[str], folder: Path, env: dict[str, str]) -> None:
        self.name, self._command, self._folder, self._env = name, command, folder, env
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        # Its own session, so that Ctrl-C reaches only us and we stop the parts in order.
        self.process = subprocess.Popen(
            self._command,
            cwd=self._folder,
            env=os.environ | self._env,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,
        )

    def reap(self) -> None:
        with self.process:
            try:
                self.process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
                log.warning("The %s did not stop when it was asked, so it was killed.", self.name)


@dataclass
class RunningArena:
    """`admin` is the admin's invite."""

    settings: Settings
    admin: Address
    children: list[_Child]

    @property
    def web_url(self) -> str:
        return self.settings.site_at(self.admin.host)

    def watch(self, tell: Callable[[str], None]) -> None:
        """Until KeyboardInterrupt."""
        while True:
            time.sleep(4 * _POLL_SECONDS)
            for child in self.children:
                code = child.process.poll()
                if code is not None and time.monotonic() - child.started_at > _RESTART_SECONDS:
                    tell(
                        f"The {child.name} stopped with code {code}, so the arena is starting it "
                        f"again.{_full()}"
                    )
                    child.reap()
                    child.start()


@contextmanager
def running_arena(settings: Settings) -> Iterator[RunningArena]:
    """Yields once every part is up. What can be refused is refused before anything is made."""
    redis_command = None if settings.redis_url else own_redis.redis_command()
    organisers_identity(settings)
    disk.watch(settings.data)
    if settings.redis_url:
        open_store(settings)
    web_port, port, referee_port = free_ports(
        (settings.site_host(), settings.web_port),
        (settings.host, settings.port),
        (settings.host, settings.own_referee_port),
    )
    ports = {"port": port, "referee_port": referee_port, "web_port": web_port}
    settings = settings.model_copy(update=ports)
    children: list[_Child] = []
    with ExitStack() as stack:
        stack.enter_context(_locked(settings.data))
        if redis_command:
            folder = settings.data / "redis"
            folder.mkdir(mode=0o700, exist_ok=True)
            url = settings.redis_url = stack.enter_context(own_redis.redis_url(folder))
            connection.shut_down(url)  # one that a killed `arena serve` has only just let go
            children.append(_Child("Redis server", redis_command, folder, {}))
            stack.callback(_stop, children[:])
            _await(
                children, lambda: connection.answers(url), f". Its log is {folder / 'redis.log'}"
            )
        store = open_store(settings)
        with connection.explained():
            upgrade(store, settings.data)  # here, since a backup may outlast a part's time to start
        parts = {kind: _start_part(kind, settings) for kind in PartKind}
        stack.callback(_stop, list(parts.values()))
        children += parts.values()
        prefixes = [part_prefix(kind, child.process.pid) for kind, child in parts.items()]

        def all_are_up() -> bool:
            with connection.explained():
                ids = [live.part.id for live in store.live.parts()]
            return all(any(found.startswith(prefix) for found in ids) for prefix in prefixes)

        _await(children, all_are_up, "")
        admin = Address.parse((settings.data / "admin.invite").read_text(encoding="utf-8"))
        yield RunningArena(settings, admin, children)


def _start_part(kind: PartKind, settings: Settings) -> _Child:
    command = [sys.executable, "-P", "-m", "arena", "host", kind, "--supervised"]
    return _Child(kind, command, Path.cwd(), settings.as_environment())


def _await(children: list[_Child], ready: Callable[[], bool], advice: str) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not ready():
        for child in children:
            if child.process.poll() is not None:
                raise ArenaError(f"The {child.name} stopped as it started{advice}.{_full()}")
        if time.monotonic() > deadline:
            raise ArenaError(f"The arena did not start within {_START_SECONDS} s{advice}.")
        time.sleep(_POLL_SECONDS)


def _full() -> str:
    return f" {disk.FULL}. Free some space." if disk.is_full() else ""


def _stop(children: list[_Child]) -> None:
    for child in children:
        child.process.terminate()
    for child in children:
        child.reap()


@contextmanager
def _locked(data: Path) -> Iterator[None]:
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data / "lock").open("w")
    except OSError as error:
        raise ArenaError(f"Cannot use {data} as the data folder: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError(
                f"Another arena is running on {data}. Stop it, or choose another folder with "
                "--data."
            ) from None
        yield
