"""The requests that a bot on the plain protocol has been sent, and the time that it takes on them.

The arena times these bots itself, at their stdio, so nothing that a bot says lessens its time.
The times that the SDK states only divide what was measured. Any bot can do as much by choosing when
to write each answer.
"""

import threading
from collections.abc import Callable, Iterator
from itertools import islice

from arena.sdk.jsonlines import Json
from arena.sdk.packed import PackedAnswer, read_answers
from arena.seating.answers import NOT_ASKED, add_answer, table_of
from arena.seating.supervisor import LAST_WORDS_SECONDS
from referee import wire
from referee.clock import NO_CLOCK, Stopwatch, in_microseconds
from referee.packing import pack_answer
from referee.v1 import referee_pb2 as pb


class OpenRequests:
    """Safe from any thread. Someone must call `tick` every referee.clock.TICK seconds.

    Answers are gathered into frames for `send`, because a message costs the referee many moves.
    A bot that `uses_sdk` writes each answer before it begins on the next request, unless it is
    batched.
    """

    def __init__(
        self,
        send: Callable[[pb.BotFrame], None],
        warn: Callable[[str], None],
        uses_sdk: bool,
    ) -> None:
        self.clock = NO_CLOCK
        self.thinking_seconds = 0.0
        self._send, self._warn, self._uses_sdk = send, warn, uses_sdk
        self._lock = threading.Lock()
        self._stopwatch = Stopwatch()
        self._asked: dict[int, pb.Request] = {}  # by table, oldest first
        self._withdrawn: dict[int, pb.Request] = {}  # of ended games, so they may be ignored
        self._last_of_frames: set[int] = set()  # tables
        self._paid_until = 0.0
        self._frame = pb.BotFrame()

    def __contains__(self, table: int) -> bool:
        return table in self._asked

    @property
    def may_yet_answer(self) -> bool:
        return bool(self._asked or self._withdrawn)

    @property
    def oldest(self) -> int | None:
        """The table that the bot is taken to be thinking about."""
        with self._lock:
            return next(iter(self._asked), None)

    def ask(self, frame: pb.RefereeFrame) -> None:
        """The frame is about to be written to the bot."""
        if frame.starts:
            self.clock = wire.decode_clock(frame.starts[0].clock)
        requests = frame.requests[:]
        with self._lock:
            if not self._asked:
                self._paid_until = self._stopwatch.now()
            self._asked |= {request.table: request for request in requests}
            self._last_of_frames.update(request.table for request in requests[-1:])
            for end in frame.ends:
                if end.table in self._asked:
                    self._withdrawn[end.table] = self._asked.pop(end.table)

    def hear(self, messages: list[Json]) -> None:
        """Answers that arrive together share the time since the last answer."""
        with self._lock:
            now, asked, answered = self._stopwatch.now(), self._asked, []
            stated = 0
            for table, microseconds, said in self._answers_in(messages):
                if request := asked.pop(table, None) or self._withdrawn.pop(table, None):
                    answered.append((table, request, microseconds, said))
                    stated += microseconds
                elif isinstance(said, int) or "move" in said:
                    self._warn(NOT_ASKED)
            if not answered:
                return
            seconds, self._paid_until = now - self._paid_until, now
            self.thinking_seconds += seconds
            measured = in_microseconds(seconds)
            scale = min(measured / stated, 1) if stated else 0
            unexplained = max(measured - stated, 0) // len(answered)
            packed = []
            for table, request, microseconds, said in answered:
                charge = int(microseconds * scale) + unexplained or 1  # 0 would state no time
                if isinstance(said, int):
                    packed.append(pack_answer(int(table), request.id, said, charge))
                else:
                    add_answer(self._frame, said, int(table), request.id, charge)
            self._frame.MergeFromString(b"".join(packed))
            finished = self._last_of_frames.difference(asked)
            self._last_of_frames -= finished
            if finished or not asked:
                self._flush()

    def tick(self, batched: bool) -> bool:
        """Send what has been gathered, and say whether the bot has run out of time."""
        with self._lock:
            self._flush()
            silence = self._stopwatch.now() - self._paid_until - LAST_WORDS_SECONDS
            one_at_a_time = self._uses_sdk and not batched
            suspects = list(islice(self._asked.values(), 1 if one_at_a_time else None))
            overtime = silence - len(suspects) * self.clock.move_time
            return bool(suspects) and all(overtime > request.time_left for request in suspects)

    def _answers_in(self, messages: list[Json]) -> Iterator[PackedAnswer]:
        for message in messages:
            if self._uses_sdk and "answers" in message:
                yield from read_answers(message)
            else:
                yield table_of(message, self._asked) or 0, 0, message

    def _flush(self) -> None:
        if self._frame.answers or self._frame.forfeits:
            self._send(self._frame)
            self._frame = pb.BotFrame()
