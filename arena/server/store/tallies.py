"""The counts that standings are worked out from, and how they are corrected.

Games against the pass mark's bot are counted apart, because a borderline bot plays more of them,
and that must not tilt the ranking.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from operator import add, sub
from typing import NamedTuple

from arena.competitions.tally import Tally
from arena.server.store import keys, outcomes
from arena.server.store.bots import player_id
from arena.server.store.connection import Redis
from arena.server.store.games import Games, Query
from arena.server.store.leases import Lease
from arena.server.store.transactions import transaction, unwatched
from arena.v1.things_pb2 import Match, MatchGames
from referee.v1.game_pb2 import ENDING_WALKOVER

_FROZEN_SECONDS = 10


class Totals(NamedTuple):
    """`revision` grows with every change to the competition's results."""

    games: int
    hands: int
    archived: int
    revision: int


class _Count:
    """Games added up as the store adds them."""

    def __init__(self) -> None:
        self.games = self.hands = 0
        self.tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)  # by bot and field

    def add(self, entry: MatchGames) -> None:
        self.games += len(entry.games)
        self.hands += sum(len(game.hands) for game in entry.games)
        for player, tally in enumerate(outcomes.tally_games(entry.games)):
            bot = entry.match.players[player].name
            self.tallies[bot, outcomes.tally_field(entry.match, player)] += tally


class _Recount(_Count):
    """A competition's stored games. Each `catch_up` adds only those that it has not yet met."""

    def __init__(self, games: Games, competition: str) -> None:
        super().__init__()
        self.voided = games.voided()
        self._segments: dict[str, int] = {}  # with the games in each
        self.archived = 0
        self._games, self._competition = games, competition
        self._met: dict[int, bytearray] = {}  # by match, a flag for each game

    def catch_up(self) -> None:
        segments, ids = self._games.whereabouts([self._competition])
        for segment in segments:
            if segment.file not in self._segments:
                for entry in self._games.archive.read(segment):
                    self._add_new(entry)
                self._segments[segment.file] = segment.games
        sizes = self._games.sizes(ids)
        self.archived = sum(self._segments.values()) + sum(s.played - s.in_redis for s in sizes)
        for match_id, size in zip(ids, sizes, strict=True):
            if size.played != sum(self._met.get(match_id, ())):
                for entry in self._games.stream_match(Query(), match_id, self.voided):
                    self._add_new(entry)

    def _add_new(self, entry: MatchGames) -> None:
        met = self._met.setdefault(entry.match.id, bytearray(entry.match.games))
        new = [game for game in entry.games if not met[game.number]]
        for game in new:
            met[game.number] = True
        if entry.match.id not in self.voided:
            self.add(MatchGames(match=entry.match, games=new))


class Tallies:
    def __init__(self, redis: Redis, games: Games) -> None:
        self._redis = redis
        self._games = games

    def totals(self, competition: str) -> Totals:
        return _totals(self._redis.hmget(keys.totals(competition), Totals._fields))

    def read(
        self, competition: str, bots: Sequence[str]
    ) -> tuple[Totals, dict[tuple[str, str], Tally]]:
        """These bots' records at one instant, by (player, opponent), each as name@version.

        Pass games are left out.
        """
        with self._redis.pipeline() as read:
            read.hmget(keys.totals(competition), Totals._fields)
            for bot in bots:
                read.hgetall(keys.tallies(competition, bot))
            totals, *rows = read.execute()
        return _totals(totals), _by_players(bots, rows)

    def of_bot(self, competition: str, bot: str) -> dict[tuple[str, str], Tally]:
        """As `read`, but without the totals, which every game changes."""
        return _by_players([bot], [self._redis.hgetall(keys.tallies(competition, bot))])

    def pass_records(
        self, competition: str, pairs: Sequence[tuple[tuple[str, int], tuple[str, int]]]
    ) -> dict[tuple[str, str], Tally]:
        """By the two bots' names, the first player's record in its pass games with the second."""
        with self._redis.pipeline(transaction=False) as read:
            for (bot, version), other in pairs:
                field = f"{version} {player_id(*other)}{outcomes.PASS_GAMES}"
                read.hget(keys.tallies(competition, bot), field)
            found = zip(pairs, read.execute(), strict=True)
        return {(a, b): outcomes.read_tally(stored or b"") for ((a, _), (b, _)), stored in found}

    def games_of(self, competition: str, players: Sequence[tuple[str, int]]) -> dict[str, int]:
        """How many games each of these bots has played at that version."""
        with self._redis.pipeline(transaction=False) as read:
            for bot, _ in players:
                read.hgetall(keys.tallies(competition, bot))
            rows = read.execute()
        return {
            bot: sum(
                outcomes.read_tally(counts).games
                for field, counts in row.items()
                if field.startswith(b"%d " % version)
            )
            for (bot, version), row in zip(players, rows, strict=True)
        }

    def void(self, matches: Sequence[Match]) -> int:
        """Take back the games of these matches of one competition, and say how many."""
        games = self._count_matches(matches, sub)
        for match in matches:
            self._mark_void(match, games[match.id])
        return games.total()

    def unvoid(self, matches: Sequence[Match]) -> None:
        """Count the games of these voided matches of one competition again."""
        self._count_matches(matches, add)
        self._redis.hdel(keys.VOIDED, *(match.id for match in matches))

    def take_back_walkovers(
        self, competition: str, bot: str, opponents: Collection[str]
    ) -> list[Match]:
        """The games that it lost to these by walkover become unplayed. Returns their matches.

        None of them may be running.
        """
        ids = self._games.matches_of(bot, competition) - self._games.voided()
        count, matches = _Count(), []
        for found in self._games.outcomes(sorted(ids)):
            match, games = found.match, keys.games(found.match.id)
            player = [each.name for each in match.players].index(bot)
            if match.players[1 - player].name not in opponents:
                continue
            lost = self._games.of_match(
                match, found.numbers(outcomes.letters_meaning("loss", player))
            )
            if not (walkovers := [game for game in lost if game.ending == ENDING_WALKOVER]):
                continue
            count.add(MatchGames(match=match, games=walkovers))
            matches.append(match)
            numbers, letters = [game.number for game in walkovers], list(found.letters)
            for number in numbers:
                letters[number] = outcomes.UNPLAYED
            # The letters say which games there are, so a copy in the archive is never read again.
            self._redis.hset(keys.match(match.id), "outcomes", "".join(letters))
            archived = self._redis.hmget(games, numbers).count(None)
            self._redis.hincrby(keys.totals(competition), "archived", -archived)
            self._redis.hdel(games, *numbers)
            if set(letters) == {outcomes.UNPLAYED}:
                self._redis.hdel(keys.match(match.id), "outcomes", "ended_at")
                outcomes.unlist(self._redis, match)
        self._change(competition, count, sub)
        return matches

    def void_all(
        self, competition: str, bots: Sequence[str], spared: Collection[tuple[str, int]] = ()
    ) -> int:
        """Void every match of these bots, and say how many games those were to have.

        Of the `spared` versions, only the pass games go. None of the matches may be running.
        """
        # The queue comes first, because a match leaves it only once it is in the indexes.
        queue = map(Match.FromString, self._redis.zrange(keys.queue(competition), 0, -1))
        ids = {match.id for match in queue if any(p.name in bots for p in match.players)}
        ids.update(*(self._games.matches_of(bot, competition) for bot in bots))
        scheduled = 0
        for found in self._games.outcomes(ids - self._games.voided()):
            own = [(p.name, p.version) for p in found.match.players if p.name in bots]
            if not found.match.pass_games and all(player in spared for player in own):
                continue
            scheduled += found.match.games
            self._mark_void(found.match, found.games())
            self._redis.hincrby(keys.totals(competition), "games", -found.games())
            self._redis.hincrby(
                keys.totals(competition), "hands", -self._games.hands(found.match.id)
            )
            for place, player in enumerate(found.match.players):
                field = outcomes.tally_field(found.match, place)
                self._redis.hdel(keys.tallies(competition, player.name), field)
        return scheduled

    @contextmanager
    def frozen(self, *competitions: str) -> Iterator[None]:
        """Workers hold their games meanwhile, so play cannot keep a transaction from committing."""
        with ExitStack() as stack:
            for name in competitions:
                stack.enter_context(Lease(self._redis, keys.frozen(name), _FROZEN_SECONDS).held())
            yield

    def rebuild(self, competition: str, bots: Sequence[str]) -> tuple[int, bool]:
        """Count the stored games again. Returns how many there are, and whether anything changed.

        Play goes on during the long pass. Workers hold their games during a short second one.
        """
        count = _Recount(self._games, competition)
        count.catch_up()
        with self.frozen(competition):
            changed = self._replace(competition, bots, count)
        return self.rebuild(competition, bots) if changed is None else (count.games, changed)

    def _count_matches(
        self, matches: Sequence[Match], apply: Callable[[int, int], int]
    ) -> Counter[int]:
        count, games = _Count(), Counter[int]()
        for entry in self._games.whole_matches([match.id for match in matches]):
            count.add(entry)
            games[entry.match.id] = len(entry.games)
        if matches:
            self._change(matches[0].competition, count, apply)
        return games

    def _change(self, competition: str, count: _Count, apply: Callable[[int, int], int]) -> None:
        for (bot, field), change in count.tallies.items():
            key = keys.tallies(competition, bot)
            before = outcomes.read_tally(self._redis.hget(key, field) or b"")
            after = Tally(*map(apply, astuple(before), astuple(change)))
            self._redis.hset(key, field, outcomes.write_tally(after))
        self._redis.hincrby(keys.totals(competition), "games", apply(0, count.games))
        self._redis.hincrby(keys.totals(competition), "hands", apply(0, count.hands))

    @transaction
    def _replace(self, competition: str, bots: Sequence[str], count: _Recount) -> bool | None:
        """Whether anything changed, or None if the count must begin again.

        What is there is compared as text, since it may no longer be numbers at all.
        """
        had = self._redis.hmget(keys.totals(competition), "games", "hands", "archived")
        if self._games.voided() != count.voided:
            return None
        with unwatched():  # whatever changes a game changes the totals, which are watched
            count.catch_up()
        nothing = outcomes.write_tally(Tally()).encode()
        rows: dict[str, dict[bytes, bytes]] = {bot: {} for bot in bots}
        for (bot, field), tally in count.tallies.items():
            rows.setdefault(bot, {})[field.encode()] = outcomes.write_tally(tally).encode()
        totals = {"games": count.games, "hands": count.hands, "archived": count.archived}
        changed = [stored or b"0" for stored in had] != [b"%d" % n for n in totals.values()]
        self._redis.hset(keys.totals(competition), mapping=totals)
        for bot, row in rows.items():
            key = keys.tallies(competition, bot)
            stored = self._redis.hgetall(key)
            if {field: counts for field, counts in stored.items() if counts != nothing} != row:
                changed = True
                self._redis.delete(key)
                if row:
                    self._redis.hset(key, mapping=row)
        return changed

    def _mark_void(self, match: Match, games: int) -> None:
        self._redis.hset(keys.VOIDED, match.id, games)
        self._redis.zrem(keys.queue(match.competition), match.SerializeToString())
        self._redis.hdel(keys.FAILURES, match.id)


def _by_players(
    bots: Sequence[str], rows: Sequence[dict[bytes, bytes]]
) -> dict[tuple[str, str], Tally]:
    return {
        (player_id(bot, int(version)), opponent): outcomes.read_tally(counts)
        for bot, row in zip(bots, rows, strict=True)
        for field, counts in row.items()
        if not field.decode().endswith(outcomes.PASS_GAMES)
        for version, opponent in [field.decode().split()]
    }


def _totals(stored: list[bytes | None]) -> Totals:
    return Totals(*(int(count or 0) for count in stored))
