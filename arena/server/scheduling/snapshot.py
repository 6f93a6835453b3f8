"""What the planners know: the arena at one moment, as plain values that never change."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from math import inf
from types import MappingProxyType
from typing import Any, NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from arena.competitions.fixtures import DrawnMatch
from arena.competitions.schemes import references
from arena.competitions.tally import Tally
from arena.enums import BotKind, EntryState, PartKind
from arena.v1.things_pb2 import Competition

PARKED_AFTER = 6  # failures in a row
PARKED_SECONDS = 600
CUT_OFF_SECONDS = 30  # between the seats offered to a bot that did not reach its last one
EMPTY: Mapping[Any, Any] = MappingProxyType({})


class Wait(StrEnum):
    """Why a match waits, where that names no bot and no tournament."""

    NO_SANDBOX = "no worker has a sandbox"
    NO_WORKER = "no worker is free"
    NO_MEMORY = "no worker has memory free for a sandbox"
    BOT_BUSY = "a bot is busy in another match"
    SANDBOX_BUSY = "an upload is busy in another match"
    PACE = "the ladder is keeping to its pace"


def nanoseconds(at: Timestamp) -> int:
    """`ToNanoseconds` checks its message, which is too slow for every bot in every plan."""
    return at.seconds * 10**9 + at.nanos


class Now(NamedTuple):
    wall: int  # nanoseconds since 1970, like deadlines and the other times that people see
    clock: float  # the arena's own seconds, which stand still while the scheduler is down
    step: float = 0.0  # how far the clock has moved since the last plan


class Outage(NamedTuple):
    """The arena could take no uploads between these times, or may have lost those that it took."""

    since: int  # 0 if a backup was restored
    until: int


class PlayerInfo(NamedTuple):
    name: str
    version: int


class MatchInfo(NamedTuple):
    id: int  # 0 until it has been stored
    competition: str
    players: tuple[PlayerInfo, PlayerInfo]
    games: int
    placement: bool = False
    pass_games: bool = False  # they decide whether the first player passes
    late: bool = False  # the first player entered after the tournament had begun
    round: int = 0  # of a knockout or a Swiss tournament, from 1
    decider: bool = False

    @property
    def bots(self) -> tuple[str, str]:
        return self.players[0].name, self.players[1].name


class BotInfo(NamedTuple):
    name: str
    team: str  # a team key, which is empty for a house bot
    kind: str
    version: int
    disqualified: bool = False
    created_at: int = 0
    retired: bool = False
    barred_from: Sequence[str] = ()
    only_drafts: bool = False
    connected_at: int = 0  # when a remote bot first connected, or 0 if it never has
    retired_at: int = 0  # when its own team retired it, or 0

    @property
    def player(self) -> PlayerInfo:
        return PlayerInfo(self.name, self.version)


class EntryInfo(NamedTuple):
    bot: str
    version: int = 0
    state: str = EntryState.ACTIVE
    note: str = ""
    placing: bool = False
    opponent_only: bool = False
    cause: str = ""

    @property
    def player(self) -> PlayerInfo:
        return PlayerInfo(self.bot, self.version)


class LateInfo(NamedTuple):
    """One team's late work, as LateWork in storage.proto."""

    asked: Mapping[PlayerInfo, int] = EMPTY
    entry: PlayerInfo | None = None
    handed_in_at: int = 0
    in_time: tuple[PlayerInfo, ...] = ()


class TrialInfo(NamedTuple):
    player: PlayerInfo
    submitted_at: int  # or when it was promoted, if it began as a draft
    under_way: bool = False
    delayed: bool = False  # the arena could not run it just now, and is waiting to try again
    problem: str = ""  # why the arena could not run it the last time
    draft: bool = False
    stuck: bool = False  # it has been begun again and again, with no verdict
    superseded_at: float = inf  # if stuck, when its team chose a later version that is ready


class AnalysisInfo(NamedTuple):
    game: str
    team: str  # the key of the team that asked for it
    asked_at: int
    under_way: bool = False


class PartInfo(NamedTuple):
    kind: str
    id: str
    slots: int = 0
    cpus: float = 0.0
    sandbox_problem: str = ""
    sandboxes: int = 1024  # that its memory lets it have in play at once
    is_invited: bool = False  # such a worker only plays, and only matches with no remote bot


class Presence(NamedTuple):
    """A remote bot's lobby stream."""

    version: int
    matches: int
    stream: str


class CutOff(NamedTuple):
    """A remote bot was in the lobby, and did not reach the referee that it was sent to."""

    referee: str  # as in a Seat
    stream: str  # the lobby stream that it had
    at: float  # on the arena's clock

    @property
    def what(self) -> str:
        port = self.referee.removeprefix(":")
        place = self.referee if port == self.referee else f"port {port} of the arena's host"
        return f"is in the lobby, but did not reach the referee at {place}"


class Failures(NamedTuple):
    in_a_row: int
    retry_at: float
    last: str

    @property
    def parked(self) -> bool:
        return self.in_a_row >= PARKED_AFTER


class Strength(NamedTuple):
    rating: float = 0.0
    games: int = 0


class CompetitionInfo(NamedTuple):
    """A competition's stored row, and what else its planner must know."""

    terms: Competition  # a planner reads it, and never changes it
    entries: Mapping[str, EntryInfo] = EMPTY
    queue: tuple[MatchInfo, ...] = ()  # queued or running, in the order of their turns
    damage: str = ""  # why it could not be read, in which case it has no entries and no queue
    # Tournaments
    absences: Mapping[str, float] = EMPTY
    pass_records: Mapping[tuple[str, str], Tally] = EMPTY  # by student's bot and reference
    extensions: Mapping[str, int] = EMPTY  # by team, the deadline of each that is still to enter
    late_bots: Mapping[str, str] = EMPTY  # the team of each bot that has an extension
    ended: Mapping[str, int] = EMPTY  # by team, the later deadline as of which it has entered
    late: Mapping[str, LateInfo] = EMPTY  # by team
    joined: tuple[str, ...] = ()  # the bots that teams have chosen, with the latest choice last
    outage: Outage | None = None  # it spanned the deadline, and no admin has yet said what to do
    # Knockout and Swiss tournaments
    drawn: tuple[DrawnMatch, ...] = ()  # read only while the queue is empty
    # Ladders
    paced_until: float = 0.0
    begun: frozenset[int] = frozenset()  # matches that have some games, once the pace allows one
    strengths: Mapping[str, Strength] = EMPTY  # some seconds old
    seconds_a_game: Mapping[PlayerInfo, float] = EMPTY  # of thinking; read if matches may grow
    newcomer_games: Mapping[str, int] = EMPTY  # exact, for each newcomer's current version
    placed_today: frozenset[str] = frozenset()  # the newcomers' teams that have had their turn
    # Any competition
    games_at_once: Mapping[PlayerInfo, int] = EMPTY  # in the sandbox of an upload that has played

    @property
    def name(self) -> str:
        return self.terms.name

    @property
    def state(self) -> str:
        return self.terms.state

    @property
    def deadline(self) -> int:
        """It is 0 for a tournament that began at once."""
        return nanoseconds(self.terms.deadline)

    @property
    def opponents(self) -> set[str]:
        """The bots that play whether or not they are entered."""
        return {*self.terms.against, *references(self.terms.scheme)}

    def deadline_of(self, team: str) -> int:
        """The time as of which the team's entry is pinned."""
        usual = self.deadline or nanoseconds(self.terms.created_at)
        return self.extensions.get(team) or self.ended.get(team, usual)

    def late_until(self, team: str) -> int:
        """Without a rule for late work, this is the team's deadline."""
        return self.deadline_of(team) + round(self.terms.scheme.late.allowed_seconds * 1e9)

    def late_of(self, team: str) -> LateInfo:
        return self.late.get(team, LateInfo())


class Memory(NamedTuple):
    """What one plan leaves for the next. A scheduler that starts without it loses nothing."""

    done_at: Mapping[Hashable, float] = EMPTY
    prompted: Mapping[MatchInfo, float] = EMPTY
    working_parts: frozenset[str] = frozenset()
    parked: frozenset[int] = frozenset()
    placed: Mapping[int, str] = EMPTY  # the worker of each match that is under way

    def since(self, what: Hashable, now: Now) -> float:
        """The seconds since a plan last listed `what` as done."""
        return now.clock - self.done_at.get(what, -inf)


@dataclass(frozen=True)
class Snapshot:
    competitions: tuple[CompetitionInfo, ...]
    bots: Mapping[str, BotInfo]
    student_teams: frozenset[str]  # rules on teams do not apply to the staff or the house
    online: Mapping[str, Presence]
    lobby_open_for: float
    parts: tuple[PartInfo, ...]
    running: Mapping[int, MatchInfo]
    failures: Mapping[int, Failures]
    trials: tuple[TrialInfo, ...]
    cpus: Mapping[PlayerInfo, float]  # what each upload's sandbox takes
    # For each bot, (when, version) for each time that a version which is ready was chosen.
    # It is read only when a tournament is about to begin, or to take a late entry.
    choices: Mapping[str, tuple[tuple[int, int], ...]]
    memory: Memory
    stored_until: float = inf  # an upload that arrived after this time may be missing so far
    up_until: float = inf  # after this time, the arena may have been down
    analyses: tuple[AnalysisInfo, ...] = ()  # a plan that is not given them leaves them alone
    cut_off: Mapping[str, CutOff] = field(default_factory=dict)  # of the bots that are online

    @cached_property
    def workers(self) -> list[PartInfo]:
        return [part for part in self.parts if part.kind == PartKind.WORKER]

    @cached_property
    def has_sandbox(self) -> bool:
        return any(not worker.sandbox_problem for worker in self.workers)

    @cached_property
    def can_try_uploads(self) -> bool:
        return any(not (worker.sandbox_problem or worker.is_invited) for worker in self.workers)

    @cached_property
    def missing_parts(self) -> list[PartKind]:
        own = {part.kind for part in self.parts if not part.is_invited}
        return [kind for kind in PartKind if kind not in own]

    @cached_property
    def working_parts(self) -> frozenset[str]:
        """A name for each part that is there, and another for each sandbox."""
        sandboxes = [f"{part.id}'s sandbox" for part in self.workers if not part.sandbox_problem]
        return frozenset([*(part.id for part in self.parts), *sandboxes])

    @cached_property
    def failed(self) -> dict[int, MatchInfo]:
        """The matches that have failures, and are still to be played."""
        queues = [c.queue for c in self.competitions] if self.failures else []
        return {match.id: match for queue in queues for match in queue if match.id in self.failures}

    @cached_property
    def parked(self) -> frozenset[int]:
        return frozenset(match for match in self.failed if self.failures[match].parked)

    @cached_property
    def busy(self) -> frozenset[str]:
        """The remote bots that are in as many matches as they will play at once."""
        engaged = Counter(bot for match in self.running.values() for bot in match.bots)
        return frozenset(bot for bot, here in self.online.items() if engaged[bot] >= here.matches)

    def absence(self, player: PlayerInfo) -> str | None:
        """Why a bot is not there to play, where that is its own doing."""
        if self.bots[player.name].kind != BotKind.REMOTE:
            return None
        presence = self.online.get(player.name)
        if presence is None:
            return f"{player.name} is not connected"
        if presence.version != player.version:
            return f"{player.name} is connected as version {presence.version}, not {player.version}"
        return None

    def unavailability(self, player: PlayerInfo, now: Now) -> str | None:
        """Why a bot is given no match just now. Only an absence is held against it."""
        mark = self.cut_off.get(player.name)
        is_recent = mark and 0 <= now.clock - mark.at < CUT_OFF_SECONDS
        if mark and is_recent and mark.stream == self.online[player.name].stream:
            return f"{player.name} {mark.what}"
        return self.absence(player)

    def has_remote_bot(self, match: MatchInfo) -> bool:
        return any(self.bots[bot].kind == BotKind.REMOTE for bot in match.bots)

    def needs_sandbox(self, match: MatchInfo) -> bool:
        return any(self.bots[bot].kind == BotKind.UPLOAD for bot in match.bots)

    def obstacle(self, match: MatchInfo, now: Now) -> str | None:
        """Why a queued match could not start even if its bots and a worker were free."""
        failures = self.failures.get(match.id)
        if failures and failures.retry_at > now.clock:
            state = "parked" if failures.parked else "about to be tried again"
            return f"{state}, because {failures.last}"
        first, second = match.players
        if why := self.unavailability(first, now) or self.unavailability(second, now):
            return why
        return Wait.NO_SANDBOX if not self.has_sandbox and self.needs_sandbox(match) else None
