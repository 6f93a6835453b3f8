"""The backup that the API makes each day, and the old ones that it deletes."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from arena.enums import RulingAction, State
from arena.errors import ArenaError, Unavailable
from arena.server.health.backups import is_empty
from arena.server.health.losses import look_for_loss
from arena.server.store import Store, backup, bulk, keys
from arena.server.store.backup_folder import Daily, read_back
from arena.server.store.connection import explained
from arena.server.store.health import health
from arena.server.store.periodic import repeating

T = TypeVar("T")

HOUR, DAY = 3600, 24 * 3600
_CHECK_SECONDS = 60
_RETRY_SECONDS = 15 * 60
_LONGEST_WAIT = 6 * HOUR  # for deadlines to pass
_OVERDUE_SECONDS = 12 * HOUR
_LEASE_SECONDS = 10
_LEFT_FREE_BYTES = 1 << 30

log = logging.getLogger(__name__)


class _NoRoom(Exception):
    pass


class _GivenUp(Exception):
    pass


def is_due(made: Sequence[Daily], now: float, deadlines: Iterable[int]) -> bool:
    """It keeps out of the hour before a deadline, and the minutes in which that one closes."""
    age = now - made[-1].at if made else DAY
    is_rush = any(-HOUR / 6 < deadline - now < HOUR for deadline in deadlines)
    return age >= DAY + _LONGEST_WAIT * is_rush


def surplus(made: Sequence[Daily], kept: int, losses: Iterable[int]) -> list[Daily]:
    """Later backups do not replace the last whole one, or the last before a loss."""
    whole = [daily for daily in made if daily.is_whole]
    needed = {*made[-kept:], *whole[-1:]}
    for loss in losses:
        for among in (made, whole):
            needed.update([daily for daily in among if daily.at < loss][-1:])
    return [daily for daily in made if daily not in needed]


class DailyBackups:
    """The files are its only memory, so restarts and other APIs make no backup twice."""

    def __init__(self, store: Store, kept: int, receipt_file: Path) -> None:
        self._store, self._kept, self._receipt_file = store, kept, receipt_file
        self._stopping = threading.Event()
        self._due_since: float | None = None
        self._next_try, self._trouble = 0.0, ""

    @property
    def problem(self) -> str:
        """Anyone may read the status, so only the log has the details."""
        since = self._due_since
        if since is not None and time.monotonic() - since > _OVERDUE_SECONDS:
            return self._trouble or "The daily backup is more than 12 hours overdue."
        return self._trouble

    @contextmanager
    def running(self) -> Iterator[None]:
        with repeating(_CHECK_SECONDS, self.check):
            try:
                yield
            finally:
                self._stopping.set()

    def check(self) -> None:
        if not self._kept:
            return
        with self._store.lease(keys.BACKING_UP, _LEASE_SECONDS).held() as is_ours:
            if not is_ours:
                return
            try:
                with explained(), bulk.giving_way():
                    self._look_after_folder()
            except (Unavailable, _GivenUp):
                pass
            except _NoRoom:
                self._fail("the disk has too little room. Free some, or lower ARENA_BACKUPS_KEPT")
            except Exception:
                log.exception("The daily backup failed.")
                self._fail("of a fault that the API's log names")

    def _look_after_folder(self) -> None:
        store = self._store
        if not self._holds_the_truth():
            self._due_since = None
            return
        self._delete_surplus()  # which makes room, if fewer are to be kept than before
        now = store.time.seconds()
        made = store.backups.dailies(now)
        if is_due(made, now, ()):
            self._due_since = self._due_since or time.monotonic()
            deadlines = (
                c.deadline.seconds for c in store.competitions.all() if c.state == State.OPEN
            )
            if time.monotonic() < self._next_try or not is_due(made, now, deadlines):
                return
            made.append(self._make(int(now)))
            self._delete_surplus()
        self._due_since, self._trouble = None, ""
        if not made[-1].is_whole:
            self._trouble = (
                "The last daily backup is incomplete, because files are damaged or missing from "
                "the data folder. Once they are back, delete it to have another made."
            )

    def _holds_the_truth(self) -> bool:
        """A copy of a Redis that has lost data would in time push out those that have it."""
        store = self._store
        look_for_loss(store, self._receipt_file)
        return not (store.receipts.loss() or store.live.marked([keys.RESTORING]) or is_empty(store))

    def _make(self, now: int) -> Daily:
        store = self._store
        unreadable: list[ArenaError] = []
        pieces = self._within_room(backup.back_up(store, unreadable.append))
        with store.backups.writing(self._until_stopped(pieces)) as file:
            deque(self._until_stopped(read_back(file)), maxlen=0)
            if not self._holds_the_truth():
                raise _GivenUp
            daily = Daily(now, is_whole=not unreadable)
            file.replace(file.with_name(daily.name))
        for error in unreadable:
            log.warning("The daily backup is incomplete. %s", error)
        log.info("The daily backup is %s.", store.backups.path / daily.name)
        return daily

    def _within_room(self, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Redis needs room to rewrite its file, and the arena keeps room to grow as much again."""
        needed = health(self._store.redis).used_bytes
        for piece in pieces:
            needed += len(piece)
            if self._store.backups.free_bytes(_LEFT_FREE_BYTES) < needed:
                raise _NoRoom
            yield piece

    def _until_stopped(self, steps: Iterator[T]) -> Iterator[T]:
        for step in steps:
            if self._stopping.is_set():
                raise _GivenUp
            yield step

    def _delete_surplus(self) -> None:
        store = self._store
        made = store.backups.dailies(store.time.seconds())
        if len(made) > self._kept:
            losses = [
                r.at.seconds for r in store.rulings.all() if r.action == RulingAction.ACCEPT_LOSS
            ]
            if self._holds_the_truth():  # or else some of those rulings may be lost
                for daily in surplus(made, self._kept, losses):
                    (store.backups.path / daily.name).unlink(missing_ok=True)

    def _fail(self, why: str) -> None:
        self._next_try = time.monotonic() + _RETRY_SECONDS
        self._trouble = f"The daily backup could not be made, because {why}."
        log.warning(self._trouble)
