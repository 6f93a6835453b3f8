"""One student's grade and its reasons, as that student reads them."""

from collections.abc import Iterator

from arena.enums import State
from arena.presenters import bots, lateness, marks
from arena.presenters.text import counted, joined, link, when, with_times
from arena.v1.feedback_pb2 import CostlyGame, OwnGrade
from arena.v1.grading_pb2 import Grade, MarkResult
from arena.v1.things_pb2 import Competition


def in_a_terminal(found: OwnGrade) -> Iterator[str]:
    tournament, grade = found.competition, found.grade
    yield f"{tournament.title or tournament.name}: {total(grade)}"
    yield entry(grade)
    for result in grade.marks:
        yield f"\n{marks.heading(result.mark)}: {earned(result)}\n  {reason(result)}"
    if remarks := list(notes(found)):
        yield from ("", *remarks)
    if found.costliest_games:
        yield "\nThe games that cost most:"
        yield from (f"  {costly_game(game)}" for game in found.costliest_games)
        wanted = f"--tournament {tournament.name} --bot {grade.bot} --result loss"
        yield f"For the replays: arena replay download {wanted} --out games.jsonl"


def total(grade: Grade) -> str:
    if grade.HasField("points"):
        return f"{grade.points:.10g} of {marks.points(grade.out_of)}"
    if grade.marks:
        return "Not decided yet"
    return f"Place {grade.rank}" if grade.rank else "No place"


def entry(grade: Grade) -> str:
    whose = "You" if grade.team == grade.member else f"Your team, {grade.team},"
    if not grade.bot:
        return f"{whose} had no entry."
    sent = joined(", uploaded on ", when(grade.submitted_at)) if grade.version else ""
    return joined(f"{whose} entered ", bots.named(grade.bot, grade.version), sent, ".")


def earned(result: MarkResult) -> str:
    most = marks.points(result.mark.points)
    return f"{result.points:.10g} of {most}" if result.HasField("points") else f"up to {most}"


def reason(result: MarkResult) -> str:
    return f"{marks.evidence(result)} {marks.certainty(result)}".rstrip()


def notes(found: OwnGrade) -> Iterator[str]:
    """All that lies between the marks and the points, and whether they may still change."""
    grade = found.grade
    if not grade.marks and grade.rank:
        yield f"It won {grade.share:.1%} of its games. This tournament gives places, not points."
    if grade.earned and (grade.disqualified or not grade.version):
        yield f"This assignment gives {marks.points(grade.earned)} in such a case."
    for team in [] if grade.bot else [*filter(None, [grade.joined_since]), *grade.invited_to]:
        yield f"You were not in {team} at the deadline. If you worked with them, tell the staff."
    if grade.HasField("lateness"):
        yield lateness.cost(grade.lateness)
    if grade.forfeits:
        yield f"It forfeited {counted(grade.forfeits, 'game')}, and a forfeit counts as a loss."
    if grade.walkovers:
        games = counted(grade.walkovers, "game")
        yield f"It lost {games} by walkover, because it was not there to play."
    if grade.note:
        yield with_times(grade.note)
    if grade.HasField("override"):
        yield (
            f"The staff set your grade to {marks.points(grade.points)}, in place of what the marks "
            f"give. Their reason: {grade.override.reason}"
        )
    elif grade.HasField("extended_until"):
        yield joined("Your team can still hand in until ", when(grade.extended_until), ".")
    else:
        if found.competition.state == State.RUNNING:
            yield "The tournament has not finished, so this may still change."
        yield from filter(None, [lateness.may_change(grade)])


def costly_game(game: CostlyGame) -> str:
    how = f"it {game.forfeit}" if game.forfeit else f"lost {game.score}–{game.opponent_score}"
    return joined(link(f"Game {game.id}", f"/games/{game.id}"), f" against {game.opponent}: {how}")


def audience(tournament: Competition) -> str:
    """For the staff."""
    if not tournament.released:
        return f"The grades of {tournament.name} are not released, so no student can read theirs."
    return (
        f"The grades of {tournament.name} are released. Each student can read their own, and sees "
        "any later change at once."
    )
