"""Calls to an arena, with every failure put into one sentence."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Self, TypeVar

import grpc

from arena.address import Address
from arena.client.login import current_login
from arena.client.repeats import RequestKeys, was_answered
from arena.client.trust import endpoint_of
from arena.errors import ArenaError, Unauthenticated, Unavailable, sent_as
from arena.v1.announcements_pb2_grpc import AnnouncementsStub
from arena.v1.arena_pb2 import Chunk
from arena.v1.arena_pb2_grpc import AdminStub, ArenaStub
from arena.v1.entries_pb2_grpc import EntriesStub
from arena.v1.feedback_pb2_grpc import FeedbackStub
from arena.v1.files_pb2_grpc import FilesStub
from arena.v1.grading_pb2_grpc import GradingStub
from arena.v1.lms_pb2_grpc import LtiStub
from arena.v1.lobby_pb2_grpc import LobbyStub
from arena.v1.next_term_pb2_grpc import NextTermStub
from arena.v1.people_pb2_grpc import PeopleStub
from arena.v1.reveals_pb2_grpc import RevealsStub
from arena.v1.review_pb2_grpc import ReviewStub
from arena.v1.runtimes_pb2_grpc import RuntimesStub
from arena.v1.sign_in_pb2_grpc import SignInStub
from arena.v1.sign_ups_pb2_grpc import MembershipStub
from arena.v1.uploads_pb2_grpc import UploadsStub
from arena.v1.workers_pb2_grpc import WorkersStub

Request = TypeVar("Request")
Reply = TypeVar("Reply")

_CHUNK_BYTES = 1 << 18


def chunks_of(
    first: Chunk, file: IO[bytes], on_sent: Callable[[int], object] = lambda _: None
) -> Iterator[Chunk]:
    """`on_sent` hears how many bytes have gone."""
    yield first
    for data in iter(partial(file.read, _CHUNK_BYTES), b""):
        yield Chunk(data=data)
        on_sent(file.tell())
    yield Chunk(last=True)


class Connection:
    """As in `with Connection() as arena: arena.call(arena.public.GetBot, Name(name="mine"))`."""

    def __init__(self, address: Address | None = None) -> None:
        self.address = address = address or current_login()
        if not (address.token.isascii() and address.token.isprintable()):
            raise Unauthenticated(
                "The token has characters that no token has. Copy it again, with nothing around it."
            )
        self.endpoint = endpoint_of(address)
        self._channel = grpc.intercept_channel(
            self.endpoint.channel(carries_files=True), RequestKeys()
        )
        self._metadata = (("authorization", f"Bearer {address.token}"),) if address.token else ()
        self.public = ArenaStub(self._channel)
        self.admin = AdminStub(self._channel)
        self.announcements = AnnouncementsStub(self._channel)
        self.membership = MembershipStub(self._channel)
        self.people = PeopleStub(self._channel)
        self.grading = GradingStub(self._channel)
        self.lti = LtiStub(self._channel)
        self.reveals = RevealsStub(self._channel)
        self.review = ReviewStub(self._channel)
        self.runtimes = RuntimesStub(self._channel)
        self.sign_in = SignInStub(self._channel)
        self.entries = EntriesStub(self._channel)
        self.uploads = UploadsStub(self._channel)
        self.next_term = NextTermStub(self._channel)
        self.feedback = FeedbackStub(self._channel)
        self.files = FilesStub(self._channel)
        self.workers = WorkersStub(self._channel)
        self._lobby_channel = self.endpoint.channel()  # a bot must soon notice that it is cut off
        self.lobby = LobbyStub(self._lobby_channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()
        self._lobby_channel.close()

    def call(
        self, method: "grpc.UnaryUnaryMultiCallable[Request, Reply]", request: Request
    ) -> Reply:
        with self._explained():
            return method(request, metadata=self._metadata)

    def stream(
        self, method: "grpc.UnaryStreamMultiCallable[Request, Reply]", request: Request
    ) -> Iterator[Reply]:
        with self._explained():
            yield from method(request, metadata=self._metadata)

    def send(
        self,
        method: "grpc.StreamUnaryMultiCallable[Chunk, Reply]",
        first: Chunk,
        file: IO[bytes],
        on_sent: Callable[[int], object] = lambda _: None,
    ) -> Reply:
        with self._explained():
            return method(chunks_of(first, file, on_sent), metadata=self._metadata)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            raise self._explain(error) from None

    def _explain(self, error: grpc.RpcError) -> ArenaError:
        code, details, target = error.code(), error.details() or "", self.address.target
        if was_answered(error):
            return sent_as(code.name)(details)
        if code is grpc.StatusCode.UNIMPLEMENTED:
            return ArenaError(
                f"What listens at {target} is not an arena's API, or is an older one that lacks "
                "this command. Check the port, or install the package from the arena's start "
                "page."
            )
        if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
            return ArenaError("The request is over the limit of 1 MB. Send less at a time.")
        if code is grpc.StatusCode.UNKNOWN:
            return ArenaError(
                f"The arena at {target} failed while it handled this request. Try again, and if it "
                "fails again, ask the organiser to look in the arena's log."
            )
        advice = "is it running, and does `arena login` or ARENA_URL name it?"
        if "errors resolving" in details:
            advice = "this machine cannot find that host name. Check its spelling, and your VPN."
        elif any(sign in details.lower() for sign in ("ssl", "tls", "handshak", "certificate")):
            advice = (
                "it does not speak TLS, or its certificate is not trusted for that name (for a "
                "private authority, set GRPC_DEFAULT_SSL_ROOTS_FILE_PATH)."
            )
        elif not self.endpoint.tls and "refused" not in details:
            advice = "it may need TLS, so log in with your invite, or its start page's address."
        return Unavailable(f"Cannot reach an arena at {target}: {advice}")
