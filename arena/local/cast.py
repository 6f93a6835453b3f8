"""The bots that one process has started for a run, and the tasks that it does with them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from io import StringIO
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from arena.local.entrant import BotSource, load_here
from arena.local.launch import launch_stepped
from arena.local.stepped import TrustedBot, play_stepped
from arena.local.travel import Recipe, unpack
from arena.local.unrefereed import play_fixtures
from arena.local.worker_process import current_run
from arena.packaging.spec import SAMPLES, BotSpec
from arena.replays.format import MatchFacts
from arena.sdk.batching import is_batched
from arena.sdk.loaded_bot import LoadedBot
from arena.sdk.parameters import Recorded, as_recorded, default_parameters
from arena.seating.pipe import BotFailed, BotLog
from arena.seating.stepped_bot import SteppedBot
from referee.v1.game_pb2 import GameRecord
from referee.v1.referee_pb2 import Fixture

MOST_LOADED = 16
_MOST_PRINTED_IN_A_GAME = 200_000  # characters that a worker holds for a bot, on average


class Description(NamedTuple):
    """What only a Python bot that has been loaded can say of itself."""

    parameters: dict[str, Recorded]
    defaults: dict[str, object]
    is_batched: bool


class Played(NamedTuple):
    """The last three are by player. A worker's bots cannot reach their logs themselves."""

    records: list[GameRecord]
    seconds: float
    parameters: Sequence[Mapping[str, Recorded]]
    printed: Sequence[str] = ()
    faults: Sequence[Sequence[str]] = ()


class Cast:
    """With no clock, bots are loaded into this process. With one, only samples are."""

    def __init__(
        self,
        find: Callable[[Recipe], tuple[BotSource, Mapping[str, str]]],
        log_of: Callable[[str], BotLog],
        most_loaded: int = MOST_LOADED,
        raising: bool = False,
    ) -> None:
        self._find, self._log_of, self._raising = find, log_of, raising
        self._most_loaded = most_loaded
        self._loaded: dict[Recipe, LoadedBot] = {}
        self._stepped: dict[Recipe, SteppedBot | TrustedBot] = {}

    def describe(self, recipe: Recipe) -> Description:
        maker = self._load(recipe).maker
        defaults = {
            name: Path(value) if isinstance(value, Path) else _plain(value)
            for name, value in default_parameters(maker.bot_class).items()
        }
        return Description(_stated(recipe, maker.parameters), defaults, is_batched(maker.bot_class))

    def play(
        self, recipes: list[Recipe], match: MatchFacts, fixtures: list[Fixture], timed: bool
    ) -> Played:
        if timed:
            return self._play_stepped(recipes, match, fixtures)
        bots, logs = list(map(self._load, recipes)), [self._log_of(r.name) for r in recipes]
        began = perf_counter()
        records = play_fixtures(bots, match.rules, fixtures, match.id, logs, self._raising)
        return Played(records, perf_counter() - began, ({}, {}))

    def dismiss(self, but: Sequence[Recipe] = ()) -> None:
        """Like `close`, but it lets each bot finish with its last game."""
        for recipe in self._stepped.keys() - but:
            if isinstance(bot := self._stepped.pop(recipe), SteppedBot):
                bot.dismiss()

    def close(self) -> None:
        while self._stepped:
            self._stepped.popitem()[1].close()

    def _load(self, recipe: Recipe) -> LoadedBot:
        bot = self._loaded.pop(recipe, None) or load_here(*self._find(recipe))
        self._loaded[recipe] = bot
        if len(self._loaded) > self._most_loaded:
            del self._loaded[next(iter(self._loaded))]
        return bot

    def _play_stepped(
        self, recipes: list[Recipe], match: MatchFacts, fixtures: list[Fixture]
    ) -> Played:
        self.dismiss(but=recipes)
        bots = list(map(self._started, recipes))
        stated = [_stated(r, bot.stated_parameters) for r, bot in zip(recipes, bots, strict=True)]
        began = perf_counter()
        records = [play_stepped(bots, match, fixture) for fixture in fixtures]
        return Played(records, perf_counter() - began, stated)

    def _started(self, recipe: Recipe) -> SteppedBot | TrustedBot:
        try:
            bot = self._stepped[recipe] = self._stepped.get(recipe) or self._launch(recipe)
            if isinstance(bot, SteppedBot):
                bot.start()
        except BotFailed as error:
            self.close()
            raise BotFailed(error.naming(recipe.name)) from None
        return bot

    def _launch(self, recipe: Recipe) -> SteppedBot | TrustedBot:
        (spec, parameters), log = self._find(recipe), self._log_of(recipe.name)
        assert isinstance(spec, BotSpec), "a class must have become a file"
        if spec.main and spec.source.parent == SAMPLES:
            return TrustedBot(load_here(spec, parameters).maker, log)
        return launch_stepped(replace(spec, parameters=dict(parameters)), log)


def _plain(value: object) -> object:
    """Without any subclass of the bot's own, which the caller could not import."""
    return float(value) if isinstance(value, float) else as_recorded(value)


def _stated(recipe: Recipe, parameters: Mapping[str, Recorded]) -> dict[str, Recorded]:
    """A file that has travelled is recorded by the caller's path for it."""
    given = dict(recipe.parameters)
    absolute = (name for name, _ in recipe.files if Path(str(parameters.get(name))).is_absolute())
    return {**parameters, **{name: given[name] for name in absolute}}


# The rest runs in a worker.


class _HeldLog:
    def __init__(self) -> None:
        self.room = _MOST_PRINTED_IN_A_GAME
        self._printed, self._faults = StringIO(), list[str]()

    def printed(self, text: str) -> None:
        if (room := self.room - self._printed.tell()) > 0:
            cut = text if len(text) < room else text[:room] + "… (the rest is left out)\n"
            self._printed.write(cut)

    def fault(self, text: str) -> None:
        self._faults.append(text)

    def take(self) -> tuple[str, list[str]]:
        printed, faults, self._printed, self._faults = self._printed, self._faults, StringIO(), []
        return printed.getvalue(), faults


def describe_in_worker(recipe: Recipe) -> Description:
    return _workers_cast()[0].describe(recipe)


def play_in_worker(
    recipes: list[Recipe], match: MatchFacts, fixtures: list[Fixture], timed: bool
) -> Played:
    cast, log_of = _workers_cast()
    logs = [log_of(recipe.name) for recipe in recipes]
    for log in logs:
        log.room = _MOST_PRINTED_IN_A_GAME * len(fixtures)
    try:
        played = cast.play(recipes, match, fixtures, timed)
    except BotFailed as error:
        last_words = "".join(log.take()[0][-2000:] for log in logs)
        raise BotFailed(f"{error}\n{last_words}".strip()) from None
    printed, faults = zip(*(log.take() for log in logs), strict=True)
    return played._replace(printed=printed, faults=faults)


def dismiss_in_worker() -> dict[str, str]:
    """End the bots' processes. Returns, by name, what they have printed since the last task."""
    _workers_cast()[0].dismiss()
    return {name: log.take()[0] for name, log in current_run().kept["logs"].items()}


def _workers_cast() -> tuple[Cast, Callable[[str], _HeldLog]]:
    run = current_run()
    logs: dict[str, _HeldLog] = run.kept.setdefault("logs", {})

    def log_of(name: str) -> _HeldLog:
        return logs.setdefault(name, _HeldLog())

    if "cast" not in run.kept:
        cast = Cast(lambda recipe: unpack(recipe, run), log_of)
        run.kept["cast"] = run.cleanup.enter_context(closing(cast))
    return run.kept["cast"], log_of
