"""All that a seat knows, as arrays with a row for each decision."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.champion.cards import ALL_CARDS, VALUES, Array, flags, top_value, value
from arena.champion.stakes import stakes
from arena.kernel import loose_cards
from arena.kernel.views import check_cards
from arena.sdk import Dealt, Event, HandEnded, Moved, Phase, Rules, View
from arena.sdk.engine import PASS, STOCK

THROWN, DECLINED, TAKEN = range(3)
FADING = 0.75  # of what the opponent did, with each of its turns
HABITS = 8


class Knowledge(NamedTuple):
    hand: Array
    pile: Array
    known: Array
    """The cards that the opponent took and still holds. `exposed` is the same for me."""
    exposed: Array
    thrown: Array
    """The cards that I have discarded in this hand."""
    offered: Array
    """The upcard, or none while discarding."""
    discardable: Array
    """What I may discard now, or after taking the upcard."""
    refusal: Array
    """The move that refuses the upcard."""
    stock: Array
    turns_left: Array
    """The turns that the rules still allow to both of us together, with this one."""
    knock_limit: Array
    layoffs: Array
    needs: Array
    """The points that each side still needs, mine first."""
    stakes: Array
    """My chance of winning the game after each of OUTCOMES."""
    history: Array
    """How lately the opponent has THROWN, DECLINED and TAKEN each card in this hand."""
    habits: Array
    """The sum of `habits_shown` over the earlier hands."""

    @property
    def unseen(self) -> Array:
        cards: Array = ALL_CARDS ^ (self.hand | self.pile | self.known)
        return cards

    def only(self, rows: Array) -> "Knowledge":
        return Knowledge(*[field[rows] for field in self])


class Memory(NamedTuple):
    """A Memory is what one seat has learnt from the earlier hands of a game. It never changes.

    Begin each game with `Memory()`, and replace it with the result of `after` as each hand ends.
    """

    habits: tuple[float, ...] = (0.0,) * HABITS
    """These numbers sum up how the opponent played, as the showdowns revealed it."""
    voids: int = 0
    """This many hands in a row have been void."""

    def after(self, events: Sequence[Event]) -> "Memory":
        """Return the memory after one more hand, given its events from the deal to the showdown."""
        moves = [event for event in events if isinstance(event, Moved)]
        match [event for event in events if not isinstance(event, Moved)]:
            case [Dealt() as deal, HandEnded() as end]:
                pass
            case _:
                raise ValueError(
                    "The events must be those of one hand, from its deal to its showdown."
                )
        hand = np.array([end.spreads[1].cards.mask], np.uint64)
        history = _histories([_follow(deal, moves)])
        knocked, limit = np.array([end.knocked is False]), np.array([deal.knock_limit])
        habits = self.habits + habits_shown(hand, knocked, history, limit)[0]
        return Memory(tuple(habits.tolist()), self.voids + 1 if end.knocked is None else 0)


def habits_shown(hand: Array, knocked: Array, history: Array, knock_limit: Array) -> Array:
    """What a showdown tells of the way that the opponent plays. The arguments are its own."""
    loose, thrown = loose_cards(hand), history[:, THROWN] > 0
    deadwood, turns = value(loose), thrown.sum(axis=1)
    plain_knock = knocked & (deadwood > 0)
    shown = [
        np.ones_like(deadwood),
        plain_knock,
        plain_knock & (turns > 5),
        plain_knock * deadwood / 10,
        deadwood == 0,
        ~knocked & (deadwood <= knock_limit) & (turns > 0),
        top_value(loose) > np.where(thrown, VALUES, 10).min(axis=1),
        (history[:, TAKEN] > flags(hand ^ loose)).any(axis=1),
    ]
    return np.array(shown, np.float32).T


def needs_of(rules: Rules, sheets: Array, multiplier: Array) -> Array:
    """The points that each side needs on the first open sheet, for rows as `stakes` takes them."""
    first = (sheets.max(axis=2) < rules.target).argmax(axis=1)
    needs: Array = (rules.target - sheets[np.arange(len(sheets)), first]) / multiplier[:, None]
    return needs


def knowledge_of(views: Sequence[View], memories: Sequence[Memory]) -> Knowledge:
    masks, numbers, scores, hands = [], [], [], []
    for view, memory in zip(views, memories, strict=True):
        rules, deal, held = view.rules, view.deal, view.hand.mask
        hands.append(so_far := _follow(deal, view.moves))
        check_cards(view, so_far.pile, so_far.known)
        offered = 0 if view.phase is Phase.DISCARD else view.upcard.bit
        discardable = held | offered * rules.throw_back if offered else view.legal_discards.mask
        seen = so_far.pile, so_far.known, so_far.taken & held, so_far.thrown
        masks.append((held, *seen, offered, discardable))
        refusal = PASS if view.phase is Phase.FIRST_UPCARD else STOCK
        turns_left = rules.max_turns - so_far.turns
        numbers.append((refusal, view.stock_size, turns_left, deal.knock_limit, rules.layoffs))
        scores.append(_score(rules, tuple(deal.sheets), deal.multiplier, deal.number, memory.voids))
    needs, chances = map(np.array, zip(*scores, strict=True))
    habits = np.array([memory.habits for memory in memories])
    columns = *np.array(masks, np.uint64).T.copy(), *np.array(numbers).T
    return Knowledge._make([*columns, needs, chances, _histories(hands), habits])


@lru_cache(maxsize=4096)  # a hand has many decisions, and there may be thousands of hands in play
def _score(
    rules: Rules, sheets: tuple[tuple[int, int], ...], multiplier: int, played: int, voids: int
) -> tuple[Array, Array]:
    score = np.array([sheets]), np.array([multiplier])
    chances = stakes(rules, *score, np.array([played]), np.array([voids]))
    return needs_of(rules, *score)[0], chances[0]


class _SoFar(NamedTuple):
    pile: int
    known: int
    taken: int
    thrown: int
    turns: int
    ages: dict[int, int]
    """By a place in a row of `history`, the opponent's discards since it did that."""


def _follow(deal: Dealt, moves: Sequence[Moved]) -> _SoFar:
    top, pile = deal.upcard.id, deal.upcard.bit
    known = taken = thrown = turns = theirs = 0
    when = {}
    for kind, mine, card in moves:
        if kind == "take":
            pile ^= 1 << top
            if mine:
                taken |= 1 << top
            else:
                known |= 1 << top
                when[52 * TAKEN + top] = theirs
        elif card is not None and kind != "stock":
            top, turns = card.id, turns + 1
            pile |= 1 << top
            if mine:
                thrown |= 1 << top
            else:
                known &= ~(1 << top)
                when[52 * THROWN + top] = theirs = theirs + 1
        elif not mine:
            when[52 * DECLINED + top] = theirs
    return _SoFar(
        pile, known, taken, thrown, turns, {at: theirs - then for at, then in when.items()}
    )


def _histories(hands: Sequence[_SoFar]) -> Array:
    history = np.zeros((len(hands), 3, 52))
    places = [3 * 52 * row + at for row, hand in enumerate(hands) for at in hand.ages]
    history.put(places, FADING ** np.array([age for hand in hands for age in hand.ages.values()]))
    return history
