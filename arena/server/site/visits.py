"""Who is behind a request. Every route that reads the arena takes a Visit."""

from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from arena.address import Address
from arena.errors import ArenaError
from arena.server.access.callers import Caller, admit, signed_in
from arena.server.access.limits import Throttle
from arena.server.home.announcements import about
from arena.server.results.visibility import Visibility
from arena.server.store import Store
from arena.server.store.connection import explained


@dataclass(frozen=True)
class Site:
    store: Store
    address: Address
    throttle: Throttle

    @property
    def cookie(self) -> str:
        """Cookies ignore ports, and one host may have several arenas."""
        return f"arena-{self.store.id}"


@dataclass(frozen=True)
class Visitor:
    site: Site
    request: Request
    caller: Caller

    @property
    def store(self) -> Store:
        return self.site.store

    @property
    def sees(self) -> Visibility:
        return Visibility(self.store, self.caller)

    def transferring(self) -> AbstractContextManager[None]:
        return self.site.throttle.transfer(self.caller.token_digest or _peer(self.request))


# FastAPI would take a plain generator to a thread twice, once to enter it and once to leave it.
async def _visit(request: Request) -> AsyncIterator[Visitor]:
    with explained():
        yield await run_in_threadpool(_admit, request, at_the_door=False)


async def _visit_the_door(request: Request) -> AsyncIterator[Visitor]:
    with explained():
        yield await run_in_threadpool(_admit, request, at_the_door=True)


Visit = Annotated[Visitor, Depends(_visit)]
DoorVisit = Annotated[Visitor, Depends(_visit_the_door)]
"""For what is open even in a members-only arena: signing in, and the package."""


async def _member(visit: Visit) -> Visitor:
    visit.caller.as_member()
    return visit


async def _staff(visit: Visit) -> Visitor:
    visit.caller.as_staff()
    return visit


async def _admin(visit: Visit) -> Visitor:
    visit.caller.as_admin()
    return visit


# The service checks too. These keep anyone else from seeing a form, or being told what it lacks.
MemberVisit = Annotated[Visitor, Depends(_member)]
StaffVisit = Annotated[Visitor, Depends(_staff)]
AdminVisit = Annotated[Visitor, Depends(_admin)]


def caller_of(request: Request) -> Caller:
    """For a request that has reached no route."""
    with explained():
        return _admit(request, at_the_door=True).caller


def recognise(request: Request) -> None:
    """Notes who is asking, if that can be told, for a page that anyone may see."""
    with suppress(ArenaError):
        caller_of(request)


def _admit(request: Request, at_the_door: bool) -> Visitor:
    """The cookie of a session that has ended is as good as none."""
    site: Site = request.app.state.site
    bearer = request.headers.get("authorization", "").partition(" ")[2].strip()
    cookie = "" if bearer else request.cookies.get(site.cookie, "")
    if caller := signed_in(site.store, cookie):
        request.state.session = cookie
        if not caller.is_staff:
            site.throttle.admit(caller.token_digest)
    else:
        caller = admit(site.store, site.throttle, bearer, _peer(request), registering=at_the_door)
    request.state.caller, request.state.title = caller, about(site.store, caller).title
    request.state.policy = site.store.people.policy()
    return Visitor(site, request, caller)


def _peer(request: Request) -> str:
    return request.client.host if request.client else ""
