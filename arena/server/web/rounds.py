"""The page for one round of a knockout or a Swiss tournament, however many pairings it has."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from arena.enums import Kind
from arena.errors import NotFound
from arena.server.service.overview import team_bots
from arena.server.service.results import results
from arena.server.web.paging import page_of
from arena.server.web.rendering import render
from arena.server.web.visits import Visit

router = APIRouter()


@router.get("/tournaments/{name}/rounds")
def one_round(
    visit: Visit, name: str, number: Annotated[int, Query(alias="round", ge=1)] = 1
) -> HTMLResponse:
    found = results(visit.store, visit.caller, name, Kind.TOURNAMENT)
    if number > len(found.rounds):
        raise NotFound(f"No round {number} has been drawn in {found.competition.name}.")
    shown = found.rounds[number - 1]
    return render(
        visit.request,
        "round",
        results=found,
        shown=shown,
        page=page_of(visit.request, shown.pairings),
        own=[bot.name for bot in team_bots(visit.store, visit.caller)],
    )
