"""Everything that can be learnt about a bot before it is uploaded."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.adapters.eaai import runs_adapter
from arena.errors import ArenaError
from arena.files import read_file
from arena.local.launch import launch_stepped
from arena.local.trial import play_trial
from arena.packaging.archive import LARGEST_ARCHIVE, pack, read_archive, read_bot
from arena.packaging.bot_files import files_on_disk, write_files
from arena.packaging.excluding import included_on_disk
from arena.packaging.requirements import REQUIREMENTS
from arena.packaging.secret_files import is_secret, secrets_left_out
from arena.packaging.spec import BotSpec
from arena.sdk.causes import WRITE_IN_TMP
from arena.seating.bridge import BridgedBot
from arena.seating.pipe import BotFailed, BotLog, ProcessPipe
from arena.v1.runtimes_pb2 import RuntimeTable
from arena.workbench.checking import read_only
from arena.workbench.checking.drills import DRILLS, EAAI_DRILLS, DrillResult, run_drills
from arena.workbench.checking.packages import Packages, foreseen_packages
from arena.workbench.checking.result import CheckDocument, CheckResult
from arena.workbench.checking.runtime import (
    AVAILABLE,
    judge_programs,
    newer_classes,
    newer_tools,
    unavailable_imports,
)
from referee.clock import Clock

_SAFE_SHARE_OF_BANK = 0.5  # the arena's machine may be slower than the author's
_EAAI_LIMIT = (
    "An EAAI-2021 player needs a knock limit of 10, so it forfeits every game under Oklahoma or "
    "any other limit. Those rules were not tried."
)


class _FaultRecorder:
    """Passes a bot's log on, and notes its faults: one in `observe` may forfeit nothing."""

    def __init__(self, log: BotLog, copy: Path, original: Path) -> None:
        self.faults: list[str] = []
        self._log, self._copy, self._original = log, str(copy), str(original)

    def as_written(self, text: str) -> str:
        """With the author's own folder in place of the copy that ran."""
        return text.replace(self._copy, self._original)

    def printed(self, text: str) -> None:
        self._log.printed(text)

    def fault(self, text: str) -> None:
        self.faults.append(self.as_written(text))
        self._log.fault(self.faults[-1])


@contextmanager
def _as_uploaded(spec: BotSpec, packs: bool, packages: str) -> Iterator[tuple[BotSpec, Path]]:
    """The bot in a copy of just the files that an upload would have, if it can be uploaded.

    With it comes the file that lists the writes which it is refused.
    """
    with TemporaryDirectory(prefix="arena-bot-", ignore_cleanup_errors=True) as scratch:
        folder, home = Path(scratch).resolve() / "bot", Path(scratch).resolve() / "home"
        home.mkdir()
        (refused := home / read_only.REFUSED).touch()
        if packs:
            top = spec.source if spec.main == spec.source else spec.folder
            # Any other folder is a copy that lacks what is excluded, and has what the build made.
            paths = (included_on_disk if top.is_relative_to(spec.source) else files_on_disk)(top)
            sent = {n: path for n, path in paths.items() if path.is_file() and not is_secret(n)}
            write_files({name: read_file(path) for name, path in sent.items()}, folder)
        else:
            folder = spec.folder

        def moved(path: Path) -> Path:
            copy = folder / path.relative_to(spec.folder) if spec.folder in path.parents else path
            return copy if copy.exists() else path

        if spec.main:
            main = moved(spec.main)
            run = (sys.executable, "-P", "-m", read_only.__name__, str(main), str(home), packages)
            yield replace(spec, folder=folder, main=main, run=run), refused
        else:
            program = str(moved(Path(spec.run[0])))
            yield replace(spec, folder=folder, run=(program, *spec.run[1:])), refused


def _stamps(folder: Path) -> set[tuple[str, int, int]]:
    stats = {name: path.lstat() for name, path in files_on_disk(folder).items()}
    return {(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()}


def check(
    spec: BotSpec,
    clock: Clock,
    log: BotLog,
    advance: Callable[[], None],
    ask_arena: Callable[[], RuntimeTable | None] = lambda: None,
) -> CheckResult:
    """`ask_arena` gives the arena's own rules, and is called only if the bot asks for packages."""
    archive, refusals = _try_packing(spec)
    files = read_archive(archive) if archive else {}
    results: list[DrillResult] = []
    startup, faults = None, list[str]()
    with (
        foreseen_packages(files, ask_arena) as packages,
        _as_uploaded(spec, bool(archive), packages.folder) as (copy, refused),
    ):
        problems, advice = _judge_imports(spec, packages)
        problems += refusals
        advice += packages.advice
        if is_eaai := runs_adapter(spec.run):
            advice.append(_EAAI_LIMIT)
        before = _stamps(copy.folder) if archive else None
        recorder = _FaultRecorder(log, copy.folder, spec.folder)
        bot = launch_stepped(copy, recorder)
        try:
            began = time.perf_counter()
            bot.start()
            startup = round(time.perf_counter() - began, 3)
            recorder.faults.clear()
            for result in run_drills(bot, clock, EAAI_DRILLS if is_eaai else DRILLS):
                results.append(result)
                advance()
                if result.fault and result.most_bank_used >= clock.bank:
                    break  # each further drill could take a whole bank too
        except BotFailed as error:
            problems.insert(0, recorder.as_written(str(error)))
        finally:
            bot.close()
        if startup is not None and not any(result.fault for result in results):
            faults = _trial_faults(copy, clock, recorder)
        # This finds the writes of other languages, and of the programs that a Python bot starts.
        if before and (written := before ^ _stamps(copy.folder)):
            problems.append(f"It wrote to {min(written)[0]} as it played. {WRITE_IN_TMP}")
        if recorder.faults and results and (tried := refused.read_text("utf-8").splitlines()):
            problems.append(recorder.as_written(f"It tried to write {tried[-1]}. {WRITE_IN_TMP}"))
    faults += [f"{result.name}: it {result.fault}." for result in results if result.fault]
    if recorder.faults and not faults:
        faults = [f"It failed as a game ended: {recorder.faults[0].splitlines()[-1]}"]
    seconds = [taken for result in results for taken in result.seconds]
    bank_used = max((result.most_bank_used for result in results), default=0.0)
    advice += spec.hook_slips() + secrets_left_out(read_bot(spec.source) if archive else ())
    if spec.main == spec.source and "FileNotFoundError" in "".join(problems + recorder.faults):
        advice.append("A .py file is uploaded without its data files; use its folder instead.")
    if files:
        wrong, doubtful = judge_programs(files)
        problems += [*newer_classes(files), *wrong]
        advice += [*newer_tools(files), *doubtful]
    if bank_used > _SAFE_SHARE_OF_BANK * clock.bank:
        advice.append(
            f"One game used {bank_used:.1f} s of its {clock.bank:g} s bank, and the arena's "
            "machine may be slower; think less when the time left is short."
        )
    document: CheckDocument = {
        "bot": spec.name,
        "ok": not (packages.problems or faults or problems),
        "problems": packages.problems + faults + problems,
        "advice": advice,
        "tracebacks": list(dict.fromkeys(recorder.faults)),
        "situations": [
            {"name": r.name, "games": r.games, "met": r.met, "fault": r.fault} for r in results
        ],
        "decisions": len(seconds),
        "startup_seconds": startup,
        "ms_per_move": round(1000 * sum(seconds) / len(seconds), 2) if seconds else None,
        "longest_move_ms": round(1000 * max(seconds), 2) if seconds else None,
        "most_bank_seconds": round(bank_used, 3),
        "upload_bytes": len(archive) if archive else None,
        "most_upload_bytes": LARGEST_ARCHIVE,
    }
    return CheckResult(document)


def _trial_faults(spec: BotSpec, clock: Clock, recorder: _FaultRecorder) -> list[str]:
    pipe = partial(ProcessPipe, spec.run, spec.folder, recorder)
    start = partial(BridgedBot, pipe, spec.parameters, recorder, uses_sdk=bool(spec.main))
    try:
        for _ in play_trial(spec.name, start, recorder, clock):
            pass
    except BotFailed as error:
        return [recorder.as_written(str(error))]
    return []


def _try_packing(spec: BotSpec) -> tuple[bytes | None, list[str]]:
    try:
        return pack(spec.source), []
    except ArenaError as error:
        advice = "A bot that cannot be uploaded can play with `arena submit NAME --remote`."
        return None, [f"An upload would be refused. {error} {advice}"]


def _judge_imports(spec: BotSpec, packages: Packages) -> tuple[list[str], list[str]]:
    """Problems and advice. Only the organiser knows what a runtime of their own has installed."""
    if not spec.main or packages.modules is None:
        return [], []
    found = list(unavailable_imports(spec.main, packages.modules))
    if found and spec.runtime != "python":
        modules = ", ".join(sorted({module for *_, module in found}))
        return [], [f"Ask the organiser whether the runtime {spec.runtime} has {modules}."]
    problems = [
        f"{file}, line {line} imports {module}, which an uploaded bot cannot: it has the standard "
        f"library, {', '.join(AVAILABLE)}, its own files and the packages in its {REQUIREMENTS}. "
        + _remedy(module)
        for file, line, module in found
    ]
    return problems, []


def _remedy(module: str) -> str:
    if module.partition(".")[0] == "arena":  # no package brings the rest of it
        return "Do without it, or play from your own machine with `arena submit NAME --remote`."
    return f"Name the package in a {REQUIREMENTS} beside the bot, and give their folder as the bot."
