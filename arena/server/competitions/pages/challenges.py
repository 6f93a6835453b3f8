"""A challenge's page, and the forms that make and cancel one."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from pydantic import Field

from arena.competitions.practice import GAMES_PER_CHALLENGE
from arena.server.competitions import challenges
from arena.server.home.pages.front import members_home
from arena.server.results import games
from arena.server.site.forms import Fields, Posted, Whole, back_to, redirect
from arena.server.site.queries import ChallengeId
from arena.server.site.rendering import render
from arena.server.site.visits import MemberVisit, Visit
from arena.v1.arena_pb2 import GameFilter
from arena.v1.entries_pb2 import NewChallenge
from arena.v1.things_pb2 import Player

router = APIRouter()


@router.get("/challenges/{challenge_id}")
def challenge(visit: Visit, challenge_id: ChallengeId) -> HTMLResponse:
    found = challenges.show(visit.store, visit.caller, challenge_id)
    wanted = GameFilter(challenge=found.id)
    played = games.page_of_games(visit.store, visit.caller, wanted, size=GAMES_PER_CHALLENGE)
    owned = challenges.may_cancel(visit.store, visit.caller, found)
    return render(visit.request, "challenge", challenge=found, games=played, owned=owned)


class Challenging(Fields):
    bot: str = Field(title="Your bot", pattern=r"^[^@]+(@[0-9]{1,9})?$")
    opponent: str = ""
    games: Whole = Field(challenges.DEFAULT_GAMES, title="The number of games", ge=1)


@router.post("/challenges", dependencies=[back_to(members_home)])
def create(visit: MemberVisit, form: Posted[Challenging]) -> Response:
    name, _, version = form.bot.partition("@")
    own = Player(name=name, version=int(version or 0))
    asked = NewChallenge(bot=own, opponent=Player(name=form.opponent), games=form.games)
    return redirect(visit, f"/challenges/{challenges.create(visit.store, visit.caller, asked).id}")


@router.post("/challenges/{challenge_id}/cancel")
def cancel(visit: MemberVisit, challenge_id: ChallengeId) -> Response:
    challenges.cancel(visit.store, visit.caller, challenge_id)
    return redirect(visit, f"/challenges/{challenge_id}")
