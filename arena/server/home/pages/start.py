"""The page for newcomers, and the package that it tells them to install."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from arena.address import PUBLIC_TRUST
from arena.errors import NotFound
from arena.server.entries.ways_to_submit import ways_to_submit
from arena.server.home.pages import wheel
from arena.server.people import members
from arena.server.site.rendering import render
from arena.server.site.visits import DoorVisit, Visit

router = APIRouter()


@router.get("/start")
def start(visit: Visit) -> HTMLResponse:
    url, address = visit.request.base_url, visit.site.address
    # A proxy shows a certificate of its own, and may speak HTTPS without being believed.
    is_direct = "x-forwarded-proto" not in visit.request.headers
    self_signed = is_direct and url.scheme == "https" and address.trust not in ("", PUBLIC_TRUST)
    if address.site == f"https://{url.netloc}":
        url = url.replace(scheme="https")
    return render(
        visit.request,
        "start",
        arena=members.describe(visit.store, visit.caller, address),
        package=f"{url}{wheel.filename()}#sha256={wheel.digest()}",
        untrusted_host=url.netloc if self_signed else "",
        has_accounts=visit.store.people.has_accounts_elsewhere(),
        ways=ways_to_submit(visit.store),
    )


@router.get("/{name}.whl")
def package(_: DoorVisit, name: str) -> Response:
    if f"{name}.whl" != wheel.filename():
        raise NotFound(f"This arena's package is /{wheel.filename()}.")
    return Response(wheel.content(), media_type="application/zip")
