import os
import shutil

import pytest

from arena.server.health import daily_backups, losses
from arena.server.health.daily_backups import DAY, HOUR, DailyBackups, is_due, surplus
from arena.server.health.status import status
from arena.server.results.retention import archive_old_games
from arena.server.store import backup, keys
from arena.server.store.backup_folder import Daily
from arena.server.store.receipts import RECEIPT_FILE
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.service.graded_class import GradedClass, from_now
from tests.server.service.test_past_results import close_ladder, play_ladder, shown
from tests.server.store.test_scripts import store, url  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def daily(course, tmp_path):
    course.store.receipts.renew(tmp_path / RECEIPT_FILE)
    return DailyBackups(course.store, 2, tmp_path / RECEIPT_FILE)


def files(store):
    return sorted(store.backups.path.glob("*"))


def made_earlier(store, *days_ago):
    store.backups.path.mkdir(exist_ok=True)
    for days in days_ago:
        (store.backups.path / Daily(int(store.time.seconds() - days * DAY), True).name).touch()
    return files(store)


def test_a_backup_is_due_after_a_day_and_waits_a_while_for_deadlines():
    made = [Daily(0, True)]
    assert is_due([], 0, []) and is_due(made, DAY, []) and not is_due(made, DAY - 1, [])
    for minutes_to_go, due in (61, True), (59, False), (-9, False), (-11, True):
        assert is_due(made, DAY, [DAY + 60 * minutes_to_go]) == due
    assert is_due(made, DAY + 6 * HOUR, [DAY + 6 * HOUR])


def test_the_last_whole_backup_and_the_last_before_a_loss_are_kept():
    made = [Daily(day, is_whole=day < 5) for day in range(1, 10)]
    assert [each.at for each in surplus(made, 2, [])] == [1, 2, 3, 5, 6, 7]
    assert [each.at for each in surplus(made, 2, [3, 7])] == [1, 3, 5, 7]


def test_one_private_backup_is_made_however_many_look_and_it_restores(course, daily, tmp_path):
    store = course.store
    play_ladder(course)
    before = close_ladder(course)
    with store.lease(keys.BACKING_UP, 10).held():  # by another API
        daily.check()
    assert not status(store, course.admin).HasField("last_backup")
    daily.check()
    [file] = files(store)
    written = file.stat()
    DailyBackups(store, 2, tmp_path / RECEIPT_FILE).check()
    assert files(store) == [file] and os.path.samestat(file.stat(), written) and not daily.problem
    assert written.st_mode & 0o077 == file.parent.stat().st_mode & 0o077 == 0
    assert Daily(status(store, course.admin).last_backup.seconds, True).name == file.name
    store.redis.flushall()
    with file.open("rb") as saved:
        assert backup.restore(store, saved) == 400
    assert shown(course, "main") == before


def test_only_the_oldest_daily_backups_are_deleted(course, daily):
    *_, newest, from_a_wrong_clock = made_earlier(course.store, 4, 3, 2, -365)
    (other := newest.with_name("before-upgrade-2027-01-01-ab.backup")).touch()
    daily.check()
    [today] = set(files(course.store)) - {other, newest, from_a_wrong_clock}
    assert today.stat().st_size and len(files(course.store)) == 4


def test_keeping_none_turns_it_off_and_deletes_nothing(course, tmp_path):
    before = made_earlier(course.store, 3, 2)
    DailyBackups(course.store, 0, tmp_path / RECEIPT_FILE).check()
    assert files(course.store) == before


def test_none_is_made_in_the_hour_before_a_deadline(course, daily):
    course.create()
    course.store.competitions.change("cup", lambda cup: cup.deadline.CopyFrom(from_now(1800)))
    daily.check()
    assert not files(course.store) and not daily.problem


def test_a_loss_costs_no_backup(course, daily):
    store = course.store
    play_ladder(course)
    store.receipts.renew(store.backups.path.with_name(RECEIPT_FILE))
    before = made_earlier(store, 4, 3, 2)
    store.redis.flushall()
    after = GradedClass(store)
    daily.check()
    assert files(store) == before
    losses.accept_loss(store, after.admin, "The disk failed.")
    [ruling] = store.rulings.all()
    store.rulings.change(ruling.id, lambda it: it.at.FromSeconds(it.at.seconds - int(3.5 * DAY)))
    daily.check()
    assert files(store)[:-1] == [before[0], before[2]]


def test_an_empty_arena_pushes_no_backup_out(store, tmp_path):
    before = made_earlier(store, 3, 2)
    DailyBackups(store, 1, tmp_path / RECEIPT_FILE).check()
    assert files(store) == before


def test_a_backup_during_which_redis_was_emptied_is_not_kept(course, daily, monkeypatch):
    def back_up(*given, real=backup.back_up):
        yield from real(*given)
        course.store.redis.flushall()

    monkeypatch.setattr(backup, "back_up", back_up)
    daily.check()
    assert not files(course.store)


def test_an_incomplete_backup_is_a_problem_and_spares_the_last_whole_one(course, tmp_path):
    play_ladder(course)
    close_ladder(course)
    archive_old_games(course.store, 0)
    next(tmp_path.glob("archive/*.games")).unlink()
    [whole] = made_earlier(course.store, 2)
    (daily := DailyBackups(course.store, 1, tmp_path / RECEIPT_FILE)).check()
    assert files(course.store)[0] == whole and files(course.store)[1].suffix == ".incomplete"
    assert "is incomplete" in daily.problem


def test_a_backup_that_does_not_open_is_a_problem_and_replaces_none(course, daily, monkeypatch):
    before = made_earlier(course.store, 3, 2)
    cut_short = b"".join(backup.back_up(course.store))[:-1]
    monkeypatch.setattr(backup, "back_up", lambda *_: iter([cut_short]))
    daily.check()
    assert files(course.store) == before and "could not be made" in daily.problem


def test_a_backup_leaves_room_on_the_disk_and_is_tried_again(course, daily, monkeypatch):
    monkeypatch.setattr(daily_backups, "_RETRY_SECONDS", 0)
    with monkeypatch.context() as patch:
        usage = shutil.disk_usage("/")._replace(total=100 << 30, free=1 << 30)
        patch.setattr(shutil, "disk_usage", lambda _: usage)
        daily.check()
    assert not files(course.store) and "too little room" in daily.problem
    daily.check()
    assert len(files(course.store)) == 1 and not daily.problem


def test_a_backup_that_keeps_being_put_off_is_a_problem(course, daily, monkeypatch):
    monkeypatch.setattr(daily_backups, "_OVERDUE_SECONDS", -1)
    assert not daily.problem
    course.create()
    daily.check()
    assert "overdue" in daily.problem
