"""An upload that the arena cannot try holds up no other team, and costs its own nothing."""

import gc
import weakref

import pytest

from arena.errors import ArenaError, Forbidden
from arena.seating.pipe import BotFailed
from arena.server.bots import uploads
from arena.server.competitions import creating
from arena.server.grading import grades
from arena.server.health.status import status
from arena.server.results.visibility import Visibility
from arena.server.sandbox.runtimes import read_runtimes
from arena.server.sandbox.trusted import ProcessSandbox
from arena.server.store import keys
from arena.server.workers import trial
from arena.server.workers.context import WorkerContext
from arena.v1.arena_pb2 import Creation
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Part
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving_workers

# ruff: noqa: F811


class Killed(BaseException):
    pass


def worker_is_there(course, problem=""):
    part = Part(kind="worker", id="w", slots=2, cpus=2, sandbox_problem=problem)
    course.store.live.beat(LivePart(part=part))


def worker(course):
    return WorkerContext(course.store, "w", 2, 2, lambda: ProcessSandbox(read_runtimes(None, {})))


def damage(course, player):
    [file] = course.store.bots.files_of(player.name, player.version).source.values()
    course.store.files._path(file.sha256).write_bytes(b"damaged")


def attempt(course, player):
    with serving_workers(course.store):
        trial.try_upload(worker(course), player)
    worker_is_there(course)


def with_damaged_upload(course, tries=2, **terms):
    """Ben's second version met the deadline, and its files were damaged afterwards."""
    for member in "Ada", "Ben", "Cyd":
        course.submit(member, member.lower())
    course.create(uploads_only=True, **terms)
    player = course.send("Ben", "ben", "better")
    damage(course, player)
    course.reach_deadline()
    for _ in range(tries):
        attempt(course, player)
    return player


def state(course):
    return course.store.competitions.get("cup").state


def problems(course):
    return " ".join(status(course.store, course.admin).problems)


def test_the_others_go_ahead_and_the_team_is_entered_when_its_trial_passes(course):
    player = with_damaged_upload(course, tries=1)
    assert not course.run(), "one fault may be a passing one"
    attempt(course, player)
    assert course.run() == {"ada": 20, "cyd": 20} and state(course) == "running"
    assert "is damaged, or is missing" in course.store.bots.versions("ben").get(2).error
    assert "cup cannot end without version 2 of ben" in problems(course)

    course.submit("Ben", "ben", "too late")
    assert not course.run()
    course.send("Ben", "ben", "better")
    mended = course.store.bots.files_of("ben", 2).source["bot.py"]
    assert b"better" in course.store.files.read(mended)
    course.passes(player)
    assert course.run()["ben"] == 40
    assert (state(course), course.pinned()) == ("finished", {"ada": 1, "ben": 2, "cyd": 1})


@pytest.mark.parametrize(("form", "stage"), [("round-robin", "end"), ("knockout", "begin")])
def test_an_admin_is_told_how_to_give_it_up(course, form, stage):
    player = with_damaged_upload(course, format=form)
    course.run()
    assert f"cup cannot {stage} without version 2 of ben" in problems(course)
    assert "`arena admin give-up ben 2 --reason TEXT`" in problems(course)
    with pytest.raises(Forbidden):
        uploads.give_up(course.store, course.caller("Ben"), player, "Broken", False)
    ruling = uploads.give_up(course.store, course.admin, player, "Broken", False)
    assert (
        course.store.rulings.get(ruling.id).detail == "the trial of version 2 of ben was given up"
    )
    for member, seen in ("Ben", [ruling.id]), ("Cyd", []):
        assert [r.id for r in Visibility(course.store, course.caller(member)).rulings()] == seen
    course.step()
    assert (state(course), course.pinned()["ben"]) == ("running", 1)
    assert "ben" not in problems(course)
    with pytest.raises(ArenaError, match="nothing to give up"):
        uploads.give_up(course.store, course.admin, player, "Twice", False)


def test_the_team_is_not_failed_while_it_waits(course):
    course.submit("Ada", "ada")
    course.create(pass_against="house", against=["house"])
    player = course.send("Ben", "ben")
    damage(course, player)
    course.reach_deadline()
    attempt(course, player)
    attempt(course, player)
    assert course.run()["ada"]
    graded = grades.grades(course.store, course.admin, "cup")
    assert course.grades()["Ben"].verdict != "fail" and not graded.final
    assert "One team has yet to be entered" in " ".join(course.results().waiting)


def test_an_extension_lets_the_team_replace_it(course):
    with_damaged_upload(course)
    course.run()
    course.extend("Ben")
    course.submit("Ben", "ben")
    course.end_extension("Ben")
    course.run()
    assert (state(course), course.pinned()["ben"]) == ("finished", 3)


def test_everyone_waits_while_no_worker_has_a_sandbox(course):
    with_damaged_upload(course)
    worker_is_there(course, "Docker does not answer.")
    assert not course.run() and state(course) == "open"
    assert "give-up" not in problems(course)


def test_a_trial_that_kills_its_worker_is_stuck_and_is_tried_ever_less_often(course, monkeypatch):
    def die(*_):
        raise Killed

    player, delays = with_damaged_upload(course, tries=0), []
    monkeypatch.setattr(trial, "_build_and_play", die)
    for _ in range(3):
        with pytest.raises(Killed):
            trial.try_upload(worker(course), player)
        delays.append(course.store.redis.ttl(keys.delayed(player.name, player.version)))
    assert delays[0] < 0 < delays[1] <= 30 < delays[2]
    worker_is_there(course)
    assert course.run() == {"ada": 20, "cyd": 20}
    assert "worker keeps stopping" in problems(course)


def test_a_worker_keeps_nothing_of_an_upload_that_it_has_tried(course, monkeypatch):
    made = []

    def fail(sandbox, name, built, logs, is_stopping):
        made.append(weakref.ref(sandbox.keepable(built, logs[0])))
        raise BotFailed("It is no good.")

    monkeypatch.setattr(trial, "time_trial", fail)
    player = course.send("Ben", "ben")
    gc.disable()  # a worker's own collections can be a hundred trials apart
    try:
        attempt(course, player)
        assert [upload() for upload in made] == [None]
    finally:
        gc.enable()


def test_delayed_uploads_do_not_keep_a_team_from_sending_another(course):
    for _ in range(3):
        uploads.delay_trial(course.store, course.send("Ben", "ben"), "The disk is full.")
    assert course.send("Ben", "ben").version == 4


def test_an_assignment_does_not_begin_at_once_without_an_upload_that_is_on_trial(course):
    def begin(name, graded):
        asked = Creation(competition={"name": name, "graded": graded})
        return creating.create_tournament(course.store, course.admin, asked).competition.state

    course.submit("Ada", "ada")
    course.submit("Cyd", "cyd")
    course.send("Cyd", "cyd", draft=True)
    waiting = course.send("Ben", "ben")
    with pytest.raises(ArenaError, match="Version 1 of ben is waiting for its trial"):
        begin("cup", graded=True)
    assert begin("fun", graded=False) == "running"
    course.passes(waiting)
    assert begin("cup", graded=True) == "running"
    assert course.pinned() == {"ada": 1, "ben": 1, "cyd": 1}
