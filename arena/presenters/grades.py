"""The staff's view of the grades. grade_files.py writes them as CSV."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena.competitions.schemes import out_of
from arena.enums import Luck, State
from arena.presenters import bots, lateness, marks, standings
from arena.presenters.tables import ROOMY, SUBJECT, TERMINAL, Column, grid
from arena.presenters.text import Text, badge, counted, joined, link, only_on_a_page, small, when
from arena.terminal import Grid, Part
from arena.v1.grading_pb2 import Grade, Grades, MarkResult
from arena.v1.things_pb2 import Competition


def in_a_terminal(found: Grades) -> Iterator[Part]:
    tournament, rows = found.competition, found.grades
    if not rows:
        yield "There are no students yet. Add them with `arena admin member import`."
        return
    yield from (table(tournament, rows), "")
    # In a column, a sentence would squeeze every row of the table.
    yield from (f"{_student(row)}: {_note(row)}" for row in rows if _note(row))
    if missing := [_student(row) for row in rows if not row.bot]:
        students = counted(len(rows), "student")
        yield f"There is no entry for {len(missing)} of {students}: {', '.join(missing)}."
    else:
        yield "Every student has an entry."
    counts = Counter(filter(None, (_verdict(tournament, row) for row in rows)))
    if counts and len(tournament.scheme.marks) == 1:
        yield f"Verdicts: {', '.join(f'{n} {verdict}' for verdict, n in counts.most_common())}."
    yield from notes(found)
    yield from [] if found.final else [not_final(tournament)]


def table(tournament: Competition, rows: Sequence[Grade]) -> Grid:
    """It has a column for each of several marks, or else the evidence for the only one."""
    names = [_name(row, page_of(tournament, row)) for row in rows]
    columns = [
        *_who(rows, names),
        Column("Team", [r.team if r.team != r.member else "" for r in rows], f"{ROOMY} name"),
        Column("Entry", list(map(_entry, rows)), "bot"),
        Column(">Points", [_points(row) or only_on_a_page("–") for row in rows]),
        Column("Late", list(map(_late, rows)), ROOMY),
    ]
    ranks = Column(">Rank", [row.rank or "" for row in rows], ROOMY)
    if len(tournament.scheme.marks) > 1:
        for place, mark in enumerate(tournament.scheme.marks):
            heading = marks.heading(mark) if mark.beat else f"For {mark.kind}"
            columns.append(Column(f">{heading}", [_points(r.marks[place]) for r in rows], ROOMY))
        return grid([*columns, ranks])
    adjusted = [f"{r.adjusted_share:.1%}" * r.HasField("adjusted_share") for r in rows]
    return grid(
        [
            *columns,
            ranks,
            Column(">Win %", [f"{row.share:.1%}" if row.rank else "" for row in rows], ROOMY),
            Column(">Adjusted", adjusted, ROOMY),
            Column("Verdict", [_verdict(tournament, row) for row in rows], ROOMY),
            Column(f">Against {tournament.pass_against}", list(map(_pass_games, rows)), ROOMY),
        ]
    )


def term_in_a_terminal(every: Sequence[Grades]) -> Iterator[Part]:
    if not (every and every[0].grades):
        yield "There are no grades yet. They need students, and a graded tournament."
        return
    yield from (term_table(every, every[0].grades), "")
    yield from (not_final(found.competition) for found in every if not found.final)


def term_table(every: Sequence[Grades], students: Sequence[Grade]) -> Grid:
    """A column for each assignment. `students` are rows of any one of them."""
    columns = _who(students, [_name(s, f"/staff/members/{s.member_key}") for s in students])
    for found in every:
        tournament, by_key = found.competition, {row.member_key: row for row in found.grades}
        own = (by_key.get(student.member_key, Grade()) for student in students)
        cells = [link(_points(row) or "–", page_of(tournament, row), "") for row in own]
        name = link(tournament.name, f"/staff/competitions/{tournament.name}/grades")
        columns.append(Column(joined(">", name, f" (of {out_of(tournament.scheme):g})"), cells))
    return grid(columns)


def page_of(tournament: Competition, row: Grade) -> str:
    return f"/staff/competitions/{tournament.name}/grades/{row.member_key}"


def in_words(row: Grade) -> str:
    if not row.HasField("points"):
        return "undecided" if row.marks else "no points"
    return (
        f"{_points(row)} of {marks.points(row.out_of)}" if row.marks else marks.points(row.points)
    )


def facts(row: Grade, teammates: Sequence[str]) -> Iterator[tuple[str, str]]:
    """All that one grade rests on, each with its label. Some are empty."""
    yield from (("Id", row.roster_id), ("Section", row.section))
    yield "Team", team_with_members(row.team, teammates) if row.team_key != row.member_key else ""
    yield "Entry", _entry(row)
    yield "Submitted", when(row.submitted_at) if row.HasField("submitted_at") else ""
    for result in row.marks:
        given = f"{_points(result) or 'Undecided, out'} of {marks.points(result.mark.points)}."
        yield marks.heading(result.mark), f"{given} {marks.evidence(result)}"
    yield "Lateness", lateness.cost(row.lateness) if row.HasField("lateness") else ""
    yield "Late work", lateness.may_change(row)
    yield "Override", row.override.reason


def team_with_members(team: str, members: Sequence[str]) -> str:
    return team if list(members) == [team] else f"{team} ({', '.join(members)})"


def invitation(teams: Sequence[str]) -> str:
    return f"Invited by {' and '.join(teams)}, but has not joined." if teams else ""


def notes(found: Grades) -> Iterator[str]:
    tournament = found.competition
    if tournament.scheme.marks:
        asked = " ".join(map(marks.asked, tournament.scheme.marks))
        yield f"The grades are out of {out_of(tournament.scheme):g}. {asked}"
    if found.HasField("error_rate"):
        yield f"At most {found.error_rate:.0%} of bots get the wrong verdict against a reference."
    placed = (
        r for row in found.grades for r in row.marks if not r.mark.beat and marks.certainty(r)
    )
    if widest := max(placed, key=lambda result: result.margin, default=None):
        yield f"Marks for rank and share go by the share of games won. {marks.certainty(widest)}"
    if tournament.luck == Luck.RANK:
        yield f"{standings.ADJUSTED} Ranks, verdicts and points go by it."
    elif tournament.luck_model:
        yield f"{standings.ADJUSTED} {standings.ONLY_SHOWN}"


def not_final(tournament: Competition) -> str:
    opening = f"These grades are not final, because {tournament.name} "
    if tournament.state == State.FINISHED:
        return f"{opening}still accepts late work."
    if tournament.state != State.OPEN:
        return f"{opening}is {tournament.state}."
    meaning = ". They show what would count if the deadline were now."
    return joined(opening, "begins at ", when(tournament.deadline), meaning)


def _student(row: Grade) -> str:
    return f"{row.member} ({row.roster_id})" if row.roster_id else row.member


def _who(rows: Sequence[Grade], names: Sequence[Text]) -> list[Column]:
    return [
        Column("Student", names, SUBJECT),
        Column("Id", [row.roster_id for row in rows], TERMINAL),
        Column("Section", [row.section for row in rows], f"{ROOMY} name section"),
    ]


def _name(row: Grade, page: str) -> Text:
    return joined(link(row.member, page), only_on_a_page(" ", small(row.roster_id)))


def _points(result: Grade | MarkResult) -> str:
    return f"{result.points:.10g}" if result.HasField("points") else ""


def _late(row: Grade) -> str:
    if not row.HasField("lateness"):
        return ""
    cost = f", −{100 * row.lateness.penalty:.4g}%" * bool(row.lateness.penalty)
    return lateness.span(row.lateness.seconds) + cost


def _entry(row: Grade) -> Text:
    entry = bots.named_for_staff(row.bot, row.version) if row.bot else badge("no entry")
    return joined(entry, only_on_a_page(small(note, "reason"))) if (note := _note(row)) else entry


def _verdict(tournament: Competition, row: Grade) -> str:
    is_tested = tournament.pass_against and tournament.HasField("started_at")
    return badge(row.verdict or "undecided") if row.bot and (row.verdict or is_tested) else ""


def _pass_games(row: Grade) -> str:
    played = f"{row.pass_share:.1%} of {row.pass_games:,}" if row.pass_games else ""
    is_adjusted = row.HasField("adjusted_pass_share")
    return played + f", adjusted {row.adjusted_pass_share:.1%}" * is_adjusted


def _note(row: Grade) -> str:
    said = [row.note, "The points are an override." * row.HasField("override")]
    if not row.bot:
        since = f"Has since joined {row.joined_since}." * bool(row.joined_since)
        said += invitation(row.invited_to), since
    note = " ".join(filter(None, said))
    if not row.HasField("extended_until"):
        return note
    return joined(f"{note} Extension until ".lstrip(), when(row.extended_until), ".")
