"""Time, as it is charged to bots."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

TICK = 0.05
LONGEST_STEP = 2 * TICK


@dataclass(frozen=True, slots=True)
class Clock:
    """Each decision has `move_time` seconds free; the rest comes from a `bank` for the game."""

    move_time: float = 0.25
    bank: float = 30.0


NO_CLOCK = Clock(0.0, inf)


class Stopwatch:
    """Counts only the time in which the referee was running.

    The referee reads it every TICK. A longer gap between readings means that the referee was
    paused or overloaded and could not have heard an answer, so no bot pays for any of it.
    """

    def __init__(self, source: Callable[[], float] = time.monotonic) -> None:
        self._source = source
        self._last_reading = source()
        self._elapsed = 0.0

    def now(self) -> float:
        reading = self._source()
        step = reading - self._last_reading
        self._elapsed += step if step <= LONGEST_STEP else 0
        self._last_reading = reading
        return self._elapsed

    def skip(self) -> None:
        """Leave out the time since the last reading, which the referee spent on its own work."""
        self._last_reading = self._source()
