"""Asking a bot for its move in each of some positions, which it did not play its own way into."""

import threading
from collections.abc import Generator, Sequence

from arena.competitions.positions import Position
from arena.competitions.similarity import NO_MOVE
from arena.seating.stepped_bot import SteppedBot
from arena.seating.table_loop import dealt_table
from referee.clock import Clock
from referee.gin.events import Ending
from referee.gin.rules import Rules
from referee.table import Table


def moves_in(
    positions: Sequence[Position], bot: SteppedBot, seconds: float
) -> Generator[int, None, None]:
    """It stops early if the bot's process ends or the time is up, and then closes the bot.

    Each position is a game of its own with a fixed seed, so a bot that takes its chance from the
    game's generator always answers alike. The bot hears the game from its beginning, as it does
    after a restart. Raises BotFailed if the bot cannot be started.
    """
    timer = threading.Timer(seconds, bot.interrupt)
    timer.daemon = True
    try:
        bot.start()
        timer.start()
        for number, position in enumerate(positions, 1):
            table = table_at(position, number)
            seat = table.game.hand.turn
            bot.sit(table, seat, Rules(), Clock())
            reply = bot.ask(table)
            if not bot.is_running:
                return
            table.forfeit(1 - seat, Ending.CRASH, "left the game")
            bot.leave(table, seat)
            yield NO_MOVE if reply.fault else reply.move
    finally:
        timer.cancel()
        bot.close()


def table_at(position: Position, table_id: int = 1) -> Table:
    table = dealt_table(table_id, 0, position.secret, Rules(), Clock())
    for move in position.moves:
        table.game.play(move)
    return table
