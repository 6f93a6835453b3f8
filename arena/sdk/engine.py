"""This is the referee's own rules engine, for search and training.

It trades comfort for speed. A card is its id from 0 to 51, and a move is a number from 0 to 106. A
set of cards is a mask, which is an integer with the bit `1 << id` set for each card, as in
`CardSet.mask`. `View.of(hand)` and `decide(bot, view)` connect the engine to bots.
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
