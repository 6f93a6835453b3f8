"""The public calls, which take views and check them."""

from collections.abc import Iterator, Sequence
from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.champion.cards import flags
from arena.champion.holdings import Holdings, holdings
from arena.champion.knowledge import Knowledge, Memory, knowledge_of
from arena.champion.networks import shipped
from arena.champion.reading import HOLDS, Reading
from arena.champion.values import choose, outlook
from arena.kernel.layout import pack_seed
from arena.sdk import Phase, View
from arena.sdk.engine import MOVE_NAMES

_AT_ONCE = 256  # views, whose arrays fit in the processor's cache
_MOST_SAMPLES = 100_000


def best_moves(
    views: Sequence[View], memories: Sequence[Memory] | None = None
) -> NDArray[np.int64]:
    """Return the number of the move that champion would make in each view.

    `memories` has a `Memory` for each view. Without them, each hand is taken to be the first that
    has been played against this opponent. The same goes for the other functions here.

    >>> from arena.training import SeededGame
    >>> game = SeededGame(seed=1)
    >>> best_moves([game.view()])[0] in game.legal_moves()
    True
    """
    moves = [choose(shipped(), seen) for seen in _parts(views, memories)]
    return np.concatenate([np.empty(0, np.int64), *moves])


def move_values(
    views: Sequence[View], memories: Sequence[Memory] | None = None
) -> NDArray[np.float64]:
    """Return the seat's chance of winning the game after each move, by each of four estimates.

    The shape is (views, moves, estimates), and a move that is not legal has NaN. The mean of the
    estimates is the best guess, and their spread shows how sure it is. They are all the same where
    the value was counted by the rules. A drawn game counts as half a win.
    """
    tables = [np.empty((0, len(MOVE_NAMES), len(shipped().valuers[0])))]
    for seen in _parts(views, memories):
        found = outlook(shipped(), seen, every=True)
        # A take is worth as much as the best discard that can follow it.
        places = found.choices.row * len(MOVE_NAMES) + found.moves
        best_first = np.argsort(-found.chances.mean(axis=0), kind="stable")
        best = best_first[np.unique(places[best_first], return_index=True)[1]]
        tables.append(np.full((len(seen.hand), *tables[0].shape[1:]), np.nan))
        tables[-1][found.choices.row[best], found.moves[best]] = found.chances.T[best]
    return np.concatenate(tables)


def card_chances(
    views: Sequence[View], memories: Sequence[Memory] | None = None
) -> NDArray[np.float64]:
    """Return the chance that the opponent holds each card, with a row of 52 for each view."""
    chances = [np.empty((0, 52))]
    for seen in _parts(views, memories):
        holds = Reading(shipped().reader, seen).cards[..., HOLDS]
        chances.append(holds * flags(seen.unseen) + flags(seen.known))
    return np.concatenate(chances)


def opponent_hands(
    views: Sequence[View],
    memories: Sequence[Memory] | None = None,
    samples: SupportsIndex = 128,
    seed: SupportsIndex | None = 0,
) -> Holdings:
    """Guess `samples` whole hands that the opponent may hold in each view, and weigh them.

    They have as many melds and as much deadwood as champion expects. If no more than `samples`
    hands fit a view, each is given once, and the spare places have the weight 0.
    """
    if not 1 <= (width := index(samples)) <= _MOST_SAMPLES:
        raise ValueError(f"The number of samples must be from 1 to {_MOST_SAMPLES:,}, not {width}.")
    found, key = [Holdings(np.empty((0, width), np.uint64), np.empty((0, width)))], pack_seed(seed)
    for seen in _parts(views, memories):
        reading = Reading(shipped().reader, seen)
        found.append(holdings(reading, np.arange(len(seen.hand)), width, key))
    return Holdings(*map(np.concatenate, zip(*found, strict=True)))


def _parts(views: Sequence[View], memories: Sequence[Memory] | None) -> Iterator[Knowledge]:
    if not (isinstance(views, Sequence) and all(isinstance(view, View) for view in views)):
        raise TypeError(f"Expected a list of views, such as [view], and not {views!r:.60}.")
    memories = [Memory()] * len(views) if memories is None else memories
    if not (isinstance(memories, Sequence) and all(isinstance(m, Memory) for m in memories)):
        raise TypeError(f"Expected a list of memories, such as [memory], and not {memories!r:.60}.")
    if len(memories) != len(views):
        raise ValueError(f"Expected a memory for each of {len(views)} views, not {len(memories)}.")
    if any(view.phase is Phase.OVER for view in views):
        raise ValueError("One of these hands is over, so there is no move to make in it.")
    for start in range(0, len(views), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        yield knowledge_of(views[part], memories[part])
