"""Measures the luck of a round robin's games, each by itself, as an arena does."""

from collections.abc import Iterable, Iterator
from itertools import islice

from arena.enums import Luck
from arena.local.workers import Task, Workers
from arena.replays.format import MatchFacts
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

Games = Iterable[tuple[MatchFacts, GameRecord]]
_GAMES_IN_A_TASK = 16


def with_luck(games: Games, luck: Luck, workers: Workers) -> Games:
    """The same games in the same order, with their adjustments unless `luck` is off."""
    return games if luck == Luck.OFF else _adjusted(iter(games), workers)


def _adjusted(games: Iterator[tuple[MatchFacts, GameRecord]], workers: Workers) -> Games:
    pending: list[tuple[tuple[MatchFacts, ...], Task[list[GameRecord]]]] = []
    while (batch := list(islice(games, _GAMES_IN_A_TASK))) or pending:
        if batch:
            matches, records = zip(*batch, strict=True)
            pending.append((matches, workers.submit(_adjust, matches[0].rules, list(records))))
        while pending and (not batch or pending[0][1].done() or len(pending) > 2 * workers.count):
            matches, task = pending.pop(0)
            yield from zip(matches, task.result(), strict=True)


def _adjust(rules: Rules, records: list[GameRecord]) -> list[GameRecord]:
    from arena.analysis.adjustments import adjust  # noqa: PLC0415 (numpy)
    from arena.analysis.luck import MODEL_VERSIONS  # noqa: PLC0415

    for record in records:
        if record.hands and record.adjustment.model not in MODEL_VERSIONS:
            adjust(rules, record)
    return records
