"""What the front pages of a student and of the staff say agrees with the pages they lead to."""

from arena.server.bots import versions
from arena.server.people import teams
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving

# ruff: noqa: F811


def test_they_offer_no_team_that_is_gone_and_count_no_bot_that_never_came(course):
    def read(member, path):
        token = course.store.people.issue_token(Holder(member=course.caller(member).member.key))
        return patient_http.get(site + path, headers={"Authorization": f"Bearer {token}"})

    course.submit("Ada", "ada")
    versions.submit_remote(course.store, course.caller("Ben"), "unseen")
    teams.create(course.store, course.caller("Ben"), "owls", ["Cyd"])
    with serving(course.store) as (site, _):
        assert "2 of 4 students have a working bot" in read("Tess", "/staff/submissions").text
        assert "students with no working bot</dt><dd>2<" in read("Tess", "/staff").text
        assert "Join owls" in read("Cyd", "/").text
        teams.leave(course.store, course.caller("Ben"), [])
        assert "owls" not in read("Cyd", "/").text
        kept = [read("Cyd", path) for path in ("/", "/static/site.css", "/static/none.css")]
    assert [r.headers["cache-control"] for r in kept] == ["no-store", "max-age=300", "no-store"]
