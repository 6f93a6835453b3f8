"""Reading the store into the plain values that the planners take."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from operator import attrgetter

from arena.competitions.ownership import student_team_key, team_key
from arena.competitions.tournament_teams import extensions, freeze, team_of_bot
from arena.enums import LIVE_STATES, BotKind, EntryState, Kind, State, VersionState
from arena.errors import ArenaError, Unavailable
from arena.server.entries.frozen_teams import stored_teams
from arena.server.entries.games_at_once import games_at_once
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.scheduling.deadline import can_begin
from arena.server.scheduling.extensions import ready_teams
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.ladder import newcomers
from arena.server.scheduling.match_length import longest_match
from arena.server.scheduling.pass_games import references_of
from arena.server.scheduling.snapshot import (
    BotInfo,
    CompetitionInfo,
    EntryInfo,
    LateInfo,
    Memory,
    Now,
    Outage,
    PartInfo,
    PlayerInfo,
    Snapshot,
    TrialInfo,
    nanoseconds,
)
from arena.server.store import Store, keys
from arena.server.store.bots import bot_of, times_chosen, version_of
from arena.server.store.connection import explained
from arena.server.store.matches import match_info
from arena.v1.storage_pb2 import LateWork, TournamentTeams
from arena.v1.things_pb2 import Bot, Competition, Entry, Player, Version

_ENTRY_FIELDS = attrgetter(*EntryInfo._fields)
_STUCK_AFTER = 2  # tries at a trial


def read_now(store: Store) -> Now:
    return Now(store.time.nanoseconds(), store.live.clock())


def read_snapshot(store: Store, competitions: Sequence[Competition], now: Now) -> Snapshot:
    """With only these competitions in it.

    The reads are not one transaction, so their order matters. A bot is read after whatever names
    it, and the outcome of a trial or a match is read after seeing whether that is still going on.
    """
    stored_until = store.bots.arrivals.stored_until()
    up_until, _ = store.bots.arrivals.uptime.read()
    trials, failures = _read_trials(store), store.matches.failures()
    running = {match.id: match_info(match) for match in store.matches.running()}
    online = store.live.online()
    bots = store.bots.all()
    snapshot = Snapshot(
        competitions=(),
        bots={bot.name: bot_info(bot) for bot in bots},
        student_teams=frozenset(map(student_team_key, bots)) - {""},
        online=online,
        cut_off={bot: mark for bot, mark in store.live.cut_off().items() if bot in online},
        lobby_open_for=store.live.lobby_open_for(),
        parts=tuple(
            PartInfo(p.kind, p.id, p.slots, p.cpus, p.sandbox_problem, sandboxes, p.invited)
            for p, sandboxes in ((live.part, live.sandboxes) for live in store.live.parts())
        ),
        running=running,
        failures=failures,
        trials=trials,
        stored_until=stored_until,
        up_until=up_until,
        cpus={},
        choices={},
        memory=Memory(),
    )
    read = tuple(_read_or_set_aside(store, c, bots, snapshot, now) for c in competitions)
    snapshot = replace(snapshot, competitions=read, cpus=_read_cpus(store, read, snapshot))
    beginning = any(can_begin(c, snapshot, now) or ready_teams(c, snapshot, now) for c in read)
    return with_choices(store, snapshot) if beginning else snapshot


def with_choices(store: Store, snapshot: Snapshot) -> Snapshot:
    choices = {
        bot: tuple(
            (at, 0 if version.retired else version.number)
            for version in versions
            if version.state == VersionState.READY
            for at in times_chosen(version)
        )
        for bot, versions in store.bots.versions_of(list(snapshot.bots)).items()
    }
    return replace(snapshot, choices=choices)


def awaited_outage(store: Store, tournament: Competition) -> Outage | None:
    """The one that spanned its deadline, until an admin has moved that or let it begin."""
    if tournament.state != State.OPEN:
        return None
    deadline, (_, outages) = nanoseconds(tournament.deadline), store.bots.arrivals.uptime.read()
    found = next((each for each in outages if each.since < deadline <= each.until), None)
    if found and stored_teams(store, tournament).begins_despite_outage == tournament.deadline:
        return None
    return found


def bot_info(bot: Bot) -> BotInfo:
    return BotInfo(
        bot.name,
        team_key(bot),
        bot.kind,
        bot.version,
        bot.disqualified,
        nanoseconds(bot.created_at),
        bot.retired,
        tuple(bot.barred_from[:]),
        only_drafts=bot.only_drafts,
        connected_at=nanoseconds(bot.connected_at),
        retired_at=nanoseconds(bot.retired_at),
    )


def entry_info(entry: Entry) -> EntryInfo:
    return EntryInfo(*_ENTRY_FIELDS(entry))


def competition_info(competition: Competition, entries: Sequence[Entry] = ()) -> CompetitionInfo:
    return CompetitionInfo(competition, {entry.bot: entry_info(entry) for entry in entries})


def _read_or_set_aside(
    store: Store, stored: Competition, bots: Sequence[Bot], snapshot: Snapshot, now: Now
) -> CompetitionInfo:
    """Whatever is wrong with one competition must not keep the others from being read."""
    try:
        if stored.state == State.DAMAGED:
            raise ArenaError(stored.note)
        with explained():
            found = _read_competition(store, stored, bots, snapshot, now)
            _check_bots_exist(store, found, snapshot)
        return found
    except Unavailable:
        raise
    except ArenaError as error:
        damage = str(error)
    except Exception as error:
        damage = f"Reading it failed with {type(error).__name__}."
    bare = Competition(name=stored.name, kind=stored.kind, format=stored.format, state=stored.state)
    return CompetitionInfo(bare, damage=damage)


def _check_bots_exist(store: Store, found: CompetitionInfo, snapshot: Snapshot) -> None:
    if found.state in LIVE_STATES:
        named = {*found.entries, *found.opponents}
        for name in sorted(named - snapshot.bots.keys()):
            if store.bots.get(name) is None:  # or else it is newer than the snapshot
                raise ArenaError(f"It names a bot, {name}, that the arena does not have.")


def with_teams(
    found: CompetitionInfo, teams: TournamentTeams, bots: Sequence[Bot]
) -> CompetitionInfo:
    """Adds the teams' choices, extensions and late work."""
    found = found._replace(
        joined=tuple(teams.joined),
        ended={team: nanoseconds(until) for team, until in teams.ended_extensions.items()},
        late={team: _late_info(work) for team, work in teams.late.items()},
    )
    if not (late := extensions(teams, found.deadline)):
        return found
    team_of = {
        bot.name: team_of_bot(teams, bot) for bot in bots if bot.name not in found.terms.against
    }
    late_bots = {bot: team for bot, team in team_of.items() if team in late}
    return found._replace(extensions=late, late_bots=late_bots)


def _late_info(work: LateWork) -> LateInfo:
    return LateInfo(
        {
            PlayerInfo(bot_of(key), version_of(key)): nanoseconds(at)
            for key, at in work.asked.items()
        },
        PlayerInfo(work.entry.name, work.entry.version) if work.HasField("entry") else None,
        nanoseconds(work.handed_in_at),
        tuple(PlayerInfo(player.name, player.version) for player in work.in_time),
    )


def _read_competition(
    store: Store, stored: Competition, bots: Sequence[Bot], snapshot: Snapshot, now: Now
) -> CompetitionInfo:
    name, queue = stored.name, store.matches.queue(stored.name)
    entries = store.competitions.entries(name).all() if stored.state in LIVE_STATES else []
    found = competition_info(stored, entries)._replace(queue=queue)
    if stored.state in LIVE_STATES and stored.kind == Kind.TOURNAMENT:
        found = _with_grading(store, stored, found, bots)
        found = found._replace(outage=awaited_outage(store, stored))
    if stored.state != State.RUNNING:
        return found
    if queue:
        players = [entry.player for entry in found.entries.values()]
        found = found._replace(games_at_once=games_at_once(store, name, stored, players))
    if format_of(stored).in_rounds and not queue:
        found = found._replace(drawn=store.competitions.draws.with_results(name))
    if stored.kind != Kind.LADDER:
        return found._replace(absences=store.live.absences(name))
    new, paced_until = newcomers(found, snapshot), store.live.paced_until(name, stored.pace)
    placed = store.live.marked([keys.placed(name, bot.team) for bot in new])
    return found._replace(
        paced_until=paced_until,
        begun=store.matches.begun(queue if stored.pace and paced_until <= now.clock else ()),
        seconds_a_game=store.live.speeds(name) if longest_match(found) > stored.games else {},
        newcomer_games=store.tallies.games_of(name, [bot.player for bot in new]),
        placed_today=frozenset(b.team for b in new if keys.placed(name, b.team) in placed),
    )


def _with_grading(
    store: Store, stored: Competition, found: CompetitionInfo, bots: Sequence[Bot]
) -> CompetitionInfo:
    """Adds a tournament's extensions and its pass records."""
    teams = stored_teams(store, stored)
    if teams.extensions and not teams.frozen:
        freeze(teams, store.people.members.all(), bots)
    found = with_teams(found, teams, bots)
    if usable := references_of(found, found.entries):
        students = [
            entry.player
            for bot in bots
            if (entry := found.entries.get(bot.name)) and entry.version and not entry.opponent_only
            if entry.state != EntryState.DISQUALIFIED and team_of_bot(teams, bot)
        ]
        pairs = [(student, reference.player) for student in students for reference in usable]
        records = store.tallies.pass_records(found.name, pairs)
        found = found._replace(pass_records=records)
    return found


def _read_trials(store: Store) -> tuple[TrialInfo, ...]:
    players = store.bots.trials.all()
    names = [key(p.name, p.version) for p in players for key in (keys.trial, keys.delayed)]
    held = store.live.marked(names)
    return tuple(
        _trial_info(store, player, version, held, tries)
        for player, tries in zip(players, store.bots.tries(players), strict=True)
        for version in store.bots.versions(player.name).get_many([player.version])
    )


def _trial_info(
    store: Store, player: Player, version: Version, held: set[str], tries: int
) -> TrialInfo:
    under_way = keys.trial(player.name, player.version) in held
    pending = version.state == VersionState.PENDING
    found = TrialInfo(
        PlayerInfo(player.name, player.version),
        min(times_chosen(version), default=version.submitted_at.ToNanoseconds()),
        under_way=under_way,
        delayed=keys.delayed(player.name, player.version) in held and not under_way,
        problem=version.error if pending else "",
        draft=version.draft,
    )
    if not pending or tries - under_way < _STUCK_AFTER:
        return found
    ready = [v for v in store.bots.versions(player.name).all() if v.state == VersionState.READY]
    chosen = max(times_chosen(version), default=0)
    later = [at for other in ready for at in times_chosen(other) if at > chosen]
    problem = found.problem or "Its worker stopped in the middle of it."
    return found._replace(stuck=True, superseded_at=min(later, default=inf), problem=problem)


def _read_cpus(
    store: Store, competitions: Sequence[CompetitionInfo], snapshot: Snapshot
) -> dict[PlayerInfo, float]:
    uploads = {bot.name: bot.player for bot in snapshot.bots.values() if bot.kind == BotKind.UPLOAD}
    players = [e.player for c in competitions for e in c.entries.values() if e.bot in uploads]
    players += [uploads[player.name] for player in players]  # a ladder may be about to follow it
    players += [old for c in competitions for work in c.late.values() for old in work.in_time]
    challenges = [match for c in competitions if c.name == CHALLENGES for match in c.queue]
    players += [p for match in (*snapshot.running.values(), *challenges) for p in match.players]
    return {p: store.bots.cpus(*p) for p in players if p.name in uploads and p.version}
