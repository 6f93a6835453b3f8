"""A worker on another machine. It has only its invite, and only dials out to the arena's API."""

import logging
import os
import secrets
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from google.protobuf.empty_pb2 import Empty

from arena.address import WORKER_ONLY, Address
from arena.enums import PartKind
from arena.errors import ArenaError, Unavailable
from arena.local.referee import local_referee
from arena.seating.yardstick import yardstick_seconds
from arena.server.desk import presence
from arena.server.hosting.part import as_a_part, heartbeats
from arena.server.hosting.settings import Settings
from arena.server.hosting.worker_part import machine_of, working
from arena.server.scheduling.rooms import SLOT
from arena.server.store.live import clock_ahead
from arena.server.workers.context import MatchContext
from arena.server.workers.desks import InvitedDesk
from arena.server.workers.match import play_match
from arena.v1.storage_pb2 import LivePart

_PROMPT_SECONDS = 0.2

log = logging.getLogger(__name__)


class _Presence:
    def __init__(self, desk: InvitedDesk) -> None:
        self._desk, self._clock_ahead = desk, 0.0
        self._colleagues: set[str] = set()

    def beat(self, live: LivePart) -> None:
        live.clock_ahead, before = self._clock_ahead, time.time()  # noqa: TID251
        try:
            heard = self._desk.ask(presence.beat, live)
        except Unavailable:
            self._colleagues = set()
            raise
        self._clock_ahead, self._colleagues = clock_ahead(before, heard.now), set(heard.workers)

    def leave(self) -> None:
        self._desk.ask(presence.leave, Empty())

    def colleagues(self) -> set[str]:
        return self._colleagues


def run_invited_worker(invite: Address, settings: Settings) -> None:
    """Until SIGINT, SIGTERM or SIGHUP, or until the arena turns it away."""
    if not invite.token.startswith(WORKER_ONLY):
        raise ArenaError(
            "That is not a worker's invite. An admin can make one with "
            "`arena admin worker invite NAME`."
        )
    if not (invite.trust or invite.is_loopback):
        raise ArenaError("The end of that invite is missing. Copy the whole of it again.")
    with as_a_part(PartKind.WORKER):
        if signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # and not under nohup
            signal.signal(signal.SIGHUP, _hang_up)
        desk = InvitedDesk(invite, f"{os.getpid()}/{secrets.token_hex(2)}")
        joined, here = desk.ask(presence.join, Empty()), _Presence(desk)
        log.info("This machine has joined the arena at %s as %s.", invite.target, joined.worker_id)
        slowness = max(yardstick_seconds() / joined.yardstick_seconds, 1)
        log.info("Here an upload gets %.1f times as long as on the arena's machine.", slowness)
        machine = machine_of(settings, joined.arena_id, joined.worker_id)
        with local_referee() as (endpoint, key):
            apis = [(desk.endpoint, desk.token)]
            referee = LivePart(address=endpoint.address, key=key)
            context = MatchContext(desk, apis.copy, joined.worker_id, *machine, referee, slowness)
            with (
                working(context, here.colleagues),
                heartbeats(here.beat, here.leave, context.describe, "The arena answers again."),
            ):
                _play_when_prompted(desk, context)


def _hang_up(*_: object) -> None:
    """Its terminal has been closed, and no later worker may come to remove its containers."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the shell and the system each send one
    raise KeyboardInterrupt


def _play_when_prompted(desk: InvitedDesk, context: MatchContext) -> None:
    def play(match_id: int) -> None:
        try:
            # The scheduler prompts again for whatever is left undone.
            with suppress(Unavailable), context.slot():
                play_match(context, match_id)
        except Exception:
            log.exception("Match %d failed.", match_id)

    with ThreadPoolExecutor(SLOT * context.slots) as threads:
        try:
            while not desk.refusal:
                with suppress(ArenaError):  # only a refusal ends it, and the heartbeat logs others
                    for match_id in desk.ask(presence.take_prompts, Empty()).matches:
                        threads.submit(play, match_id)
                time.sleep(_PROMPT_SECONDS)
            raise desk.refusal
        finally:
            context.stopping.set()
