"""The home page: a member's own state of play, or for a spectator the arena's."""

from collections.abc import Collection
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from arena.competitions.practice import GAMES_PER_CHALLENGE
from arena.enums import BotKind, State
from arena.packaging.archive import LARGEST_ARCHIVE
from arena.server.access import finding
from arena.server.access.finding import each_readable
from arena.server.bots import profiles
from arena.server.entries.ways_to_submit import ways_to_submit
from arena.server.home import announcements
from arena.server.home.entry_report import entry_report
from arena.server.home.overview import overview
from arena.server.home.pages import last_visit
from arena.server.people import teams
from arena.server.results import standings
from arena.server.results.visibility import Sight
from arena.server.site import charts, cookies
from arena.server.site.forms import redirect
from arena.server.site.paging import page_of
from arena.server.site.rendering import is_refresh, render
from arena.server.site.visits import MemberVisit, Visit, Visitor

router = APIRouter()

_REMEMBERED_SECONDS = 365 * 24 * 3600


@router.get("/")
def home(visit: Visit) -> HTMLResponse:
    return members_home(visit) if visit.caller.member else _spectators_home(visit)


@router.get("/announcements")
def all_announcements(visit: Visit) -> HTMLResponse:
    listed = announcements.list_announcements(visit.store, visit.caller)
    return render(visit.request, "announcements", announcements=page_of(visit.request, listed, 20))


def members_home(visit: MemberVisit) -> HTMLResponse:
    store, caller = visit.store, visit.caller
    own, every = overview(store, caller), visit.sees.outlines()
    cookie = f"{visit.site.cookie}-visits"
    visits = last_visit.after_seeing(
        cookies.remembered(caller, visit.request, cookie),
        last_visit.seen_now(own, int(visit.store.time.seconds())),
        may_begin_visit=not is_refresh(visit.request),
    )
    then, listed = visits.previous, profiles.list_bots(store, visit.caller)
    response = render(
        visit.request,
        "member_home",
        own=own,
        questions=[s for s in own.swaps if s.bot in visit.request.query_params.getlist("ask")],
        then=then,
        changes=list(last_visit.changes_since(then, own, every)) if then else [],
        about=announcements.about(store, visit.caller),
        announcements=announcements.list_announcements(store, visit.caller),
        coming=[c for c in every if c.state == State.OPEN],
        team=teams.show(store, caller, ""),
        invitations=teams.own_invitations(store, caller),
        team_size=store.people.policy().team_size,
        ways=ways_to_submit(store),
        largest=LARGEST_ARCHIVE,
        opponents=[
            bot
            for bot in listed.bots
            if bot.version and not (bot.disqualified or bot.retired or bot.HasField("retired_at"))
            if bot.kind != BotKind.REMOTE or bot.name in listed.online
        ],
        most_games=GAMES_PER_CHALLENGE,
    )
    # A page that is left open is no sign that anyone is reading it.
    if not is_refresh(visit.request):
        cookies.remember(caller, response, cookie, visits.model_dump_json(), _REMEMBERED_SECONDS)
    return response


def home_asking_about(visit: Visitor, names: Collection[str], confirmation: str) -> Response:
    """The home page then asks whether one of these bots should become its team's entry."""
    swaps = entry_report(visit.store, visit.caller).swaps if names else []
    query = urlencode({"ask": sorted({s.bot for s in swaps if s.bot in names})}, doseq=True)
    return redirect(visit, f"/?{query}" if query else "/", confirmation)


def _spectators_home(visit: Visitor) -> HTMLResponse:
    store = visit.store
    every = visit.sees.outlines()
    shown = [c for c in every if visit.sees.sight(c) is Sight.ALL]
    ladders = finding.running_ladders(store)
    best = [c for c in shown if c.name in ladders] or shown
    featured = each_readable(best[:2], lambda c: standings.results(store, visit.caller, c.name))
    return render(
        visit.request,
        "home",
        every=every,
        featured=[found for _, found in featured],
        scale=charts.interval_scale,
        about=announcements.about(store, visit.caller),
        announcements=announcements.list_announcements(store, visit.caller),
    )
