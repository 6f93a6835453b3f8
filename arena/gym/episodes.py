"""A learner's side of many games, in which the opponent's moves are part of each step.

An illegal action loses the episode instead of raising an error, because Gymnasium's own checks step
with actions that ignore the mask.
"""

from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from arena.gym.bot_games import BotGames
from arena.gym.kernel_games import KernelGames
from arena.gym.opponents import NO_MOVE, AnyOpponents, Numbers, Rows, Seating, weighted_opponents
from arena.kernel.layout import as_rules
from arena.sdk import DECK, CardSet, Rules
from arena.sdk.engine import PASS, IllegalMove
from arena.training import MOVE_COUNT, OBSERVATION_SIZE, PLANES, Opponent
from arena.training.batch import Episode
from arena.training.batch_arguments import is_one_hand

_MOST_DEALS = 1000  # for one episode, before concluding that the learner will never get to move
_MOST_DEADWOOD = 100
# A softmax over no moves at all is NaN, so a finished episode offers one that does nothing.
_FINISHED_MASK = np.arange(MOVE_COUNT) == PASS


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32)


class Episodes:
    """Between calls, each row is either `over` or waiting for the learner's move."""

    def __init__(
        self,
        n: int,
        opponent: AnyOpponents,
        rules: Rules | str,
        episode: Episode,
        seat: Literal[0, 1] | None,
    ) -> None:
        if n < 1:
            raise ValueError(f"An environment needs at least one game, not {n}.")
        if seat not in (0, 1, None):
            raise ValueError(f"The seat must be 0, 1, or None for either at random, not {seat!r}.")
        self._rules, self._episode, self._seat = as_rules(rules), episode, seat
        self._opponents, self._shares = weighted_opponents(opponent)
        self._forfeit = _worst_loss(self._rules) if is_one_hand(episode) else 1
        self._rows, self._illegal = np.arange(n), np.zeros(n, np.bool_)
        self._seating = Seating(np.zeros(n, np.int64), np.zeros(n, np.int64), np.ones(n, np.bool_))
        self.over = self._seating.over
        self.masks = np.zeros((n, MOVE_COUNT), np.bool_)
        self.started = False

    def start(self, random: np.random.Generator, where: Rows | None = None) -> None:
        """Begin new episodes in these rows. Without `where`, all begin anew from `random` alone."""
        if where is None or not self.started:
            seed, where = int(random.integers(2**63)), np.ones_like(self.over)
            self._games = self._new_games(seed)
            self.started = True
        if not where.any():
            return
        self._illegal[where] = False
        seats, opponents, over = self._seating
        # Drawn only once, or an opponent that often knocks at once would get less than its share.
        if len(self._opponents) > 1:
            opponents[where] = random.choice(len(self._shares), where.sum(), p=self._shares)
        # The opponent can knock on the first turn, but a reset cannot return a finished episode.
        for _ in range(_MOST_DEALS):
            self._games.reset(where)
            drawn = random.integers(2, size=where.sum()) if self._seat is None else self._seat
            seats[where], over[where] = drawn, False
            self._play(np.full(len(over), NO_MOVE))
            if not (where := where & over).any():
                return
        raise ValueError("This opponent ends every episode before the learner's first move.")

    def step(self, actions: ArrayLike) -> NDArray[np.float32]:
        """Play each row that is not over up to the learner's next move, and return the rewards."""
        if not self.started:
            raise ResetNeeded("Call reset() before step().")
        moves = self._moves(actions)
        self._illegal = ~(self.over | self.masks[self._rows, moves])
        if not np.count_nonzero(self._illegal):
            return self._play(moves)
        self._games.forfeit(self._illegal)
        self.over |= self._illegal
        return np.where(self._illegal, -self._forfeit, self._play(moves))

    def observe(self) -> tuple[NDArray[np.float32], dict[str, NDArray[Any]]]:
        """The observations, and the info, whose every value has one row for each game."""
        observations, self.masks, hidden = self._games.observe()
        self.masks[self.over] = _FINISHED_MASK
        return observations, {
            "action_mask": self.masks.astype(np.int8),
            "hidden": hidden,
            "seat": self._seating.seats.copy(),
            "opponent": self._seating.opponents.copy(),
            "illegal_move": self._illegal.copy(),
        }

    def as_text(self) -> list[str]:
        """Each game's cards, with both hands face up."""
        observations, _, hidden = self._games.observe()
        cards = observations[:, : 52 * len(PLANES)]
        planes = dict(zip(PLANES, np.hsplit(cards, len(PLANES)), strict=True))
        shown = {"learner": planes["hand"], "opponent": hidden[:, :52]}
        shown |= {name: planes[name] for name in ("upcard", "discards")}
        return [
            "\n".join(
                f"{name}: {CardSet(DECK[card] for card in np.flatnonzero(plane[row]))}"
                for name, plane in shown.items()
            )
            for row in self._rows
        ]

    def _new_games(self, seed: int) -> KernelGames | BotGames:
        terms = self._seating, self._rules, self._episode, seed
        in_kernel = [each for each in self._opponents if not isinstance(each, Opponent)]
        if len(in_kernel) == len(self._opponents):
            return KernelGames(in_kernel, *terms)
        return BotGames(self._opponents, *terms)

    def _play(self, moves: Numbers) -> NDArray[np.float32]:
        try:
            return self._games.step(moves)[self._rows, self._seating.seats]
        except IllegalMove as error:
            error.add_note("This was the opponent's move, and not the learner's.")
            raise

    def _moves(self, actions: ArrayLike) -> Numbers:
        given = np.asarray(actions)
        if given.dtype.kind not in "iu":
            raise TypeError(f"An action must be a whole number, not {given.dtype}.")
        if given.shape != self.over.shape:
            raise ValueError(
                f"Expected one action for each game, which is the shape {self.over.shape}, but "
                f"the shape is {given.shape}."
            )
        moves = given.astype(np.int64)
        moves[self.over] = PASS
        if (unknown := moves[moves.view(np.uint64) >= MOVE_COUNT]).size:  # or below 0
            raise ValueError(f"An action must be from 0 to {MOVE_COUNT - 1}, not {unknown[0]}.")
        return moves


def _worst_loss(rules: Rules) -> int:
    """More than any hand can cost, so that a learner never gains by making an illegal move."""
    return (_MOST_DEADWOOD + max(rules.gin_bonus, rules.undercut_bonus)) * (1 + rules.oklahoma)
