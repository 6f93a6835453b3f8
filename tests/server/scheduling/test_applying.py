"""Snapshots and actions against a bare Redis, with changes that come between the two."""

import time

import pytest

from arena.server.access.callers import Caller
from arena.server.bots import versions
from arena.server.competitions import creating
from arena.server.competitions.applying import apply
from arena.server.entries.snapshots import read_now, read_snapshot
from arena.server.results.waiting import stalls
from arena.server.rulings import corrections, voiding
from arena.server.scheduling import planner
from arena.server.scheduling.actions import Begin, ChangeEntry, CountAbsence, Retry, WalkOver
from arena.server.scheduling.snapshot import PARKED_AFTER
from arena.server.store import keys
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition, Member
from tests.server.store.test_scripts import store, url  # noqa: F401

ADMIN = Caller(member=Member(name="admin", admin=True))


@pytest.fixture
def arena(store):  # noqa: F811
    """An open tournament for everyone, which is two house bots and a remote one."""
    versions.keep_house_bots(store, {"north": "n", "south": "s"})
    versions.submit_remote(store, ADMIN, "remote")
    cup = Competition(name="cup", games=2, deadline={"seconds": int(time.time()) + 3600})
    creating.create_tournament(store, ADMIN, Creation(competition=cup))
    return store


def reach_deadline(arena):
    arena.competitions.change("cup", lambda cup: cup.deadline.GetCurrentTime())


def look(arena):
    return read_snapshot(arena, arena.competitions.all(), read_now(arena))


def planned(arena):
    return planner.plan(look(arena), read_now(arena)).competitions["cup"].actions


def begin(arena):
    reach_deadline(arena)
    apply(arena, *planned(arena))
    return look(arena).competitions[0]


def connect_as(arena, *fingerprints):
    for fingerprint in fingerprints:
        versions.declare_version(arena, Caller(bot="remote"), fingerprint)


def test_coming_back_to_a_version_after_the_deadline_does_not_unpin_it(arena):
    connect_as(arena, "A", "B", "A")
    reach_deadline(arena)
    connect_as(arena, "C", "A")
    apply(arena, *planned(arena))
    assert arena.competitions.entries("cup").get("remote").version == 1


@pytest.mark.parametrize("where", ["cup", ""])
def test_a_start_is_planned_again_after_a_disqualification(arena, where):
    reach_deadline(arena)
    (start,) = planned(arena)
    assert isinstance(start, Begin) and len(start.matches) == 3
    corrections.disqualify(arena, ADMIN, "remote", where, "Copied")
    apply(arena, start)
    assert arena.competitions.get("cup").state == "open"
    assert [set(match.bots) for match in begin(arena).queue] == [{"north", "south"}]


def test_an_absence_does_not_overwrite_a_disqualification(arena):
    cup = begin(arena)
    absent = cup.entries["remote"]._replace(state="absent")
    match = next(match for match in cup.queue if "remote" in match.bots)
    entries = [absent if bot == "remote" else cup.entries[bot] for bot in match.bots]
    corrections.disqualify(arena, ADMIN, "remote", "cup", "Copied")
    apply(arena, ChangeEntry("cup", cup.entries["remote"], absent))
    apply(arena, WalkOver(match, entries, 1 - match.bots.index("remote"), "did not come"))
    assert arena.competitions.entries("cup").get("remote").state == "disqualified"
    assert arena.tallies.totals("cup").games == 0


def test_the_same_seconds_of_absence_count_once(arena):
    for since, until in (0, 60), (1, 61), (30, 40), (100, 110):
        apply(arena, CountAbsence("cup", ["remote"], since, until))
    assert arena.live.absences("cup") == {"remote": 71}


def test_a_parked_match_keeps_its_alarm_when_retried_and_loses_it_when_voided(arena):
    begin(arena)
    match = arena.matches.unfinished("cup")[0]
    arena.redis.hset(keys.FAILURES, match.id, f"{PARKED_AFTER} 600 the disk was full")
    assert arena.matches.claim(match, []) is None
    apply(arena, Retry([match.id]))
    assert arena.matches.claim(match, []) and "the disk was full" in stalls(arena)[0]
    voiding.void_match(arena, ADMIN, match.id, "Broken")
    assert (arena.matches.failures(), stalls(arena)) == ({}, [])
