"""A Python bot in this process, playing a seat straight over gRPC."""

import time
from collections.abc import Callable
from math import inf

from arena.runner.lines import final_events
from arena.runner.seat import Invitation, SeatStream
from arena.sdk.hosting import BotCrashed, Pacer, SeatedBot
from arena.sdk.loading import BotMaker, game_seed
from referee import wire
from referee.v1 import game_pb2
from referee.v1 import referee_pb2 as pb


class PythonSeat:
    """`overdue_at` is when, by time.monotonic, the decisions in hand have no clock left."""

    def __init__(self, maker: BotMaker, report_fault: Callable[[str], None]) -> None:
        self.overdue_at = inf
        self.longest_decision = inf
        self._maker = maker
        self._report_fault = report_fault

    def play(self, invitation: Invitation) -> None:
        pacer = Pacer(invitation.most_tables)
        stream = SeatStream(invitation, pacer.tables, self._report_fault)
        games: dict[int, SeatedBot] = {}
        move_time = 0.0
        for frame in stream.frames():
            for start in frame.starts:
                move_time = start.clock.move_seconds
                self.longest_decision = move_time + start.clock.bank_seconds
                seed = game_seed(start.commitment, start.nonce, start.seat)
                rules = wire.decode_rules(start.rules)
                games[start.table] = SeatedBot(self._maker, rules, start.seat, seed)
            if requests := frame.requests[:]:
                began = time.monotonic()
                self.overdue_at = began + move_time + max([r.time_left for r in requests])
                reply = self._answer(games, requests)
                if pacer.paced(len(requests), time.monotonic() - began, move_time):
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
        reply = pb.BotFrame()
        add = reply.answers.add
        for request in requests:
            table = request.table
            try:
                move, melds = games[table].answer(
                    wire.decode_events(request.events),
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
            action, card = wire.ACTION_AND_CARD[move]
            answer = add(table=table, id=request.id, action=action, card=card)
            if melds is not None:
                answer.melds.CopyFrom(pb.Melds(melds=melds))
        return reply
