"""Checks of what a Batch of `n` games is given. Each returns it in the form that C takes."""

from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.kernel.policy import Policies, pack_policies


def checked_size(n: SupportsIndex) -> int:
    if index(n) < 1:
        raise ValueError(f"A batch needs at least one game, not {n}.")
    return index(n)


def is_one_hand(episode: str) -> bool:
    if episode not in ("game", "hand"):
        raise ValueError(f"An episode is a 'game' or a 'hand', not {episode!r}.")
    return episode == "hand"


def checked_decks(decks: ArrayLike) -> NDArray[np.uint8]:
    given = np.asarray(decks)
    if given.ndim != 2 or given.shape[1] != 52 or (np.sort(given) != np.arange(52)).any():
        raise ValueError("Decks must have the shape (n, 52), with each id once in each row.")
    return given.astype(np.uint8, "C")


def checked_rows(where: ArrayLike | None, n: int) -> NDArray[np.int64]:
    if where is None:
        return np.arange(n, dtype=np.int64)
    mask = np.asarray(where)
    if mask.dtype != np.bool_ or mask.shape != (n,):
        raise ValueError(
            f"`where` must be True or False for each of the {n} rows, not an array of "
            f"{mask.dtype} with the shape {mask.shape}."
        )
    return np.flatnonzero(mask)


def checked_seats(seats: ArrayLike, n: int) -> NDArray[np.int64]:
    given = np.asarray(seats)
    if given.shape not in ((), (n,)) or ((given != 0) & (given != 1)).any():
        raise ValueError(f"`seats` must be 0 or 1, or that for each of the {n} rows.")
    return np.full(n, given, np.int64)


def checked_moves(moves: ArrayLike, rows: NDArray[np.int64], n: int) -> NDArray[np.int64]:
    """A move for each of `rows`. Whether they are legal is for the kernel to say."""
    given = np.asarray(moves)
    if given.dtype.kind not in "iu" and given.size:
        raise TypeError(f"Moves must be whole numbers, not {given.dtype}.")
    if given.shape not in ((n,), rows.shape):
        raise ValueError(f"Expected {len(rows)} moves, not an array of the shape {given.shape}.")
    return (given if len(given) == len(rows) else given[rows]).astype(np.int64)


def checked_policies(policy: Policies, n: int) -> tuple[NDArray[np.void], int]:
    """The policies, and how far apart one row's is from the next row's."""
    policies = pack_policies(policy)
    if len(policies) not in (1, n):
        raise ValueError(f"Expected one policy or {n} of them, not {len(policies)}.")
    return policies, int(len(policies) > 1)
