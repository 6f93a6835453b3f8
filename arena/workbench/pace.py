"""Tuning has no clock, so this tells the user which values make their bot slow."""

import time
from collections.abc import Mapping

from arena.terminal import remark
from arena.workbench.search_space import described
from referee.v1.game_pb2 import GameRecord

_LONG_HOURS = 4
_STALLED_SECONDS = 5
_ADVICE = "If those values make the bot slow, narrow the ranges to leave them out."


class Pace:
    def __init__(self, games: int) -> None:
        self._games, self._has_warned = games, False
        self._last_game = time.monotonic()

    def note_game(self, values: Mapping[str, object], game: GameRecord) -> None:
        self._last_game = time.monotonic()
        seconds = sum(sum(hand.times) for hand in game.hands) / 1000
        hours = seconds * self._games / 3600
        if hours > _LONG_HOURS and not self._has_warned:
            self._has_warned = True
            remark(
                f"With {described(values)}, a game took {seconds:.2f} s. At that pace, "
                f"{self._games} games would take {hours:.0f} hours on one core. {_ADVICE}"
            )

    def note_stop(self, values: Mapping[str, object]) -> None:
        if (seconds := time.monotonic() - self._last_game) > _STALLED_SECONDS:
            remark(f"With {described(values)}, no game had finished for {seconds:.0f} s. {_ADVICE}")
