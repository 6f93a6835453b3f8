"""Plays the moves that `arena.champion` values most, and asks about all its games at once."""

from collections.abc import Sequence
from typing import Self

from arena.champion import Memory, best_moves
from arena.sdk import DECK, Card, Event, View
from arena.sdk.batching import BatchingBot
from arena.sdk.engine import KNOCK, TAKE

# An arena tells a house bot's versions apart by its files, so this names the weights it plays by.
WEIGHTS = "b87e4ec1ba10"


class Champion(BatchingBot):
    def __init__(self) -> None:
        self.memory = Memory()
        self.events: list[Event] = []
        self.decided: tuple[View, int] | None = None

    def observe(self, event: Event) -> None:
        if event.kind == "deal":
            self.events = []
        self.events.append(event)
        if event.kind == "showdown":
            self.memory = self.memory.after(self.events)

    def take_upcard(self, view: View) -> bool:
        return self.best_move(view) == TAKE

    def discard(self, view: View) -> Card:
        return DECK[self.best_move(view) % KNOCK]

    def knock(self, view: View, discard: Card) -> bool:
        return self.best_move(view) == KNOCK + discard.id

    def best_move(self, view: View) -> int:
        if not self.decided or self.decided[0] is not view:
            self.decided = view, int(best_moves([view], [self.memory])[0])
        return self.decided[1]

    @classmethod
    def _wants_batches(cls) -> bool:
        return True

    def _prepare_moves(self, waiting: Sequence[tuple[Self, View]]) -> None:
        moves = best_moves([view for _, view in waiting], [bot.memory for bot, _ in waiting])
        for (bot, view), move in zip(waiting, moves.tolist(), strict=True):
            bot.decided = view, move
