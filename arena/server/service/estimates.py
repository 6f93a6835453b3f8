"""How long a tournament will take, how much it will store, and how precise it will be."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from arena.competitions.elo import precision
from arena.competitions.thinking import seconds_a_hand
from arena.enums import BotKind
from arena.server.scheduling.snapshot import MatchInfo, PlayerInfo, Snapshot
from arena.server.store import Store
from arena.server.store.bots import player_id
from arena.server.store.games import Query
from arena.v1.arena_pb2 import Estimate
from arena.v1.things_pb2 import Competition, Player

# For `simple` under `standard`; docs/performance.md has the measurements.
_HANDS_A_GAME = 10
_SECONDS_A_HAND = 0.001
_BYTES_A_HAND = 110
_STARTUP_SECONDS = 0.5
_RECENT_GAMES = 8
_MATCHES_FOR_EACH_WORKER = 2  # more run at once, but each then runs more slowly


def estimate(
    store: Store, snapshot: Snapshot, tournament: Competition, matches: Sequence[MatchInfo]
) -> Estimate:
    rules = tournament.rules
    hands = _HANDS_A_GAME * rules.target / 100 * (1 + 0.3 * (rules.sheets - 1))
    hands = min(max(hands, 1), rules.max_hands)
    players = {player for match in matches for player in match.players}
    speeds = {player: _measured_speed(store, player) for player in players}
    # The two bots think at the same time, about different games.
    durations = [
        _STARTUP_SECONDS
        + match.games * hands * max(_SECONDS_A_HAND, *(speeds[p] or 0 for p in match.players))
        for match in matches
    ]
    games_of: Counter[str] = Counter()
    for match in matches:
        if not match.pass_games:  # they are not rated
            games_of.update(dict.fromkeys(match.bots, match.games))
    games = sum(match.games for match in matches)
    return Estimate(
        bots=len(players),
        matches=len(matches),
        games=min(games, (1 << 32) - 1),
        seconds=round(_seconds_for_all(store, snapshot, matches, durations), 1),
        megabytes=round(games * hands * _BYTES_A_HAND / 1e6, 2),
        precision=round(precision(min(games_of.values())), 1) if games_of else 0,
        guessed=sorted(player.name for player, speed in speeds.items() if speed is None),
    )


def _seconds_for_all(
    store: Store, snapshot: Snapshot, matches: Sequence[MatchInfo], durations: Sequence[float]
) -> float:
    """Whatever is scarcest sets the time: workers, their CPUs for sandboxes, or a remote bot."""
    players = {player for match in matches for player in match.players}
    kinds = {player: snapshot.bots[player.name].kind for player in players}
    cpus = {p: store.bots.cpus(*p) for p in players if kinds[p] == BotKind.UPLOAD}
    all_cpus = max(sum(worker.cpus for worker in snapshot.workers), 1)
    in_sandboxes, remote = 0.0, defaultdict[str, float](float)
    for match, seconds in zip(matches, durations, strict=True):
        in_sandboxes += seconds * min(sum(cpus.get(p, 0) for p in match.players) / all_cpus, 1)
        for player in match.players:
            remote[player.name] += seconds if kinds[player] == BotKind.REMOTE else 0
    at_once = max(_MATCHES_FOR_EACH_WORKER * len(snapshot.workers), 1)
    return max(sum(durations) / at_once, in_sandboxes, *remote.values(), *durations)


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
        return trial.seconds_a_hand
    return recent
