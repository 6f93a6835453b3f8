"""Putting rulings on the record, and reading it. docs/rulings.md says who may read a reason."""

from collections.abc import Sequence

from arena.competitions.ownership import team_key
from arena.errors import ArenaError, OverLimit
from arena.server.service.access import Caller
from arena.server.service.limits import LONGEST_REASON
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.server.store.migrations import key_from_name
from arena.v1.storage_pb2 import Before, RulingDetails
from arena.v1.things_pb2 import Bot, Member, Ruling

# Its token is a file in the arena's data folder, so it says nothing of who has used it.
_SHARED_ACCOUNT = "admin", key_from_name("admin")


def record_ruling(
    store: Store,
    by: Member,
    ruling: Ruling,
    batch: Redis,
    concerning: Sequence[Member | Bot] = (),
    before: Before | None = None,
) -> Ruling:
    """`ruling` gives the action, competition, detail and reason, and whether that is public.

    Anyone may read the detail. A private reason is for the staff, and for those who are now in the
    teams that it is `concerning`. `before` is what service/undoing.py needs to undo it.
    """
    if len(ruling.reason) > LONGEST_REASON:
        raise OverLimit(f"A reason may have at most {LONGEST_REASON} characters.")
    teams = set(map(team_key, concerning))
    readers = [member.key for member in store.people.members.all() if team_key(member) in teams]
    recorded = Ruling(id=store.rulings.fresh_id(), by=by.name, by_key=by.key)
    recorded.MergeFrom(ruling)
    store.time.stamp(recorded.at)
    if not ruling.public:
        recorded.ClearField("reason")
    details = RulingDetails(reason=ruling.reason, readers=readers, before=before)
    store.rulings.put(recorded.id, recorded, batch)
    store.rulings.details.put(recorded.id, details, batch)
    recorded.reason, recorded.by_shared_account = ruling.reason, _by_shared_account(recorded)
    return recorded


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise ArenaError("Give a reason, which is kept in the record of rulings.")
    return reason


def rulings_for(store: Store, caller: Caller, competition: str = "") -> list[Ruling]:
    """All, or those that changed one competition, oldest first and as the caller may see them."""
    found = [
        ruling
        for ruling in _without_hidden_matches(store, caller, store.rulings.oldest_first())
        if competition in ("", ruling.competition, *ruling.changed)
    ]
    makers = store.people.members.get_many({ruling.by_key for ruling in found})
    names = {member.key: member.name for member in makers}
    for ruling in found:
        ruling.competition = competition or ruling.competition
        ruling.by_shared_account = _by_shared_account(ruling)
        if not ruling.by_shared_account:  # whoever renames that account did not make them all
            ruling.by = names.get(ruling.by_key, ruling.by)
        if caller.member and not ruling.public:
            details = store.rulings.details_of(ruling)
            if caller.is_staff or caller.member.key in details.readers:
                ruling.reason = details.reason
    return found


def _without_hidden_matches(store: Store, caller: Caller, every: Sequence[Ruling]) -> list[Ruling]:
    """Voiding a match names its bots, which tells who had won the round before."""
    hidden = {place.name for place in store.competitions.all() if not caller.may_see_results(place)}
    voids = {r.id for r in every if r.action == "void" and r.competition in hidden}
    return [ruling for ruling in every if voids.isdisjoint((ruling.id, ruling.undoes))]


def _by_shared_account(stored: Ruling) -> bool:
    return (stored.by, stored.by_key) == _SHARED_ACCOUNT
