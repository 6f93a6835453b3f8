"""The pages that only read."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from arena.address import PUBLIC_TRUST
from arena.enums import Kind
from arena.server.service import (
    challenges,
    competitions,
    entry_report,
    games,
    match_lists,
    members,
    profiles,
    results,
)
from arena.server.service.limits import GAMES_PER_CHALLENGE
from arena.server.service.overview import team_bots
from arena.server.service.submitting import ways_to_submit
from arena.server.service.visibility import Sight
from arena.server.web import charts, wheel
from arena.server.web.paging import page_of
from arena.server.web.presentation import hidden_page
from arena.server.web.queries import ChallengeId
from arena.server.web.rendering import render
from arena.server.web.visits import Visit
from arena.v1.arena_pb2 import CompetitionName, GameFilter

router = APIRouter()

_FEW = 6
_VERSIONS = 10
_CROSS_TABLE_SIZE = 12


@router.get("/competitions")
def all_competitions(visit: Visit) -> HTMLResponse:
    return render(visit.request, "competitions", every=visit.sees.outlines())


@router.get("/start")
def start(visit: Visit) -> HTMLResponse:
    url, address = visit.request.base_url, visit.site.address
    self_signed = url.scheme == "https" and address.trust not in ("", PUBLIC_TRUST)
    return render(
        visit.request,
        "start",
        arena=members.describe(visit.store, visit.caller, address),
        package=f"{url}{wheel.filename()}#sha256={wheel.digest()}",
        untrusted_host=url.netloc if self_signed else "",
        ways=ways_to_submit(visit.store),
    )


@router.get("/bots")
def all_bots(visit: Visit) -> HTMLResponse:
    listed = profiles.list_bots(visit.store, visit.caller)
    own = {bot.name for bot in listed.bots if visit.caller.is_teammate_of(bot)}
    page = page_of(visit.request, sorted(listed.bots, key=lambda bot: bot.name not in own))
    return render(visit.request, "bots", page=page, own=own, online=set(listed.online))


@router.get("/bots/{name}")
def bot(visit: Visit, name: str) -> HTMLResponse:
    store, caller = visit.store, visit.caller
    details = profiles.bot_details(store, caller, name)
    name, owned, inspected = (
        details.bot.name,
        caller.owns(details.bot),
        caller.may_inspect(details.bot),
    )
    record = profiles.record(store, caller, details)
    forfeited = any(tally.forfeits for tally in record.by_version.values())
    places = [visit.sees.outline_of(entry.competition) for entry in details.entries]
    histories = {
        f"in {place.name}": history
        for place in places
        if place.kind == Kind.LADDER
        for history in results.rating_history(store, caller, place.name, [name]).values()
    }
    return render(
        visit.request,
        "bot",
        details=details,
        owned=owned,
        inspected=inspected,
        entered=entry_report.entry_report(store, caller, name).tournaments if inspected else [],
        record=record,
        style=profiles.recent_style(store, name),
        places={place.name: place for place in places},
        rows={place.name: profiles.standing(store, caller, place, name) for place in places},
        chart=charts.history_chart(histories),
        latest=match_lists.page_of_matches(store, caller, GameFilter(bot=name), size=_FEW),
        versions=page_of(visit.request, details.versions[::-1], _VERSIONS),
        forfeits=games.page_of_games(
            store, caller, GameFilter(bot=name, result="forfeit"), size=_FEW * forfeited
        ),
        log=profiles.read_log(store, caller, name) if inspected else "",
        ladders=competitions.running_ladders(store) if owned else [],
        ways=ways_to_submit(store),
    )


@router.get("/challenges/{challenge_id}")
def challenge(visit: Visit, challenge_id: ChallengeId) -> HTMLResponse:
    found = challenges.show(visit.store, visit.caller, challenge_id)
    wanted = GameFilter(challenge=found.id)
    played = games.page_of_games(visit.store, visit.caller, wanted, size=GAMES_PER_CHALLENGE)
    owned = challenges.may_cancel(visit.store, visit.caller, found)
    return render(visit.request, "challenge", challenge=found, games=played, owned=owned)


@router.get("/ladders/{name}")
def ladder(visit: Visit, name: str) -> HTMLResponse:
    return _competition(visit, name, Kind.LADDER)


@router.get("/tournaments/{name}")
def tournament(visit: Visit, name: str) -> HTMLResponse:
    if visit.sees.sight(visit.sees.outline_of(name, Kind.TOURNAMENT)) is Sight.NOTHING:
        return hidden_page(visit, name)
    return _competition(visit, name, Kind.TOURNAMENT)


def _competition(visit: Visit, name: str, kind: Kind) -> HTMLResponse:
    found = results.results(visit.store, visit.caller, name, kind)
    fixed = found.competition.against[:]
    leaders = [row.bot for row in found.standings[: None if fixed else _CROSS_TABLE_SIZE]]
    histories = results.rating_history(visit.store, visit.caller, name, leaders[:_FEW])
    own = {bot.name for bot in team_bots(visit.store, visit.caller)}
    wanted = GameFilter(competition=CompetitionName(name=name))
    return render(
        visit.request,
        "competition",
        results=found,
        scale=charts.interval_scale(found.standings),
        leaders=leaders,
        opponents=fixed[:_CROSS_TABLE_SIZE] or leaders,
        pairs={(pair.bot, pair.opponent): pair for pair in found.pairs},
        chart=charts.history_chart(histories),
        own=own,
        page=page_of(visit.request, found.standings),
        latest=match_lists.page_of_matches(visit.store, visit.caller, wanted, 0, _FEW, own),
    )
