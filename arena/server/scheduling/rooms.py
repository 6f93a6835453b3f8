"""What room each worker has left, and which matches make the best use of its sandboxes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil

from arena.server.scheduling.snapshot import MatchInfo, PartInfo, PlayerInfo, Snapshot

# So many shares make a sandbox. An exchange with a container costs as much as thirty quick moves,
# and it carries a move for each open game in any of its matches.
WHOLE = 32
SLOT = 2 * WHOLE  # a match takes its larger share of one, or all of it if it fills a sandbox
_MOST_MATCHES = 512  # unless a worker has more slots than this, since each has threads and a lease
_LONGEST_WAVE = 40.0  # seconds, after which its matches may be stuck
_SHORT_WAVE = 10.0  # for so few matches that cores may be idle
_LAST_MATCH = 3.0  # for the last one, whose bots would otherwise need a wave of their own


def share_of(games: int, games_at_once: int) -> int:
    """How much of an upload's sandbox its match against another upload takes.

    >>> [share_of(20, at_once) for at_once in (0, 16, 40, 100, 1024)]
    [32, 32, 16, 7, 1]
    """
    return min(ceil(WHOLE * games / games_at_once), WHOLE) if games_at_once else WHOLE


Shares = Mapping[tuple[str, str], int]
"""What a match takes of the sandbox of each of its uploads, by competition and bot."""


class Room:
    """One worker. What is too much for it even when it is empty runs alone."""

    def __init__(self, worker: PartInfo) -> None:
        self.worker, self.is_invited = worker.id, worker.is_invited
        self.free = SLOT * worker.slots
        self._least = min(ceil(self.free / _MOST_MATCHES), SLOT)
        self._cpus = ceil(worker.cpus)
        self._has_sandbox = not worker.sandbox_problem
        self._sandboxes = worker.sandboxes  # that it may yet be given
        # An upload's matches may be slow, so it never has more than half of the places.
        places = min(worker.slots, worker.sandboxes // 2)
        self._copies_allowed = max(min(max(self._cpus, 2), places // 2), 1)
        self._taken = Counter[tuple[str, str]]()
        self._apart: set[tuple[str, str]] = set()  # the uploads of matches that share none

    @property
    def most_copies(self) -> int:
        """How many sandboxes one upload may now have. It gets more while cores could be idle."""
        return 1 if len(self._taken) > 2 * self._cpus else self._copies_allowed

    def matches_apart(self, competition: str) -> int:
        """How many of its matches here have no bot in common. All those of one bot count once."""
        return sum(name == competition for name, _ in self._apart) // 2

    def is_in_a_wave(self, competition: str, since_start: float, since_several: float) -> bool:
        """The seconds are since a match of it began here, and since several apart were playing."""
        if (matches := self.matches_apart(competition)) > 1:
            return since_start < (_LONGEST_WAVE if matches > self._cpus + 1 else _SHORT_WAVE)
        return matches == 1 and since_several < _LAST_MATCH

    def copies_needed(self, shares: Shares) -> int:
        return max((_copies(self._taken[bot] + shares[bot]) for bot in shares), default=1)

    def has_alone(self, shares: Shares, sharers: int) -> bool:
        """Its uploads are in no other match, and it would fill the sandboxes of all but so many."""
        is_free = not any(self._taken[bot] for bot in shares)
        return is_free and sum(share < WHOLE for share in shares.values()) == sharers

    def has_memory_for(self, shares: Shares) -> bool:
        if not shares or not self._has_sandbox:
            return not shares
        return not self._taken or self._more_sandboxes(shares) <= max(self._sandboxes, 0)

    def take_no_more_sandboxes(self) -> None:
        self._sandboxes = 0

    def add(self, shares: Shares) -> None:
        # A bot that is no longer trusted to share still has only the sandboxes that it had.
        most = WHOLE * self._copies_allowed
        shares = {bot: share if self._taken[bot] < most else 0 for bot, share in shares.items()}
        larger = max(shares.values(), default=WHOLE)
        self.free -= SLOT if larger == WHOLE else max(larger, self._least)
        self._sandboxes -= self._more_sandboxes(shares)
        self._taken.update(shares)
        if len(shares) == 2 and self._apart.isdisjoint(shares):
            self._apart.update(shares)

    def add_trial(self) -> None:
        self.free, self._sandboxes = self.free - SLOT, self._sandboxes - 1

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

    @property
    def emptiest_own(self) -> Room | None:
        own = (room for room in self if not room.is_invited)
        return max(own, key=lambda room: room.free, default=None)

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

    def of_tournament(
        self, queue: Sequence[MatchInfo], room: Room, in_a_wave: bool
    ) -> Iterable[MatchInfo]:
        """The matches to offer a room for one tournament.

        Neighbours in a queue share their bots, so each worker begins at a place of its own.

        A match needs as many exchanges with a sandbox as its longest game has moves, and it shares
        those only with matches that play at the same time. So they begin in waves. During a wave
        only those start that fill a sandbox, as a bot's first match does. It is best for two such
        bots to meet, but the odd one out must not be left for a wave of its own.
        """
        start = len(queue) * list(self).index(room) // len(self._rooms)
        queue = [*queue[start:], *queue[:start]] if start else queue
        if in_a_wave:
            return (m for n in (0, 1) for m in queue if room.has_alone(self.shares(m), sharers=n))
        return queue


def _copies(shares: int) -> int:
    return -(-shares // WHOLE)
