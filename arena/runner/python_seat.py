"""A Python bot in this process, playing a seat straight over gRPC."""

import time
from collections.abc import Callable
from math import inf

from arena.runner.lines import final_events
from arena.runner.seat import Invitation, SeatStream
from arena.sdk.hosting import BotCrashed, SeatedBot
from arena.sdk.loading import BotMaker, game_seed
from arena.sdk.pacing import Pacer
from referee import wire
from referee.packing import pack_answer
from referee.v1 import game_pb2
from referee.v1 import referee_pb2 as pb


class PythonSeat:
    """`overdue_at` is when, by time.monotonic, the decisions in hand have no clock left.

    `hear_clock` is told the longest that one decision may take, before the first is asked for.
    """

    def __init__(
        self,
        maker: BotMaker,
        report_fault: Callable[[str], None],
        hear_clock: Callable[[float], None] = lambda _: None,
    ) -> None:
        self.overdue_at = inf
        self.longest_decision = inf
        self._maker, self._report_fault, self._hear_clock = maker, report_fault, hear_clock

    def play(self, invitation: Invitation) -> None:
        pacer = Pacer(invitation.most_tables)
        stream = SeatStream(invitation, pacer.tables, self._report_fault)
        games: dict[int, SeatedBot] = {}
        rules, move_time = None, 0.0
        for frame in stream.frames():
            for start in frame.starts:
                if rules is None:  # a match has one set of terms
                    rules, move_time = wire.decode_rules(start.rules), start.clock.move_time
                    self.longest_decision = move_time + start.clock.bank
                    self._hear_clock(self.longest_decision)
                seed = game_seed(start.commitment, start.nonce, start.seat)
                games[start.table] = SeatedBot(self._maker, rules, start.seat, seed)
            if requests := frame.requests[:]:
                began = time.monotonic()
                self.overdue_at = began + move_time + max([r.time_left for r in requests])
                reply = self._answer(games, requests)
                took = time.monotonic() - began
                if pacer.paced(len(requests), took, move_time, requests[0].time_charged):
                    reply.tables = pacer.tables
                stream.send(reply)
            for end in frame.ends:
                self.overdue_at = time.monotonic() + self.longest_decision
                try:
                    games.pop(end.table).finish(final_events(end))
                except BotCrashed as crash:
                    self._report_fault(crash.traceback)
            self.overdue_at = inf

    def _answer(self, games: dict[int, SeatedBot], requests: list[pb.Request]) -> pb.BotFrame:
        reply, packed = pb.BotFrame(), []
        showdowns = self._maker.observes  # a view has none, and they are slow to read
        for request in requests:
            table = request.table
            try:
                move, melds = games[table].answer(
                    wire.decode_events(request.events, showdowns),
                    wire.PHASES[request.phase],
                    request.hand,
                    request.upcard,
                    request.stock_size,
                    request.legal_discards,
                    request.legal_knocks,
                    request.time_left,
                )
            except BotCrashed as crash:
                self._report_fault(crash.traceback)
                reply.forfeits.add(table=table, ending=game_pb2.ENDING_CRASH, reason=crash.reason)
                continue
            if melds is None:
                packed.append(pack_answer(table, request.id, move))
            else:
                action, card = wire.ACTION_AND_CARD[move]
                named = pb.Melds(melds=melds)
                reply.answers.add(table=table, id=request.id, action=action, card=card, melds=named)
        reply.MergeFromString(b"".join(packed))
        return reply
