"""What each move is worth: counted where that can be done, and else as the networks estimate."""

from typing import NamedTuple

import numpy as np

from arena.champion import counting
from arena.champion.cards import Array
from arena.champion.features import describe
from arena.champion.holdings import holdings
from arena.champion.knowledge import Knowledge
from arena.champion.networks import Networks, result_chances, value_layers
from arena.champion.options import Options, is_ending, knocks, options
from arena.champion.outcomes import TIE_BREAK, WITHIN_RESULTS
from arena.champion.reading import Reading
from arena.kernel import least_deadwood
from arena.sdk.engine import KNOCK, STOCK, TAKE
from referee.gin.hand import DEAD_STOCK

SAMPLES = 128
_LATE_SAMPLES = 286  # every hand that there can be while the stock has three cards
_FAR_BEHIND = 0.03  # of the spread of what the results are worth, which is about a point
_RESULTS_TIE_BREAK = TIE_BREAK @ WITHIN_RESULTS


class Outlook(NamedTuple):
    """The options of some decisions: first the ways to play on, and then the knocks."""

    choices: Options
    moves: Array
    chances: Array
    """A row for each network, with my chance of winning the game after each option."""
    merits: Array
    """What champion chooses by. It is the mean chance, with ties broken."""
    inputs: Array
    """What the networks were told of each way to play on, for training."""
    results: Array
    """The chances of RESULTS that they gave it."""


def outlook(
    networks: Networks, seen: Knowledge, every: bool = False, samples: int = SAMPLES
) -> Outlook:
    """`every` is as in `options`, and a knock is scored against `samples` hands."""
    reading, playing = Reading(networks.reader, seen), options(seen, every)
    inputs, worth = describe(reading, playing), seen.stakes @ WITHIN_RESULTS
    if not every and len(networks.valuers[0]) > 1:
        kept = _contenders(networks, seen, playing.row, inputs, worth + _RESULTS_TIE_BREAK)
        playing, inputs = Options(*[each[kept] for each in playing]), inputs[kept]
    row, output = playing.row, value_layers(networks.valuers, inputs)[-1]
    results = result_chances(output, seen.knock_limit[row] == 0)
    chances = np.einsum("nor,or->no", results, worth[row])
    results = results.mean(axis=0)
    values = np.stack([chances, chances + results @ _RESULTS_TIE_BREAK], axis=-1)
    exact = _search_last_turns(reading, playing, values)

    knocking = _knocks(seen)
    counted = _count_knocks(reading, knocking, samples)
    values = np.hstack([values, np.broadcast_to(counted, (len(values), *counted.shape))])
    choices = Options(*map(np.concatenate, zip(playing, knocking, strict=True)))
    row, is_knock = choices.row, np.arange(len(choices.row)) >= len(row)
    least, most = seen.stakes.min(axis=1)[row], seen.stakes.max(axis=1)[row]
    chances, merits = values[..., 0].clip(least, most), values[..., 1].mean(axis=0)

    # The networks have never seen gin passed over, so nothing is taken to be better.
    gin = is_knock & (least_deadwood(choices.hand) == 0)
    ceiling = np.where(np.bincount(row[gin], minlength=len(seen.hand)), 0.0, 1.0)
    np.maximum.at(ceiling, row[gin], chances[0, gin])
    exact = np.append(exact, np.ones(len(knocking.row), bool))
    chances = np.where(exact, chances, np.minimum(chances, ceiling[row]))
    merits += 2 * gin + 4 * (exact & (chances[0] == 1) & (least < 1))

    drawing = np.where(choices.discard < 0, seen.refusal[row], TAKE)
    moves = np.where(seen.offered[row], drawing, choices.discard + KNOCK * is_knock)
    return Outlook(choices, moves, chances, merits, inputs, results)


def choose(networks: Networks, seen: Knowledge) -> Array:
    """The best move for each row."""
    moves: Array = seen.refusal.copy()
    playing = options(seen)
    rows = np.union1d(playing.row[playing.discard >= 0], _knocks(seen).row)
    if len(rows):  # in the others, the upcard is plainly useless
        found = outlook(networks, seen.only(rows))
        moves[rows] = found.moves[best_of_each(found.merits, found.choices.row)]
    return moves


def best_of_each(merits: Array, row: Array) -> Array:
    """For each row, the place of its best option. Rounding does not choose between equal ones."""
    best, places = np.full(row.max() + 1, -np.inf), np.full(row.max() + 1, len(row))
    np.maximum.at(best, row, merits)
    good = np.flatnonzero(merits > best[row] - 1e-7)
    np.minimum.at(places, row[good], good)
    return places


def _contenders(
    networks: Networks, seen: Knowledge, row: Array, inputs: Array, worth: Array
) -> Array:
    """Which options are worth asking every network about. One is enough to rule out the rest."""
    output = value_layers([layer[0] for layer in networks.valuers], inputs)[-1]
    merits = np.einsum("or,or->o", result_chances(output, seen.knock_limit[row] == 0), worth[row])
    enough = merits[best_of_each(merits, row)] - _FAR_BEHIND * worth.std(axis=1)
    kept: Array = (merits >= enough[row]) | is_ending(seen)[row]
    return kept


def _knocks(seen: Knowledge) -> Options:
    return knocks(seen.hand | seen.offered, seen.discardable, seen.knock_limit)


def _count_knocks(reading: Reading, knocking: Options, samples: int) -> Array:
    seen, counted = reading.seen, np.empty((len(knocking.row), 2))
    late = seen.stock[knocking.row] <= DEAD_STOCK + 1
    for part, width in (late, _LATE_SAMPLES), (~late, samples):
        if part.any():
            rows, row = np.unique(knocking.row[part], return_inverse=True)
            choices = Options(row, knocking.hand[part], knocking.discard[part])
            counted[part] = counting.after_knocks(
                seen.only(rows), holdings(reading, rows, width), choices
            )
    return counted


def _search_last_turns(reading: Reading, playing: Options, values: Array) -> Array:
    """Replaces the networks' `values` wherever no more than one turn is left.

    Returns which of them owe nothing to a guess at how the opponent plays.
    """
    seen, row, draws = reading.seen, playing.row, playing.discard < 0
    turns_after = np.minimum(seen.stock[row] - DEAD_STOCK - draws, seen.turns_left[row] - 1)
    void = (turns_after == 0) & ~draws
    values[:, void] = seen.stakes[row[void], :1]
    last_draw = (turns_after == 0) & draws & (seen.refusal[row] == STOCK)
    last_discard = (turns_after == 1) & ~draws
    rows = np.unique(row[last_draw | last_discard])
    exact: Array = void | last_draw
    if not len(rows):
        return exact
    late, theirs = seen.only(rows), holdings(reading, rows, _LATE_SAMPLES)
    for place, each in enumerate(rows):
        if (own := last_draw & (row == each)).any():
            values[:, own] = counting.after_last_draw(late, theirs, place)
        if (own := last_discard & (row == each)).any():
            values[:, own] = counting.before_their_last_turn(late, theirs, place, playing.hand[own])
    return exact
