"""How long a tournament will take, how much it will store, and how precise it will be."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import median_low

from arena.competitions.elo import precision
from arena.competitions.schemes import references
from arena.competitions.thinking import seconds_a_hand
from arena.enums import BotKind, EntryState, Kind, State
from arena.seating.yardstick import yardstick_seconds
from arena.server.entries.snapshots import read_now, read_snapshot
from arena.server.results.visibility import Sight, Visibility
from arena.server.scheduling.durations import Duration, Speed, duration
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.penalties import GAMES_FOR_EACH_TIMEOUT
from arena.server.scheduling.snapshot import CompetitionInfo, MatchInfo, PlayerInfo, Snapshot
from arena.server.store import Store
from arena.server.store.bots import player_id
from arena.server.store.games import Query
from arena.v1.arena_pb2 import Estimate
from arena.v1.storage_pb2 import Observation
from arena.v1.things_pb2 import Competition, Forecast, Player, TimeShare
from referee.limits import MOST_TABLES

# For `simple` under `standard`; docs/performance.md has the measurements.
_HANDS_A_GAME = 10
_SECONDS_A_HAND = 0.0003
_BYTES_A_HAND = 110
_YARDSTICK_SECONDS = 0.0013
# An upload's recorded time for a hand includes this much for messages, which its cost has already.
# A trial has few games open, so fewer moves share each message.
_MESSAGES_IN_A_MATCH, _MESSAGES_IN_A_TRIAL = 0.0015, 0.004
_WARMING_UP = {"java": 0.011}  # and this much for compiling the bot, which is soon done
_RECENT_GAMES = 8
_FRESH_SECONDS = 15  # for which a forecast goes by the speeds that it has read
_MOST_NAMED = 5
_SHARE_WORTH_NAMING = 0.1


def estimate(
    store: Store, snapshot: Snapshot, tournament: Competition, matches: Sequence[MatchInfo]
) -> Estimate:
    players = {player for match in matches for player in match.players}
    speeds = {player: _measured_speed(store, player) for player in players}
    games_of: Counter[str] = Counter()
    for match in matches:
        if not match.pass_games:  # they are not rated
            games_of.update(dict.fromkeys(match.bots, match.games))
    games = sum(match.games for match in matches)
    return Estimate(
        bots=len(players),
        matches=len(matches),
        games=min(games, (1 << 32) - 1),
        seconds=round(_duration(store, tournament, matches, speeds, snapshot, True).seconds, 1),
        megabytes=round(games * _hands_a_game(tournament) * _BYTES_A_HAND / 1e6, 2),
        precision=round(precision(min(games_of.values())), 1) if games_of else 0,
        guessed=sorted(player.name for player, speed in speeds.items() if speed is None),
    )


def forecast(store: Store, visibility: Visibility, tournament: Competition) -> Forecast | None:
    """The estimate for the games that it has left, if there are any and the caller may know."""
    is_running = (tournament.kind, tournament.state) == (Kind.TOURNAMENT, State.RUNNING)
    if not is_running or visibility.sight(tournament) is Sight.NOTHING:
        return None
    now = read_now(store)
    snapshot = read_snapshot(store, [tournament], now)
    [info] = snapshot.competitions
    if not (matches := _matches_left(store, tournament, info)):
        return None
    players, period = {p for m in matches for p in m.players}, time.monotonic() // _FRESH_SECONDS
    hang = tournament.clock.bank / _hands_a_game(tournament)
    speeds = {player: _speed_in(store, tournament.name, player, hang, period) for player in players}
    starting = not store.tallies.totals(tournament.name).games
    seconds, shares = _duration(store, tournament, matches, speeds, snapshot, starting)
    found = Forecast(competition=tournament.name, seconds=round(seconds, 1))
    found.ends_at.FromSeconds(round(now.wall / 1e9 + seconds))
    found.may_grow = bool(references(tournament.scheme))
    if visibility.shows_hold_ups(tournament):
        found.may_grow |= bool(info.extensions)
        found.slowest.extend(_slowest(shares))
    return found


def _matches_left(store: Store, tournament: Competition, info: CompetitionInfo) -> list[MatchInfo]:
    """With the games that each has left. Walkovers take no time."""
    played = {m.match.id: m.games() for m in store.games.outcomes(store.matches.begun(info.queue))}
    matches = [
        m._replace(games=m.games - played[m.id]) if m.id in played else m for m in info.queue
    ]
    if matches and (likely := format_of(tournament).likely_matches):
        every = likely(info._replace(drawn=()), list(info.entries.values()))
        reached = max(match.round for match in matches)
        matches += [match for match in every if match.round > reached]
    active = {bot for bot, entry in info.entries.items() if entry.state == EntryState.ACTIVE}
    return [match for match in matches if match.games and active.issuperset(match.bots)]


def _slowest(shares: Mapping[str, float]) -> list[TimeShare]:
    usual = median_low(shares.values())
    ranked = sorted(shares, key=lambda bot: (-shares[bot], bot))[:_MOST_NAMED]
    least = max(_SHARE_WORTH_NAMING, 2 * usual)
    return [TimeShare(bot=b, share=round(shares[b], 3)) for b in ranked if shares[b] >= least]


def _duration(
    store: Store,
    tournament: Competition,
    matches: Sequence[MatchInfo],
    speeds: Mapping[PlayerInfo, float | None],
    snapshot: Snapshot,
    starting: bool,
) -> Duration:
    trials, known = store.observations.found([player_id(*player) for player in speeds]), {}
    for player, speed in speeds.items():
        trial = trials.get(player_id(*player), Observation())
        thinking = max(speed or 0, _SECONDS_A_HAND)
        known[player] = Speed(thinking, trial.tables or MOST_TABLES, bool(trial.plain_runtime))
    return duration(matches, _hands_a_game(tournament), known, snapshot, _slowness(), starting)


def _hands_a_game(tournament: Competition) -> float:
    rules = tournament.rules
    hands = _HANDS_A_GAME * rules.target / 100 * (1 + 0.3 * (rules.sheets - 1))
    return min(max(hands, 1), rules.max_hands)


def _slowness() -> float:
    """How many times longer Python takes here than where the arena's costs were measured."""
    return yardstick_seconds() / _YARDSTICK_SECONDS


@lru_cache(maxsize=4096)
def _speed_in(store: Store, name: str, player: PlayerInfo, hang: float, period: float) -> float:
    """With the `hang` that each timeout adds, which no record has. It is kept for a `period`."""
    showings = store.showings(name, player).around()
    timeouts = sum(len(each.timeouts) for each in showings)
    rate = timeouts / max(sum(each.games for each in showings), 1)
    return (_measured_speed(store, player) or 0) + hang * min(rate, 1 / GAMES_FOR_EACH_TIMEOUT)


def _measured_speed(store: Store, player: PlayerInfo) -> float | None:
    """The seconds that this version thinks in a hand: in its latest games, or else in its trial."""
    own = Player(name=player.name, version=player.version)
    recent = seconds_a_hand(
        (game, found.match.players[:].index(own))
        for found in store.match_lists.games(Query(bot=player.name), None, _RECENT_GAMES).found
        if own in found.match.players
        for game in found.games
    )
    if recent is None and (trial := store.observations.get(player_id(*player))):
        beside = _MESSAGES_IN_A_TRIAL + _WARMING_UP.get(trial.plain_runtime, 0)
        return trial.seconds_a_hand - beside * _slowness()
    if recent and (bot := store.bots.get(player.name)) and bot.kind == BotKind.UPLOAD:
        return recent - _MESSAGES_IN_A_MATCH * _slowness()
    return recent
