"""The judge of moves, which is the sample bot `champion`, loaded by its path as any bot is."""

from functools import cache

from arena.analysis.mistakes import METHOD, GameAnalysis, Judge, analyse_game
from arena.packaging.fingerprints import code_fingerprint
from arena.packaging.spec import SAMPLES
from arena.replays.format import Replay
from arena.sdk.loaded_bot import load_file

_FOLDER = SAMPLES / "champion"


@cache
def judge_version() -> str:
    """It changes with the judge's code and weights, and with the way that they are used."""
    return f"{METHOD}-{code_fingerprint(_FOLDER)[:12]}"


@cache
def load_judge() -> Judge:
    """While it loads, the working folder and the import path are the bot's, and then they are put
    back. So a program with threads calls it before they start, or in a process of its own.
    """
    return Judge(load_file(_FOLDER / "bot.py", _FOLDER, {}).maker, judge_version())


def analysed(replay: Replay) -> GameAnalysis:
    """A task that a worker process can be given."""
    return analyse_game(replay, load_judge())
