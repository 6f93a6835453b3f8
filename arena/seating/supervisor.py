"""Keeps a bot in its seat: starts it, and starts it again after a crash or a hang."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

import psutil

from arena.sdk.parameters import Recorded
from arena.seating.joint_seat import JointSeat
from arena.seating.pipe import GRACE_SECONDS, BotFailed, BotLog, Pipe, ProcessPipe
from arena.seating.process import BotProcess, Hints
from arena.seating.seat import Invitation, announce_restart
from referee.gin.events import Ending

# After a bot's time has run out, for it to log where it is stuck before it is stopped.
LAST_WORDS_SECONDS = 0.5


class Breakdown(NamedTuple):
    """How a bot's process failed in a match. `table` is the game that it was deciding, or 0."""

    ending: Ending
    reason: str
    table: int
    is_free: bool = False


class BotSupervisor(ABC):
    """One bot process, kept from match to match. `close` is safe from any thread."""

    self_timed = False
    """Whether the referee is to leave its clock to this supervisor."""

    def __init__(
        self,
        open_pipe: Callable[[], Pipe],
        parameters: Mapping[str, str],
        log: BotLog,
        hints: Hints,
    ) -> None:
        self.log = log
        self.process: BotProcess | None = None
        self.stated_parameters: dict[str, Recorded] = {}
        """Gains the parameters that the bot says it plays with, each time that it starts."""
        self.on_ready: Callable[[Pipe], None] = lambda pipe: None
        self._open_pipe, self._parameters, self._hints = open_pipe, parameters, hints
        self._lock = threading.Lock()
        self.is_closed = False
        self._unseated = threading.Event()
        self._unseated.set()

    def start(self) -> None:
        """Wait until the bot says that it is ready, or raise BotFailed. No clock runs yet."""
        with self._lock:
            if self.process or self.is_closed:
                return
            process = self.process = BotProcess(self._open_pipe(), self.log)
        try:
            self._greet(process)
            self.stated_parameters.update(process.parameters)
            self.on_ready(process.pipe)
        except BotFailed:
            self.stop()
            if not self.is_closed:
                raise

    def play(self, invitation: Invitation | JointSeat) -> None:
        """Return when the match is over. Raises BotFailed if the bot cannot be started.

        A breakdown costs one game at most. The next process hears the others from their beginning.
        """
        while True:
            self.start()
            if (process := self.process) is None:
                return
            self._unseated.clear()
            try:
                breakdown = self._sit(process, invitation)
            finally:
                self._unseated.set()
            if breakdown is None or self.is_closed:
                return
            ending, reason, table, is_free = breakdown
            goes_on = is_free or announce_restart(invitation, ending, reason, table)
            self.stop()  # first, so that its last words come before ours in the log
            hint = self._hints.no_answer if ending is Ending.TIMEOUT else ""
            self.log.fault(f"The bot {reason}, and is started again. {hint}".strip())
            if not goes_on:
                return

    def stop(self) -> None:
        """End its process. The next `start` begins another."""
        with self._lock:
            process, self.process = self.process, None
            if process:
                process.expel("was stopped")

    def close(self) -> None:
        self.is_closed = True
        self._unseated.wait(GRACE_SECONDS)  # the end of its last game may be on its way
        self.stop()

    def catch_up_log(self) -> None:
        """Wait until the log has all that a bot in a plain process has printed so far."""
        if (process := self.process) and isinstance(process.pipe, ProcessPipe):
            process.pipe.catch_up_log()

    @property
    def pid(self) -> int | None:
        """The id of its process, if it has one now and that is not in a container."""
        pipe = process.pipe if (process := self.process) else None
        return pipe.pid if isinstance(pipe, ProcessPipe) else None

    @property
    def has_ended(self) -> bool:
        """For a plain process that has been started."""
        return (pid := self.pid) is None or not psutil.pid_exists(pid)

    @property
    @abstractmethod
    def thinking_seconds(self) -> float:
        """How long the present process has spent on its answers so far."""

    @abstractmethod
    def _sit(self, process: BotProcess, invitation: Invitation | JointSeat) -> Breakdown | None:
        """Play until the match is over, or until the process breaks down."""

    def _greet(self, process: BotProcess) -> None:
        process.greet(self._parameters, self._hints)
