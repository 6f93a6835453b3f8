"""What the status says of workers that are cut off, and of addresses that do not answer."""

import pytest

from arena.address import Address
from arena.endpoint import Endpoint
from arena.server.health.machines import machine_problems
from arena.server.health.status import status
from arena.server.hosting.reaching import PublicAddress, Reach
from arena.server.store import keys
from arena.server.store.live import MISSED_SECONDS
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.ports import free_port

# ruff: noqa: F811


@pytest.fixture
def course(store):
    return GradedClass(store)


def part(part_id, **more):
    return LivePart(part=Part(kind=part_id.partition("@")[0], id=part_id), **more)


def beat(store, part_id, seconds_ago=0, **more):
    store.live.beat(part(part_id, **more))
    expires, rest = store.redis.hget(keys.PARTS, part_id).split(b" ", 1)
    store.redis.hset(keys.PARTS, part_id, b"%d %b" % (int(expires) - seconds_ago, rest))


def cut_off(course):
    course.store.live.forget_silent_parts()  # as the scheduler does all the time
    problems = status(course.store, course.admin).problems
    return [problem.split()[2] for problem in problems if "is cut off" in problem]


def test_a_worker_is_cut_off_until_it_returns_or_is_given_up(course, store):
    for name in "back", "restarted", "revoked", "away":
        beat(store, f"worker@{name}/1/aaaa", 600)
    beat(store, "worker@long-gone/1/aaaa", MISSED_SECONDS + 1)
    beat(store, "referee@other/1/aaaa", 600)
    assert cut_off(course) == ["away", "back", "restarted", "revoked"]
    assert "last heard 10 minutes ago" in str(status(store, course.admin).problems)
    beat(store, "worker@back/1/aaaa")
    beat(store, "worker@restarted/2/bbbb")
    store.live.forget_worker("revoked")
    assert cut_off(course) == ["away"]
    store.live.retire("worker@restarted/2/bbbb")
    assert cut_off(course) == ["away"] and store.redis.hlen(keys.PARTS) == 2


def test_only_the_staff_are_told_the_names_of_machines(course, store):
    beat(store, "worker@lab-1/1/aaaa", 600)
    busy = "worker@lab-2/1/aaaa"
    beat(store, busy, problem=f"The machine of {busy} is busy.", unreachable=["lab-3 is silent."])
    assert all(f"lab-{n}" in str(status(store, course.caller("Tess"))) for n in (1, 2, 3))
    shown = status(store, course.caller("Ada"))
    assert "lab-" not in str(shown) and "The machine of one worker is busy." in shown.problems
    assert [each.kind for each in shown.parts] == ["worker"]


def test_a_machine_is_reported_once_however_many_parts_it_has():
    parts = [part(f"{kind}@here/1/aaaa", clock_ahead=-300) for kind in ("api", "worker")]
    parts += [
        part(f"worker@w{n}/1/a", clock_ahead=3, unreachable=["it is down."]) for n in range(7)
    ]
    clock, address = machine_problems(parts, {})
    assert clock.startswith("The clock of here is 5 minutes behind the arena's")
    assert address == "From w0, w1, w2, w3, w4 and 2 more, it is down."


def test_an_address_is_reported_only_while_it_keeps_failing(store):
    with serving(store) as (_, target):
        closed = Endpoint(f"127.0.0.1:{free_port()}")
        reach = Reach(lambda: {Endpoint(target): "the API", closed: "a closed port"})
        for expected in [], [], ["a closed port"]:
            reach.check()
            assert reach.problems == expected
        closed = Endpoint(target)
        reach.check()
        assert reach.problems == []


def test_the_public_address_is_in_doubt_until_another_machine_calls():
    assert not PublicAddress(Address("localhost"), LivePart()).wanted()
    public = PublicAddress(Address("arena.example.edu", 443), LivePart(address="api:1", tls=True))
    for peer in "ipv4:127.0.0.1:4000", "ipv6:%5B::1%5D:4000":
        public.note_call(peer)
    assert list(public.wanted()) == [Endpoint("arena.example.edu:443", tls=True)]
    for peer in "ipv4:10.0.0.7:4000", "ipv4:127.0.0.1:4000":
        public.note_call(peer)
    assert not public.wanted()
