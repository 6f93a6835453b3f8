"""What every part does: open the store, say that it is there, and stop when told."""

import asyncio
import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module

from arena.enums import PartKind
from arena.errors import ArenaError, Unavailable
from arena.server.hosting.settings import Settings
from arena.server.store import Store, disk
from arena.server.store.connection import explained
from arena.server.store.live import HEARTBEAT_SECONDS
from arena.server.store.periodic import repeating
from arena.server.store.upgrade import await_upgrade, upgrade
from arena.v1.storage_pb2 import LivePart

_ERRORS_IN_A_ROW = 3
_ERROR_SECONDS = 10

log = logging.getLogger(__name__)


class _RepeatedErrors(logging.Handler):
    """A part's loops log an error and go on, so its log is what shows that they keep failing."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self._times: deque[float] = deque(maxlen=_ERRORS_IN_A_ROW)
        self._last = ""

    def emit(self, record: logging.LogRecord) -> None:
        self._times.append(time.monotonic())
        self._last = record.getMessage()

    def problem(self, part_id: str) -> str:
        if (
            len(self._times) < _ERRORS_IN_A_ROW
            or time.monotonic() - self._times[0] > _ERROR_SECONDS
        ):
            return ""
        return f"Work keeps failing in {part_id}, whose log says why. {self._last}"


def run_part(kind: PartKind, settings: Settings, supervised: bool) -> None:
    """Until SIGINT or SIGTERM. A `supervised` part also stops when its stdin closes."""
    part_id = f"{part_prefix(kind, os.getpid())}{secrets.token_hex(2)}"
    disk.watch(settings.data)
    with as_a_part(kind), explained():
        if supervised:
            threading.Thread(target=_stop_when_orphaned, daemon=True).start()
        store = open_store(settings)
        if kind == PartKind.API:
            upgrade(store, settings.data)
        else:
            await_upgrade(store)
        # By name, so that each part loads only the libraries that it uses.
        import_module(f"arena.server.hosting.{kind}_part").run(settings, store, part_id)


@contextmanager
def as_a_part(kind: PartKind) -> Iterator[None]:
    """This process gets a log and a scratch folder, and SIGINT or SIGTERM ends the block."""
    logging.basicConfig(format=f"%(asctime)s {kind}: %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("arena").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from arena.server.hosting.scratch import scratch_folder  # noqa: PLC0415 (POSIX only)

    with suppress(KeyboardInterrupt), scratch_folder() as scratch:
        tempfile.tempdir = str(scratch)  # for builds, copies of bots and all the rest
        yield


def part_prefix(kind: PartKind, pid: int | None = None) -> str:
    """How the id of a part on this machine begins."""
    return f"{kind}@{socket.gethostname()}/{'' if pid is None else f'{pid}/'}"


def open_store(settings: Settings) -> Store:
    if not settings.redis_url:
        raise ArenaError(
            "This part of the arena needs the address of its Redis. Set ARENA_REDIS_URL, as in "
            "redis://host:6379/0."
        )
    return Store(settings.redis_url, settings.data)


def beating(store: Store, describe: Callable[[], LivePart]) -> AbstractContextManager[None]:
    def leave() -> None:
        store.live.retire(describe().part.id)

    return heartbeats(store.live.beat, leave, describe, "Redis is back.")


@contextmanager
def heartbeats(
    send: Callable[[LivePart], None],
    leave: Callable[[], None],
    describe: Callable[[], LivePart],
    recovered: str,
) -> Iterator[None]:
    """The log tells of each outage once, and says `recovered` at its end."""
    trouble, errors = "", _RepeatedErrors()
    logging.getLogger("arena").addHandler(errors)

    def beat() -> None:
        nonlocal trouble
        before, trouble = trouble, ""
        try:
            with explained():
                live = LivePart()
                live.CopyFrom(describe())
                live.problem = live.problem or errors.problem(live.part.id)
                send(live)
        except Unavailable as error:
            trouble = str(error)
        if trouble != before:
            log.warning(trouble or recovered)

    try:
        with repeating(HEARTBEAT_SECONDS, beat):
            yield
    finally:
        with suppress(Unavailable), explained():
            leave()


async def until_told_to_stop() -> None:
    told = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, told.set)
    await told.wait()


def _stop_when_orphaned() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
