"""The staff's front page: the class in figures, and every competition."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from arena.competitions.ownership import is_student, team_key
from arena.server.access import finding
from arena.server.bots import profiles
from arena.server.entries.upkeep import works
from arena.server.health import next_term, status
from arena.server.lms import deliveries
from arena.server.people import members
from arena.server.site.rendering import render
from arena.server.site.visits import StaffVisit

router = APIRouter()


@router.get("/staff")
def overview(visit: StaffVisit) -> HTMLResponse:
    students = list(filter(is_student, members.list_members(visit.store, visit.caller)))
    ready = set(map(team_key, filter(works, profiles.list_bots(visit.store, visit.caller).bots)))
    return render(
        visit.request,
        "staff/overview",
        students=len(students),
        teams=len({student.team for student in students} - {""}),
        without_a_bot=sum(team_key(student) not in ready for student in students),
        status=status.status(visit.store, visit.caller),
        waiting=next_term.waiting(visit.store, visit.caller) if visit.caller.is_admin else [],
        undelivered=deliveries.failing(visit.store, visit.caller),
        competitions=finding.list_competitions(visit.store),
    )
