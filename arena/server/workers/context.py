"""What one worker's tasks share: the way to the arena, the sandbox, and the bots that it keeps."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import TypeVar

import psutil

from arena.enums import PartKind
from arena.errors import Unavailable
from arena.server.sandbox import NoDocker, Sandbox
from arena.server.store import Store
from arena.server.store.connection import explained
from arena.server.workers.desks import Desk, OwnDesk
from arena.server.workers.fetched_files import Apis, FetchedFiles, own_apis
from arena.server.workers.kept_bots import KeptBots
from arena.server.workers.renewals import Renewals
from arena.v1.runtimes_pb2 import RuntimeSettings, RuntimeTable
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part

T = TypeVar("T")
RETRY_SECONDS = 0.5
STOPPING = "The worker is stopping."
_TOO_MANY_FAILURES = 3
_SHARE_OF_MEMORY = 0.75  # of the machine's, for all its workers, unless they are given budgets
_SHARE_FOR_FROZEN = 0.2  # of the budget, at most, is left to sandboxes that are not in play

log = logging.getLogger(__name__)


class MatchContext:
    """All that playing needs. An invited worker has no more than this, and its own `referee`.

    `sandbox` is None until it first opens. It then stays, even while it has a problem.
    """

    def __init__(
        self,
        desk: Desk,
        apis: Apis,
        part_id: str,
        slots: int,
        cpus: float,
        open_sandbox: Callable[[], Sandbox],
        memory_mb: int | None = None,
        workers: int = 1,
        referee: LivePart | None = None,
        slowness: float = 1.0,
    ) -> None:
        self.desk, self.id, self.slots, self.referee = desk, part_id, slots, referee
        self._cpus, self._memory_mb, self._workers = cpus, memory_mb, workers
        self._slowness = slowness
        self.kept_bots = KeptBots(self._budget(psutil.virtual_memory().total))
        self.sandbox: Sandbox | None = None
        self.sandbox_problem: Unavailable | None = None
        self.stopping = threading.Event()
        self.files = FetchedFiles(apis, self.stopping)
        self.renewals = Renewals(desk)
        self._open_sandbox = open_sandbox
        self._busy = 0
        self._lock = threading.Lock()
        self._following = threading.Lock()
        self.failures_in_a_row = 0  # of its matches
        self.check_sandbox()

    def check_sandbox(self) -> None:
        """Open the sandbox, or see whether it still answers. The log tells of each change."""
        try:
            if self.sandbox:
                self.sandbox.check()
            else:
                sandbox = self._open_sandbox()
                sandbox.keep_to(self._cpus, self._slowness)
                # The engine may be in a virtual machine that has less than this one.
                self.kept_bots.budget = self._budget(sandbox.host_memory)
                self.sandbox = sandbox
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

    def follow(self, settings: RuntimeSettings) -> str:
        """Apply the staff's changes. The text that is returned differs after each."""
        assert self.sandbox
        with self._following:
            self.sandbox.follow(settings)
        return str(settings.changes)

    def describe(self) -> LivePart:
        problem, sandbox = self.sandbox_problem, self.sandbox
        part = Part(
            kind=PartKind.WORKER, id=self.id, slots=self.slots, busy=min(self._busy, self.slots)
        )
        part.sandbox_problem = str(problem or "")
        live = LivePart(part=part, without_docker=isinstance(problem, NoDocker))
        if sandbox and not problem:
            live.part.cpus, live.part.free_cpus = sandbox.cores.count, sandbox.cores.free
            each = max(self.kept_bots.most_memory_of_any, sandbox.least_memory)
            budget = self.kept_bots.budget
            frozen = min(self.kept_bots.frozen_memory, _SHARE_FOR_FROZEN * budget)
            live.sandboxes = max(int((budget - frozen) / each), 1)
            if sandbox.overload.is_on:
                live.problem = (
                    f"The machine of {self.id} is overloaded, so its matches are slow. Uploads are "
                    "not charged for waiting. Stop other work there, or lower ARENA_WORKER_CPUS."
                )
        if self.referee and self.failures_in_a_row >= _TOO_MANY_FAILURES:
            live.problem = f"Matches keep breaking off on {self.id}, whose log says why."
        return live

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._lock:
            self._busy += 1
        try:
            yield
        finally:
            with self._lock:
                self._busy -= 1

    def persistently(self, write: Callable[[], T]) -> T:
        """Wait out an arena that is down, full or cut off, unless the worker is stopping."""
        while True:
            try:
                with explained():
                    return write()
            except Unavailable:
                if self.stopping.wait(RETRY_SECONDS):
                    raise

    def _budget(self, machines_memory: int) -> int:
        if self._memory_mb:
            return self._memory_mb << 20
        return int(_SHARE_OF_MEMORY * machines_memory / self._workers)


class WorkerContext(MatchContext):
    """One of the arena's own workers, which has the store, and also tries uploads and analyses."""

    def __init__(
        self,
        store: Store,
        part_id: str,
        slots: int,
        cpus: float,
        open_sandbox: Callable[[], Sandbox],
        memory_mb: int | None = None,
        workers: int = 1,
    ) -> None:
        desk, apis = OwnDesk(store, part_id), partial(own_apis, store)
        super().__init__(desk, apis, part_id, slots, cpus, open_sandbox, memory_mb, workers)
        self.store, self._reported = store, RuntimeTable()

    def follow_runtimes(self) -> str:
        with explained():
            return self.follow(self.store.runtimes.settings())

    def report_runtimes(self) -> None:
        if self.sandbox:
            self.follow_runtimes()
            table = self.sandbox.report()
            self.store.runtimes.report(table, is_news=table != self._reported)
            self._reported = table

    def memory_for_a_trial(self) -> AbstractContextManager[None]:
        assert self.sandbox
        return self.kept_bots.reserved(self.sandbox.memory_for_a_trial, self.stopping.is_set)
