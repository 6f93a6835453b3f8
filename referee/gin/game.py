"""A game: hands follow one another until every score sheet is closed, or play stalls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from typing import NamedTuple, SupportsIndex

from referee.gin.cards import Mask
from referee.gin.events import Ending
from referee.gin.hand import Hand
from referee.gin.rules import Rules
from referee.gin.scores import Sheet, leader, totals, write_hand
from referee.gin.showdown import Showdown


class Result(NamedTuple):
    ending: Ending
    winner: int | None
    scores: tuple[int, int]


class Game:
    """`deck_for(n)` gives the deck of hand n, so all chance comes from the caller.

    `hand` is the hand in play; once there is a `result`, it is the last one.
    """

    def __init__(self, rules: Rules, deck_for: Callable[[int], Iterable[SupportsIndex]]) -> None:
        self.rules = rules
        self.deck_for = deck_for
        self.sheets = (Sheet(),) * rules.sheets
        self.scores = (0, 0)  # summed over the sheets
        self.hands: list[Hand] = []
        self.void_streak = 0
        self.result: Result | None = None
        self._deal(dealer=1)

    def play(self, move: SupportsIndex, melds: Iterable[Mask] | None = None) -> None:
        """As Hand.play; a move that ends a hand also scores it and deals the next."""
        hand = self.hand
        hand.play(move, melds)
        if hand.showdown:
            self._score(hand.showdown)

    def forfeit(self, seat: int, ending: Ending) -> None:
        self.result = Result(ending, 1 - seat, self.scores)

    def copy(self) -> Game:
        twin = copy(self)
        twin.hand = self.hand.copy()
        twin.hands = [*self.hands[:-1], twin.hand]
        return twin

    def _score(self, showdown: Showdown) -> None:
        rules, dealer = self.rules, self.hand.dealer
        if showdown.winner is None:
            self.void_streak += 1
        else:
            self.void_streak = 0
            self.sheets = write_hand(rules, self.sheets, showdown.winner, showdown.points)
            self.scores = totals(self.sheets)
            dealer = 1 - dealer
        if all(sheet.closed for sheet in self.sheets):
            self.result = Result(Ending.TARGET, leader(self.sheets), self.scores)
        elif self.void_streak >= rules.max_void_hands or len(self.hands) >= rules.max_hands:
            self.result = Result(Ending.STALLED, leader(self.sheets), self.scores)
        else:
            self._deal(dealer)

    def _deal(self, dealer: int) -> None:
        number = len(self.hands)
        points = [sheet.points for sheet in self.sheets]
        self.hand = Hand(self.rules, self.deck_for(number), dealer, number, points)
        self.hands.append(self.hand)
