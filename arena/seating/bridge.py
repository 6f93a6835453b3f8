"""The bridge between the plain protocol on a bot's stdio and the referee's gRPC stream."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from queue import SimpleQueue

from arena.sdk.jsonlines import Json
from arena.sdk.packed import Traits, read_traits
from arena.seating import lines, packed_lines
from arena.seating.answers import public_reason
from arena.seating.move_tags import MoveTaggingLog
from arena.seating.open_requests import OpenRequests
from arena.seating.pipe import GRACE_SECONDS, BotFailed, BotLog, Pipe
from arena.seating.process import OUTPUT_PER_REQUEST, PLAIN_HINTS, SDK_HINTS, BotProcess, complaint
from arena.seating.seat import Invitation, SeatStream, forfeit_open_games
from arena.seating.supervisor import BotSupervisor, Breakdown
from referee.clock import TICK
from referee.gin.events import Ending
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import ENDING_TIMEOUT


@dataclass
class _Exchange:
    """One process, and the seat that it has now."""

    process: BotProcess
    seat: tuple[SeatStream, OpenRequests] | None = None
    ever_asked: bool = False
    gone: bool = False
    hung: bool = False
    refusal: Json | None = None
    writer: threading.Thread | None = None
    traits: Traits = field(default_factory=Traits)

    @property
    def has_died(self) -> bool:
        """A bot that dies unasked keeps its seat until it is, or it could be restarted for ever."""
        return self.gone and (self.ever_asked or self.refusal is not None)


class BridgedBot(BotSupervisor):
    """A bot in any language. One thread writes to it and one reads, so neither can block us.

    With `uses_sdk`, it is a Python bot that `arena.sdk.stdio` speaks for, in packed lines.
    """

    def __init__(
        self,
        open_pipe: Callable[[], Pipe],
        parameters: Mapping[str, str],
        log: BotLog,
        uses_sdk: bool = False,
    ) -> None:
        super().__init__(open_pipe, parameters, log, SDK_HINTS if uses_sdk else PLAIN_HINTS)
        self._uses_sdk = uses_sdk
        self._exchange: _Exchange | None = None

    def start(self) -> None:
        last = self._exchange
        if last and (last.gone or (last.writer and last.writer.is_alive())):
            self._exchange = None
            if last.process is self.process:
                self._stop()  # it died or stopped reading between matches, which costs no game
        super().start()

    @property
    def thinking_seconds(self) -> float:
        seat = self._exchange and self._exchange.seat
        return seat[1].thinking_seconds if seat else 0.0

    def _greet(self, process: BotProcess) -> None:
        more = {"packed": "yes"} if self._uses_sdk else {}
        process.greet(self._parameters, self._hints, **more)

    def _sit(self, process: BotProcess, invitation: Invitation) -> Breakdown | None:
        exchange = self._exchange
        if exchange is None or exchange.process is not process:
            exchange = self._exchange = _Exchange(process)
            threading.Thread(target=self._listen, args=(exchange,), daemon=True).start()
        stream = SeatStream(invitation, process.tables, self.log.fault)
        requests = OpenRequests(stream.send, self.log.fault, self._uses_sdk)
        outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        writer = threading.Thread(target=_write_all, args=(process.pipe, outgoing), daemon=True)
        exchange.seat, exchange.writer, left = (stream, requests), writer, threading.Event()
        writer.start()
        threading.Thread(target=_watch, args=(exchange, left), daemon=True).start()
        try:
            match_is_over = self._relay(exchange, stream, requests, outgoing)
        finally:
            left.set()
            stream.close()
            outgoing.put(None)
        if refusal := exchange.refusal:
            forfeit_open_games(invitation, Ending.CRASH, public_reason(refusal["error"]))
            self._stop()
            raise BotFailed(complaint(refusal))
        if exchange.hung:
            return Breakdown(Ending.TIMEOUT, requests.clock.timeout_reason, requests.oldest or 0)
        if exchange.has_died and not match_is_over:
            return Breakdown(Ending.CRASH, process.cause(), requests.oldest or 0)
        writer.join(GRACE_SECONDS)
        return None

    def _relay(
        self,
        exchange: _Exchange,
        stream: SeatStream,
        requests: OpenRequests,
        outgoing: SimpleQueue[bytes | None],
    ) -> bool:
        """Returns whether the referee ended the match."""
        open_games, over = 0, False
        for frame in stream.frames():
            if any(_timed_out(end) and end.table in requests for end in frame.ends):
                exchange.hung = True
                return False
            if self._uses_sdk:
                text = packed_lines.from_frame(frame, exchange.traits.observes)
            else:
                text = lines.from_frame(frame)
            if isinstance(self.log, MoveTaggingLog):
                self.log.follow(frame, exchange.process.pipe)
            requests.ask(frame)
            exchange.ever_asked |= bool(frame.requests)
            exchange.process.output_allowed += OUTPUT_PER_REQUEST * len(frame.requests)
            if exchange.has_died:
                return False
            open_games += len(frame.starts) - len(frame.ends)
            over = frame.HasField("match_end")
            outgoing.put(text)
        if (requests.may_yet_answer or open_games) and (
            over or not (exchange.hung or exchange.gone)
        ):
            self._stop()  # or its late answers would be taken for the next match's
            return True
        return over

    def _listen(self, exchange: _Exchange) -> None:
        for messages in exchange.process.messages:
            for message in messages:
                if message.get("error") and message.get("table") is None:
                    exchange.refusal = message
                elif message.get("error"):
                    self.log.fault(complaint(message))
                elif self._uses_sdk:
                    exchange.traits = read_traits(message) or exchange.traits
                if exchange.process.hear_tables(message) and exchange.seat:
                    exchange.seat[0].send(pb.BotFrame(tables=exchange.process.tables))
            if exchange.refusal:
                break
            if exchange.seat:
                exchange.seat[1].hear(messages)
        exchange.gone = True
        if exchange.has_died and exchange.seat:
            exchange.seat[0].close()


def _watch(exchange: _Exchange, left: threading.Event) -> None:
    assert exchange.seat
    stream, requests = exchange.seat
    while not left.wait(TICK):
        if requests.tick(exchange.traits.batched):
            exchange.hung = True
            return stream.close()
    return None


def _timed_out(end: pb.GameEnd) -> bool:
    return end.ending == ENDING_TIMEOUT and not end.won


def _write_all(pipe: Pipe, outgoing: SimpleQueue[bytes | None]) -> None:
    for data in iter(outgoing.get, None):
        pipe.write(data)
