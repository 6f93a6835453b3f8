"""Running one competition: its deadline, entries, pace and end."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from google.protobuf.timestamp_pb2 import Timestamp
from pydantic import Field

from arena.competitions.ownership import is_student
from arena.enums import EntryState
from arena.errors import ArenaError
from arena.presenters.text import counted
from arena.server.access import finding
from arena.server.competitions import closing, entering, extensions, outages, pace
from arena.server.entries.snapshots import awaited_outage
from arena.server.people import members
from arena.server.results import exports, standings
from arena.server.results.pages.downloads import large_file
from arena.server.rulings import corrections
from arena.server.scheduling.formats import format_of
from arena.server.site.forms import (
    Deadline,
    Fields,
    Posted,
    Reason,
    Whole,
    back_to,
    redirect,
)
from arena.server.site.rendering import render
from arena.server.site.visits import AdminVisit, StaffVisit, Visitor

router = APIRouter(prefix="/staff/competitions/{name}")


@router.get("")
def competition(visit: StaffVisit, name: str) -> HTMLResponse:
    found = standings.results(visit.store, visit.caller, name)
    entrants = [row.bot for row in found.standings]
    entrants += [entry.bot for entry in found.unranked if entry.state == EntryState.ACTIVE]
    return render(
        visit.request,
        "staff/competition",
        results=found,
        competition=found.competition,
        takes_extensions=not format_of(found.competition).in_rounds,
        outage=awaited_outage(visit.store, found.competition),
        entrants=sorted(entrants, key=str.casefold),
        students=list(filter(is_student, members.list_members(visit.store, visit.caller))),
    )


@router.get("/sources.zip")
def download_sources(visit: StaffVisit, name: str) -> Response:
    name = finding.find_competition(visit.store, name).name
    zipped = exports.sources(visit.store, visit.caller, name)
    return large_file(f"{name}-sources.zip", "application/zip", zipped)


class NewDeadline(Deadline, Reason):
    pass


class Extension(Deadline, Reason):
    member: str = ""
    now: bool = False


@router.post("/extension", dependencies=[back_to(competition)])
def give_extension(visit: StaffVisit, name: str, form: Posted[Extension]) -> Response:
    deadline = Timestamp()
    visit.store.time.stamp(deadline)
    if not form.now:
        deadline = form.moment(visit.store)
    when = form.in_zone(deadline)  # a wrong zone is refused before anything changes
    given = extensions.extend_for(
        visit.store, visit.caller, name, form.member, deadline, form.reason, form.public
    )
    message = " ".join([f"The deadline of {given.team} is now {when}.", *given.notes])
    if given.needs_entry:
        message += " The entrants were named, so an admin must also enter this team's bot."
    return _done(visit, name, message)


@router.post("/deadline", dependencies=[back_to(competition)])
def move_deadline(visit: AdminVisit, name: str, form: Posted[NewDeadline]) -> Response:
    deadline = form.moment(visit.store)
    extensions.extend(visit.store, visit.caller, name, deadline, form.reason, form.public)
    return _done(visit, name, f"Everyone's deadline is now {form.in_zone(deadline)}.")


@router.post("/begin", dependencies=[back_to(competition)])
def let_begin(visit: AdminVisit, name: str, form: Posted[Reason]) -> Response:
    tournament = outages.let_begin(visit.store, visit.caller, name, form.reason, form.public)
    return _done(visit, name, f"{tournament.name} begins with what came by its deadline.")


@router.post("/entries", dependencies=[back_to(competition)])
def change_entry(
    visit: AdminVisit, name: str, bot: Posted[str] = "", withdraw: Posted[bool] = False
) -> Response:
    change = entering.leave if withdraw else entering.join
    entry = change(visit.store, visit.caller, name, "", bot.strip())
    return _done(visit, name, f"{entry.bot} has been {'withdrawn' if withdraw else 'entered'}.")


class Pace(Fields):
    pace: Whole | None = Field(None, title="The pace")
    pause: bool = False


@router.post("/pace", dependencies=[back_to(competition)])
def set_pace(visit: AdminVisit, name: str, form: Posted[Pace]) -> Response:
    if (games := 0 if form.pause else form.pace) is None:
        raise ArenaError("Give the pace, in games an hour.")
    ladder = pace.set_pace(visit.store, visit.caller, name, games)
    state = f"plays {counted(ladder.pace, 'game')} an hour" if ladder.pace else "is paused"
    return _done(visit, name, f"{ladder.name} {state}.")


class ClosingTime(Deadline):
    never: bool = False


@router.post("/closing-time", dependencies=[back_to(competition)])
def set_closing_time(visit: AdminVisit, name: str, form: Posted[ClosingTime]) -> Response:
    at = Timestamp() if form.never else form.moment(visit.store)
    ladder = closing.set_closing_time(visit.store, visit.caller, name, at)
    state = "has no closing time" if form.never else f"closes on {form.in_zone(at)}"
    return _done(visit, name, f"{ladder.name} {state}.")


@router.post("/close", dependencies=[back_to(competition)])
def close(visit: AdminVisit, name: str, form: Posted[Reason]) -> Response:
    closed = closing.close(visit.store, visit.caller, name, "", form.reason, form.public)
    return _done(visit, name, f"{closed.name} is {closed.state}.")


@router.post("/rebuild", dependencies=[back_to(competition)])
def rebuild(visit: AdminVisit, name: str) -> Response:
    done = corrections.rebuild(visit.store, visit.caller, name)
    outcome = "have been corrected" if done.changed else "were right"
    return _done(visit, name, f"Counted {counted(done.games, 'game')}. The standings {outcome}.")


def _done(visit: Visitor, name: str, message: str) -> Response:
    return redirect(visit, f"/staff/competitions/{name}", message)
