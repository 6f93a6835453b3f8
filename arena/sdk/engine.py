"""The referee's own rules engine, for search and training.

It trades comfort for speed: a card is its id, a set of cards is a mask (`CardSet.mask`), and a move
is a number. `View.of(hand)` and `decide(bot, view)` connect it to bots. `ids_in` lists a mask as
ids, and `cards_in` as the `Card` objects that a bot's hooks return.
"""

from arena.sdk.bot import decide
from referee.gin.cards import cards_in, ids_in
from referee.gin.deal import commitment, shuffled_deck
from referee.gin.game import Game, Result
from referee.gin.hand import Hand
from referee.gin.melding import (
    best_discards,
    best_layoffs,
    best_melds,
    is_meld,
    knocking_discards,
    least_deadwood,
    makes_meld,
    meldable,
    value,
)
from referee.gin.moves import KNOCK, MOVE_NAMES, PASS, STOCK, TAKE, IllegalMove, parse_move
from referee.gin.scores import Sheet
from referee.gin.showdown import Showdown

__all__ = [
    "KNOCK",
    "MOVE_NAMES",
    "PASS",
    "STOCK",
    "TAKE",
    "Game",
    "Hand",
    "IllegalMove",
    "Result",
    "Sheet",
    "Showdown",
    "best_discards",
    "best_layoffs",
    "best_melds",
    "cards_in",
    "commitment",
    "decide",
    "ids_in",
    "is_meld",
    "knocking_discards",
    "least_deadwood",
    "makes_meld",
    "meldable",
    "parse_move",
    "shuffled_deck",
    "value",
]
