"""Adding an LMS, choosing its course, and removing it."""

from arena.address import Address
from arena.errors import ArenaError, Duplicate, NotFound
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.names import checked_line, checked_name, quoted
from arena.server.accounts import linking
from arena.server.accounts.outbound import checked_address
from arena.server.lms import own_key
from arena.server.store import Store
from arena.server.store.people import account_key
from arena.server.store.transactions import transaction
from arena.v1.identities_pb2 import AccountLink
from arena.v1.lms_pb2 import Lms, LmsCourse, LmsList

LOGIN_PATH, LAUNCH_PATH, KEYS_PATH = "/lms/login", "/lms/launch", "/lms/keys"


@answers("Lti.ListLms")
def list_platforms(store: Store, caller: Caller, address: Address) -> LmsList:
    caller.as_staff()
    return LmsList(
        platforms=sorted(store.lms.all(), key=lambda lms: lms.name.casefold()),
        login_url=address.site + LOGIN_PATH,
        launch_url=address.site + LAUNCH_PATH,
        keys_url=address.site + KEYS_PATH,
    )


@answers("Lti.AddLms")
@transaction
def add(store: Store, caller: Caller, address: Address, given: Lms) -> LmsList:
    caller.as_admin()
    lms = Lms(
        name=checked_name(given.name, "learning management system"),
        issuer=checked_address(given.issuer.strip()),
        client_id=_checked_id(given.client_id, "The client id"),
        deployment_id=_checked_id(given.deployment_id, "The deployment id"),
        auth_url=checked_address(given.auth_url.strip()),
        token_url=checked_address(given.token_url.strip()),
        keys_url=checked_address(given.keys_url.strip()),
    )
    if store.lms.get(lms.name):
        raise Duplicate(f"There is an LMS called {lms.name} already. To change it, remove it.")
    own_key.make_if_missing(store)
    store.lms.put(lms.name, lms)
    if given.course.id:
        connect(store, caller, address, lms.name, given.course.id)
    return list_platforms(store, caller, address)


@answers("Lti.ConnectCourse")
@transaction
def connect(store: Store, caller: Caller, address: Address, name: str, course: str) -> LmsList:
    """It replaces any earlier course, whose grades must not reach the new one unasked."""
    caller.as_admin()
    lms, course = find(store, name), _checked_id(course, "The course's id")
    if course != lms.course.id:
        for other in same_tool(store, lms):
            if (other.deployment_id, other.course.id) == (lms.deployment_id, course):
                raise Duplicate(f"That course is connected already, as {other.name}.")
        offered = (each for each in lms.offered if each.id == course)
        lms.course.CopyFrom(next(offered, LmsCourse(id=course)))
        lms.course.ClearField("teacher")
        lms.ClearField("offered")
        lms.columns.clear()
        for tournament in store.competitions.all():
            if tournament.released:
                lms.columns[tournament.name].held_back = True
        _end_enrolments(store, lms)
        store.lms.put(lms.name, lms)
    return list_platforms(store, caller, address)


@answers("Lti.RemoveLms")
@transaction
def remove(store: Store, caller: Caller, address: Address, name: str) -> LmsList:
    caller.as_admin()
    lms = find(store, name)
    store.lms.delete(lms.name)
    _end_enrolments(store, lms)
    if all(other.issuer != lms.issuer for other in store.lms.all()):
        linking.forget(store, accounts_at(store, lms))
    return list_platforms(store, caller, address)


def find(store: Store, name: str) -> Lms:
    """With no name, the only one."""
    found = store.lms.get_many([name]) if name else store.lms.all()
    if not found:
        called = f" called {quoted(name)}" * bool(name)
        raise NotFound(f"This arena has no LMS{called}. `arena admin lms add` adds one.")
    if found[1:]:
        raise ArenaError(f"Say which LMS you mean: {', '.join(sorted(x.name for x in found))}.")
    return found[0]


def find_connected(store: Store, name: str) -> Lms:
    if not (lms := find(store, name)).course.id:
        raise ArenaError(f"{lms.name} has no course yet. `arena admin lms connect` chooses one.")
    return lms


def same_tool(store: Store, lms: Lms) -> list[Lms]:
    """One registration can be added several times, each with a course of its own."""
    tool = lms.issuer, lms.client_id, lms.keys_url
    return [x for x in store.lms.all() if (x.issuer, x.client_id, x.keys_url) == tool]


def accounts_at(store: Store, lms: Lms) -> list[AccountLink]:
    return [each for each in store.people.accounts.all() if each.identity.issuer == lms.issuer]


def save(store: Store, account: AccountLink) -> None:
    store.people.accounts.put(account_key(account.identity), account)


def _end_enrolments(store: Store, lms: Lms) -> None:
    for account in accounts_at(store, lms):
        if lms.name in account.courses:
            del account.courses[lms.name]
            save(store, account)


def _checked_id(text: str, what: str) -> str:
    if not (text := checked_line(text, what, 255)):
        raise ArenaError(f"{what} is missing.")
    return text
