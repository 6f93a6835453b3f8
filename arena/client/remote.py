"""A remote bot: waits in the lobby, and plays the seats that it is given."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, cast

import grpc

from arena.client.connection import Connection
from arena.client.process_pool import ProcessPool
from arena.errors import ArenaError, OverLimit, Unavailable
from arena.seating.seat import Invitation, forfeit_open_games
from arena.seating.supervisor import BotSupervisor
from arena.v1.lobby_pb2 import Arrival, LobbyNews, Seat
from referee.gin.events import Ending
from referee.limits import MOST_TABLES

_RETRY_SECONDS = 1.0
_WATCH_SECONDS = 0.1


class RemoteBot:
    """Each match has a process to itself, which is kept for the next.

    It asks the lobby for only as many matches as it has processes that have finished their setup.
    """

    def __init__(
        self,
        arena: Connection,
        launch: Callable[[], BotSupervisor],
        arrival: Arrival,
        tell: Callable[[str], None],
        most_tables: int = MOST_TABLES,
        quiet: bool = False,
    ) -> None:
        self._arena, self._arrival, self._tell = arena, arrival, tell
        self._most_tables, self._quiet = most_tables, quiet
        self._matches = max(arrival.matches, 1)
        self._pool = ProcessPool(launch, self._matches, tell)
        self._asked_for = self._matches
        self._lobby_call: grpc.RpcContext | None = None
        self._leaving = threading.Event()
        self._playing: dict[Invitation, threading.Thread] = {}
        self._offered: set[Invitation] = set()  # since the bot last sat down there
        self._seating = threading.Lock()

    def wait_for_matches(self) -> None:
        """Until the arena turns the bot away. Once it has been let in, it outlasts any outage."""
        if self._matches > 1:
            self._tell(f"Starting {self._matches} processes, one after another.")
        self._pool.start()
        threading.Thread(target=self._watch_processes, daemon=True).start()
        connected = ever_connected = False
        while True:
            self._follow_capacity()
            try:
                for news in self._lobby_news():
                    connected = ever_connected = True
                    self._hear(news)
            except (Unavailable, OverLimit):
                if not ever_connected:
                    raise
            if self._pool.capacity == self._asked_for:
                if connected:
                    self._tell("The arena is out of reach. The bot will try again every second.")
                time.sleep(_RETRY_SECONDS)
            connected = False

    @property
    def is_playing(self) -> bool:
        return bool(self._playing)

    def finish(self) -> None:
        """Leave the lobby, and play the open games to their end."""
        self._leaving.set()
        self._arena.close()
        for thread in list(self._playing.values()):
            while thread.is_alive():
                thread.join(0.2)  # in short waits, which Ctrl-C can break on every system

    def close(self) -> None:
        """Any game that is still open is forfeited."""
        abandoned = list(self._playing)
        self._leaving.set()
        self._pool.close()
        for invitation in abandoned:
            forfeit_open_games(invitation, Ending.LEFT, "was stopped by its owner")

    def _follow_capacity(self) -> None:
        """With no process ready, this waits outside the lobby until there is one."""
        capacity = self._pool.capacity
        if capacity < self._asked_for:
            meanwhile = f"plays {capacity} of its {self._matches} matches" if capacity else "waits"
            self._tell(f"A new process is starting. Until it is ready, the bot {meanwhile}.")
        while not capacity:
            time.sleep(_WATCH_SECONDS)
            capacity = self._pool.capacity
        self._asked_for = capacity

    def _lobby_news(self) -> Iterator[LobbyNews]:
        calls: list[grpc.RpcContext] = []

        def wait(arrival: Arrival, **options: Any) -> object:
            calls.append(self._arena.lobby.Wait(arrival, **options))
            return calls[0]

        arrival = Arrival(fingerprint=self._arrival.fingerprint, matches=self._asked_for)
        try:
            for news in self._arena.stream(cast(Any, wait), arrival):
                # Not before the welcome, or the arena might take two arrivals in the wrong order.
                self._lobby_call = calls[0]
                yield news
        finally:
            self._lobby_call = None

    def _watch_processes(self) -> None:
        """The lobby hears a new number of matches only from a new call, so end the old one."""
        while not self._leaving.wait(_WATCH_SECONDS):
            self._pool.replace_dead()
            if (call := self._lobby_call) and self._pool.capacity != self._asked_for:
                call.cancel()

    def _hear(self, news: LobbyNews) -> None:
        if news.HasField("welcome"):
            who = f"{news.welcome.bot}, version {news.welcome.version}"
            self._tell(f"Connected to {self._arena.address.target} as {who}. Ctrl-C leaves.")
        elif news.notice:
            self._tell(news.notice)
        elif news.HasField("seat"):
            self._sit_down(news.seat)

    def _sit_down(self, seat: Seat) -> None:
        """A seat that is offered again is taken again, since an outage may have ended its play."""
        host = self._arena.address.host if seat.referee.startswith(":") else ""
        referee = replace(self._arena.endpoint, address=host + seat.referee)
        invitation = Invitation(referee, seat.ticket, self._most_tables, is_public=True)
        with self._seating:
            self._offered.add(invitation)
            if invitation in self._playing:
                return
            thread = threading.Thread(target=self._play, args=(invitation,), daemon=True)
            self._playing[invitation] = thread
        if not self._quiet:
            self._tell(f"Playing {seat.opponent} in {seat.competition}.")
        thread.start()

    def _takes_offer(self, invitation: Invitation) -> bool:
        with self._seating:
            offered = invitation in self._offered
            self._offered.discard(invitation)
            return offered

    def _play(self, invitation: Invitation) -> None:
        supervisor = self._pool.take()
        try:
            while supervisor and self._takes_offer(invitation):
                supervisor.play(invitation)
            if not supervisor:
                self._tell("No process was ready in time, so that match will be offered again.")
        except ArenaError as error:
            self._tell(str(error))
        finally:
            with self._seating:
                self._offered.discard(invitation)
                del self._playing[invitation]
            if supervisor:
                self._pool.give_back(supervisor)
