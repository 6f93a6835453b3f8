"""The record of rulings, and disqualifying a bot, voiding matches and undoing either."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import Field

from arena.server.access import finding
from arena.server.bots import profiles
from arena.server.rulings import corrections, undoing, voiding
from arena.server.site.forms import Posted, Reason, Whole, back_to, redirect
from arena.server.site.paging import page_of
from arena.server.site.rendering import render
from arena.server.site.visits import AdminVisit, StaffVisit, Visitor
from arena.v1.things_pb2 import Ruling

router = APIRouter(prefix="/staff/rulings")

_PAGE_SIZE = 25


@router.get("")
def record(visit: StaffVisit, bot: str = "", competition: str = "") -> HTMLResponse:
    """`bot` and `competition` fill in the forms."""
    newest_first = corrections.list_rulings(visit.store, visit.caller)[::-1]
    return render(
        visit.request,
        "staff/rulings",
        rulings=page_of(visit.request, newest_first, _PAGE_SIZE),
        bots=[each.name for each in profiles.list_bots(visit.store, visit.caller).bots],
        competitions=[each.name for each in finding.list_competitions(visit.store)],
        suggested={"bot": bot, "competition": competition},
    )


class Disqualification(Reason):
    bot: str = ""
    competition: str = ""
    team: bool = False


@router.post("/disqualify", dependencies=[back_to(record)])
def disqualify(visit: AdminVisit, form: Posted[Disqualification]) -> Response:
    ruling = corrections.disqualify(
        visit.store, visit.caller, form.bot, form.competition, form.reason, form.public, form.team
    )
    return _done(visit, ruling)


class Voiding(Reason):
    match: Whole = Field(title="The match's number", ge=1)


@router.post("/void", dependencies=[back_to(record)])
def void(visit: AdminVisit, form: Posted[Voiding]) -> Response:
    ruling = voiding.void_match(visit.store, visit.caller, form.match, form.reason, form.public)
    return _done(visit, ruling)


class WorkerVoiding(Reason):
    worker: str = ""
    competition: str = ""


@router.post("/void-worker", dependencies=[back_to(record)])
def void_worker(visit: AdminVisit, form: Posted[WorkerVoiding]) -> Response:
    ruling = voiding.void_worker(
        visit.store, visit.caller, form.worker, form.competition, form.reason, form.public
    )
    return _done(visit, ruling)


@router.post("/{ruling_id}/undo", dependencies=[back_to(record)])
def undo(visit: AdminVisit, ruling_id: str, form: Posted[Reason]) -> Response:
    return _done(
        visit, undoing.undo(visit.store, visit.caller, ruling_id, form.reason, form.public)
    )


def _done(visit: Visitor, ruling: Ruling) -> Response:
    return redirect(visit, router.prefix, f"It is on the record: {ruling.detail}.")
