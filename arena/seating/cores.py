"""A worker's cores, shared out to the bots that owe answers.

A bot that searches until its time is up must have a core to itself meanwhile, or its strength would
depend on what else is playing. So it is asked for moves only when one is free.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

_LOOK_SECONDS = 0.05
_LEAD = 0.1  # seconds at a core, by which a bot may be ahead of the others
_BACK_SOON = 0.05
_LEVEL = 0.02  # seconds at a core, within which bots are served in the order that they ask


class Cores:
    """A fair queue: a bot that has had a core for long waits until others have had as much.

    This is start-time fair queueing (Goyal, Vin and Cheng, 1996). It is safe from any thread.

    Quick bots go round in order, and each has two stays running: it draws in its games, and then
    discards. So all its games are waiting whenever it is asked, and few exchanges carry the moves.

    Work takes `slowness` times as long at these cores as on the arena's own machine.
    """

    def __init__(
        self, count: float, clock: Callable[[], float] = time.monotonic, slowness: float = 1.0
    ) -> None:
        self.count, self.slowness, self._clock = count, slowness, clock
        self._lock = threading.Lock()
        self._holding: dict[Turn, float] = {}  # since when
        self._waiting: list[Turn] = []
        self._left_at = WeakKeyDictionary[Turn, float]()
        self._served = 0.0  # the place in the queue that has been reached

    @property
    def free(self) -> float:
        with self._lock:
            return max(self.count - sum(turn.cpus for turn in self._holding), 0)

    @contextmanager
    def held(self, cpus: float) -> Iterator[None]:
        """For work that is not a bot's moves, such as a build."""
        turn = Turn(self, cpus)
        try:
            turn.wait()
            yield
        finally:
            turn.end()

    def ask(self, turn: "Turn") -> bool:
        with self._lock:
            if turn not in self._holding and turn not in self._waiting:
                turn.place = max(turn.place, self._served)
                self._waiting.append(turn)
            # Its caller may hold a lock of its own, so the others must ask for themselves.
            if self._next() is turn:
                self._grant(turn)
            return turn in self._holding

    def leave(self, turn: "Turn") -> None:
        granted = []
        with self._lock:
            if turn in self._holding:
                now = self._left_at[turn] = self._clock()
                turn.book((now - self._holding.pop(turn)) * turn.cpus)
            elif turn in self._waiting:
                self._waiting.remove(turn)
            while first := self._next():
                self._grant(first)
                granted.append(first)
        for first in granted:
            first.on_grant()

    def _next(self) -> "Turn | None":
        """The turn that may have its cores now. What is too much for an idle worker runs alone."""
        free = self.count - sum(other.cpus for other in self._holding)
        if not self._waiting or (free <= 0 and self._holding):
            return None
        level = self._served + _LEVEL
        turn = min(self._waiting, key=lambda each: (max(each.place, level), not each.unbooked))
        spare = free - turn.cpus
        if spare < 0 and self._holding:
            return None
        if turn.place > self._served + _LEAD:
            # Quick bots are out of the queue for a moment between their turns. A slow one that
            # took each such chance would have the cores most of the time.
            since = self._clock() - _BACK_SOON
            rivals = [
                other
                for other, at in self._left_at.items()
                if at > since and other.place < turn.place - _LEAD and other not in self._holding
            ]
            if rivals and sum(other.cpus for other in rivals) > spare:
                return None
        return turn

    def _grant(self, turn: "Turn") -> None:
        self._waiting.remove(turn)
        self._holding[turn] = self._clock()
        self._served = max(self._served, turn.place)


class Turn:
    """One bot's claim on the cores, which it asks for and ends again and again."""

    def __init__(self, cores: Cores, cpus: float) -> None:
        self.cores, self.cpus = cores, cpus
        self.place = self.unbooked = 0.0
        self.on_grant: Callable[[], None] = lambda: None

    def ask(self) -> bool:
        """Whether it has its cores. If not, it stays queued, and should ask again now and then."""
        return self.cores.ask(self)

    def wait(self, gives_up: Callable[[], bool] = lambda: False) -> None:
        granted = threading.Event()
        self.on_grant = granted.set
        while not (self.ask() or gives_up()):
            granted.wait(_LOOK_SECONDS)

    def end(self) -> None:
        self.cores.leave(self)

    def book(self, seconds: float) -> None:
        """Move back in the queue, unless this was the first of two short stays."""
        if self.unbooked or seconds > _LEAD:
            self.place, self.unbooked = self.place + self.unbooked + seconds, 0.0
        else:
            self.unbooked = seconds
