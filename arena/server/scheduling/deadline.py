"""How a tournament of any format begins: who is in it, at which version, and when."""

from collections.abc import Callable, Iterable, Sequence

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
    Snapshot,
    TrialInfo,
)

MATCHES_PER_TOURNAMENT = 50_000
_CHOICES_KEPT = 100

Pairing = Callable[[CompetitionInfo, Sequence[EntryInfo]], list[MatchInfo]]


def plan_start(tournament: CompetitionInfo, snapshot: Snapshot, now: Now, pair: Pairing) -> Plan:
    """Teams that have an extension are left to scheduling/extensions.py."""
    if not can_begin(tournament, snapshot, now):
        return Plan(hold_ups=list(map(waiting_for, awaited_trials(tournament, snapshot, now))))
    entrants = [e for e in entrants_of(tournament, snapshot) if e.bot not in tournament.late_bots]
    matches, note = opening_matches(tournament, entrants, snapshot, pair), ""
    if not matches and not tournament.extensions:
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
    """After the deadline, and after the trial of every upload that met it."""
    due = tournament.state == State.OPEN and has_closed(tournament.deadline, snapshot, now)
    return due and not awaited_trials(tournament, snapshot, now)


def has_closed(deadline: int, snapshot: Snapshot, now: Now) -> bool:
    """It has passed, and the snapshot has every upload that met it."""
    return deadline <= min(now.wall, snapshot.stored_until)


def awaited_trials(tournament: CompetitionInfo, snapshot: Snapshot, now: Now) -> list[TrialInfo]:
    """The uploads that met a deadline which has passed, and so hold up the start."""
    if tournament.state != State.OPEN or tournament.deadline > now.wall:
        return []
    return [
        trial
        for trial in trials_in_time(tournament, snapshot)
        if (name := trial.player.name) not in tournament.late_bots
        if tournament.entries.get(name, EntryInfo(name)).state == EntryState.ACTIVE
    ]


def trials_in_time(tournament: CompetitionInfo, snapshot: Snapshot) -> list[TrialInfo]:
    """Those of the bots that could play in it, which arrived by their team's deadline."""
    named = {*tournament.entries, *tournament.against, tournament.pass_against}
    return [
        trial
        for trial in snapshot.trials
        if not trial.draft
        if not snapshot.bots[name := trial.player.name].disqualified
        if tournament.everyone or name in named
        if trial.submitted_at
        <= (_extension(tournament, name) or tournament.deadline)
        < trial.superseded_at
    ]


def waiting_for(trial: TrialInfo) -> str:
    name, version = trial.player
    return f"Version {version} of {name} is waiting for its trial. {trial.problem}".strip()


def entrants_of(tournament: CompetitionInfo, snapshot: Snapshot) -> list[EntryInfo]:
    """The entrants, each pinned as of its team's deadline. One with no version is absent, at 0."""
    given = tournament.entries
    choices = {
        bot: last_choice(snapshot.choices.get(bot, ()), _cutoff(tournament, bot))
        for bot in snapshot.bots
    }
    entered = {bot for bot in given if given[bot].state == EntryState.ACTIVE and bot in choices}
    teams = {snapshot.bots[bot].team for bot in entered}
    others = _undecided(tournament, snapshot) if tournament.everyone else []
    # Latest first: under one-per-member that is a team's entry, unless it joined with another.
    for bot in sorted(others, key=lambda bot: (choices[bot.name], bot.name), reverse=True):
        if not (tournament.one_per_member and bot.team in teams & snapshot.student_teams):
            entered.add(bot.name)
            teams.add(bot.team)
    opponents = {
        bot
        for bot in (*tournament.against, tournament.pass_against)
        if bot and not (bot in given or snapshot.bots[bot].disqualified)
    }
    entrants = []
    for name in sorted(entered | opponents):
        entry = EntryInfo(name, choices[name][1], opponent_only=name in opponents)
        if not entry.version:
            note = "no version has passed its trial in time"
            entry = entry._replace(state=EntryState.ABSENT, note=note)
        entrants.append(entry)
    return entrants


def last_choice(choices: Sequence[tuple[int, int]], cutoff: int) -> tuple[int, int]:
    """When a version was last chosen in time, and which; zeros for never."""
    return max((choice for choice in choices if choice[0] <= cutoff), default=(0, 0))


def worth_keeping(times: Sequence[int], deadlines: Iterable[int]) -> list[int]:
    """Of the times when one version was chosen: the latest, and the last before each deadline."""
    decisive = {max((at for at in times if at <= deadline), default=0) for deadline in deadlines}
    return sorted(decisive.union(sorted(times)[-_CHOICES_KEPT:]) - {0})


def ineligibility(competition: CompetitionInfo, bot: BotInfo) -> str | None:
    if bot.disqualified:
        return f"{bot.name} has been disqualified."
    if competition.name in bot.barred_from:
        return f"The team of {bot.name} has been barred from {competition.name}."
    if bot.retired:
        return f"The owner of {bot.name} has been removed from the arena."
    if competition.uploads_only and bot.kind == BotKind.REMOTE:
        return f"{competition.name} is for uploaded bots only, and {bot.name} is remote."
    return None


def _extension(tournament: CompetitionInfo, bot: str) -> int:
    return tournament.extensions.get(tournament.late_bots.get(bot, ""), 0)


def _cutoff(tournament: CompetitionInfo, bot: str) -> int:
    return _extension(tournament, bot) or tournament.deadline or tournament.created_at


def _undecided(tournament: CompetitionInfo, snapshot: Snapshot) -> list[BotInfo]:
    """The eligible bots that no one has entered or taken out."""
    with_house = not (tournament.uploads_only or tournament.one_per_member or tournament.against)
    decided = {*tournament.entries, *tournament.against, tournament.pass_against}
    return [
        bot
        for bot in snapshot.bots.values()
        if bot.name not in decided
        and (bot.kind != BotKind.HOUSE or (with_house and bot.name not in ENTERED_ONLY_BY_NAME))
        and (not tournament.graded or bot.team in snapshot.student_teams)
        and bot.created_at <= _cutoff(tournament, bot.name)
        and not bot.only_drafts
        and not ineligibility(tournament, bot)
    ]
