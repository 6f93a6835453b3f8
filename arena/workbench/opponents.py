"""`load_bot`: any Python bot as an opponent in a training loop."""

import weakref
from contextlib import ExitStack

from arena.training.opponent import Opponent
from arena.workbench.entrants import BotLike, named_bots, with_parameters


def load_bot(bot: BotLike, /, **parameters: object) -> Opponent:
    """Load a Python bot into this process, and return it as an opponent for a `SeededGame`.

    The keyword arguments set the bot's parameters, and its `setup` runs before this returns.

    >>> from arena.training import SeededGame
    >>> opponent, game = load_bot("heuristic", danger=1.5), SeededGame(seed=1)
    >>> while not game.result:
    ...     showdown = opponent.step(game)
    """
    with ExitStack() as stack:
        (entrant,) = stack.enter_context(named_bots([with_parameters(bot, **parameters)])).values()
        opponent = Opponent(entrant.load())
        weakref.finalize(opponent, stack.pop_all().close)  # a zip is unpacked for as long
    return opponent
