"""The limit on requests, under a clock that moves only when the test says so."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.client.connection import Connection
from arena.errors import ArenaError
from arena.server.access import limits
from arena.server.access.limits import REQUEST_BURST, REQUESTS_PER_SECOND, Throttle
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving


def test_a_member_gets_a_burst_and_then_a_steady_rate(store, monkeypatch):  # noqa: F811
    course, now = GradedClass(store), 0.0
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: now))
    ada, ben = (
        store.people.issue_token(Holder(member=course.caller(name).member.key))
        for name in ("Ada", "Ben")
    )

    def calls_allowed(token):
        answers = []
        with (
            Connection(replace(Address.parse(target), token=token)) as member,
            pytest.raises(ArenaError, match="Too many requests"),
        ):
            for _ in range(2 * REQUEST_BURST):
                answers.append(member.call(member.public.Describe, Empty()))
        return len(answers)

    with serving(store, throttle=Throttle()) as (site, target):
        assert calls_allowed(ada) == pytest.approx(REQUEST_BURST, abs=1)
        page = patient_http.get(site, headers={"Authorization": f"Bearer {ada}"})
        assert page.status_code == 429
        assert calls_allowed(ben) == pytest.approx(REQUEST_BURST, abs=1)
        now += 1
        assert calls_allowed(ada) == pytest.approx(REQUESTS_PER_SECOND, abs=1)
