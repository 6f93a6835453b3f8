"""The pages of games: a bot's or a competition's matches, one match, and one game."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from fastapi.responses import HTMLResponse

from arena.server.bots import profiles
from arena.server.home.overview import team_bots
from arena.server.results import analyses, games, match_lists
from arena.server.site.forms import back_to, redirect
from arena.server.site.paging import page_of
from arena.server.site.queries import WantedGames
from arena.server.site.rendering import render
from arena.server.site.visits import MemberVisit, Visit
from arena.viewer import viewer_markup

router = APIRouter()

Before = Annotated[int, Query(ge=0, le=10**9)]  # the id of a match


@router.get("/games")
def game_list(visit: Visit, wanted: WantedGames, before: Before = 0) -> HTMLResponse:
    store, caller = visit.store, visit.caller
    own = [bot.name for bot in team_bots(store, caller)]
    return render(
        visit.request,
        "games",
        listed=match_lists.page_of_matches(store, caller, wanted, before, own_bots=own),
        wanted={
            "competition": wanted.competition.name,
            "bot": wanted.bot and profiles.bot_name(store, wanted.bot),
            "opponent": wanted.opponent and profiles.bot_name(store, wanted.opponent),
            "result": wanted.result,
            "challenge": wanted.challenge,
        },
        bots=[found.name for found in profiles.list_bots(store, visit.caller).bots],
        competitions=[found.name for found in visit.sees.outlines()],
        results=games.RESULTS,
    )


@router.get("/matches/{match_id}")
def match(
    visit: Visit, match_id: Annotated[int, Path(ge=1, le=10**9)], bot: str = ""
) -> HTMLResponse:
    store, caller = visit.store, visit.caller
    seen_by = [bot] if bot else [own.name for own in team_bots(store, caller)]
    found = match_lists.find_match(store, caller, match_id, seen_by)
    page = page_of(visit.request, found.results("", found.count()))
    played = match_lists.games_of(store, found, [number for number, _ in page.rows])
    return render(visit.request, "match", match=found, page=page, games=played)


@router.get("/games/{game_id}")
def game(visit: Visit, game_id: str) -> HTMLResponse:
    replay, status = analyses.replay_with_analysis(visit.store, visit.caller, game_id)
    return render(
        visit.request,
        "game",
        replay=replay,
        viewer=viewer_markup(replay, analysis=status.analysis),
        status=status,
        worker=games.worker_of(visit.store, visit.caller, game_id),
        may_ask=analyses.may_ask(visit.store, visit.caller),
    )


@router.post("/games/{game_id}", dependencies=[back_to(game)])
def ask_for_analysis(visit: MemberVisit, game_id: str) -> Response:
    """The form goes to the page's own address, so the browser keeps the move that it is at."""
    analyses.ask(visit.store, visit.caller, game_id)
    return redirect(visit, f"/games/{game_id}")
