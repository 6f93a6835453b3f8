"""The class that a bot extends, and how its hooks become one move."""

from collections.abc import Iterable
from random import Random

from arena.sdk.view import View
from referee.gin.cards import Card, mask_of
from referee.gin.events import Event
from referee.gin.hand import Phase
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE


class Bot:
    """Extend this class to write a bot.

    You must override `take_upcard` and `discard`, and the other methods are optional. Each game
    gets an instance of its own. A method that raises an exception or chooses an illegal move
    forfeits that game.

    A class attribute that is a number, a text, a truth value or a path is a parameter, which can be
    set from the command line, as in `mine.py:depth=3`.
    """

    random: Random
    """Each game has this random generator of its own.

    Take all your random numbers from it, so that a recorded game can be played again with the same
    moves.
    """

    def setup(self) -> None:
        """Do slow preparation here, such as loading weights.

        It runs once in each process, before any game and off the clock. Every game sees what it
        sets or changes on `self`, so treat that as read-only while playing.
        """

    def take_upcard(self, view: View) -> bool:
        """Return True to take `view.upcard`, or False to draw from the stock.

        When the first upcard of a hand is on offer, False passes instead of drawing.
        """
        raise NotImplementedError(f"{type(self).__name__} has no take_upcard method")

    def discard(self, view: View) -> Card:
        """Return the card to discard, which must be one of `view.legal_discards`."""
        raise NotImplementedError(f"{type(self).__name__} has no discard method")

    def knock(self, view: View, discard: Card) -> bool:
        """Return True to knock with this discard, or False to play on.

        It is called only when the discard allows a knock, and `view.hand` still holds that card.
        Going gin is a knock too. By default a bot knocks whenever it can.
        """
        return True

    def spread(self, view: View, discard: Card) -> Iterable[Iterable[Card]] | None:
        """Return the melds to show, after the bot has chosen to knock with this discard.

        By default it returns None, and the referee shows the melds with the least deadwood.
        """
        return None

    def observe(self, event: Event) -> None:
        """Take note of one event: a deal, a move, the end of a hand or the end of the game.

        It is called for every event of the game, in order, before the bot's next decision.
        """


def decide(bot: Bot, view: View) -> tuple[int, list[int] | None]:
    """Ask a bot for its move, and return the move's number and the melds that it shows, if any.

    The pair is what `Hand.play` takes. This does not call `setup` or `observe`, or give the bot its
    `random`. To play a bot with all of those, use `arena.workbench.load_bot`.
    """
    phase = view.phase
    if phase is not _DISCARD:
        take = _yes_or_no("take_upcard", bot.take_upcard(view))
        return TAKE if take else STOCK if phase is _DRAW else PASS, None
    card = bot.discard(view)
    if type(card) is not Card:
        raise TypeError(f"discard returned {card!r:.60}; it must return a Card")
    if not card.bit & view.legal_knocks.mask:
        return card.id, None
    if not _yes_or_no("knock", bot.knock(view, card)):
        return card.id, None
    melds = bot.spread(view, card)
    return KNOCK + card.id, None if melds is None else [mask_of(meld) for meld in melds]


def _yes_or_no(hook: str, answer: object) -> bool:
    """Python would count "no" as true. Numpy's truth values equal True and False, as 1 and 0 do."""
    try:
        if answer in (False, True):
            return bool(answer)
    except (ValueError, RuntimeError):  # an array or a tensor of several values
        pass
    raise TypeError(f"{hook} returned {answer!r:.60}; it must return True or False")


_DRAW, _DISCARD = Phase.DRAW, Phase.DISCARD
