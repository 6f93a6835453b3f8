"""A local run of Python bots. It begins in this process, and a long one moves to workers."""

import pickle
import secrets
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import lru_cache, partial
from io import StringIO
from typing import NamedTuple

from arena.local import workers as pool
from arena.local.entrant import Entrant, NotPortable, load_here, pickled_class
from arena.local.schedule import LocalMatch
from arena.local.unrefereed import Played, play_fixtures, wants_batches
from arena.packaging.spec import BotSpec
from arena.replays.format import MatchFacts
from arena.sdk.loaded_bot import LoadedBot
from arena.seating.pipe import BotLog
from arena.terminal import remark
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord
from referee.v1.referee_pb2 import Fixture

_TASK_SECONDS = 0.1
_MOST_GAMES_IN_A_TASK = 64
_GAMES_IN_A_BATCH = 128
_MOST_PRINTED_IN_A_GAME = 200_000  # characters that a worker holds for a bot, on average
_TASKS_AHEAD = 4  # for each worker, so that one slow game does not leave the others idle
_SECONDS_TO_JUDGE_PACE = 0.1
_SECONDS_TO_START_WORKERS = 0.7


class _Recipe(NamedTuple):
    """What a worker loads a bot from: a pickled spec or class that it was given, by its key."""

    name: str
    source: str
    parameters: tuple[tuple[str, str], ...]


class InProcessGames:
    """Plays matches among these `bots`, under any parameters, with the same `workers`.

    Make it before the workers start. With `raising`, a bot's exception ends the run.
    """

    def __init__(
        self,
        bots: Sequence[Entrant],
        workers: pool.Workers,
        log_of: Callable[[str], BotLog],
        raising: bool = False,
    ) -> None:
        self._workers, self._log_of, self._raising = workers, log_of, raising
        self._keys = {id(bot.source): secrets.token_hex(8) for bot in bots}
        self._recipes = [self._recipe(bot.player["name"], bot) for bot in bots]
        self._obstacle = ""
        self._seconds_a_game: dict[tuple[str, str], float] = {}
        try:
            # Now, because `setup` and play may change a class, and each worker must begin alike.
            for source in (bot.source for bot in bots if workers.count > 1):
                data = (
                    pickle.dumps(source) if isinstance(source, BotSpec) else pickled_class(source)
                )
                workers.shared[self._keys[id(source)]] = data
        except NotPortable as error:
            self._obstacle = str(error)

    def spread(self) -> None:
        """Use the workers from now on, if there are several."""
        workers = self._workers
        if workers.count > 1 and not self._obstacle:
            workers.start()
            trials = [workers.submit(_obstacle, self._recipes) for _ in range(workers.count)]
            self._obstacle = trials[0].result()
        if self._obstacle:
            remark(f"Playing on one core. {self._obstacle}")
            workers.stop()
            self._obstacle, workers.count = "", 1

    def play(
        self,
        bots: Mapping[str, Entrant],
        matches: Sequence[LocalMatch],
        loaded: Mapping[str, LoadedBot],
        seconds_to_load: float = 0.0,
    ) -> Generator[tuple[MatchFacts, GameRecord], None, None]:
        """Yield each game in scheduled order. `loaded` plays here until workers take over."""
        workers, began = self._workers, time.monotonic()
        total, done = sum(len(match.numbers) for match in matches), 0
        waiting: deque[tuple[LocalMatch, Future[Played]]] = deque()
        for match, numbers in self._tasks(matches, total, wants_batches(loaded.values())):
            fixtures, rules = list(map(match.fixture, numbers)), match.facts.rules
            if workers.are_running:
                recipes = [self._recipe(name, bots[name]) for name in match.names]
                task = workers.submit(_play_in_worker, recipes, rules, fixtures, match.facts.id)
                waiting.append((match, task))
                if len(waiting) >= _TASKS_AHEAD * workers.count or waiting[0][1].done():
                    match, future = waiting.popleft()
                    yield from self._games(match, future.result())
                continue
            players = [loaded[name] for name in match.names]
            logs = [self._log_of(name).printed for name in match.names]
            played = play_fixtures(players, rules, fixtures, match.facts.id, logs, self._raising)
            yield from self._games(match, played)
            done, spent = done + len(numbers), time.monotonic() - began
            saving = spent / done * (total - done) * (1 - 1 / workers.count)
            cost = _SECONDS_TO_START_WORKERS + seconds_to_load
            if spent > _SECONDS_TO_JUDGE_PACE and saving > cost:
                self.spread()
        for match, future in waiting:
            yield from self._games(match, future.result())

    def _tasks(
        self, matches: Sequence[LocalMatch], left: int, batched: bool
    ) -> Iterator[tuple[LocalMatch, range]]:
        for match in matches:
            numbers = match.numbers
            while numbers:
                pace = self._seconds_a_game.get(match.names, _TASK_SECONDS)
                fair_share = left // self._workers.count
                size = max(1, min(int(_TASK_SECONDS / pace), _MOST_GAMES_IN_A_TASK, fair_share))
                # A network's sums can depend on its batch, so that must not depend on the pace.
                size = _GAMES_IN_A_BATCH if batched else size
                yield match, numbers[:size]
                numbers, left = numbers[size:], left - len(numbers[:size])

    def _games(self, match: LocalMatch, played: Played) -> list[tuple[MatchFacts, GameRecord]]:
        self._seconds_a_game[match.names] = played.seconds / len(played.records)
        for name, text in zip(match.names, played.printed, strict=False):
            self._log_of(name).printed(text)
        for player, traceback in played.faults:
            self._log_of(match.names[player]).fault(traceback)
        return [(match.facts, record) for record in played.records]

    def _recipe(self, name: str, bot: Entrant) -> _Recipe:
        return _Recipe(name, self._keys[id(bot.source)], tuple(bot.parameters.items()))


def _play_in_worker(
    recipes: list[_Recipe], rules: Rules, fixtures: list[Fixture], match: str
) -> Played:
    printed, most = (StringIO(), StringIO()), _MOST_PRINTED_IN_A_GAME * len(fixtures)

    def keep(held: StringIO, text: str) -> None:
        if (room := most - held.tell()) > 0:
            held.write(text if len(text) < room else text[:room] + "… (the rest is left out)\n")

    try:
        bots, logs = list(map(_loaded, recipes)), [partial(keep, held) for held in printed]
        played = play_fixtures(bots, rules, fixtures, match, logs)
        return played._replace(printed=[held.getvalue() for held in printed])
    finally:
        sys.stdout.flush()  # what a bot has printed would be lost when the worker is killed


def _obstacle(recipes: list[_Recipe]) -> str:
    """Why this worker cannot load bots that its parent could, if it cannot."""
    for recipe in recipes:
        try:
            _loaded(recipe)
        except Exception as error:
            return f"A worker process cannot load {recipe.name}: {error}"
    return ""


@lru_cache(maxsize=16)
def _loaded(recipe: _Recipe) -> LoadedBot:
    return load_here(pickle.loads(pool.shared[recipe.source]), dict(recipe.parameters))
