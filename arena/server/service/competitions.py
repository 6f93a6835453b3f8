"""What tournaments and ladders have in common: making, entering, leaving and closing them."""

from collections.abc import Sequence

from arena.analysis.luck import MODEL_VERSION
from arena.competitions.ownership import student_team_key, team_name
from arena.enums import LIVE_STATES, PLAYING, EntryState, Kind, Luck, State
from arena.errors import ArenaError, Duplicate, NotFound, OverLimit
from arena.server.scheduling import deadline
from arena.server.scheduling.formats import DEFAULT_FORMATS, FORMATS
from arena.server.service.access import Caller
from arena.server.service.bots import find_bot
from arena.server.service.limits import GAMES_PER_MATCH, MOST_ENTRANTS
from arena.server.service.names import checked_name, quoted
from arena.server.service.ruling_record import record_ruling
from arena.server.service.snapshots import bot_info, competition_info, format_of
from arena.server.service.team_entries import set_state, works
from arena.server.service.tournament_teams import deadline_for, enter, teams_of
from arena.server.store import Store
from arena.server.store.connection import Redis
from arena.server.store.showings import Showings
from arena.server.store.table import atomically
from arena.v1.storage_pb2 import Before, TournamentTeams
from arena.v1.things_pb2 import Bot, Competition, Entry, Ruling
from referee import wire
from referee.clock import Clock
from referee.gin.rules import BadRules, Rules


def find_competition(store: Store, name: str, kind: str = "") -> Competition:
    competition = find_even_if_damaged(store, name, kind)
    if competition.state == State.DAMAGED:
        raise ArenaError(f"{competition.name} is damaged, so the arena has set it aside.")
    return competition


def find_even_if_damaged(store: Store, name: str, kind: str = "") -> Competition:
    competition = store.competitions.get(name)
    if competition is None or kind not in ("", competition.kind):
        other = f". That is the name of a {competition.kind}" if competition else ""
        raise NotFound(f"There is no {kind[:20] or 'competition'} called {quoted(name)}{other}.")
    return competition


def list_competitions(store: Store) -> list[Competition]:
    return sorted(store.competitions.all(), key=lambda c: -c.created_at.ToNanoseconds())


def running_ladders(store: Store) -> list[str]:
    every = list_competitions(store)
    return [c.name for c in every if c.kind == Kind.LADDER and c.state == State.RUNNING]


def drafted(store: Store, asked: Competition, kind: Kind, default_games: int) -> Competition:
    """The checked terms that both kinds have."""
    if taken := store.competitions.get(checked_name(asked.name, kind)):
        raise Duplicate(f"There is a {taken.kind} called {taken.name} already.")
    try:
        rules = wire.decode_rules(asked.rules) if asked.HasField("rules") else Rules()
    except BadRules as error:
        raise ArenaError(str(error)) from None
    clock = wire.decode_clock(asked.clock) if asked.HasField("clock") else Clock()
    if not (0 <= clock.move_time <= 60 and 0 < clock.bank <= 3600):
        raise ArenaError(
            "The move time must be from 0 to 60 seconds, and the bank must be above 0 and at "
            "most 3600 seconds."
        )
    if asked.games > GAMES_PER_MATCH:
        raise OverLimit(f"A match has at most {GAMES_PER_MATCH} games.")
    if asked.hidden and kind != Kind.TOURNAMENT:
        raise ArenaError("Only a tournament's results can be hidden.")
    if asked.uploads_only and asked.allow_remote:
        raise ArenaError(f"A {kind} cannot both take only uploads and allow remote bots.")
    formats = [name for name, known in FORMATS.items() if known.kind == kind]
    if asked.format not in ("", *formats):
        raise ArenaError(
            f"A {kind}'s format is {' or '.join(formats)}, not {quoted(asked.format)}."
        )
    if asked.luck not in ("", *Luck):
        raise ArenaError(f"The setting for luck is off, show or rank, not {quoted(asked.luck)}.")
    competition = Competition(
        name=asked.name,
        kind=kind,
        format=asked.format or DEFAULT_FORMATS[kind],
        rules=wire.encode_rules(rules),
        clock=wire.encode_clock(clock),
        games=asked.games or default_games,
        uploads_only=asked.uploads_only,
        allow_remote=asked.allow_remote,
        one_per_member=asked.one_per_member,
        hidden=asked.hidden,
        luck=asked.luck or Luck.OFF,
        luck_model="" if asked.luck in ("", Luck.OFF) else MODEL_VERSION,
    )
    store.time.stamp(competition.created_at)
    return competition


def named_entrants(store: Store, competition: Competition, names: Sequence[str]) -> list[Bot]:
    if len(names) > MOST_ENTRANTS:
        raise OverLimit(f"A {competition.kind} has at most {MOST_ENTRANTS} bots.")
    bots: dict[str, Bot] = {}
    for bot in (find_bot(store, name) for name in names):
        if bot.name in bots:
            raise ArenaError(f"{bot.name} is named twice.")
        if reason := ineligibility(competition, bot):
            raise ArenaError(reason)
        if rival := next(iter(rivals(competition, bot, list(bots.values()))), None):
            raise ArenaError(
                f"{rival.name} and {bot.name} both belong to {team_name(bot)}, and a team may "
                "have only one entry. Name one of them."
            )
        bots[bot.name] = bot
    return list(bots.values())


def ineligibility(competition: Competition, bot: Bot) -> str | None:
    return deadline.ineligibility(competition_info(competition), bot_info(bot))


def rivals(competition: Competition, bot: Bot, others: Sequence[Bot]) -> list[Bot]:
    """Those that cannot be in the competition together with `bot`."""
    if not competition.one_per_member:
        return []
    team = student_team_key(bot)
    return [o for o in others if team and student_team_key(o) == team and o.name != bot.name]


def publish(
    store: Store, competition: Competition, entries: Sequence[Entry], chosen: Sequence[str] = ()
) -> None:
    """`chosen` has the bots that count as their teams' choices from the start."""

    def write(batch: Redis) -> None:
        if store.competitions.get(competition.name):
            raise Duplicate(f"There is a competition called {competition.name} already.")
        store.competitions.put(competition.name, competition, batch)
        for entry in entries:
            store.competitions.put_entry(entry, batch)
        if chosen:
            store.competitions.teams.put(competition.name, TournamentTeams(joined=chosen), batch)

    atomically(store.redis, write, store.competitions.name)


def new_entry(competition: Competition, bot: str) -> Entry:
    return Entry(competition=competition.name, bot=bot, state=EntryState.ACTIVE)


def working_rival(store: Store, ladder: Competition, bot: Bot) -> Bot | None:
    """The bot that has its team's one place on the ladder, unless that one has never worked."""
    return next(filter(works, _playing_rivals(store, ladder, bot)), None)


def join(
    store: Store, caller: Caller, name: str, kind: str, bot_name: str, *, instead: bool = True
) -> Entry:
    """Where a team has one entry, it takes that place. Without `instead`, on a ladder, it takes
    only a place that no working bot has.
    """
    caller.as_member()
    bot = find_bot(store, bot_name)
    caller.as_owner(bot)
    entries = store.competitions.entries(find_competition(store, name, kind).name)

    def write(batch: Redis) -> Entry:
        competition = find_competition(store, name)
        _check_open_for_entries(store, competition, caller, bot)
        if reason := ineligibility(competition, bot):
            raise ArenaError(reason)
        if bot.only_drafts:
            raise ArenaError(f"{bot.name} has only drafts. Choose one with `arena promote` first.")
        others = {entry.bot: entry for entry in entries.all()}
        entry = others.get(bot.name) or new_entry(competition, bot.name)
        if entry.state == EntryState.DISQUALIFIED:
            raise ArenaError(f"{bot.name} has been disqualified from {competition.name}.")
        if len(others.keys() | {bot.name}) > MOST_ENTRANTS:
            raise OverLimit(f"A {competition.kind} has at most {MOST_ENTRANTS} bots.")
        if format_of(competition).fixed_entrants:
            if competition.state == State.RUNNING:
                reopen(store, competition, batch)
            return enter(store, competition, entry, batch)
        if not instead and (kept := working_rival(store, competition, bot)):
            raise ArenaError(
                f"A team has one entry, and yours is {kept.name}. To enter {bot.name} instead, "
                f"run `arena ladder join {competition.name} {bot.name}`."
            )
        for rival in _playing_rivals(store, competition, bot):
            note = deadline.replaced_by(bot.name)
            set_state(store, others[rival.name], EntryState.WITHDRAWN, note, batch)
        set_state(store, entry, EntryState.ACTIVE, "", batch)
        Showings(store.redis, competition.name, bot_info(bot).player).forget(batch)
        return entry

    watched = store.competitions.name, store.competitions.teams.name, entries.name
    return atomically(store.redis, write, *watched)


def leave(store: Store, caller: Caller, name: str, kind: str, bot_name: str) -> Entry:
    """Leaving a tournament is on the record, and so is taking out another team's bot."""
    caller.as_member()
    bot = find_bot(store, bot_name)
    member = caller.as_owner(bot)
    entries = store.competitions.entries(find_competition(store, name, kind).name)

    def write(batch: Redis) -> Entry:
        competition = check_live(find_competition(store, name))
        entry = entries.get(bot.name)
        before = Before(entries=[entry or Entry(competition=competition.name, bot=bot.name)])
        if entry is None and competition.everyone and competition.state == State.OPEN:
            entry = new_entry(competition, bot.name)
        if entry is None or entry.state not in PLAYING:
            raise NotFound(f"{bot.name} is not playing in {competition.name}.")
        set_state(store, entry, EntryState.WITHDRAWN, "", batch)
        is_own = caller.is_teammate_of(bot)
        if format_of(competition).fixed_entrants or not is_own:
            ruling = Ruling(action="withdraw", competition=competition.name, bots=[bot.name])
            ruling.detail = f"{bot.name} {'withdrew' if is_own else 'was withdrawn by the staff'}"
            record_ruling(store, member, ruling, batch, [bot], before)
        return entry

    return atomically(store.redis, write, store.competitions.name, entries.name)


def close(
    store: Store, caller: Caller, name: str, kind: str, reason: str, public: bool = False
) -> Competition:
    """The scheduler then lets open games finish, and drops the rest."""
    admin = caller.as_admin()

    def write(batch: Redis) -> Competition:
        competition = check_live(find_competition(store, name, kind))
        unfinished = store.matches.unfinished(competition.name)
        before = Before(competition=competition, matches=unfinished)
        competition.state = format_of(competition).stopped_state
        store.time.stamp(competition.ended_at)
        store.competitions.put(name, competition, batch)
        if competition.kind == Kind.LADDER:  # a tournament has done this as it began
            store.competitions.teams.put(name, teams_of(store, competition), batch)
        ruling = Ruling(action="cancel", competition=competition.name, reason=reason, public=public)
        ruling.detail = f"{competition.name} was {competition.state}"
        record_ruling(store, admin, ruling, batch, before=before)
        return competition

    watched = store.competitions.name, store.people.members.name, store.bots.name
    return atomically(store.redis, write, *watched)


def reopen(store: Store, tournament: Competition, batch: Redis) -> None:
    """It has more to do. The new round also makes the scheduler drop any plan that it has made."""
    tournament.round += 1
    if tournament.state == State.FINISHED:
        tournament.state = State.RUNNING
        tournament.ClearField("ended_at")
    store.competitions.put(tournament.name, tournament, batch)


def check_live(competition: Competition) -> Competition:
    if competition.state not in LIVE_STATES:
        raise ArenaError(f"{competition.name} is {competition.state} already.")
    return competition


def _playing_rivals(store: Store, ladder: Competition, bot: Bot) -> list[Bot]:
    entries = store.competitions.entries(ladder.name).all() if ladder.one_per_member else []
    return rivals(ladder, bot, store.bots.get_many(e.bot for e in entries if e.state in PLAYING))


def _check_open_for_entries(
    store: Store, competition: Competition, caller: Caller, bot: Bot
) -> None:
    check_live(competition)
    if format_of(competition).fixed_entrants:
        if deadline_for(store, competition, bot) < store.time.nanoseconds():
            raise ArenaError(
                f"The deadline of {competition.name} has passed. Only the staff can give an "
                "extension."
            )
        if not competition.everyone:
            caller.as_admin()
