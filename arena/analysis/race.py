"""The chance of winning a game from any score between hands."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MOST_CELLS = 150  # a higher target is counted in units of more than a point


class Race:
    """Seat 0's chances if each hand brings it one of `points`, with the `odds` of each."""

    def __init__(self, target: int, points: ArrayLike, odds: ArrayLike) -> None:
        size = min(target, _MOST_CELLS)
        self._unit = target / size
        # A result between two cells is shared by both.
        cell, part = np.divmod(np.clip(np.divide(points, self._unit), -size, size) + size, 1)
        cells = np.concatenate([cell, cell + 1]).astype(int)
        shares = np.bincount(cells, np.ravel([1 - part, part] * np.asarray(odds)), 2 * size + 2)
        wins, losses = shares[size + 1 : -1], shares[size - 1 :: -1]
        wins, losses = np.array([wins, losses]) / (wins.sum() + losses.sum())

        # By what each seat needs. A row follows from the rows before it and from itself.
        gaps = np.subtract.outer(np.arange(size), np.arange(size))
        after_losses = np.linalg.inv(np.eye(size) - np.where(gaps > 0, losses[abs(gaps) - 1], 0))
        table = np.zeros((size + 2, size + 2))
        table[0] = 1
        for needed in range(1, size + 1):
            after_win = wins[: needed - 1] @ table[needed - 1 : 0 : -1, 1:-1]
            table[needed, 1:-1] = after_losses @ (after_win + wins[needed - 1 :].sum())
        self._table = table.astype(np.float32)

    def chance(self, needed: ArrayLike, other_needs: ArrayLike) -> NDArray[np.float64]:
        """From the points that seat 0 and seat 1 each still need."""
        rows, columns = np.maximum(needed, 0) / self._unit, np.maximum(other_needs, 0) / self._unit
        row, column, table = rows.astype(int), columns.astype(int), self._table
        down, across = rows - row, columns - column
        upper = table[row, column] * (1 - across) + table[row, column + 1] * across
        lower = table[row + 1, column] * (1 - across) + table[row + 1, column + 1] * across
        found: NDArray[np.float64] = upper * (1 - down) + lower * down
        return found
