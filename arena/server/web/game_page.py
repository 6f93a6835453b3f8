"""A game's page, and its button that asks for an analysis."""

from http import HTTPStatus

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from arena.errors import ArenaError
from arena.server.service import analyses
from arena.server.web.forms import redirect, status_of
from arena.server.web.rendering import render
from arena.server.web.visits import Visit, Visitor
from arena.viewer import viewer_markup

router = APIRouter()


@router.get("/games/{game_id}")
def game(visit: Visit, game_id: str) -> HTMLResponse:
    return _page(visit, game_id)


@router.post("/games/{game_id}")
def ask_for_analysis(visit: Visit, game_id: str) -> Response:
    """The form goes to the page's own address, so the browser keeps the move that it is at."""
    visit.caller.as_member()
    try:
        analyses.ask(visit.store, visit.caller, game_id)
    except ArenaError as error:
        return _page(visit, game_id, error)
    return redirect(f"/games/{game_id}")


def _page(visit: Visitor, game_id: str, refusal: ArenaError | None = None) -> HTMLResponse:
    replay, status = analyses.replay_with_analysis(visit.store, visit.caller, game_id)
    return render(
        visit.request,
        "game",
        status_of(refusal) if refusal else HTTPStatus.OK,
        replay=replay,
        viewer=viewer_markup(replay, analysis=status.analysis),
        status=status,
        may_ask=analyses.may_ask(visit.store, visit.caller),
        problem=str(refusal or ""),
    )
