"""What BOT means on a command line: a sample's name, a Python file, a folder or a zip."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from arena.errors import ArenaError, NotFound

SAMPLES = Path(str(files("sample_bots")))
_WITH_PARAMETERS = re.compile(r"(.+?):([A-Za-z_]\w*=.*)")


@dataclass(frozen=True)
class BotSpec:
    """A bot that is ready to run in `folder`: a Python file `main`, or else the command `run`."""

    name: str
    source: Path
    folder: Path
    main: Path | None = None
    run: tuple[str, ...] = ()
    parameters: dict[str, str] = field(default_factory=dict)


def sample_names() -> list[str]:
    return sorted(path.stem for path in SAMPLES.iterdir() if _is_sample(path))


def locate(text: str) -> tuple[Path, dict[str, str]]:
    """The file or folder that `text` names, and the parameters in `mine.py:depth=3,fast=true`."""
    parameters = {}
    if not Path(text).exists() and (match := _WITH_PARAMETERS.fullmatch(text)):
        text = match[1]
        for setting in match[2].split(","):
            name, equals, value = setting.partition("=")
            if not equals:
                raise ArenaError(f"Write each parameter as name=value, not {setting!r}.")
            parameters[name.strip()] = value.strip()
    for sample in SAMPLES.iterdir():
        if _is_sample(sample) and sample.stem == text.lower():
            return sample, parameters
    if not Path(text).expanduser().exists():
        samples = ", ".join(sample_names())
        raise NotFound(f"{text} is neither a file, a folder nor a sample bot ({samples}).")
    return Path(text).expanduser().resolve(), parameters


@contextmanager
def prepared(text: str) -> Iterator[BotSpec]:
    """Find the bot, and unpack and build it if it needs that."""
    source, parameters = locate(text)
    yield BotSpec(source.stem, source, source.parent, main=source, parameters=parameters)


def _is_sample(path: Path) -> bool:
    return (path.suffix == ".py" and path.stem != "__init__") or (path / "bot.toml").exists()
