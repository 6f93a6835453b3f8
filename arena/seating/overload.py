"""Whether a worker's machine keeps its bots waiting for the cores that they have been given."""

import time
from collections import deque
from collections.abc import Callable

_MEMORY_SECONDS = 30
_LEAST_WAIT = 2.0
_LEAST_SHARE = 0.4


class Overload:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._answers: deque[tuple[float, float, float]] = deque(maxlen=1000)

    def note(self, seconds: float, waited: float) -> None:
        self._answers.append((self._clock(), seconds, waited))

    @property
    def is_on(self) -> bool:
        since = self._clock() - _MEMORY_SECONDS
        recent = [answer for answer in self._answers.copy() if answer[0] > since]
        seconds, waited = (sum(answer[part] for answer in recent) for part in (1, 2))
        return waited >= max(_LEAST_WAIT, _LEAST_SHARE * seconds)
