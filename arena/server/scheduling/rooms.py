"""What room each worker has left, and which matches make the best use of its sandboxes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil

from arena.server.scheduling.snapshot import MatchInfo, PartInfo, PlayerInfo, Snapshot

WHOLE = 8  # shares make a sandbox, and also a worker's slot


def share_of(games: int, games_at_once: int) -> int:
    """How much of an upload's sandbox its match against another upload takes.

    >>> [share_of(20, at_once) for at_once in (0, 16, 40, 100, 1024)]
    [8, 8, 4, 2, 1]
    """
    return min(ceil(WHOLE * games / games_at_once), WHOLE) if games_at_once else WHOLE


Shares = Mapping[tuple[str, str], int]
"""What a match takes of the sandbox of each of its uploads, by competition and bot."""


class Room:
    """One worker. What is too much for it even when it is empty runs alone."""

    def __init__(self, worker: PartInfo) -> None:
        self.worker = worker.id
        self.free = WHOLE * worker.slots
        self._cpus = ceil(worker.cpus)
        self._has_sandbox = not worker.sandbox_problem
        self._sandboxes = worker.sandboxes  # that it may yet be given
        # An upload's matches may be slow, so it never has more than half of the places.
        places = min(worker.slots, worker.sandboxes // 2)
        self._copies_allowed = max(min(max(self._cpus, 2), places // 2), 1)
        self._taken = Counter[tuple[str, str]]()

    @property
    def most_copies(self) -> int:
        """How many sandboxes one upload may now have. It gets more while cores could be idle."""
        return 1 if len(self._taken) > 2 * self._cpus else self._copies_allowed

    def copies_needed(self, shares: Shares) -> int:
        return max((_copies(self._taken[bot] + shares[bot]) for bot in shares), default=1)

    def has_memory_for(self, shares: Shares) -> bool:
        if not shares or not self._has_sandbox:
            return not shares
        return not self._taken or self._more_sandboxes(shares) <= max(self._sandboxes, 0)

    def take_no_more_sandboxes(self) -> None:
        self._sandboxes = 0

    def add(self, shares: Shares) -> None:
        self.free -= ceil(sum(shares.values()) / len(shares)) if shares else WHOLE
        self._sandboxes -= self._more_sandboxes(shares)
        self._taken.update(shares)

    def add_trial(self) -> None:
        self.free, self._sandboxes = self.free - WHOLE, self._sandboxes - 1

    def _more_sandboxes(self, shares: Shares) -> int:
        taken = self._taken
        return sum(_copies(taken[bot] + shares[bot]) - _copies(taken[bot]) for bot in shares)


class Rooms:
    """`placed` has the worker of each match that is under way, for the next plan's memory."""

    def __init__(self, snapshot: Snapshot, under_way: Iterable[MatchInfo]) -> None:
        self.placed: dict[int, str] = {}
        self._uploads = snapshot.cpus
        self._at_once: dict[str, Mapping[PlayerInfo, int]] = {
            competition.name: competition.games_at_once for competition in snapshot.competitions
        }
        self._rooms = {w.id: Room(w) for w in sorted(snapshot.workers, key=lambda w: w.id)}
        self._under_way: set[MatchInfo] = set()
        known = snapshot.memory.placed
        # A new scheduler has to guess where they are.
        for match in sorted(under_way, key=lambda match: known.get(match.id) not in self._rooms):
            if room := self._rooms.get(known.get(match.id, "")) or self.emptiest:
                self.add(match, room)

    def __iter__(self) -> Iterator[Room]:
        return iter(self._rooms.values())

    @property
    def emptiest(self) -> Room | None:
        return max(self, key=lambda room: room.free, default=None)

    def shares(self, match: MatchInfo) -> Shares:
        name, uploads = match.competition, [p for p in match.players if p in self._uploads]
        at_once = self._at_once.get(name, {}) if len(uploads) == 2 else {}
        return {(name, p.name): share_of(match.games, at_once.get(p, 0)) for p in uploads}

    def add(self, match: MatchInfo, room: Room) -> None:
        self._under_way.add(match)
        self.placed[match.id] = room.worker
        room.add(self.shares(match))

    def by_preference(self, queue: Iterable[MatchInfo], room: Room) -> Iterator[MatchInfo]:
        """Those that may start, as others are added. A further copy of a bot is the last resort."""
        waiting = []
        for match in queue:
            if match not in self._under_way:
                if room.copies_needed(self.shares(match)) == 1:
                    yield match
                else:
                    waiting.append(match)
        for match in waiting:
            is_allowed = room.copies_needed(self.shares(match)) <= room.most_copies
            if is_allowed and match not in self._under_way:
                yield match

    def from_own_part(self, queue: Sequence[MatchInfo], room: Room) -> Sequence[MatchInfo]:
        """Neighbours in a queue share their bots, so each worker begins at a place of its own."""
        start = len(queue) * list(self).index(room) // len(self._rooms)
        return [*queue[start:], *queue[:start]] if start else queue


def _copies(shares: int) -> int:
    return -(-shares // WHOLE)
