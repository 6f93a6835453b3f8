"""A worker's cores, shared out to the bots that owe answers.

A bot that searches until its time is up must have a core to itself meanwhile, or its strength would
depend on what else is playing. So it is asked for moves only when one is free.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import attrgetter

_PLACE = attrgetter("place")
_LOOK_SECONDS = 0.25


class Cores:
    """A fair queue: a bot that has had a core for long waits until others have had as much.

    This is start-time fair queueing (Goyal, Vin and Cheng, 1996). It is safe from any thread.
    """

    def __init__(self, count: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.count, self._clock = count, clock
        self._lock = threading.Lock()
        self._holding: dict[Turn, float] = {}  # since when
        self._waiting: list[Turn] = []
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
                is_next = all(turn.place < other.place for other in self._waiting)
                if is_next and self._fits(turn):
                    self._grant(turn)
                else:
                    self._waiting.append(turn)
            return turn in self._holding

    def leave(self, turn: "Turn") -> None:
        granted = []
        with self._lock:
            if turn in self._holding:
                turn.place += (self._clock() - self._holding.pop(turn)) * turn.cpus
            elif turn in self._waiting:
                self._waiting.remove(turn)
            while self._waiting and self._fits(first := min(self._waiting, key=_PLACE)):
                self._waiting.remove(first)
                self._grant(first)
                granted.append(first)
        for first in granted:
            first.on_grant()

    def _fits(self, turn: "Turn") -> bool:
        """What is too much even for an idle worker runs alone."""
        return not self._holding or sum(t.cpus for t in self._holding) + turn.cpus <= self.count

    def _grant(self, turn: "Turn") -> None:
        self._holding[turn] = self._clock()
        self._served = max(self._served, turn.place)


class Turn:
    """One bot's claim on the cores, which it asks for and ends again and again."""

    def __init__(self, cores: Cores, cpus: float) -> None:
        self.cores, self.cpus = cores, cpus
        self.place = 0.0
        self.on_grant: Callable[[], None] = lambda: None

    def ask(self) -> bool:
        """Whether it has its cores. If not, it is in the queue until `on_grant` or `end`."""
        return self.cores.ask(self)

    def wait(self, gives_up: Callable[[], bool] = lambda: False) -> None:
        granted = threading.Event()
        self.on_grant = granted.set
        while not (self.ask() or gives_up()):
            granted.wait(_LOOK_SECONDS)

    def end(self) -> None:
        self.cores.leave(self)
