"""The JSON of `arena tune`."""

from typing import TypedDict

from arena.packaging.provenance import Provenance
from arena.workbench.comparing.figures import GainOnSameDeals
from arena.workbench.tuning.search_space import ChoicesDocument, RangeDocument, Values


class Candidate(TypedDict):
    values: Values
    score: float
    forfeits: int


class Round(TypedDict):
    games_each: int
    candidates: list[Candidate]
    best: Values


class Confirmation(GainOnSameDeals):
    games_each: int


class Findings(TypedDict):
    """`confirmation` is None if the run was stopped, or ended at the starting values."""

    best: Values
    verdict: str
    finished: bool
    confirmation: Confirmation | None
    rounds: list[Round]
    forfeits: dict[str, int]
    games: int


class TuneDocument(Findings, Provenance):
    bot: str
    tuned: str
    against: list[str]
    params: dict[str, RangeDocument | ChoicesDocument]
    start: Values
    budget: int
    rules: dict[str, int | bool]
    luck_model: str
    checkpoint: str | None
    seconds: float
