"""Watching a bot's conduct in a match, and benching it when one of its format's rules says so."""

from arena.enums import BotKind, EntryState, Kind, RulingAction, State
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.ruling_record import record_ruling
from arena.server.entries.upkeep import set_state
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.penalties import Showing
from arena.server.scheduling.snapshot import PlayerInfo
from arena.server.store import Store, wakeups
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Bot, Competition, Member, Player, Ruling

_THE_ARENA = Member(name="the arena")
_IN_A_LADDER = "To bring it back, submit a new version or join the ladder again."
_IN_A_TOURNAMENT = "It loses its remaining games by walkover, unless an admin undoes this."


def begin_showing(
    store: Store, competition: Competition, bot: Bot, version: int, games: int
) -> int:
    """The number under which to note how it does in an attempt, or 0 if it cannot be benched."""
    if bot.kind == BotKind.HOUSE or not format_of(competition).benching:
        return 0
    return store.showings(competition.name, PlayerInfo(bot.name, version)).add(Showing(games))


def note_showing(
    store: Store, competition: Competition, player: Player, number: int, showing: Showing
) -> None:
    if not number:
        return
    showings = store.showings(competition.name, PlayerInfo(player.name, player.version))
    showings.put(number, showing)
    if showing.timeouts or showing.failure:
        latest, rules = showings.around(number), format_of(competition).benching
        if why := next(filter(None, (rule(latest) for rule in rules)), ""):
            _bench(store, competition.name, find_bot(store, player.name), player.version, why)


@transaction
def _bench(store: Store, name: str, bot: Bot, version: int, why: str) -> None:
    """In a tournament that changes results, so it is a ruling, which an admin can undo."""
    entries = store.competitions.entries(name)
    competition, entry = find_competition(store, name), entries.get(bot.name)
    is_playing = entry and (entry.state, entry.version) == (EntryState.ACTIVE, version)
    if not entry or not is_playing or competition.state != State.RUNNING:
        return
    if competition.kind == Kind.LADDER:
        set_state(store, entry, EntryState.BENCHED, f"{why} {_IN_A_LADDER}")
    elif not _was_let_off(store, name, bot.name):
        ruling = Ruling(action=RulingAction.BENCH, competition=name, bots=[bot.name])
        ruling.detail, ruling.reason = f"{bot.name} was benched", why.rstrip(".")
        record_ruling(store, _THE_ARENA, ruling, [bot], Before(entries=[entry]))
        set_state(store, entry, EntryState.BENCHED, f"{why} {_IN_A_TOURNAMENT}")
    store.wakeups.send(wakeups.PLAN)


def _was_let_off(store: Store, tournament: str, bot: str) -> bool:
    """An admin has decided that it plays all its games, however many it loses on time."""
    return any(
        (ruling.action, ruling.competition) == (RulingAction.BENCH, tournament)
        and bot in ruling.bots
        for ruling in store.rulings.all()
        if ruling.undone_by
    )
