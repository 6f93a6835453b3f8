"""The web site as one application: its routes, its headers and its failures."""

from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena import errors
from arena.address import Address
from arena.service.limits import Throttle
from arena.store import Store
from arena.store.connection import explained
from arena.web import downloads, forms, json_routes, pages
from arena.web.rendering import render
from arena.web.visits import Site, Visiting

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_STATUSES = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Duplicate: 409,
    errors.OverLimit: 429,
    errors.Unavailable: 503,
}


def create_site(store: Store, address: Address, throttle: Throttle, *, https: bool) -> FastAPI:
    app = FastAPI(title="Gin Arena", version=version("gin-arena"), openapi_url=None)
    app.state.site = Site(store, address, throttle, https)
    app.add_middleware(_Envelope)
    app.include_router(json_routes.router)
    app.include_router(downloads.router)
    app.include_router(forms.router, include_in_schema=False)
    app.include_router(pages.router, include_in_schema=False)
    assets = [("arena.web", "static"), ("arena.viewer", "static")]
    app.mount("/static", StaticFiles(packages=[*assets]))

    @app.get("/openapi.json", include_in_schema=False)
    def schema(_: Visiting) -> Response:
        return JSONResponse(app.openapi())

    @app.exception_handler(HTTPException)
    def unrouted(request: Request, error: HTTPException) -> Response:
        message = "There is nothing at this address." if error.status_code == 404 else error.detail
        return _failure(request, error.status_code, message)

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return _failure(request, 400, f"{first['loc'][-1]}: {first['msg']}.")

    return app


class _Envelope:
    """Gives every response its headers, and turns an ArenaError into one."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        try:
            with explained():
                await self._app(scope, receive, send_with_headers)
        except errors.ArenaError as error:
            if started:
                raise  # breaks the connection, so that half a download is not taken for a whole
            failure = _failure(Request(scope), _STATUSES.get(type(error), 400), str(error))
            await failure(scope, receive, send_with_headers)


def _failure(request: Request, status: int, message: str) -> Response:
    path = request.scope["path"]
    if path.startswith(("/api/", "/openapi.json")):
        return JSONResponse({"error": message}, status)
    if status == 401:
        back = f"{path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
        back = request.query_params.get("next", back)
        return render(request, "sign_in", status, problem=message, back=back, can_register=False)
    return render(request, "failure", status, title=HTTPStatus(status).phrase, problem=message)
