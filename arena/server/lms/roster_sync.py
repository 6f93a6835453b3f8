"""Importing a course's students from the LMS, and linking each to their account there."""

from arena.competitions.ownership import is_staff, is_student
from arena.course.roster import Roster, RosterEntry, SkippedRow
from arena.enums import Role
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.lms import platforms, services
from arena.server.lms.messages import Person, role_of
from arena.server.people import rosters
from arena.server.people.changing import changing_people
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.identities_pb2 import AccountLink
from arena.v1.lms_pb2 import Lms
from arena.v1.people_pb2 import RosterReport
from arena.v1.things_pb2 import Member


@answers("Lti.SyncRoster")
def sync(store: Store, caller: Caller, name: str, dry_run: bool) -> RosterReport:
    """Like an import, it is all or nothing and removes no one. No one needs an invite."""
    caller.as_admin()
    lms = platforms.find_connected(store, name)
    listed = dict(enumerate(services.people_in(store, lms), 1))
    if not dry_run:
        return _import(store, lms, listed)
    report, _ = _merge(store, Directory(store), lms, listed)
    report.dry_run = True
    return report


@transaction
def _import(store: Store, lms: Lms, listed: dict[int, Person]) -> RosterReport:
    if platforms.find(store, lms.name).course.id != lms.course.id:
        raise ArenaError("Another course has just been connected. Synchronise the roster again.")
    with changing_people(store) as people:
        report, changed = _merge(store, people, lms, listed)
    for account in changed:
        platforms.save(store, account)
    return report


def _merge(
    store: Store, people: Directory, lms: Lms, listed: dict[int, Person]
) -> tuple[RosterReport, list[AccountLink]]:
    """It changes only `people`, and returns the accounts that are to be saved."""
    accounts = {each.identity.subject: each for each in platforms.accounts_at(store, lms)}
    known = {
        line: accounts[p.user_id].member for line, p in listed.items() if p.user_id in accounts
    }
    linked, changed = {account.member for account in accounts.values()}, []
    # A trial shows whom each newcomer fits, before their address can become that member's.
    _, fitted = rosters.merge(store, Directory(store), _roster(listed, {}), known)
    misfits = {line: _misfit(m, linked) for line, m in fitted.items() if line not in known}
    report, members = rosters.merge(store, people, _roster(listed, misfits), known)
    for line, member in members.items():
        account = accounts.get(listed[line].user_id)
        if not account and is_student(member) and member.key not in linked:
            account = AccountLink(identity=listed[line].identity(lms), member=member.key)
            store.time.stamp(account.linked_at)
        if account and is_student(member) and lms.name not in account.courses:
            account.courses[lms.name].role = Role.MEMBER
            changed.append(account)
    present = {person.user_id for person in listed.values() if person.status == "Active"}
    for user_id, account in accounts.items():
        if user_id not in present and lms.name in account.courses:
            del account.courses[lms.name]  # the LMS would refuse their grades for ever
            changed.append(account)
    return report, changed


def _misfit(member: Member, linked: set[str]) -> str:
    """Why an account that is new to the arena cannot be this member's."""
    if is_staff(member):
        return f"They are a student there, but fit {member.name}, who is one of the staff here."
    if member.key in linked:
        return f"They fit {member.name}, who has another account there."
    return ""


def _roster(listed: dict[int, Person], misfits: dict[int, str]) -> Roster:
    roster = Roster([], [], [], "")
    for line, person in listed.items():
        if reason := misfits.get(line) or _why_skipped(person):
            shown = "".join(filter(str.isprintable, person.full_name or person.user_id))[:60]
            roster.skipped.append(SkippedRow(line, shown, reason))
        else:
            details = person.full_name, person.lis_person_sourcedid.strip(), person.email.strip()
            roster.entries.append(RosterEntry(*details, line=line))
    return roster


def _why_skipped(person: Person) -> str:
    if person.status != "Active":
        return "The LMS says that they are not active in the course."
    if (role := role_of(person.roles)) is None:
        return "They are not a student."
    if role != Role.MEMBER:
        return "They are one of the staff, who join by following the link in the course."
    if not person.full_name:
        return "The LMS does not share their name. Its administrator can change that."
    return ""
