"""One run of a bot, from its hello to its death, heard as lines of JSON."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from math import isfinite
from typing import NamedTuple

from arena.sdk.jsonlines import PROTOCOL, Json
from arena.sdk.parameters import Recorded
from arena.seating.pipe import BotFailed, BotLog, Pipe
from arena.seating.thinking import ThinkingTime
from referee.clock import TICK
from referee.limits import MOST_TABLES, STARTUP_SECONDS

LONGEST_LINE = 1 << 16
OUTPUT_AT_FIRST = 1 << 20
OUTPUT_PER_REQUEST = 16 << 10
_HINT_SECONDS = 10.0
_DUMP_SECONDS = 0.3
_MESSAGE_KEYS = {"tables", "move", "error"}
_FLOODED = "flooded its output (print less, or to stderr)"


class Hints(NamedTuple):
    """What to tell the author of a bot that is slow to start, and of one that does not answer."""

    not_ready: str
    no_answer: str


SDK_HINTS = Hints("The bot is still being imported, or is in its setup.", "")
PLAIN_HINTS = Hints(
    "The bot has not yet said that it is ready. On the plain protocol it does so with the line "
    '{"tables": 1} on stdout, flushed.',
    "On the plain protocol, an answer is a line of its own on stdout, flushed, such as "
    '{"table": 7, "move": "stock"}.',
)


class BotProcess:
    """`messages` yields what has arrived, in batches, and ends when the bot is gone.

    `output_allowed` is the number of bytes that it may still write before it is stopped.
    """

    def __init__(self, pipe: Pipe, log: BotLog) -> None:
        self.pipe = pipe
        self.tables = 1
        self.most_games = 0  # that it has had open together
        self.parameters: dict[str, Recorded] = {}  # as it stated them when it was ready
        self.output_allowed: float = OUTPUT_AT_FIRST
        self.messages = self._read_messages()
        self.thinking = ThinkingTime(pipe.usage, self._note_delay)
        self.on_overload: Callable[[float, float], None] = lambda seconds, waited: None
        self._gives_way = False
        self._log = log
        self._offence = ""

    def greet(self, parameters: Mapping[str, str], hints: Hints, **more: str) -> None:
        """Wait until the bot says that it is ready, or end it and raise BotFailed."""
        started = threading.Event()
        timer = threading.Thread(target=self._time_start, args=(started, hints), daemon=True)
        timer.start()
        hello = {"type": "hello", "protocol": PROTOCOL, "parameters": dict(parameters), **more}
        self.pipe.write(json.dumps(hello, separators=(",", ":")).encode() + b"\n")
        first = next(self.messages, [])
        started.set()
        timer.join()
        complaints = map(complaint, first) if first else [f"The bot {self.cause()} as it started."]
        if why := next(filter(None, complaints), ""):
            self.pipe.kill()
            raise BotFailed(why)
        for message in first:
            self.hear_tables(message)
        self.parameters = _stated_parameters(first[0])

    def hear_tables(self, message: Json) -> bool:
        """Note how many games the message asks for, and say whether that has changed."""
        before, asked = self.tables, message.get("tables")
        if isinstance(asked, int | float) and asked >= 0:  # some languages have only floats
            self.tables = int(min(max(asked, 1), MOST_TABLES))
        return self.tables != before

    def give_way(self, overstays: bool) -> None:
        """A bot that runs while it has no core must not take the time of one that has."""
        gives_way = overstays or self.thinking.works_unasked
        if gives_way != self._gives_way:
            self._gives_way = gives_way
            self.pipe.give_way(gives_way)

    def hear_where_it_hangs(self) -> None:
        """The SDK says so unasked, unless the bot is in a call that lets no other thread run."""
        time.sleep(_DUMP_SECONDS)
        self.pipe.dump_stack()
        time.sleep(_DUMP_SECONDS)

    def expel(self, offence: str) -> None:
        """End the bot, for a reason that `cause` will then give."""
        self._offence = self._offence or offence
        self.pipe.kill()

    def cause(self) -> str:
        """Why `messages` ended, as in "exited with code 3"."""
        return self._offence or self.pipe.death().cause

    def _note_delay(self, seconds: float, waited: float) -> None:
        if not self._gives_way:
            self.on_overload(seconds, waited)

    def _time_start(self, started: threading.Event, hints: Hints) -> None:
        self.thinking.start()
        hint = hints.not_ready
        while not started.wait(TICK):
            seconds = self.thinking.tick()
            if hint and seconds > _HINT_SECONDS:
                self._log.fault(hint)
                hint = ""
            if seconds > STARTUP_SECONDS:
                return self.expel(f"said nothing for {STARTUP_SECONDS:.0f} s")
        return self.thinking.forgive()

    def _read_messages(self) -> Iterator[list[Json]]:
        """Any line that is not a message is printing, for the log."""
        partial = b""
        while chunk := self.pipe.read():
            *lines, partial = (partial + chunk).split(b"\n")
            messages, printed = [], []
            for line in lines:
                if (message := _as_message(line)) is not None:
                    messages.append(message)
                elif line.strip():
                    printed.append(line.rstrip() + b"\n")
            if printed:
                self._log.printed(b"".join(printed).decode(errors="replace"))
            self.output_allowed -= len(chunk)
            if self.output_allowed < 0 or len(partial) > LONGEST_LINE:
                return self.expel(_FLOODED)
            if messages:
                yield messages
        if partial.strip():
            self._log.printed(partial.decode(errors="replace") + "\n")
        return None


def complaint(message: Json) -> str:
    """A message's error for the bot's owner, with its traceback if it has one; or else empty."""
    if not message.get("error"):
        return ""
    return encodable(message.get("traceback") or message["error"])


def is_refusal(message: Json) -> bool:
    """An error that names no table means that the bot cannot play at all."""
    return bool(message.get("error")) and message.get("table") is None


def encodable(text: object) -> str:
    """Free of the lone surrogates that JSON allows, and that protobuf and Redis do not."""
    return str(text).encode(errors="replace").decode()


def _stated_parameters(ready: Json) -> dict[str, Recorded]:
    stated = ready.get("parameters")
    return {
        name: value
        for name, value in (stated.items() if isinstance(stated, dict) else ())
        if isinstance(value, int | str) or (isinstance(value, float) and isfinite(value))
    }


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
