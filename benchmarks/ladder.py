"""Games for each CPU second on a ladder that plays flat out.

Every process counts: the arena's, the bots' and `arena connect`. The ladder is paused and idle
when a measurement begins and when it ends, so no game is counted in part.

Quick bots get longer matches, so `expert` takes part in a smaller share of the games.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis

from arena.server.store import keys
from arena.server.store.table import MessageHash
from arena.v1.arena_pb2 import CompetitionName, Decision
from arena.v1.things_pb2 import Entry
from tools.harness.cpu_use import costs_a_game, cpu_seconds
from tools.harness.running import Arena
from tools.harness.waiting import eventually

FIELDS = {
    "house": ("random", "simple", "heuristic", "expert"),
    "quick-house": ("random", "simple", "heuristic"),
    "remote": ("first", "second", "third", "fourth"),  # each is a copy of `simple`
}
LADDER = "main"
FLAT_OUT = 1_000_000_000
_PATIENCE_SECONDS = 600
WARM_UP_GAMES = 60  # for each bot, which is at least one round


def set_pace(arena: Arena, pace: int) -> None:
    decision = Decision(competition=CompetitionName(name=LADDER), pace=pace)
    arena.admin.call(arena.admin.admin.SetPace, decision)


def pause(arena: Arena) -> None:
    set_pace(arena, 0)
    while True:
        eventually(lambda: not arena.status().running, _PATIENCE_SECONDS, every=0.5)
        time.sleep(0.3)  # for a worker to take up a match that it was prompted for
        if not arena.status().running:
            return


def play_until(arena: Arena, is_enough: Callable[[], bool]) -> None:
    set_pace(arena, FLAT_OUT)
    eventually(is_enough, _PATIENCE_SECONDS, every=0.5)
    pause(arena)


def skip_placement(arena: Arena) -> None:
    """A newcomer's first games would take minutes."""
    with Redis.from_url(arena.redis_url) as redis:
        entries = MessageHash(redis, keys.entries(LADDER), Entry)
        eventually(lambda: all(entry.version for entry in entries.all()))
        for entry in entries.all():
            entry.placing = False
            entries.put(entry.bot, entry)


def measure(field: str, seconds: float) -> None:
    bots = FIELDS[field]
    with TemporaryDirectory() as folder, Arena(Path(folder)) as arena:
        remote = bots if field == "remote" else ()
        connects = [arena.connect("simple", arena.submit_remote(name)) for name in remote]
        eventually(lambda: len(arena.online()) == len(remote))
        arena.create("ladder", LADDER, *bots, creation={"without_house_bots": True})
        set_pace(arena, 0)
        skip_placement(arena)
        play_until(
            arena, lambda: all(r.games >= WARM_UP_GAMES for r in arena.results(LADDER).standings)
        )

        before, spent_before = arena.results(LADDER), cpu_seconds(arena, connects)
        enough = sum(spent_before.values()) + seconds
        play_until(arena, lambda: sum(cpu_seconds(arena, connects).values()) >= enough)
        spent, after = cpu_seconds(arena, connects), arena.results(LADDER)
    games, earlier = after.games - before.games, {row.bot: row.games for row in before.standings}
    shares = {row.bot: (row.games - earlier[row.bot]) / games for row in after.standings}
    rate = games / (sum(spent.values()) - sum(spent_before.values()))
    print(f"  {games} games, {rate:.1f} a CPU second")
    print(f"    {costs_a_game(spent_before, spent, games)}")
    print("    took part in:", ", ".join(f"{bot} {shares[bot]:.0%}" for bot in bots), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", choices=FIELDS, help="Measure only this ladder.")
    parser.add_argument("--seconds", type=float, default=14, help="Of CPU time, then it pauses.")
    asked = parser.parse_args()
    for field in [asked.bots] if asked.bots else FIELDS:
        print(f"A ladder of {field} bots:", flush=True)
        measure(field, asked.seconds)


if __name__ == "__main__":
    main()
