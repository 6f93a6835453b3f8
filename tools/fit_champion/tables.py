"""Thousands of games against a varied population, with what each seat remembers of them."""

import numpy as np

from arena.kernel import Policy, pack_policies
from arena.sdk.engine import KNOCK, PASS, TAKE
from arena.training import Batch
from sample_bots.champion.bot import (
    BITS,
    DECLINED,
    FADING,
    HABITS,
    TAKEN,
    THROWN,
    Array,
    Knowledge,
    habits_shown,
)

_DISCARDING = 2  # the kernel's number for the phase
NETWORK = -1  # in place of a built-in policy's number
_SHARE_OF_SELF_PLAY = 0.5


def population(random: np.random.Generator, size: int = 1000) -> list[Policy]:
    """Built-in players. A quarter play as `simple` does, since most first bots are like it."""

    def sometimes(share: float, most: float) -> float:
        return random.uniform(0, most) if random.random() < share else 0

    def varied() -> Policy:
        return Policy(
            knock_deadwood=10 - int(sometimes(0.4, 11)),
            knock_stock=int(sometimes(0.45, 33)),
            near_meld=sometimes(0.8, 4),
            danger=sometimes(0.5, 4),
            take_any_meld=random.random() < 0.4,
            take_low=int(sometimes(0.35, 5)),
            randomness=sometimes(0.1, 0.2) + sometimes(0.02, 0.8),
        )

    named = [Policy.preset("simple")] * (size // 4) + [Policy.preset("heuristic")] * (size // 10)
    return named + [varied() for _ in range(size - len(named))]


class Tables:
    """Seats are numbered 2 * row + seat. In each game the network has one seat or both."""

    def __init__(
        self, size: int, seed: int, policies: list[Policy], self_play: float = _SHARE_OF_SELF_PLAY
    ) -> None:
        self.batch, self.random = Batch(size, seed=seed), np.random.default_rng(seed)
        self.policies, self._self_play = pack_policies(policies), self_play
        self.history = np.zeros((2 * size, 3, 52), np.float32)
        self.habits = np.zeros((2 * size, HABITS), np.float32)
        self.player = np.zeros(2 * size, int)
        self.tastes = np.zeros((2 * size, 2), np.float32)
        """Points that a network's seat adds for knocking, and for each point of deadwood."""
        self._seat_players(np.arange(size))

    def to_move(self) -> Array:
        return 2 * np.arange(len(self.batch)) + self.batch.seats

    def knowledge(self, seats: Array) -> Knowledge:
        state, row, seat = self.batch.state, seats >> 1, seats & 1
        hand, upcard = state["hands"][row, seat], BITS[state["upcard"][row]]
        discarding = state["phase"][row] == _DISCARDING
        scores = state["scores"][:, 0]
        return Knowledge(
            hand=hand,
            pile=state["pile"][row],
            known=state["known"][row, 1 - seat],
            exposed=state["known"][row, seat],
            offered=upcard * ~discarding,
            discardable=hand & ~upcard,
            stock=state["stock_size"][row].astype(int),
            knock_limit=state["knock_limit"][row],
            needs=100.0 - np.column_stack([scores[row, seat], scores[row, 1 - seat]]),
            history=self.history[seats],
            habits=self.habits[seats],
        )

    def opponents_hands(self, seats: Array) -> Array:
        hands: Array = self.batch.state["hands"][seats >> 1, 1 - seats % 2]
        return hands

    def built_in_moves(self) -> Array:
        return self.batch.policy_moves(self.policies[self.player[self.to_move()]])

    def step(self, moves: Array) -> tuple[Array, Array, Array]:
        """The seats whose hand has ended, their points, and each seat's reward for the game."""
        state, watching = self.batch.state, self.to_move() ^ 1
        throws = moves < PASS
        self.history[watching[throws]] *= FADING
        kind = np.where(throws, THROWN, np.where(moves == TAKE, TAKEN, DECLINED))
        self.history[watching, kind, np.where(throws, moves % KNOCK, state["upcard"])] = 1

        deals, limits = state["deals"].copy(), state["knock_limit"].copy()
        rewards, done = self.batch.step(moves)
        rows = np.flatnonzero(state["deals"] != deals)
        row, seat = rows.repeat(2), np.tile([0, 1], len(rows))
        seats, knocked = 2 * row + seat, state["last_knocker"][row] == 1 - seat
        theirs = state["last_hands"][row, 1 - seat]
        self.habits[seats] += habits_shown(theirs, knocked, self.history[seats], limits[row])
        self.history[seats] = 0
        self._seat_players(np.flatnonzero(done))
        points = state["last_points"]
        return seats, points[row, seat].astype(int) - points[row, 1 - seat], rewards.ravel()

    def _seat_players(self, rows: Array) -> None:
        random, size = self.random, len(rows)
        other = 2 * rows + random.integers(2, size=size)
        built_in = random.integers(len(self.policies), size=size)
        self.player[other] = np.where(random.random(size) < self._self_play, NETWORK, built_in)
        self.player[other ^ 1] = NETWORK
        tastes = np.column_stack([random.normal(2, 5, size), -random.exponential(0.1, size)])
        self.tastes[other] = tastes * (random.random((size, 1)) < 0.6)
        self.tastes[other ^ 1] = self.habits[other] = self.habits[other ^ 1] = 0
