"""How a hand ends: both sides spread their cards, and one of them scores."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from referee.gin.cards import CardSet
from referee.gin.melding import best_layoffs, best_melds, is_meld, value
from referee.gin.moves import IllegalMove
from referee.gin.rules import Rules


class Outcome(StrEnum):
    KNOCK = "knock"
    GIN = "gin"
    UNDERCUT = "undercut"
    VOID = "void"


class Spread(NamedTuple):
    """One side's ten cards on the table."""

    cards: CardSet
    melds: tuple[CardSet, ...]
    layoffs: CardSet
    deadwood: int


class Showdown(NamedTuple):
    """The end of a hand. `knocker` and `winner` are seats, or None when it is void."""

    outcome: Outcome
    knocker: int | None
    winner: int | None
    points: int
    spreads: tuple[Spread, Spread]


def void(cards: Sequence[int]) -> Showdown:
    first, second = (_spread(held, best_melds(held)) for held in cards)
    return Showdown(Outcome.VOID, None, None, 0, (first, second))


def knock(
    rules: Rules,
    cards: Sequence[int],
    knocker: int,
    melds: Sequence[int] | None = None,
    *,
    limit: int = 10,
    multiplier: int = 1,
) -> Showdown:
    """Score a knock. `cards` are masks by seat, after the discard; `melds` are the knocker's."""
    if melds is None:
        melds = best_melds(cards[knocker])
    else:
        _check_melds(cards[knocker], melds)
    attack = _spread(cards[knocker], melds)
    if attack.deadwood > limit:
        raise IllegalMove(f"knocked with {attack.deadwood} deadwood when the limit is {limit}")
    held = cards[1 - knocker]
    laid = best_layoffs(held, melds) if attack.deadwood and rules.layoffs else 0
    defence = _spread(held, best_melds(held ^ laid), laid)
    margin = defence.deadwood - attack.deadwood
    if not attack.deadwood:
        outcome, winner, points = Outcome.GIN, knocker, margin + rules.gin_bonus
    elif margin > 0:
        outcome, winner, points = Outcome.KNOCK, knocker, margin
    else:
        outcome, winner, points = Outcome.UNDERCUT, 1 - knocker, rules.undercut_bonus - margin
    spreads = (defence, attack) if knocker else (attack, defence)
    return Showdown(outcome, knocker, winner, points * multiplier, spreads)


def _spread(cards: int, melds: Sequence[int], layoffs: int = 0) -> Spread:
    as_set = CardSet.from_mask
    deadwood = value(cards ^ sum(melds) ^ layoffs)
    return Spread(as_set(cards), tuple(map(as_set, melds)), as_set(layoffs), deadwood)


def _check_melds(cards: int, melds: Sequence[int]) -> None:
    for meld in melds:
        if meld & ~cards:
            raise IllegalMove("named a meld with a card that it does not hold or has used already")
        if not is_meld(meld):
            raise IllegalMove(f"named [{CardSet.from_mask(meld)}], which is not a meld")
        cards ^= meld
