"""A bot in a local run, and how it is loaded here or in another process."""

import io
import marshal
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle

from arena.errors import ArenaError
from arena.packaging.spec import SAMPLES, BotSpec
from arena.replays.format import Player
from arena.sdk.bot import Bot
from arena.sdk.loaded_bot import LoadedBot, load_class, load_file
from arena.sdk.loading import BrokenBot
from arena.seating.pipe import BotFailed

BotSource = type[Bot] | BotSpec
_CACHED_FUNCTION = type(lru_cache(print))
_UNPICKLING_BOT = """\
import pickle, sys
sys.path += {path!r}
with open({file!r}, "rb") as file:
    Entrant = pickle.load(file)
"""


class NotPortable(ArenaError):
    """A class cannot be copied to another process."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """`parameters` are those that the run sets, and `player` is what replays record of the bot."""

    source: BotSource
    parameters: Mapping[str, str]
    player: Player

    @property
    def is_python(self) -> bool:
        return not isinstance(self.source, BotSpec) or self.source.main is not None

    @property
    def spec(self) -> BotSpec:
        assert isinstance(self.source, BotSpec), "a class has none until `as_file`"
        return self.source

    def load(self) -> LoadedBot:
        """In this process. The player gains the parameters that were left at their defaults."""
        loaded = load_here(self.source, self.parameters)
        self.player["parameters"] = loaded.maker.parameters
        return loaded

    def as_file(self, scratch: Path) -> "Entrant":
        """A class becomes a file in the folder `scratch`, which a bot's own process can run."""
        if isinstance(self.source, BotSpec):
            return self
        name = self.player["name"]
        main, file = scratch / f"{name}-class.py", scratch / f"{name}-class.pickle"
        file.write_bytes(pickled_class(self.source))
        path = [str(Path(entry).absolute()) for entry in sys.path]
        main.write_text(_UNPICKLING_BOT.format(path=path, file=str(file)), encoding="utf-8")
        spec = BotSpec(name, main, Path.cwd(), main, parameters=dict(self.parameters))
        return replace(self, source=spec)


def load_here(source: BotSource, parameters: Mapping[str, str]) -> LoadedBot:
    try:
        if not isinstance(source, BotSpec):
            return load_class(source, parameters)
        if source.main is None:
            raise BrokenBot(f"{source.name} is not a Python bot, so it cannot run in this process.")
        return load_file(source.main, source.folder, parameters, source.source.parent == SAMPLES)
    except BrokenBot as error:
        raise BotFailed(str(error)) from None


def pickled_class(bot_class: type[Bot]) -> bytes:
    """With its code as it is in memory, since its file may have been edited since the import."""
    module = sys.modules.get(bot_class.__module__)
    file = str(getattr(module, "__file__", ""))
    registered = bot_class.__module__ in cloudpickle.list_registry_pickle_by_value()
    if module and not registered and "site-packages" not in file:
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(NotPortable):  # then the other process imports the module for itself
                return _pickled(bot_class)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    return _pickled(bot_class)


def _pickled(bot_class: type[Bot]) -> bytes:
    try:
        _Pickler(buffer := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(bot_class)
    except Exception as error:
        raise NotPortable(
            f"{bot_class.__name__} cannot be copied to another process ({error}). Make such "
            "objects in its setup method, and not in a global or in the class."
        ) from None
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) is CodeType:  # cloudpickle would drop the file's name, which tracebacks need
            return marshal.loads, (marshal.dumps(value),)
        # A notebook's function under @cache would be pickled as a name that no worker has.
        if type(value) is _CACHED_FUNCTION and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)
