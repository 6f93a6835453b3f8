"""The leases of a worker's matches, which it renews all at once.

Hundreds can be running. A thread for each would slow every other thread that waits or wakes.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from arena.errors import Unavailable
from arena.server.desk import attempts
from arena.server.workers.desks import Desk
from arena.v1.desk_pb2 import AttemptId, Attempts

RENEW_SECONDS = 2.0

log = logging.getLogger(__name__)


@dataclass
class _Lease:
    attend: Callable[[], None]
    is_due: Callable[[], bool]
    thread: ThreadPoolExecutor
    attending: Future[None] | None = None


class Renewals:
    """Someone must call `renew` every RENEW_SECONDS. It is safe from any thread."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._lock = desk, threading.Lock()
        self._leases: dict[tuple[int, int], _Lease] = {}  # by match and attempt

    @contextmanager
    def kept(
        self,
        match_id: int,
        attempt: int,
        attend: Callable[[], None] = lambda: None,
        is_due: Callable[[], bool] = lambda: False,
    ) -> Iterator[None]:
        """`attend` runs in a thread if the attempt has a signal, has been replaced or `is_due`."""
        with ThreadPoolExecutor(1) as thread:
            with self._lock:
                self._leases[match_id, attempt] = _Lease(attend, is_due, thread)
            try:
                yield
            finally:
                with self._lock:
                    del self._leases[match_id, attempt]

    def renew(self) -> None:
        with self._lock:
            held = list(self._leases)
        disturbed = set()
        with suppress(Unavailable):
            asked = Attempts(attempts=[AttemptId(match=match, number=n) for match, n in held])
            signals = self._desk.ask(attempts.renew, asked).signals if held else []
            disturbed = {attempt for attempt, signal in zip(held, signals, strict=True) if signal}
        with self._lock:
            for attempt, lease in self._leases.items():
                is_busy = lease.attending and not lease.attending.done()
                if (attempt in disturbed or lease.is_due()) and not is_busy:
                    lease.attending = lease.thread.submit(_attend, lease)


def _attend(lease: _Lease) -> None:
    try:
        with suppress(Unavailable):
            lease.attend()
    except Exception:
        log.exception("A match could not be attended to, and will be tried again.")
