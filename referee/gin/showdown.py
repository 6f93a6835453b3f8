"""How a hand ends: both sides spread their cards, and one of them scores."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from referee.gin.cards import CardSet
from referee.gin.melding import best_layoffs, best_melds, is_meld, value
from referee.gin.moves import IllegalMove
from referee.gin.rules import Rules


class Outcome(StrEnum):
    """An Outcome says how a hand ended. Each one equals its name as a text in lower case."""

    KNOCK = "knock"
    """The knocker had less deadwood than the defender, and won."""
    GIN = "gin"
    """The knocker had no deadwood, and won."""
    UNDERCUT = "undercut"
    """The defender had no more deadwood than the knocker, and won."""
    VOID = "void"
    """Nobody knocked before the stock or the turns ran out, so nobody scored."""


class Spread(NamedTuple):
    """A Spread is one player's cards, as they are laid on the table at the end of a hand."""

    cards: CardSet
    """The player held these ten cards."""
    melds: tuple[CardSet, ...]
    """The player made these melds."""
    layoffs: CardSet
    """The player added these cards to the knocker's melds."""
    deadwood: int
    """The cards that were neither melded nor laid off have this total value."""


class Showdown(NamedTuple):
    """A Showdown says how a hand ended, and what it scored."""

    outcome: Outcome
    """The outcome is a knock, gin, an undercut or a void hand."""
    knocker: int | None
    """This seat knocked. It is None in a void hand."""
    winner: int | None
    """This seat won the hand. It is None in a void hand."""
    points: int
    """The winner scored this many points, with any bonus and doubling."""
    spreads: tuple[Spread, Spread]
    """These are the cards of seat 0 and of seat 1."""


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
