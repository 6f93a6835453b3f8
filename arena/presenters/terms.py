"""What kind of competition it is, its rules, its marking, and who may see it."""

from datetime import timedelta

from arena.competitions.pass_mark import ERROR_RATE, FEWEST_GAMES, MOST_GAMES
from arena.competitions.schemes import beat_marks, is_ranked, out_of
from arena.enums import Kind, Luck, State, TournamentFormat
from arena.presenters import lateness, marks
from arena.presenters.finals import qualifying
from arena.presenters.text import counted, first_few, when
from arena.v1.arena_pb2 import Created, Estimate
from arena.v1.things_pb2 import Competition
from referee.wire import decode_rules

_CALLED: dict[str, str] = {
    TournamentFormat.ROUND_ROBIN: "round robin",
    TournamentFormat.KNOCKOUT: "knockout",
    TournamentFormat.SWISS: "Swiss tournament",
}
UPLOADS_ONLY = "It takes uploads, and no remote bots."
WRONG_VERDICTS = f"At most {ERROR_RATE:.0%} of bots get the wrong verdict against each bot."


def called(competition: Competition) -> str:
    return "assignment" if competition.graded else _CALLED.get(competition.format, competition.kind)


def with_article(competition: Competition) -> str:
    return f"{'an' if competition.graded else 'a'} {called(competition)}"


def called_by_staff(competition: Competition) -> str:
    return called(competition) + ", results hidden" * competition.hidden


def state(competition: Competition) -> str:
    """A paused ladder is stored as one that is running, at a pace of 0."""
    is_running_ladder = competition.kind == Kind.LADDER and competition.state == State.RUNNING
    return "paused" if is_running_ladder and not competition.pace else competition.state


def in_brief(competition: Competition) -> list[str]:
    """The rules, and who may enter. A damaged competition has neither."""
    if competition.state == State.DAMAGED:
        return []
    return [
        decode_rules(competition.rules).describe(),
        *["uploads only"] * competition.uploads_only,
        *["one bot a team"] * competition.one_per_member,
    ]


def in_full(competition: Competition) -> list[str]:
    clock, most = competition.clock, competition.most_games
    matches = f"matches of {competition.games:,}{f' to {most:,}' if most else ''} games"
    return [
        *in_brief(competition),
        f"{clock.move_time:g} s a move, {clock.bank:g} s in the bank",
        *[matches] * is_ranked(competition),
        *[f"against {', '.join(competition.against)}"] * bool(competition.against),
        *["ranked with luck taken out"] * (competition.luck == Luck.RANK),
    ]


def audience(tournament: Competition) -> str:
    """A sentence on who can see its results."""
    name = tournament.name
    if tournament.hidden:
        return f"Only the staff can see the results of {name}."
    if not tournament.graded:
        return f"Everyone can see the results of {name}."
    if tournament.published:
        return f"Every member can see the standings of {name}, but only their own pass games."
    return f"Each team can see only its own results in {name}, until the staff publish them."


def new_tournament(created: Created, dry_run: bool) -> list[str]:
    """What an organiser should know of a tournament that has just been made, or would be."""
    tournament, estimate = created.competition, created.estimate
    name, due = tournament.name, when(tournament.deadline)
    is_later = tournament.HasField("deadline")
    opening = "would have" if dry_run else f"begins at {due}; so far" if is_later else "has begun:"
    begins = "would begin" if dry_run else "begins"
    lines = [f"{name} {begins} at {due}. So far there are too few entries to make a match."]
    if estimate.matches:
        size, precision = f"{estimate.megabytes:.1f} MB", f"±{estimate.precision:.0f} Elo"
        size = f", {size}, and ratings within {precision}" if estimate.precision else f" and {size}"
        lines = [
            f"{name} {opening} {counted(estimate.bots, 'bot')}, "
            f"{counted(estimate.matches, 'match')} and {counted(estimate.games, 'game')}. "
            f"Expect about {timedelta(seconds=round(estimate.seconds))} of play{size}.",
            basis_of(estimate),
            *[f"Its deadline would be {due}."] * (dry_run and is_later),
        ]
    if tournament.HasField("qualifying"):
        lines.append(qualifying(tournament))
    elif tournament.seeds:
        lines.append(f"The seeds, best first, are {first_few(tournament.seeds, 16)}.")
    lines += [UPLOADS_ONLY] * tournament.uploads_only + _grading(tournament)
    return lines + ["This was a dry run, so nothing was created."] * dry_run


def edited(edit: Created, dry_run: bool) -> list[str]:
    tournament = edit.competition
    lines = [f"{tournament.name} {'would be' if dry_run else 'has been'} changed."]
    if tournament.state == State.OPEN:
        lines += new_tournament(edit, dry_run=False)
    elif tournament.graded:
        lines += ["Its grades follow these marks, and no game is played again."]
        lines += marking(tournament)
    return lines + ["This was a dry run, so nothing was changed."] * dry_run


def marking(tournament: Competition) -> list[str]:
    """What each mark gives, and how far luck can move it."""
    scheme = tournament.scheme
    if not scheme.marks:
        return []
    lines = [f"It is marked out of {out_of(scheme):g}.", *map(marks.asked, scheme.marks)]
    lines += [WRONG_VERDICTS] * bool(beats := beat_marks(scheme))
    if len(beats) < len(scheme.marks):
        lines.append("Each mark for rank or share comes with its margin for luck.")
    return lines + [lateness.rule(scheme.late)] * scheme.HasField("late")


def basis_of(estimate: Estimate) -> str:
    if not (guessed := estimate.guessed):
        return "The time is worked out from the measured speed of every bot."
    return (
        f"The time is {'' if len(guessed) == estimate.bots else 'partly '}a guess. These bots have "
        f"not played yet, and are taken to be as quick as simple: {first_few(guessed, 8)}."
    )


def _grading(tournament: Competition) -> list[str]:
    lines = []
    if tournament.graded and tournament.everyone:
        lines.append("It is graded, so each team has one entry, and staff bots are not entered.")
    if tournament.luck == Luck.RANK:
        lines.append("Its ranks and any grades go by scores with the luck of the cards taken out.")
    lines += marking(tournament)
    if beats := beat_marks(tournament.scheme):
        lines.append(
            f"Each student's bot plays each bot to beat {FEWEST_GAMES} times, and up to "
            f"{MOST_GAMES:,} times if it is near the mark. Estimates count only the first "
            f"{FEWEST_GAMES}."
        )
    return lines + [
        f"A bot that is exactly as strong as {mark.beat} will be borderline. If it should pass, "
        "ask for a share of 0.45."
        for mark in beats
        if mark.share == 0.5
    ]
