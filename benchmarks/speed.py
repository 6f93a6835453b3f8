"""Refereed games against unrefereed ones, with simple bots on both sides."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
import pyspiel

from arena.endpoint import Endpoint
from arena.local.run import Contestant, Entrants, play_games
from arena.local.schedule import Terms
from arena.seating.seat import Invitation
from arena.workbench.entrants import entrants, named_bots
from referee.clock import Clock
from referee.gin.rules import Rules
from tools.harness.command import run_json
from tools.harness.relay import Relay
from tools.harness.running import Arena
from tools.harness.waiting import eventually

ROUNDS = 3
GAMES = 4_000
ROUND_TRIP = 0.05


def openspiel_rate(hands: int = 8_000) -> float:
    game = pyspiel.load_game("gin_rummy")
    blank = game.new_initial_state()
    bots = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), seat) for seat in (0, 1)]
    began = time.perf_counter()
    for seed in range(hands):
        for bot in bots:
            bot.restart()
        pyspiel.evaluate_bots(blank.clone(), bots, seed)
    return hands / (time.perf_counter() - began)


def play_rate(folder: Path) -> float:
    found = run_json(folder, "play", "simple", "simple", "--games", GAMES)
    return float(found["hands"] / found["seconds"])


def hosted_rate(folder: Path, tables: int, games: int = GAMES) -> float:
    with Arena(folder) as arena:
        for name in ("first", "second"):
            arena.connect("simple", arena.submit_remote(name), "--tables", tables)
        eventually(lambda: len(arena.online()) == 2)
        found = arena.json(
            "tournament", "create", "t", "first", "second", "--games", games, "--wait"
        )
    return float(found["hands"] / found["seconds"])


class Distant:
    """A bot that reaches its referee through a slow relay."""

    def __init__(self, launch: Callable[[], Contestant]) -> None:
        self._bot = launch()

    def start(self) -> None:
        self._bot.start()

    def close(self) -> None:
        self._bot.close()

    def play(self, invitation: Invitation) -> None:
        with Relay(invitation.referee.address, ROUND_TRIP / 2) as relay:
            self._bot.play(replace(invitation, referee=Endpoint(relay.address)))


def rate_of(players: Entrants, terms: Terms) -> float:
    began = time.perf_counter()
    with closing(play_games(players, terms, most_lanes=1)) as games:
        hands = sum(len(record.hands) for _, record in games)
    return hands / (time.perf_counter() - began)


def show_distance() -> None:
    with named_bots(["simple", "simple"]) as bots:
        near = entrants(bots)
        players: Entrants = {**near, "simple": partial(Distant, near["simple"])}
        terms = Terms(3, "far", Rules(), Clock(), most_tables=1)
        alone = rate_of(players, terms)
        print(f"{ROUND_TRIP * 1000:.0f} ms away, one table: {alone:.1f} hands/s")
        for tables in (16, 256):
            rate = rate_of(players, replace(terms, games=4 * tables, most_tables=tables))
            print(f"  up to {tables} tables: {rate:.1f} hands/s, {rate / alone:.1f}×")


def show_slow_bots(folder: Path) -> None:
    for command in ("play", "compare"):
        before = os.times()
        run_json(folder, command, "expert", "simple", "--games", 400)
        after = os.times()
        cores = (sum(after[2:4]) - sum(before[2:4])) / (after.elapsed - before.elapsed)
        print(f"arena {command} expert simple keeps {cores:.2f} of {os.cpu_count()} cores busy")


def show_costs(folder: Path) -> None:
    """Where the processor's time goes on the hosted path, as a share of OpenSpiel's for a hand."""
    baseline = 1 / openspiel_rate(3_000)
    with Arena(folder) as arena:
        bots = [arena.connect("simple", arena.submit_remote(n), "--tables", 1024) for n in "ab"]
        eventually(lambda: len(arena.online()) == 2)
        kinds = ("referee", "worker", "redis", "api", "scheduler")
        parts = {kind: [arena.part(kind)] for kind in kinds}
        parts["both bots"] = [c for bot in bots for c in psutil.Process(bot.pid).children()]

        def seconds() -> dict[str, float]:
            return {k: sum(sum(p.cpu_times()[:2]) for p in group) for k, group in parts.items()}

        before = seconds()
        found = arena.json("tournament", "create", "t", "a", "b", "--games", GAMES // 2, "--wait")
        for kind, after in seconds().items():
            spent = after - before[kind]
            share = spent / found["hands"] / baseline
            print(f"{kind}: {1000 * spent / found['games']:.2f} ms a game, {share:.2f}× OpenSpiel")


def main() -> None:
    rounds = []
    with ExitStack() as stack:
        for _ in range(ROUNDS):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            # On both sides of it, because a shared machine's speed drifts.
            before, play, after = openspiel_rate(), play_rate(folder), openspiel_rate()
            rounds.append(((before + after) / 2, play, hosted_rate(folder, 1024)))
            print("hands/s: OpenSpiel {:.0f}, arena play {:.0f}, hosted {:.0f}".format(*rounds[-1]))
        ranked = hosted_rate(folder / "ranked", 16, GAMES // 8)
        show_costs(folder / "costs")
        show_slow_bots(folder)
    print(f"arena play: {median(play / base for base, play, _ in rounds):.2f}× OpenSpiel")
    print(f"hosted: {median(hosted / play for _, play, hosted in rounds):.2f}× arena play")
    print(f"hosted at the default 16 tables: {ranked:.0f} hands/s, {ranked / rounds[-1][1]:.2f}×")
    show_distance()


if __name__ == "__main__":
    main()
