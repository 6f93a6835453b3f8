"""What one worker's tasks share: the store, the house bots, the sandbox, and the CPUs for it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from arena.enums import PartKind
from arena.errors import Unavailable
from arena.server.sandbox import NoDocker, Sandbox
from arena.server.store import Store
from arena.server.store.connection import explained
from arena.server.workers.house_bots import HouseBots
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part

T = TypeVar("T")
RETRY_SECONDS = 0.5
STOPPING = "The worker is stopping."

log = logging.getLogger(__name__)


class WorkerContext:
    """`sandbox` is None until it first opens. It then stays, even while it has a problem."""

    def __init__(
        self,
        store: Store,
        part_id: str,
        slots: int,
        cpus: float,
        open_sandbox: Callable[[], Sandbox],
    ) -> None:
        self.store, self.id, self.slots = store, part_id, slots
        self.house_bots = HouseBots(most_idle=2 * slots)
        self.sandbox: Sandbox | None = None
        self.sandbox_problem: Unavailable | None = None
        self.stopping = threading.Event()
        self._open_sandbox = open_sandbox
        self._cpus = cpus
        self._taken: list[float] = []
        self._busy = 0
        self._changed = threading.Condition()
        self.check_sandbox()

    def check_sandbox(self) -> None:
        """Open the sandbox, or see whether it still answers. The log tells of each change."""
        try:
            if self.sandbox:
                self.sandbox.check()
            else:
                self.sandbox = self._open_sandbox()
                for warning in self.sandbox.warnings:
                    log.warning(warning)
        except Unavailable as problem:
            if not self.sandbox_problem:
                log.warning("This worker cannot run uploads for now. %s", problem)
            self.sandbox_problem = problem
        else:
            if self.sandbox_problem:
                log.warning("Docker answers, so this worker runs uploads again.")
            self.sandbox_problem = None

    def describe(self) -> LivePart:
        problem = self.sandbox_problem
        cpus = 0 if problem else self._cpus
        part = Part(
            kind=PartKind.WORKER,
            id=self.id,
            slots=self.slots,
            busy=self._busy,
            cpus=cpus,
            free_cpus=max(cpus - sum(self._taken), 0),
            sandbox_problem=str(problem or ""),
        )
        return LivePart(part=part, without_docker=isinstance(problem, NoDocker))

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._changed:
            self._busy += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= 1

    @contextmanager
    def cpus(self, wanted: float, patience: float) -> Iterator[None]:
        """What is too much even for an idle worker runs alone."""

        def fits() -> bool:
            return not wanted or not sum(self._taken) or sum(self._taken) + wanted <= self._cpus

        with self._changed:
            if not self._changed.wait_for(fits, patience):
                raise Unavailable("This worker has no CPU free for another sandbox.")
            self._taken.append(wanted)
        try:
            yield
        finally:
            with self._changed:
                self._taken.remove(wanted)
                self._changed.notify_all()

    def persistently(self, write: Callable[[], T]) -> T:
        """Wait out a Redis that is down, full or read-only, unless the worker is stopping."""
        while True:
            try:
                with explained():
                    return write()
            except Unavailable:
                if self.stopping.wait(RETRY_SECONDS):
                    raise
