"""This package has everything that a Python bot needs, and uses only the standard library."""

from arena.sdk.arithmetic import deadwood, layoffs, melds
from arena.sdk.bot import Bot
from arena.sdk.view import View
from referee.gin.cards import DECK, Card, CardSet
from referee.gin.events import Dealt, Ending, Event, GameEnded, HandEnded, Moved
from referee.gin.hand import Phase
from referee.gin.rules import Rules
from referee.gin.showdown import Outcome, Spread

__all__ = [
    "DECK",
    "Bot",
    "Card",
    "CardSet",
    "Dealt",
    "Ending",
    "Event",
    "GameEnded",
    "HandEnded",
    "Moved",
    "Outcome",
    "Phase",
    "Rules",
    "Spread",
    "View",
    "deadwood",
    "layoffs",
    "melds",
]
