"""A bot that plays from the numbers that it was trained on."""

from collections.abc import Sequence
from operator import index
from typing import Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.sdk import DECK, Card, View
from arena.sdk.batching import BatchingBot
from arena.sdk.engine import KNOCK, MOVE_NAMES, TAKE, IllegalMove
from arena.training.encoding import MOVE_COUNT, encode


class PolicyBot(BatchingBot):
    """Extend this class to enter a trained policy, which reads observations and returns moves.

    Load the weights in `setup`, and override either `choose` or `choose_batch`.
    """

    __prepared: tuple[View, int, NDArray[np.bool_]] | None = None

    def choose(self, observation: NDArray[np.float32], mask: NDArray[np.bool_]) -> SupportsIndex:
        """Return the number of a move that `mask` allows. `encode` makes both arguments."""
        return _one_for_each_row(self.choose_batch(observation[None], mask[None]), 1)[0]

    def choose_batch(
        self, observations: NDArray[np.float32], masks: NDArray[np.bool_]
    ) -> ArrayLike:
        """Return the number of one move for each row, as an array or a list.

        There is a row for each game that is waiting for this bot. `self` is the bot of just one of
        those games, so keep no notes about a game here.
        """
        raise NotImplementedError(f"{type(self).__name__} has no choose or choose_batch method")

    def take_upcard(self, view: View) -> bool:
        """Ask the policy whether to take the upcard. You need not override this."""
        return self.__move(view) == TAKE

    def discard(self, view: View) -> Card:
        """Ask the policy for its move, and return the card that the move discards."""
        move = self.__move(view)
        self.__knocks = move >= KNOCK
        return DECK[move % KNOCK]

    def knock(self, view: View, discard: Card) -> bool:
        """Return whether the move that the policy has just chosen was a knock."""
        return self.__knocks

    @classmethod
    def _wants_batches(cls) -> bool:
        """A subclass that overrides `choose` is not bypassed by its parent's `choose_batch`."""
        last = next(c for c in cls.__mro__ if vars(c).keys() & {"choose", "choose_batch"})
        return last is not PolicyBot and "choose_batch" in vars(last)

    def _prepare_moves(self, waiting: Sequence[tuple[Self, View]]) -> None:
        observations, masks = zip(*[encode(view) for _, view in waiting], strict=True)
        chosen = self.choose_batch(np.array(observations), np.array(masks))
        moves = _one_for_each_row(chosen, len(waiting))
        for (bot, view), move, mask in zip(waiting, moves, masks, strict=True):
            bot.__prepared = view, move, mask

    def __move(self, view: View) -> int:
        if self.__prepared and self.__prepared[0] is view:
            _, move, mask = self.__prepared
        else:
            observation, mask = encode(view)
            move = _move_number(self.choose(observation, mask.copy()))
        if not 0 <= move < MOVE_COUNT:
            raise IllegalMove(f"chose {move}, but moves are numbered 0 to {MOVE_COUNT - 1}")
        if not mask[move]:
            raise IllegalMove(f"chose {move} ({MOVE_NAMES[move]}), which the mask does not allow")
        return move


def _move_number(chosen: SupportsIndex) -> int:
    if isinstance(chosen, bool | np.bool_) or not hasattr(chosen, "__index__"):
        raise TypeError(f"choose returned {chosen!r:.60}; it must return the number of a move")
    return index(chosen)


def _one_for_each_row(chosen: ArrayLike, rows: int) -> list[int]:
    moves = np.asarray(chosen)
    if moves.shape != (rows,) or moves.dtype.kind not in "iu":
        got = "None" if chosen is None else f"{moves.dtype} values of shape {moves.shape}"
        raise TypeError(
            f"choose_batch returned {got}; it must return one whole number for each row, "
            f"which is shape ({rows},) here, as scores.argmax(axis=1) does"
        )
    return list(moves.tolist())
