"""What has changed since a member's last visit to the home page.

The browser remembers the visit in a cookie, so that opening a page changes nothing in the arena.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from arena.enums import BotKind, ChallengeState, State, VersionState
from arena.presenters.text import counted
from arena.server.home.overview import Overview
from arena.v1.things_pb2 import Competition

BREAK_SECONDS = 30 * 60  # a longer absence begins a new visit
_MOST_RANKS = 12  # a cookie holds 4 KB


class Seen(BaseModel):
    """The home page at one moment. `ranks` is by "COMPETITION/BOT"."""

    at: int
    ranks: dict[str, int]


class Visits(BaseModel):
    latest: Seen
    previous: Seen | None = None  # the end of the visit before this one


class Change(NamedTuple):
    text: str
    link: str
    tone: str = ""


def seen_now(overview: Overview, now: int) -> Seen:
    ranks = [(f"{p.competition.name}/{p.row.bot}", p.row.rank) for p in overview.ranks if p.row]
    return Seen(at=now, ranks=dict(ranks[:_MOST_RANKS]))


def after_seeing(remembered: str, seen: Seen, may_begin_visit: bool = True) -> Visits:
    """`remembered` is the JSON of what this gave the last time."""
    try:
        known = Visits.model_validate_json(remembered)
    except ValueError:
        return Visits(latest=seen)
    is_new = may_begin_visit and seen.at - known.latest.at > BREAK_SECONDS
    return Visits(latest=seen, previous=known.latest if is_new else known.previous)


def changes_since(
    then: Seen, overview: Overview, competitions: Sequence[Competition]
) -> Iterator[Change]:
    for competition, _, row, _ in overview.ranks:
        if row and (was := then.ranks.get(f"{competition.name}/{row.bot}", row.rank)) != row.rank:
            verb, tone = ("rose", "good") if row.rank < was else ("fell", "bad")
            text = f"{row.bot} {verb} from place {was} to {row.rank} in {competition.name}."
            yield Change(text, _page_of(competition), tone)
    for competition in competitions:
        if competition.ended_at.seconds > then.at:
            verb = "has finished" if competition.state == State.FINISHED else "was stopped"
            yield Change(f"{competition.name} {verb}.", _page_of(competition))
        elif competition.created_at.seconds > then.at:
            yield Change(f"{competition.name} is a new {competition.kind}.", _page_of(competition))
        elif competition.started_at.seconds > then.at:
            yield Change(f"{competition.name} has begun.", _page_of(competition))
    for bot, versions, _ in overview.bots:
        for version in versions[:1] if bot.kind == BotKind.UPLOAD else []:
            if version.submitted_at.seconds > then.at and version.state != VersionState.PENDING:
                passed = version.state == VersionState.READY
                verb, tone = ("passed", "good") if passed else ("failed", "bad")
                text = f"Version {version.number} of {bot.name} was uploaded, and {verb} its trial."
                yield Change(text, f"/bots/{bot.name}", tone)
    for each in overview.challenges:
        if each.created_at.seconds > then.at and each.state == ChallengeState.FINISHED:
            score = f"won {each.wins} of {counted(each.games, 'game')}"
            text = f"{each.bot.name} challenged {each.opponent.name}, and {score}."
            yield Change(text, f"/challenges/{each.id}")


def _page_of(competition: Competition) -> str:
    return f"/{competition.kind}s/{competition.name}"
