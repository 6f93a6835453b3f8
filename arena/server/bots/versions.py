"""Bots and their versions."""

import re
from collections.abc import Mapping

from arena.competitions.ownership import give_to, team_key
from arena.enums import EVERYWHERE, BotKind, VersionState
from arena.errors import ArenaError, Duplicate, Forbidden, OverLimit
from arena.presenters.text import counted
from arena.server.access.arena_rules import check_accepted
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot
from arena.server.access.limits import DAY, VERSIONS_A_DAY
from arena.server.access.names import checked_name
from arena.server.bots.room import make_room
from arena.server.scheduling.deadline import worth_keeping
from arena.server.store import Store
from arena.server.store.matches import Signal
from arena.server.store.transactions import after_commit, transaction
from arena.v1.arena_pb2 import Credential
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Bot, Member, Version

LONGEST_FINGERPRINT = 128


@answers("Arena.SubmitRemote")
@transaction
def submit_remote(store: Store, caller: Caller, name: str) -> Credential:
    owner = caller.as_member()
    check_accepted(store, caller)
    bot = new_bot(store, owner, name, BotKind.REMOTE)
    # It has no fingerprint until it connects, and can be entered in the meantime.
    bot.version = add_version(store, bot, Version(state=VersionState.READY)).number
    store.bots.put(name, bot)
    return Credential(name=name, token=store.people.issue_token(Holder(bot=name)))


@transaction
def declare_version(store: Store, caller: Caller, fingerprint: str) -> Bot:
    """A remote bot says what it is. Nothing proves it: the arena never sees its files."""
    if not caller.bot:
        caller.as_member()
        raise Forbidden(
            "That is a member's token, but a bot connects with a token of its own. Use the one "
            "that `arena submit --remote` printed."
        )
    if len(fingerprint) > LONGEST_FINGERPRINT:
        raise ArenaError(f"A fingerprint has at most {LONGEST_FINGERPRINT} characters.")
    if find_bot(store, caller.bot).disqualified:
        raise Forbidden(f"{caller.bot} has been disqualified.")
    return _switch_version(store, caller.bot, fingerprint or "undeclared")


@transaction
def keep_house_bots(store: Store, fingerprints: Mapping[str, str]) -> None:
    """Add those that are missing. One that an upgrade has changed gets a new version."""
    for name, fingerprint in fingerprints.items():
        if store.bots.get(name) is None:
            store.bots.put(name, new_bot(store, None, name, BotKind.HOUSE))
        if find_bot(store, name).kind == BotKind.HOUSE:
            _switch_version(store, name, fingerprint)


@after_commit
def take_out_of_play(store: Store, name: str) -> None:
    """At once: its open games are forfeited."""
    store.live.expel(name)
    for match in store.matches.running():
        for index, player in enumerate(match.players):
            if player.name == name:
                store.matches.signal(match, Signal.eject(index))


def new_bot(store: Store, owner: Member | None, name: str, kind: BotKind) -> Bot:
    owner = owner and store.people.members.get(owner.key)  # who may have changed teams since
    if taken := store.bots.get(checked_name(name, "bot")):
        own = (
            owner is not None
            and team_key(taken) == team_key(owner)
            and taken.kind == BotKind.REMOTE
            and not taken.retired
        )
        advice = (
            f". If you have lost its token, `arena token rotate --bot {name}` gives it a new one"
            if own
            else ""
        )
        raise Duplicate(f"There is a bot called {name} already{advice}.")
    # Erasing a person deletes whatever is filed under their key.
    if store.people.members.get_many(re.findall("(?=([0-9a-f]{16}))", name.lower())):
        raise ArenaError("A bot's name cannot have a member's key in it. Choose another name.")
    if owner and EVERYWHERE in owner.barred_from:
        raise Forbidden("Your team has been disqualified. `arena rulings` says why.")
    limited = owner is not None and not owner.admin
    bot = Bot(name=name, kind=kind)
    if owner:
        give_to(owner, bot)
    team, most = team_key(bot), store.people.policy().bots_per_team
    if limited and sum(team_key(b) == team and not b.retired for b in store.bots.all()) >= most:
        raise OverLimit(
            f"A team may have {counted(most, 'bot')} at most. Submit a new version of one of your "
            "bots instead, or make room with `arena retire NAME`."
        )
    store.time.stamp(bot.created_at)
    return bot


def add_version(store: Store, bot: Bot, version: Version, at: int = 0) -> Version:
    """Numbers it in `bot`, which the caller must then put. It dates from `at`, or else from now."""
    earlier = store.bots.versions(bot.name).get(bot.versions + 1 - VERSIONS_A_DAY)
    if earlier and earlier.submitted_at.ToNanoseconds() > store.time.nanoseconds() - DAY:
        raise OverLimit(
            f"A bot may get {VERSIONS_A_DAY:,} new versions in 24 hours. Submit this one under a "
            "new name."
        )
    bot.versions += 1
    version.bot, version.number = bot.name, bot.versions
    version.submitted_at.FromNanoseconds(at or store.time.nanoseconds())
    store.bots.versions(bot.name).put(version.number, version)
    return version


def choose_again(store: Store, version: Version, when: int) -> None:
    """Notes in `version`, which the caller must then put, that its team has gone back to it."""
    known = [at.ToNanoseconds() for at in (*version.earlier_resumed_at, version.resumed_at)]
    *earlier, latest = sorted([*known, when])  # uploads can be stored out of order
    moments = [
        m.ToNanoseconds() for c in store.competitions.all() for m in (c.created_at, c.deadline)
    ]
    version.ClearField("earlier_resumed_at")
    for at in worth_keeping(earlier, moments):
        version.earlier_resumed_at.add().FromNanoseconds(at)
    version.resumed_at.FromNanoseconds(latest)


def _switch_version(store: Store, name: str, fingerprint: str) -> Bot:
    versions = store.bots.versions(name)
    bot = find_bot(store, name)
    kept = (version for version in versions.all() if not version.retired)
    known = next((v for v in kept if v.fingerprint in ("", fingerprint)), None)
    is_new = known is None
    if known is None:
        known = Version(state=VersionState.READY, fingerprint=fingerprint)
        add_version(store, bot, known)
    elif known.fingerprint and known.number == bot.version:
        return bot
    elif known.number != bot.version:
        choose_again(store, known, store.time.nanoseconds())
    if bot.kind == BotKind.REMOTE and not bot.HasField("connected_at"):
        store.time.stamp(bot.connected_at)
    known.fingerprint, bot.version = fingerprint, known.number
    versions.put(known.number, known)
    store.bots.put(name, bot)
    if is_new and bot.versions >= store.people.policy().versions_per_bot:
        make_room(store, bot, known)
    return bot
