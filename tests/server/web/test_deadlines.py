"""Late work and an outage at a deadline, through the command and the site."""

# ruff: noqa: F811

import re
from io import BytesIO

from arena.server.competitions import outages
from arena.server.store import backup
from tests import patient_http
from tests.server.sandbox.uploads import python_source
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.service.outages import stay_down
from tests.server.service.test_late_work import play
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tests.server.web.test_handing_in import Front, front  # noqa: F401
from tools.harness.waiting import eventually


def test_a_team_hands_in_late_by_command_or_on_its_page(course, front):
    assert 'name="late"' not in front.page("Cyd", "/")
    play(course)
    course.run()
    assert "arena submit NAME BOT --late cup" in front.run("Ben", "entries")
    (front.folder / "bot.py").write_text(python_source("print('better')"))
    submit = "submit", "ben", "bot.py", "--no-wait", "--late"
    assert "There is no" in front.run("Ben", *submit, "cpu")
    assert "Version 2 of ben will count as late work" in front.run("Ben", *submit, "CUP")

    page = front.page("Cyd", "/")
    assert re.search(r'name="late">.*?<option>cup<', page, re.S) and "loses 10% of its" in page
    sent = patient_http.post(
        f"{front.site}/account/upload",
        data={"name": "cyd", "ladder": "", "late": "cup"},
        files={"file": ("bot.py", python_source())},
        headers={"Authorization": f"Bearer {front.token('Cyd')}", "Origin": front.site},
    )
    assert sent.status_code == 303, sent.text
    for player in course.store.bots.trials.all():
        course.passes(player)
    course.run()
    assert {name for name, g in course.grades().items() if g.lateness.penalty} == {"Ben", "Cyd"}
    assert "It was handed in" in front.page("Cyd", "/")


def test_after_an_outage_across_a_deadline_an_admin_decides(course, tmp_path):
    store, names = course.store, ("cup", "by-page", "by-command", "met")

    def pass_deadlines(*names):
        for name in names:
            store.competitions.change(name, lambda it: store.time.stamp(it.deadline))

    def waiting():
        for name in names:
            course.step(name)
        return {name for name in names if store.competitions.get(name).state == "open"}

    course.submit("Ben", "ben")
    for name in names:
        course.create(name=name, pass_against="house")
    with serving(store):
        pass_deadlines("met")
        met = store.time.nanoseconds()
        eventually(lambda: store.bots.arrivals.uptime.read()[0] > met)
    pass_deadlines(*names[:3])
    assert course.planned("met").actions and not course.planned("cup").actions
    stay_down()

    with serving(store) as (site, target):
        front = Front(course, tmp_path, site, target)
        assert waiting() == set(names[:3])
        for words in ("status",), ("tournament", "show", "cup"):
            assert "cup waits for an admin" in front.run("Ben", *words)
        assert "Let it begin" in front.page("admin", "/staff/competitions/by-page")
        front.page("admin", "/staff/competitions/by-page/begin", reason="It was brief.")
        assert "begins with" in front.run("admin", "tournament", "begin", "by-command")
        assert "not waiting for you" in front.run("admin", "tournament", "begin", "met")
        front.run("admin", "tournament", "extend", "cup", "--deadline", "1d")
        assert waiting() == {"cup"} and "waits for an admin" not in front.run("Ben", "status")
        assert "the deadline was kept" in front.run("Ben", "tournament", "show", "by-page")
        course.submit("Cyd", "cyd")
        course.reach_deadline()
        course.run()
        assert course.grades()["Cyd"].bot == "cyd"


def test_a_backup_that_is_restored_after_a_deadline_begins_nothing_by_itself(course):
    store = course.store
    course.submit("Ben", "ben")
    for name in "cup", "later":
        course.create(name=name, pass_against="house")
    store.competitions.change("cup", lambda it: store.time.stamp(it.deadline))
    saved = BytesIO(b"".join(backup.back_up(store)))
    store.redis.flushall()
    backup.restore(store, saved)
    assert "a backup was restored" in course.step().hold_ups[0]
    store.competitions.change("later", lambda it: store.time.stamp(it.deadline))
    assert course.planned("later").actions and not course.planned().actions
    outages.let_begin(store, course.admin, "cup", "Nothing is missing.")
    course.run()
    assert course.grades()["Ben"].HasField("points")
