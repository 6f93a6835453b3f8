"""Which bots a worker keeps, freezes and closes. sandbox/test_kept.py has real containers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from arena.errors import Unavailable
from arena.packaging.spec import prepared
from arena.server.hosting.worker_part import allow_many_files
from arena.server.sandbox import read_runtimes
from arena.server.sandbox.trusted import ProcessSandbox
from arena.server.scheduling.rooms import WHOLE
from arena.server.workers.context import WorkerContext
from arena.server.workers.gathered_log import GatheredLog
from arena.server.workers.house_bots import HouseBot
from arena.server.workers.kept_bots import FREEZE_SECONDS, IDLE_SECONDS, MOST_KEPT, KeptBots
from tools.harness.waiting import eventually


class Sized:
    """It may take 100 bytes, and holds 30."""

    most_memory, is_restless, has_ended = 100, False, False

    def __init__(self):
        self.state, self.log = "new", None
        self.shared = SimpleNamespace(supervisor=self)

    def review(self, games):
        return 64

    def freeze(self):
        self.state = "frozen"
        return 30

    def thaw(self):
        self.state = "awake"

    def log_to(self, log):
        self.log = log

    def close(self):
        self.state = "closed"


def woken(pool, *keys, share=WHOLE, log=None, gives_up=lambda: True):
    holds = [pool.take(key, Sized, share, log) for key in keys]
    pool.wake(holds, gives_up)
    return holds


def test_room_is_made_by_freezing_and_then_by_closing_the_oldest():
    pool, bots = KeptBots(budget=265), {}
    for pair in ("ab", "cd", "ce", "cd"):
        holds = woken(pool, *pair)
        assert pool.memory <= 265
        for key, hold in zip(pair, holds, strict=True):
            assert bots.setdefault(key, hold.kept.bot) is hold.kept.bot
            pool.give_back(hold, 20, is_at_fault=False)
    states = {key: bot.state for key, bot in bots.items()}
    assert states == {"a": "closed", "b": "frozen", "c": "awake", "d": "awake", "e": "frozen"}


def test_a_match_waits_for_memory_unless_it_would_be_alone():
    pool = KeptBots(budget=150)
    first = woken(pool, "a", "b")
    with pytest.raises(Unavailable, match="no memory free"), pool.reserved(1, lambda: True):
        pass
    with ThreadPoolExecutor(1) as thread:
        waits = []
        second = thread.submit(woken, pool, "c", gives_up=lambda: waits.append(1))
        eventually(lambda: waits)
        assert pool.memory == 200
        for hold in first:
            pool.give_back(hold, 20, is_at_fault=False)
        assert second.result()[0].kept.bot.state == "awake"
    assert pool.memory <= 150


def test_a_bot_whose_next_match_is_still_waiting_is_frozen_to_make_room():
    pool = KeptBots(budget=150)
    pool.give_back(woken(pool, "a")[0], 20, is_at_fault=False)
    waiting = pool.take("a", Sized, WHOLE, None)
    woken(pool, "b")
    assert (waiting.kept.bot.state, pool.memory) == ("frozen", 130)


def test_matches_share_a_bot_until_it_is_full_or_at_fault():
    pool = KeptBots(budget=1000)
    [one], [two], [three] = (woken(pool, "a", share=WHOLE // 2, log=log) for log in (1, 2, 3))
    bot = one.kept.bot
    assert bot is two.kept.bot is not three.kept.bot
    assert (bot.log, pool.give_back(one, 20, is_at_fault=True), bot.log) == (1, 0, 2)
    assert woken(pool, "a", share=1)[0].kept is three.kept
    assert bot.state == "awake"
    pool.give_back(two, 20, is_at_fault=False)
    assert bot.state == "closed"


def test_a_bot_is_stopped_only_when_every_match_has_abandoned_it():
    pool = KeptBots(budget=1000)
    [one], [two] = (woken(pool, "a", share=1) for _ in range(2))
    pool.abandon(one)
    assert one.kept.bot.state == "awake"
    pool.abandon(two)
    assert one.kept.bot.state == "closed"


def test_an_idle_bot_is_frozen_soon_and_a_restless_one_at_once():
    now = 0.0
    pool = KeptBots(budget=1000, clock=lambda: now)
    quiet, restless = holds = woken(pool, "a", "b")
    restless.kept.bot.is_restless = True
    for hold in holds:
        pool.give_back(hold, 20, is_at_fault=False)
    pool.tidy()
    assert (quiet.kept.bot.state, restless.kept.bot.state) == ("awake", "frozen")
    now += FREEZE_SECONDS
    pool.tidy()
    assert (quiet.kept.bot.state, pool.memory) == ("frozen", 60)


def test_workers_that_share_a_machine_divide_its_memory():
    sandbox = ProcessSandbox(read_runtimes(None, {}))
    budgets = [
        WorkerContext(None, "w", 1, 1, lambda: sandbox, megabytes, workers).kept_bots.budget
        for megabytes, workers in ((None, 1), (None, 3), (100, 3))
    ]
    assert budgets == [3 * sandbox.host_memory // 4, sandbox.host_memory // 4, 100 << 20]


def test_a_worker_may_open_enough_sockets_for_all_its_bots():
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
        allow_many_files()
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 4 * MOST_KEPT
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.slow
def test_house_bots_are_reused_replaced_and_closed():
    now = 0.0

    def use(name, log=None):
        log = log or GatheredLog()
        with prepared(name) as spec:
            hold = pool.take(name, partial(HouseBot, spec, log), WHOLE, log)
        pool.wake([hold], lambda: True)
        supervisor = hold.kept.bot.shared.supervisor
        supervisor.start()
        supervisor.log.fault("of this match")
        pool.give_back(hold, 20, is_at_fault=False)
        return supervisor.pid

    with closing(KeptBots(1 << 30, clock=lambda: now)) as pool:
        simple, killed, log = use("simple"), use("random"), GatheredLog()
        assert use("simple", log) == simple != killed
        assert log.text() == "of this match"

        psutil.Process(killed).kill()
        eventually(lambda: not psutil.pid_exists(killed))
        now += IDLE_SECONDS / 2
        replacement = use("random")
        assert replacement not in (None, killed)

        now += IDLE_SECONDS / 2
        pool.tidy()
        assert list(map(psutil.pid_exists, (simple, replacement))) == [False, True]
    assert not psutil.pid_exists(replacement)
