"""One attempt at a match, from the worker's side: fixtures go out and finished games come back."""

from collections.abc import Iterator, Sequence
from itertools import islice
from queue import SimpleQueue

import grpc

from arena.endpoint import Endpoint
from arena.errors import Unavailable
from referee import wire
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import GameRecord
from referee.v1.referee_pb2_grpc import RefereeStub


class RefereeLost(Unavailable):
    """The stream broke. Games that were open count for no one."""


class Attempt:
    """Use it with `closing`. `drain`, `eject` and `close` are safe from any thread.

    The referee gives up on a bot after `patience` seconds, and names it in `absent`. A bot
    that never reached the referee is in `unseen`.
    """

    def __init__(
        self,
        referee: Endpoint,
        key: str,
        rules: Rules,
        clock: Clock,
        patience: float,
        match: str = "",
        walkover_seconds: float = 0.0,
        self_timed: Sequence[int] = (),
    ) -> None:
        self.absent: list[int] = []
        self.unseen: list[int] = []
        self._address = referee.address
        self._orders: SimpleQueue[pb.Order | None] = SimpleQueue()
        terms = pb.Open(
            rules=wire.encode_rules(rules),
            clock=wire.encode_clock(clock),
            patience_seconds=patience,
            match=match,
            walkover_seconds=walkover_seconds,
            self_timed=self_timed,
        )
        self._orders.put(pb.Order(open=terms))
        self._channel = referee.channel()
        self._reports = RefereeStub(self._channel).Run(
            iter(self._orders.get, None), metadata=(("authorization", f"Bearer {key}"),)
        )
        try:
            self.tickets = self._next_report().tickets[:]
        except RefereeLost:
            self.close()
            raise

    def play(
        self, fixtures: Iterator[pb.Fixture], most_at_once: int | None = None
    ) -> Iterator[list[GameRecord]]:
        """Yield games as they finish. Fixtures are taken only as tables come free for them."""
        unfinished, tables, exhausted = 0, 1, False
        while True:
            wanted = min(2 * tables, most_at_once or 2 * tables) - unfinished
            if wanted > 0 and not exhausted:
                more = list(islice(fixtures, wanted))
                unfinished += len(more)
                exhausted = len(more) < wanted
                self._orders.put(pb.Order(fixtures=more, last=exhausted))
            report = self._next_report()
            tables = max(report.tables, 1)
            if report.games:
                unfinished -= len(report.games)
                yield report.games[:]
            if report.HasField("closed"):
                self.absent, self.unseen = report.closed.absent[:], report.closed.unseen[:]
                return

    def drain(self) -> None:
        """Finish the open games, and start no more."""
        self._orders.put(pb.Order(drain=True))

    def eject(self, player: int) -> None:
        """The player forfeits its open games, and the attempt ends."""
        self._orders.put(pb.Order(eject=[player]))

    def close(self) -> None:
        self._channel.close()
        self._orders.put(None)

    def _next_report(self) -> pb.Report:
        try:
            return next(self._reports)
        except (grpc.RpcError, StopIteration) as error:
            why = error.details() if isinstance(error, grpc.RpcError) else "it hung up"
            lost = RefereeLost("The referee was lost.")
            lost.add_note(f"It was at {self._address}: {why}")
            raise lost from None
