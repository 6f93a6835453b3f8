"""Events as the plain protocol writes them, and back. docs/other-languages.md describes it."""

from functools import cache
from typing import Any

from referee.gin.cards import NAMES, Card, CardSet, cards_in
from referee.gin.events import Dealt, Event, HandEnded, Moved
from referee.gin.showdown import Outcome, Spread

PROTOCOL = 1
_BITS = {name: 1 << card for card, name in enumerate(NAMES)}

Json = dict[str, Any]


def names_in(mask: int) -> list[str]:
    return [NAMES[card.id] for card in cards_in(mask)]


def mask_named(names: list[str]) -> int:
    return sum(map(_BITS.__getitem__, names))


def write_event(event: Event) -> Json:
    if isinstance(event, Moved):
        return _write_move(event)
    written: Json = {"kind": event.kind} | event._asdict()
    if isinstance(event, Dealt):
        written |= {"hand": names_in(event.hand.mask), "upcard": str(event.upcard)}
    elif isinstance(event, HandEnded):
        written["spreads"] = [
            {
                "cards": names_in(spread.cards.mask),
                "melds": [names_in(meld.mask) for meld in spread.melds],
                "layoffs": names_in(spread.layoffs.mask),
                "deadwood": spread.deadwood,
            }
            for spread in event.spreads
        ]
    return written


def read_event(written: Json) -> Event:
    kind = written["kind"]
    if kind == "deal":
        return Dealt(
            written["number"],
            written["dealer"],
            _cards(written["hand"]),
            Card(written["upcard"]),
            written["knock_limit"],
            written["multiplier"],
            tuple(map(tuple, written["sheets"])),
        )
    if kind == "showdown":
        mine, theirs = (
            Spread(
                _cards(side["cards"]),
                tuple(map(_cards, side["melds"])),
                _cards(side["layoffs"]),
                side["deadwood"],
            )
            for side in written["spreads"]
        )
        outcome = Outcome(written["outcome"])
        return HandEnded(
            outcome, written["knocked"], written["won"], written["points"], (mine, theirs)
        )
    return _read_move(kind, written["mine"], written["card"])


@cache
def _write_move(move: Moved) -> Json:
    return {"kind": move.kind, "mine": move.mine, "card": str(move.card) if move.card else None}


@cache
def _read_move(kind: Any, mine: bool, card: str | None) -> Moved:
    return Moved(kind, mine, Card(card) if card else None)


def _cards(names: list[str]) -> CardSet:
    return CardSet.from_mask(mask_named(names))
