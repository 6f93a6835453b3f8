"""An admin's corrections. Those that change a result go on the record."""

from collections.abc import Sequence

from arena.competitions.tournament_teams import name_of_bots_team, team_in
from arena.enums import EVERYWHERE, LIVE_STATES, EntryState, RulingAction, State
from arena.errors import ArenaError, NotFound
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.directory import Directory
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.ruling_record import record_ruling, required_reason
from arena.server.bots.versions import take_out_of_play
from arena.server.entries.upkeep import set_state
from arena.server.results.ranking import ranking
from arena.server.results.visibility import Visibility
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Rebuilt
from arena.v1.storage_pb2 import Before, TournamentTeams
from arena.v1.things_pb2 import Bot, Competition, Entry, Member, Results, Ruling


@answers("Admin.Disqualify", name="bot", competition="competition.name")
@transaction
def disqualify(
    store: Store,
    caller: Caller,
    name: str,
    competition: str,
    reason: str,
    public: bool = False,
    team: bool = False,
) -> Ruling:
    """Its games then count for no one. With no competition named, it is banned from all to come.

    With `team`, so are the team's other bots, and its members can enter no new ones.
    """
    admin = caller.as_admin()
    required_reason(reason)
    named, people = find_bot(store, name), Directory(store)
    if team and not named.owner_key:
        raise ArenaError(f"{named.name} is a house bot, so it has no team.")
    only = find_competition(store, competition).name if competition else ""
    called, members, bots = _team_of(store, people, named, only) if team else ("", [], [named])
    ruling = Ruling(action=RulingAction.DISQUALIFY, competition=only, reason=reason, public=public)
    ruling.bots.extend(sorted(bot.name for bot in bots))
    whole_team = f", and its team, {called}, was barred" if team else ""
    ruling.detail = f"{named.name} was disqualified{whole_team}"
    before = Before()
    for place in sorted(store.competitions.all(), key=lambda place: place.name):
        _strike(store, place, bots, ruling, before)
    if only and not before.entries:
        raise NotFound(f"{named.name} is not in {only}.")
    for member in members:
        if (only or EVERYWHERE) not in member.barred_from:
            before.not_barred.append(member.key)
            member.barred_from.append(only or EVERYWHERE)
            store.people.members.put(member.key, member)
    for bot in bots:
        if bot.owner_key in before.not_barred:
            bot.barred_from.append(only or EVERYWHERE)
        if not only and not bot.disqualified:
            before.not_banned.append(bot.name)
            bot.disqualified = True
        store.bots.put(bot.name, bot)
    struck = any(entry.state != EntryState.DISQUALIFIED for entry in before.entries)
    if not (struck or before.not_banned or before.not_barred):
        raise ArenaError(f"{named.name} has been disqualified already.")
    for banned in () if competition else ruling.bots:
        take_out_of_play(store, banned)
    return record_ruling(store, admin, ruling, bots, before)


@answers("Review.ListRulings")
def list_rulings(store: Store, caller: Caller, name: str = "", kind: str = "") -> list[Ruling]:
    """For anyone. With no `name`, those on every competition and those on none."""
    return Visibility(store, caller).rulings(name and find_competition(store, name, kind).name)


@answers("Admin.Rebuild")
def rebuild(store: Store, caller: Caller, name: str) -> Rebuilt:
    caller.as_admin()
    competition = find_competition(store, name)
    bots = [entry.bot for entry in store.competitions.entries(competition.name).all()]
    shown = store.competitions.saved_results(competition.name)
    is_current = shown and shown.revision == store.tallies.totals(competition.name).revision
    games, changed = store.tallies.rebuild(competition.name, bots)
    store.competitions.forget_results(competition.name)
    # The counts can be right although the standings that were saved from them are not.
    if shown and is_current and not changed:
        fresh = ranking(store, competition)
        changed = fresh.games == shown.results.games and _places(fresh) != _places(shown.results)
    return Rebuilt(games=games, changed=changed)


@answers("Admin.Retry")
def retry_parked(store: Store, caller: Caller) -> int:
    caller.as_admin()
    parked = sum(failures.parked for failures in store.matches.failures().values())
    store.matches.forgive_failures()
    return parked


def _team_of(
    store: Store, people: Directory, bot: Bot, competition: str
) -> tuple[str, list[Member], list[Bot]]:
    """Its name, members and bots, as they were in the competition if that has fixed its teams."""
    teams = store.competitions.teams.get(competition) or TournamentTeams()
    team = team_in(teams, bot) or bot.owner_key
    return (
        name_of_bots_team(teams, bot, {member.key: member for member in people.members}),
        [member for member in people.members if team_in(teams, member) == team],
        [other for other in people.bots if (team_in(teams, other) or other.owner_key) == team],
    )


def _places(results: Results) -> list[tuple[int, str, int, int]]:
    return [(row.rank, row.bot, row.games, row.rated_games) for row in results.standings]


def _strike(
    store: Store,
    place: Competition,
    bots: Sequence[Bot],
    ruling: Ruling,
    before: Before,
) -> None:
    """Strike these bots from one competition if the ruling reaches it, and note whether it did."""
    table = store.competitions.entries(place.name)
    # Before the deadline a bot may have no entry, and be about to get one.
    awaited = place.state == State.OPEN and (place.everyone or place.name == ruling.competition)
    entries = [table.get(bot.name) or Entry(competition=place.name, bot=bot.name) for bot in bots]
    entries = [entry for entry in entries if entry.state or awaited]
    standing = [entry for entry in entries if entry.state != EntryState.DISQUALIFIED]
    if not entries:
        return
    why = "" if standing else "It was disqualified there already."
    if ruling.competition not in ("", place.name):
        why = why or f"The ruling is for {ruling.competition} only."
    elif not ruling.competition and place.state not in LIVE_STATES:
        why = why or (
            f"It is {place.state}, so its results stand. To change them, disqualify the bot again "
            f"with --competition {place.name}."
        )
    else:
        before.entries.extend(entries)
    if why:
        ruling.unchanged.add(competition=place.name, why=why)
        return
    ruling.changed.append(place.name)
    for entry in standing:
        set_state(store, entry, EntryState.DISQUALIFIED, "")
    for match in store.matches.unfinished(place.name):
        if any(player.name in ruling.bots for player in match.players):
            before.matches.append(match)
