"""The optimiser behind `tune`. It proposes values and hears their scores, and plays no games.

It is CMA-ES with categorical variables (Hamano and others, 2025). Each round draws candidates from
a distribution, and moves that towards the better half of them.
"""

from collections.abc import Sequence
from hashlib import sha256
from math import ceil

import numpy as np
from cmaes import CatCMAwM

from arena.workbench.tuning.search_space import Choices, Range, Space, Values

_FIRST_SPREAD = 0.25  # as a share of each range
_MARGIN = 0.25  # the search begins this far inside a range, so that it sees both sides
_SETTLED = 0.5  # the share of the rounds, counted from the last, that the winner is averaged over


class Search:
    """The same `seed` and scores give the same candidates, which is how a run is resumed."""

    def __init__(self, space: Space, start: Values, candidates: int, seed: str) -> None:
        self._names = list(space)
        self._ranges = {name: each for name, each in space.items() if isinstance(each, Range)}
        self._choices = {name: each for name, each in space.items() if isinstance(each, Choices)}
        first = [
            0.5 if isinstance(value := start[name], str) else each.position(value)
            for name, each in self._ranges.items()
        ]
        self._optimiser = CatCMAwM(
            x_space=[(0, 1)] * len(first) or None,
            c_space=[len(each.options) for each in self._choices.values()] or None,
            population_size=candidates,
            mean=np.clip(first, _MARGIN, 1 - _MARGIN),
            sigma=_FIRST_SPREAD,
            cov=np.eye(len(first)),
            seed=int.from_bytes(sha256(seed.encode()).digest()[:4]),
        )
        self._asked: list[CatCMAwM.Solution] = []
        self._leaders: list[list[CatCMAwM.Solution]] = []

    def ask(self) -> list[Values]:
        self._asked = [self._optimiser.ask() for _ in range(self._optimiser.population_size)]
        return [self._mean_of([solution]) for solution in self._asked]

    def tell(self, scores: Sequence[float]) -> None:
        """Higher is better. Only their order counts, so each round may have deals of its own."""
        ranked = [self._asked[place] for place in np.argsort(np.negative(scores), kind="stable")]
        # It gets ranks, because it divides by the spread of the scores, which may be nothing.
        self._optimiser.tell([(solution, float(rank)) for rank, solution in enumerate(ranked)])
        self._leaders.append(ranked[: len(ranked) // 3])

    def winner(self) -> Values:
        """The mean of the late rounds' leaders. The one best score would be mostly luck."""
        late = self._leaders[-ceil(_SETTLED * len(self._leaders)) :]
        return self._mean_of([solution for leaders in late for solution in leaders])

    def _mean_of(self, solutions: Sequence[CatCMAwM.Solution]) -> Values:
        """Of choices, it takes the commonest."""
        values: Values = {}
        for place, (name, each) in enumerate(self._ranges.items()):
            values[name] = each.at(float(np.mean([solution.x[place] for solution in solutions])))
        for place, (name, choices) in enumerate(self._choices.items()):
            votes = np.sum([solution.c[place] for solution in solutions], axis=0)
            values[name] = choices.options[votes.argmax()]
        return {name: values[name] for name in self._names}
