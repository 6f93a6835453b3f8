"""`load`: turns replay files back into the result of a run."""

import os
import time
from collections.abc import Iterable, Iterator
from glob import glob

from arena import terminal
from arena.analysis.luck import MODEL_VERSION
from arena.enums import Luck
from arena.errors import ArenaError, NotFound
from arena.local.scoreboard import Scoreboard
from arena.local.workers import Workers
from arena.replays.files import read_replays
from arena.replays.playback import BadReplay
from arena.workbench.arguments import PathLike, absolute, luck_from
from arena.workbench.comparing.result import CompareDocument, CompareResult
from arena.workbench.loading.collection import Collection
from arena.workbench.loading.shards import NotOneComparison, Shards
from arena.workbench.playing.luck import with_luck
from arena.workbench.playing.result import PlayDocument, PlayResult
from arena.workbench.results.games import KeptGames, RunFacts


def load(
    *files: PathLike | Iterable[PathLike], luck: str | None = None, progress: bool = True
) -> PlayResult | CompareResult:
    """Return the result that one run would have given for all the games in these replay files.

    A file's name can be a pattern, such as "shards/*.jsonl.gz". The games of one comparison give a
    CompareResult, and any others give the standings. `luck` is as in `play`, and asks for standings
    even from a comparison. By default it is what the runs had.

    Every game is verified. One that is there twice counts once, and so does one that two runs with
    the same seed both played. The result says how many `duplicates` there were.
    """
    began, chosen = time.monotonic(), None if luck is None else luck_from(luck)
    games, kept = _read(list(_paths(files)), progress), KeptGames()
    for sentence in games.tell_namesakes_apart():
        terminal.remark(sentence)
    shards, facts = _shards(games) if chosen is None else None, _facts(games)
    with (
        Workers(1) as workers,
        terminal.progress("Counting", len(games), False, progress) as update,
    ):
        if shards:
            compared: CompareDocument = {
                "new": shards.question["labels"][0],
                "old": shards.question["labels"][1],
                **shards.figures(kept, workers, update),
                **facts,
                "luck_model": MODEL_VERSION,
                "seconds": round(time.monotonic() - began, 3),
            }
            return CompareResult(compared, kept, games.duplicates)
        chosen = chosen or _luck_of_the_runs(games)
        scoreboard = Scoreboard([player["name"] for player in facts["players"]], chosen)
        for match, record in with_luck(games, chosen, workers):
            scoreboard.count(match, record)
            kept.add(match, record)
            update(advance=1)
    document: PlayDocument = {**scoreboard.document(), **facts}
    document["seconds"] = round(time.monotonic() - began, 3)
    return PlayResult(document, kept, games.duplicates)


def _paths(files: Iterable[PathLike | Iterable[PathLike]]) -> Iterator[str]:
    """Patterns are expanded here, because Python and the shells of Windows leave them alone."""
    for file in files:
        if isinstance(file, bytes) or not isinstance(file, os.PathLike | Iterable):
            kind = type(file).__name__
            raise ArenaError(f"load takes the paths of replay files, not a value of type {kind}.")
        if not isinstance(file, str | os.PathLike):
            yield from _paths(file)
        elif (path := absolute(file)).exists():
            yield str(path)
        elif found := glob(os.path.expanduser(file), root_dir=absolute("."), recursive=True):  # noqa: PTH111, PTH207 (it may be absolute)
            yield from (str(absolute(each)) for each in sorted(found))
        else:
            raise NotFound(f"No file matches {file}.")


def _read(paths: list[str], progress: bool) -> Collection:
    if not paths:
        raise ArenaError('Name at least one replay file, as in: load("games.jsonl")')
    games = Collection()
    with terminal.progress("Reading", None, False, progress) as update:
        for path in paths:
            before = len(games) + games.duplicates
            for replay in read_replays(path):
                try:
                    games.add(replay)
                except BadReplay as error:
                    raise ArenaError(f"{path}: {error}") from None
                update(advance=1)
            if len(paths) > 1 and len(games) + games.duplicates == before:
                terminal.remark(f"{path} has no games.")
    if not games:
        raise NotFound(f"There are no games in {', '.join(paths)}.")
    return games


def _shards(games: Collection) -> Shards | None:
    for run in (match.run for match in games.matches):
        if run and "compare" in run:
            try:
                return Shards(games, run)
            except NotOneComparison as reason:
                terminal.remark(f"These games give standings and no verdict, because {reason}.")
                break
    return None


def _luck_of_the_runs(games: Collection) -> Luck:
    settings = {match.run.get("luck") if match.run else None for match in games.matches}
    if settings == {Luck.RANK}:
        return Luck.RANK
    dealt = (record.HasField("adjustment") for _, record in games if record.hands)
    return Luck.SHOW if next(dealt, False) and all(dealt) else Luck.OFF


def _facts(games: Collection) -> RunFacts:
    players = {player["name"]: player for match in games.matches for player in match.players}
    order = [name for match in games.matches if match.run for name in match.run["bots"]]
    versions = {record.arena_version for _, record in games}
    return {
        "seed": ", ".join(sorted({match.seed for match in games.matches if match.seed})),
        "arena_version": ", ".join(sorted(filter(None, versions))),
        "players": [players[name] for name in dict.fromkeys([*order, *players]) if name in players],
        "rules": games.matches[0].rules.as_dict(),
    }
