"""The bridge between the plain protocol on a bot's stdio and the referee's gRPC stream."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue

from arena.runner import lines
from arena.runner.keeper import Keeper, Sitting, complaint, encodable, tables_asked
from arena.runner.pipe import GRACE_SECONDS, BotFailed, Pipe
from arena.runner.seat import Invitation, SeatStream, forfeit_open_games
from arena.sdk.jsonlines import Json
from referee.gin.cards import MalformedCard, mask_of
from referee.gin.events import Ending
from referee.gin.moves import MalformedMove, parse_move
from referee.limits import LONGEST_REASON
from referee.v1 import game_pb2
from referee.v1 import referee_pb2 as pb
from referee.wire import ACTION_AND_CARD

OUTPUT_PER_REQUEST = 16 << 10
_WATCH_SECONDS = 0.1

_NO_ANSWER = (
    "The bot did not answer in time, and is started again. On the plain protocol, an answer is "
    'a line of its own on stdout, flushed, such as {"table": 7, "move": "stock"}.'
)
_NOT_ASKED = (
    "The bot answered at a table that was not asking. Answer each request once, and copy its table."
)


@dataclass
class _Exchange:
    """One process, and the seat that it has now.

    `asked` holds each table's open request id; `late_at`, when half its time will have gone.
    """

    pipe: Pipe
    stream: SeatStream | None = None
    asked: dict[int, int] = field(default_factory=dict)
    late_at: dict[int, float] = field(default_factory=dict)
    ever_asked: bool = False
    gone: bool = False
    refusal: Json | None = None
    writer: threading.Thread | None = None


class BridgedBot(Keeper):
    """A bot in any language. One thread writes to it and one reads, so neither can block us."""

    OUTPUT_AT_FIRST = 1 << 20
    NOT_READY = (
        "The bot has not yet said that it is ready. On the plain protocol it does so with the line "
        '{"tables": 1} on stdout, flushed.'
    )

    _exchange: _Exchange | None = None

    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting:
        exchange = self._exchange
        if exchange is None or exchange.pipe is not pipe:
            exchange = self._exchange = _Exchange(pipe)
            heard = (exchange, self._messages)
            threading.Thread(target=self._listen, args=heard, daemon=True).start()
        elif exchange.gone or (exchange.writer and exchange.writer.is_alive()):
            self._stop()  # it died or stopped reading between matches, which costs no game
            return Sitting.REPLACED
        outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        writer = threading.Thread(target=_write_all, args=(pipe, outgoing), daemon=True)
        writer.start()
        stream = SeatStream(invitation, self.tables, self.log.fault)
        exchange.stream, exchange.writer = stream, writer
        left = threading.Event()
        threading.Thread(target=self._watch, args=(exchange, stream, left), daemon=True).start()
        try:
            sitting = self._relay(exchange, stream.frames(), outgoing)
        finally:
            left.set()
            stream.close()
            outgoing.put(None)
        writer.join(GRACE_SECONDS)
        if refusal := exchange.refusal:
            self._stop()
            forfeit_open_games(invitation, Ending.CRASH, _reason(refusal["error"]))
            raise BotFailed(complaint(refusal))
        return sitting

    def _relay(
        self,
        exchange: _Exchange,
        frames: Iterator[pb.RefereeFrame],
        outgoing: SimpleQueue[bytes | None],
    ) -> Sitting:
        open_games, over, move_time = 0, False, 0.0
        for frame in frames:
            if any(_timed_out(end) and end.table in exchange.asked for end in frame.ends):
                self.log.fault(_NO_ANSWER)
                # The seat stays connected meanwhile, so that a clock that runs out is a timeout.
                exchange.stream = None
                self._stop()
                self.start()
                return Sitting.REPLACED
            if frame.starts:
                move_time = frame.starts[0].clock.move_time
            if requests := frame.requests[:]:
                now = time.monotonic()
                for request in requests:
                    exchange.late_at[request.table] = now + (move_time + request.time_left) / 2
                    exchange.asked[request.table] = request.id
                exchange.ever_asked = True
                self._output_allowed += OUTPUT_PER_REQUEST * len(requests)
            if exchange.gone and (exchange.ever_asked or exchange.refusal):
                return Sitting.DIED
            for end in frame.ends:
                exchange.late_at.pop(end.table, None)
            open_games += len(frame.starts) - len(frame.ends)
            over = frame.HasField("match_end")
            outgoing.put(lines.from_frame(frame))
        if exchange.gone and exchange.ever_asked and not over:
            return Sitting.DIED
        if exchange.asked or open_games:
            self._stop()  # or its late answers would be taken for the next match's
        return Sitting.MATCH_OVER

    def _watch(self, exchange: _Exchange, stream: SeatStream, left: threading.Event) -> None:
        """Start no game while the bot seems hung, or a restart would run on that game's clock."""
        paused = False
        while not left.wait(_WATCH_SECONDS):
            now = time.monotonic()
            late = any(
                at < now and t in exchange.asked for t, at in exchange.late_at.copy().items()
            )
            if late != paused:
                paused = late
                stream.send(pb.BotFrame(tables=0 if paused else self.tables))

    def _listen(self, exchange: _Exchange, batches: Iterator[list[Json]]) -> None:
        for messages in batches:
            frame = pb.BotFrame()
            for message in messages:
                if message.get("error") and message.get("table") is None:
                    exchange.refusal = message
                else:
                    self._translate(message, exchange.asked, frame)
            if frame.ByteSize() and (stream := exchange.stream):
                stream.send(frame)
            if exchange.refusal:
                break
        exchange.gone = True
        # A bot that dies unasked keeps its seat until it is, or it could be restarted for ever.
        if (exchange.ever_asked or exchange.refusal) and (stream := exchange.stream):
            stream.close()

    def _translate(self, message: Json, asked: dict[int, int], frame: pb.BotFrame) -> None:
        table = message.get("table")
        if "tables" in message and (tables := tables_asked(message, self.tables)) != self.tables:
            self.tables = frame.tables = tables
        if error := message.get("error"):
            self.log.fault(complaint(message))
        if not isinstance(table, int | float):  # some languages read every number as a float
            if "move" in message:
                _refuse(frame, 0, 'answered without "table", the number in the request')
            return
        if table not in asked:
            if "move" in message:
                self.log.fault(_NOT_ASKED)
            return
        table = int(table)
        request_id = asked.pop(table)
        if error:
            frame.forfeits.add(table=table, ending=game_pb2.ENDING_CRASH, reason=_reason(error))
        elif message.get("move") is None:
            _refuse(frame, table, 'answered without a "move"')
        else:
            try:
                action, card = ACTION_AND_CARD[parse_move(str(message["move"]))]
                melds = _melds(message.get("melds"))
            except (MalformedMove, MalformedCard) as nonsense:
                _refuse(frame, table, f"sent nonsense: {nonsense}")
            else:
                frame.answers.add(table=table, id=request_id, action=action, card=card, melds=melds)


def _refuse(frame: pb.BotFrame, table: int, reason: str) -> None:
    frame.forfeits.add(table=table, ending=game_pb2.ENDING_ILLEGAL_MOVE, reason=_reason(reason))


def _timed_out(end: pb.GameEnd) -> bool:
    return end.ending == game_pb2.ENDING_TIMEOUT and not end.won


def _melds(named: object) -> pb.Melds | None:
    if named is None:
        return None
    if not isinstance(named, list) or len(named) > 3:
        raise MalformedMove("melds must be a list of at most three lists of cards")
    cards = [map(str, meld) if isinstance(meld, list) else str(meld) for meld in named]
    return pb.Melds(melds=map(mask_of, cards))


def _reason(text: object) -> str:
    return encodable(text)[:LONGEST_REASON]


def _write_all(pipe: Pipe, outgoing: SimpleQueue[bytes | None]) -> None:
    for data in iter(outgoing.get, None):
        pipe.write(data)
