"""Scores many settings of one bot's parameters, on the same deals and with the same workers."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from statistics import fmean
from typing import Any

from arena.errors import ArenaError
from arena.local.bot_log import TerminalLog
from arena.local.in_process import InProcessGames
from arena.local.schedule import Terms
from arena.local.workers import Workers
from arena.replays.format import Player
from arena.workbench.adjusted_pairs import adjusted_pairs
from arena.workbench.comparing import matches_against
from arena.workbench.entrants import BotLike, as_text, bot_list, named_bots
from referee.clock import NO_CLOCK
from referee.gin.rules import Rules


class Scorer:
    """Use it in a `with` block. `bots` has the bot and then its opponents, all in Python."""

    def __init__(
        self,
        bot: BotLike,
        against: BotLike | Sequence[BotLike],
        rules: Rules,
        jobs: int | None = None,
    ) -> None:
        with ExitStack() as stack:
            self.bots = stack.enter_context(named_bots([bot, *bot_list(against)]))
            self._name, *self._opponents = self.bots
            if not self._opponents:
                raise ArenaError("Name at least one bot to play against.")
            self._rules, self._workers = rules, stack.enter_context(Workers(jobs))
            logs = {name: TerminalLog(name) for name in self.bots}
            self._games = InProcessGames(
                list(self.bots.values()),
                self._workers,
                lambda name: logs.get(name, logs[self._name]),
            )
            self._loaded = {name: entrant.load() for name, entrant in self.bots.items()}
            self._games.spread()
            self._stack = stack.pop_all()

    def __enter__(self) -> "Scorer":
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def scores(
        self, candidates: Sequence[Mapping[str, object]], seed: str, deals: range
    ) -> list[list[float]]:
        """For each candidate and deal, the luck-adjusted score, averaged over the opponents.

        A deal is a mirrored pair of games against each opponent. A forfeit counts as a loss.
        """
        base = self.bots[self._name]
        variants = {
            f"candidate {number}": replace(
                base,
                player=base.player.copy(),
                parameters={**base.parameters, **{k: as_text(v) for k, v in given.items()}},
            )
            for number, given in enumerate(candidates, 1)
        }
        loaded = dict(self._loaded)
        if not self._workers.are_running:
            loaded |= {name: variant.load() for name, variant in variants.items()}
        players = [
            [Player(name=n, version=1) for n in side] for side in (variants, self._opponents)
        ]
        terms = Terms(2 * deals.stop, seed, self._rules, NO_CLOCK, mirrored=True)
        numbers = range(2 * deals.start, 2 * deals.stop)
        matches = [match.part(numbers) for match in matches_against(players[0], players[1], terms)]
        games = self._games.play(self.bots | variants, matches, loaded)
        scores: list[list[float]] = [[] for _ in variants]
        for pairs in adjusted_pairs(games, [match.facts for match in matches], self._workers):
            for place, own in enumerate(scores):
                own.append(fmean(pair.score for pair in pairs[place :: len(scores)]))
        return scores
