"""Trying the addresses that a part depends on, so that the status tells of a wrong one in time."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from arena.endpoint import Endpoint
from arena.server.store.periodic import repeating

_PAUSE_SECONDS = 4
_ANSWER_SECONDS = 5
_FAILURES_IN_A_ROW = 3  # a part that has died is listed for less time than these take


class Reach:
    """`wanted` gives each endpoint, and what to say if it does not answer."""

    def __init__(self, wanted: Callable[[], Mapping[Endpoint, str]]) -> None:
        self._wanted = wanted
        self._failures = Counter[Endpoint]()
        self.problems: list[str] = []

    def trying(self) -> AbstractContextManager[None]:
        return repeating(_PAUSE_SECONDS, self.check)

    def check(self) -> None:
        wanted = self._wanted()
        self._failures = Counter({e: self._failures[e] + 1 for e in wanted if not _answers(e)})
        self.problems = [wanted[e] for e, n in self._failures.items() if n >= _FAILURES_IN_A_ROW]


def _answers(endpoint: Endpoint) -> bool:
    with endpoint.channel() as channel:
        try:
            HealthStub(channel).Check(HealthCheckRequest(), timeout=_ANSWER_SECONDS)
        except grpc.RpcError:
            return False
    return True
