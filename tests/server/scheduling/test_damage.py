"""One damaged competition stops neither the others, nor the status, the lists and backups."""

import pytest

from arena.errors import ArenaError
from arena.server.competitions import closing, creating
from arena.server.grading import submissions
from arena.server.health import backups
from arena.server.health.status import status
from arena.server.people import teams
from arena.server.people.members import first_admin_token
from arena.server.results.retention import archive_old_games
from arena.server.scheduling.formats import FORMATS
from arena.server.store import keys
from arena.server.store.people import digest
from arena.server.store.transactions import transaction
from arena.server.workers.scheduler import SchedulerLoop
from arena.v1.arena_pb2 import Creation
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Competition, Entry
from tests import patient_http
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving

# ruff: noqa: F811


def unreadable_row(store, _):
    store.redis.hset(keys.COMPETITIONS, "worn", b"\xff\xff")


def empty_row(store, _):
    store.redis.hset(keys.COMPETITIONS, "worn", b"")


def unknown_format(store, _):
    store.competitions.change("Worn", lambda found: setattr(found, "format", "pyramid"))


def unreadable_entry(store, _):
    store.redis.hset(keys.entries("Worn"), "bens", b"\xff\xff")


def missing_bot(store, _):
    transaction(store.competitions.put_entry)(
        Entry(competition="Worn", bot="ghost", version=1, state="active")
    )


def queue_of_the_wrong_type(store, _):
    store.redis.set(keys.queue("Worn"), "text")


def planner_that_raises(_, monkeypatch):
    monkeypatch.setitem(FORMATS, "swiss", FORMATS["swiss"]._replace(plan=lambda *_: 1 / 0))


@pytest.mark.parametrize(
    "damage",
    [
        unreadable_row,
        empty_row,
        unknown_format,
        unreadable_entry,
        missing_bot,
        queue_of_the_wrong_type,
        planner_that_raises,
    ],
)
def test_the_others_go_on_and_the_status_names_it(course, monkeypatch, damage):
    store, token = course.store, first_admin_token(course.store)
    course.submit("Ben", "bens")
    ben = Holder(member=course.caller("Ben").member.key)
    transaction(store.people.tokens.put)(digest(bens_token := "for-ben"), ben)
    worn = Competition(name="Worn", format="swiss", games=2)
    creating.create_tournament(store, course.admin, Creation(competition=worn))
    course.play(store.matches.unfinished("Worn")[0].id)
    course.create()
    course.reach_deadline()
    games = store.receipts.count().counts["games"]
    damage(store, monkeypatch)
    row = store.redis.hget(keys.COMPETITIONS, "worn")

    scheduler = SchedulerLoop(store, None, "scheduler")
    scheduler.tick()
    assert course.run()["bens"] == 40
    scheduler.tick()
    assert store.competitions.get("cup").state == "finished"
    assert store.receipts.count().counts["games"] == games + 60, "or play would be put on hold"
    (said,) = [p for p in status(store, course.admin).problems if "damaged" in p]
    assert said.startswith("Worn is damaged")
    archive_old_games(store, 1000)
    assert store.redis.hget(keys.COMPETITIONS, "worn") == row
    if damage is not queue_of_the_wrong_type:
        assert list(backups.back_up(store, course.admin))

    lists = ["/", "/competitions", "/tournaments/cup", "/bots", "/api/v1/competitions"]
    lists += ["/api/v1/bots/bens", "/api/v1/entries"]
    for_staff = ["/staff", "/staff/health", "/staff/rulings", "/metrics"]
    with serving(store) as (site, _):
        for who, paths in (token, lists + for_staff), (bens_token, lists):
            signed_in = {"Authorization": f"Bearer {who}"}
            with patient_http.Client(
                base_url=site, headers=signed_in, follow_redirects=True
            ) as browser:
                assert [path for path in paths if browser.get(path).status_code != 200] == []
                assert "Worn" in browser.get("/competitions").text


def test_a_row_that_cannot_be_read_is_hidden_and_never_overwritten(course):
    course.create()
    course.store.redis.hset(keys.COMPETITIONS, "cup", b"\xff")
    assert course.store.competitions.get("cup").hidden
    with pytest.raises(ArenaError, match="damaged"):
        closing.close(course.store, course.admin, "cup", "tournament", "Broken")
    for refused in lambda: course.extend("Ben"), course.results, course.grades:
        with pytest.raises(ArenaError, match="damaged"):
            refused()
    assert course.store.redis.hget(keys.COMPETITIONS, "cup") == b"\xff"


def test_a_damaged_tournament_that_is_open_spoils_no_list_of_entries(course):
    course.create(graded=True)
    course.submit("Ada", "ours")
    course.store.redis.hset(keys.entries("cup"), "ours", b"\xff\xff")
    listed = submissions.list_submissions(course.store, course.admin)
    assert {each.student.name for each in listed if each.has_working_bot} == {"Ada", "Dee"}
    assert "every bot of pair" in teams.losses(course.store, course.caller("Ada"), [])[0]
