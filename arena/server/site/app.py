"""The site as one application: its routes, its guards, and its answers to failures."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from urllib.parse import urlencode, urlsplit

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from arena import errors, viewer
from arena.address import Address
from arena.packaging.archive import LARGEST_ARCHIVE, SEND_THE_FOLDER
from arena.replays.format import arena_version
from arena.server.access.limits import MOST_MEMBERS, Throttle
from arena.server.bots.pages.submitting import UPLOAD_PATH
from arena.server.lms.platforms import LAUNCH_PATH, LOGIN_PATH
from arena.server.site import json_routes
from arena.server.site.forms import in_words, refused
from arena.server.site.rendering import render
from arena.server.site.repeats import answer_once
from arena.server.site.visits import Site, caller_of, recognise
from arena.server.store import Store, bulk
from arena.server.subjects import import_pages

_LARGEST_FORM = 16 << 10
_LARGEST_STAFF_FORM = 2 << 20  # a roster's preview sends the file back in base64
_ASSET_SECONDS = 300  # so a visit fetches each once, and an upgrade soon reaches every browser
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_site(store: Store, address: Address, throttle: Throttle) -> FastAPI:
    app = FastAPI(
        title="Gin Arena",
        version=arena_version(),
        docs_url=None,  # FastAPI's own documentation pages would load their scripts from elsewhere
        redoc_url=None,
        form_limits={
            "max_files": 1,
            "max_fields": MOST_MEMBERS,
            "max_part_size": _LARGEST_STAFF_FORM,
        },
    )
    app.state.site = Site(store, address, throttle)
    app.mount("/static/viewer", StaticFiles(directory=str(viewer.STATIC)))
    app.mount("/static", StaticFiles(packages=[("arena.server.site", "static")]))
    app.include_router(json_routes.router)
    for module in import_pages():
        if hasattr(module, "router"):
            app.include_router(module.router, include_in_schema=False)
    app.middleware("http")(_guard)
    for failure in (errors.ArenaError, HTTPException, RequestValidationError):
        app.add_exception_handler(failure, _explain)
    return app


async def _guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    with bulk.held_back():  # downloads wait until the answer begins
        if request.method != "POST":
            response = await answer(request)
        elif refusal := await _refuse_unread(request):
            response = refusal
        elif request.url.path == UPLOAD_PATH:  # an upload that is sent twice is known by its files
            response = await answer(request)
        else:
            response = await answer_once(request, answer)
    for header in _HEADERS.items():
        response.headers.setdefault(*header)
    is_asset = request.url.path.startswith("/static/") and response.status_code < 400
    response.headers["Cache-Control"] = f"max-age={_ASSET_SECONDS}" if is_asset else "no-store"
    return response


async def _refuse_unread(request: Request) -> Response | None:
    """The checks on a form that come before its body is read."""
    largest, limit = _size_limit(request.url.path)
    length = request.headers.get("content-length", "")
    # An LMS posts these two from its own site, and neither acts for whoever is signed in.
    if not _is_from_this_site(request) and request.url.path not in (LOGIN_PATH, LAUNCH_PATH):
        return _failure(
            request,
            HTTPStatus.FORBIDDEN,
            "That form is not from this site, so nothing was changed. Open the page here, and "
            "send it again.",
        )
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return _failure(request, HTTPStatus.LENGTH_REQUIRED, "A form must state its length.")
    if int(length) > largest:
        return _failure(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
    if int(length) > _LARGEST_FORM and request.url.path != UPLOAD_PATH:
        try:
            (await run_in_threadpool(caller_of, request)).as_staff()
        except errors.ArenaError as error:
            return _explain(request, error)
    return None


def _size_limit(path: str) -> tuple[int, str]:
    """In bytes, and in words."""
    if path == UPLOAD_PATH:
        limit = f"An upload may be {LARGEST_ARCHIVE >> 20} MB at most. {SEND_THE_FOLDER}"
        return _LARGEST_FORM + LARGEST_ARCHIVE, limit
    if path.startswith("/staff/"):
        return _LARGEST_STAFF_FORM, f"A form may be {_LARGEST_STAFF_FORM >> 20} MB at most."
    return _LARGEST_FORM, f"A form may be {_LARGEST_FORM >> 10} KB at most."


def _is_from_this_site(request: Request) -> bool:
    """Browsers set both headers themselves, the first only on secure sites. No page can."""
    if fetch_site := request.headers.get("sec-fetch-site"):
        return fetch_site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.url.netloc


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        recognise(request)  # no route has, and the page's menu depends on who is asking
        status = HTTPStatus(error.status_code)
        message = "There is no such page." if status is HTTPStatus.NOT_FOUND else error.detail
        return _failure(request, status, message)
    if isinstance(error, RequestValidationError):
        return _failure(request, HTTPStatus.BAD_REQUEST, in_words(error.errors()[0]))
    assert isinstance(error, errors.ArenaError)
    return refused(request, error) or _failure(request, HTTPStatus(error.http_status), str(error))


def _failure(request: Request, status: HTTPStatus, message: str) -> Response:
    if "text/html" not in request.headers.get("accept", "") or request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    if status is HTTPStatus.UNAUTHORIZED and request.method == "GET":
        back = urlsplit(str(request.url))._replace(scheme="", netloc="").geturl()
        return RedirectResponse(f"/sign-in?{urlencode({'then': back})}", HTTPStatus.SEE_OTHER)
    page = render(request, "failure", failure=status, message=message)
    page.status_code = status
    return page
