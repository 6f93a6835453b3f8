"""`tune`: search for a bot's best parameters, and confirm them on fresh deals."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import asdict

from arena.analysis.luck import MODEL_VERSION
from arena.packaging.provenance import run_provenance
from arena.replays.format import arena_version
from arena.terminal import progress as progress_bar
from arena.workbench.arguments import PathLike, absolute, check_counts, rules_from, type_checked
from arena.workbench.entrants import BotLike, bot_list, with_parameters
from arena.workbench.results.report import Interrupted
from arena.workbench.tuning.budget import TuningRun
from arena.workbench.tuning.checkpoint import Checkpoint
from arena.workbench.tuning.figures import TuneDocument
from arena.workbench.tuning.result import TuneResult
from arena.workbench.tuning.scoring import Scorer
from arena.workbench.tuning.search_space import Wanted, read_space, starting_values
from referee.gin.rules import Rules


@type_checked
def tune(
    bot: BotLike,
    params: Mapping[str, Wanted],
    *,
    against: BotLike | Sequence[BotLike] = (),
    games: int = 10_000,
    seed: str | int | None = None,
    rules: Rules | PathLike = "standard",
    jobs: int | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    progress: bool = True,
) -> TuneResult:
    """Search for the values of `params` with which `bot` wins most, and measure what they gain.

    Each parameter has a tuple `(low, high)` or a list of choices, as in
    `tune(Mine, {"knock_at": (0, 10), "style": ["bold", "shy"]}, against="heuristic")`. The default
    opponent is the bot with its starting values. At most `games` games are played, and the last
    fifth of them compare the winner with the starting values on fresh deals.

    Progress is saved in the file `checkpoint`, and the same call carries on from there. The other
    arguments are those of `play`. Every bot must be in Python.
    """
    if not isinstance(params, Mapping):
        raise TypeError(f'params is a dictionary, such as {{"depth": (1, 5)}}, not {params!r:.60}')
    check_counts(games=games, jobs=jobs)
    began, opponents = time.monotonic(), bot_list(against) or [bot]
    rules, saved = rules_from(rules), Checkpoint(absolute(checkpoint) if checkpoint else None)
    seed = saved.seed(seed)
    with ExitStack() as stack:
        scorer = stack.enter_context(Scorer(bot, opponents, rules, jobs, executor))
        own, *others = scorer.bots.values()
        saved.note_bots([own, *others])
        space = read_space(own.player["name"], scorer.bot_class, params)
        start = starting_values(scorer.bot_class, own.parameters, space)
        ranges = {name: each.document() for name, each in space.items()}
        run = TuningRun(scorer, saved, space, start, int(games), seed)
        saved.begin(
            {
                "the bot's code": own.player["fingerprint"],
                "the starting values": own.player["parameters"],
                "the parameters to tune": ranges,
                "the opponents": [
                    (o.player["fingerprint"], o.player["parameters"]) for o in others
                ],
                "the number of games": int(games),
                "the rules": asdict(rules),
                "the seed": seed,
                "the arena's version": [arena_version(), MODEL_VERSION],
            }
        )
        update = stack.enter_context(progress_bar("Starting", games, ticking=False, shown=progress))
        try:
            run.search(update)
            run.confirm(update)
        except KeyboardInterrupt:
            pass
        finally:
            kept = saved.close(run.is_worth_resuming)
    tuned = with_parameters(bot, **run.best)
    document: TuneDocument = {
        "bot": str(with_parameters(bot)),
        "tuned": str(tuned),
        "against": [str(with_parameters(opponent)) for opponent in opponents],
        "params": ranges,
        "start": start,
        **run.document(),
        "budget": int(games),
        "rules": rules.as_dict(),
        "luck_model": MODEL_VERSION,
        "checkpoint": str(kept) if kept else None,
        **run_provenance(seed, (each.player for each in scorer.bots.values())),
        "seconds": round(time.monotonic() - began, 3),
    }
    result = TuneResult(document, tuned)
    if not run.is_finished:
        raise Interrupted(result)
    return result
