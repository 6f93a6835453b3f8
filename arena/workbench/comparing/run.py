"""`compare`: mirrored pairs of games are played until it is known whether a bot is better."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from arena.analysis.luck import MODEL_VERSION
from arena.competitions.sequential import Bounds, Verdict
from arena.errors import ArenaError
from arena.local.schedule import LocalMatch, Terms, distinct
from arena.replays.format import Player, Question, Run
from arena.terminal import remark
from arena.workbench.arguments import (
    TABLES_TO_COMPARE,
    PathLike,
    absolute,
    check_counts,
    type_checked,
)
from arena.workbench.comparing.checkpoint import SavedGames
from arena.workbench.comparing.figures import Comparison, ComparisonAgainst
from arena.workbench.comparing.luck import adjusted_pairs
from arena.workbench.comparing.result import ESTIMATE, CompareDocument, CompareResult
from arena.workbench.entrants import BotLike, bot_list, with_parameters
from arena.workbench.playing.local_run import Options, local_run
from arena.workbench.results.report import Interrupted
from referee.gin.rules import Rules

_MOST_GAMES = 1_000_000
_FIRST_TURN, _LONGEST_TURN = 16, 500  # in pairs of games


@type_checked
def compare(
    new: BotLike,
    old: BotLike,
    *,
    against: BotLike | Sequence[BotLike] = (),
    games: int | None = None,
    bounds: tuple[float, float] = (0.0, 20.0),
    error_rate: float = 0.05,
    seed: str | int | None = None,
    rules: Rules | PathLike = "standard",
    jobs: int | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    out: PathLike | None = None,
    keep_games: bool = True,
    progress: bool = True,
    debug: bool = False,
    move_time: float | None = None,
    bank: float | None = None,
    tables: int = TABLES_TO_COMPARE,
) -> CompareResult:
    """Measure whether `new` is better than `old`, with the luck of the cards taken out.

    They play each other, or else both play the bots in `against`, on the same deals. By default the
    run stops as soon as it can decide between the two gains in `bounds`, which are in Elo. If
    either gain is the true one, it picks wrongly with a chance of about `error_rate`.

    The gain and its interval allow for that stopping. For a narrower interval, set `games`. Each
    bot then plays that many games against each opponent. The other arguments are those of `play`.

    The games are saved in the file `checkpoint`, and the same call carries on from there.

    >>> compare("heuristic", "heuristic", against="simple", games=4).verdict
    'no difference'
    """
    test, games = _checked_bounds(bounds, error_rate), _in_pairs(games)
    opponents, began = bot_list(against), time.monotonic()
    # A bot met with other parameters has the same name, so the arguments tell them apart best.
    labels = [str(with_parameters(bot)) for bot in (new, old, *opponents)]
    if new != old:  # a notebook can define two classes under one name
        labels[:2] = distinct(labels[:2])
    comparison = (
        ComparisonAgainst(test, games, labels[2:]) if opponents else Comparison(test, games)
    )
    saved = SavedGames(absolute(checkpoint)) if checkpoint else None
    question = Question(
        labels=labels,
        bounds=[test.low, test.high],
        error_rate=float(error_rate),
        games=games and int(games),
    )
    options = Options(
        seed=saved.seed(seed) if saved else seed,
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
    )
    with local_run([new, old, *opponents], options) as run, saved or nullcontext():
        asked = Run(bots=list(run.bots), compare=question)
        terms = run.terms(games or _MOST_GAMES, mirrored=True)
        matches = _matches([bot.player for bot in run.bots.values()], terms)
        update = run.progress_bar("Starting", games * len(matches) if games else 100)
        if run.has_lanes:  # here, each step of numpy would wait for the referee's thread
            run.workers.count = min(run.workers.count, len(matches))
            run.workers.start()
        turns, play = list(_in_turns(matches, may_stop=not games)), partial(run.play, terms=terms)
        if saved:
            saved.begin(list(run.bots.values()), terms)
        played = saved.play(turns, play) if saved else play(turns)
        for pairs in adjusted_pairs(played, [match.facts for match in matches], run.workers):
            for forfeit in comparison.add(pairs):
                remark(forfeit)
            for pair in pairs:
                for record in pair.games:
                    run.keep(replace(pair.match, run=asked), record)
            if comparison.verdict is not Verdict.UNDECIDED:
                break
            so_far = comparison.document()
            done = so_far["games"] if games else 100 * abs(so_far["evidence"])
            update(description=ESTIMATE.format_map(so_far), completed=done)
    document: CompareDocument = {
        "new": labels[0],
        "old": labels[1],
        **comparison.document(),
        **run.provenance(),
        "luck_model": MODEL_VERSION,
        "seconds": round(time.monotonic() - began, 3),
    }
    result = CompareResult(document, run.kept)
    if run.interrupted:
        raise Interrupted(result)
    return result


def _checked_bounds(bounds: tuple[float, float], error_rate: float) -> Bounds:
    try:
        low, high = map(float, bounds)
    except (TypeError, ValueError):
        raise ArenaError(
            f"bounds is two gains in Elo, as in (0, 20), not {bounds!r:.60}."
        ) from None
    if not -1000 <= low < high <= 1000:
        raise ArenaError("The bounds take the lower gain first, both within 1000 Elo: 0 and 20.")
    if not 0 < error_rate < 0.5:
        raise ArenaError("--error-rate (error_rate in Python) is between 0 and 0.5, as 0.01 is.")
    return Bounds(low, high, error_rate)


def _in_pairs(games: int | None) -> int | None:
    check_counts(games=games)
    if games and games % 2:
        games += 1
        remark(f"Games are played in pairs, so there will be {games}.")
    return games


def _matches(players: Sequence[Player], terms: Terms) -> list[LocalMatch]:
    new, old, *opponents = players
    if not opponents:
        return [LocalMatch.between(new, old, 0, terms)]
    return matches_against([new, old], opponents, terms)


def matches_against(
    bots: Sequence[Player], opponents: Sequence[Player], terms: Terms
) -> list[LocalMatch]:
    """Opponent by opponent. Each has deals of its own, which are the same for all the `bots`."""
    return [
        LocalMatch.between(bot, opponent, index, terms)
        for index, opponent in enumerate(opponents)
        for bot in bots
    ]


def _in_turns(matches: Sequence[LocalMatch], may_stop: bool) -> Iterator[LocalMatch]:
    """The matches take turns, since a deal counts only once it has been played in all of them.

    A run that `may_stop` needs turns even for one match, or play would run far ahead of its longest
    game, and most of that would be thrown away at the verdict. Turns grow longer, because a
    refereed run waits for the end of each, and may have to start another bot.
    """
    numbers = matches[0].numbers
    pairs = _FIRST_TURN if may_stop or len(matches) > 1 else len(numbers)
    while numbers:
        yield from (match.part(numbers[: 2 * pairs]) for match in matches)
        numbers, pairs = numbers[2 * pairs :], min(pairs + pairs // 2, _LONGEST_TURN)
