"""What the bots are likely to do between one card from the stock and the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.analysis.masks import Floats, Masks, extending, value
from arena.analysis.policy_model import PolicyModel, discard_odds, knock_odds, take_odds
from arena.analysis.trajectory import Positions
from referee.gin.hand import DEAD_STOCK
from referee.gin.rules import Rules

_UNLIKELY = 0.09  # a choice with less chance is not followed; the likeliest of eleven has more
_MOST_TAKES = 2  # that are followed in a row


class Lines(NamedTuple):
    """Lines of play: where each has got to, the row that it began from, and its weight."""

    at: Positions
    origin: Masks
    weight: NDArray[np.float64]

    def branch(self, odds: Floats) -> "Lines":
        """The lines that go one of two ways. Near-certain `odds` are made certain, to save work."""
        odds = np.clip((odds - 0.5) / (1 - 2 * _UNLIKELY) + 0.5, 0, 1)
        rows = np.flatnonzero(odds)
        return Lines(self.at.only(rows), self.origin[rows], self.weight[rows] * odds[rows])

    def turned(self) -> "Lines":
        return self._replace(at=self.at.turned())


def _joined(parts: Sequence[Lines]) -> Lines:
    at, origin, weight = zip(*parts, strict=True)
    fields = map(np.concatenate, zip(*at, strict=True))
    return Lines(Positions._make(fields), np.concatenate(origin), np.concatenate(weight))


def look_ahead(
    policies: Sequence[PolicyModel], dealt: Lines, drawn: Lines, offered: Lines
) -> tuple[Lines, Lines]:
    """The lines that stop before a seat draws from the stock, and those in which it has knocked."""
    taken, passed = _offer(policies, dealt)
    dealer_took, passed = _offer(policies, passed.turned())
    took, declined = _offer(policies, offered)
    holding = _joined([taken, dealer_took, took, drawn._replace(at=drawn.at.with_card())])
    drawing, knocked = [passed.turned(), declined], []
    for takes in range(_MOST_TAKES + 1):
        thrown = _discard(policies, holding)
        knocks = knock_odds(policies, thrown.at)
        knocked.append(thrown.branch(knocks))
        passed = thrown.branch(1 - knocks).turned()
        if takes < _MOST_TAKES:
            holding, passed = _offer(policies, passed)
        drawing.append(passed)
    return _joined(drawing), _joined(knocked)


def _offer(policies: Sequence[PolicyModel], lines: Lines) -> tuple[Lines, Lines]:
    """The lines in which the card is taken, and those in which it is not."""
    at = lines.at
    after = at.with_card()._replace(shown=at.shown | at.card)
    takes = take_odds(policies, at, after) * (np.bitwise_count(at.stock) > DEAD_STOCK)
    return lines._replace(at=after).branch(takes), lines.branch(1 - takes)


def _discard(policies: Sequence[PolicyModel], lines: Lines) -> Lines:
    row, card, odds = discard_odds(policies, lines.at)
    likely = np.flatnonzero(odds > _UNLIKELY)
    row, card, odds = row[likely], card[likely], odds[likely]
    at = lines.at.only(row)
    at = at._replace(card=card, held=at.held ^ card, loose=at.loose & ~card)
    return Lines(at, lines.origin[row], lines.weight[row] * odds / np.bincount(row, odds)[row])


def knock_points(at: Positions, rules: Rules) -> Masks:
    """What each seat gains by knocking. Only a card that joins a meld directly is laid off."""
    deadwood = value(at.loose)
    laid_off = extending(at.held ^ at.loose) * (deadwood > 0) * rules.layoffs
    margin = value(at.other_loose & ~laid_off) - deadwood
    bonus = np.where(deadwood == 0, rules.gin_bonus, np.where(margin > 0, 0, -rules.undercut_bonus))
    points: Masks = margin + bonus
    return points
