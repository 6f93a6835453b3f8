"""Trying the addresses that a part depends on, so that the status tells of a wrong one in time."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from urllib.parse import unquote

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from arena.address import Address, is_loopback
from arena.endpoint import Endpoint
from arena.enums import PartKind
from arena.server.store import Store
from arena.server.store.periodic import repeating
from arena.server.workers.fetched_files import endpoint_of_part
from arena.v1.storage_pb2 import LivePart

_PAUSE_SECONDS = 4
_ANSWER_SECONDS = 5
_FAILURES_IN_A_ROW = 3  # a part that has died is listed for less time than these take
_DIALLED: dict[str, str] = {PartKind.API: "API", PartKind.REFEREE: "referee"}


class Reach:
    """`wanted` gives each endpoint, and what to say if it does not answer."""

    def __init__(self, wanted: Callable[[], Mapping[Endpoint, str]]) -> None:
        self._wanted = wanted
        self._failures = Counter[Endpoint]()
        self.problems: list[str] = []

    def trying(self) -> AbstractContextManager[None]:
        return repeating(_PAUSE_SECONDS, self.check)

    def added_to(self, describe: Callable[[], LivePart]) -> Callable[[], LivePart]:
        def with_problems() -> LivePart:
            live = describe()
            live.unreachable[:] = self.problems
            return live

        return with_problems

    def check(self) -> None:
        wanted = self._wanted()
        self._failures = Counter({e: self._failures[e] + 1 for e in wanted if not _answers(e)})
        self.problems = [wanted[e] for e, n in self._failures.items() if n >= _FAILURES_IN_A_ROW]


def needed_by_a_worker(store: Store) -> dict[Endpoint, str]:
    """For one of the arena's own. An invited worker needs only the address in its invite."""
    return {
        endpoint_of_part(live): (
            f"the {called} cannot be reached at {live.address}. Open that port, or set "
            f"ARENA_{called.upper()}_ADDRESS for that {called} to an address that workers can use."
        )
        for live in store.live.parts()
        if (called := _DIALLED.get(live.part.kind))
    }


class PublicAddress:
    """Many routers do not let a machine reach its own, so any call from outside ends the doubt."""

    def __init__(self, address: Address, api: LivePart) -> None:
        self._endpoint = replace(endpoint_of_part(api), address=address.target)
        self._is_in_doubt = not address.is_loopback  # which, in a container, is another machine's

    def note_call(self, peer: str) -> None:
        """`peer` is in gRPC's form, as in ipv4:10.0.0.7:41234."""
        if self._is_in_doubt:
            self._is_in_doubt = is_loopback(unquote(peer).partition(":")[2].rpartition(":")[0])

    def wanted(self) -> dict[Endpoint, str]:
        problem = (
            f"the arena cannot be reached at {self._endpoint.address}, the address in its invites. "
            "Check ARENA_PUBLIC_ADDRESS or --public-address, and that the port is open. If only "
            "your router is the cause, this goes when another machine logs in."
        )
        return {self._endpoint: problem} if self._is_in_doubt else {}


def _answers(endpoint: Endpoint) -> bool:
    with endpoint.channel() as channel:
        try:
            HealthStub(channel).Check(HealthCheckRequest(), timeout=_ANSWER_SECONDS)
        except grpc.RpcError:
            return False
    return True
