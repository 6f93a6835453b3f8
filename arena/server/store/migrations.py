"""The steps that bring what an earlier release stored up to today's format.

They run in order, on an old store (see `upgrade.py`) and on an old backup that has just been
restored. A step reads with `redis` and writes with `batch`, so it happens whole or not at all.
The format number changes only after the last step, so a step must be safe to run twice.
"""

from collections.abc import Callable
from functools import partial
from hashlib import sha256

from arena.competitions.ownership import give_to, is_staff
from arena.competitions.tournament_teams import freeze
from arena.enums import Kind, Role
from arena.server.store import entry_migrations, keys
from arena.server.store.bots import Bots
from arena.server.store.competitions import Competitions
from arena.server.store.connection import FORMAT, Redis, stored_format
from arena.server.store.people import People
from arena.server.store.table import atomically
from arena.v1.storage_pb2 import TournamentTeams
from arena.v1.things_pb2 import Policy


def migrate(redis: Redis) -> None:
    found = stored_format(redis)
    for new_in_format, step in STEPS:
        if new_in_format > found:
            atomically(redis, partial(step, redis))
    redis.hset(keys.META, "format", FORMAT)


def key_from_name(name: str) -> str:
    """The same name gets the same key, so a restored first admin is the new arena's first admin."""
    return sha256(name.casefold().encode()).hexdigest()[:16]


def _file_members_by_key(redis: Redis, batch: Redis) -> None:
    """Format 1 filed members by name, and had neither roles nor teams."""
    people, bots = People(redis), Bots(redis)
    unkeyed = {member.name: member for member in people.members.all() if not member.key}
    for name, member in unkeyed.items():
        member.key = key_from_name(name)
        member.role = Role.ADMIN if member.admin else Role.MEMBER
        people.members.delete(name, batch)
        people.members.put(member.key, member, batch)
    for hashed, holder in people.tokens.items().items():
        if holder.member in unkeyed:
            holder.member = unkeyed[holder.member].key
            people.tokens.put(hashed, holder, batch)
    for bot in bots.all():
        if not bot.owner_key and bot.owner in unkeyed:
            give_to(unkeyed[bot.owner], bot)
            bots.put(bot.name, bot, batch)


def _freeze_teams_of_one(redis: Redis, batch: Redis) -> None:
    """Teams that form from now on must not change the results of tournaments that have begun."""
    competitions, bots = Competitions(redis), Bots(redis).all()
    for found in competitions.all():
        has_begun = found.kind == Kind.TOURNAMENT and found.HasField("started_at")
        if has_begun and not competitions.teams.get(found.name):
            freeze(teams := TournamentTeams(), [], bots)
            competitions.teams.put(found.name, teams, batch)


def _close_a_course_to_visitors(redis: Redis, batch: Redis) -> None:
    """Format 2 was public unless it said otherwise. Only an arena that is no course stays so."""
    policy = Policy.FromString(redis.hget(keys.META, "policy") or b"")
    # A roster of bare names leaves no trace, so any student who cannot have registered counts.
    has_roster = any(
        not policy.open_registration or member.roster_id or member.email or member.platform_columns
        for member in People(redis).members.all()
        if not is_staff(member)
    )
    policy.members_only |= has_roster or any(c.graded for c in Competitions(redis).all())
    batch.hset(keys.META, "policy", policy.SerializeToString())


# Each step stands beside the format that first needs it, and runs only on data older than that.
STEPS: list[tuple[int, Callable[[Redis, Redis], None]]] = [
    (2, _file_members_by_key),
    (2, _freeze_teams_of_one),
    (3, _close_a_course_to_visitors),
    (3, entry_migrations.note_connected_bots),
    (3, entry_migrations.keep_present_entries),
    (3, entry_migrations.freeze_past_teams),
]
