"""What the staff's pages share: searching a list, and showing a form again after a refusal."""

from http import HTTPStatus

from fastapi.responses import HTMLResponse
from starlette.datastructures import FormData

from arena.server.web.rendering import render
from arena.server.web.staff.forms import Refusal
from arena.server.web.visits import Visitor


def matches(search: str, *texts: str) -> bool:
    """Whether every word of `search` is in one of the texts."""
    searched = " ".join(texts).casefold()
    return all(word in searched for word in search.casefold().split())


def staff_page(visit: Visitor, template: str, /, **facts: object) -> HTMLResponse:
    """The template's `typed(action)` is what was in that form, if it has just been refused."""
    refusal: Refusal | None = getattr(visit.request.state, "refusal", None)

    def typed(action: str) -> FormData:
        is_refused = action.casefold() == visit.request.url.path.casefold()
        return refusal.typed if refusal and is_refused else FormData()

    status = HTTPStatus.BAD_REQUEST if refusal else HTTPStatus.OK
    problem = refusal.problem if refusal else ""
    return render(visit.request, f"staff/{template}", status, problem=problem, typed=typed, **facts)
