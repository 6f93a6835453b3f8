import pytest

from arena.sdk.pacing import Pacer

FREE = 0.25


@pytest.mark.parametrize(("seconds", "tables"), [(0.2, 1), (0.02, 5), (1e-5, 256)])
def test_it_takes_as_many_tables_as_keep_the_clock(seconds, tables):
    pacer = Pacer(256)
    assert pacer.tables == 1
    for _ in range(3000):
        pacer.paced(1, seconds, FREE, charged=seconds)
    assert tables - 1 <= pacer.tables <= tables


def rounds(pacer, charge_for, count=200):
    """What each round cost, when the charge depends on how many tables asked in the last."""
    charges = [0.0]
    for _ in range(count):
        tables = pacer.tables
        pacer.paced(tables, tables * 1e-5, FREE, charges[-1])
        charges.append(charge_for(tables))
    return charges


def test_it_stays_near_the_free_time_at_a_starved_referee_and_grows_once_that_is_over():
    pacer = Pacer(1024)
    assert max(rounds(pacer, lambda tables: tables * 0.002)) < 2 * FREE
    rounds(pacer, lambda tables: 0.002)
    assert pacer.tables == 1024


def test_distance_alone_costs_no_tables():
    pacer = Pacer(1024)
    rounds(pacer, lambda tables: 2 * FREE)
    assert pacer.tables == 1024
