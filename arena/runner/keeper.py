"""Keeps a bot in its seat: starts it, and starts it again after a crash or a hang."""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from enum import Enum, auto

from arena.runner.pipe import GRACE_SECONDS, BotFailed, BotLog, Pipe
from arena.runner.seat import Invitation, forfeit_open_games
from arena.sdk.jsonlines import PROTOCOL, Json
from referee.gin.events import Ending

STARTUP_SECONDS = 60.0
LONGEST_LINE = 1 << 16
_HINT_SECONDS = 10.0
_MESSAGE_KEYS = {"tables", "move", "error"}
_FLOODED = "flooded its output (print less, or to stderr)"


class Sitting(Enum):
    """How one process's time in a seat ended."""

    MATCH_OVER = auto()
    DIED = auto()
    REPLACED = auto()  # it hung, and has been stopped


class Keeper(ABC):
    """One bot process, kept from match to match. `close` is safe from any thread."""

    OUTPUT_AT_FIRST: float
    """The bytes that a new process may write to stdout."""

    NOT_READY: str
    """A hint for the author of a bot that is slow to start."""

    def __init__(
        self, open_pipe: Callable[[], Pipe], parameters: Mapping[str, str], log: BotLog
    ) -> None:
        self.log = log
        self.tables = 1
        self._open_pipe = open_pipe
        self._parameters = dict(parameters)
        self._lock = threading.Lock()
        self._closed = False
        self._unseated = threading.Event()
        self._unseated.set()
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
        started = threading.Event()
        threading.Thread(target=self._time_start, args=(pipe, started), daemon=True).start()
        hello = {"type": "hello", "protocol": PROTOCOL, "parameters": self._parameters}
        pipe.write(json.dumps(hello, separators=(",", ":")).encode() + b"\n")
        first = next(self._messages, None)
        started.set()
        why = complaint(first[0]) if first else f"The bot {self._cause(pipe)} as it started."
        if why:
            self._stop()
            if not self._closed:
                raise BotFailed(why)
        self.tables = 1
        for message in first or ():
            self.tables = tables_asked(message, self.tables)

    def play(self, invitation: Invitation) -> None:
        """Return when the match is over. Raises BotFailed if the bot cannot be started."""
        while True:
            self.start()
            pipe = self._pipe
            if pipe is None:
                return
            self._unseated.clear()
            try:
                sitting = self._sit(pipe, invitation)
            finally:
                self._unseated.set()
            if sitting is Sitting.MATCH_OVER or self._closed:
                return
            # After a hang, the new process hears the games that still have time on their clocks.
            if sitting is Sitting.DIED:
                cause = self._cause(pipe)
                self._stop()  # first, so that its last words come before ours in the log
                self.log.fault(f"The bot {cause}, and forfeits its open games.")
                forfeit_open_games(invitation, Ending.CRASH, cause)

    def close(self) -> None:
        self._closed = True
        self._unseated.wait(GRACE_SECONDS)  # the end of its last game may be on its way
        self._stop()

    @abstractmethod
    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting: ...

    def _stop(self) -> None:
        with self._lock:
            pipe, self._pipe = self._pipe, None
            if pipe:
                pipe.kill()

    def _time_start(self, pipe: Pipe, started: threading.Event) -> None:
        if not started.wait(_HINT_SECONDS):
            self.log.fault(self.NOT_READY)
        if not started.wait(STARTUP_SECONDS - _HINT_SECONDS):
            self._expel(pipe, f"said nothing for {STARTUP_SECONDS:.0f} s")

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
            messages, printed = [], []
            for line in lines:
                if (message := _as_message(line)) is not None:
                    messages.append(message)
                elif line.strip():
                    printed.append(line.rstrip() + b"\n")
            if printed:
                self.log.printed(b"".join(printed).decode(errors="replace"))
            written += len(chunk)
            if written > self._output_allowed or len(partial) > LONGEST_LINE:
                return self._expel(pipe, _FLOODED)
            if messages:
                yield messages
        return None


def tables_asked(message: Json, otherwise: int) -> int:
    asked = message.get("tables")
    return min(max(asked, 1), 1 << 16) if type(asked) is int else otherwise


def complaint(message: Json) -> str:
    """A message's error for the bot's owner, with its traceback if it has one; or else empty."""
    if not message.get("error"):
        return ""
    return encodable(message.get("traceback") or message["error"])


def encodable(text: object) -> str:
    """Free of the lone surrogates that JSON allows, and that protobuf and Redis do not."""
    return str(text).encode(errors="replace").decode()


def _as_message(line: bytes) -> Json | None:
    if b"{" not in line:
        return None
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(message, dict):
        return None
    # An answer with a misspelt key counts, to be refused at once; an echo of our own line does not.
    misspelt = "table" in message and message.get("type") not in ("start", "request", "end")
    return message if misspelt or not _MESSAGE_KEYS.isdisjoint(message) else None
