"""The web server behind the table. It has the page's states and the finished games, and no more."""

import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Annotated

import uvicorn
from fastapi import APIRouter, Body, FastAPI, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import HTMLResponse, JSONResponse

from arena.workbench.human.exchange import Exchange

_HOST = "127.0.0.1"
_HEADERS = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),  # each page states the rest itself
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
]


def table_routes(
    page: str, exchange: Exchange, analysis_page: Callable[[int], str | None]
) -> APIRouter:
    router = APIRouter()

    @router.get("/")
    async def table() -> Response:
        return HTMLResponse(page)

    @router.get("/state")
    async def state(after: int = 0) -> Response:
        now = exchange.state
        if now["version"] == after:
            return Response(status_code=HTTPStatus.NO_CONTENT)
        return JSONResponse(now)

    @router.post("/action")
    def act(
        game: Annotated[int, Body()],
        version: Annotated[int, Body()],
        action: Annotated[str, Body()],
    ) -> Response:
        status = HTTPStatus.OK if exchange.act(game, version, action) else HTTPStatus.CONFLICT
        return JSONResponse(exchange.state, status)

    @router.get("/analysis/{game}")
    def analysis(game: int) -> Response:
        if found := analysis_page(game):
            return HTMLResponse(found)
        return Response("That game has not been finished.", HTTPStatus.NOT_FOUND)

    return router


@contextmanager
def serving(routes: APIRouter) -> Iterator[str]:
    """Serve from another thread, and yield the address.

    Other sites cannot guess the address, and the check of Host refuses one that has pointed its
    own name at this machine.
    """
    prefix = f"/{secrets.token_urlsafe(16)}"
    app = FastAPI(openapi_url=None)  # the schema would give the address away
    app.include_router(routes, prefix=prefix)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])
    config = uvicorn.Config(
        app,
        headers=_HEADERS,
        lifespan="off",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    with socket.create_server((_HOST, 0)) as listener:
        address = f"http://{_HOST}:{listener.getsockname()[1]}{prefix}/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
