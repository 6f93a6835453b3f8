"""Thousands of games against a varied population, with what each seat remembers of them."""

from collections.abc import Sequence

import numpy as np

from arena.champion.cards import BITS, Array
from arena.champion.knowledge import (
    DECLINED,
    FADING,
    HABITS,
    TAKEN,
    THROWN,
    Knowledge,
    habits_shown,
    needs_of,
)
from arena.champion.networks import HIGHEST_FITTED
from arena.champion.outcomes import GIN, OUTCOMES, UNDERCUT
from arena.champion.stakes import stakes
from arena.kernel import Policy, pack_policies
from arena.sdk import Rules
from arena.sdk.engine import KNOCK, PASS, STOCK, TAKE
from arena.training import Batch

_FIRST_UPCARD, _DISCARDING = 0, 2  # the kernel's numbers for the phases
_KINDS = np.array([0, 0, GIN, UNDERCUT, 0])  # by the kernel's `last_outcome`
NETWORK = -1  # in place of a built-in policy's number
_SHARE_OF_SELF_PLAY, _SHARE_WITH_TASTES = 0.85, 0.4


def house_rules(random: np.random.Generator) -> Rules:
    """Any rule that bears on play may be changed."""

    def sometimes(share: float, usual: int, low: int, high: int) -> int:
        return int(random.integers(low, high + 1)) if random.random() < share else usual

    return Rules(
        target=sometimes(0.6, 100, 20, HIGHEST_FITTED["target"]),
        knock_limit=sometimes(0.4, 10, 0, 9)
        if random.random() < 0.8
        else sometimes(1, 0, 11, HIGHEST_FITTED["knock_limit"]),
        gin_bonus=sometimes(0.8, 25, 0, HIGHEST_FITTED["gin_bonus"]),
        undercut_bonus=sometimes(0.8, 25, 0, HIGHEST_FITTED["undercut_bonus"]),
        layoffs=random.random() < 0.7,
        throw_back=random.random() < 0.2,
        oklahoma=random.random() < 0.25,
        ace_gin_only=random.random() < 0.5,
        sheets=sometimes(0.3, 1, 2, 3),
        max_turns=sometimes(0.1, 100, 4, 24),
        max_hands=sometimes(0.1, 200, 1, 6),
    )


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
    """`size` games under each of `rules`. In each game the network has one seat or both.

    Seats are numbered 2 * row + seat.
    """

    def __init__(
        self,
        rules: Sequence[Rules],
        size: int,
        seed: int,
        policies: list[Policy],
        self_play: float = _SHARE_OF_SELF_PLAY,
    ) -> None:
        self.random, self._size, seats = np.random.default_rng(seed), size, 2 * size * len(rules)
        self.policies, self._self_play = pack_policies(policies), self_play
        self.history = np.zeros((seats, 3, 52), np.float32)
        self.habits = np.zeros((seats, HABITS), np.float32)
        self.stakes = np.zeros((seats, len(OUTCOMES)), np.float32)
        self.needs = np.zeros((seats, 2))
        self.player = np.zeros(seats, int)
        self.tastes = np.zeros((seats, 3), np.float32)
        """Points that a network's seat adds for a knock, each point of deadwood and a take."""
        self._batches = [Batch(size, 0, each) for each in rules]
        for group, each in enumerate(rules):
            self.start_group(group, each)

    def start_group(self, group: int, rules: Rules) -> None:
        """Replaces the games under one set of rules."""
        self._batches[group] = Batch(self._size, self.random.integers(2**63), rules)
        self.state = np.concatenate([batch.state for batch in self._batches])
        rows = group * self._size + np.arange(self._size)
        self._seat_players(rows)
        self._begin_hands(rows)

    def to_move(self) -> Array:
        seats: Array = 2 * np.arange(len(self.state)) + self.state["turn"]
        return seats

    def knowledge(self, seats: Array) -> Knowledge:
        state, row, seat = self.state, seats >> 1, seats & 1
        hand, upcard, phase = (
            state["hands"][row, seat],
            BITS[state["upcard"][row]],
            state["phase"][row],
        )
        rules = [(b.rules.throw_back, b.rules.max_turns, b.rules.layoffs) for b in self._batches]
        throw_back, max_turns, layoffs = np.array(rules)[row // self._size].T
        return Knowledge(
            hand=hand,
            pile=state["pile"][row],
            known=state["known"][row, 1 - seat],
            exposed=state["known"][row, seat],
            thrown=state["discarded"][row, seat],
            offered=upcard * (phase != _DISCARDING),
            discardable=np.where(
                throw_back, hand | upcard * (phase != _DISCARDING), hand & ~upcard
            ),
            refusal=np.where(phase == _FIRST_UPCARD, PASS, STOCK),
            stock=state["stock_size"][row].astype(int),
            turns_left=max_turns - state["turns_played"][row],
            knock_limit=state["knock_limit"][row].astype(int),
            layoffs=layoffs,
            needs=self.needs[seats],
            stakes=self.stakes[seats],
            history=self.history[seats],
            habits=self.habits[seats],
        )

    def opponents_hands(self, seats: Array) -> Array:
        hands: Array = self.state["hands"][seats >> 1, 1 - seats % 2]
        return hands

    def built_in_moves(self) -> Array:
        policies = self.policies[self.player[self.to_move()]].reshape(-1, self._size)
        return np.concatenate(list(map(Batch.policy_moves, self._batches, policies)))

    def step(self, moves: Array) -> tuple[Array, Array, Array]:
        """The seats whose hand has ended, its outcome for each, and each game's result.

        A result is what seat 0 scored: 1, 0.5 or 0. It is NaN if the game goes on.
        """
        before, watching = self.state, self.to_move() ^ 1
        throws = moves < PASS
        self.history[watching[throws]] *= FADING
        kind = np.where(throws, THROWN, np.where(moves == TAKE, TAKEN, DECLINED))
        self.history[watching, kind, np.where(throws, moves % KNOCK, before["upcard"])] = 1

        payoffs = map(Batch.step, self._batches, moves.reshape(-1, self._size))
        rewards, done = map(np.concatenate, zip(*payoffs, strict=True))
        self.state = state = np.concatenate([batch.state for batch in self._batches])
        rows = np.flatnonzero(state["deals"] != before["deals"])
        row, seat = rows.repeat(2), np.tile([0, 1], len(rows))
        seats, knocked = 2 * row + seat, state["last_knocker"][row] == 1 - seat
        theirs, limits = state["last_hands"][row, 1 - seat], before["knock_limit"][row]
        self.habits[seats] += habits_shown(theirs, knocked, self.history[seats], limits)
        self._seat_players(np.flatnonzero(done))
        self._begin_hands(rows)

        winner, margin = state["last_winner"][row], np.ptp(state["last_deadwood"][row], axis=1)
        side = np.where(winner == seat, 1, -1) * (winner >= 0)
        outcomes = side * (_KINDS[state["last_outcome"][row]] + margin)
        return seats, outcomes, np.where(done, (1 + rewards[:, 0]) / 2, np.nan)

    def _begin_hands(self, rows: Array) -> None:
        for group in np.unique(rows // self._size):
            own, rules = rows[rows // self._size == group], self._batches[group].rules
            state = self.state[own]
            sheets, times = state["scores"][:, : rules.sheets], state["multiplier"].astype(int)
            chances = stakes(rules, sheets, times, state["hand_number"], state["void_streak"])
            self.stakes[2 * own], self.stakes[2 * own + 1] = chances, 1 - chances[:, -OUTCOMES]
            needs = needs_of(rules, sheets, times)
            self.needs[2 * own], self.needs[2 * own + 1] = needs, needs[:, ::-1]
        self.history[2 * rows] = self.history[2 * rows + 1] = 0

    def _seat_players(self, rows: Array) -> None:
        random, size = self.random, len(rows)
        other = 2 * rows + random.integers(2, size=size)
        built_in = random.integers(len(self.policies), size=size)
        self.player[other] = np.where(random.random(size) < self._self_play, NETWORK, built_in)
        self.player[other ^ 1] = NETWORK
        tastes = np.column_stack(
            [random.normal(-1, 4, size), -random.exponential([0.1, 1], (size, 2))]
        )
        self.tastes[other] = tastes * (random.random((size, 1)) < _SHARE_WITH_TASTES)
        self.tastes[other ^ 1] = self.habits[other] = self.habits[other ^ 1] = 0
