"""The pages that only show things."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from arena.service import bots, competitions, games, members, results
from arena.v1.arena_pb2 import GameFilter
from arena.viewer import viewer_markup
from arena.web import charts, figures, wheel
from arena.web.rendering import render
from arena.web.visits import Visit, Visiting
from arena.words import LIVE_STATES, Kind, State

ROWS = 100
_FEATURED = 2
_CHARTED = 5
_GAMES = 50

router = APIRouter()
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@router.get("/")
def home(visit: Visiting, page: PageNumber = 1) -> Response:
    every = competitions.list_competitions(visit.store)
    every.sort(key=lambda competition: competition.state not in LIVE_STATES)
    begun = [c for c in every if c.state in (State.RUNNING, State.FINISHED)]
    featured = [results.results(visit.store, c.name) for c in begun[:_FEATURED]]
    shown = [(found, charts.interval_scale(found.standings[:5])) for found in featured]
    return render(visit.request, "home", competitions=every, featured=shown, page=page, rows=ROWS)


@router.get("/start")
def start(visit: Visiting) -> Response:
    site = visit.site
    policy = members.describe(visit.store, visit.caller, site.address).policy
    every = competitions.list_competitions(visit.store)
    ladders = [c.name for c in every if c.kind == Kind.LADDER and c.state == State.RUNNING]
    return render(
        visit.request,
        "start",
        origin=f"{'https' if site.https else 'http'}://{visit.request.url.netloc}",
        wheel=wheel.filename(),
        # pip has no token, and does not trust a certificate that the arena made for itself.
        pip_can_fetch=not policy.members_only and site.address.trust in ("", "tls"),
        can_register=policy.open_registration,
        address=str(site.address),
        ladder=ladders[0] if ladders else None,
    )


@router.get("/ladders/{name}")
def ladder(visit: Visiting, name: str, page: PageNumber = 1) -> Response:
    return _competition(visit, name, Kind.LADDER, page)


@router.get("/tournaments/{name}")
def tournament(visit: Visiting, name: str, page: PageNumber = 1) -> Response:
    return _competition(visit, name, Kind.TOURNAMENT, page)


def _competition(visit: Visit, name: str, kind: Kind, page: int) -> Response:
    found = results.results(visit.store, name, kind)
    leaders = [standing.bot for standing in found.standings[: results.CROSS_TABLE_SIZE]]
    charted = leaders[:_CHARTED] if kind == Kind.LADDER else []
    return render(
        visit.request,
        "competition",
        results=found,
        live=found.competition.state in LIVE_STATES,
        scale=charts.interval_scale(found.standings),
        leaders=leaders,
        pairs={(pair.bot, pair.opponent): pair for pair in found.pairs},
        chart=charts.history_chart(results.rating_history(visit.store, name, charted)),
        page=page,
        rows=ROWS,
    )


@router.get("/bots")
def bot_list(visit: Visiting, page: PageNumber = 1) -> Response:
    found = bots.list_bots(visit.store)
    online = set(found.online)
    return render(visit.request, "bots", bots=found.bots[:], online=online, page=page, rows=ROWS)


@router.get("/bots/{name}")
def bot(visit: Visiting, name: str, page: PageNumber = 1) -> Response:
    store = visit.store
    details = bots.bot_details(store, visit.caller, name)
    name, owned = details.bot.name, visit.caller.owns(details.bot)
    every = {c.name: c for c in competitions.list_competitions(store)}
    entered = {entry.competition for entry in details.entries}
    ladders = [c for c in every.values() if c.kind == Kind.LADDER and c.name in entered]
    charted = ladders[0].name if ladders else None
    histories = results.rating_history(store, charted, [name]) if charted else {}
    records = figures.records(store, details)
    # Looking for forfeits where there are none would read all of the bot's matches.
    forfeits = min(5, sum(record.forfeits for record in records))
    forfeited = GameFilter(bot=name, result="forfeit")
    playing = {entry.competition for entry in details.entries if entry.state == "active"}
    return render(
        visit.request,
        "bot",
        details=details,
        owned=owned,
        log=bots.read_log(store, visit.caller, name) if owned else "",
        competitions=every,
        joinable=[c for c in competitions_to_join(visit) if c not in playing] if owned else [],
        records=records,
        style=figures.recent_style(store, name),
        recent=figures.game_page(store, GameFilter(bot=name), "", 8).items,
        forfeits=figures.game_page(store, forfeited, "", forfeits).items if forfeits else [],
        charted=charted,
        chart=charts.history_chart(histories),
        page=page,
        rows=20,
    )


def competitions_to_join(visit: Visit, kind: str = "") -> list[str]:
    return [
        c.name
        for c in competitions.list_competitions(visit.store)
        if kind in ("", c.kind)
        and (c.state == State.RUNNING if c.kind == Kind.LADDER else c.state == State.OPEN)
        and (c.kind == Kind.LADDER or c.everyone or visit.caller.is_admin)
    ]


@router.get("/games")
def game_list(visit: Visiting, wanted: figures.Wanted, before: str = "") -> Response:
    chosen = wanted.bot or wanted.competition.name
    found = figures.game_page(visit.store, wanted, before, _GAMES) if chosen else None
    return render(
        visit.request,
        "games",
        found=found,
        query={
            "competition": wanted.competition.name,
            "bot": wanted.bot and bots.find_bot(visit.store, wanted.bot).name,
            "opponent": wanted.opponent,
            "result": wanted.result,
        },
        competitions=competitions.list_competitions(visit.store),
        results=games.RESULTS,
    )


@router.get("/games/{game_id}")
def game(visit: Visiting, game_id: str) -> Response:
    replay = games.replay(visit.store, game_id)
    return render(visit.request, "game", replay=replay, viewer=viewer_markup(replay))
