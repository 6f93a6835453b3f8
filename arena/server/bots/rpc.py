"""The calls that last: uploads, workers' files, and the lobby, where remote bots wait to play."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from arena.errors import ArenaError, Unauthenticated, Unavailable
from arena.packaging.archive import LARGEST_ARCHIVE
from arena.server.access.callers import Caller, check_still_valid
from arena.server.access.calls import answers
from arena.server.access.limits import MATCHES_PER_BOT
from arena.server.access.workers import invited_name
from arena.server.api.calls import Call, in_thread, next_chunk, receive, woken_by
from arena.server.bots import presence, uploads
from arena.server.bots.receiving import in_its_turn, receiving
from arena.server.sandbox.built import LARGEST_BUILD_FOLDER
from arena.server.scheduling.snapshot import Presence
from arena.server.store import Store, wakeups
from arena.server.store.files import PIECE_BYTES
from arena.server.store.live import HEARTBEAT_SECONDS
from arena.v1.arena_pb2 import Chunk
from arena.v1.files_pb2 import StoredFile
from arena.v1.lobby_pb2 import Arrival, LobbyNews, Welcome
from arena.v1.things_pb2 import Version

WORKERS_KEY = secrets.token_urlsafe()  # they read it in this process's heartbeat
_POLL_SECONDS = 0.2  # a worker also wakes the lobby when it offers a seat
_NOTICE_SECONDS = 15


@answers("Arena.Upload")
async def upload(call: Call, chunks: AsyncIterator[Chunk]) -> Version:
    store, heading = call.store, asyncio.create_task(next_chunk(chunks))

    async def read_into(file: IO[bytes]) -> None:
        await receive(await heading, chunks, file, LARGEST_ARCHIVE)

    async with receiving(store, read_into) as arrival:
        with call.transferring(caller := await call.admit(uploading=True)):
            first = await heading
            await in_thread(uploads.check_upload, store, caller, first.bot, first.ladder)
            file, arrived = await arrival
            await in_thread(check_still_valid, store, caller)
            sent = first.bot, first.filename, file, first.draft, first.ladder, first.late
            return await in_its_turn(partial(uploads.upload, store, caller, *sent, arrived=arrived))


@answers("Files.Fetch")
async def fetch(call: Call, file: StoredFile) -> None:
    if not is_own_worker(call):
        await in_thread(invited_name, call.store, call.token)
    pieces = call.store.files.pieces(file.sha256)
    while piece := await asyncio.to_thread(next, pieces, b""):
        await call.context.write(Chunk(data=piece))


@answers("Files.Keep")
async def keep(call: Call, chunks: AsyncIterator[Chunk]) -> StoredFile:
    if not is_own_worker(call):
        raise Unauthenticated("Only the arena's own workers may do that.")
    with call.store.files.spool() as file:
        await receive(await next_chunk(chunks), chunks, file, LARGEST_BUILD_FOLDER)
        pieces = iter(partial(file.read, PIECE_BYTES), b"")
        return await asyncio.to_thread(call.store.files.add, pieces)


def is_own_worker(call: Call) -> bool:
    return secrets.compare_digest(call.token.encode(), WORKERS_KEY.encode())


class _Superseded(ArenaError):
    grpc_status = "ABORTED"

    def __init__(self, bot: str) -> None:
        super().__init__(
            f"{bot} has connected from somewhere else, and a bot can have only one connection."
        )


@dataclass
class _Visitor:
    caller: Caller
    presence: Presence
    task: asyncio.Task[None]
    news: asyncio.Queue[LobbyNews | ArenaError] = field(default_factory=asyncio.Queue)
    tickets: set[str] = field(default_factory=set)
    notices: set[str] = field(default_factory=set)

    def tell(self, notices: set[str]) -> None:
        for notice in sorted(notices - self.notices):
            self.news.put_nowait(LobbyNews(notice=notice))
        self.notices = notices


class Lobby:
    """Keeps remote bots' presence in the store, and passes them their seats."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._visitors: dict[str, _Visitor] = {}

    async def wait(self, call: Call, arrival: Arrival) -> None:
        caller = await call.admit()
        if arrival.matches > MATCHES_PER_BOT:
            raise ArenaError(f"A bot may play at most {MATCHES_PER_BOT} matches at once.")
        matches, stream = arrival.matches or 1, secrets.token_hex(8)
        here = await in_thread(
            presence.arrive, self.store, caller, arrival.fingerprint, matches, stream
        )
        if older := self._visitors.get(caller.bot):
            older.news.put_nowait(_Superseded(caller.bot))
        task = asyncio.current_task()
        assert task
        visitor = self._visitors[caller.bot] = _Visitor(caller, here, task)
        try:
            await call.context.write(
                LobbyNews(welcome=Welcome(bot=caller.bot, version=here.version))
            )
            await self._give_notice({caller.bot: visitor})
            while not isinstance(news := await visitor.news.get(), ArenaError):
                await call.context.write(news)
            raise news
        finally:
            if self._visitors.get(caller.bot) is visitor:
                del self._visitors[caller.bot]
            loop = asyncio.get_running_loop()
            loop.run_in_executor(None, presence.depart, self.store, caller.bot, here)

    async def attend(self) -> None:
        """Until it is cancelled, and then it sees the bots out."""
        try:
            with woken_by(self.store, wakeups.SEATS) as sleep:
                await self._serve_streams(sleep)
        finally:
            for visitor in self._visitors.values():
                visitor.news.put_nowait(Unavailable("The arena is stopping."))
            if streams := {visitor.task for visitor in self._visitors.values()}:
                await asyncio.wait(streams, timeout=1)

    async def _serve_streams(self, sleep: Callable[[float], Awaitable[None]]) -> None:
        """One loop serves every stream, so ten thousand cost Redis little more than one."""
        renewed_at = noticed_at = 0.0
        interrupted = True
        while True:
            await sleep(_POLL_SECONDS)
            visitors, now = dict(self._visitors), time.monotonic()
            try:
                if visitors:
                    await self._offer_seats(visitors)
                if now - renewed_at > HEARTBEAT_SECONDS:
                    renewed_at = now
                    if visitors:
                        await self._renew(visitors)
                    await in_thread(self.store.live.keep_lobby_open, interrupted)
                    interrupted = False
                if visitors and now - noticed_at > _NOTICE_SECONDS:
                    noticed_at = now
                    await self._give_notice(visitors)
            except Unavailable:
                interrupted = True

    async def _offer_seats(self, visitors: dict[str, _Visitor]) -> None:
        offers = await in_thread(self.store.live.seats.all)
        open_tickets = {offer.seat.ticket for offer in offers}
        for offer in offers:
            visitor = visitors.get(offer.player.name)
            ticket = offer.seat.ticket
            pinned = visitor and visitor.presence.version == offer.player.version
            if visitor and pinned and ticket not in visitor.tickets:
                visitor.tickets = visitor.tickets & open_tickets | {ticket}
                visitor.news.put_nowait(LobbyNews(seat=offer.seat))

    async def _renew(self, visitors: dict[str, _Visitor]) -> None:
        staying = {bot: (visitor.caller, visitor.presence) for bot, visitor in visitors.items()}
        refused, replaced = await in_thread(presence.stay, self.store, staying)
        endings: dict[str, ArenaError] = {bot: _Superseded(bot) for bot in replaced}
        for bot, ending in (endings | refused).items():
            visitors[bot].news.put_nowait(ending)

    async def _give_notice(self, visitors: dict[str, _Visitor]) -> None:
        here = {bot: visitor.presence for bot, visitor in visitors.items()}
        notices = await in_thread(presence.notices, self.store, here)
        for bot, visitor in visitors.items():
            visitor.tell(notices.get(bot, set()))
