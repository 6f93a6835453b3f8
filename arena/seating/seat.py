"""A seat's stream to the referee. It shuffles, checks the deal, and hides lost connections."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from queue import SimpleQueue

import grpc

from arena.endpoint import Endpoint
from arena.presenters.text import counted
from arena.seating.joint_seat import JointSeat
from referee.gin.deal import NONCE_SIZE, commitment
from referee.gin.events import Ending
from referee.limits import MOST_TABLES, SILENCE_GRACE
from referee.news import Answer
from referee.packing import pack_answers
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import ENDING_LEFT, ENDING_TIMEOUT
from referee.v1.referee_pb2_grpc import RefereeStub
from referee.wire import ENDING_CODES

_FINAL = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
)
_RETRY_SECONDS = 0.2
_LEAST_PATIENCE = 10.0


@dataclass(frozen=True)
class Invitation:
    """One seat of one attempt. A `repeatable` seat sends zero nonces, as local runs do.

    Unless the referee's address `is_public`, the bot's log leaves it out.
    """

    referee: Endpoint
    ticket: str
    most_tables: int = MOST_TABLES
    repeatable: bool = False
    is_public: bool = False


@dataclass(slots=True)
class _Heard:
    commitment: bytes
    seat: int
    nonce: bytes
    request_id: int = 0
    events: int = 0
    retold: bool = False


class SeatStream:
    """Its reader hears each start, event and request once, however often the connection breaks.

    Starts arrive with the seat's nonce filled in. A game whose end is too old to be told again
    ends with ENDING_UNSPECIFIED. If the reader `answers_all` requests, even those of a game that
    has ended, nonces travel with its answers and need no message of their own.
    """

    def __init__(
        self,
        invitation: Invitation,
        tables: int,
        warn: Callable[[str], None],
        answers_all: bool = False,
    ) -> None:
        self._invitation, self._answers_all = invitation, answers_all
        self._unsent_nonces: list[pb.Nonce] = []
        self._tables = min(tables, invitation.most_tables)
        self._warn = warn
        self._games: dict[int, _Heard] = {}
        self._terms: pb.GameStart | None = None  # any start has the whole match's
        self._was_welcomed = False
        self._lock = threading.Lock()
        self._outgoing: SimpleQueue[pb.BotFrame | None] = SimpleQueue()
        # Enough to hold the last answer of every table, should a broken stream swallow them.
        self._sent: deque[pb.BotFrame] = deque()
        self._sent_items = 0
        self._closed = threading.Event()
        self._channel = invitation.referee.channel()

    def send(self, frame: pb.BotFrame, answers: Sequence[Answer] = ()) -> None:
        """The frame gains these answers. Safe from any thread, and never blocks."""
        frame.MergeFromString(pack_answers(answers))
        with self._lock:
            if frame.HasField("tables"):
                self._tables = frame.tables = min(frame.tables, self._invitation.most_tables)
            if self._unsent_nonces:
                frame.nonces.extend(self._unsent_nonces)
                self._unsent_nonces = []
            self._sent.append(frame)
            self._sent_items += len(frame.answers) or 1
            while self._sent_items > 4 * MOST_TABLES:
                self._sent_items -= len(self._sent.popleft().answers) or 1
            self._outgoing.put(frame)

    def close(self) -> None:
        """Safe from any thread; it ends `frames`."""
        with self._lock:
            self._closed.set()
            self._outgoing.put(None)
            self._channel.close()

    def frames(self) -> Iterator[pb.RefereeFrame]:
        """Until the match ends, or the referee has been out of reach until every game is lost."""
        lost_at = time.monotonic()
        try:
            while time.monotonic() - lost_at < self._patience and (call := self._dial()):
                reached = False
                try:
                    for frame in call:
                        reached = True
                        self._note_starts(frame)
                        # While this list is held, protobuf need not make them again for the reader.
                        requests = frame.requests[:]
                        self._note_requests(requests)
                        self._check_ends(frame)
                        yield frame
                    return
                except grpc.RpcError as error:
                    if error.code() is grpc.StatusCode.UNAUTHENTICATED and self._games:
                        self._warn(f"The match ended while the bot was cut off. {self._left_open}")
                    if error.code() in _FINAL:
                        return
                    problem = error.details()
                lost_at = time.monotonic() if reached else lost_at
                self._closed.wait(_RETRY_SECONDS)
            if not self._closed.is_set():
                said, address = "The referee cannot be reached.", self._invitation.referee.address
                if self._invitation.is_public:
                    said = f"The referee at {address} cannot be reached: {problem}"
                self._warn(f"{said}\n{self._left_open}" if self._games else said)
        finally:
            self.close()

    @property
    def _patience(self) -> float:
        """For how long the referee may keep some game of a silent seat open."""
        if (terms := self._terms) is None:
            return _LEAST_PATIENCE
        games, clock = len(self._games), terms.clock
        one_loss = clock.move_time + clock.bank + SILENCE_GRACE
        every_loss = min(max(games, 1) * one_loss, terms.walkover_seconds + 2 * one_loss)
        return _LEAST_PATIENCE + games * clock.move_time + every_loss

    @property
    def _left_open(self) -> str:
        return (
            f"It had {counted(len(self._games), 'game')} open, which it forfeits unless the arena "
            "itself failed. `arena logs` lists a bot's forfeits."
        )

    def _dial(self) -> Iterator[pb.RefereeFrame] | None:
        with self._lock:
            if self._closed.is_set():
                return None
            self._outgoing.put(None)
            self._outgoing = SimpleQueue()
            self._outgoing.put(pb.BotFrame(ticket=self._invitation.ticket, tables=self._tables))
            return RefereeStub(self._channel).Play(iter(self._outgoing.get, None))

    def _note_starts(self, frame: pb.RefereeFrame) -> None:
        if frame.starts:
            self._shuffle(frame)
        if frame.ends or frame.welcome:
            self._tell_losses(frame)
        if frame.welcome:
            self._resume(frame)
        for start in frame.starts:
            self._games[start.table] = _Heard(start.commitment, start.seat, start.nonce)

    def _note_requests(self, requests: list[pb.Request]) -> None:
        games = self._games
        for request in requests:
            heard = games[request.table]
            if heard.retold:
                del request.events[: heard.events]
                heard.retold = False
            heard.request_id = request.id
            heard.events += len(request.events)

    def _check_ends(self, frame: pb.RefereeFrame) -> None:
        for end in frame.ends:
            heard = self._games.pop(end.table)
            if heard.retold:
                del end.events[: heard.events]
            mine = end.nonces[heard.seat : heard.seat + 1]
            if end.ending and (commitment(end.secret), mine) != (heard.commitment, [heard.nonce]):
                promise = heard.commitment.hex()
                self._warn(f"The referee did not deal the game with commitment {promise} fairly.")

    def _shuffle(self, frame: pb.RefereeFrame) -> None:
        reply = pb.BotFrame()
        self._terms = self._terms or pb.GameStart.FromString(frame.starts[0].SerializeToString())
        for start in frame.starts:
            if not start.nonce:
                if known := self._games.get(start.table):
                    start.nonce = known.nonce
                elif self._invitation.repeatable:
                    start.nonce = bytes(NONCE_SIZE)
                else:
                    start.nonce = secrets.token_bytes(NONCE_SIZE)
                reply.nonces.add(table=start.table, nonce=start.nonce)
        if self._answers_all and frame.requests and not frame.welcome:
            with self._lock:
                self._unsent_nonces += reply.nonces
        elif reply.nonces:
            self.send(reply)

    def _tell_losses(self, frame: pb.RefereeFrame) -> None:
        """A process that was started again, as after a laptop's sleep, knows none of the games."""
        silences = (ENDING_LEFT, ENDING_TIMEOUT) if frame.welcome else (ENDING_TIMEOUT,)
        lost = sum(
            end.ending in silences
            if end.table in self._games
            else end.ending == ENDING_LEFT and not self._was_welcomed
            for end in frame.ends
            if not end.won
        )
        self._was_welcomed = True
        if lost:
            why = "was cut off from the referee" if frame.welcome else "answered too late"
            self._warn(f"The bot {why}, and forfeited {counted(lost, 'game')}.")

    def _resume(self, frame: pb.RefereeFrame) -> None:
        """A new stream tells every open game from its beginning: drop what is known."""
        games = self._games
        still_open = {start.table for start in frame.starts}
        for index in reversed(range(len(frame.ends))):
            if frame.ends[index].table not in games.keys() | still_open:
                del frame.ends[index]
        for table in games.keys() - still_open - {end.table for end in frame.ends}:
            frame.ends.add(table=table)
        for index in reversed(range(len(frame.starts))):
            if heard := games.get(frame.starts[index].table):
                heard.retold = True
                del frame.starts[index]
        repeated = set()
        for index in reversed(range(len(frame.requests))):
            request = frame.requests[index]
            if (heard := games.get(request.table)) and heard.request_id == request.id:
                heard.retold = False
                repeated.add((request.table, request.id))
                del frame.requests[index]
        with self._lock:
            sent = list(self._sent)
        answers = [a for old in sent for a in old.answers if (a.table, a.id) in repeated]
        forfeits = [f for old in sent for f in old.forfeits if f.table in still_open]
        if answers or forfeits:
            self.send(pb.BotFrame(answers=answers, forfeits=forfeits))


def forfeit_open_games(invitation: Invitation | JointSeat, ending: Ending, reason: str) -> None:
    """For a bot that is gone for good: spare its opponent the wait for its clock to run out."""
    _send_alone(invitation, pb.Forfeit(ending=ENDING_CODES[ending], reason=reason))


def announce_restart(
    invitation: Invitation | JointSeat, ending: Ending, reason: str, table: int
) -> bool:
    """Forfeit one game, and stop the seat's clock. Returns False if the match is over."""
    forfeit = pb.Forfeit(table=table, ending=ENDING_CODES[ending], reason=reason, restart=True)
    return _send_alone(invitation, forfeit)


def _send_alone(invitation: Invitation | JointSeat, forfeit: pb.Forfeit) -> bool:
    if isinstance(invitation, JointSeat):
        return invitation.send_alone(forfeit)
    frame = pb.BotFrame(ticket=invitation.ticket, tables=0, forfeits=[forfeit])
    with invitation.referee.channel() as channel:
        try:
            call = RefereeStub(channel).Play(iter([frame]), timeout=_LEAST_PATIENCE)
            return not next(call, pb.RefereeFrame()).HasField("match_end")
        except grpc.RpcError as error:
            return error.code() not in _FINAL
