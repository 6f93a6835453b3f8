"""A tournament or a ladder as a whole, and a list of them."""

from collections.abc import Iterator, Sequence
from datetime import date

from arena.competitions.schemes import is_ranked
from arena.enums import EntryState, State
from arena.presenters import (
    bots,
    finals,
    lateness,
    marks,
    rounds,
    rulings,
    standings,
    status,
    terms,
)
from arena.presenters.text import counted, joined, when, with_times
from arena.terminal import Grid, Part
from arena.v1.things_pb2 import Competition, Entry, Results, Standing

UNRANKED = "The entries play only the bots that the marks name, so there are no standings."


def table(competitions: Sequence[Competition]) -> Grid:
    rows = [
        [c.name, terms.state(c), ", ".join(terms.in_brief(c)), _day_made(c)] for c in competitions
    ]
    return Grid(["Name", "State", "Rules", "Created"], rows)


def _day_made(competition: Competition) -> date:
    return date.fromtimestamp(competition.created_at.seconds)


def has_standings(competition: Competition) -> bool:
    return is_ranked(competition) or competition.state == State.OPEN


def progress(results: Results) -> str:
    if scheduled := results.competition.scheduled_games:
        return f"{results.games:,} of {counted(scheduled, 'game')}"
    return counted(results.games, "game")


def entrant(entry: Entry | Standing, competition: Competition) -> str:
    """It goes on from the bot's name."""
    if entry.state == EntryState.ACTIVE:
        return f"is entered{f', at version {entry.version} so far' if entry.version else ''}."
    if entry.state == EntryState.ABSENT and competition.state == State.OPEN:
        return "will play if a version passes its trial."
    return joined("is ", bots.entry_state(entry), f": {entry.note}" if entry.note else ".")


def entering(tournament: Competition) -> str:
    """What happens at its deadline."""
    if tournament.HasField("qualifying"):
        return f"Each bot's version is pinned then. {finals.qualifying(tournament)}"
    who = "One bot of each team" if tournament.one_per_member else "Every eligible bot"
    return "Each bot's version is pinned then." + f" {who} is entered." * tournament.everyone


def in_a_terminal(results: Results, more: bool = False) -> Iterator[Part]:
    competition = results.competition
    rules = ", ".join(terms.in_brief(competition))
    called = terms.with_article(competition)
    yield f"{competition.name}: {called}, {terms.state(competition)}; {rules}"
    yield from filter(None, [competition.scheme.brief])
    yield from map(marks.asked, competition.scheme.marks)
    if competition.scheme.HasField("late"):
        yield lateness.rule(competition.scheme.late)
    if competition.HasField("closes_at"):
        yield finals.closing(competition)
    if competition.state == State.OPEN:
        entered = [e for e in results.unranked if e.version and not e.opponent_only]
        names = ", ".join(f"{entry.bot} v{entry.version}" for entry in entered)
        yield f"Play begins on {when(competition.deadline)}. {entering(competition)}"
        yield f"Entered so far:\n  {names or 'no one'}"
    else:
        yield ""
        yield from rounds.in_a_terminal(results)
        yield from standings.in_a_terminal(results, more) if is_ranked(competition) else [UNRANKED]
        yield f"\n{progress(results)}, {counted(results.hands, 'hand')}"
        if results.HasField("forecast"):
            yield status.forecast(results.forecast)
    entries: list[Entry | Standing] = [*results.standings, *results.unranked]
    not_active = (entry for entry in entries if entry.state != EntryState.ACTIVE)
    yield from (f"{entry.bot} {entrant(entry, competition)}" for entry in not_active)
    if competition.graded:
        yield terms.audience(competition)
    yield from (rulings.in_one_line(ruling, placed=False) for ruling in results.rulings)
    remarks = competition.note, *results.waiting, rounds.outcome(results)
    yield from map(with_times, filter(None, remarks))
