"""Read-only JSON for what the pages show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query

from arena.replays.stats import Style
from arena.service import bots, competitions, games, results
from arena.web import figures, shapes
from arena.web.shapes import Page
from arena.web.visits import Visiting

router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": shapes.Failure}})
Limit = Annotated[int, Query(ge=1, le=100)]


@dataclass
class _Window:
    offset: Annotated[int, Query(ge=0)] = 0
    limit: Limit = 50

    def over(self, items: Sequence[object]) -> dict[str, object]:
        start, end = min(self.offset, len(items)), min(self.offset + self.limit, len(items))
        more = end < len(items)
        return {"items": items[start:end], "total": len(items), "next": end if more else None}


Window = Annotated[_Window, Depends()]


@router.get("/competitions", response_model=Page[shapes.Competition])
def list_competitions(visit: Visiting, window: Window) -> object:
    """Every ladder and tournament, newest first."""
    return window.over(competitions.list_competitions(visit.store))


@router.get("/competitions/{name}", response_model=shapes.Progress)
def competition(visit: Visiting, name: str) -> object:
    """Its terms, progress and rulings."""
    return results.results(visit.store, name)


@router.get("/competitions/{name}/standings", response_model=Page[shapes.Standing])
def standings(visit: Visiting, name: str, window: Window) -> object:
    """Best first."""
    return window.over(results.results(visit.store, name).standings)


@router.get("/competitions/{name}/pairs", response_model=Page[shapes.Pair])
def pairs(visit: Visiting, name: str, window: Window) -> object:
    """The cross table of the first 24 bots, both ways round."""
    return window.over(results.results(visit.store, name).pairs)


@router.get("/competitions/{name}/history/{bot}", response_model=Page[shapes.RatingPoint])
def history(visit: Visiting, name: str, bot: str, window: Window) -> object:
    """A bot's rating in a ladder, oldest first."""
    bot = bots.find_bot(visit.store, bot).name
    found = results.rating_history(visit.store, name, [bot])
    return window.over(found[bot].points if found else [])


@router.get("/bots", response_model=Page[shapes.Bot])
def list_bots(visit: Visiting, window: Window) -> object:
    """Every bot, by name."""
    return window.over(bots.list_bots(visit.store).bots)


@router.get("/bots/{name}", response_model=shapes.BotDetails)
def bot(visit: Visiting, name: str) -> object:
    """Its versions and entries. Only its owner and admins are told why a trial failed."""
    return bots.bot_details(visit.store, visit.caller, name)


@router.get("/bots/{name}/records", response_model=Page[figures.Record])
def records(visit: Visiting, name: str, window: Window) -> object:
    """Its results by version and opponent, over all competitions."""
    details = bots.bot_details(visit.store, visit.caller, name)
    return window.over(figures.records(visit.store, details))


@router.get("/bots/{name}/style")
def style(visit: Visiting, name: str) -> Style | None:
    """Counted over a few of its latest games; null if it has none."""
    return figures.recent_style(visit.store, bots.find_bot(visit.store, name).name)


@router.get("/games")
def list_games(
    visit: Visiting, wanted: figures.Wanted, before: str = "", limit: Limit = 50
) -> figures.GamePage:
    """Of a bot or a competition. `result` is the bot's: win, loss, draw or forfeit."""
    return figures.game_page(visit.store, wanted, before, limit)


@router.get("/games/{game_id}")
def game(visit: Visiting, game_id: str) -> dict[str, Any]:
    """One finished game, in the replay format."""
    return dict(games.replay(visit.store, game_id))
