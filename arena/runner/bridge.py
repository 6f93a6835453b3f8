"""The bridge between the plain protocol on a bot's stdio and the referee's gRPC stream."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue

from arena.runner import lines
from arena.runner.keeper import Keeper, Sitting, tables_asked
from arena.runner.pipe import Pipe
from arena.runner.seat import Invitation, SeatStream
from arena.sdk.jsonlines import Json
from referee.gin.cards import MalformedCard, mask_of
from referee.gin.moves import MalformedMove, parse_move
from referee.v1 import game_pb2
from referee.v1 import referee_pb2 as pb
from referee.wire import ACTION_AND_CARD

OUTPUT_PER_REQUEST = 16 << 10


@dataclass
class _Exchange:
    """One process, and the seat that it has now. `asked` holds each table's open request id."""

    pipe: Pipe
    stream: SeatStream
    asked: dict[int, int] = field(default_factory=dict)
    gone: bool = False


class BridgedBot(Keeper):
    """A bot in any language. One thread writes to it and one reads, so neither can block us."""

    OUTPUT_AT_FIRST = 1 << 20

    _exchange: _Exchange | None = None

    def _sit(self, pipe: Pipe, invitation: Invitation) -> Sitting:
        stream = SeatStream(invitation, self.tables, self.log.fault)
        exchange = self._exchange
        if exchange is None or exchange.pipe is not pipe:
            exchange = self._exchange = _Exchange(pipe, stream)
            heard = (exchange, self._messages)
            threading.Thread(target=self._listen, args=heard, daemon=True).start()
        exchange.stream = stream
        if exchange.gone:
            stream.close()
        outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=_write_all, args=(pipe, outgoing), daemon=True).start()
        open_games = 0
        try:
            for frame in stream.frames():
                if any(_timed_out(end) and end.table in exchange.asked for end in frame.ends):
                    self.log.fault(_NO_ANSWER)
                    return Sitting.HUNG
                exchange.asked |= {request.table: request.id for request in frame.requests}
                self._output_allowed += OUTPUT_PER_REQUEST * len(frame.requests)
                open_games += len(frame.starts) - len(frame.ends)
                outgoing.put(lines.from_frame(frame))
        finally:
            stream.close()
            outgoing.put(None)
        if exchange.gone:
            return Sitting.DIED
        if exchange.asked or open_games:
            self._stop()  # or its late answers would be taken for the next match's
        return Sitting.MATCH_OVER

    def _listen(self, exchange: _Exchange, batches: Iterator[list[Json]]) -> None:
        for messages in batches:
            frame = pb.BotFrame()
            for message in messages:
                self._translate(message, exchange.asked, frame)
            if frame.ByteSize():
                exchange.stream.send(frame)
        exchange.gone = True
        exchange.stream.close()

    def _translate(self, message: Json, asked: dict[int, int], frame: pb.BotFrame) -> None:
        table = message.get("table")
        if "tables" in message and (tables := tables_asked(message, self.tables)) != self.tables:
            self.tables = frame.tables = tables
        if "error" in message:
            self.log.fault(str(message.get("traceback") or message["error"]))
        if type(table) is not int:
            if "move" in message:
                _refuse(frame, 0, "answered without the number of its table")
            return
        request_id = asked.pop(table, None)
        if request_id is None:
            return
        if "error" in message:
            frame.forfeits.add(
                table=table, ending=game_pb2.ENDING_CRASH, reason=_tame(message["error"])
            )
            return
        try:
            action, card = ACTION_AND_CARD[parse_move(str(message.get("move")))]
            melds = _melds(message["melds"]) if "melds" in message else None
        except (MalformedMove, MalformedCard) as error:
            _refuse(frame, table, f"sent nonsense: {error}")
            return
        frame.answers.add(table=table, id=request_id, action=action, card=card, melds=melds)


def _refuse(frame: pb.BotFrame, table: int, reason: str) -> None:
    frame.forfeits.add(table=table, ending=game_pb2.ENDING_ILLEGAL_MOVE, reason=_tame(reason))


_NO_ANSWER = (
    "The bot did not answer in time, and is started again. "
    "An answer is one line of JSON on stdout, flushed: " + json.dumps({"table": 1, "move": "stock"})
)


def _timed_out(end: pb.GameEnd) -> bool:
    return end.ending == game_pb2.ENDING_TIMEOUT and not end.won


def _melds(named: object) -> pb.Melds | None:
    if named is None:
        return None
    if not isinstance(named, list) or len(named) > 3:
        raise MalformedMove("melds must be a list of at most three lists of cards")
    cards = [map(str, meld) if isinstance(meld, list) else str(meld) for meld in named]
    return pb.Melds(melds=map(mask_of, cards))


def _tame(text: object) -> str:
    """Short, and free of the lone surrogates that JSON allows and protobuf does not."""
    return str(text)[:200].encode(errors="replace").decode()


def _write_all(pipe: Pipe, outgoing: SimpleQueue[bytes | None]) -> None:
    for data in iter(outgoing.get, None):
        pipe.write(data)
