"""An upload counts from its last byte, and a deadline waits until it has been stored."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from io import BytesIO

import pytest

from arena.address import Address
from arena.client.connection import Connection
from arena.server.api import calls
from arena.server.bots import uploads
from arena.server.people.members import first_admin_token
from arena.server.site import visits
from arena.server.store import keys
from arena.server.store.arrivals import PATIENCE_SECONDS, Arrivals
from arena.v1.arena_pb2 import Chunk
from tests import patient_http
from tests.server.sandbox.uploads import python_source
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness.waiting import eventually

# ruff: noqa: F811


def by_grpc(site, target, token):
    with Connection(replace(Address.parse(target), token=token)) as arena:
        first, file = Chunk(bot="close", filename="bot.py"), BytesIO(python_source().encode())
        arena.send(arena.public.Upload, first, file)


def by_form(site, target, token):
    sent = patient_http.post(
        f"{site}/account/upload",
        data={"name": "close"},
        files={"file": ("bot.py", python_source())},
        headers={"Authorization": f"Bearer {token}", "Origin": site},
    )
    assert sent.status_code == 303, sent.text


def pass_deadline(store):
    """Unlike `reach_deadline`, it does not wait for the uploads that have arrived."""
    store.competitions.change("cup", lambda cup: store.time.stamp(cup.deadline))


def state(course):
    course.step()
    return course.store.competitions.get("cup").state


@pytest.mark.parametrize("send", [by_grpc, by_form])
@pytest.mark.parametrize("slow_step", ["admit", "unpack"])
def test_an_upload_that_is_complete_is_in_time_however_slow_the_api_is(
    course, monkeypatch, send, slow_step
):
    store, go = course.store, threading.Event()
    token = first_admin_token(store)
    course.create()
    for module in (calls, visits) if slow_step == "admit" else (uploads,):
        real = getattr(module, slow_step)
        monkeypatch.setattr(
            module, slow_step, lambda *a, real=real, **k: go.wait(60) and real(*a, **k)
        )
    with serving(store) as (site, target), ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send, site, target, token)
        try:
            eventually(
                lambda: store.bots.arrivals._unstored or (sending.done() and sending.result())
            )
            pass_deadline(course.store)
            deadline = store.competitions.get("cup").deadline.ToNanoseconds()
            report = store.redis.hvals(keys.ARRIVALS)
            store.live.lead("scheduler", 1)
            eventually(lambda: store.redis.hvals(keys.ARRIVALS) != report)
            assert state(course) == "open"
        finally:
            go.set()
        sending.result()
        eventually(lambda: store.bots.arrivals.stored_until() > deadline)
        assert state(course) == "open", "it waits for the trial next"
        course.passes(store.bots.trials.all()[0])
        assert state(course) == "running"
    assert course.pinned()["close"] == 1


def test_the_end_of_an_extension_waits_for_an_upload_that_has_arrived(course):
    course.submit("Ben", "bens")
    course.create(graded=True, against=["house"])
    course.extend("Ben")
    course.reach_deadline()
    course.run()
    arrivals = course.store.bots.arrivals
    with arrivals.reporting():
        with arrivals.now() as arrived:
            course.end_extension("Ben")
            ended = course.store.time.nanoseconds()
            assert not course.run()
            course.submit("Ben", "bens", arrived=arrived)
        eventually(lambda: arrivals.stored_until() > ended)
        course.run()
    assert course.pinned()["bens"] == 2


def test_a_silent_api_is_not_waited_for_and_its_upload_still_counts_if_it_wakes(course):
    store = course.store
    course.submit("Ben", "bens")
    course.submit("Cyd", "cyds")
    course.create(graded=True)
    store.bots.arrivals.uptime.note(store.time.nanoseconds())
    stalled = Arrivals(store.redis)
    with stalled.reporting(), ExitStack() as held:
        arrived = held.enter_context(stalled.now())
        unfinished = held.pop_all()
    with unfinished:
        pass_deadline(course.store)
        store.live.lead("scheduler", PATIENCE_SECONDS - 1)
        assert state(course) == "open"
        store.live.lead("scheduler", 1)
        assert state(course) == "open", "no API has taken uploads since before the deadline"
        store.bots.arrivals.uptime.note(store.time.nanoseconds())  # as another API would
        course.run()
        assert (state(course), course.pinned()["bens"]) == ("finished", 1)
        course.submit("Ben", "bens", arrived=arrived)
    course.run()
    assert (state(course), course.pinned()["bens"]) == ("finished", 2)


@pytest.mark.parametrize(
    "order", [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]
)
@pytest.mark.parametrize("files", ["ABC", "ABA", "AAB", "BAA"])
def test_versions_count_in_the_order_of_their_arrival(course, files, order):
    store = course.store
    course.create(graded=True, against=["house"])
    times = [store.time.nanoseconds() for _ in range(2)]
    course.reach_deadline()
    times.append(store.time.nanoseconds())
    sent = {
        course.submit("Ben", "bens", files[n], arrived=times[n]).version: files[n] for n in order
    }
    course.step()
    assert sent[course.pinned()["bens"]] == files[1], "the last that met the deadline"
    assert sent[store.bots.get("bens").version] == files[2]
    assert store.bots.get("bens").created_at.ToNanoseconds() == times[0]
