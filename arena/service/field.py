"""Who is in a tournament, and at which version."""

from collections.abc import Sequence

from arena.service.competitions import ineligibility, new_entry, rivals
from arena.store import Store
from arena.v1.things_pb2 import Bot, Competition, Entry, Version
from arena.words import BotKind, EntryState, VersionState


def field_of(
    store: Store, tournament: Competition, given: Sequence[Entry], cutoff: int
) -> list[Entry]:
    """The entrants, pinned as of `cutoff`. One with no version ready is absent, at version 0."""
    bots = store.bots.get_many(entry.bot for entry in given if entry.state == EntryState.ACTIVE)
    if tournament.everyone:
        decided = {entry.bot for entry in given} | set(tournament.against)
        bots = _with_everyone(store, tournament, bots, decided, cutoff)
    field = {bot.name: new_entry(tournament, bot.name) for bot in bots}
    out = {entry.bot for entry in given if entry.state != EntryState.ACTIVE}
    for bot in store.bots.get_many(tournament.against):
        if (name := bot.name) not in field and name not in out and not bot.disqualified:
            field[name] = new_entry(tournament, name)
            field[name].opponent_only = True
    for entry in field.values():
        _, entry.version = _last_choice(store, entry.bot, cutoff)
        if not entry.version:
            entry.state, entry.note = EntryState.ABSENT, "no version has passed its trial in time"
    return sorted(field.values(), key=lambda entry: entry.bot)


def _with_everyone(
    store: Store, tournament: Competition, joined: list[Bot], decided: set[str], cutoff: int
) -> list[Bot]:
    with_house = not (tournament.uploads_only or tournament.one_per_member or tournament.against)
    candidates = [
        bot
        for bot in store.bots.all()
        if bot.name not in decided
        and (with_house or bot.kind != BotKind.HOUSE)
        and bot.created_at.ToNanoseconds() <= cutoff
        and not ineligibility(tournament, bot)
    ]
    if not tournament.one_per_member:
        return joined + candidates
    # Latest first: that is a member's entry, unless they joined with another.
    candidates.sort(key=lambda bot: (_last_choice(store, bot.name, cutoff), bot.name), reverse=True)
    chosen = list(joined)
    for bot in candidates:
        if not rivals(store, tournament, bot, chosen):
            chosen.append(bot)
    return chosen


def _last_choice(store: Store, bot: str, cutoff: int) -> tuple[int, int]:
    """When its owner last chose a version that is ready, and which; zeros for never."""
    ready = [v for v in store.bots.versions(bot).all() if v.state == VersionState.READY]
    choices = [(at, version.number) for version in ready if (at := _chosen_at(version, cutoff))]
    return max(choices, default=(0, 0))


def _chosen_at(version: Version, cutoff: int) -> int:
    times = (version.submitted_at.ToNanoseconds(), version.resumed_at.ToNanoseconds())
    return max(at if at <= cutoff else 0 for at in times)
