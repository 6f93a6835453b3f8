"""A remote bot: waits in the lobby, and plays the seats that it is given."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from queue import Empty, SimpleQueue

from arena.client.connection import Connection
from arena.errors import ArenaError, OverLimit, Unavailable
from arena.runner.keeper import Keeper
from arena.runner.seat import Invitation, forfeit_open_games
from arena.v1.lobby_pb2 import Arrival, LobbyNews, Seat
from referee.gin.events import Ending

RANKED_TABLES = 16  # an outage forfeits every open game
_RETRY_SECONDS = 1.0
_HANDOVER_SECONDS = 0.5  # for the process of a match that has just ended to come free


class RemoteBot:
    """Each match has a process to itself, which is kept for the next."""

    def __init__(
        self,
        arena: Connection,
        launch: Callable[[], Keeper],
        arrival: Arrival,
        tell: Callable[[str], None],
        most_tables: int = RANKED_TABLES,
    ) -> None:
        self._arena, self._launch, self._arrival, self._tell = arena, launch, arrival, tell
        self._most_tables = most_tables
        self._keepers: list[Keeper] = []
        self._idle: SimpleQueue[Keeper] = SimpleQueue()
        self._playing: dict[Invitation, threading.Thread] = {}
        self._tickets: deque[str] = deque(maxlen=256)

    def wait_for_matches(self) -> None:
        """Until the arena turns the bot away. Once it has been let in, it outlasts any outage."""
        first = self._new_keeper()
        first.start()
        self._idle.put(first)
        connected = ever_connected = False
        while True:
            try:
                for news in self._arena.stream(self._arena.lobby.Wait, self._arrival):
                    connected = ever_connected = True
                    self._hear(news)
            except (Unavailable, OverLimit):
                if not ever_connected:
                    raise
            if connected:
                self._tell("The arena is out of reach; trying again every second.")
            connected = False
            time.sleep(_RETRY_SECONDS)

    @property
    def is_playing(self) -> bool:
        return bool(self._playing)

    def finish(self) -> None:
        """Leave the lobby, and play the open games to their end."""
        self._arena.close()
        for thread in list(self._playing.values()):
            while thread.is_alive():
                thread.join(0.2)  # in short waits, which Ctrl-C can break on every system

    def close(self) -> None:
        """Any game that is still open is forfeited."""
        abandoned = list(self._playing)
        for keeper in self._keepers:
            keeper.close()
        for invitation in abandoned:
            forfeit_open_games(invitation, Ending.LEFT, "was stopped by its owner")

    def _hear(self, news: LobbyNews) -> None:
        if news.HasField("welcome"):
            who = f"{news.welcome.bot}, version {news.welcome.version}"
            self._tell(f"Connected to {self._arena.address.target} as {who}. Ctrl-C leaves.")
        elif news.notice:
            self._tell(news.notice)
        elif news.HasField("seat") and news.seat.ticket not in self._tickets:
            self._tickets.append(news.seat.ticket)
            self._sit_down(news.seat)

    def _sit_down(self, seat: Seat) -> None:
        self._tell(f"Playing {seat.opponent} in {seat.competition}.")
        host = self._arena.address.host if seat.referee.startswith(":") else ""
        referee = replace(self._arena.endpoint, address=host + seat.referee)
        invitation = Invitation(referee, seat.ticket, self._most_tables)
        try:
            full = len(self._keepers) >= self._arrival.matches
            keeper = self._idle.get(timeout=_HANDOVER_SECONDS if full else 0)
        except Empty:
            keeper = self._new_keeper()
        thread = threading.Thread(target=self._play, args=(keeper, invitation), daemon=True)
        self._playing[invitation] = thread
        thread.start()

    def _play(self, keeper: Keeper, invitation: Invitation) -> None:
        try:
            keeper.play(invitation)
        except ArenaError as error:
            self._tell(str(error))
        finally:
            self._playing.pop(invitation)
            if self._idle.qsize() < max(self._arrival.matches, 1):
                self._idle.put(keeper)
            else:
                self._keepers.remove(keeper)
                keeper.close()

    def _new_keeper(self) -> Keeper:
        self._keepers.append(self._launch())
        return self._keepers[-1]
