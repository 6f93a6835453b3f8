"""One refereed game: its deal, its clocks, and what each seat is told."""

import time
from functools import partial
from math import inf

from referee import wire
from referee.clock import Clock
from referee.gin.deal import NONCE_SIZE, commitment, shuffled_deck
from referee.gin.events import Ending, Event
from referee.gin.game import Game
from referee.gin.moves import KNOCK, PASS, IllegalMove
from referee.gin.rules import Rules
from referee.requests import encode_request
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import GameRecord

LONGEST_REASON = 200


class Table:
    """The game counts from `deal` on; before that the table only collects nonces."""

    game: Game

    def __init__(self, table_id: int, number: int, secret: bytes, clock: Clock) -> None:
        self.id = table_id
        self.number = number
        self.swapped = number & 1  # seat = player ^ swapped
        self.secret = secret
        self.nonces = [b"", b""]
        self.counts = False
        self.request_id = 0
        self.deadline = inf
        self._move_time = clock.move_time
        self._banks = [clock.bank, clock.bank]
        self._charged = [0.0, 0.0]
        self._asked_at = 0.0
        self._times: list[list[int]] = [[]]
        self._hands_heard = [0, 0]
        self._events_heard = [0, 0]
        self._reason = ""

    def tell_start(self, seat: int, frame: pb.RefereeFrame, terms: pb.GameStart) -> None:
        """Announce the game; the seat will then hear its events from the beginning."""
        start = frame.starts.add(
            table=self.id, commitment=commitment(self.secret), seat=seat, nonce=self.nonces[seat]
        )
        start.MergeFrom(terms)
        self._hands_heard[seat] = self._events_heard[seat] = 0

    def deal(self, rules: Rules, now: float) -> None:
        malformed = [len(nonce) != NONCE_SIZE for nonce in self.nonces]
        first, second = (nonce.ljust(NONCE_SIZE, b"\0")[:NONCE_SIZE] for nonce in self.nonces)
        self.nonces = [first, second]
        self.game = Game(rules, partial(shuffled_deck, self.secret, (first, second)))
        self.counts = True
        self._start_clock(now)
        if any(malformed):
            reason = f"sent a nonce that is not {NONCE_SIZE} bytes long"
            self.forfeit(malformed.index(True), Ending.ILLEGAL_MOVE, reason)

    def request(self) -> bytes:
        """For the seat in turn, as a serialised frame."""
        game = self.game
        seat = game.hand.turn
        return encode_request(
            self.id,
            self.request_id,
            game.hand,
            game.scores,
            self._banks[seat],
            self._charged[seat],
            self._unheard(seat),
        )

    def answer(self, answer: pb.Answer, now: float) -> None:
        """Charge the seat in turn and make its move, or forfeit it."""
        game = self.game
        hand = game.hand
        seat = hand.turn
        if now > self.deadline:
            return self.forfeit(seat, Ending.TIMEOUT, "ran out of time")
        took = self._charged[seat] = now - self._asked_at
        if took > self._move_time:
            self._banks[seat] -= took - self._move_time
        move = wire.MOVES.get((answer.action, answer.card))
        if move is None:
            reason = f"answered action {answer.action} with card {answer.card}, which is no move"
            return self.forfeit(seat, Ending.ILLEGAL_MOVE, reason)
        try:
            named = KNOCK <= move < PASS and answer.HasField("melds")
            game.play(move, answer.melds.melds[:] if named else None)
        except IllegalMove as error:
            return self.forfeit(seat, Ending.ILLEGAL_MOVE, str(error))
        self._times[-1].append(int(took * 1000))
        if move == PASS and seat == hand.dealer:
            self._times[-1].append(0)  # the forced draw
        if game.hand is not hand:
            self._times.append([])
        return self._start_clock(now)

    def forfeit(self, seat: int, ending: Ending, reason: str) -> None:
        self.game.forfeit(seat, ending)
        self._reason = "".join(c if c.isprintable() else " " for c in reason[:LONGEST_REASON])

    def end(self, seat: int) -> pb.GameEnd:
        assert self.game.result
        ending, winner, scores = self.game.result
        end = pb.GameEnd(
            table=self.id,
            ending=wire.ENDING_CODES[ending],
            won=None if winner is None else winner == seat,
            my_score=scores[seat],
            opponent_score=scores[seat ^ 1],
            reason=self._reason,
            secret=self.secret,
            nonces=self.nonces,
        )
        for event in self._unheard(seat):
            wire.write_event(event, end.events.add())
        return end

    def record(self) -> GameRecord:
        assert self.game.result
        ending, winner, scores = self.game.result
        record = GameRecord(
            number=self.number,
            secret=self.secret,
            nonces=self.nonces,
            ending=wire.ENDING_CODES[ending],
            winner=winner,
            scores=scores,
            reason=self._reason,
            ended_at=int(time.time()),
        )
        for hand, times in zip(self.game.hands, self._times, strict=True):
            entry = record.hands.add(moves=bytes(hand.moves), times=times)
            if hand.showdown and hand.showdown.knocker is not None:
                spread = hand.showdown.spreads[hand.showdown.knocker]
                entry.melds.extend([meld.mask for meld in spread.melds])
        return record

    def _start_clock(self, now: float) -> None:
        self.request_id += 1
        self._asked_at = now
        self.deadline = now + self._move_time + self._banks[self.game.hand.turn]

    def _unheard(self, seat: int) -> list[Event]:
        hands, heard = self.game.hands, self._hands_heard[seat]
        told = hands[heard].events[seat]
        events = told[self._events_heard[seat] :]
        while heard + 1 < len(hands):
            heard = self._hands_heard[seat] = heard + 1
            told = hands[heard].events[seat]
            events += told
        self._events_heard[seat] = len(told)
        return events
