"""The networks play many games at once, and their decisions become examples to learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.kernel import knock_points, least_deadwood
from arena.sdk.engine import KNOCK, PASS, STOCK, TAKE
from sample_bots.champion.bot import (
    RESULTS,
    Array,
    Knowledge,
    Reading,
    describe,
    may_knock,
    options,
    result_chances,
    value_layers,
)
from tools.fit_champion.tables import NETWORK, Tables

_EXPLORING = 0.1  # the share of decisions that are blurred, so that near misses get tried
_BLUR = 2.5  # points
_EVERY_OPTION = 0.04  # the share of steps that also try plainly bad moves, for the analysis' sake
_LAMBDA = 0.6  # how far a target looks past the next decision
_UNFINISHED = 4  # the last steps, whose decisions may have no next one yet
_MOST_POINTS = RESULTS[-1]
_AS_CHANCES = np.array(
    [
        np.interp(np.arange(-_MOST_POINTS, _MOST_POINTS + 1), RESULTS, one)
        for one in np.eye(len(RESULTS))
    ],
    np.float32,
).T


def as_chances(points: Array) -> Array:
    """Each result shared between its two neighbours in RESULTS, which keeps its mean."""
    chances: Array = _AS_CHANCES.take(points + _MOST_POINTS, axis=0, mode="clip")
    return chances


class Decisions(NamedTuple):
    seats: Array
    moves: Array
    inputs: Array
    """The value network's input for the option that was chosen."""
    expected: Array
    """The chances of RESULTS after the best option."""
    played_best: Array
    knock_results: Array
    """What a knock would have scored against the real hand, or zeros if none was allowed."""


def decide(
    reader: Sequence[Array], valuer: Sequence[Array], tables: Tables, seats: Array, explore: bool
) -> Decisions:
    seen, random, state = tables.knowledge(seats), tables.random, tables.batch.state
    thrown_before = seen.offered & state["discarded"][seats >> 1, seats & 1] > 0
    seen = seen._replace(discardable=seen.discardable * ~thrown_before)
    every = explore and random.random() < _EVERY_OPTION
    choices = options(seen, every)
    row, inputs = choices.row, describe(Reading(reader, seen), choices)
    chances = result_chances(value_layers(valuer, inputs)[-1])

    worth = seen.worth() + (RESULTS / 4000).astype(np.float32)
    worth *= 52 / (worth[:, RESULTS == 26] - worth[:, RESULTS == -26])  # so it counts in points
    values = np.einsum("okr,or->ok", chances, worth[row])
    knocks, gin = may_knock(seen, choices)
    values[:, 1] += np.where(gin, 1000, np.where(knocks, 0, -np.inf))
    best = _best_of_each(values, row)
    values[:, 1] += tables.tastes[seats[row], 0]
    values += (tables.tastes[seats[row], 1] * least_deadwood(choices.hand))[:, None]
    if explore:
        blur = (random.random(len(seats)) < _EXPLORING) * _BLUR * (5 if every else 1)
        values += blur[row, None] * random.gumbel(size=values.shape)
    chosen = _best_of_each(values, row)

    option, knocking = np.divmod(chosen, 2)
    draw = np.where(state["phase"][seats >> 1] == 0, PASS, STOCK)
    moves = choices.discard[option] + KNOCK * knocking
    moves = np.where(seen.offered, np.where(choices.discard[option] < 0, draw, TAKE), moves)
    knock_results, could = np.zeros((len(seats), len(RESULTS)), np.float32), knocks[option]
    theirs = tables.opponents_hands(seats[could])
    knock_results[could] = as_chances(knock_points(choices.hand[option[could]], theirs))
    expected = chances.reshape(-1, len(RESULTS))[best]
    return Decisions(seats, moves, inputs[option], expected, chosen == best, knock_results)


def _best_of_each(values: Array, row: Array) -> Array:
    """For each row, the place in `values.ravel()` of its best option."""
    flat, row = values.ravel(), row.repeat(2)
    starts = np.flatnonzero(np.diff(row, prepend=-1))
    places = np.arange(len(flat)) * (flat == np.maximum.reduceat(flat, starts)[row])
    return np.maximum.reduceat(places, starts)


class Examples(NamedTuple):
    inputs: Array
    targets: Array
    """The chances of RESULTS after playing on and after knocking; zeros where one is unknown."""
    seen: Knowledge
    theirs: Array
    """The opponent's real hand, for each row of `seen`."""
    games: int


def play(reader: Sequence[Array], valuer: Sequence[Array], tables: Tables, steps: int) -> Examples:
    played, seen, theirs, games = [], [], [], 0
    for step in range(steps):
        to_move, moves = tables.to_move(), tables.built_in_moves()
        seats = to_move[tables.player[to_move] == NETWORK]
        if step % 5 == 0:  # one hand's positions are much alike, so a few are enough to read from
            seen.append(tables.knowledge(seats))
            theirs.append(tables.opponents_hands(seats))
        decisions = decide(reader, valuer, tables, seats, explore=True)
        moves[seats >> 1] = decisions.moves
        ended, points, rewards = tables.step(moves)
        played.append((decisions, ended, points))
        games += int(np.count_nonzero(rewards)) // 2
    inputs, targets = _lambda_returns(played, 2 * len(tables.batch))
    knowledge = Knowledge(*map(np.concatenate, zip(*seen, strict=True)))
    return Examples(inputs, targets, knowledge, np.concatenate(theirs), games)


def _lambda_returns(played: list[tuple[Decisions, Array, Array]], size: int) -> tuple[Array, Array]:
    """Watkins's Q(lambda): a target follows the game only as long as the best moves were played."""
    ahead = np.zeros((size, len(RESULTS)), np.float32)
    inputs, targets = [], []
    for age, (made, ended, points) in enumerate(reversed(played)):
        ahead[ended] = as_chances(points)
        later, plays_on = ahead[made.seats], (made.moves < KNOCK) | (made.moves >= PASS)
        if age >= _UNFINISHED:
            kept = made.moves != TAKE  # its option comes up again, as the discard
            inputs.append(made.inputs[kept])
            targets.append(np.stack([later * plays_on[:, None], made.knock_results], axis=1)[kept])
        follows = np.where(made.moves == TAKE, 1, _LAMBDA) * (made.played_best & plays_on)
        follows = (follows * later.sum(axis=1))[:, None]
        ahead[made.seats] = follows * later + (1 - follows) * made.expected
    return np.concatenate(inputs), np.concatenate(targets)
