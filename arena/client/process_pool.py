"""The processes of a remote bot. They start before a match needs them, since a seat cannot wait."""

import threading
import time
from collections.abc import Callable

from arena.errors import ArenaError
from arena.seating.supervisor import BotSupervisor

SEAT_SECONDS = 10.0  # for which the arena holds a seat
_HANDOVER_SECONDS = 0.5  # for the process of a match that has just ended to come free
_RESTART_SECONDS = 1.0  # so that a bot which keeps dying does not spin
_RETRY_SECONDS = 10.0


class ProcessPool:
    """Keeps `size` processes that have finished their setup. It is safe from any thread."""

    def __init__(
        self, launch: Callable[[], BotSupervisor], size: int, tell: Callable[[str], None]
    ) -> None:
        self._launch, self._size, self._tell = launch, size, tell
        self._supervisors: list[BotSupervisor] = []
        self._idle: list[BotSupervisor] = []
        # Each process that is starting, and the time from which it lowers the capacity.
        self._starting: dict[BotSupervisor, float] = {}
        self._waiting_seats = 0
        self._changed = threading.Condition()
        self._one_at_a_time = threading.Lock()  # or setups would use up each other's time
        self._closed = threading.Event()

    def start(self) -> None:
        """Return when every process is ready, or raise BotFailed."""
        for _ in range(self._size):
            self._supervisors.append(supervisor := self._launch())
            supervisor.start()
            self._idle.append(supervisor)

    @property
    def capacity(self) -> int:
        """How many matches the bot can play at once now, counting those that it is playing."""
        with self._changed:
            missing = sum(since <= time.monotonic() for since in self._starting.values())
            return min(max(self._size - missing, len(self._idle)), self._size)

    def take(self) -> BotSupervisor | None:
        """A ready process for a seat, or None if there is none before the seat lapses."""
        self.replace_dead()
        with self._changed:
            self._waiting_seats += 1
            if not self._changed.wait_for(lambda: self._idle, _HANDOVER_SECONDS):
                # A process is still held by a match that the arena has given up.
                if len(self._starting) < self._waiting_seats:
                    self._add(missing_after=SEAT_SECONDS / 2)
                self._changed.wait_for(lambda: self._idle or self._closed.is_set(), SEAT_SECONDS)
            self._waiting_seats -= 1
            return self._idle.pop(0) if self._idle else None

    def give_back(self, supervisor: BotSupervisor) -> None:
        with self._changed:
            self._starting.pop(supervisor, None)
            spare = len(self._idle) >= self._size
            if spare:
                self._supervisors.remove(supervisor)
            else:
                self._idle.append(supervisor)
                self._changed.notify_all()
        if spare:
            supervisor.close()

    def replace_dead(self) -> None:
        """Start a process in the background for each idle one that has ended."""
        with self._changed:
            dead = [supervisor for supervisor in self._idle if supervisor.has_ended]
            for supervisor in dead:
                self._idle.remove(supervisor)
                self._supervisors.remove(supervisor)
                if len(self._supervisors) < self._size:
                    self._add(missing_after=0, delay=_RESTART_SECONDS)
        for supervisor in dead:
            supervisor.close()

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            supervisors, self._idle = self._supervisors[:], []
            self._changed.notify_all()
        for supervisor in supervisors:
            supervisor.close()

    def _add(self, missing_after: float, delay: float = 0.0) -> None:
        if not self._closed.is_set():
            self._supervisors.append(supervisor := self._launch())
            self._starting[supervisor] = time.monotonic() + missing_after
            threading.Thread(
                target=self._start_later, args=(supervisor, delay), daemon=True
            ).start()

    def _start_later(self, supervisor: BotSupervisor, delay: float) -> None:
        while not self._closed.wait(delay):
            try:
                with self._one_at_a_time:
                    supervisor.start()
            except ArenaError as error:
                self._tell(f"{error}\nThe bot is started again in {_RETRY_SECONDS:g} s.")
                delay = _RETRY_SECONDS
            else:
                return self.give_back(supervisor)
        return None
