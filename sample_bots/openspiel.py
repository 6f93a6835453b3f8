"""OpenSpiel's simple Gin Rummy bot. It needs `pip install 'gin-arena[openspiel]'`."""

from typing import Any

from arena.adapters.openspiel import OpenSpielBot, pyspiel


class OpenSpielSimple(OpenSpielBot):
    def make_player(self, game: Any, player_id: int) -> Any:
        return pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), player_id)
