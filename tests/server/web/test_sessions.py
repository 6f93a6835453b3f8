from contextlib import ExitStack

import pytest

from arena.address import Address
from arena.server.people import members, tokens
from arena.server.store.sessions import SESSION_SECONDS, SESSIONS_PER_MEMBER
from arena.server.store.shared_time import SharedTime
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving


class Course(GradedClass):
    """Ada has one token, with which she signs in on any number of browsers."""

    def __init__(self, store, site):  # noqa: F811
        super().__init__(store)
        self.site, self.cookie = site, f"arena-{store.id}"
        self.token = store.people.issue_token(Holder(member=self.caller("Ada").member.key))

    def ask(self, method, path, cookie="", **more):
        self.site.cookies.clear()
        return self.site.request(
            method, path, headers={"Cookie": f"{self.cookie}={cookie}"}, **more
        )

    def sign_in(self):
        return self.ask("POST", "/sign-in", data={"token": self.token}).cookies[self.cookie]

    def is_signed_in(self, cookie):
        return self.ask("GET", "/account", cookie).status_code == 200


@pytest.fixture
def course(store):  # noqa: F811
    with ExitStack() as stack:
        web, _ = stack.enter_context(serving(store))
        client = patient_http.Client(base_url=web, headers={"Origin": web})
        yield Course(store, stack.enter_context(client))


def test_a_cookie_is_no_token_and_a_token_is_no_cookie(course):
    cookie = course.sign_in()
    assert course.is_signed_in(cookie) and course.token not in cookie
    course.site.cookies.clear()
    as_token = course.site.get("/account", headers={"Authorization": f"Bearer {cookie}"})
    assert as_token.status_code == 401
    assert not any(map(course.is_signed_in, [course.token, cookie[:-1], "", "a.b"]))


def test_signing_out_ends_that_session_alone(course):
    here, elsewhere = course.sign_in(), course.sign_in()
    course.ask("POST", "/sign-out", here)
    assert not course.is_signed_in(here) and course.is_signed_in(elsewhere)


def test_a_session_expires(course, monkeypatch):
    cookie, now = course.sign_in(), course.store.time.nanoseconds()
    monkeypatch.setattr(SharedTime, "nanoseconds", lambda _: now + SESSION_SECONDS * 10**9)
    assert not course.is_signed_in(cookie)


def test_a_session_ends_with_its_token_and_the_account_page_says_who_replaced_that(course):
    cookie, tess = course.sign_in(), course.caller("Tess")
    [new] = tokens.reissue_invites(course.store, tess, Address("arena.test"), ["Ada"])
    assert not course.is_signed_in(cookie)
    cookie = course.ask("POST", "/sign-in", data={"token": new.invite}).cookies[course.cookie]
    assert "the invite of Ada was replaced by Tess" in course.ask("GET", "/account", cookie).text


def test_a_session_ends_for_good_when_its_member_is_removed(course):
    cookie = course.sign_in()
    members.remove(course.store, course.admin, "Ada")
    members.restore(course.store, course.admin, "Ada")
    assert not course.is_signed_in(cookie) and course.is_signed_in(course.sign_in())


def test_one_session_too_many_ends_the_oldest(course):
    first, second, *_ = [course.sign_in() for _ in range(SESSIONS_PER_MEMBER + 1)]
    assert not course.is_signed_in(first) and course.is_signed_in(second)
