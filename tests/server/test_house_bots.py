"""House bots' processes between matches."""

from contextlib import closing

import psutil
import pytest

from arena.packaging.spec import prepared
from arena.server.workers.house_bots import IDLE_SECONDS, HouseBots
from arena.server.workers.stored_log import StoredLog
from tools.harness.waiting import eventually

pytestmark = pytest.mark.slow


def test_idle_processes_are_reused_bounded_and_closed():
    now = 0.0

    def take(name, log=None):
        with prepared(name) as spec:
            bot = pool.take(spec, log or StoredLog(None, name, ""))
        bot.supervisor.start()
        return bot, bot.supervisor.pid

    with closing(HouseBots(most_idle=2, clock=lambda: now)) as pool:
        first_log, second_log = StoredLog(None, "simple", ""), StoredLog(None, "simple", "")
        simple, oldest = take("simple", first_log)
        pool.give_back(simple)
        random, killed = take("random")
        assert take("simple", second_log) == (simple, oldest) != (random, killed)
        simple.supervisor.log.fault("of the second match")
        assert (first_log.text(), second_log.text()) == ("", "of the second match")

        twin, newest = take("simple")
        for bot in (simple, random, twin):
            pool.give_back(bot)
        assert list(map(psutil.pid_exists, (oldest, killed, newest))) == [False, True, True]

        psutil.Process(killed).kill()
        eventually(lambda: not psutil.pid_exists(killed))
        now += IDLE_SECONDS / 2
        random, replacement = take("random")
        assert replacement not in (None, killed)
        pool.give_back(random)

        now += IDLE_SECONDS / 2
        pool.close_unwanted()
        assert list(map(psutil.pid_exists, (newest, replacement))) == [False, True]
    assert not psutil.pid_exists(replacement)
