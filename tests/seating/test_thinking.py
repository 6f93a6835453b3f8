"""What a bot is charged, for what the kernel says that it did; and whose turn it is at a core."""

import pytest

from arena.seating.cores import Cores, Turn
from arena.seating.overload import Overload
from arena.seating.pipe import Usage
from arena.seating.thinking import ThinkingTime


class Machine:
    def __init__(self):
        self.now, self.usage, self.readings = 0.0, Usage(), 0
        self.overload = Overload(lambda: self.now)
        self.thinking = ThinkingTime(self._read, self.overload.note, lambda: self.now)

    def _read(self):
        self.readings += 1
        return self.usage

    def spend(self, seconds, running, waiting, step=0.025):
        """`running` and `waiting` are shares of the time."""
        for _ in range(round(seconds / step)):
            self.now += step
            self.usage = Usage(self.usage.ran + running * step, self.usage.waited + waiting * step)
            self.thinking.tick()

    def move(self, *how, **more):
        self.thinking.start()
        self.spend(*how, **more)
        seconds = self.thinking.lap()
        self.thinking.stop()
        return seconds


@pytest.mark.parametrize(
    ("running", "waiting", "charged"),
    [(1, 0, 1), (0.15, 0.85, 0.15), (0, 0, 1), (0.25, 0.25, 0.75), (1, 0.9, 1)],
    ids=["alone", "overloaded", "asleep", "some of each", "behind its own threads"],
)
def test_a_bot_pays_for_running_and_for_sleeping(running, waiting, charged):
    machine = Machine()
    assert [machine.move(1, running, waiting) for _ in range(3)] == pytest.approx([charged] * 3)


def test_a_slow_machine_charges_what_the_arenas_own_would_have():
    machine = Machine()
    machine.thinking.slowness = 4
    assert [machine.move(2, 1, 0) for _ in range(3)] == pytest.approx([0.5] * 3)
    machine.thinking.start()
    machine.spend(1, 1, 0)
    assert machine.thinking.tick() == pytest.approx(0.25)


def test_a_bot_that_keeps_the_arena_from_reading_the_clock_pays_for_its_cpu():
    assert Machine().move(2, 1, 0, step=0.5) == pytest.approx(2)
    assert Machine().move(2, 0, 0, step=0.5) == 0  # the whole machine stood still


def test_quick_moves_are_seldom_metered_and_their_waits_are_given_back():
    machine = Machine()
    charges = [machine.move(0.001, 0.25, 0.75, step=0.001) for _ in range(1000)]
    assert machine.readings <= 20
    assert 0.25 <= sum(charges) <= 0.25 + 0.05


def test_cpu_between_moves_is_noticed_and_is_not_charged():
    machine = Machine()
    machine.spend(1.5, 1, 0)
    assert machine.thinking.works_unasked
    assert machine.move(0.1, 1, 0) == pytest.approx(0.1)
    for _ in range(15):
        machine.move(1, 1, 0)
    assert not machine.thinking.works_unasked


def test_overload_is_reported_while_long_moves_mostly_wait():
    machine = Machine()
    machine.move(20, 0.8, 0.2)
    assert not machine.overload.is_on
    machine.move(20, 0.2, 0.8)
    assert machine.overload.is_on
    machine.spend(31, 0, 0)
    assert not machine.overload.is_on


def test_a_slow_bot_gets_no_more_of_a_core_than_a_quick_one():
    now = 0.0
    cores = Cores(1, lambda: now)
    lengths = {Turn(cores, 1): seconds for seconds in (1.0, 0.01, 0.01)}
    used = dict.fromkeys(lengths, 0.0)
    while now < 30:
        [turn] = [turn for turn in lengths if turn.ask()]
        now += lengths[turn]
        used[turn] += lengths[turn]
        turn.end()
    assert list(used.values()) == pytest.approx([10, 10, 10], abs=1)


def test_a_slow_bot_does_not_slip_in_between_the_turns_of_quick_ones():
    now = 0.0
    cores = Cores(1, lambda: now)
    slow, quick = Turn(cores, 1), Turn(cores, 1)
    for turn, seconds in ((slow, 1.0), (quick, 0.01)):
        assert turn.ask()
        now += seconds
        turn.end()
    assert not slow.ask()
    now += 0.1  # the quick one has not come back
    assert slow.ask()


def test_quick_bots_go_round_in_order_however_little_each_has_to_do():
    now = 0.0
    cores = Cores(1, lambda: now)
    lengths = {Turn(cores, 1): seconds for seconds in (0.001, 0.002, 0.006)}
    turns, served = list(lengths), []
    while len(served) < 60:
        [turn] = [turn for turn in turns if turn.ask()]
        now += lengths[turn]
        served.append(turns.index(turn))
        turn.end()
    assert [served.count(index) for index in range(3)] == pytest.approx([20] * 3, abs=1)


def test_turns_fill_the_cores_and_one_that_is_too_large_runs_alone():
    cores = Cores(2)
    halves, large = [Turn(cores, 0.5) for _ in range(5)], Turn(cores, 4)
    assert [turn.ask() for turn in (*halves, large)] == [True] * 4 + [False] * 2
    for turn in halves:
        turn.end()
    assert (large.ask(), halves[0].ask(), cores.free) == (True, False, 0)
