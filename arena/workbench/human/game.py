"""One game between the person and the bot, at the referee's own table."""

from arena.replays.format import MatchFacts, Replay, expand
from arena.sdk.view import View
from arena.seating.stepped_bot import SteppedBot, make_move
from arena.workbench.human import prompts
from arena.workbench.human.exchange import Exchange
from arena.workbench.human.page_state import RESIGN, PageState, game_over, page_state
from referee.gin.deal import NONCE_SIZE
from referee.gin.events import Ending, GameEnded
from referee.gin.moves import parse_move
from referee.seats import seat_of
from referee.table import Table
from referee.v1.referee_pb2 import Fixture


class HumanGame:
    """The person is the match's player 0."""

    def __init__(self, facts: MatchFacts, fixture: Fixture) -> None:
        self._facts, self._seat = facts, seat_of(0, fixture.number)
        self._table = Table(1, fixture.number, fixture.secret, facts.clock)
        self._table.nonces = [bytes(NONCE_SIZE)] * 2
        self._table.deal(facts.rules)
        self._game = self._table.game
        self._hands_shown = 1  # the engine deals the next hand before the showdown has been read
        self._has_moved = False

    def play(self, bot: SteppedBot, exchange: Exchange) -> None:
        table, game, seat = self._table, self._game, self._seat
        bot.sit(table, 1 - seat, game.rules, self._facts.clock)
        while game.result is None:
            at_showdown = self._hands_shown < len(game.hands)
            if game.hand.turn != seat and not at_showdown:
                self._let_bot_move(bot, exchange)
                continue
            action = exchange.ask(self._state(None if at_showdown else View.of(game.hand)))
            if action == RESIGN:
                self._resign()
            elif at_showdown:
                self._hands_shown += 1
            else:
                self._has_moved = True
                make_move(table, parse_move(action), None, seconds=0)
        bot.leave(table, 1 - seat)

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

    def _let_bot_move(self, bot: SteppedBot, exchange: Exchange) -> None:
        exchange.on_resign = bot.interrupt  # it may be stuck
        exchange.show(self._state())
        reply = bot.ask(self._table)
        exchange.on_resign = None
        if exchange.has_resigned:
            self._resign()
        elif reply.fault:
            self._table.forfeit(1 - self._seat, reply.ending, reply.fault)
        else:
            make_move(self._table, reply.move, reply.melds, reply.seconds)

    def _resign(self) -> None:
        self._table.forfeit(self._seat, Ending.LEFT, "resigned")

    def _state(self, view: View | None = None) -> PageState:
        heard = [hand.events[self._seat] for hand in self._game.hands[: self._hands_shown]]
        return page_state(self._table.number + 1, self._game.rules, heard, view)
