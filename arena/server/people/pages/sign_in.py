"""Signing in with an invite or a link, and signing out."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from arena.address import SINGLE_USE, Address
from arena.errors import ArenaError
from arena.server.access.callers import identify
from arena.server.accounts import providers
from arena.server.people import tokens
from arena.server.site.forms import Posted, back_to, redirect
from arena.server.site.rendering import render
from arena.server.site.sessions import own_path, with_session
from arena.server.site.visits import DoorVisit, Visitor
from arena.v1.arena_pb2 import Credential

router = APIRouter()


@router.get("/sign-in")
def sign_in_form(visit: DoorVisit, then: str = "") -> HTMLResponse:
    return render(visit.request, "sign_in", providers=providers.offered(visit.store), then=then)


@router.post("/sign-in", dependencies=[back_to(sign_in_form)])
def sign_in(visit: DoorVisit, token: Posted[str] = "", then: Posted[str] = "") -> Response:
    typed = token.strip().removeprefix("arena login")
    token = Address.parse(typed).token if "@" in typed else typed.strip()
    if not token:
        raise ArenaError("Paste your invite or your token.")
    if token.startswith(SINGLE_USE):
        return _show_invite(visit, tokens.use_link(visit.store, visit.site.address, token))
    (caller := identify(visit.store, token)).as_member()
    return with_session(visit, redirect(visit, own_path(then)), caller)


@router.get(tokens.LINK_PATH)
def welcome(visit: DoorVisit) -> HTMLResponse:
    """Opening a sign-in link changes nothing, because mail scanners open links too."""
    return render(visit.request, "welcome")


@router.post(tokens.LINK_PATH, dependencies=[back_to(sign_in_form)])
def use_link(visit: DoorVisit, link: Posted[str] = "") -> Response:
    code = "".join(link.split()).rpartition("#")[2]
    return _show_invite(visit, tokens.use_link(visit.store, visit.site.address, code))


@router.post("/sign-out")
def sign_out(visit: DoorVisit) -> Response:
    visit.store.sessions.end(visit.request.cookies.get(visit.site.cookie, ""))
    response = redirect(visit, "/")
    response.delete_cookie(visit.site.cookie)
    return response


def _show_invite(visit: Visitor, credential: Credential) -> Response:
    visit.request.state.caller = caller = identify(visit.store, credential.token)
    page = render(visit.request, "credential", credential=credential)
    return with_session(visit, page, caller)
