"""The networks play many games at once, and their decisions become examples to learn from."""

from typing import NamedTuple

import numpy as np

from arena.champion.cards import BITS, Array
from arena.champion.knowledge import Knowledge
from arena.champion.networks import Networks
from arena.champion.outcomes import (
    AS_RESULTS,
    GIN,
    RESULTS,
    TIE_BREAK,
    WITHIN_RESULTS,
    knock_outcomes,
)
from arena.champion.values import best_of_each, outlook
from arena.kernel import least_deadwood
from arena.sdk.engine import KNOCK, PASS, TAKE
from tools.fit_champion.tables import NETWORK, Tables

_EXPLORING = 0.08  # the share of decisions that are blurred, so that near misses get tried
_BLUR = 2.5  # points
_EVERY_OPTION = 0.04  # the share of steps that also try plainly bad moves, for the analysis' sake
_LAMBDA = 0.6  # how far a target looks past the next decision
_READING_EVERY = 3  # steps. One hand's positions are much alike, so a few are enough to read from.
_UNFINISHED = 4  # the last steps, whose decisions may have no next one yet
_SAMPLES = 32  # hands to score a knock on. The targets come from the real hand, so few will do.


class Decisions(NamedTuple):
    seats: Array
    moves: Array
    inputs: Array
    """The value network's input for the option that was chosen, unless that was a knock."""
    worth: Array
    """What each of RESULTS is worth beside a void hand, scaled to a mean size of 1."""
    expected: Array
    """The chances of RESULTS after the best option."""
    played_best: Array


def decide(networks: Networks, tables: Tables, seats: Array) -> Decisions:
    seen, random = tables.knowledge(seats), tables.random
    every = random.random() < _EVERY_OPTION
    found = outlook(networks, seen, every, _SAMPLES)
    (row, hand, _), playing = found.choices, len(found.inputs)
    best = best_of_each(found.merits, row)

    swing = seen.stakes[:, GIN + 4] - seen.stakes[:, -GIN - 4] + 2 * TIE_BREAK[GIN + 4]
    points, tastes = found.merits * (52 / abs(swing))[row], tables.tastes[seats[row]]
    points += tastes[:, 0] * (np.arange(len(row)) >= playing) + tastes[:, 1] * least_deadwood(hand)
    points += tastes[:, 2] * (found.moves == TAKE)
    blur = (random.random(len(seats)) < _EXPLORING) * _BLUR * (5 if every else 1)
    chosen = best_of_each(points + blur[row] * random.gumbel(size=len(row)), row)

    expected, knocks = found.results.take(best, axis=0, mode="clip"), best >= playing
    theirs = tables.opponents_hands(seats[knocks])
    expected[knocks] = AS_RESULTS[knock_outcomes(hand[best[knocks]], theirs, seen.layoffs[knocks])]
    inputs = found.inputs.take(chosen, axis=0, mode="clip")
    worth = (seen.stakes - seen.stakes[:, :1] + TIE_BREAK) @ WITHIN_RESULTS
    worth = (worth / abs(worth).mean(axis=1, keepdims=True)).astype(np.float32)
    return Decisions(seats, found.moves[chosen], inputs, worth, expected, chosen == best)


class Examples(NamedTuple):
    inputs: Array
    targets: Array
    """The chances of RESULTS after playing on."""
    worth: Array
    seen: Knowledge
    hidden: Array
    """For each row of `seen`, the opponent's real hand and its next discard, if it made one."""
    games: int


def play(networks: Networks, tables: Tables, steps: int) -> Examples:
    played, seen, games = [], [], 0
    hidden = np.zeros((steps, len(tables.player), 2), np.uint64)  # by step and seat
    waiting, read = np.zeros(hidden.shape[:2], bool), np.zeros(hidden.shape[:2], bool)
    for step in range(steps):
        to_move, moves = tables.to_move(), tables.built_in_moves()
        seats = to_move[tables.player[to_move] == NETWORK]
        if step % _READING_EVERY == 0:
            seen.append(tables.knowledge(seats))
            hidden[step, seats, 0] = tables.opponents_hands(seats)
            waiting[step, seats] = read[step, seats] = True
        decisions = decide(networks, tables, seats)
        moves[seats >> 1] = decisions.moves
        ended, outcomes, results = tables.step(moves)
        watching = to_move[moves < KNOCK] ^ 1
        hidden[:, watching, 1] |= waiting[:, watching] * BITS[moves[moves < KNOCK]]
        waiting[:, watching] = waiting[:, ended] = False
        played.append((decisions, ended, outcomes))
        games += int(np.isfinite(results).sum())
    returns = _lambda_returns(played, len(tables.player))
    knowledge = Knowledge(*map(np.concatenate, zip(*seen, strict=True)))
    return Examples(*returns, knowledge, hidden[read], games)


def _lambda_returns(
    played: list[tuple[Decisions, Array, Array]], size: int
) -> tuple[Array, Array, Array]:
    """Watkins's Q(lambda): a target follows the game only as long as the best moves were played."""
    ahead = np.zeros((size, len(RESULTS)), np.float32)
    inputs, targets, worth = [], [], []
    for age, (made, ended, outcomes) in enumerate(reversed(played)):
        ahead[ended] = AS_RESULTS[outcomes]
        later, plays_on = ahead[made.seats], (made.moves < KNOCK) | (made.moves >= PASS)
        if age >= _UNFINISHED:
            kept = plays_on & (made.moves != TAKE)  # a take comes up again, as the discard
            inputs.append(made.inputs[kept])
            targets.append(later[kept])
            worth.append(made.worth[kept])
        follows = np.where(made.moves == TAKE, 1, _LAMBDA) * (made.played_best & plays_on)
        follows = (follows * later.sum(axis=1))[:, None]
        ahead[made.seats] = follows * later + (1 - follows) * made.expected
    return np.concatenate(inputs), np.concatenate(targets), np.concatenate(worth)
