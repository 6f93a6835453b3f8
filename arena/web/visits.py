"""What every request goes through: whose it is, its rate, and where a form came from."""

import asyncio
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect
from starlette.types import Message

from arena.address import Address
from arena.errors import ArenaError, Forbidden, OverLimit, Unauthenticated
from arena.service.access import Caller, identify
from arena.service.limits import Throttle
from arena.store import Store

SMALL_FORM = 16 << 10
_STALLED_SECONDS = 60


@dataclass(frozen=True)
class Site:
    store: Store
    address: Address
    throttle: Throttle
    https: bool

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, so two arenas on one host need two names."""
        return f"{'__Host-' if self.https else ''}arena-{self.store.id}"


@dataclass(frozen=True)
class Visit:
    request: Request
    site: Site
    caller: Caller

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def who(self) -> str:
        client = self.request.client
        return self.caller.token_digest or (client.host if client else "")

    def transfer(self) -> AbstractContextManager[None]:
        return self.site.throttle.transfer(self.who)


def _admit(request: Request, *, at_the_door: bool) -> Visit:
    site: Site = request.app.state.site
    if request.method == "POST":
        _refuse_cross_site(request)
    visit = Visit(request, site, Caller())
    try:
        visit = Visit(request, site, _identify(request, site, at_the_door))
    finally:
        if not visit.caller.is_admin:
            site.throttle.admit(visit.who)
    request.state.member = visit.caller.member
    return visit


def _identify(request: Request, site: Site, at_the_door: bool) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return identify(site.store, token.strip())
    try:
        return identify(site.store, request.cookies.get(site.cookie, ""))
    except Unauthenticated:  # a cookie whose token was revoked leaves a spectator
        return identify(site.store, "", registering=at_the_door)


def _refuse_cross_site(request: Request) -> None:
    """Browsers set both headers themselves, but send the first only to HTTPS and localhost."""
    headers = request.headers
    if "sec-fetch-site" in headers:
        ours = headers["sec-fetch-site"] == "same-origin"
    else:
        ours = headers.get("origin", "").partition("://")[2] == headers.get("host")
    if not ours:
        raise Forbidden("That form was not sent from this site, so nothing was done.")


def _visit(request: Request) -> Visit:
    return _admit(request, at_the_door=False)


def _arrival(request: Request) -> Visit:
    return _admit(request, at_the_door=True)


Visiting = Annotated[Visit, Depends(_visit)]
Arriving = Annotated[Visit, Depends(_arrival)]
"""For signing in, which a members-only arena must let strangers do."""


async def read_form(request: Request, limit: int = SMALL_FORM) -> FormData:
    """Its size is checked before any of it is read. The caller closes it if it holds a file."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        raise ArenaError("A form must state its length.")
    if int(length) > limit:
        size = f"{limit >> 20} MB" if limit >> 20 else f"{limit >> 10} KB"
        raise OverLimit(f"That is over the limit of {size}.")

    async def receive() -> Message:
        return await asyncio.wait_for(request.receive(), _STALLED_SECONDS)

    try:
        return await Request(request.scope, receive).form(max_files=1, max_fields=10)
    except (ClientDisconnect, TimeoutError):
        raise ArenaError("The form stopped before its end.") from None


def local_path(path: str) -> str:
    """Where to go after signing in: never to another site."""
    plain = path.isprintable() and "\\" not in path and not path.startswith("//")
    return path if plain and path.startswith("/") and not urlsplit(path).netloc else "/"
