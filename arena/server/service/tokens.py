"""Issuing, replacing and revoking tokens, invites and sign-in links."""

from collections.abc import Sequence
from dataclasses import replace

from arena.address import Address
from arena.competitions.ownership import is_staff
from arena.enums import BotKind
from arena.errors import ArenaError, Forbidden
from arena.server.service.access import Caller
from arena.server.service.bots import find_bot, take_out_of_play
from arena.server.service.directory import Directory
from arena.server.service.names import member_name
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.server.store.table import atomically
from arena.v1.arena_pb2 import Credential, TokenChange
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Member

LINK_PATH = "/welcome"
LINK_DAYS = 30


def invite(
    store: Store, address: Address, member: Member, batch: Redis, with_link: bool = True
) -> Credential:
    holder = Holder(member=member.key)
    token = store.people.issue_token(holder, batch)
    credential = Credential(
        name=member.name,
        token=token,
        invite=str(replace(address, token=token)),
        roster_id=member.roster_id,
        email=member.email,
    )
    if with_link:
        code = store.people.issue_link_code(
            holder, int(store.time.seconds()) + LINK_DAYS * 86_400, batch
        )
        # Browsers never send what follows the #, so it reaches no log and no Referer header.
        credential.sign_in_link = f"{address.site}{LINK_PATH}#{code}"
    return credential


def use_link(store: Store, address: Address, code: str) -> Credential:
    """Anyone who has a sign-in link may trade it, once, for an invite. Older invites stay good."""

    def write(batch: Redis) -> Credential:
        holder = store.people.use_link_code(code, store.time.seconds(), batch)
        member = store.people.members.get(holder.member) if holder else None
        if member is None or member.removed:
            raise ArenaError(
                f"That link does not work. A link can be used once, within {LINK_DAYS} days. Sign "
                "in with your invite, or ask the staff for a new link."
            )
        return invite(store, address, member, batch, with_link=False)

    return atomically(store.redis, write, store.people.tokens.name)


def reissue_invites(
    store: Store, caller: Caller, address: Address, names: Sequence[str]
) -> list[Credential]:
    """Their old invites and links stop working. Their bots' tokens are left alone."""
    caller.as_staff()
    if not names:
        raise ArenaError("Name the members who need a new invite.")

    def write(batch: Redis) -> list[Credential]:
        people = Directory(store)
        named = {member.key: member for member in (_managed(people, caller, n) for n in names)}
        store.people.revoke_tokens([Holder(member=key) for key in named], batch)
        return [invite(store, address, member, batch) for member in named.values()]

    return atomically(store.redis, write, store.people.tokens.name, store.people.members.name)


def change_token(store: Store, caller: Caller, address: Address, change: TokenChange) -> Credential:
    """Members may do it for themselves, an assistant for a student, and an admin for anyone."""
    own = caller.as_member()
    if change.bot:
        return _change_bots_token(store, caller, change)
    people = Directory(store)
    member = _managed(people, caller, change.member or own.key)
    remote = [bot.name for bot in people.bots_of(member) if bot.kind == BotKind.REMOTE]
    bots = remote if change.revoke else []

    def write(batch: Redis) -> Credential:
        holders = [Holder(member=member.key), *(Holder(bot=bot) for bot in bots)]
        store.people.revoke_tokens(holders, batch)
        if change.revoke:
            return Credential(name=member.name)
        return invite(store, address, member, batch, with_link=member.key != own.key)

    credential = atomically(store.redis, write, store.people.tokens.name)
    for bot in bots:
        take_out_of_play(store, bot)
    return credential


def _managed(people: Directory, caller: Caller, name: str) -> Member:
    """The named member, if the caller may change their token."""
    own = caller.as_member()
    if not caller.is_staff:
        if member_name(name).casefold() not in (own.key, own.name.casefold()):
            caller.as_staff()
        return own
    member = people.find(name, caller)
    if is_staff(member) and member.key != own.key and not caller.is_admin:
        raise Forbidden(f"Only an admin may do that, because {member.name} is staff.")
    return member


def _change_bots_token(store: Store, caller: Caller, change: TokenChange) -> Credential:
    bot = find_bot(store, change.bot)
    caller.as_owner(bot)
    if bot.kind != BotKind.REMOTE:
        raise ArenaError(f"{bot.name} runs in the arena, so it has no token.")

    def write(batch: Redis) -> str:
        store.people.revoke_tokens([Holder(bot=bot.name)], batch)
        return "" if change.revoke else store.people.issue_token(Holder(bot=bot.name), batch)

    token = atomically(store.redis, write, store.people.tokens.name)
    take_out_of_play(store, bot.name)
    return Credential(name=bot.name, token=token)
