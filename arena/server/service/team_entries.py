"""What a change of people does to the competitions that their bots may still enter or leave."""

from collections.abc import Iterator, Sequence

from arena.enums import PLAYING, EntryState, Kind, State
from arena.server.service.competitions import set_state
from arena.server.service.tournament_teams import replaced_by
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.v1.things_pb2 import Bot, Competition, Entry

_REMOVED = "its owner was removed from the arena"


def retire(store: Store, bots: Sequence[Bot], batch: Redis) -> None:
    """A tournament that has begun keeps them, so that everyone meets the same opponents."""
    for bot in bots:
        bot.retired = True
    for _, entries in _open_entries(store, bots):
        for entry in entries:
            if entry.state in PLAYING:
                set_state(store, entry, EntryState.WITHDRAWN, _REMOVED, batch)


def bring_back(store: Store, bots: Sequence[Bot], batch: Redis) -> None:
    for bot in bots:
        bot.retired = False
    for _, entries in _open_entries(store, bots):
        for entry in entries:
            if (entry.state, entry.note) == (EntryState.WITHDRAWN, _REMOVED):
                set_state(store, entry, EntryState.ACTIVE, "", batch)


def keep_one_entry_each(store: Store, bots: Sequence[Bot], batch: Redis) -> None:
    """These bots are now one team's. Where a team has one entry, its newest bot stays."""
    newest_first = sorted(bots, key=lambda bot: -bot.created_at.ToNanoseconds())
    for competition, entries in _open_entries(store, newest_first):
        playing = [entry for entry in entries if entry.state in PLAYING]
        for entry in playing[1:] if competition.one_per_member else ():
            set_state(store, entry, EntryState.WITHDRAWN, replaced_by(playing[0].bot), batch)


def _open_entries(store: Store, bots: Sequence[Bot]) -> Iterator[tuple[Competition, list[Entry]]]:
    for found in store.competitions.all():
        if found.state == (State.RUNNING if found.kind == Kind.LADDER else State.OPEN):
            yield found, store.competitions.entries(found.name).get_many(bot.name for bot in bots)
