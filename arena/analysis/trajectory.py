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
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE
from referee.gin.rules import Rules
from referee.gin.scores import Sheet, write_hand
from referee.v1.game_pb2 import GameRecord

DEALT, DRAWN = -1, -2  # chance's moves
# A seat's earlier hands in which it knocked without gin, did so after five turns, had gin, or was
# caught with a hand that it could have knocked with.
_HABITS = "knocks", "late_knocks", "gins", "waits"
HABITS = *_HABITS, *(f"other_{name}" for name in _HABITS)
# What it has done in this hand. `latest` has 1 more than the id of each of its last three discards,
# in six bits each, with the latest lowest.
SIGNS = "thrown", "declined", "latest", "other_thrown", "other_declined", "other_latest"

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
            *HABITS,
            *SIGNS,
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
    points, dealer, habits = [], 1, ([0] * len(_HABITS), [0] * len(_HABITS))
    sheets: tuple[Sheet, ...] = (Sheet(),) * rules.sheets
    for number, (moves, melds) in enumerate(hands):
        hand = Hand(rules, deck_for(number), dealer)
        limit, times, cards = hand.knock_limit, hand.multiplier, hand.cards
        needs = [rules.target - scored for scored in _deciding_sheet(sheets).points]
        terms = [(limit, times, needs[n], needs[1 - n], *habits[n], *habits[1 - n]) for n in (0, 1)]
        seat, card, shown, last = hand.turn, 1 << hand.upcard, 0, DEALT
        stock = ALL_CARDS ^ sum(cards) ^ card
        signs = [0, 0, 0], [0, 0, 0]
        for move in (DEALT, *moves):
            if choices or move in (DEALT, STOCK):
                sets = cards[seat], cards[1 - seat], stock, shown
                rest = *sets, *terms[seat]
                # After two passes the draw is no choice.
                if move == DEALT or (choices and (last, move) != (PASS, STOCK)):
                    fields += move, number, seat ^ swapped, card, *rest
                    fields += signs[seat] + signs[1 - seat]
            if move in (PASS, STOCK):
                signs[seat][1] |= card
            if move == STOCK:
                card = 1 << hand.stock.pop()
                fields += DRAWN, number, seat ^ swapped, card, *rest
                fields += signs[seat] + signs[1 - seat]
                stock ^= card
            elif move == TAKE:
                shown |= card
            elif move == PASS:
                seat = 1 - seat
            elif move != DEALT:
                thrown = 1 << move % KNOCK
                cards[seat] = (cards[seat] | card) ^ thrown
                signs[seat][0] |= thrown
                signs[seat][2] = signs[seat][2] % 4096 * 64 + move % KNOCK + 1
                seat, card = 1 - seat, thrown
            last = move
        if KNOCK <= last < PASS:
            end = showdown.knock(rules, cards, 1 - seat, melds[:], limit=limit, multiplier=times)
            assert end.winner is not None
            sheets, dealer = write_hand(rules, sheets, end.winner, end.points), 1 - dealer
            points.append(end.points if end.winner == swapped else -end.points)
        for each, own in enumerate(habits):
            knocked = KNOCK <= last < PASS and each != seat
            deadwood, turns = least_deadwood(cards[each]), signs[each][0].bit_count()
            knocked_plainly = knocked and deadwood > 0
            own[0] += knocked_plainly
            own[1] += knocked_plainly and turns > 5
            own[2] += knocked and not deadwood
            own[3] += not knocked and deadwood <= limit
    return Trajectory(np.array(fields, np.int64).view(STEP), points)


def _deciding_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """In Hollywood, the middle one by lead: whoever wins it usually wins two."""
    return sorted(sheets, key=lambda sheet: sheet.points[0] - sheet.points[1])[len(sheets) // 2]
