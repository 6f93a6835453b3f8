"""How a worker calls the functions of arena.server.desk: with its own store, or through the API."""

import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Protocol, TypeVar

import grpc

from arena.address import Address
from arena.client.repeats import was_answered
from arena.client.trust import endpoint_of
from arena.errors import ArenaError, Forbidden, Unauthenticated, Unavailable, sent_as
from arena.server.access.calls import ANSWERS
from arena.server.access.workers import PROCESS_HEADER, RELEASE_HEADER, Worker, release
from arena.server.store import Store
from arena.server.store.connection import explained
from arena.v1.desk_pb2_grpc import DeskStub

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Duty = Callable[[Store, Worker, Request], Reply]

_PATIENCE_SECONDS = 30
# Hundreds of matches can begin or end together. Their calls wait here, where they hold up neither
# the API nor those that keep this worker and its leases alive.
_CALLS_AT_ONCE = 2
_URGENT = "Beat", "Renew", "TakePrompts", "Leave"


class Desk(Protocol):
    def ask(self, duty: Duty[Request, Reply], request: Request) -> Reply:
        """Raises Unavailable if it may work later. It is safe from any thread."""


class OwnDesk:
    def __init__(self, store: Store, part_id: str) -> None:
        self._store, self._worker = store, Worker(part_id)

    def ask(self, duty: Duty[Request, Reply], request: Request) -> Reply:
        with explained():
            return duty(self._store, self._worker, request)


class InvitedDesk:
    """Once the arena has turned the worker away, `refusal` says why."""

    def __init__(self, invite: Address, process: str) -> None:
        self.endpoint, self.token = endpoint_of(invite), invite.token
        self.refusal: ArenaError | None = None
        self._stub = DeskStub(self.endpoint.channel())
        self._queue = threading.Semaphore(_CALLS_AT_ONCE)
        self._metadata = (
            ("authorization", f"Bearer {invite.token}"),
            (RELEASE_HEADER, release()),
            (PROCESS_HEADER, process),
        )

    def ask(self, duty: Duty[Request, Reply], request: Request) -> Reply:
        if self.refusal:  # or hundreds of matches would run into the limit on wrong tokens
            raise Unavailable(str(self.refusal))
        name = next(answer.call for answer in ANSWERS if answer.function is duty).partition(".")[2]
        call = getattr(self._stub, name)
        try:
            with nullcontext() if name in _URGENT else self._queue:
                reply: Reply = call(request, timeout=_PATIENCE_SECONDS, metadata=self._metadata)
        except grpc.RpcError as error:
            raise self._explain(error) from None
        return reply

    def _explain(self, error: grpc.RpcError) -> ArenaError:
        code, address = error.code(), self.endpoint.address
        if was_answered(error):
            problem = sent_as(code.name)(error.details())
        elif code is grpc.StatusCode.UNIMPLEMENTED:
            problem = Forbidden(
                f"This worker cannot join, because it has gin-arena {release()}, and what listens "
                f"at {address} is an older arena or is not an arena's API."
            )
        elif code in (grpc.StatusCode.UNKNOWN, grpc.StatusCode.RESOURCE_EXHAUSTED):
            problem = ArenaError("The arena failed at a worker's request. Its log says why.")
        else:
            problem = Unavailable(f"The arena at {address} cannot be reached. Nothing is lost.")
        if isinstance(problem, Unauthenticated | Forbidden):
            self.refusal = problem
            return Unavailable(str(problem))  # which no bot is blamed for
        return problem
