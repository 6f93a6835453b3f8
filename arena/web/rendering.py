"""Templates, and the words that they put things in."""

from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from google.protobuf.timestamp_pb2 import Timestamp
from jinja2 import Environment, PackageLoader, StrictUndefined

from referee.wire import decode_rules


def _moment(at: Timestamp) -> str:
    return f"{at.ToDatetime():%d %b %Y, %H:%M} UTC"


def _link(path: str, **query: object) -> str:
    return f"{path}?{urlencode({key: value for key, value in query.items() if value})}".rstrip("?")


_templates = Environment(
    loader=PackageLoader("arena.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["link"] = _link
_templates.filters.update(
    moment=_moment,
    number="{:,.0f}".format,
    percent="{:.0%}".format,
    rules=lambda rules: decode_rules(rules).describe(),
)


def render(request: Request, name: str, status: int = 200, **values: object) -> HTMLResponse:
    member = getattr(request.state, "member", None)
    template = _templates.get_template(f"{name}.html")
    page = template.render(member=member, path=request.scope["path"], **values)
    return HTMLResponse(page.encode(errors="replace"), status)
