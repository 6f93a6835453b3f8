"""The workbench plays, compares, tunes and analyses bots from Python. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.errors import ArenaError
    from arena.workbench.analysing import analyse
    from arena.workbench.analysis_result import AnalysisResult
    from arena.workbench.compare_result import CompareResult
    from arena.workbench.comparing import compare
    from arena.workbench.entrants import BotLike, with_parameters
    from arena.workbench.opponents import load_bot
    from arena.workbench.playing import PlayResult, play
    from arena.workbench.report import Interrupted
    from arena.workbench.tune_result import TuneResult
    from arena.workbench.tuning import tune

__all__ = [
    "AnalysisResult",
    "ArenaError",
    "BotLike",
    "CompareResult",
    "Interrupted",
    "PlayResult",
    "TuneResult",
    "analyse",
    "compare",
    "load_bot",
    "play",
    "tune",
    "with_parameters",
]

# Each is imported when it is first used, so that a command such as `arena new` starts quickly.
_MODULES = {
    "AnalysisResult": "arena.workbench.analysis_result",
    "ArenaError": "arena.errors",
    "BotLike": "arena.workbench.entrants",
    "CompareResult": "arena.workbench.compare_result",
    "Interrupted": "arena.workbench.report",
    "PlayResult": "arena.workbench.playing",
    "TuneResult": "arena.workbench.tune_result",
    "analyse": "arena.workbench.analysing",
    "compare": "arena.workbench.comparing",
    "load_bot": "arena.workbench.opponents",
    "play": "arena.workbench.playing",
    "tune": "arena.workbench.tuning",
    "with_parameters": "arena.workbench.entrants",
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
