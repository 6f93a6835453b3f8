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
    """A Result says how a game ended."""

    ending: Ending
    """The ending says why the game ended."""
    winner: int | None
    """This seat won the game. It is None in a draw."""
    scores: tuple[int, int]
    """These are the final scores of seat 0 and seat 1, with any bonuses."""


class Game:
    """A Game plays one hand after another, and keeps the score until the game is over.

    You supply all the chance: `deck_for(n)` must return the deck of hand n, counted from 0, in the
    order that `Hand` takes. Seat 1 deals first. For a game that shuffles by itself, use
    `arena.training.SeededGame`.
    """

    rules: Rules
    """The game is played under these rules."""
    hand: Hand
    """This hand is being played. Once the game has a result, it is the last hand."""
    hands: list[Hand]
    """These are all the hands so far, including the one in play."""
    sheets: tuple[Sheet, ...]
    """The game has one score sheet, or three in Hollywood."""
    scores: tuple[int, int]
    """These are the scores of seat 0 and seat 1, summed over the sheets."""
    void_streak: int
    """This many hands in a row have been void."""
    result: Result | None
    """The result is None until the game is over."""

    def __init__(self, rules: Rules, deck_for: Callable[[int], Iterable[SupportsIndex]]) -> None:
        self.rules = rules
        self.deck_for = deck_for
        self.sheets = (Sheet(),) * rules.sheets
        self.scores = (0, 0)
        self.hands = []
        self.void_streak = 0
        self.result = None
        self._deal(dealer=1)

    def play(self, move: SupportsIndex, melds: Iterable[Mask] | None = None) -> None:
        """Make a move as `Hand.play` does. If it ends the hand, score that and deal the next."""
        hand = self.hand
        hand.play(move, melds)
        if hand.showdown:
            self._score(hand.showdown)

    def forfeit(self, seat: int, ending: Ending) -> None:
        """End the game at once as a loss for `seat`, with the scores as they stand."""
        self.result = Result(ending, 1 - seat, self.scores)

    def copy(self) -> Game:
        """Return a game in the same position, which can be played on without changing this one."""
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
