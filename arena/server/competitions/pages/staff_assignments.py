"""The short form that sets an assignment, and that edits any tournament."""

from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import Field, create_model

from arena.competitions import schemes
from arena.competitions.ownership import student_team_key
from arena.competitions.schemes import DAY, MOST_MARKS, MarkKind
from arena.enums import Kind, State
from arena.errors import ArenaError
from arena.server.access.finding import find_competition
from arena.server.bots import profiles
from arena.server.competitions import creating, editing, terms
from arena.server.competitions.pages.staff_creating import PlayForm
from arena.server.site.forms import Number, Posted, Whole, back_to, redirect
from arena.server.site.rendering import render
from arena.server.site.visits import AdminVisit, Visitor
from arena.v1.arena_pb2 import Creation
from arena.v1.schemes_pb2 import Late, Mark, Scheme
from arena.v1.things_pb2 import Competition
from referee.clock import Clock
from referee.gin.rules import PRESETS
from referee.wire import decode_rules

router = APIRouter(prefix="/staff")

_HOUR = 3600
_ROWS = range(1, MOST_MARKS + 1)
_NUMBERS = {
    "share": "share",
    "points": "points",
    "fail": "points for a fail",
    "borderline": "points for a borderline",
}
_BEATS: dict[str, Any] = {f"beat_{row}": (str, "") for row in _ROWS} | {
    f"{name}_{row}": (Number | None, Field(None, title=f"The {called} against bot {row}"))
    for row in _ROWS
    for name, called in _NUMBERS.items()
}
_OF_PLAY = "games", "rules", "clock", "luck", "against", "walkover_seconds", "allow_remote"


class AssignmentForm(create_model("Beats", __base__=PlayForm, **_BEATS)):  # type: ignore[misc]
    """Each bot to beat has a row of fields, such as `beat_1` and `points_1`."""

    brief: str = ""
    first: Number | None = Field(None, title="The points for the first place")
    last: Number = Field(0, title="The points for the last place")
    every_game: Number | None = Field(None, title="The points for winning every game")
    late_days: Number = Field(0, title="The number of days late")
    penalty: Number | None = Field(None, title="The penalty")
    period_hours: Number = Field(24, title="The period")
    free_days: Whole = Field(0, title="The number of free days")
    no_entry: Number = Field(0, title="The points for no entry")
    disqualified: Number = Field(0, title="The points for a disqualified entry")
    ranked: bool = False
    at_once: bool = False

    def scheme(self, old: Scheme) -> Scheme:
        """The marks keep their order in `old`, and what the form has no field for."""
        marks = [mark for row in _ROWS if (mark := self._beat(row))]
        if self.first is not None or self.last:
            marks.append(Mark(kind=MarkKind.RANK, points=self.first or 0, least=self.last))
        if self.every_game is not None:
            marks.append(Mark(kind=MarkKind.SHARE, points=self.every_game))
        if not (marks or self.ranked):
            raise ArenaError("Give points for beating a bot, for rank or for share.")
        earlier = {schemes.tested(mark): mark for mark in old.marks}
        for mark in marks:
            if was := earlier.get(schemes.tested(mark)):
                if mark.kind == MarkKind.SHARE:
                    mark.least = min(was.least, mark.points)
                if was.HasField("unplayed"):
                    mark.unplayed = max(mark.least, min(was.unplayed, mark.points))
        order = {test: place for place, test in enumerate(earlier)}
        marks.sort(key=lambda mark: order.get(schemes.tested(mark), len(order)))
        brief = self.brief.replace("\r\n", "\n")
        scheme = Scheme(brief=brief, marks=marks, late=self._late(), ranked=self.ranked)
        scheme.no_entry, scheme.disqualified = self.no_entry, self.disqualified
        return scheme

    def _beat(self, row: int) -> Mark | None:
        bot = getattr(self, f"beat_{row}")
        share, points, fail, borderline = (getattr(self, f"{name}_{row}") for name in _NUMBERS)
        if not bot:
            if points is None:
                return None
            raise ArenaError(f"Choose the bot to beat for {points:g} points, or clear the points.")
        if points is None:
            raise ArenaError(f"Give the points for beating {bot}.")
        if not 0 < (share or 0) < 100:
            raise ArenaError(f"The share to win against {bot} must be above 0% and below 100%.")
        return Mark(
            kind=MarkKind.BEAT,
            beat=bot,
            share=round(share / 100, 12),
            points=points,
            least=fail,
            borderline=borderline,
        )

    def _late(self) -> Late | None:
        if not self.late_days:
            if self.penalty or self.free_days:
                raise ArenaError("Say for how many days late work is accepted, or clear its rule.")
            return None
        if self.penalty is None or self.penalty > 100:
            raise ArenaError("Give the penalty for late work, from 0% to 100%.")
        return Late(
            allowed_seconds=round(self.late_days * DAY),
            every_seconds=round(self.period_hours * _HOUR),
            penalty=round(self.penalty / 100, 12),
            free_days=self.free_days,
        )


@router.get("/new-assignment")
def new_assignment(visit: AdminVisit) -> HTMLResponse:
    return _form(visit, "/staff/new-assignment", None)


@router.post("/new-assignment", dependencies=[back_to(new_assignment)])
def create_assignment(visit: AdminVisit, form: Posted[AssignmentForm]) -> Response:
    if form.at_once == bool(form.deadline):
        raise ArenaError("Either give a deadline, or choose under “More settings” to begin now.")
    asked = form.tournament(visit.store)
    asked.scheme.CopyFrom(form.scheme(Scheme()))
    creating.create_tournament(visit.store, visit.caller, Creation(competition=asked))
    return redirect(visit, f"/staff/competitions/{asked.name}", f"{asked.name} has been created.")


@router.get("/competitions/{name}/edit")
def edit_tournament(visit: AdminVisit, name: str) -> HTMLResponse:
    tournament = find_competition(visit.store, name, Kind.TOURNAMENT)
    return _form(visit, f"/staff/competitions/{tournament.name}/edit", tournament)


@router.post("/competitions/{name}/edit", dependencies=[back_to(edit_tournament)])
def save_tournament(visit: AdminVisit, name: str, form: Posted[AssignmentForm]) -> Response:
    old = find_competition(visit.store, name, Kind.TOURNAMENT)
    asked = form.tournament(visit.store)
    asked.name = old.name
    fields = ["title", *_OF_PLAY, *["deadline"] * bool(form.deadline)]
    if old.graded:
        asked.scheme.CopyFrom(form.scheme(old.scheme))
        fields.append("scheme")
    editing.edit(visit.store, visit.caller, Creation(competition=asked), fields)
    return redirect(visit, f"/staff/competitions/{old.name}", f"{old.name} has been changed.")


def _form(visit: Visitor, action: str, old: Competition | None) -> HTMLResponse:
    bots = profiles.list_bots(visit.store, visit.caller).bots
    references = {bot.name for bot in bots if bot.version and not student_team_key(bot)}
    return render(
        visit.request,
        "staff/assignment",
        action=action,
        competition=old,
        has_begun=bool(old and old.state != State.OPEN),
        stored=_filled_in(old) if old else {},
        rows=_ROWS,
        references=sorted(references.union(schemes.references(old.scheme) if old else ())),
        presets=list(PRESETS),
        clock=Clock(),
        defaults=terms,
    )


def _filled_in(tournament: Competition) -> dict[str, str]:
    """The form as it would be sent with nothing changed."""
    scheme, late = tournament.scheme, tournament.scheme.late
    preset, _, changes = decode_rules(tournament.rules).describe().partition(", ")
    values: dict[str, str | float] = {
        "title": tournament.title,
        "brief": scheme.brief,
        "no_entry": scheme.no_entry,
        "disqualified": scheme.disqualified,
        "games": tournament.games,
        "rules": preset,
        "rule_changes": changes,
        "move_time": tournament.clock.move_time,
        "bank": tournament.clock.bank,
        "luck": tournament.luck,
        "against": " ".join(tournament.against),
        "walkover_minutes": tournament.walkover_seconds / 60,
    }
    for row, mark in enumerate(beats := schemes.beat_marks(scheme), start=1):
        values |= {f"beat_{row}": mark.beat, f"share_{row}": 100 * mark.share}
        values[f"points_{row}"] = mark.points
        if mark.least:
            values[f"fail_{row}"] = mark.least
        if mark.HasField("borderline"):
            values[f"borderline_{row}"] = mark.borderline
    for mark in scheme.marks:
        if mark.kind == MarkKind.RANK:
            values |= {"first": mark.points, "last": mark.least}
        elif mark.kind == MarkKind.SHARE:
            values["every_game"] = mark.points
    if scheme.HasField("late"):
        values |= {"late_days": late.allowed_seconds / DAY, "penalty": 100 * late.penalty}
        values |= {"period_hours": late.every_seconds / _HOUR, "free_days": late.free_days}
    # Ticked only if no mark needs it, so that removing the mark for rank removes its games too.
    if scheme.ranked and len(beats) == len(scheme.marks):
        values["ranked"] = "on"
    if tournament.allow_remote:
        values["allow_remote"] = "on"
    return {name: v if isinstance(v, str) else f"{v:.12g}" for name, v in values.items()}
