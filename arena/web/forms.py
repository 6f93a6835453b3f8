"""Signing in, and all that a member can change."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from arena.address import Address
from arena.errors import ArenaError, Forbidden, Unauthenticated
from arena.runner.archive import LARGEST_ARCHIVE
from arena.service import access, bots, competitions, members, uploads
from arena.v1.arena_pb2 import Credential, TokenChange
from arena.v1.things_pb2 import Bot
from arena.web.pages import competitions_to_join
from arena.web.rendering import render
from arena.web.visits import SMALL_FORM, Arriving, Visit, Visiting, local_path, read_form
from arena.words import BotKind, Kind

_COOKIE_SECONDS = 30 * 24 * 3600

router = APIRouter()


def _texts(form: FormData) -> dict[str, str]:
    texts = {key: value.strip() for key, value in form.items() if isinstance(value, str)}
    return dict.fromkeys(("token", "name", "competition"), "") | texts


async def _fields(request: Request) -> dict[str, str]:
    form = await read_form(request)
    await form.close()
    return _texts(form)


Fields = Annotated[dict[str, str], Depends(_fields)]


@router.get("/sign-in")
def sign_in_page(visit: Arriving, next: str = "/submit") -> Response:
    policy = members.describe(visit.store, visit.caller, visit.site.address).policy
    return render(
        visit.request, "sign_in", problem=None, back=next, can_register=policy.open_registration
    )


@router.post("/sign-in")
def sign_in(visit: Arriving, fields: Fields, next: str = "/submit") -> Response:
    token = fields["token"]
    if "@" in token:
        token = Address.parse(token).token
    if not token:
        raise Unauthenticated("Paste your token, or your whole invite.")
    access.identify(visit.store, token).as_member()
    return _remembering(visit, token, RedirectResponse(local_path(next), 303))


@router.post("/register")
def register(visit: Arriving, fields: Fields) -> Response:
    credential = members.register(visit.store, visit.site.address, fields["name"])
    visit.request.state.member = access.identify(visit.store, credential.token).member
    return _remembering(visit, credential.token, _shown_once(visit, credential))


@router.post("/sign-out")
def sign_out(visit: Arriving) -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(visit.site.cookie, secure=visit.site.https, httponly=True)
    return response


@router.get("/submit")
def submit_page(visit: Visiting) -> Response:
    if visit.caller.member is None:
        return RedirectResponse("/sign-in", 303)
    every = bots.list_bots(visit.store)
    return render(
        visit.request,
        "submit",
        bots=[bot for bot in every.bots if bot.owner == visit.caller.member.name],
        online=set(every.online),
        ladders=competitions_to_join(visit, Kind.LADDER),
        largest=LARGEST_ARCHIVE,
    )


@router.post("/submit/upload")
async def upload(visit: Visiting, name: str = "") -> Response:
    """The page's script repeats the name in the address, so a refusal can come before the file."""
    _require_member(visit)
    if name:
        await run_in_threadpool(uploads.check_upload, visit.store, visit.caller, name)
    with visit.transfer():
        form = await read_form(visit.request, LARGEST_ARCHIVE + SMALL_FORM)
        try:
            file = form.get("file")
            if not isinstance(file, UploadFile) or not file.filename:
                raise ArenaError("Choose a .py or a .zip file to upload.")
            data = await file.read()
            return await run_in_threadpool(_store_upload, visit, _texts(form), file.filename, data)
        finally:
            await form.close()


def _store_upload(visit: Visit, fields: dict[str, str], filename: str, data: bytes) -> Response:
    store, ladder = visit.store, fields["competition"]
    access.check_still_valid(store, visit.caller)
    _check_ladder(visit, ladder, Bot(name=fields["name"], kind=BotKind.UPLOAD))
    version = uploads.upload(store, visit.caller, fields["name"], filename, data)
    if ladder:
        competitions.join(store, visit.caller, ladder, Kind.LADDER, version.bot)
    return _to_bot(visit, version.bot)


@router.post("/submit/remote")
def submit_remote(visit: Visiting, fields: Fields) -> Response:
    _require_member(visit)
    ladder, problem = fields["competition"], None
    _check_ladder(visit, ladder, Bot(name=fields["name"], kind=BotKind.REMOTE))
    credential = bots.submit_remote(visit.store, visit.caller, fields["name"])
    try:
        if ladder:
            competitions.join(visit.store, visit.caller, ladder, Kind.LADDER, credential.name)
    except ArenaError as error:  # the token must be shown whatever happens
        problem = str(error)
    return _shown_once(visit, credential, problem)


@router.post("/bots/{name}/join")
def join(visit: Visiting, name: str, fields: Fields) -> Response:
    _require_member(visit)
    competitions.join(visit.store, visit.caller, fields["competition"], "", name)
    return _to_bot(visit, name)


@router.post("/bots/{name}/leave")
def leave(visit: Visiting, name: str, fields: Fields) -> Response:
    _require_member(visit)
    competitions.leave(visit.store, visit.caller, fields["competition"], "", name)
    return _to_bot(visit, name)


@router.post("/bots/{name}/token")
def replace_token(visit: Visiting, name: str) -> Response:
    _require_member(visit)
    change = TokenChange(bot=name)
    credential = members.change_token(visit.store, visit.caller, visit.site.address, change)
    return _shown_once(visit, credential)


def _require_member(visit: Visit) -> None:
    if visit.caller.member is None:
        raise Unauthenticated("Sign in first.")


def _check_ladder(visit: Visit, name: str, bot: Bot) -> None:
    """Before the bot is made, so that a refusal leaves nothing half done."""
    if name:
        ladder = competitions.find_competition(visit.store, name, Kind.LADDER)
        if reason := competitions.ineligibility(competitions.check_live(ladder), bot):
            raise Forbidden(reason)


def _to_bot(visit: Visit, name: str) -> Response:
    return RedirectResponse(f"/bots/{bots.find_bot(visit.store, name).name}", 303)


def _shown_once(visit: Visit, credential: Credential, problem: str | None = None) -> Response:
    address = str(visit.site.address)
    return render(visit.request, "token", credential=credential, address=address, problem=problem)


def _remembering(visit: Visit, token: str, response: Response) -> Response:
    site = visit.site
    response.set_cookie(site.cookie, token, _COOKIE_SECONDS, secure=site.https, httponly=True)
    return response
