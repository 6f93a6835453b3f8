"""The pages that list games: the matches of a bot or a competition, and the games of one match."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from fastapi.responses import HTMLResponse

from arena.server.service import games, match_lists, profiles
from arena.server.service.overview import team_bots
from arena.server.web.paging import page_of
from arena.server.web.queries import WantedGames
from arena.server.web.rendering import render
from arena.server.web.visits import Visit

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
