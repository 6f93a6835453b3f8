"""The pairings of a knockout or a Swiss tournament, and who won a competition."""

from collections.abc import Iterator, Sequence

from arena.competitions.fixtures import DecidedBy, Progress
from arena.competitions.knockout import DECIDER_GAMES, MOST_DECIDERS
from arena.competitions.pass_mark import is_pass_or_fail
from arena.enums import Kind, Luck, State, TournamentFormat
from arena.presenters.text import counted
from arena.terminal import Grid, Part
from arena.v1.things_pb2 import Pairing, Results

_REMARKS: dict[str, str] = {
    DecidedBy.DECIDERS: "after deciders",
    DecidedBy.SEED: "as the higher seed",
    DecidedBy.DRAW: "drawn",
    DecidedBy.WALKOVER: "by walkover",
    DecidedBy.DISQUALIFICATION: "by disqualification",
    DecidedBy.NO_SHOW: "neither bot came",
}
LEVEL_KNOCKOUT_MATCH = (
    f"The bot that wins more games goes through. If they are level, they play {DECIDER_GAMES} more "
    f"games, called deciders, up to {MOST_DECIDERS} times. After that the higher seed goes through."
)


def in_a_terminal(results: Results) -> Iterator[Part]:
    """A Swiss tournament can have thousands of pairings, so only its latest round is shown."""
    is_knockout = results.competition.format == TournamentFormat.KNOCKOUT
    for each in results.rounds if is_knockout else results.rounds[-1:]:
        yield Grid([each.name, ">Games", "Against", "Result"], list(map(_row, each.pairings)))
        yield ""


def nobody(pairing: Pairing) -> str:
    """What stands in for a side that has no bot."""
    if pairing.decided_by == DecidedBy.BYE:
        return "bye"
    return "not known yet" if pairing.state == Progress.WAITING else "no one"


def remark(pairing: Pairing) -> str:
    """How it was decided, where the score does not say."""
    has_bots = any(side.bot for side in pairing.sides)
    return _REMARKS.get(pairing.decided_by, "") if has_bots else ""


def outcome(results: Results) -> str:
    """A sentence on who won, which is empty unless the competition has been played to its end."""
    competition, winner = results.competition, results.winner
    if competition.state not in (State.FINISHED, State.CLOSED):
        return ""
    if results.own_only or is_pass_or_fail(competition):
        return ""
    if not winner:
        level = [row.bot for row in results.standings if row.rank == 1 and row.games]
        if level[1:] and competition.format != TournamentFormat.KNOCKOUT:
            return f"{_listed(level)} share first place in {competition.name}."
        return f"{competition.name} ended with no winner."
    if competition.format == TournamentFormat.KNOCKOUT:
        return f"{winner} won {competition.name}{_in_the_final(results.rounds[-1].pairings[0])}."
    first = results.standings[0]
    if competition.kind == Kind.LADDER:
        return f"{winner} was first when {competition.name} closed."
    figure = f"{first.share:.1%} of the score"
    if competition.luck == Luck.RANK:
        figure = f"a luck-adjusted score of {first.adjusted_share:.1%}"
    if competition.format == TournamentFormat.SWISS:
        figure = f"{first.match_points:g} of {counted(len(results.rounds), 'point')}"
    narrowly = ", on a tie-break" if first.tie_break else ""
    return f"{winner} won {competition.name} with {figure}{narrowly}."


def _in_the_final(final: Pairing) -> str:
    won, lost = sorted(final.sides, key=lambda side: side.bot != final.winner)
    if not lost.bot:
        return ", with no one left to meet in the final"
    score = f" {won.wins}–{lost.wins}" * (final.decided_by != DecidedBy.DISQUALIFICATION)
    how = f" ({remark(final)})" if remark(final) else ""
    return f", beating {lost.bot}{score} in the final{how}"


def _listed(names: Sequence[str]) -> str:
    if names[6:]:
        return f"{', '.join(names[:5])} and {len(names) - 5} others"
    return f"{', '.join(names[:-1])} and {names[-1]}"


def _row(pairing: Pairing) -> list[str]:
    first, second = (side.bot and f"{side.bot} ({side.seed})" for side in pairing.sides)
    if pairing.decided_by == DecidedBy.BYE:
        return [first or second, "", "", "a bye"]
    score = "–".join(str(side.wins) for side in pairing.sides) if pairing.matches else ""
    result = filter(None, [pairing.winner and f"{pairing.winner} won", remark(pairing)])
    return [first or nobody(pairing), score, second or nobody(pairing), ", ".join(result)]
