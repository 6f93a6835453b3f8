"""The time that a bot's process takes to answer, leaving out the time in which it could not run.

That is the time on the wall, less the longest that any one thread waited for a CPU, and never less
than the CPU time. The SDK's own timings only divide it among answers that arrived together. Any bot
can do as much by choosing when to write each answer, so a lie gains nothing.
"""

import time
from collections.abc import Callable

from arena.seating.pipe import Usage
from referee.clock import Stopwatch

# A reading costs as much as several quick moves, so it is made only after this much thinking.
_READ_AFTER = 0.05
_READ_EVERY = 0.25  # during one long thought, because a thread that ends takes its waits with it
_READ_WHEN_IDLE = 1.0
_UNASKED_SECONDS = 0.3  # of CPU time outside its moves, after which a bot counts as busy there
_LONG_ENOUGH_TO_JUDGE = 0.1


class ThinkingTime:
    """The time on the wall, less what the bot spent waiting for a CPU, but at least its CPU time.

    So a bot that sleeps pays in full, and one whose own threads keep each other waiting gains
    nothing by that. If `usage` gives nothing, it is the time on the wall. Someone must call `tick`
    every referee.clock.TICK seconds, and only one thread may use it at a time.

    `on_delay` is told how long each long answer took, and how much of that was a wait for a CPU.
    """

    def __init__(
        self,
        usage: Callable[[], Usage | None],
        on_delay: Callable[[float, float], None] = lambda seconds, waited: None,
        source: Callable[[], float] = time.monotonic,
    ) -> None:
        self.works_unasked = False
        """It uses the CPU while it owes no answer."""
        self.slowness = 1.0
        """This many seconds are charged as one, so that a slow machine costs a bot nothing."""
        self._on_delay = on_delay
        self._usage, self._source, self._stopwatch = usage, source, Stopwatch(source)
        self._is_running = False
        self._moment = source(), 0.0  # by the wall, and by the stopwatch
        self._read_at = source()
        self._last = Usage()
        # Since the last settling. The stopwatch leaves out what the arena itself stood still for.
        self._wall = self._heard = self._ran = self._waited = 0.0
        self._balance = 0.0  # settled seconds less charged ones; waits come to light late
        self._lap_began = self._unasked = 0.0

    def start(self) -> None:
        """The bot owes answers from now on."""
        self._advance()
        self._is_running, self._lap_began = True, self._wall

    def stop(self) -> None:
        self._advance()
        self._is_running = False

    def forgive(self) -> None:
        """Stop, and begin again from nothing, as when the bot has said that it is ready."""
        self.stop()
        self._read()
        self._wall = self._heard = self._ran = self._waited = self._balance = 0.0

    def lap(self) -> float:
        """The seconds to charge for the answers that have just come."""
        self._advance()
        if self._wall >= _READ_AFTER:
            self._settle()
        seconds = max(self._due(), 0.0)
        self._balance -= seconds
        self._lap_began = self._wall
        return seconds / self.slowness

    def tick(self) -> float:
        """The seconds that an answer would be charged now, but for waits not yet read."""
        self._advance()
        unread = self._moment[0] - self._read_at
        if not self._is_running and unread >= _READ_WHEN_IDLE:
            self._settle()
        elif self._wall - self._lap_began >= _READ_EVERY <= unread:
            self._read()
        return self._due() / self.slowness

    def _due(self) -> float:
        return self._balance + max(self._heard - self._waited, min(self._ran, self._wall))

    def _advance(self) -> None:
        before, self._moment = self._moment, (self._source(), self._stopwatch.now())
        if self._is_running:
            self._wall += self._moment[0] - before[0]
            self._heard += self._moment[1] - before[1]

    def _read(self) -> None:
        began = self._source()
        if usage := self._usage():
            self._ran += usage.ran - self._last.ran
            self._waited += usage.waited - self._last.waited
            self._last = usage
        else:  # a bot that chokes its meter is taken to have run meanwhile
            self._ran += self._source() - began
        self._advance()  # the bot may have been thinking all the while
        self._read_at = self._moment[0]

    def _settle(self) -> None:
        self._read()
        surplus = self._ran - 1.05 * self._wall
        self._unasked = min(max(self._unasked + surplus, 0.0), 2 * _UNASKED_SECONDS)
        self.works_unasked = self._unasked > (0 if self.works_unasked else _UNASKED_SECONDS)
        if self._wall - self._lap_began >= _LONG_ENOUGH_TO_JUDGE:
            self._on_delay(self._wall, max(min(self._waited, self._wall - self._ran), 0.0))
        self._balance = self._due()
        self._wall = self._heard = self._ran = self._waited = self._lap_began = 0.0
