"""The games behind an environment: in the kernel, or on the Python engine if a bot needs that."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.kernel.policy import PRESETS, Policy
from arena.sdk import Bot, CardSet, Ending, Rules
from arena.sdk.engine import Hand
from arena.training import HIDDEN_SIZE, Batch, Opponent, SeededGame, encode
from arena.training.batch import Episode, Payoffs
from arena.training.encoding import FULL_STOCK
from arena.training.game import view_from
from arena.workbench import load_bot

Rows: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[np.int64]
Seen: TypeAlias = tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.float32]]
MoveFunction: TypeAlias = Callable[[NDArray[np.float32], NDArray[np.bool_]], ArrayLike]
AnyOpponent: TypeAlias = str | PathLike[str] | type[Bot] | Opponent | Policy | MoveFunction


class KernelGames:
    """Games against a built-in policy or a function. A finished one waits for `reset`."""

    def __init__(
        self, opponent: Policy | MoveFunction, n: int, rules: Rules, episode: Episode, seed: int
    ) -> None:
        self._opponent, self._batch = opponent, Batch(n, seed, rules, episode, restart=False)

    def seats_to_move(self) -> Numbers:
        return self._batch.seats

    def reset(self, where: Rows) -> None:
        self._batch.reset(where)

    def step(self, moves: Numbers, where: Rows) -> Payoffs:
        return self._batch.step(moves, where)

    def step_opponent(self, where: Rows) -> Payoffs:
        if isinstance(self._opponent, Policy):
            return self._batch.step(self._batch.policy_moves(self._opponent, where), where)
        return self._batch.step(self._opponent(*self._batch.observe(where)), where)

    def forfeit(self, where: Rows) -> None:
        """This opponent remembers nothing, so there is nobody to tell."""

    def observe(self, seats: Numbers) -> Seen:
        return *self._batch.observe(seats=seats), self._batch.hidden(seats=seats)


class BotGames:
    """The same against a Python bot, whose hooks need the engine's events and may choose melds."""

    def __init__(
        self, opponent: Opponent, n: int, rules: Rules, episode: Episode, seed: int
    ) -> None:
        self._opponent, self._random = opponent, np.random.default_rng(seed)
        self._one_hand = episode == "hand"
        # As a game of one hand, so that the bot hears how it ended.
        self._rules = replace(rules, max_hands=1) if self._one_hand else rules
        self._games = [self._new_game() for _ in range(n)]

    def seats_to_move(self) -> Numbers:
        return np.array([game.seat for game in self._games], np.int64)

    def reset(self, where: Rows) -> None:
        for row in np.flatnonzero(where):
            self._games[row] = self._new_game()

    def step(self, moves: Numbers, where: Rows) -> Payoffs:
        return self._play(lambda row: self._games[row].step(moves[row]), where)

    def step_opponent(self, where: Rows) -> Payoffs:
        return self._play(lambda row: self._opponent.step(self._games[row]), where)

    def forfeit(self, where: Rows) -> None:
        for row in np.flatnonzero(where):
            game = self._games[row]
            game.engine.forfeit(game.seat, Ending.ILLEGAL_MOVE)
            for tell_a_bot in game.at_end:
                tell_a_bot()

    def observe(self, seats: Numbers) -> Seen:
        rows = [
            (*encode(view_from(game.engine.hand, seat)), _hidden(game.engine.hand, seat))
            for game, seat in zip(self._games, seats.tolist(), strict=True)
        ]
        observations, masks, hidden = map(np.array, zip(*rows, strict=True))
        return observations, masks, hidden

    def _new_game(self) -> SeededGame:
        return SeededGame(self._random.integers(2**63), self._rules)

    def _play(self, move: Callable[[int], object], where: Rows) -> Payoffs:
        rewards, done = np.zeros((len(where), 2), np.float32), np.zeros_like(where)
        for row in np.flatnonzero(where).tolist():
            move(row)
            game = self._games[row].engine
            done[row] = game.result is not None
            if game.result and (winner := game.result.winner) is not None:
                pay = game.hand.showdown.points if self._one_hand and game.hand.showdown else 1
                rewards[row, winner], rewards[row, 1 - winner] = pay, -pay
        return rewards, done


def games_against(
    opponent: AnyOpponent,
) -> Callable[[int, Rules, Episode, int], KernelGames | BotGames]:
    """The class of games that this opponent needs, with the opponent loaded and filled in."""
    if isinstance(opponent, str) and opponent in PRESETS:
        return partial(KernelGames, Policy.preset(opponent))
    if isinstance(opponent, Opponent):
        return partial(BotGames, opponent)
    if isinstance(opponent, str | PathLike | type):
        return partial(BotGames, load_bot(opponent))
    if isinstance(opponent, Policy) or callable(opponent):
        return partial(KernelGames, opponent)
    raise TypeError(
        "The opponent must be a Policy, a function from observations and masks to moves, a bot's "
        f"class, name or path, or what load_bot returns. It cannot be {opponent!r:.60}."
    )


def _hidden(hand: Hand, seat: int) -> NDArray[np.float32]:
    """As `Batch.hidden` gives it."""
    hidden = np.zeros(HIDDEN_SIZE, np.float32)
    theirs, stock = hidden.reshape(2, 52)
    theirs[[card.id for card in CardSet.from_mask(hand.cards[1 - seat])]] = 1
    stock[hand.stock[::-1]] = (FULL_STOCK - np.arange(len(hand.stock))) / FULL_STOCK
    return hidden
