"""A whole game in this process, with every deal fixed by a seed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from hashlib import sha256
from operator import index
from typing import SupportsIndex

from arena.sdk import DECK, CardSet, Phase, Rules, View
from arena.sdk.engine import Game, Hand, Result, Showdown, shuffled_deck
from arena.sdk.engine_player import EnginePlayer
from referee.gin.deal import NONCE_SIZE

NONCES = bytes(NONCE_SIZE), bytes(NONCE_SIZE)


class SeededGame:
    """`rules` is a preset's name or a Rules. `engine` is the referee's Game, hidden cards and all.

    >>> game = SeededGame(seed=1)
    >>> while not game.result:
    ...     showdown = game.step(game.legal_moves()[0])
    >>> game.result.ending.value
    'stalled'
    """

    def __init__(self, seed: SupportsIndex, rules: Rules | str = "standard") -> None:
        self.secret = sha256(b"training %d" % index(seed)).digest()
        rules = Rules.preset(rules) if isinstance(rules, str) else rules
        self.engine = Game(rules, partial(shuffled_deck, self.secret, NONCES))
        # Each Opponent keeps its bots here, so that they last as long as the game does.
        self.players: dict[tuple[object, int], EnginePlayer] = {}
        self.at_end: list[Callable[[], None]] = []

    @property
    def seat(self) -> int:
        """The seat to move. A turn is two moves, so seats do not simply alternate."""
        return self.engine.hand.turn

    @property
    def result(self) -> Result | None:
        """None until the game is over."""
        return self.engine.result

    def view(self) -> View:
        """What the seat to move sees: the same view that it would get in the arena."""
        if self.engine.result:
            raise ValueError("The game is over, so no seat has a view; see its result.")
        return View.of(self.engine.hand)

    def legal_moves(self) -> list[int]:
        return self.engine.hand.legal_moves()

    def step(
        self, move: SupportsIndex, melds: Iterable[SupportsIndex] | None = None
    ) -> Showdown | None:
        """Make a move, and return the showdown if it ended a hand; the next is then dealt.

        An illegal move raises IllegalMove and changes nothing.
        """
        hand = self.engine.hand
        self.engine.play(move, melds)
        while self.engine.result and self.at_end:
            self.at_end.pop(0)()
        return hand.showdown

    def clone(self) -> SeededGame:
        """An independent game with the same hidden cards and the same deals to come."""
        twin = copy(self)
        twin.engine = self.engine.copy()
        twin.players, twin.at_end = {}, []
        return twin


def view_from(hand: Hand, seat: int) -> View:
    """What a seat sees, even one with no move to make, which the arena itself never asks."""
    if seat == hand.turn and not hand.showdown:
        return View.of(hand)
    events = hand.events[seat]
    return View(
        rules=hand.rules,
        seat=seat,
        phase=Phase.OVER,
        hand=CardSet.from_mask(hand.cards[seat]),
        upcard=DECK[hand.upcard],
        stock_size=len(hand.stock),
        legal_discards=CardSet(),
        legal_knocks=CardSet(),
        time_left=0,
        events=tuple(events[:-1] if hand.showdown else events),
    )
