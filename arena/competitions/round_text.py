"""How winners, pairings and the rules of a format are put into words, on pages and in tables."""

from collections.abc import Sequence

from arena.competitions.knockout import DECIDER_GAMES, MOST_DECIDERS
from arena.competitions.rounds import DecidedBy
from arena.enums import Kind, Luck, State, TournamentFormat
from arena.v1.things_pb2 import Competition, Pairing, Results

_CALLED: dict[str, str] = {
    TournamentFormat.KNOCKOUT: "knockout",
    TournamentFormat.SWISS: "Swiss tournament",
}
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
RANKED_BY: dict[str, str] = {
    TournamentFormat.KNOCKOUT: "Ranked by the round that each bot reached.",
    TournamentFormat.SWISS: "Ranked by points: 1 for a match won or a bye, and half for a draw.",
}


def called(competition: Competition) -> str:
    return _CALLED.get(competition.format, competition.kind)


def shown_state(competition: Competition) -> str:
    """A paused ladder is stored as one that is running, at a pace of 0."""
    is_running_ladder = competition.kind == Kind.LADDER and competition.state == State.RUNNING
    return "paused" if is_running_ladder and not competition.pace else competition.state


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


def remark(pairing: Pairing) -> str:
    """How it was decided, where the score does not say."""
    has_bots = any(side.bot for side in pairing.sides)
    return _REMARKS.get(pairing.decided_by, "") if has_bots else ""


def outcome(results: Results) -> str:
    """A sentence on who won, which is empty unless the competition has been played to its end."""
    competition, winner = results.competition, results.winner
    if competition.state not in (State.FINISHED, State.CLOSED):
        return ""
    if results.own_only:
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
        figure = f"{first.match_points:g} of {len(results.rounds)} points"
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
