"""The games of a local run. Each one's secret follows from the seed, so a run repeats exactly."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256

from arena.competitions.pairing import round_robin
from arena.replays.format import MatchFacts, Player, local_match_id
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.limits import MOST_TABLES
from referee.v1.referee_pb2 import Fixture


@dataclass(frozen=True)
class Terms:
    """`games` is for each pair. If `mirrored`, games 2n and 2n+1 share their deals."""

    games: int
    seed: str
    rules: Rules
    clock: Clock
    most_tables: int = MOST_TABLES
    mirrored: bool = False
    keeps_prints: bool = False


class LocalMatch:
    """The games with these `numbers`, whose deals follow from the run's seed and from `index`.

    Several lanes may play one match at once, each taking the next fixture as it has room.
    """

    def __init__(self, facts: MatchFacts, index: int, numbers: range, mirrored: bool) -> None:
        self.facts, self.numbers = facts, numbers
        self.names = facts.players[0]["name"], facts.players[1]["name"]
        self._index, self._mirrored = index, mirrored
        self._next_number = numbers.start
        self._put_back: list[int] = []
        self._lock = threading.Lock()

    @staticmethod
    def between(first: Player, second: Player, index: int, terms: Terms) -> "LocalMatch":
        players = first, second
        facts = MatchFacts(local_match_id(), players, terms.rules, terms.clock, seed=terms.seed)
        return LocalMatch(facts, index, range(terms.games), terms.mirrored)

    def part(self, numbers: range) -> "LocalMatch":
        return LocalMatch(self.facts, self._index, numbers, self._mirrored)

    @property
    def all_begun(self) -> bool:
        return self._next_number >= self.numbers.stop and not self._put_back

    def fixture(self, number: int) -> Fixture:
        deal = number // 2 if self._mirrored else number
        secret = sha256(f"{self.facts.seed}/{self._index}/{deal}".encode()).digest()
        return Fixture(number=number, secret=secret)

    def fixtures(self, taken: set[int]) -> Iterator[Fixture]:
        """The number of each fixture is added to `taken` as it is yielded."""
        while True:
            with self._lock:
                if self.all_begun:
                    return
                if self._put_back:
                    number = self._put_back.pop()
                else:
                    number = self._next_number
                    self._next_number += 1
            taken.add(number)
            yield self.fixture(number)

    def put_back(self, numbers: Iterable[int]) -> None:
        """These fixtures were taken and not played. They are given out again, on the same deals."""
        with self._lock:
            self._put_back = sorted([*self._put_back, *numbers], reverse=True)


def schedule(players: Sequence[Player], terms: Terms) -> list[LocalMatch]:
    """A round robin."""
    named = {player["name"]: player for player in players}
    pairs = enumerate(round_robin(list(named)))
    return [LocalMatch.between(named[a], named[b], index, terms) for index, (a, b) in pairs]


def distinct(names: Sequence[str]) -> list[str]:
    """Repeated names get a suffix: simple, simple-2."""
    given: list[str] = []
    for name in names:
        candidate, copy = name, 1
        while candidate in given or (copy > 1 and candidate in names):
            copy += 1
            candidate = f"{name}-{copy}"
        given.append(candidate)
    return given
