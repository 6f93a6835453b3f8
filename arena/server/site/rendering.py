"""Templates, in which all that users wrote is escaped."""

import re
import secrets
from importlib import import_module
from pkgutil import iter_modules

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.datastructures import FormData

from arena import presenters
from arena.presenters import bots, tables, text
from arena.server.access.arena_rules import must_accept
from arena.server.access.callers import Caller
from arena.server.home.announcements import DEFAULT_TITLE
from arena.server.site import cookies
from arena.server.site.markdown import markdown
from arena.server.subjects import TEMPLATE_FOLDERS
from arena.v1.things_pb2 import Policy
from arena.viewer import SCRIPTS

KEY_FIELD = "form-key"


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{ending or 'th'}"


_templates = Environment(
    loader=FileSystemLoader(TEMPLATE_FOLDERS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_present = {
    module.name: import_module(f"{presenters.__name__}.{module.name}")
    for module in iter_modules(presenters.__path__)
}
_templates.globals |= {"present": _present, "viewer_scripts": SCRIPTS}
_templates.globals |= {"link": text.address, "badge": text.badge, "bot_link": bots.named}
_templates.filters |= {
    "when": text.when,
    "counted": text.counted,
    "times": text.with_times,
    "table": tables.html,
    "markdown": markdown,
    "ordinal": _ordinal,
    "number": lambda value, places=0: "–" if value is None else f"{value:,.{places}f}",
    "percent": lambda share, places=0: "–" if share is None else f"{share:.{places}%}",
}
_templates.globals["parts"] = _templates.get_template("parts.html").module


def render(request: Request, template: str, /, **facts: object) -> HTMLResponse:
    """A template's `typed(action)` is what was in that form, if this page is the answer to it."""
    caller: Caller = getattr(request.state, "caller", Caller())
    policy: Policy = getattr(request.state, "policy", Policy())
    page = _templates.get_template(f"{template}.html")
    confirmation = ""
    if not is_refresh(request):
        confirmation = cookies.remembered(caller, request, cookies.CONFIRMATION)

    def typed(action: str) -> FormData:
        was_sent = action.partition("?")[0].casefold() == request.url.path.casefold()
        return getattr(request.state, "typed", FormData()) if was_sent else FormData()

    frame = {
        "caller": caller,
        "policy": policy,
        "must_accept_rules": bool(caller.member and must_accept(policy, caller.member)),
        "path": request.url.path,
        "arena_title": getattr(request.state, "title", DEFAULT_TITLE),
        "confirmation": confirmation,
        "problem": getattr(request.state, "problem", ""),
        "typed": typed,
    }
    response = HTMLResponse(_with_form_keys(page.render(frame | facts)))
    if confirmation:
        response.delete_cookie(cookies.CONFIRMATION)
    return response


def is_refresh(request: Request) -> bool:
    """Whether site.js is asking, to update a page that is open already."""
    return "x-refresh" in request.headers


def _with_form_keys(page: str) -> str:
    """By its key, repeats.py knows a form that is sent twice. No template has to remember it."""
    key = f'<input type="hidden" name="{KEY_FIELD}" value="{secrets.token_hex(16)}">'
    return re.sub(r'<form\b[^>]*\smethod="post"[^>]*>', lambda form: form[0] + key, page)


def attachment(filename: str) -> dict[str, str]:
    """The headers of a download. Only checked names may go into `filename`."""
    return {"Content-Disposition": f'attachment; filename="{filename}"'}
