"""What a planner can ask for. An action is skipped if what it assumed no longer holds."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.server.scheduling.snapshot import (
    EMPTY,
    CompetitionInfo,
    EntryInfo,
    LateInfo,
    MatchInfo,
    PlayerInfo,
)


class Action:
    """competitions/applying.py carries out each kind."""


class Plan(NamedTuple):
    """What a format wants for one competition."""

    actions: Sequence[Action] = ()
    playable: Sequence[MatchInfo] = ()  # for dispatch, with the most urgent first
    held: Mapping[MatchInfo, str] = EMPTY  # why each of the other matches must wait
    hold_ups: Sequence[str] = ()  # sentences on what the whole competition is waiting for
    done: Sequence[Hashable] = ()  # for `Memory.since`
    reserves_bots: bool = False  # if it gets no turn, its bots are kept free for it
    damage: str = ""  # why no plan could be made


@dataclass(frozen=True)
class Begin(Action):
    """Assumes the same terms and entries, and that no entrant has been disqualified.

    With a `note`, the tournament is cancelled, and that says why.
    """

    tournament: CompetitionInfo
    entrants: Sequence[EntryInfo]
    matches: Sequence[MatchInfo]
    note: str = ""
    bye: str = ""  # the bot that sits out the first round of a Swiss tournament


@dataclass(frozen=True)
class Qualify(Action):
    """Enters the best bots of its ladder. Assumes that it is open, and that its deadline is due."""

    competition: str


@dataclass(frozen=True)
class CloseLadder(Action):
    """Assumes that it is running, and that its closing time has come."""

    competition: str


@dataclass(frozen=True)
class Finish(Action):
    """Assumes that it is running, and that none of its matches is queued or running.

    It must also be in the same round, since an extension or a ruling may have left more to do.
    """

    competition: str
    round: int = 0


@dataclass(frozen=True)
class EnterLate(Action):
    """Ends a team's extension. The games of the entries that these replace are voided.

    Assumes the same terms and entries, and that none of those bots is in a running match.
    """

    tournament: CompetitionInfo
    team: str
    entries: Sequence[EntryInfo]
    matches: Sequence[MatchInfo]
    work: LateInfo  # the team's from now on. The ranked games of its `in_time` are not voided.


@dataclass(frozen=True)
class Postpone(Action):
    """These bots' teams will enter late, with what they had at the deadline. Assumes that one."""

    tournament: CompetitionInfo
    bots: Sequence[str]


@dataclass(frozen=True)
class AddMatches(Action):
    """Assumes that the competition is running, and is in the same round."""

    competition: CompetitionInfo
    matches: Sequence[MatchInfo]
    new_round: bool = False
    bye: str = ""  # the bot that sits out this round of a Swiss tournament


@dataclass(frozen=True)
class ChangeEntry(Action):
    competition: str
    before: EntryInfo
    after: EntryInfo

    def holds(self, latest: EntryInfo) -> bool:
        """Any change since the snapshot, such as a ruling, comes first."""
        return latest == self.before


@dataclass(frozen=True)
class FollowVersion(ChangeEntry):
    """Also keeps the old version's last rating, and forgets the new one's earlier failures."""

    placed_member: str  # who uses up today's turn to go first, if anyone does


@dataclass(frozen=True)
class RecordRatings(Action):
    competition: str


@dataclass(frozen=True)
class Drop(Action):
    """Assumes that the match is not running. The games that it has are kept."""

    match: MatchInfo


@dataclass(frozen=True)
class Interrupt(Action):
    """A running match starts no more games. With a player to `eject`, it ends at once."""

    match: MatchInfo
    eject: int | None = None


@dataclass(frozen=True)
class Stop(Action):
    """A running match gives up its worker and its bots at once, and goes back to its queue."""

    match: MatchInfo


@dataclass(frozen=True)
class CancelChallenge(Action):
    """Assumes that it has games left to play. It is stopped, and keeps those that it has."""

    match: int
    note: str


@dataclass(frozen=True)
class WalkOver(Action):
    """Assumes that the tournament is running, that the match is not, and the same two entries."""

    match: MatchInfo
    entries: Sequence[EntryInfo]
    winner: int | None
    reason: str


@dataclass(frozen=True)
class CountAbsence(Action):
    """These bots kept a tournament waiting between two readings of the arena's clock."""

    competition: str
    bots: Sequence[str]
    since: float
    until: float


@dataclass(frozen=True)
class Retry(Action):
    """These matches need not wait. Each still counts as parked until it has played a game."""

    matches: Sequence[int]


@dataclass(frozen=True)
class ForgetFailures(Action):
    matches: Sequence[int]


@dataclass(frozen=True)
class ChargePace(Action):
    """The ladder's next match waits until then, unless its pace has changed."""

    ladder: CompetitionInfo
    until: float


@dataclass(frozen=True)
class StartMatch(Action):
    """A prompt to the workers. The one that claims the match checks that it can still run."""

    match: MatchInfo
    in_sandbox: bool
    worker: str = ""  # or else any of the arena's own
    is_invited: bool = False  # whether that worker is


@dataclass(frozen=True)
class StartTrial(Action):
    """A prompt to the workers. The one that takes it checks that the upload is still pending."""

    player: PlayerInfo


@dataclass(frozen=True)
class StartAnalysis(Action):
    """Prompt a worker to analyse this game. It does nothing if another is being analysed."""

    game: str


@dataclass(frozen=True)
class StopAnalysis(Action):
    """The analysis that is under way gives up its process, and waits for another turn."""
