"""Keeping remote bots out of a graded or hidden tournament, unless its organiser wants them.

The arena never sees a remote bot's program, and its owner sees every game that it plays.
"""

from arena.competitions.house_bots import ENTERED_ONLY_BY_NAME
from arena.enums import LIVE_STATES, BotKind, EntryState, State
from arena.errors import ArenaError
from arena.server.scheduling.deadline import takes_house_bots
from arena.server.service.competitions import new_entry
from arena.server.service.entrants import Entrants
from arena.server.service.snapshots import competition_info
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.v1.things_pb2 import Competition, Entry


def keep_out(store: Store, tournament: Competition) -> list[Entry]:
    """Makes it uploads only. Returns entries for the house bots, which that would leave out."""
    info, tournament.uploads_only = competition_info(tournament), True
    if not (info.state == State.OPEN and info.everyone and takes_house_bots(info)):
        return []
    decided = {entry.bot for entry in store.competitions.entries(tournament.name).all()}
    house = {
        bot.name for bot in store.bots.all() if bot.kind == BotKind.HOUSE and not bot.disqualified
    }
    return [new_entry(tournament, name) for name in sorted(house - decided - ENTERED_ONLY_BY_NAME)]


def keep_out_from_now(store: Store, tournament: Competition, batch: Redis) -> None:
    """For one that is being hidden, which the caller must then put. No team loses its entry."""
    if tournament.uploads_only or tournament.allow_remote or tournament.state not in LIVE_STATES:
        return
    entrants = Entrants(store, tournament)
    counting = {e.bot for answer in entrants.of_every_team().values() for e in answer.counts}
    # A team's choice that does not count yet would do so as soon as it connected.
    chosen = {e.bot for e in entrants.info.entries.values() if e.state == EntryState.ACTIVE}
    entered = store.bots.get_many(sorted(counting | chosen))
    remote = [bot.name for bot in entered if bot.kind == BotKind.REMOTE]
    if not remote:
        for entry in keep_out(store, tournament):
            store.competitions.put_entry(entry, batch)
    elif tournament.state == State.OPEN:
        raise ArenaError(
            f"A hidden tournament takes only uploads, and {tournament.name} has remote bots: "
            f"{', '.join(remote[:10])}. Take them out with `arena tournament leave`, or let them "
            f"play with `arena tournament hide {tournament.name} --allow-remote`."
        )
