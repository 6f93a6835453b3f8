"""The real `arena` command, away from the developer's own login and settings."""

import json
import os
import pty
import subprocess
import sys
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from typer.testing import CliRunner

from arena.cli.main import app
from arena.errors import ArenaError

ARENA = [sys.executable, "-P", "-m", "arena"]

Finished = subprocess.CompletedProcess[str]


def environment(home: Path, **settings: object) -> dict[str, str]:
    """Keyword arguments are ARENA_ settings."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    own = {f"ARENA_{name.upper()}": str(value) for name, value in settings.items()}
    return clean | {"XDG_CONFIG_HOME": str(home / "config")} | own


def run(folder: Path, *arguments: object, **settings: object) -> Finished:
    return subprocess.run(
        [*ARENA, *map(str, arguments)],
        cwd=folder,
        env=environment(folder, **settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=280,
    )


def run_at_terminal(folder: Path, typed: str, *arguments: object, **settings: object) -> Finished:
    """Like `run`, for a person who has `typed` their answers. `stderr` is what they then saw."""
    ours, theirs = pty.openpty()
    words, shown = [*ARENA, *map(str, arguments)], b""
    env = environment(folder, **settings)
    with (
        os.fdopen(ours, "r+b", buffering=0) as terminal,
        subprocess.Popen(
            words, cwd=folder, env=env, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
        ) as process,
    ):
        os.close(theirs)
        terminal.write(typed.encode())
        with suppress(OSError):  # which is how Linux says that the other end has closed
            while piece := terminal.read(4096):
                shown += piece
        printed = process.communicate()[0].decode()
    return subprocess.CompletedProcess(words, process.returncode, printed, shown.decode())


def run_here(folder: Path, *arguments: object, **settings: object) -> Finished:
    """Like `run`, but in this process, which spares a client command nearly all of its time."""
    changes = dict.fromkeys(os.environ) | environment(folder, **settings)
    words = list(map(str, arguments))
    with chdir(folder):
        done = CliRunner().invoke(app, words, env=changes, prog_name="arena")
    if not isinstance(done.exception, ArenaError | SystemExit | None):
        raise done.exception
    sentence = f"{done.exception}\n" if isinstance(done.exception, ArenaError) else ""
    return subprocess.CompletedProcess(words, done.exit_code, done.stdout, done.stderr + sentence)


def run_json(folder: Path, *arguments: object, code: int = 0, **settings: object) -> Any:
    return document(run(folder, *arguments, "--json", **settings), code)


def run_here_json(folder: Path, *arguments: object, code: int = 0, **settings: object) -> Any:
    return document(run_here(folder, *arguments, "--json", **settings), code)


def document(done: Finished, code: int = 0) -> Any:
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def refusal(done: Finished) -> str:
    """The one sentence that a command failed with."""
    assert done.returncode == 1, done.stdout
    assert len(done.stderr.strip().splitlines()) == 1, done.stderr
    return done.stderr.strip()
