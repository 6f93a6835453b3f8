"""Asking a bot about all its waiting games in one call. `PolicyBot` is built on this."""

from collections.abc import Sequence
from typing import Self

from arena.sdk.bot import Bot
from arena.sdk.view import View

_ONLY_TOGETHER = "This happened in a batch of {} games, but not when they were tried in halves."


class BatchingBot(Bot):
    """These names begin with an underscore so that no author's method can clash with them."""

    @classmethod
    def _wants_batches(cls) -> bool:
        raise NotImplementedError

    def _prepare_moves(self, waiting: Sequence[tuple[Self, View]]) -> None:
        """Leave each bot the move that its usual hooks will then give for that view."""
        raise NotImplementedError


def is_batched(bot_class: type[Bot]) -> bool:
    return issubclass(bot_class, BatchingBot) and bot_class._wants_batches()


def prepare_moves(waiting: Sequence[tuple[BatchingBot, View]]) -> list[BaseException | None]:
    """For each game, the error that forfeits it, if any.

    A batch that raises is tried again in halves, to find the games that it raises for. If there
    are none, its first game is lost, since raising always costs a game.
    """
    try:
        waiting[0][0]._prepare_moves(waiting)
        return [None] * len(waiting)
    except (Exception, SystemExit) as raised:
        error = raised  # tried again outside this block, or the tracebacks would be chained
    if len(waiting) == 1:
        return [error]
    half = len(waiting) // 2
    errors = prepare_moves(waiting[:half]) + prepare_moves(waiting[half:])
    if all(found is None for found in errors):
        error.add_note(_ONLY_TOGETHER.format(len(waiting)))
        errors[0] = error
    return errors
