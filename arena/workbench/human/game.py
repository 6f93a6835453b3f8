"""One game between the person and the bot, at the referee's own table."""

from functools import partial

from arena.replays.format import MatchFacts, Replay, expand
from arena.sdk.view import View
from arena.seating.stepped_bot import SteppedBot
from arena.seating.table_loop import Reply, dealt_table, play_table
from arena.workbench.human import prompts
from arena.workbench.human.exchange import Exchange
from arena.workbench.human.page_state import RESIGN, PageState, game_over, page_state
from referee.gin.events import Ending, GameEnded
from referee.gin.moves import parse_move
from referee.seats import seat_of
from referee.v1.referee_pb2 import Fixture


class HumanGame:
    """The person is the match's player 0."""

    def __init__(self, facts: MatchFacts, fixture: Fixture) -> None:
        self._facts, self._seat = facts, seat_of(0, fixture.number)
        self._table = dealt_table(1, fixture.number, fixture.secret, facts.rules, facts.clock)
        self._game = self._table.game
        self._hands_shown = 1  # the engine deals the next hand before the showdown has been read
        self._has_moved = False

    def play(self, bot: SteppedBot, exchange: Exchange) -> None:
        bot.sit(self._table, 1 - self._seat, self._game.rules, self._facts.clock)
        play_table(self._table, partial(self._reply_of, bot, exchange))
        bot.leave(self._table, 1 - self._seat)

    def abandon(self) -> bool:
        """Resign if the game is still in play. Say whether there is anything of it to keep."""
        if self._game.result is None and self._has_moved:
            self._table.forfeit(self._seat, Ending.LEFT, "stopped playing")
        return self._game.result is not None

    def replay(self) -> Replay:
        return expand(self._facts, self._table.record())

    def last_state(self, *remarks: str) -> PageState:
        assert self._game.result
        (ending, winner, scores), seat = self._game.result, self._seat
        won = None if winner is None else winner == seat
        end = GameEnded(ending, won, (scores[seat], scores[1 - seat]))
        result = prompts.for_ending(end, self._table.record().reason)
        result.sentences.extend(remarks)
        return game_over(self._state(), result, f"analysis/{self._table.number + 1}#seat={seat}")

    def _reply_of(self, bot: SteppedBot, exchange: Exchange, seat: int) -> Reply:
        resignation = Reply(0.0, fault="resigned", ending=Ending.LEFT, loser=self._seat)
        if self._hands_shown < len(self._game.hands):
            if exchange.ask(self._state()) == RESIGN:
                return resignation
            self._hands_shown += 1
        if seat == self._seat:
            action = exchange.ask(self._state(View.of(self._game.hand)))
            if action == RESIGN:
                return resignation
            self._has_moved = True
            return Reply(0.0, parse_move(action))
        exchange.on_resign = bot.interrupt  # it may be stuck
        exchange.show(self._state())
        reply = bot.ask(self._table)
        exchange.on_resign = None
        return resignation if exchange.has_resigned else reply

    def _state(self, view: View | None = None) -> PageState:
        heard = [hand.events[self._seat] for hand in self._game.hands[: self._hands_shown]]
        return page_state(self._table.number + 1, self._game.rules, heard, view)
