"""Many games that the kernel steps together."""

from __future__ import annotations

from collections.abc import Iterable
from threading import Lock
from typing import Any, Literal, Self, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.kernel.calls import call
from arena.kernel.layout import GAME, PHASES, as_rules, pack_rules, pack_seed
from arena.kernel.policy import Policies
from arena.sdk import Phase, Rules, View
from arena.sdk.engine import MOVE_NAMES, Hand, IllegalMove
from arena.training.batch_arguments import (
    checked_decks,
    checked_moves,
    checked_policies,
    checked_rows,
    checked_seats,
    checked_size,
    is_one_hand,
)
from arena.training.encoding import MOVE_COUNT, OBSERVATION_SIZE
from arena.training.positions import position, whole_position
from arena.training.sampling import Weights
from arena.training.worlds import world_blocks

HIDDEN_SIZE = 104
"""`Batch.hidden` gives this many values for each game."""
_OVER = PHASES.index(Phase.OVER)

Episode: TypeAlias = Literal["game", "hand"]
Payoffs: TypeAlias = tuple[NDArray[np.float32], NDArray[np.bool_]]


class Batch:
    """A Batch holds `n` games, one in each row, and steps them together in the compiled kernel.

    The same `seed` gives the same deals, and without one every batch is different. `rules` is a
    preset's name or a `Rules`. An `episode` is a "game", which pays 1 to the winner and -1 to the
    loser, or a "hand", which pays plus and minus its points. A finished episode starts afresh at
    once, or waits for `reset` if `restart` is False.

    Most methods take `where`, which is True or False for each row, and then work only on the true
    rows. A query then returns only those rows, as `array[where]` would.

    >>> batch = Batch(3, seed=1)
    >>> observations, masks = batch.observe()
    >>> rewards, done = batch.step(masks.argmax(axis=1))
    >>> observations.shape, rewards.shape, batch.seats.tolist()
    ((3, 536), (3, 2), [1, 1, 1])
    """

    rules: Rules
    """Every game in the batch is played under these rules."""
    episode: Episode
    """An episode is a whole "game" or one "hand"."""
    restart: bool
    """If this is true, a finished episode starts afresh at once."""

    def __init__(
        self,
        n: SupportsIndex,
        seed: SupportsIndex | None = None,
        rules: Rules | str = "standard",
        episode: Episode = "game",
        restart: bool = True,
    ) -> None:
        self._adopt(
            _seeded(np.zeros(checked_size(n), GAME), pack_seed(seed)), rules, episode, restart
        )
        call("gin_start", self._rules, self._games, len(self), None)

    @classmethod
    def from_decks(
        cls,
        decks: ArrayLike,
        seed: SupportsIndex | None = None,
        rules: Rules | str = "standard",
        episode: Episode = "game",
        restart: bool = True,
    ) -> Self:
        """Return a batch in which each row's first hand is dealt from one of the `decks`.

        A deck is 52 card ids: ten for seat 0, ten for seat 1, the upcard, and then the stock from
        the top. Later hands follow from the seed.
        """
        given = checked_decks(decks)
        batch = cls(len(given), seed, rules, episode, restart)
        call("gin_start", batch._rules, batch._games, len(batch), given)
        return batch

    @classmethod
    def from_view(
        cls,
        view: View,
        n: SupportsIndex,
        seed: SupportsIndex | None = None,
        weights: Weights | None = None,
        episode: Episode = "hand",
        restart: bool = False,
    ) -> Self:
        """Return `n` games that all fit a view, each with its own guess at the hidden cards.

        The guesses are those that `rollouts` makes with the same `seed` and `weights`.
        """
        key = pack_seed(seed)
        games = _seeded(position(view).repeat(checked_size(n)), key)
        for block in world_blocks(view, weights, key, len(games)):
            call("gin_sample_worlds", games, *block)
        return cls._of(games, view.rules, episode, restart)

    @classmethod
    def from_hands(
        cls,
        hands: Iterable[Hand],
        seed: SupportsIndex | None = None,
        episode: Episode = "hand",
        restart: bool = False,
    ) -> Self:
        """Return a batch with a row for each of the engine's hands, with its real hidden cards.

        Each row starts where its hand stands now. All the hands must have the same rules.
        """
        listed = list(hands)
        if len({hand.rules for hand in listed}) != 1:
            raise ValueError("A batch needs at least one hand, and the same rules for all of them.")
        games = np.zeros(len(listed), GAME)
        for row, hand in enumerate(listed):
            games[row : row + 1] = whole_position(hand)
        return cls._of(_seeded(games, pack_seed(seed)), listed[0].rules, episode, restart)

    def __len__(self) -> int:
        return len(self._games)

    @property
    def seats(self) -> NDArray[np.int64]:
        """This is the seat to move in each row. A turn is two moves, so seats do not alternate."""
        return self._games["turn"].astype(np.int64)

    @property
    def state(self) -> NDArray[np.void]:
        """These are the games as a read-only structured array, with their hidden cards.

        It changes as they are played, so copy what you keep. docs/kernel.md lists its fields.
        """
        state = self._games.view()
        state.flags.writeable = False
        return state

    def observe(
        self, where: ArrayLike | None = None, seats: ArrayLike | None = None
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return an observation and a mask of legal moves for each row, as `encode` makes them.

        They are for the seat to move, unless `seats` is 0, 1, or one of those for each row. A seat
        with no move to make has an empty mask.
        """
        rows = checked_rows(where, len(self))
        observations = np.empty((len(rows), OBSERVATION_SIZE), np.float32)
        masks = np.empty((len(rows), MOVE_COUNT), np.bool_)
        with self._lock:
            asked = self._rules, self._games, rows, len(rows), self._seats(seats)
            call("gin_observe", *asked, observations)
            call("gin_legal_moves", *asked, masks)
        return observations, masks

    def legal_moves(self, where: ArrayLike | None = None) -> NDArray[np.bool_]:
        """Return only the masks of legal moves, which is quicker than `observe`."""
        rows = checked_rows(where, len(self))
        masks = np.empty((len(rows), MOVE_COUNT), np.bool_)
        with self._lock:
            call("gin_legal_moves", self._rules, self._games, rows, len(rows), self.seats, masks)
        return masks

    def hidden(
        self, where: ArrayLike | None = None, seats: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """Return 104 values for each row that say what the seat cannot see, to train a critic.

        The first 52 are 1 for the opponent's cards. In the other 52, the stock's top card is 1,
        each card under it is 1/31 less, and any other card is 0. `seats` is as in `observe`.
        """
        rows = checked_rows(where, len(self))
        hidden = np.empty((len(rows), HIDDEN_SIZE), np.float32)
        with self._lock:
            call("gin_hidden", self._games, rows, len(rows), self._seats(seats), hidden)
        return hidden

    def policy_moves(
        self, policy: Policies = "simple", where: ArrayLike | None = None
    ) -> NDArray[np.int64]:
        """Return the move that the built-in player would make in each row, without making it.

        `policy` is a `Policy` or a preset's name, or one for each row. A finished row gives -1.
        """
        rows, policies = checked_rows(where, len(self)), checked_policies(policy, len(self))
        moves = np.empty(len(rows), np.int64)
        with self._lock:
            call("gin_policy_moves", self._rules, self._games, rows, len(rows), *policies, moves)
        return moves

    def step(self, moves: ArrayLike, where: ArrayLike | None = None) -> Payoffs:
        """Make one move in each row, and return the arrays `rewards` and `done`.

        Both cover every row, and `rewards` has a column for each seat. `moves` has a move for every
        row, or only for those of `where`. If a move is illegal, this raises IllegalMove and no game
        changes.
        """
        rows = checked_rows(where, len(self))
        chosen = checked_moves(moves, rows, len(self))
        with self._lock:
            rewards, done = self._no_payoffs()
            asked = self._rules, self._episodes, self._games, rows, len(rows)
            refused = call("gin_step", *asked, chosen, rewards, done)
        if refused >= 0:
            raise self._illegal(int(rows[refused]), int(chosen[refused]))
        return rewards, done

    def play_out(
        self,
        policy: Policies = "simple",
        policy_1: Policies | None = None,
        where: ArrayLike | None = None,
    ) -> Payoffs:
        """Let the built-in player finish each row's current hand, and return what `step` would.

        `policy` plays seat 0, and seat 1 too unless you give `policy_1`. Each is a `Policy` or a
        preset's name, or one for each row.
        """
        rows, first = checked_rows(where, len(self)), checked_policies(policy, len(self))
        second = first if policy_1 is None else checked_policies(policy_1, len(self))
        with self._lock:
            rewards, done = self._no_payoffs()
            asked = self._rules, self._episodes, self._games, rows, len(rows)
            call("gin_play_out", *asked, *first, *second, rewards, done)
        return rewards, done

    def reset(self, where: ArrayLike | None = None) -> None:
        """Start a new game in each row, on that row's next deal."""
        rows = checked_rows(where, len(self))
        with self._lock:
            call("gin_reset", self._rules, self._games, rows, len(rows))

    def copy(self, rows: ArrayLike | None = None) -> Self:
        """Return an independent batch with the same positions and the same deals to come.

        `rows` lists the numbers of the rows to copy, and may repeat them. The default is all.
        """
        with self._lock:
            games = self._games.copy() if rows is None else self._games[np.ravel(rows)]
        return self._of(games, self.rules, self.episode, self.restart)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self.copy()._games, self.rules, self.episode, self.restart)

    @classmethod
    def _of(cls, games: NDArray[np.void], rules: Rules, episode: Episode, restart: bool) -> Self:
        batch = cls.__new__(cls)
        batch._adopt(np.require(games, GAME, ("C", "A", "W")), rules, episode, restart)
        return batch

    def _adopt(
        self, games: NDArray[np.void], rules: Rules | str, episode: Episode, restart: bool
    ) -> None:
        self.rules, self.episode, self.restart = as_rules(rules), episode, bool(restart)
        self._games = games
        self._rules = pack_rules(self.rules)
        self._episodes = np.array([is_one_hand(episode), self.restart], np.int32)
        self._lock = Lock()  # C runs without the GIL, and must not see a move half made

    def _seats(self, seats: ArrayLike | None) -> NDArray[np.int64]:
        return self.seats if seats is None else checked_seats(seats, len(self))

    def _no_payoffs(self) -> Payoffs:
        return np.zeros((len(self), 2), np.float32), self._games["phase"] == _OVER

    def _illegal(self, row: int, move: int) -> IllegalMove:
        name = MOVE_NAMES[move] if 0 <= move < MOVE_COUNT else "no known move"
        legal = np.flatnonzero(self.legal_moves(np.arange(len(self)) == row))
        return IllegalMove(
            f"Row {row} was given the move {move} ({name}), so no row has moved. "
            f"Its legal moves are {', '.join(f'{move} ({MOVE_NAMES[move]})' for move in legal)}."
        )


def _seeded(games: NDArray[np.void], seed: int) -> NDArray[np.void]:
    call("gin_seed", games, len(games), seed)
    return games
