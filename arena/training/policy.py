"""A bot that plays from the numbers that it was trained on."""

from operator import index
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.sdk import DECK, Bot, Card, View
from arena.sdk.engine import KNOCK, MOVE_NAMES, TAKE, IllegalMove
from arena.training.encoding import MOVE_COUNT, encode


class PolicyBot(Bot):
    """Override `choose`, and load the weights in `setup`."""

    def choose(self, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> SupportsIndex:
        """The number of a move that `mask` allows. The arguments are those of `encode(view)`."""
        raise NotImplementedError(f"{type(self).__name__} has no choose method")

    def take_upcard(self, view: View) -> bool:
        return self.__move(view) == TAKE

    def discard(self, view: View) -> Card:
        move = self.__move(view)
        self.__knocks = move >= KNOCK
        return DECK[move % KNOCK]

    def knock(self, view: View, discard: Card) -> bool:
        return self.__knocks

    def __move(self, view: View) -> int:
        observation, mask = encode(view)
        move = index(self.choose(observation, mask.copy()))
        if not 0 <= move < MOVE_COUNT:
            raise IllegalMove(f"chose {move}, but moves are numbered 0 to {MOVE_COUNT - 1}")
        if not mask[move]:
            raise IllegalMove(f"chose {move} ({MOVE_NAMES[move]}), which the mask does not allow")
        return move
