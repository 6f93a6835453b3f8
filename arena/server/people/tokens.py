"""Issuing, replacing and revoking tokens, invites and sign-in links.

A link keeps its code after the `#`, which browsers send to no server, log or `Referer` header. Only
the page's button uses the code up, so a mail scanner cannot.
"""

from collections.abc import Sequence
from dataclasses import replace

from arena.address import SINGLE_USE, Address
from arena.competitions.ownership import is_staff
from arena.enums import BotKind, RulingAction
from arena.errors import ArenaError, Forbidden, Unauthenticated
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory, answers_to
from arena.server.access.finding import find_bot
from arena.server.access.ruling_record import record_ruling
from arena.server.bots.versions import take_out_of_play
from arena.server.results.visibility import Visibility
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Credential, TokenChange
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Bot, Member, Ruling

LINK_PATH = "/welcome"
LINK_DAYS = 30


def invite(store: Store, address: Address, member: Member, with_link: bool = True) -> Credential:
    """With a new token, so it is only for the member themselves or for one who is being added."""
    credential = single_use_invite(store, address, member) if with_link else _named(member)
    credential.token = store.people.issue_token(Holder(member=member.key))
    credential.invite = str(replace(address, token=credential.token))
    return credential


def single_use_invite(store: Store, address: Address, member: Member) -> Credential:
    """The invite and the link hold one code, so the member notices if someone else has used it."""
    expires_at = int(store.time.seconds()) + LINK_DAYS * 86_400
    code = store.people.issue_link_code(Holder(member=member.key), expires_at)
    credential = _named(member)
    credential.invite = str(replace(address, token=SINGLE_USE + code))
    credential.sign_in_link = f"{address.site}{LINK_PATH}#{code}"
    return credential


@answers("Arena.UseInvite", door=True, code="text")
@transaction
def use_link(store: Store, address: Address, code: str) -> Credential:
    """Anyone who has the code of a link or of a single-use invite may trade it for a token.

    A student's earlier tokens and links end, because the staff have seen those.
    """
    now = store.time.seconds()
    holder = store.people.use_link_code(code.removeprefix(SINGLE_USE), now)
    member = store.people.members.get(holder.member) if holder else None
    if member is None or member.removed:
        what = "invite" if code.startswith(SINGLE_USE) else "link"
        raise Unauthenticated(
            f"That {what} does not work. It can be used once, within {LINK_DAYS} days. If you "
            "have used it, sign in with the invite that it gave you. If not, tell the staff, "
            "and ask for a new one."
        )
    if not is_staff(member):
        store.people.revoke_tokens([Holder(member=member.key)])
    return invite(store, address, member, with_link=False)


@answers("People.ReissueInvites", names="members")
@transaction
def reissue_invites(
    store: Store, caller: Caller, address: Address, names: Sequence[str]
) -> list[Credential]:
    """Their old invites and links stop working. Their bots' tokens are left alone."""
    staff = caller.as_staff()
    if not names:
        raise ArenaError("Name the members who need a new invite.")
    people = Directory(store)
    named = {member.key: member for member in (managed(people, caller, n) for n in names)}
    store.people.revoke_tokens([Holder(member=key) for key in named])
    return [_replacement(store, address, staff, member) for member in named.values()]


@answers("Arena.ChangeToken")
@transaction
def change_token(store: Store, caller: Caller, address: Address, change: TokenChange) -> Credential:
    """Members may do it for themselves, an assistant for a student, and an admin for anyone."""
    own = caller.as_member()
    if change.bot:
        return _change_bots_token(store, caller, change)
    people = Directory(store)
    member = managed(people, caller, change.member or own.key)
    if not change.revoke:
        store.people.revoke_tokens([Holder(member=member.key)])
        return _replacement(store, address, own, member)
    revoke(store, people, member)
    if member.key != own.key:
        record(store, own, member, f"the invite of {member.name} was revoked")
    return Credential(name=member.name)


def revoke(store: Store, people: Directory, member: Member) -> None:
    """Every token that whoever was signed in as them could have made, so their remote bots' too."""
    bots = [bot.name for bot in people.bots_of(member) if bot.kind == BotKind.REMOTE]
    store.people.revoke_tokens([Holder(member=member.key), *(Holder(bot=bot) for bot in bots)])
    for bot in bots:
        take_out_of_play(store, bot)


def changes_by_staff(store: Store, caller: Caller) -> list[Ruling]:
    """What the staff did to the caller's token and to their bots' tokens, newest first."""
    key = caller.as_member().key
    return [
        ruling
        for ruling in reversed(Visibility(store, caller).rulings())
        if ruling.action == RulingAction.REPLACE_TOKEN
        and key in store.rulings.details_of(ruling).readers
    ]


def _named(member: Member) -> Credential:
    return Credential(name=member.name, roster_id=member.roster_id, email=member.email)


def _replacement(store: Store, address: Address, by: Member, member: Member) -> Credential:
    if member.key == by.key:
        return invite(store, address, member, with_link=False)
    record(store, by, member, f"the invite of {member.name} was replaced")
    return single_use_invite(store, address, member)


def record(store: Store, by: Member, holder: Member | Bot, detail: str) -> None:
    record_ruling(store, by, Ruling(action=RulingAction.REPLACE_TOKEN, detail=detail), [holder])


def managed(people: Directory, caller: Caller, name: str) -> Member:
    """The named member, if the caller may change their token."""
    own = caller.as_member()
    if not caller.is_staff:
        if not answers_to(own, name, caller):
            caller.as_staff()
        return own
    member = people.find(name, caller)
    if is_staff(member) and member.key != own.key and not caller.is_admin:
        raise Forbidden(f"Only an admin may do that, because {member.name} is staff.")
    return member


def _change_bots_token(store: Store, caller: Caller, change: TokenChange) -> Credential:
    bot = find_bot(store, change.bot)
    own = caller.as_owner(bot)
    if bot.kind != BotKind.REMOTE:
        raise ArenaError(f"{bot.name} runs in the arena, so it has no token.")
    store.people.revoke_tokens([Holder(bot=bot.name)])
    if not caller.is_teammate_of(bot):
        done = "revoked" if change.revoke else "replaced"
        record(store, own, bot, f"the token of {bot.name} was {done}")
    token = "" if change.revoke else store.people.issue_token(Holder(bot=bot.name))
    take_out_of_play(store, bot.name)
    return Credential(name=bot.name, token=token)
