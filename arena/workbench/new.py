"""A new bot's folder: a bot that plays, and a test that passes."""

import re
from pathlib import Path

from arena.errors import ArenaError, Duplicate
from arena.files import explaining_write_errors
from arena.packaging.bot_files import files_on_disk
from arena.packaging.spec import SAMPLES, sample_names

TEMPLATES = Path(__file__).with_name("templates")
TEST_COMMANDS = {
    "python": ["python -m unittest"],
    "javascript": ["node --test"],
    "java": ["javac Bot.java BotTest.java", "java BotTest"],
    "cpp": ["g++ -std=c++17 -o bot_test tests/bot_test.cpp", "./bot_test"],
    "rust": ["cargo test"],
}


def new_bot(folder: Path, language: str) -> list[str]:
    """Write the files, and return their names. Nothing that is there already is touched."""
    if language not in TEST_COMMANDS:
        raise ArenaError(f"The languages are {', '.join(TEST_COMMANDS)}, not {language[:40]!r}.")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", folder.name):
        raise ArenaError(
            f"A bot's name is up to 40 letters, digits, - and _, not {folder.name[:40]!r}."
        )
    if folder.name.lower() in sample_names():
        raise Duplicate(f"{folder.name} is a sample bot's name; choose another.")
    # The sample bot of the same language is the starting point, where there is one.
    tops = filter(Path.is_dir, (SAMPLES / language, TEMPLATES / language))
    files = {n.removesuffix(".in"): path for top in tops for n, path in files_on_disk(top).items()}
    with explaining_write_errors(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Duplicate(f"{folder} is there already; choose another name.")
        for name, source in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(source.read_bytes())
    return sorted(files)
