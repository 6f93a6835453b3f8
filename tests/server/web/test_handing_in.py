"""Upload tokens, quotas and retried trials, through the command and the site."""

# ruff: noqa: F811

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from arena.address import Address
from arena.errors import Forbidden, Unauthenticated
from arena.server.access.callers import identify
from arena.server.bots import uploads
from arena.server.people import members, teams, tokens, upload_tokens
from arena.v1.arena_pb2 import TokenChange
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.sandbox.uploads import python_source
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tools.harness import command
from tools.harness.waiting import eventually

ADDRESS = Address("localhost")


class Front:
    def __init__(self, course, folder, site, target):
        self.course, self.folder, self.site, self.target = course, folder, site, target

    def token(self, name):
        return self.course.store.people.issue_token(
            Holder(member=self.course.caller(name).member.key)
        )

    def run(self, name, *words):
        done = command.run_here(self.folder, *words, url=self.target, token=self.token(name))
        return " ".join((done.stdout + done.stderr).split())

    def page(self, name, path, /, **form):
        """With a form, the page that it leads to."""
        headers = {"Accept": "text/html", "Origin": self.site}
        headers["Authorization"] = f"Bearer {self.token(name)}"
        with patient_http.Client(headers=headers) as client:
            method = "POST" if form else "GET"
            answer = client.request(method, self.site + path, data=form, follow_redirects=True)
        return unescape(answer.text)


@pytest.fixture
def front(course, tmp_path):
    with serving(course.store) as (site, target):
        yield Front(course, tmp_path, site, target)


def test_a_job_hands_in_and_fails_when_its_trial_does(course, front):
    invite = re.search(r"arena://\S+", front.run("Ada", "token", "create", "github"))[0]

    def push(verdict):
        (front.folder / "bot.py").write_text(python_source(f"print({verdict.__name__!r})"))
        with ThreadPoolExecutor(1) as worker:
            tried = worker.submit(lambda: verdict(eventually(course.store.bots.trials.all)[0]))
            done = command.run_here(front.folder, "submit", "ours", "bot.py", url=invite)
        tried.result()
        return done

    assert push(course.passes).stdout == "Version 1 of ours is ready.\n"
    done = push(lambda player: uploads.fail_trial(course.store, player, "No module named scipy"))
    assert done.returncode == 1 and "No module named scipy" in done.stderr
    assert course.store.bots.get("ours").team == "pair"
    assert "can only upload" in command.run_here(front.folder, "logs", "ours", url=invite).stderr
    joining = "submit", "ours", "bot.py", "--ladder", "main"
    assert "cannot join a ladder" in command.run_here(front.folder, *joining, url=invite).stderr
    assert "can only upload" in front.page("Ben", "/sign-in", token=invite)
    job = identify(course.store, Address.parse(invite).token, uploading=True)
    with pytest.raises(Forbidden, match="its own"):
        uploads.trial_of(course.store, job, "ours", course.send("Dee", "ours").version)

    assert re.search(r"github\W+Ada", front.run("Dee", "token", "list"))
    assert "no upload token" in front.run("Ben", "token", "revoke", "--upload", "github")
    assert "no longer works" in front.run("Dee", "token", "revoke", "--upload", "github")
    assert "revoked" in command.run_here(front.folder, "submit", "x", "bot.py", url=invite).stderr


def test_the_account_page_makes_shows_and_revokes_a_token(course, front):
    made = front.page("Ada", "/account/upload-tokens", name="job")
    token = re.search(r"gin_upload_\w+", made)[0]
    assert "called job already" in front.page("Dee", "/account/upload-tokens", name="job")
    shown = front.page("Dee", "/account")
    assert "Revoke job" in shown and token not in shown
    assert "Revoke job" not in front.page("Ben", "/account")
    assert "no longer works" in front.page("Dee", "/account/upload-tokens/revoke", name="job")
    with pytest.raises(Unauthenticated):
        identify(course.store, token, uploading=True)


def test_a_token_ends_for_good_when_its_maker_leaves_is_removed_or_replaces_their_own(course):
    store, admin = course.store, course.admin

    def leave_and_return():
        teams.leave(store, course.caller("Ada"), [])
        teams.join(store, admin, "pair", ["Ada"])

    def be_removed_and_restored():
        members.remove(store, admin, "Ada")
        members.restore(store, admin, "Ada")

    def rotate():
        tokens.change_token(store, course.caller("Ada"), ADDRESS, TokenChange())

    upload_tokens.create(store, course.caller("Dee"), ADDRESS, "stays")
    for change in leave_and_return, be_removed_and_restored, rotate:
        token = upload_tokens.create(store, course.caller("Ada"), ADDRESS, "job").token
        change()
        with pytest.raises(Unauthenticated):
            identify(store, token, uploading=True)
    assert [t.name for t in upload_tokens.list_tokens(store, course.caller("Dee"))] == ["stays"]


def test_an_admins_upload_token_cannot_touch_a_students_bot(course):
    course.submit("Ben", "ben")
    token = upload_tokens.create(course.store, course.admin, ADDRESS, "job").token
    job = identify(course.store, token, uploading=True)
    assert not job.owns(bot := course.store.bots.get("ben")) and not job.may_inspect(bot)


def test_quotas_are_set_shown_and_freed(course, front):
    assert "3 versions of each" in front.run("admin", "admin", "policy", "--versions-per-bot", 3)
    settings = {"team_size": 2, "members_only": 1, "bots_per_team": 2}
    assert "from 1 to" in front.page(
        "admin", "/staff/settings/policy", **settings, megabytes_per_team=0
    )
    front.page("admin", "/staff/settings/policy", **settings, megabytes_per_team=5)
    course.submit("Ben", "scratch")
    for _ in range(3):
        course.submit("Ben", "ben")
    course.create(graded=True)
    (front.folder / "bot.py").write_text(python_source())
    with ThreadPoolExecutor(1) as worker:
        worker.submit(lambda: course.passes(eventually(course.store.bots.trials.all)[0]))
        said = front.run("Ben", "submit", "ben", "bot.py")
    told = "To make room, the arena retired version 1 of ben."
    assert "If this version passes, the arena will retire version 1 of ben." in said
    assert told in said and told in front.page("Ben", "/")
    for shown in front.run("Ben", "quota"), front.page("Ben", "/account/quota"):
        assert "2 of its 2 places" in shown and "of its 5.0 MB" in shown
        assert "it is the current version" in shown
    assert "is retired" in front.page("Ben", "/account/retire-version", bot="ben", version=2)
    assert "cannot be retired" in front.run("Ben", "retire", "ben", 4)
    assert "1 of its 2 places" in front.run("Ben", "retire", "scratch")
    assert "entry in cup" in front.page("Ben", "/account/retire-bot", bot="ben")
    assert "0 of its 2" in front.page("Ben", "/account/retire-bot", bot="ben", give_up_entries=1)
    assert ">retired<" in front.page("Cyd", "/bots/ben")


def test_the_staff_give_up_a_trial_read_the_upload_and_try_it_again(course, front):
    course.create(graded=True)
    player, here = course.send("Ben", "ben", "my idea"), "/staff/bots/ben"
    assert "Give up version 1" in front.page("admin", here)
    assert "was given up" in front.page("admin", f"{here}/give-up", version=1, reason="Stuck")
    shown = front.page("Tess", here)
    assert "my idea" in shown and "Try version 1 again" in shown
    assert "Give a reason" in front.page("Tess", f"{here}/retry-trial", version=1)
    counts = "If it passes, it counts in cup."
    assert counts in front.page("Tess", f"{here}/retry-trial", version=1, reason="Mended")
    uploads.fail_trial(course.store, player, "No module named scipy")
    assert counts in front.run("Tess", "admin", "retry-trial", "ben", 1, "--reason", "Added it")
    assert course.store.bots.trials.all() == [player]
