"""How far each released grade has got, from the grade as it is now and the one last sent."""

from collections.abc import Iterator

from arena.enums import DeliveryState, Kind, State
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import each_readable, find_competition, list_competitions
from arena.server.grading import grades
from arena.server.lms import platforms
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.grading_pb2 import Grade
from arena.v1.identities_pb2 import AccountLink
from arena.v1.lms_pb2 import DeliveredGrade, Deliveries, Delivery, Lms, LmsColumn, SentScore
from arena.v1.things_pb2 import Competition

Row = tuple[AccountLink | None, Grade, DeliveredGrade]


@answers("Lti.ListDeliveries")
def list_deliveries(store: Store, caller: Caller, name: str, tournament: str) -> Deliveries:
    """Of every LMS and every assignment, unless one is named."""
    caller.as_staff()
    found = Deliveries()
    for lms in [platforms.find(store, name)] if name else store.lms.all():
        for released, rows in each_released(store, lms, tournament):
            delivery = Delivery(lms=lms.name, tournament=released.name, grades=[r[2] for r in rows])
            column = lms.columns.get(released.name, LmsColumn())
            if column.HasField("setback") and any(is_owed(row) for row in delivery.grades):
                delivery.setback.CopyFrom(column.setback)
            found.deliveries.append(delivery)
    return found


@answers("Lti.SendGrades")
def send_all(store: Store, caller: Caller, name: str, tournament: str) -> Deliveries:
    caller.as_staff()
    lms = platforms.find_connected(store, name)
    found = find_competition(store, tournament, Kind.TOURNAMENT)
    if not may_be_sent(found):
        raise ArenaError(
            "Grades are sent only once they have been released, and not while the results are "
            f"hidden. Run `arena tournament release {found.name}` first."
        )
    start_again(store, lms.name, found.name)
    return list_deliveries(store, caller, lms.name, found.name)


def failing(store: Store, caller: Caller) -> list[str]:
    """The assignments that have a grade which did not arrive. It is quick if all is well."""
    caller.as_staff()
    every = store.lms.all()
    accounts = store.people.accounts.all() if every else []
    courses = [course for account in accounts for course in account.courses.values()]
    tables = [lms.columns for lms in every] + [course.scores for course in courses]
    suspects = {name for table in tables for name in table if table[name].HasField("setback")}
    return [
        name
        for name in sorted(suspects)
        if any(
            each.HasField("setback") or any(g.state == DeliveryState.FAILED for g in each.grades)
            for each in list_deliveries(store, caller, "", name).deliveries
        )
    ]


@transaction
def start_again(store: Store, name: str, tournament: str) -> None:
    """Every grade is owed again, at once."""
    lms = platforms.find(store, name)
    lms.columns[tournament].CopyFrom(LmsColumn(url=lms.columns[tournament].url))
    store.lms.put(lms.name, lms)
    for account in platforms.accounts_at(store, lms):
        if lms.name in account.courses and tournament in account.courses[lms.name].scores:
            last = account.courses[lms.name].scores[tournament]
            last.in_doubt = True
            last.ClearField("setback")
            platforms.save(store, account)


def each_released(
    store: Store, lms: Lms, only: str = ""
) -> Iterator[tuple[Competition, list[Row]]]:
    released = [
        each
        for each in list_competitions(store)
        if lms.course.id and may_be_sent(each)
        if only.casefold() in ("", each.name.casefold())
    ]
    return each_readable(released, lambda each: _rows(store, lms, each))


def may_be_sent(tournament: Competition) -> bool:
    """A grade would give away results that have been hidden since it was released."""
    return tournament.released and not tournament.hidden and tournament.state != State.DAMAGED


def is_owed(grade: DeliveredGrade) -> bool:
    return grade.state in (DeliveryState.WAITING, DeliveryState.FAILED)


def _rows(store: Store, lms: Lms, tournament: Competition) -> list[Row]:
    enrolled = {a.member: a for a in platforms.accounts_at(store, lms) if lms.name in a.courses}
    held_back = lms.columns.get(tournament.name, LmsColumn()).held_back
    rows = []
    for member, grade in grades.rows(store, tournament):
        account = enrolled.get(member.key)
        last = account.courses[lms.name].scores.get(tournament.name) if account else None
        shown = DeliveredGrade(member=member.name, roster_id=member.roster_id, last=last)
        shown.state = (
            _state(grade, shown.last, held_back) if account else DeliveryState.NOT_IN_COURSE
        )
        if grade.HasField("points"):
            shown.points = grade.points
        rows.append((account, grade, shown))
    return rows


def _state(grade: Grade, last: SentScore, held_back: bool) -> DeliveryState:
    if not grade.HasField("points"):
        return DeliveryState.UNDECIDED
    if held_back:
        return DeliveryState.HELD_BACK
    is_same = last.HasField("points") and (last.points, last.out_of) == (grade.points, grade.out_of)
    if is_same and not last.in_doubt:
        return DeliveryState.SENT
    return DeliveryState.FAILED if last.HasField("setback") else DeliveryState.WAITING
