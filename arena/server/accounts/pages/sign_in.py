"""Sending a browser to an OpenID provider, and receiving it back."""

import re
import secrets
from urllib.parse import urlsplit

from fastapi import APIRouter, Response

from arena.errors import Forbidden, OverLimit
from arena.presenters.text import address
from arena.server.accounts import linking, providers
from arena.server.accounts.pages import sign_up
from arena.server.site.forms import Posted, redirect
from arena.server.site.rendering import render
from arena.server.site.sessions import own_path, set_secret_cookie, with_session
from arena.server.site.visits import DoorVisit, MemberVisit, Visitor
from arena.v1.identities_pb2 import Identity

router = APIRouter()

_ATTEMPTS_FROM_AN_ADDRESS = 3_000  # while one lasts. A whole campus may share an address.


@router.get("/sign-in/{name}")
def begin(visit: DoorVisit, name: str, then: str = "", moved: bool = False) -> Response:
    provider = providers.find(visit.store, visit.site.address, name)
    site, then = visit.site.address.site, own_path(then)
    # The browser comes back to the site's own address, so its cookie must be set there.
    if visit.request.url.hostname != urlsplit(site).hostname and not moved:
        return redirect(visit, address(f"{site}/sign-in/{provider.name}", then=then, moved=1))
    browser = _browser(visit)
    response = redirect(visit, providers.begin(visit.store, provider, browser, then))
    return _with_cookie(visit, response, browser)


@router.post("/account/connect")
def connect(visit: MemberVisit, name: Posted[str] = "") -> Response:
    """It is a form, so that no other site can begin it. But a form may not lead off this site."""
    provider, browser = providers.find(visit.store, visit.site.address, name), _browser(visit)
    url = providers.begin(visit.store, provider, browser, "", visit.caller.as_member().key)
    page = render(visit.request, "connecting", provider=provider, url=url)
    return _with_cookie(visit, page, browser)


@router.get("/sign-in/{name}/callback")
def finish(visit: DoorVisit, name: str, state: str = "", code: str = "", iss: str = "") -> Response:
    provider = providers.find(visit.store, visit.site.address, name)
    browser = visit.request.cookies.get(_cookie(visit), "")
    attempt, identity = providers.finish(visit.store, provider, browser, state, code, iss)
    if not attempt.connecting:
        if caller := linking.sign_in(visit.store, identity):
            return with_session(visit, redirect(visit, attempt.then), caller)
        return _stranger(visit, identity)
    member = visit.caller.member
    if member is None or member.key != attempt.connecting:
        raise Forbidden("You have signed out since you began, so the account was not connected.")
    linking.link(visit.store, identity, member, connected=True)
    return redirect(visit, "/account/devices", f"You can now sign in with {provider.label}.")


def _stranger(visit: Visitor, identity: Identity) -> Response:
    """For an account that is linked to no one, and that names no one on the roster."""
    if visit.store.people.policy().open_registration:
        return sign_up.begin_with(visit, identity)
    if known_as := " or ".join(filter(None, (identity.email, identity.claimed))):
        raise Forbidden(
            f"This arena's roster has no one with {known_as}. Sign in with the account that your "
            "course knows, or ask the organiser to add you."
        )
    raise Forbidden(
        f"{identity.provider} did not give a verified email address for your account, so the "
        "arena cannot tell who you are. Verify your address there, or ask the organiser for an "
        "invite."
    )


def _browser(visit: Visitor) -> str:
    """Counts an attempt. A browser keeps its secret, so that each of its tabs can finish."""
    peer = visit.request.client.host if visit.request.client else ""
    attempts = visit.store.pending.count(f"sign-ins from {peer}", providers.ATTEMPT_SECONDS)
    if attempts > _ATTEMPTS_FROM_AN_ADDRESS:
        raise OverLimit("Too many sign-ins have come from your network. Try again in a while.")
    kept = visit.request.cookies.get(_cookie(visit), "")
    return kept if re.fullmatch("[0-9a-f]{40}", kept) else secrets.token_hex(20)


def _with_cookie(visit: Visitor, response: Response, browser: str) -> Response:
    set_secret_cookie(visit, response, _cookie(visit), browser, providers.ATTEMPT_SECONDS)
    return response


def _cookie(visit: Visitor) -> str:
    return f"{visit.site.cookie}-sign-in"
