"""A row for every student: what counts for their team in a tournament, its rank and its verdict."""

from math import inf

from arena.competitions import marking
from arena.competitions.ownership import is_student, team_key
from arena.competitions.pass_mark import ERROR_RATE
from arena.competitions.schemes import is_ranked, references, with_points
from arena.competitions.tournament_teams import name_of_team
from arena.course import sections
from arena.enums import EntryState, Kind, State, VersionState
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.access.finding import find_competition
from arena.server.entries.entrants import Entrants
from arena.server.entries.frozen_teams import usual_deadline
from arena.server.grading.evidence import Evidence
from arena.server.grading.late_record import LateRecord
from arena.server.people.teams import open_invitations
from arena.server.rulings.personal import overrides
from arena.server.scheduling.snapshot import EntryInfo
from arena.server.scheduling.what_counts import TeamEntry
from arena.server.store import Store
from arena.v1.grading_pb2 import Grade, Grades
from arena.v1.things_pb2 import Competition, Member, Version

_NOTES: dict[str, str] = {
    EntryState.WITHDRAWN: "{bot} was withdrawn.",
    EntryState.DISQUALIFIED: "{bot} was disqualified.",
    EntryState.BENCHED: "{bot} was benched. {note}",
    EntryState.ABSENT: "{bot} is absent: {note}.",
}
_NO_VERSION = "{bot} could not be entered, because {note}."
_ON_TRIAL = "Version {number} of {bot} is waiting for the result of its trial."


@answers("Grading.GetGrades", name="tournament")
def grades(store: Store, caller: Caller, name: str, section: str = "", points: str = "") -> Grades:
    """`points` are for this answer alone, in the form that schemes.with_points reads."""
    caller.as_staff()
    tournament = find_competition(store, name, Kind.TOURNAMENT)
    if points:
        tournament.scheme.ranked = is_ranked(tournament)
        tournament.scheme.CopyFrom(with_points(tournament.scheme, points))
    every = [grade for _, grade in rows(store, tournament)]
    sections.check_known((grade.section for grade in every), section)
    return Grades(
        competition=tournament,
        grades=[grade for grade in every if sections.is_in(grade.section, section)],
        final=tournament.state == State.FINISHED
        and not any(g.HasField("may_change_until") for g in every),
        error_rate=ERROR_RATE if references(tournament.scheme) else None,
    )


@answers("Grading.ListGrades")
def of_term(store: Store, caller: Caller, section: str = "") -> list[Grades]:
    caller.as_staff()
    assignments = [c for c in store.competitions.all() if c.graded and c.state != State.CANCELLED]
    assignments.sort(key=lambda each: (usual_deadline(each).ToNanoseconds(), each.name))
    return [grades(store, caller, each.name, section) for each in assignments]


def rows(
    store: Store, tournament: Competition, only: Member | None = None
) -> list[tuple[Member, Grade]]:
    """By `tournament.scheme`, in which the caller may have put other points. It checks no one."""
    entrants, evidence = Entrants(store, tournament), Evidence(store, tournament)
    teams, late, answers = entrants.teams, entrants.info.extensions, entrants.of_every_team()
    versions = store.bots.versions_of(
        [e.bot for a in answers.values() for e in (*a.counts, *a.out)]
    )

    late_record = LateRecord(store, entrants)

    def merit(entry: EntryInfo) -> tuple[float, float]:
        found = marking.grade(tournament.scheme, evidence.work(entry))
        return found.points, -(found.rank or inf)

    found, overridden = [], overrides(store, tournament)
    invitations = open_invitations(people := Directory(store))
    for member in filter(is_student, [only] if only else people.members):
        answer = answers.get(team := entrants.team_of(member), TeamEntry())
        best = next(iter([*answer.counts, *answer.out]), EntryInfo(""))
        if len(answer.counts) > 1:
            best = max(answer.counts, key=merit)
        work = evidence.work(best, may_hand_in=team in late)
        grade = marking.grade(
            tournament.scheme, work, late_record.lateness(member), overridden.get(member.key)
        )
        until = late_record.open_until(team)
        is_open = tournament.state == State.OPEN or team in late or bool(until)
        _describe_entry(grade, best, versions.get(best.bot, []), is_open)
        grade.member, grade.roster_id = member.name, member.roster_id
        grade.member_key, grade.section = member.key, member.section
        grade.team, grade.team_key = name_of_team(teams, member), team
        grade.invited_to.extend(invitations[member.key])
        if not grade.bot and team_key(member) != team:
            grade.joined_since = member.team
        if team in late:
            grade.extended_until.FromNanoseconds(late[team])
        if until and not grade.HasField("override"):
            grade.may_change_until.FromNanoseconds(until)
        found.append((member, grade))
    return found


def _about_state(entry: EntryInfo, versions: list[Version], is_open: bool) -> str:
    if entry.state != EntryState.ABSENT or entry.version:
        return _NOTES.get(entry.state, "").format(bot=entry.bot, note=entry.note)
    on_trial = [v.number for v in versions if v.state == VersionState.PENDING and not v.draft]
    if is_open and on_trial:
        return _ON_TRIAL.format(bot=entry.bot, number=max(on_trial))
    return _NO_VERSION.format(bot=entry.bot, note=entry.note)


def _describe_entry(grade: Grade, entry: EntryInfo, versions: list[Version], is_open: bool) -> None:
    unplayed = (r.mark.beat for r in grade.marks if r.reason == marking.MarkReason.UNPLAYED)
    notes = [_about_state(entry, versions, is_open)]
    notes += [f"It could not be tested against {bot}." for bot in dict.fromkeys(unplayed) if bot]
    grade.note = " ".join(filter(None, notes))
    if entry.version or grade.disqualified:
        grade.bot = entry.bot
    if version := next((each for each in versions if each.number == entry.version), None):
        grade.version = version.number
        grade.submitted_at.CopyFrom(version.submitted_at)
