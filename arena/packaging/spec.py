"""What BOT means on a command line: a sample's name, a Python file, a folder or a zip."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.errors import ArenaError, NotFound
from arena.files import read_file
from arena.packaging.archive import read_bot
from arena.packaging.bot_files import write_files
from arena.packaging.building import build_here, commands, for_this_machine
from arena.packaging.excluding import included_on_disk
from arena.packaging.hooks import hook_slips
from arena.packaging.manifest import find_manifest
from arena.packaging.path_parameters import place_path
from arena.terminal import remark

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
    runtime: str = "python"
    has_one_table: bool = False
    """Whether it is known, before it starts, to play one game at a time."""

    def hook_slips(self) -> list[str]:
        def read(name: str) -> bytes:
            with suppress(OSError):
                return Path(name).read_bytes()
            return b""

        return hook_slips(self.main.as_posix(), read) if self.main else []


def sample_names() -> list[str]:
    return sorted(path.stem for path in SAMPLES.iterdir() if _is_sample(path))


def locate(bot: str | os.PathLike[str]) -> tuple[Path, dict[str, str]]:
    """The file or folder that `bot` names, and the parameters in `mine.py:depth=3,fast=true`.

    A parameter that names a file here is made absolute, since the bot runs in its own folder.
    """
    text, parameters = split_parameters(os.fspath(bot))
    source = (isinstance(bot, str) and _sample_named(text)) or _existing(text)
    return source, {name: place_path(value, source).value for name, value in parameters.items()}


def point_out_samples(*bots: str) -> None:
    """Say so where a sample hides a file of the same name, or a path could mean two things."""
    for sentence in dict.fromkeys(each for bot in bots for each in remarks_on(bot)):
        remark(sentence)


def remarks_on(text: str) -> list[str]:
    """What the user should hear about how a BOT argument was understood."""
    remarks = [hidden_by_sample(text)]
    if parameters := split_parameters(text)[1]:
        source, _ = locate(text)
        placed = ((name, place_path(value, source)) for name, value in parameters.items())
        remarks += [f"The parameter {name} {path.remark}" for name, path in placed if path.remark]
    return list(filter(None, remarks))


def _existing(text: str) -> Path:
    # Path's own methods would raise for ~nobody, and for a name that is too long.
    path = os.path.expanduser(Path(text))  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110
        if os.path.isfile(f"{text}.py"):  # noqa: PTH113
            raise NotFound(f"There is no {text}; did you mean {text}.py?")
        samples = ", ".join(sample_names())
        problem = f"{text} is neither a file, a folder nor a sample bot ({samples})."
        raise NotFound(f"{problem} {_where_to_look(text)}")
    return Path(path).resolve()


def _where_to_look(text: str) -> str:
    try:
        here = Path.cwd()
        names = [path.name for path in here.iterdir()]
    except OSError:
        return "The current folder cannot be read."
    if text == here.name:
        return f"You are inside the folder {text}. Run `cd ..` and try again."
    if close := get_close_matches(text, [*names, *sample_names()], n=1, cutoff=0.75):
        return f"Did you mean {close[0]}?"
    return f"The current folder is {here}."


def hidden_by_sample(text: str) -> str:
    """If `text` names a sample and also something here, a remark on how to get each."""
    name, _ = split_parameters(text)
    if sample := _sample_named(name):
        for local in (Path(name), Path(f"{name}.py")):
            if local.exists() and not local.samefile(sample):
                kind = "folder" if local.is_dir() else "file"
                return f"Using the sample bot {sample.stem}. Write ./{local} for your own {kind}."
    return ""


@contextmanager
def prepared(bot: str | os.PathLike[str], quiet: bool = False) -> Iterator[BotSpec]:
    """Find the bot, unpack and build it if it needs that, and point out its misspelt hooks."""
    source, parameters = locate(bot)
    with ExitStack() as cleanup:
        if source.suffix == ".py" and not source.is_dir():
            spec = BotSpec(source.stem, source, source.parent, main=source, parameters=parameters)
        else:
            try:
                spec = _package(source, parameters, cleanup)
            except ArenaError as error:
                raise type(error)(f"{source.name}: {error}") from None
        for slip in () if quiet else spec.hook_slips():
            remark(f"[{spec.name}] {slip}")
        yield spec


def _package(source: Path, parameters: dict[str, str], cleanup: ExitStack) -> BotSpec:
    def scratch() -> Path:
        made = TemporaryDirectory(prefix="arena-bot-", ignore_cleanup_errors=True)
        return Path(cleanup.enter_context(made))

    folder = source
    if not source.is_dir():
        write_files(read_bot(source, called="The file"), folder := scratch())
    paths = included_on_disk(folder)
    while len(tops := {name.partition("/")[0] for name in paths}) == 1 and not tops & set(paths):
        paths = included_on_disk(folder := folder / tops.pop())
    manifest = find_manifest(paths, lambda name: read_file(paths[name]))
    if source.is_dir() and (manifest.build or manifest.eaai):
        copies = {name: read_file(path) for name, path in paths.items() if path.is_file()}
        write_files(copies, folder := scratch())
    build, run = commands(manifest, folder, os.pathsep)
    if build:
        build_here(build, folder)
    name = manifest.name or (source.name if source.is_dir() else source.stem)
    spec = BotSpec(name, source, folder, parameters=parameters, runtime=manifest.runtime)
    if manifest.main:
        return replace(spec, main=folder / manifest.main)
    return replace(spec, run=for_this_machine(run, folder), has_one_table=bool(manifest.eaai))


def split_parameters(text: str) -> tuple[str, dict[str, str]]:
    # Path.exists would raise for a list of parameters that is too long to be a file's name.
    match = None if os.path.exists(text) else _WITH_PARAMETERS.fullmatch(text)  # noqa: PTH110
    if not match:
        return text, {}
    parameters = {}
    for setting in match[2].split(","):
        name, equals, value = setting.partition("=")
        if not equals:
            raise ArenaError(f"Write each parameter as name=value, not {setting!r}.")
        if (name := name.strip()) in parameters:
            raise ArenaError(f"The parameter {name} is given twice. Give it one value.")
        parameters[name] = value.strip()
    return match[1], parameters


def _sample_named(name: str) -> Path | None:
    return next((s for s in SAMPLES.iterdir() if _is_sample(s) and s.stem == name.lower()), None)


def _is_sample(path: Path) -> bool:
    return (path.suffix == ".py" and path.stem != "__init__") or (path / "bot.toml").exists()
