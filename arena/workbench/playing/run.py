"""`play`: a round robin on this machine."""

from concurrent.futures import Executor
from dataclasses import replace

from arena.errors import ArenaError
from arena.local.schedule import schedule
from arena.local.scoreboard import Scoreboard
from arena.replays.format import Run
from arena.terminal import remark
from arena.workbench.arguments import PathLike, check_counts, luck_from, type_checked
from arena.workbench.entrants import BotLike, with_parameters
from arena.workbench.playing.local_run import Options, local_run
from arena.workbench.playing.luck import with_luck
from arena.workbench.playing.result import PlayDocument, PlayResult
from arena.workbench.results.report import Interrupted
from referee.gin.rules import Rules
from referee.limits import MOST_TABLES


@type_checked
def play(
    *bots: BotLike,
    games: int = 100,
    seed: str | int | None = None,
    rules: Rules | PathLike = "standard",
    luck: str = "off",
    jobs: int | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    keep_games: bool = True,
    progress: bool = True,
    debug: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    tables: int = MOST_TABLES,
    logs: PathLike | None = None,
    referees: int | None = None,
) -> PlayResult:
    """Play `games` games between each pair of bots, and return the standings and the games.

    The same `seed` gives the same games. `rules` is a preset's name, a rules file or a `Rules`.
    `jobs` is the number of processes. By default a short run stays in this process, and a long one
    uses every core and shows a bar, unless `progress` is False. With an `executor`, which is any
    `concurrent.futures.Executor`, its workers play the games instead.

    If `luck` is "show", the standings also have each bot's score with the luck of the cards taken
    out. If it is "rank", that score decides the order, and luck is taken out of the ratings too.

    `out` names a replay file to write, and `logs` names a folder for what the bots print. If
    `keep_games` is False, the result holds only the figures. An exception in a bot forfeits its
    game, but with `debug` it is raised here instead.

    Python bots play with no clock. If you give `move_time` or `bank` in seconds, or a bot in
    another language, the run is refereed as `arena play` is, and `tables` and `referees` work like
    that command's options. A wrong option, or a bot that cannot start, raises ArenaError.

    >>> play("heuristic", "random", games=4, seed="a").standings[0]["wins"]
    4
    """
    if any(isinstance(bot, list | tuple) for bot in bots):
        raise TypeError("Give each bot as an argument of its own. For a list, write play(*bots).")
    if len(bots) < 2:
        first = with_parameters(bots[0]) if bots else "mine.py"
        raise ArenaError(f"Name at least two bots, as in: play({str(first)!r}, 'simple')")
    check_counts(games=games)
    use_of_luck = luck_from(luck)
    options = Options(
        seed=seed,
        rules=rules,
        jobs=jobs,
        executor=executor,
        out=out,
        keep_games=keep_games,
        progress=progress,
        debug=debug,
        move_time=move_time,
        bank=bank,
        tables=tables,
        logs=logs,
        referees=referees,
    )
    with local_run(bots, options) as run:
        scoreboard, terms = Scoreboard(list(run.bots), use_of_luck), run.terms(games)
        asked = Run(bots=list(run.bots), luck=use_of_luck.value)
        matches = schedule([bot.player for bot in run.bots.values()], terms)
        update = run.progress_bar("Playing", games * len(matches))
        for match, record in with_luck(run.play(matches, terms), use_of_luck, run.workers):
            run.keep(replace(match, run=asked), record)
            if forfeit := scoreboard.count(match, record):
                remark(forfeit)
            update(advance=1)
    document: PlayDocument = {**scoreboard.document(), **run.provenance()}
    result = PlayResult(document, run.kept)
    if run.interrupted:
        raise Interrupted(result)
    return result
