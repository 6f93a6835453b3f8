"""The page of settings, and its form for the arena's title and description."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from arena.server.access.limits import LARGEST_TEAM, MOST_ANALYSES_A_DAY
from arena.server.home import announcements
from arena.server.site.forms import Posted, back_to, redirect
from arena.server.site.rendering import render
from arena.server.site.visits import AdminVisit
from arena.v1.announcements_pb2 import AboutChange

router = APIRouter(prefix="/staff/settings")


@router.get("")
def settings(visit: AdminVisit) -> HTMLResponse:
    return render(
        visit.request,
        "staff/settings",
        current=announcements.about(visit.store, visit.caller),
        longest=announcements.LONGEST_TEXT,
        largest_team=LARGEST_TEAM,
        most_analyses=MOST_ANALYSES_A_DAY,
    )


@router.post("/about", dependencies=[back_to(settings)])
def set_about(
    visit: AdminVisit, title: Posted[str] = "", description: Posted[str] = ""
) -> Response:
    change = AboutChange(title=title, description=description)
    announcements.set_about(visit.store, visit.caller, change)
    return redirect(visit, router.prefix, "The title and the description have been saved.")
