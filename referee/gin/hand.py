"""One hand, from the deal to the showdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from enum import StrEnum
from operator import index
from typing import SupportsIndex

from referee.gin import showdown
from referee.gin.cards import DECK, NAMES, SPADES, CardSet, Mask, as_mask, ids_in
from referee.gin.events import TOLD, Dealt, Event, HandEnded
from referee.gin.melding import knocking_discards
from referee.gin.moves import KNOCK, MOVE_NAMES, PASS, STOCK, TAKE, IllegalMove
from referee.gin.rules import Rules
from referee.gin.showdown import Showdown

DEAD_STOCK = 2  # the last two cards are never drawn


class Phase(StrEnum):
    """A Phase says which decision comes next. Each one equals its name as a text in lower case."""

    FIRST_UPCARD = "first_upcard"
    """The player must take the first upcard of the hand, or pass."""
    DRAW = "draw"
    """The player must take the upcard, or draw from the stock."""
    DISCARD = "discard"
    """The player holds eleven cards and must discard one, with or without a knock."""
    OVER = "over"
    """The hand has ended. A bot is never asked to decide in this phase."""


# Reading a member through its enum class is slow enough to show in every move.
_FIRST_UPCARD, _DRAW, _DISCARD, _OVER = Phase
_bit_of = [card.bit for card in DECK].__getitem__


class Hand:
    """A Hand is one hand of a game, from the deal to the showdown, with its hidden cards.

    `deck` is 52 card ids: ten for seat 0, ten for seat 1, the upcard, and then the stock from the
    top. `dealer` is the seat that deals. The hand's `number` and the points on the score `sheets`,
    which are pairs by seat, are only passed on to the players. Read the attributes freely, but
    change them only through `play`.

    >>> hand = Hand(Rules(), range(52), dealer=1)
    >>> hand.play(TAKE)
    >>> hand.play(KNOCK + hand.upcard)
    Traceback (most recent call last):
    referee.gin.moves.IllegalMove: discarded 8D, which it took from the discard pile this turn
    >>> hand.play(KNOCK + 9)
    >>> hand.showdown.outcome.value, hand.showdown.points
    ('undercut', 33)
    """

    rules: Rules
    """The hand is played under these rules."""
    deck: list[int]
    """The hand was dealt from these card ids."""
    dealer: int
    """This seat dealt."""
    cards: list[int]
    """Seat 0 and seat 1 hold the cards in these two masks."""
    upcard: int
    """The card with this id is on offer this turn. It stays the same until the next discard."""
    pile: list[int]
    """The discard pile has these card ids, with the top card last."""
    stock: list[int]
    """The stock has these card ids, with the top card last."""
    turn: int
    """This seat has to move."""
    turns_played: int
    """This many cards have been discarded."""
    phase: Phase
    """The phase says which decision comes next."""
    legal_discards: int
    """The seat to move may discard the cards in this mask, which is 0 unless it has to discard."""
    legal_knocks: int
    """The seat to move may knock with the cards in this mask."""
    knock_limit: int
    """A player may knock with at most this much deadwood."""
    multiplier: int
    """The points are multiplied by this. It is 2 for a spade upcard in Oklahoma, or else 1."""
    moves: bytearray
    """These are the numbers of all the moves so far."""
    events: list[list[Event]]
    """Each seat has a list of the events that it has been told."""
    showdown: Showdown | None
    """The showdown is None until the hand is over."""

    def __init__(
        self,
        rules: Rules,
        deck: Iterable[SupportsIndex],
        dealer: SupportsIndex,
        number: int = 0,
        sheets: Sequence[Sequence[int]] = ((0, 0),),
    ) -> None:
        self.rules = rules
        self.deck = ids = list(map(index, deck))
        self.dealer = index(dealer)
        self.cards = [sum(map(_bit_of, ids[:10])), sum(map(_bit_of, ids[10:20]))]
        self.upcard = ids[20]
        self.pile = [self.upcard]
        self.stock = ids[:20:-1]
        self.turn = 1 - self.dealer
        self.turns_played = 0
        self.phase = _FIRST_UPCARD
        self.legal_discards = 0
        self.legal_knocks = 0
        self.moves = bytearray()
        self.showdown = None

        first = DECK[self.upcard]
        self.knock_limit = rules.knock_limit
        self.multiplier = 2 if rules.oklahoma and first.suit == SPADES else 1
        if rules.oklahoma:
            gin_only = rules.ace_gin_only and first.value == 1
            self.knock_limit = 0 if gin_only else min(first.value, rules.knock_limit)
        self.events = [
            [
                Dealt(
                    number,
                    self.dealer == seat,
                    CardSet.from_mask(self.cards[seat]),
                    first,
                    self.knock_limit,
                    self.multiplier,
                    tuple([(sheet[seat], sheet[1 - seat]) for sheet in sheets]),
                )
            ]
            for seat in (0, 1)
        ]

    def legal_moves(self) -> list[int]:
        """Return the numbers of the moves that are legal now. A finished hand has none."""
        if self.phase is _DISCARD:
            return ids_in(self.legal_discards) + [
                KNOCK + card for card in ids_in(self.legal_knocks)
            ]
        if self.phase is _OVER:
            return []
        return [TAKE, STOCK if self.phase is _DRAW else PASS]

    def play(self, move: SupportsIndex, melds: Iterable[Mask] | None = None) -> None:
        """Make a move for the seat whose turn it is.

        With a knock, `melds` may give the masks of the melds to show, in place of those with the
        least deadwood. An illegal move raises IllegalMove and changes nothing. The draw that is
        forced after two passes is made at once, and appears in `moves`.
        """
        phase, move = self.phase, index(move)  # a numpy integer would overflow in the masks
        if phase is _DISCARD and 0 <= move < PASS:
            self._discard(move, melds)
        elif move == STOCK and phase is _DRAW:
            self._draw(STOCK, self.stock.pop())
        elif move == TAKE and (phase is _DRAW or phase is _FIRST_UPCARD):
            self._draw(TAKE, self.pile.pop())
        elif move == PASS and phase is _FIRST_UPCARD:
            self._pass()
        else:
            name = MOVE_NAMES[move] if 0 <= move < len(MOVE_NAMES) else "with no known move"
            raise IllegalMove(f"answered {name} when {_EXPECTED[phase]}")

    def copy(self) -> Hand:
        """Return a hand in the same position, which can be played on without changing this one."""
        twin = copy(self)
        twin.cards, twin.pile, twin.stock = self.cards[:], self.pile[:], self.stock[:]
        twin.moves, twin.events = self.moves[:], [told[:] for told in self.events]
        return twin

    def _pass(self) -> None:
        self._record(PASS, self.upcard)
        self.turn ^= 1
        if self.turn != self.dealer:
            self._draw(STOCK, self.stock.pop())

    def _draw(self, move: int, card: int) -> None:
        self._record(move, card)
        before = self.cards[self.turn]
        held = self.cards[self.turn] = before | 1 << card
        self.legal_discards = before if move == TAKE and not self.rules.throw_back else held
        self.legal_knocks = knocking_discards(held, self.legal_discards, self.knock_limit)
        self.phase = _DISCARD

    def _discard(self, move: int, melds: Iterable[Mask] | None) -> None:
        seat, card = self.turn, move % KNOCK
        bit = 1 << card
        if not bit & self.legal_discards:
            held = bit & self.cards[seat]
            why = "took from the discard pile this turn" if held else "does not hold"
            raise IllegalMove(f"discarded {NAMES[card]}, which it {why}")
        ending = None
        if move >= KNOCK:
            cards = self.cards[:]  # an illegal knock must change nothing
            cards[seat] ^= bit
            shown = None if melds is None else list(map(as_mask, melds))
            ending = showdown.knock(
                self.rules, cards, seat, shown, limit=self.knock_limit, multiplier=self.multiplier
            )
        self._record(move, card)
        self.cards[seat] ^= bit
        self.pile.append(card)
        self.upcard = card
        self.legal_discards = self.legal_knocks = 0
        self.turns_played += 1
        if ending:
            self._end(ending)
        elif len(self.stock) <= DEAD_STOCK or self.turns_played >= self.rules.max_turns:
            self._end(showdown.void(self.cards))
        else:
            self.turn = seat ^ 1
            self.phase = _DRAW

    def _record(self, move: int, card: int) -> None:
        self.moves.append(move)
        own, other = TOLD[move][card]
        events, seat = self.events, self.turn
        events[seat].append(own)
        events[seat ^ 1].append(other)

    def _end(self, ending: Showdown) -> None:
        self.showdown = ending
        self.phase = _OVER
        for seat, told in enumerate(self.events):
            knocked = None if ending.knocker is None else ending.knocker == seat
            won = None if ending.winner is None else ending.winner == seat
            spreads = ending.spreads[seat], ending.spreads[1 - seat]
            told.append(HandEnded(ending.outcome, knocked, won, ending.points, spreads))


_EXPECTED = {
    Phase.FIRST_UPCARD: "it had to take or pass the first upcard",
    Phase.DRAW: "it had to take the upcard or draw from the stock",
    Phase.DISCARD: "it had to discard",
    Phase.OVER: "the hand was over",
}
