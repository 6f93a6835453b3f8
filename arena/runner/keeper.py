"""Keeps a bot in its seat: starts it, and starts it again after a crash or a hang."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto

from arena.runner.pipe import BotFailed, BotLog, Pipe
from arena.runner.seat import Invitation, forfeit_open_games
from arena.sdk.jsonlines import PROTOCOL, Json
from referee.gin.events import Ending

STARTUP_SECONDS = 60.0
LONGEST_LINE = 1 << 16
_MESSAGE_KEYS = {"table", "tables", "move", "error"}


class Sitting(Enum):
    """How one process's time in a seat ended."""

    MATCH_OVER = auto()
    DIED = auto()
    HUNG = auto()


class Keeper(ABC):
    """One bot process, kept from match to match. `close` is safe from any thread."""

    OUTPUT_AT_FIRST: float
    """The bytes that a new process may write to stdout."""

    def __init__(
        self, open_pipe: Callable[[], Pipe], parameters: Mapping[str, str], log: BotLog
    ) -> None:
        self.log = log
        self.tables = 1
        self._open_pipe = open_pipe
        self._parameters = dict(parameters)
        self._lock = threading.Lock()
        self._closed = False
        self._pipe: Pipe | None = None
        self._messages: Iterator[list[Json]] = iter(())
        self._offence = ""
        self._output_allowed = 0.0

    def start(self) -> None:
        """Wait until the bot says that it is ready, or raise BotFailed. No clock runs yet."""
        with self._lock:
            if self._pipe or self._closed:
                return
            pipe = self._pipe = self._open_pipe()
        self._offence, self._output_allowed = "", self.OUTPUT_AT_FIRST
        self._messages = self._read_messages(pipe)
        timer = threading.Timer(
            STARTUP_SECONDS, self._expel, [pipe, f"said nothing in {STARTUP_SECONDS:.0f} s"]
        )
        timer.daemon = True
        timer.start()
        hello = {"type": "hello", "protocol": PROTOCOL, "parameters": self._parameters}
        pipe.write(json.dumps(hello).encode() + b"\n")
        first = next(self._messages, None)
        timer.cancel()
        if first is None or "error" in first[0]:
            why = str(first[0]["error"]) if first else f"The bot {self._cause(pipe)} as it started."
            self._stop()
            if not self._closed:
                raise BotFailed(why)
        else:
            self.tables = tables_asked(first[0], 1)

    def play(self, invitation: Invitation) -> None:
        """Return when the match is over. Raises BotFailed if the bot cannot be started."""
        while True:
            self.start()
            pipe = self._pipe
            if pipe is None:
                return
            sitting = self._sit(pipe, invitation)
            if sitting is Sitting.MATCH_OVER or self._closed:
                return
            if sitting is Sitting.DIED:
                cause = self._cause(pipe)
                forfeit_open_games(invitation, Ending.CRASH, cause)
                self.log.fault(f"The bot {cause}, and forfeits its open games.")
            # After a hang, the new process hears the games that still have time on their clocks.
            self._stop()

    def close(self) -> None:
        self._closed = True
        self._stop()

    @abstractmethod
    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting: ...

    def _stop(self) -> None:
        with self._lock:
            pipe, self._pipe = self._pipe, None
            if pipe:
                pipe.kill()

    def _expel(self, pipe: Pipe, offence: str) -> None:
        self._offence = offence
        pipe.kill()

    def _cause(self, pipe: Pipe) -> str:
        return "was stopped" if self._closed else self._offence or pipe.cause_of_death()

    def _read_messages(self, pipe: Pipe) -> Iterator[list[Json]]:
        """The messages that have arrived, in batches. Any other line is printing, for the log."""
        partial, written = b"", 0
        while chunk := pipe.read():
            *lines, partial = (partial + chunk).split(b"\n")
            messages = []
            for line in lines:
                if (message := _as_message(line)) is not None:
                    messages.append(message)
                elif line.strip():
                    self.log.printed(line.decode(errors="replace") + "\n")
            written += len(chunk)
            if written > self._output_allowed or len(partial) > LONGEST_LINE:
                return self._expel(pipe, "flooded its output")
            if messages:
                yield messages
        return None


def tables_asked(message: Json, otherwise: int) -> int:
    asked = message.get("tables")
    return min(max(asked, 1), 1 << 16) if type(asked) is int else otherwise


def _as_message(line: bytes) -> Json | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_message = isinstance(message, dict) and not _MESSAGE_KEYS.isdisjoint(message)
    return message if is_message else None
