"""One ladder of 200 bots: its size in Redis, reading it as it grows, and playing on it."""

import argparse
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from arena.competitions.pairing import PLACEMENT_GAMES
from arena.server.access.callers import Caller
from arena.server.bots.profiles import bot_details, record
from arena.server.competitions.terms import PACE
from arena.server.hosting.settings import Settings
from arena.server.results.games import page_of_games, replay
from arena.server.results.retention import archive_old_games
from arena.server.store import Store
from arena.v1.arena_pb2 import CompetitionName, Decision, Entrance, GameFilter
from arena.v1.storage_pb2 import Holder
from tools.harness.crowd import crowd
from tools.harness.running import Arena
from tools.harness.synthetic import LADDER, MATCH_GAMES, bot_name, fill
from tools.harness.waiting import eventually

BOTS = 200
SIZES = (20_000, 200_000)
KEPT = Settings.model_fields["ladder_games_kept"].default
PLACE = CompetitionName(name=LADDER)
PARTS = ("scheduler", "api", "redis", "worker", "referee")
MB = 1e6
PATIENTLY = {"seconds": 180, "every": 0.5}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--whole", action="store_true", help="write every game to a file, and not a fortieth"
    )
    share = 1 if parser.parse_args().whole else 40
    with TemporaryDirectory() as folder, Arena(Path(folder), backups_kept=0) as arena:
        arena.make_public()
        store = arena.store()
        empty = store.redis.info("memory")["used_memory"]
        for games in SIZES:
            # Of one strength, like the copies of `simple` that connect later.
            fill(store, BOTS, games, elo_spread=0)
            while games - store.tallies.totals(LADDER).archived > KEPT:
                archive_old_games(store, KEPT)
            print(f"\n{games:,} stored games of {BOTS} bots")
            storage(arena, store, empty)
            reading(arena, store, games)
            downloading(arena, games // share)
        playing(arena, store)


def storage(arena: Arena, store: Store, empty: int) -> None:
    totals, used = store.tallies.totals(LADDER), store.redis.info("memory")["used_memory"] - empty
    kept = totals.games - totals.archived
    print(
        f"  Redis: {used / MB:.1f} MB, all keys counted, for {kept:,} games: "
        f"{used / kept:.0f} bytes a game (target 1,500)"
    )
    if totals.archived:
        size = sum(file.stat().st_size for file in (arena.data / "archive").iterdir())
        print(f"  archive: {totals.archived:,} games, {size / totals.archived:.0f} bytes a game")


def reading(arena: Arena, store: Store, games: int) -> None:
    def refit() -> None:
        store.competitions.forget_results(LADDER)
        arena.results(LADDER)

    print("  median and slowest of 30, in ms (target 50):")
    arena.results(LADDER)
    timed("standings, over gRPC", lambda: arena.results(LADDER))
    one, other = bot_name(BOTS // 2), bot_name(BOTS // 2 + 1)
    for label, wanted in {
        "the ladder's": GameFilter(competition=PLACE),
        "a bot's losses": GameFilter(bot=one, result="loss"),
        "a pair's": GameFilter(bot=one, opponent=other),
        "a bot's forfeits, of which there are none": GameFilter(bot=one, result="forfeit"),
    }.items():
        timed(f"a page of games, {label}", partial(page_of_games, store, Caller(), wanted))
    newest = cycle(range(games // MATCH_GAMES, 0, -7))
    timed("one replay, from Redis", lambda: replay(store, Caller(), f"{next(newest)}-3"))
    if archived := store.tallies.totals(LADDER).archived:
        oldest = cycle(range(1, archived // MATCH_GAMES, 227))
        timed("one replay, from the archive", lambda: replay(store, Caller(), f"{next(oldest)}-3"))
    timed("(no target) the first standings after an entry changes, of 3", refit, 3)


def timed(label: str, action: Callable[[], object], times: int = 30) -> None:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        taken.append(1000 * (time.perf_counter() - began))
    print(f"    {median(taken):6.1f} {max(taken):6.1f}  {label}", flush=True)


def downloading(arena: Arena, to_file: int) -> None:
    began, api, reader = time.monotonic(), arena.part("api"), arena.connection()
    with peak_memory(api) as served, peak_memory(psutil.Process()) as read:
        stream = reader.stream(reader.public.Download, GameFilter(competition=PLACE))
        games = sum(len(batch.games.games) for batch in stream)
    print(
        f"  Download of {games:,} games in {time.monotonic() - began:.1f} s: "
        f"API {served[0]:.0f} MB before, at most {max(served[: len(served) // 2 + 1]):.0f} in the "
        f"first half and {max(served):.0f} in all; "
        f"reader {read[0]:.0f} and {max(read):.0f}"
    )
    command = [sys.executable, "-m", "arena", "replay", "download", "--json", "--ladder", LADDER]
    command += ["--limit", str(to_file), "--out", str(arena.folder / "games.jsonl.gz")]
    began, login = time.monotonic(), {"ARENA_URL": arena.url, "ARENA_TOKEN": arena.token}
    client = subprocess.Popen(command, env=os.environ | login, stdout=subprocess.DEVNULL)
    with peak_memory(api) as served, peak_memory(psutil.Process(client.pid)) as read:
        if client.wait():
            raise SystemExit("The download failed.")
    print(
        f"  `arena replay download` of {to_file:,} games in {time.monotonic() - began:.1f} s: "
        f"API {max(served):.0f} MB at most, command {max(read):.0f}",
        flush=True,
    )


@contextmanager
def peak_memory(process: psutil.Process) -> Iterator[list[float]]:
    """Its resident megabytes, twenty times a second."""
    samples, done = [process.memory_info().rss / MB], threading.Event()

    def sample() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.05):
                samples.append(process.memory_info().rss / MB)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def playing(arena: Arena, store: Store) -> None:
    def set_pace(pace: int) -> None:
        arena.admin.call(arena.admin.admin.SetPace, Decision(competition=PLACE, pace=pace))

    print(f"\nCPU, in % of a core, and resident MB\n{'':30}", *(f"{p:>13}" for p in PARTS))
    with costs(arena, store, "no bot connected"):
        time.sleep(10)
    tokens = [store.people.issue_token(Holder(bot=bot_name(place))) for place in range(BOTS)]
    with crowd(arena.url, tokens):
        eventually(lambda: len(arena.online()) == BOTS, **PATIENTLY)
        set_pace(PACE)
        eventually(
            lambda: store.tallies.totals(LADDER).games == SIZES[-1] + MATCH_GAMES, **PATIENTLY
        )
        with costs(arena, store, f"{BOTS} connected, between matches"):
            time.sleep(10)
        set_pace(1_000_000_000)
        eventually(
            lambda: store.tallies.totals(LADDER).games > SIZES[-1] + 8 * MATCH_GAMES, **PATIENTLY
        )
        with costs(arena, store, f"{BOTS} connected, flat out"):
            time.sleep(20)
        timed("ms for standings while flat out, median and slowest", lambda: arena.results(LADDER))
        set_pace(PACE)
        print("\nWith the ladder back at its default pace:")
        newcomer(arena, store)
        rows = arena.results(LADDER).standings
        print(f"  {len(arena.online())} connected, {sum(r.forfeits for r in rows)} forfeits")


@contextmanager
def costs(arena: Arena, store: Store, label: str) -> Iterator[None]:
    parts = [arena.part(kind) for kind in PARTS]
    began, games = time.monotonic(), store.tallies.totals(LADDER).games
    for part in parts:
        part.cpu_percent()
    yield
    cells = [f"{part.cpu_percent():5.1f}% {part.memory_info().rss / MB:3.0f} MB" for part in parts]
    rate = (store.tallies.totals(LADDER).games - games) / (time.monotonic() - began)
    print(f"{label:30}", *cells, f" {rate:.0f} games a second", flush=True)


def newcomer(arena: Arena, store: Store) -> None:
    def standings() -> dict[str, Any]:
        return {row.bot: row for row in arena.results(LADDER).standings}

    def is_placed() -> bool:
        row = standings().get("newcomer")
        return bool(row and max(row.high - row.rating, row.rating - row.low) <= 50)

    began = time.monotonic()
    arena.connect("simple", arena.submit_remote("newcomer", arena.add_member("A student")))
    arena.admin.call(arena.admin.public.Join, Entrance(competition=PLACE, bot="newcomer"))
    eventually(is_placed, **PATIENTLY)
    seconds = time.monotonic() - began
    print(f"  a newcomer's interval is within ±50 Elo after {seconds:.0f} s (target 60)")
    eventually(lambda: standings()["newcomer"].games >= PLACEMENT_GAMES, **PATIENTLY)
    rows = standings()
    met = record(store, Caller(), bot_details(store, Caller(), "newcomer")).by_opponent
    games = sum(tally.games for tally in met.values())
    theirs = sum(rows[bot].rating * tally.games for bot, tally in met.items()) / games
    own = rows["newcomer"]
    print(
        f"  after {time.monotonic() - began:.0f} s it has {own.games} games, and is "
        f"{own.rating - theirs:+.0f} ± {(own.high - own.low) / 2:.0f} Elo from its {len(met)} "
        "opponents, who are all copies of it"
    )


if __name__ == "__main__":
    main()
