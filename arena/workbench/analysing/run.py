"""`analyse`: the cost of every move in some games, on several cores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import cast

from arena.analysis.mistakes import JudgedMove, judge_moves
from arena.errors import NotFound, OverLimit
from arena.local.each_game import each_game
from arena.local.judge import judge_version, load_judge
from arena.replays.files import read_replays
from arena.replays.format import Replay
from arena.replays.selecting import lost_by, played_by, seats_named
from arena.workbench.analysing.figures import AnalysisTotals
from arena.workbench.analysing.result import AnalysisResult
from arena.workbench.arguments import check_counts, type_checked
from arena.workbench.results.games import GamesReport
from arena.workbench.results.report import Interrupted

Games = str | PathLike[str] | Replay | Iterable[Replay] | GamesReport
MOST_GAMES_WITH_EVERY_MOVE = 500


@type_checked
def analyse(
    games: Games,
    bot: str | None = None,
    *,
    game: str | int | None = None,
    losses: str | None = None,
    limit: int | None = None,
    top: int = 10,
    every_move: bool = False,
    jobs: int | None = None,
    progress: bool = True,
) -> AnalysisResult:
    """Find the moves that gave away the most chance of winning, and total the cost for each bot.

    `games` is a replay file, a replay, several replays, or a result of `play` or `compare`. With
    `bot`, only that bot's moves are judged. `game` picks one game by its id or its place (from 1),
    `losses` picks the games that a bot lost, and `limit` stops after so many games.

    The result prints its `top` worst mistakes. With `every_move` it also holds every decision,
    mistaken or not. `jobs` is the number of processes; by default a long run uses every core.
    """
    check_counts(limit=limit, top=top, jobs=jobs)
    file = Path(games) if isinstance(games, str | PathLike) else None
    read = partial(read_replays, file) if file else partial(iter, _in_memory(games))
    places = _choose(read(), bot, game, losses, limit, file or "The input")
    if every_move and len(places) > MOST_GAMES_WITH_EVERY_MOVE:
        raise OverLimit(
            f"Every move can be listed for at most {MOST_GAMES_WITH_EVERY_MOVE} games, "
            f"not {len(places)}. Pick one game, or set a limit."
        )

    totals, interrupted = AnalysisTotals(every_move), False
    wanted = set(places)
    chosen = (replay for place, replay in enumerate(read(), 1) if place in wanted)
    try:
        with closing(each_game(partial(_judge, bot), chosen, len(places), jobs, progress)) as done:
            for place, (replay, moves) in zip(places, done, strict=False):
                totals.add(place, replay, _seats(replay, bot), moves)
    except KeyboardInterrupt:
        interrupted = True
    result = AnalysisResult(totals.document(judge_version()), read, file, top)
    if interrupted:
        raise Interrupted(result)
    return result


def _in_memory(games: Games) -> Sequence[Replay]:
    """They are read more than once, which a generator does not allow."""
    if isinstance(games, GamesReport):
        return games.replays
    replays = [games] if isinstance(games, Mapping) or not isinstance(games, Iterable) else games
    replays = replays if isinstance(replays, Sequence) else list(replays)
    if replays and not (isinstance(replays[0], Mapping) and "hands" in replays[0]):
        raise TypeError(
            "analyse takes a replay file's path, a replay, several replays, or a result of play "
            f"or compare, and not {games!r:.60}"
        )
    return cast("Sequence[Replay]", replays)


def _choose(
    replays: Iterable[Replay],
    bot: str | None,
    game: str | int | None,
    losses: str | None,
    limit: int | None,
    source: object,
) -> list[int]:
    """The places of the games to analyse. A wrong name is thus found before any long wait."""
    place = 0

    def counted() -> Iterator[Replay]:
        nonlocal place
        for place, replay in enumerate(replays, 1):
            if game in (None, replay["id"], str(place), place):
                yield replay
                if game is not None:
                    return

    chosen = counted()
    if bot is not None:
        chosen = played_by(bot, chosen)
    if losses is not None:
        chosen = lost_by(losses, chosen)
    # The filters hold no game back, so `place` is that of the game which they have just given.
    places = [place for _ in islice(chosen, limit)]
    if not places:
        raise NotFound(f"{source} has no game{'s' if game is None else f' {game}'}.")
    return places


def _seats(replay: Replay, bot: str | None) -> list[int]:
    return [0, 1] if bot is None else seats_named(replay, bot)


def _judge(bot: str | None, replay: Replay) -> list[JudgedMove]:
    return list(judge_moves(replay, load_judge(), _seats(replay, bot)))
