"""A lane of a local run: two bot processes, which play one match after another at a referee."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from queue import Empty, Queue
from typing import Protocol, Self

from arena.errors import Unavailable
from arena.local.referee import LocalReferee
from arena.local.schedule import LocalMatch, Terms
from arena.seating.attempt import Attempt
from arena.seating.pipe import BotFailed
from arena.seating.seat import Invitation
from arena.seating.supervisor import BotSupervisor
from referee.limits import STARTUP_SECONDS
from referee.v1.game_pb2 import GameRecord

_PATIENCE_SECONDS = 2 * STARTUP_SECONDS
_FEW_GAMES = 16


class EntrantFailed(BotFailed):
    """The bot called `entrant` could not be started, or stopped taking games."""

    def __init__(self, entrant: str, message: str) -> None:
        super().__init__(message)
        self.entrant = entrant

    @classmethod
    def because(cls, entrant: str, error: BotFailed) -> Self:
        return cls(entrant, error.naming(entrant))


class Contestant(Protocol):
    """What a lane needs of a bot. A BotSupervisor is one."""

    def start(self) -> None: ...
    def play(self, invitation: Invitation) -> None: ...
    def close(self) -> None: ...


Entrants = Mapping[str, Callable[[], Contestant]]
News = tuple[LocalMatch, list[GameRecord]] | BaseException


class Lane:
    def __init__(
        self,
        entrants: Entrants,
        terms: Terms,
        referee: LocalReferee,
        news: Queue[News],
        most_lanes: int,
    ) -> None:
        self.ready: set[str] = set()
        self._entrants, self._terms, self._news = entrants, terms, news
        self.referee, self._most_lanes = referee, most_lanes
        self._bots: dict[str, Contestant] = {}
        self._attempt: Attempt | None = None
        self._stopped = False
        self._lock = threading.Lock()

    @property
    def bots(self) -> list[Contestant]:
        return list(self._bots.values())

    def begin(self, matches: Sequence[LocalMatch]) -> None:
        self._thread = threading.Thread(target=self._run, args=(matches,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._attempt:
                self._attempt.close()
            for bot in self._bots.values():
                bot.close()
        while self._thread.is_alive():
            with suppress(Empty):
                self._news.get(timeout=0.005)  # it may be waiting for room there

    def _run(self, matches: Sequence[LocalMatch]) -> None:
        with ThreadPoolExecutor(2) as seats:
            try:
                for match in matches:
                    while not (match.all_begun or self._stopped):
                        self._play(match, seats)
            except BaseException as error:
                self._news.put(error)

    def _play(self, match: LocalMatch, seats: ThreadPoolExecutor) -> None:
        terms = self._terms
        address, key = self.referee.address_and_key()
        # This leaves games for lanes that open later, unless a quick bot has only a few to play.
        share = max(-(-len(match.numbers) // self._most_lanes), _FEW_GAMES)
        with self._lock:
            if self._stopped:
                return
            for name in self._bots.keys() - match.names:
                self._bots.pop(name).close()
            self._bots = {n: self._bots.get(n) or self._entrants[n]() for n in match.names}
            attempt = self._attempt = Attempt(
                *(address, key, terms.rules, terms.clock, _PATIENCE_SECONDS, match.facts.id),
                self_timed=[
                    index
                    for index, bot in enumerate(self.bots)
                    if isinstance(bot, BotSupervisor) and bot.self_timed
                ],
            )
        unplayed: set[int] = set()
        with closing(attempt):
            sittings = [
                seats.submit(
                    self._sit,
                    name,
                    Invitation(address, ticket, terms.most_tables, repeatable=True, is_public=True),
                )
                for name, ticket in zip(match.names, attempt.tickets, strict=True)
            ]
            for records in attempt.play(match.fixtures(unplayed), share):
                unplayed.difference_update(record.number for record in records)
                for bot in self.bots if terms.keeps_prints else ():
                    if isinstance(bot, BotSupervisor):
                        bot.catch_up_log()  # or a replay could be made before its last lines came
                self._news.put((match, records))
        if attempt.absent:
            raise self._absence([match.names[index] for index in attempt.absent])
        # The referee may have ended the attempt early, as while this lane waited for its reader.
        match.put_back(unplayed)
        for sitting in sittings:
            sitting.result()

    def _absence(self, names: list[str]) -> Exception:
        # A bot's own start has a shorter limit, so it was what runs the bot that never answered.
        if unstarted := [name for name in names if name not in self.ready]:
            return Unavailable(
                f"{unstarted[0]} was not started within {_PATIENCE_SECONDS:g} s. The machine may "
                "be too busy, so try again."
            )
        if len(names) > 1:
            return Unavailable(f"Both {names[0]} and {names[1]} stopped taking games.")
        return EntrantFailed(names[0], f"{names[0]} stopped taking games.")

    def _sit(self, name: str, invitation: Invitation) -> None:
        bot = self._bots[name]
        try:
            bot.start()
            self.ready.add(name)
            bot.play(invitation)
        except BotFailed as error:
            failure = EntrantFailed.because(name, error)
            failure.__cause__ = error
            self._news.put(failure)
        except BaseException as error:
            self._news.put(error)
