"""Counts of who beat whom: all that ratings and standings need to know about the games."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from referee.gin.events import Ending

MILLION = 1_000_000


@dataclass(slots=True)
class Tally:
    """One player's record against one opponent.

    `wins`, `losses` and `draws` are games really dealt, and `forfeits` are among the `losses`.
    A walkover has no deal and is counted apart. `points` sums this player's game scores.

    `luck` is how much the cards helped it, and `luck_squares` is what taking that out adds to the
    sum of its squared scores. Both are in millionths, and are 0 for games with no adjustment.
    """

    wins: int = 0
    losses: int = 0
    draws: int = 0
    forfeits: int = 0
    walkover_wins: int = 0
    walkover_losses: int = 0
    points: int = 0
    luck: int = 0
    luck_squares: int = 0

    @property
    def games(self) -> int:
        """Games really dealt, so without walkovers."""
        return self.wins + self.losses + self.draws

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.wins + other.wins,
            self.losses + other.losses,
            self.draws + other.draws,
            self.forfeits + other.forfeits,
            self.walkover_wins + other.walkover_wins,
            self.walkover_losses + other.walkover_losses,
            self.points + other.points,
            self.luck + other.luck,
            self.luck_squares + other.luck_squares,
        )


Results = Mapping[tuple[str, str], Tally]
"""Tallies by (player, opponent), with both directions of every pair present."""


def count_game(
    results: dict[tuple[str, str], Tally],
    players: Sequence[str],
    winner: int | None,
    scores: Sequence[int],
    ending: str,
    luck: int = 0,
) -> None:
    """Add one game to `results`. `players`, `winner` and `scores` are by seat, as in a replay.

    With no winner, a walkover is lost by both players and any other game is drawn. `luck` is
    seat 0's, in millionths.
    """
    for seat in (0, 1):
        tally = results.setdefault((players[seat], players[1 - seat]), Tally())
        if ending == Ending.WALKOVER:
            if winner == seat:
                tally.walkover_wins += 1
            else:
                tally.walkover_losses += 1
            continue
        tally.points += scores[seat]
        if luck:
            own = -luck if seat else luck
            score = MILLION // 2 if winner is None else MILLION * (winner == seat)
            tally.luck += own
            tally.luck_squares += ((score - own) ** 2 - score**2) // MILLION
        if winner is None:
            tally.draws += 1
        elif winner == seat:
            tally.wins += 1
        else:
            tally.losses += 1
            if Ending(ending).is_forfeit:
                tally.forfeits += 1
