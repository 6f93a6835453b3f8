"""The steps of a game: each deal and draw from the stock, and each choice that a bot made."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.gin import showdown
from referee.gin.cards import ALL_CARDS
from referee.gin.deal import shuffled_deck
from referee.gin.game import Game
from referee.gin.hand import Hand
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE
from referee.gin.rules import Rules
from referee.gin.scores import Sheet, write_hand
from referee.v1.game_pb2 import GameRecord

DEALT, DRAWN = -1, -2  # chance's moves

# `seat` has ten cards, and has just got `card` or is offered it. Sets of cards are masks.
# With DRAWN, all but `card` was settled before the draw, so `stock` still holds it.
STEP = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("move", "hand_number", "seat", "card", "held", "other", "stock"),
            "shown",  # the cards that either seat has taken from the pile
            *("knock_limit", "multiplier"),
            *("needed", "other_needs"),  # the points to go to the target
        )
    ]
)
Steps: TypeAlias = NDArray[np.void]


class Trajectory(NamedTuple):
    steps: Steps
    points: list[int]
    """What seat 0 won or lost in each hand that ended in a knock."""


def recorded_trajectory(
    rules: Rules, record: GameRecord, swapped: bool = False, choices: bool = True
) -> Trajectory:
    """If `swapped`, the seats exchange numbers. Without `choices` it has only deals and draws."""
    if not record.hands:
        return Trajectory(np.empty(0, STEP), [])
    deck_for = partial(shuffled_deck, record.secret, (record.nonces[0], record.nonces[1]))
    hands = [(hand.moves, hand.melds) for hand in record.hands]
    return _trajectory(rules, deck_for, hands, swapped, choices)


def played_trajectory(game: Game) -> Trajectory:
    """The game as far as it has been played."""

    def knockers_melds(end: showdown.Showdown | None) -> list[int]:
        if end is None or end.knocker is None:
            return []
        return [meld.mask for meld in end.spreads[end.knocker].melds]

    hands = [(hand.moves, knockers_melds(hand.showdown)) for hand in game.hands]
    return _trajectory(game.rules, lambda number: game.hands[number].deck, hands)


def _trajectory(
    rules: Rules,
    deck_for: Callable[[int], Sequence[int]],
    hands: Iterable[tuple[Sequence[int], Sequence[int]]],
    swapped: bool = False,
    choices: bool = True,
) -> Trajectory:
    """The moves must be legal. Playing them in the engine would cost as much as all the rest."""
    fields: list[int] = []
    points, dealer = [], 1
    sheets: tuple[Sheet, ...] = (Sheet(),) * rules.sheets
    for number, (moves, melds) in enumerate(hands):
        hand = Hand(rules, deck_for(number), dealer)
        limit, times, cards = hand.knock_limit, hand.multiplier, hand.cards
        needs = [rules.target - scored for scored in _deciding_sheet(sheets).points]
        seat, card, shown, last = hand.turn, 1 << hand.upcard, 0, DEALT
        stock = ALL_CARDS ^ sum(cards) ^ card
        for move in (DEALT, *moves):
            if choices or move in (DEALT, STOCK):
                sets = cards[seat], cards[1 - seat], stock, shown
                rest = *sets, limit, times, needs[seat], needs[1 - seat]
                # After two passes the draw is no choice.
                if move == DEALT or (choices and (last, move) != (PASS, STOCK)):
                    fields += move, number, seat ^ swapped, card, *rest
            if move == STOCK:
                card = 1 << hand.stock.pop()
                fields += DRAWN, number, seat ^ swapped, card, *rest
                stock ^= card
            elif move == TAKE:
                shown |= card
            elif move == PASS:
                seat = 1 - seat
            elif move != DEALT:
                thrown = 1 << move % KNOCK
                cards[seat] = (cards[seat] | card) ^ thrown
                seat, card = 1 - seat, thrown
            last = move
        if KNOCK <= last < PASS:
            end = showdown.knock(rules, cards, 1 - seat, melds[:], limit=limit, multiplier=times)
            assert end.winner is not None
            sheets, dealer = write_hand(rules, sheets, end.winner, end.points), 1 - dealer
            points.append(end.points if end.winner == swapped else -end.points)
    return Trajectory(np.array(fields, np.int64).view(STEP), points)


def _deciding_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """In Hollywood, the middle one by lead: whoever wins it usually wins two."""
    return sorted(sheets, key=lambda sheet: sheet.points[0] - sheet.points[1])[len(sheets) // 2]
