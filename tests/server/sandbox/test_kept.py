"""Sandboxes that are kept between matches, and shared by them, in real containers."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest

from arena.seating.own_referee import OwnReferee
from arena.server.scheduling.rooms import WHOLE
from arena.server.workers.kept_bots import FREEZE_SECONDS, KeptBots
from referee import wire
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.v1.referee_pb2 import Fixture, Open
from tests.server.sandbox.uploads import Log, archive
from tools.harness.waiting import eventually

# On the plain protocol, and run with `python -S`, which starts quickly.
BOT = """
import json, os, signal, sys, threading, time
hoard, moves, open_games = [], 0, set()
{setup}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print("started", file=sys.stderr, flush=True)
        print(json.dumps({{"tables": {tables}}}), flush=True)
    elif message["type"] == "start":
        open_games.add(message["table"])
        {at_start}
    elif message["type"] == "end":
        open_games.remove(message["table"])
        {at_end}
    else:
        moves += 1
        {at_move}
        print(json.dumps({{"table": message["table"], "move": message["legal"][-1]}}), flush=True)
"""
BUSY = "threading.Thread(target=exec, args=['while True: pass'], daemon=True).start()"


class Worker:
    """Plays matches as a worker does. Each bot has one log for all its matches."""

    def __init__(self, arena, **limits):
        self.arena, self.sandbox, self.now = arena, arena.sandbox(**limits), 0.0
        self.pool = KeptBots(1 << 34, lambda: self.now)
        self.built, self.logs, self.at_once = {}, {}, {}
        self.add("sound")

    def add(self, name, **parts):
        parts = {"setup": "", "at_start": "", "at_move": "", "at_end": "", "tables": 64} | parts
        upload = archive(
            f'runtime = "python"\nrun = "python -S bot.py {name}"', {"bot.py": BOT.format(**parts)}
        )
        self.logs[name] = Log()
        self.built[name] = self.sandbox.build(upload, self.logs[name])

    def match(self, name, games=2, share=WHOLE, clock=None):
        """The reasons for the forfeits in a match against `sound`."""
        holds = {bot: self._take(bot, share) for bot in (name, "sound")}
        self.pool.wake(list(holds.values()), lambda: True)
        bots = [hold.kept.bot.shared for hold in holds.values()]
        rules, clock = Rules(max_hands=1, max_turns=4), clock or Clock()
        terms = Open(rules=wire.encode_rules(rules), clock=wire.encode_clock(clock))
        with ThreadPoolExecutor(2) as threads, closing(OwnReferee(terms, games)) as referee:
            list(threads.map(lambda bot: bot.start(), bots))
            sittings = threads.map(lambda bot, seat: bot.play(seat), bots, referee.seats)
            fixtures = (Fixture(number=number) for number in range(games))
            records = [record for some in referee.play(fixtures) for record in some]
            list(sittings)
        assert sorted(record.number for record in records) == list(range(games))
        reasons = [record.reason for record in records if record.reason]
        for bot, hold in holds.items():
            self.at_once[bot] = self.pool.give_back(hold, games, bool(reasons) and bot == name)
        return reasons

    def rest(self):
        self.now += FREEZE_SECONDS
        self.pool.tidy()

    def starts(self, name):
        return self.logs[name].text.count("started")

    def container(self, name):
        [found] = [each for each in self.arena.containers() if name in each.attrs["Args"]]
        return found

    def close(self):
        self.pool.close()

    def _take(self, name, share):
        make = partial(self.sandbox.keepable, self.built[name], self.logs[name])
        return self.pool.take(name, make, share, self.logs[name])


@pytest.fixture
def worker(arena):
    with closing(Worker(arena, memory_mb=96, tmp_mb=8, processes=32)) as made:
        yield made


def test_one_container_plays_every_match_and_is_frozen_between_them(worker):
    worker.add("busy", setup=BUSY)
    for _ in range(2):
        assert worker.match("busy", 16) == []
        worker.rest()
        assert [worker.container(bot).status for bot in ("busy", "sound")] == ["paused"] * 2
    assert (worker.starts("busy"), worker.starts("sound")) == (1, 1)
    assert worker.at_once["sound"] == 64


@pytest.mark.parametrize(
    "leak",
    [
        "hoard.append(b'x' * (8 << 20))",
        "open('/tmp/notes', 'ab').write(bytes(700_000))",
        "[threading.Thread(target=time.sleep, args=[600]).start() for _ in range(3)]",
        "[os.dup(0) for _ in range(400)]",
    ],
    ids=["memory", "files", "threads", "descriptors"],
)
def test_a_leak_that_one_match_survives_never_costs_a_game(worker, leak):
    worker.add("leaky", at_start=leak)
    for _ in range(7):  # one container would not live through these
        assert worker.match("leaky") == []
        assert worker.at_once["leaky"] < 4  # nor would it through two matches at once, for long
    assert (2 < worker.starts("leaky") < 7, worker.starts("sound")) == (True, 1)


def test_a_bot_is_given_no_more_games_at_once_than_its_memory_holds(worker):
    worker.add("roomy", at_start="hoard.append(b'x' * (8 << 20))", at_end="hoard.pop()")
    assert worker.match("roomy") == []
    at_once = worker.at_once["roomy"]
    assert 2 <= at_once < 8  # twelve would use all that it has
    assert worker.match("roomy", at_once) == []
    assert worker.starts("roomy") == 1


@pytest.mark.parametrize("when", ["while idle", "as it wakes"])
def test_a_crash_between_matches_costs_nothing(worker, when):
    crash = "os._exit(3)" if when == "while idle" else "hoard.append(1)"
    worker.add(
        "frail",
        setup=f"signal.signal(signal.SIGUSR1, lambda *_: {crash})",
        at_move="hoard and os._exit(3)",
    )
    assert worker.match("frail") == []
    container = worker.container("frail")
    os.kill(container.attrs["State"]["Pid"], signal.SIGUSR1)
    if when == "while idle":
        assert container.wait()["StatusCode"] == 3
    assert worker.match("frail") == []
    assert worker.starts("frail") == 2


@pytest.mark.parametrize("how", ["killed", "killed while frozen", "removed while frozen"])
def test_an_idle_container_that_is_ended_from_outside_costs_nothing(worker, how):
    worker.add("victim")
    assert worker.match("victim") == []
    if "frozen" in how:
        worker.rest()
    container = worker.container("victim")
    container.kill() if "killed" in how else container.remove(force=True, v=True)
    assert worker.match("victim") == []
    assert worker.starts("victim") == 2


def test_matches_share_a_process_within_its_tables_and_a_crash_costs_one_game(worker):
    note = "print('open', len(open_games), file=sys.stderr, flush=True)"
    worker.add("shared", tables=12, at_start=note, at_move="len(open_games) == 12 and os._exit(3)")
    worker.add("earlier")  # since a kept process that dies before its first answer loses nothing
    assert worker.match("earlier") == []
    with ThreadPoolExecutor(3) as threads:
        pid = worker.container("sound").attrs["State"]["Pid"]
        psutil.Process(pid).suspend()  # so that no game ends until all three matches have begun
        matches = [threads.submit(worker.match, "shared", 4, share=2) for _ in range(3)]
        eventually(lambda: "open 12" in worker.logs["shared"].text)
        psutil.Process(pid).resume()
    assert [reason for match in matches for reason in match.result()] == ["exited with code 3"]
    assert max(map(int, re.findall(r"open (\d+)", worker.logs["shared"].text))) == 12
    assert (worker.starts("shared"), worker.starts("sound")) == (2, 1)


def test_a_bot_that_hangs_gives_up_its_core_and_still_loses_on_time(worker):
    worker.sandbox.keep_to(1)
    worker.add("stuck", at_move="print('hung', file=sys.stderr, flush=True); time.sleep(600)")
    worker.add("other")
    with ThreadPoolExecutor(1) as thread:
        stuck = thread.submit(worker.match, "stuck", 1, clock=Clock(bank=8))
        eventually(lambda: "hung" in worker.logs["stuck"].text)
        eventually(lambda: worker.sandbox.cores.free == 1)
        assert not stuck.done()
        assert worker.match("other") == []
    assert stuck.result() == [Clock(bank=8).timeout_reason]


@pytest.mark.parametrize(("slowness", "loses"), [(1, True), (20, False)])
def test_a_slow_machine_gives_a_bot_more_time(worker, slowness, loses):
    worker.sandbox.keep_to(2, slowness)
    worker.add("thinker", at_move="moves == 1 and time.sleep(2)")
    clock = Clock(bank=1)
    assert worker.match("thinker", 1, clock=clock) == [clock.timeout_reason] * loses
