"""An upload pays for no time in which other work had its CPU."""

import os
import re
from functools import partial

import pytest

from referee.clock import Clock
from referee.gin.rules import Rules
from tests.end_to_end.fairness.uneven_bots import play
from tests.server.sandbox.uploads import Log, python_bot

CORE = min(os.sched_getaffinity(0))
CLOCK = Clock(move_time=0.7, bank=0.1)
THINK = f"""
os.sched_setaffinity(0, [{CORE}])
began, used = time.monotonic(), time.process_time()
while time.process_time() < used + 0.4:
    pass
print("took", time.monotonic() - began)
"""
# Eight threads that keep each other waiting, for 1.2 s of CPU time in all.
CROWD = f"""
import hashlib, threading
os.sched_setaffinity(0, [{CORE}])
until = time.process_time() + 1.2
def work():
    while time.process_time() < until:
        hashlib.sha256(bytes(1 << 20))
threads = [threading.Thread(target=work) for _ in range(8)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
"""


def one_game(sandbox, action):
    log = Log()
    bot = partial(sandbox.launch, sandbox.build(python_bot(action), log), log)
    return play(bot, 1, Rules(max_hands=1), CLOCK, 1)[0], log


def test_waiting_for_the_cpu_is_free_and_is_reported(arena):
    sandbox, spin = arena.sandbox(), ["sh", "-c", "while :; do :; done"]
    hog = arena.client.containers.run(
        arena.image, spin, detach=True, network_mode="none", cpuset_cpus=str(CORE), cpu_shares=10240
    )
    try:
        game, log = one_game(sandbox, THINK)
    finally:
        hog.remove(force=True)
    assert game.reason == ""
    assert float(re.search(r"took (\S+)", log.text)[1]) > 2 * (CLOCK.move_time + CLOCK.bank)
    assert 380 < max(game.hands[0].times) < 1000 * CLOCK.move_time
    assert sandbox.overload.is_on


@pytest.mark.parametrize("action", ["time.sleep(1.5)", CROWD], ids=["sleeps", "crowds itself"])
def test_other_waiting_is_not_free(arena, action):
    assert one_game(arena.sandbox(), action)[0].reason == CLOCK.timeout_reason
