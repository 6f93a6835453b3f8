"""What the scheduler does for a ladder: versions, newcomers, rounds and rating history."""

from collections.abc import Sequence
from functools import cached_property

from arena.competitions.pairing import PLACEMENT_GAMES, ladder_round, placement_opponents
from arena.service.competitions import ordinary_members
from arena.service.results import ranking
from arena.service.scene import Scene, current
from arena.store import Store
from arena.store.bots import player_id
from arena.store.matches import Signal
from arena.v1.things_pb2 import Competition, Entry, History, Match, Standing
from arena.words import EntryState

_A_DAY = 24 * 3600
_PLACEMENT_OPPONENTS = 2  # at a time, so that the next are chosen with a better rating
_PLACEMENT_MATCH_GAMES = 40
_HISTORY_SECONDS = 60
_HISTORY_POINTS = 120


class LadderTurn:
    """One look at one ladder."""

    def __init__(self, store: Store, scene: Scene, ladder: Competition) -> None:
        self._store, self._scene, self._ladder = store, scene, ladder
        self._entries = store.competitions.entries(ladder.name)

    def tend(self, round_is_due: bool) -> list[Match]:
        """Returns the matches that are to be played, newcomers' first."""
        entries = [self._follow_version(entry) for entry in self._entries.all()]
        present = {
            entry.bot: entry
            for entry in entries
            if entry.state == EntryState.ACTIVE
            and entry.version
            and not self._scene.absence(current(self._scene.bots[entry.bot]))
        }
        queue = self._without_stale_matches(present)
        being_placed = {match.players[0].name for match in queue if match.placement}
        for entry in present.values():
            if entry.placing and entry.bot not in being_placed:
                queue += self._place(entry, present)
        if round_is_due and self._round_is_spent(queue, present):
            queue = self._next_round(queue, present)
        if entries and self._store.live.mark(f"history:{self._ladder.name}", _HISTORY_SECONDS):
            self._extend_history()
        return sorted(queue, key=lambda match: not match.placement)

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        return {row.bot: row for row in ranking(self._store, self._ladder, 2).standings}

    @cached_property
    def _members(self) -> set[str]:
        return ordinary_members(self._store)

    def _rated(self, first: str, second: str) -> bool:
        owner = self._scene.bots[first].owner
        return owner != self._scene.bots[second].owner or owner not in self._members

    def _follow_version(self, entry: Entry) -> Entry:
        bot, ladder = self._scene.bots.get(entry.bot), self._ladder.name
        playing = (EntryState.ACTIVE, EntryState.BENCHED)
        if bot is None or bot.version == entry.version or entry.state not in playing:
            return entry
        turn = f"placed:{ladder}:{bot.owner.encode().hex()}"
        goes_first = bot.owner not in self._members or self._store.live.mark(turn, _A_DAY)

        def follow(latest: Entry) -> None:
            latest.version, latest.placing = bot.version, goes_first
            if latest.state == EntryState.BENCHED:
                latest.state, latest.note = EntryState.ACTIVE, ""

        entry = self._entries.change(entry.bot, follow)
        self._store.live.clear_strikes(ladder, bot.name)
        self._store.competitions.forget_results(ladder)
        return entry

    def _without_stale_matches(self, present: dict[str, Entry]) -> list[Match]:
        """No match waits for a bot that has gone offline, left or changed."""
        kept = []
        for match in self._store.matches.unfinished(self._ladder.name):
            if all(
                p.name in present and present[p.name].version == p.version for p in match.players
            ):
                kept.append(match)
            elif not self._store.matches.drop(match):
                self._store.matches.signal(match, Signal.DRAIN)
        return kept

    def _place(self, entry: Entry, present: dict[str, Entry]) -> list[Match]:
        _, tallies = self._store.tallies.read(self._ladder.name, [entry.bot])
        own = player_id(entry.bot, entry.version)
        played = sum(tally.games for (player, _), tally in tallies.items() if player == own)
        if played >= PLACEMENT_GAMES:
            self._entries.change(entry.bot, lambda latest: latest.ClearField("placing"))
            return []
        others = [bot for bot in present if bot != entry.bot and self._rated(bot, entry.bot)]
        others = [bot for bot in others if not self._scene.is_busy(bot)] or others
        if not others:
            return []
        row = self._standings.get(entry.bot)
        opponents = placement_opponents(
            row.rating if row and row.games else None,
            {bot: self._rating(bot) for bot in others},
            _PLACEMENT_OPPONENTS,
        )
        pairs = [(entry.bot, opponent) for opponent in opponents]
        return self._queue(pairs, _PLACEMENT_MATCH_GAMES, placement=True)

    def _round_is_spent(self, queue: list[Match], present: dict[str, Entry]) -> bool:
        """Bots stand idle, and what is left of the round waits for others, who may be slow."""
        scene = self._scene
        idle = sum(not scene.is_busy(bot) for bot in present)
        startable = (m.id not in scene.running and not scene.obstacle(m) for m in queue)
        waiting = not any(startable)
        return idle > 1 and waiting and self._store.live.mark(f"round:{self._ladder.name}", 1)

    def _next_round(self, queue: list[Match], present: dict[str, Entry]) -> list[Match]:
        by_rating = sorted(present, key=lambda bot: (-self._rating(bot), bot))
        pairs = [pair for pair in ladder_round(by_rating, self._ladder.round) if self._rated(*pair)]
        wanted = set(map(frozenset, pairs))
        kept = [
            match
            for match in queue
            if match.placement or _bots_of(match) in wanted or not self._store.matches.drop(match)
        ]
        carried_over = set(map(_bots_of, kept))
        pairs = [pair for pair in pairs if frozenset(pair) not in carried_over]
        if pairs:
            self._store.competitions.change(self._ladder.name, _count_round)
        return kept + self._queue(pairs, self._ladder.games)

    def _queue(
        self, pairs: Sequence[tuple[str, str]], games: int, placement: bool = False
    ) -> list[Match]:
        bots = self._scene.bots
        players = [(current(bots[first]), current(bots[second])) for first, second in pairs]
        matches = self._store.matches.numbered(self._ladder.name, players, games)
        for match in matches:
            match.placement = placement
        with self._store.redis.pipeline() as batch:
            self._store.matches.add(matches, batch)
            batch.execute()
        return matches

    def _rating(self, bot: str) -> float:
        return self._standings[bot].rating if bot in self._standings else 0.0

    def _extend_history(self) -> None:
        table = self._store.competitions.history(self._ladder.name)
        histories = table.items()
        if not any(row.games for row in self._standings.values()):
            self._store.live.mark(f"history:{self._ladder.name}", 2, again=True)
        for bot, row in self._standings.items():
            history = histories.get(bot.casefold(), History())
            last = [(point.version, point.games) for point in history.points[-1:]]
            if row.games and last != [(row.version, row.games)]:
                history.points.add(
                    version=row.version,
                    games=row.games,
                    rating=row.rating,
                    low=row.low,
                    high=row.high,
                ).at.GetCurrentTime()
                if len(history.points) > _HISTORY_POINTS:
                    _thin(history)
                table.put(bot, history)


def _thin(history: History) -> None:
    """Drop the point that leaves the smallest gap, so that the rest span the whole time evenly."""
    times = [point.at.seconds for point in history.points]
    del history.points[min(range(1, len(times) - 1), key=lambda i: times[i + 1] - times[i - 1])]


def _bots_of(match: Match) -> frozenset[str]:
    return frozenset(player.name for player in match.players)


def _count_round(ladder: Competition) -> None:
    ladder.round += 1
