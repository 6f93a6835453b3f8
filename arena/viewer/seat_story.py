"""A game in play, told from one seat's events alone, so that it cannot hold a hidden card.

Whichever seat that is, the story calls it seat 0.
"""

from collections.abc import Sequence
from typing import cast

from arena.viewer.positions import Holding, Position, TracedHand, holding, spread_holding
from arena.viewer.story import HandStory, tell_hands
from referee.gin.cards import DECK, CardSet
from referee.gin.events import Dealt, Event, HandEnded, Moved
from referee.gin.rules import Rules
from referee.gin.showdown import Showdown

_HAND_SIZE = 10
_FULL_STOCK = len(DECK) - 2 * _HAND_SIZE - 1
_SEATS = {True: 0, False: 1, None: None}  # from an event's "was it me?"


def tell_seat(rules: Rules, heard: Sequence[Sequence[Event]]) -> list[HandStory]:
    """`heard` has the seat's events in each hand. Only the last hand keeps its positions."""
    traced = [_trace(rules, events) for events in heard]
    earlier = (hand._replace(holdings=[], positions=[]) for hand in traced[:-1])
    return list(tell_hands([*earlier, traced[-1]]))


def _trace(rules: Rules, events: Sequence[Event]) -> TracedHand:
    deal = cast("Dealt", events[0])
    pile, stock = [deal.upcard], _FULL_STOCK
    seen, counts = [deal.hand.mask, 0], [_HAND_SIZE, _HAND_SIZE]
    holdings: list[Holding] = []
    positions: list[Position] = []

    def lay_out(kind: str, mine: Holding, theirs: Holding) -> Position:
        held = len(holdings), len(holdings) + 1
        holdings.extend([mine, theirs])
        names = " ".join(map(str, pile))
        positions.append({"kind": kind, "held": held, "pile": names, "stock": stock})
        return positions[-1]

    lay_out("deal", holding(seen[0], 0), _face_down(seen[1], counts[1]))
    for kind, mine, card in (event for event in events if isinstance(event, Moved)):
        seat = 0 if mine else 1
        if kind in ("take", "stock"):
            counts[seat] += 1
            seen[seat] |= card.bit if card else 0
            if kind == "take":
                pile.pop()
            else:
                stock -= 1
        elif card:
            counts[seat] -= 1
            seen[seat] &= ~card.bit
            pile.append(card)
        moved = lay_out(kind, holding(seen[0], 0), _face_down(seen[1], counts[1]))
        moved["seat"] = seat
        if card:
            moved["card"] = str(card)
        if kind == "stock":
            moved["private"] = True
    end = None
    if isinstance(last := events[-1], HandEnded):
        knocker, winner = _SEATS[last.knocked], _SEATS[last.won]
        end = Showdown(last.outcome, knocker, winner, last.points, last.spreads)
        lay_out("showdown", spread_holding(end, 0), spread_holding(end, 1))
    return TracedHand(rules, deal, end, holdings, positions)


def _face_down(known: int, count: int) -> Holding:
    """The page counts the opponent's cards, so each has a question mark for its name."""
    shown = str(CardSet.from_mask(known))
    return {"melds": [], "loose": " ".join("?" * count), "deadwood": 0, "shown": shown}
