"""How a tournament of any format begins: who is in it, at which version, and when."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from google.protobuf.timestamp_pb2 import Timestamp

from arena.competitions.house_bots import ENTERED_ONLY_BY_NAME
from arena.enums import BotKind, EntryState, State
from arena.server.scheduling.actions import Begin, Plan
from arena.server.scheduling.pass_games import first_pass_matches
from arena.server.scheduling.snapshot import (
    BotInfo,
    CompetitionInfo,
    EntryInfo,
    MatchInfo,
    Now,
    Outage,
    Snapshot,
    TrialInfo,
    nanoseconds,
)
from arena.v1.things_pb2 import Competition

MATCHES_PER_TOURNAMENT = 50_000
_CHOICES_KEPT = 100

Pairing = Callable[[CompetitionInfo, Sequence[EntryInfo]], list[MatchInfo]]


def plan_start(tournament: CompetitionInfo, snapshot: Snapshot, now: Now, pair: Pairing) -> Plan:
    """Teams that have an extension are left to scheduling/extensions.py."""
    if tournament.outage:
        return Plan(hold_ups=[waiting_after(tournament.name, tournament.outage)])
    if not can_begin(tournament, snapshot, now):
        return Plan(hold_ups=list(map(waiting_for, awaited_trials(tournament, snapshot, now))))
    entrants = [e for e in entrants_of(tournament, snapshot) if e.bot not in tournament.late_bots]
    playing = [entry for entry in entrants if entry.state != EntryState.WITHDRAWN]
    matches, note = opening_matches(tournament, playing, snapshot, pair), ""
    # An assignment gives every student a grade, however few of them have handed in.
    if not (matches or tournament.extensions or tournament.terms.scheme.marks):
        note = "Fewer than two bots were ready at the deadline."
    elif len(matches) > MATCHES_PER_TOURNAMENT:
        note, matches = (
            f"It would have had more than {MATCHES_PER_TOURNAMENT} matches, which is the limit.",
            [],
        )
    return Plan([Begin(tournament, entrants, matches, note)])


def opening_matches(
    tournament: CompetitionInfo, entrants: Sequence[EntryInfo], snapshot: Snapshot, pair: Pairing
) -> list[MatchInfo]:
    students = [
        entry.bot
        for entry in entrants
        if entry.version and not entry.opponent_only
        if snapshot.bots[entry.bot].team in snapshot.student_teams
    ]
    entries = {entry.bot: entry for entry in entrants}
    return pair(tournament, entrants) + first_pass_matches(tournament, entries, students)


def can_begin(tournament: CompetitionInfo, snapshot: Snapshot, now: Now) -> bool:
    """After the deadline, if the arena was up then, and after the trial of each that met it."""
    due = tournament.state == State.OPEN and has_closed(tournament.deadline, snapshot, now)
    was_up = tournament.deadline <= snapshot.up_until and not tournament.outage
    return due and was_up and not awaited_trials(tournament, snapshot, now)


def has_closed(deadline: int, snapshot: Snapshot, now: Now) -> bool:
    """It has passed, and the snapshot has every upload that met it."""
    return deadline <= min(now.wall, snapshot.stored_until)


def awaited_trials(tournament: CompetitionInfo, snapshot: Snapshot, now: Now) -> list[TrialInfo]:
    """The uploads that met a deadline which has passed, and so hold up the start."""
    if tournament.state != State.OPEN or not 0 < tournament.deadline <= now.wall:
        return []
    return [
        trial
        for trial in trials_in_time(tournament, snapshot)
        if (name := trial.player.name) not in tournament.late_bots
        if tournament.entries.get(name, EntryInfo(name)).state == EntryState.ACTIVE
    ]


def trials_in_time(tournament: CompetitionInfo, snapshot: Snapshot) -> list[TrialInfo]:
    """Those of the bots that could play in it, which arrived by their team's deadline."""
    named = {*tournament.entries, *tournament.opponents}
    return [
        trial
        for trial in snapshot.trials
        if not trial.draft
        if not snapshot.bots[name := trial.player.name].disqualified
        if tournament.terms.everyone or name in named
        if trial.submitted_at <= _cutoff(tournament, name) < trial.superseded_at
    ]


def waiting_for(trial: TrialInfo) -> str:
    name, version = trial.player
    return f"Version {version} of {name} is waiting for its trial. {trial.problem}".strip()


def waiting_after(name: str, outage: Outage) -> str:
    since, until = (Timestamp(seconds=at // 10**9).ToJsonString() for at in outage)
    why = f"the arena was down at its deadline, from {since} to {until}"
    if not outage.since:
        why = "a backup was restored after its deadline, and may lack uploads that came in time"
    return (
        f"{name} waits for an admin, because {why}. They can move the deadline for everyone or let "
        "it begin, on its page in the staff area or with `arena tournament extend` or "
        "`arena tournament begin`."
    )


def entrants_of(tournament: CompetitionInfo, snapshot: Snapshot) -> list[EntryInfo]:
    """The contenders and their fixed opponents."""
    opponents = [
        _pinned(tournament, snapshot, name)._replace(opponent_only=True)
        for name in tournament.opponents - tournament.entries.keys()
        if not snapshot.bots[name].disqualified
    ]
    return sorted(contenders(tournament, snapshot) + opponents)


def contenders(tournament: CompetitionInfo, snapshot: Snapshot) -> list[EntryInfo]:
    """Each is pinned as of its team's deadline. One with no version is absent, at 0.

    A bot that was entered by name, and has lost its team's one place to another, is withdrawn.
    """
    given, bots = tournament.entries, snapshot.bots
    named = [bots[bot] for bot in given if given[bot].state == EntryState.ACTIVE and bot in bots]
    candidates = named + (_undecided(tournament, snapshot) if tournament.terms.everyone else [])
    entrants: list[EntryInfo] = []
    holders: dict[str, str] = {}
    for bot in sorted(candidates, key=partial(_claim, tournament, snapshot), reverse=True):
        has_one_place = tournament.terms.one_per_member and bot.team in snapshot.student_teams
        holder = holders.setdefault(bot.team, bot.name) if has_one_place else bot.name
        if holder == bot.name:
            entrants.append(_pinned(tournament, snapshot, bot.name))
        elif bot.name in given:
            entrants.append(EntryInfo(bot.name, 0, EntryState.WITHDRAWN, replaced_by(holder)))
    return sorted(entrants)


def replaced_by(bot: str) -> str:
    """The note on an entry that was withdrawn because a team may have only one."""
    return f"{bot} has taken its place"


def last_choice(choices: Sequence[tuple[int, int]], cutoff: int) -> tuple[int, int]:
    """When a version was last chosen in time, and which; zeros for never.

    A retired version is 0 among the choices. It cannot play, but its times still back its bot's
    claim to the team's one entry.
    """
    return max(((at, number) for at, number in choices if number and at <= cutoff), default=(0, 0))


def worth_keeping(times: Sequence[int], moments: Iterable[int]) -> list[int]:
    """Of the times when one version was chosen: the first, the latest, and the last before each
    of the moments at which a tournament was made or closes.
    """
    known = sorted(filter(None, times))
    decisive = {max((at for at in known if at <= moment), default=0) for moment in moments}
    return sorted(decisive.union(known[:1], known[-_CHOICES_KEPT:]) - {0})


def takes_house_bots(terms: Competition) -> bool:
    """Whether they are among "everyone"."""
    return not (terms.uploads_only or terms.one_per_member or terms.against)


def ineligibility(competition: Competition, bot: BotInfo) -> str | None:
    if bot.disqualified:
        return f"{bot.name} has been disqualified."
    if competition.name in bot.barred_from:
        return f"The team of {bot.name} has been barred from {competition.name}."
    if bot.retired_at:
        return f"{bot.name} has been retired."
    if bot.retired:
        return f"The owner of {bot.name} has been removed from the arena."
    if competition.uploads_only and bot.kind == BotKind.REMOTE:
        return f"{competition.name} is for uploaded bots only, and {bot.name} is remote."
    return None


def _claim(tournament: CompetitionInfo, snapshot: Snapshot, bot: BotInfo) -> tuple[object, ...]:
    """Of a team's bots, the one with the highest claim is its entry.

    A bot that works goes first, and then the team's latest choice. Failing a choice, it is the bot
    that was submitted last before the tournament was made, or else the first to work after that.
    So a new name only ever fills an empty place, in whatever order the trials end.
    """
    cutoff, joined = _cutoff(tournament, bot.name), tournament.joined
    times = [at for at, _ in snapshot.choices.get(bot.name, ()) if at <= cutoff]
    works = bool(times) and (bot.kind != BotKind.REMOTE or 0 < bot.connected_at <= cutoff)
    if works:
        times = [max(at, bot.connected_at) for at in times]
    return (
        works,
        bool(times),
        joined.index(bot.name) if bot.name in joined else -1,
        bot.name in tournament.entries,
        max((at for at in times if at <= nanoseconds(tournament.terms.created_at)), default=0),
        -min(times, default=0),
        bot.name,
    )


def _pinned(tournament: CompetitionInfo, snapshot: Snapshot, bot: str) -> EntryInfo:
    _, version = last_choice(snapshot.choices.get(bot, ()), _cutoff(tournament, bot))
    if version:
        return EntryInfo(bot, version)
    return EntryInfo(bot, 0, EntryState.ABSENT, "no version has passed its trial in time")


def _cutoff(tournament: CompetitionInfo, bot: str) -> int:
    return tournament.deadline_of(tournament.late_bots.get(bot, ""))


def _undecided(tournament: CompetitionInfo, snapshot: Snapshot) -> list[BotInfo]:
    """The eligible bots that no one has entered or taken out."""
    with_house = takes_house_bots(tournament.terms)
    decided = {*tournament.entries, *tournament.opponents}
    return [
        bot
        for bot in snapshot.bots.values()
        if bot.name not in decided
        and (bot.kind != BotKind.HOUSE or (with_house and bot.name not in ENTERED_ONLY_BY_NAME))
        and (not tournament.terms.graded or bot.team in snapshot.student_teams)
        and bot.created_at <= _cutoff(tournament, bot.name)
        and not bot.only_drafts
        and not ineligibility(tournament.terms, bot)
    ]
