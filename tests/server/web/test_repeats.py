"""A form or a command that is sent twice acts once."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from hashlib import sha256
from pathlib import Path

import pytest

import arena.server
from arena.address import Address
from arena.client.connection import Connection
from arena.client.repeats import RequestKeys
from arena.endpoint import Endpoint
from arena.errors import ArenaError
from arena.server.access.callers import begin_session, identify
from arena.server.access.limits import Throttle
from arena.server.api.server import METHODS
from arena.server.bots.pages.submitting import UPLOAD_PATH
from arena.server.site.app import create_site
from arena.server.site.rendering import _with_form_keys
from arena.server.store.answers import KeptAnswer
from arena.v1.arena_pb2 import TokenChange
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.browser import browser, page  # noqa: F401
from tests.server.service.graded_class import GradedClass, from_now
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.test_permissions import routes_of
from tests.server.web.site_only import serving
from tools.harness.command import run_here

KEY = "0123456789abcdef" * 2
# These take a file. The same files make no second version, and a restore needs an empty arena.
SENT_AS_FILES = {"Arena.Upload", "Files.Keep", "Admin.Restore", f"POST {UPLOAD_PATH}"}
STREAMS_THAT_READ = {"Arena.Download", "Admin.Backup", "Admin.ExportSources", "Review.GetSource"}
STREAMS_THAT_READ |= {"Files.Fetch", "NextTerm.ExportTemplate", "Membership.ExportPersonalData"}


class Course(GradedClass):
    def __init__(self, store, stack):  # noqa: F811
        super().__init__(store)
        self.web, self.target = stack.enter_context(serving(store))
        headers = {"Origin": self.web, "Accept": "text/html"}
        client = patient_http.Client(base_url=self.web, headers=headers)
        self.site = stack.enter_context(client)

    def token(self, name):
        return self.store.people.issue_token(Holder(member=self.caller(name).member.key))

    def sign_in(self, name):
        self.site.post("/sign-in", data={"token": self.token(name)})

    def form_key(self, path):
        return {"form-key": re.search(r'"form-key" value="(\w+)"', self.site.get(path).text)[1]}

    def keep(self, *request, answer):
        KeptAnswer(self.store.redis, b"".join(sha256(p).digest() for p in request)).put(answer)

    def tables(self):
        names = set(self.store.redis.scan_iter("arena:*"))
        return {n: self.store.redis.dump(n) for n in names if not n.startswith(b"arena:live:")}


@pytest.fixture
def course(store, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    with ExitStack() as stack:
        yield Course(store, stack)


def test_every_form_gets_a_key():
    folder = Path(arena.server.__file__).parent
    text = "".join(path.read_text(encoding="utf-8") for path in folder.rglob("*.html"))
    forms = re.findall(r"""method\s*=\s*["']?post""", text, re.IGNORECASE)
    assert _with_form_keys(text).count('name="form-key"') == len(forms) > 20


def test_every_route_answers_a_repeat_from_what_was_kept(course):
    site = create_site(course.store, Address("arena.test"), Throttle())
    changing = {route for route in routes_of(site) if not route.startswith("GET ")}
    for route in changing - SENT_AS_FILES:
        method, path = re.sub(r"\{.*?\}", "1", route).split()
        kept = b'["", "", 200, []]\nkept'
        course.keep(f"{path} ".encode(), f"form-key={KEY}".encode(), answer=kept)
        assert course.site.request(method, path, data={"form-key": KEY}).text == "kept", route


def test_every_call_answers_a_repeat_from_what_was_kept(course):
    unary = {n: m for n, m in METHODS.items() if not (m.client_streaming or m.server_streaming)}
    assert METHODS.keys() - unary.keys() <= SENT_AS_FILES | STREAMS_THAT_READ | {"Lobby.Wait"}
    with Endpoint(course.target).channel() as channel:
        for name, method in unary.items():
            kept = b"\xf8\xff\x03\x01"  # a field that no message has
            course.keep(f"{KEY} {method.full_name} ".encode(), b"", answer=kept)
            call = channel.unary_unary(f"/{method.containing_service.full_name}/{method.name}")
            assert call(b"", metadata=[("arena-request-key", KEY)], timeout=60) == kept, name


def test_a_double_click_adds_one_member_and_shows_the_one_link_twice(course):
    course.sign_in("admin")
    form = course.form_key("/staff/roster/add") | {"name": "Eve", "role": "member"}
    with ThreadPoolExecutor(6) as clicks:
        pages = list(
            clicks.map(lambda _: course.site.post("/staff/roster/add", data=form), "123456")
        )
    [code] = {re.search(r"/welcome#([\w-]+)", each.text)[1] for each in pages}
    kept = course.store.redis
    assert not any(code.encode() in (kept.get(n) or b"") for n in kept.scan_iter("*:answer:*"))

    changed = course.site.post("/staff/roster/add", data=form | {"name": "Fay"})
    assert changed.status_code == 200 and code not in changed.text
    assert course.site.post("/welcome", data={"link": code}).status_code == 200


def test_a_form_sent_again_without_its_session_does_not_get_the_first_answer(course):
    """A shared computer may forget its cookies, and keep the Back button's history."""
    course.sign_in("Tess")
    form = course.form_key("/") | {"member": course.caller("Ada").member.key}
    assert "/welcome#" in course.site.post("/staff/roster/invites", data=form).text
    course.site.cookies.clear()
    assert course.site.post("/staff/roster/invites", data=form).status_code == 401
    course.sign_in("Ben")
    assert course.site.post("/staff/roster/invites", data=form).status_code == 403


def test_reloading_the_welcome_page_shows_the_invite_until_signing_out(course):
    course.sign_in("Tess")
    asked = {"member": course.caller("Ada").member.key}
    code = re.search(
        r"#([0-9a-f]+-\w+)", course.site.post("/staff/roster/invites", data=asked).text
    )
    course.site.post("/sign-out")
    form = course.form_key("/welcome") | {"link": code[1]}
    first, second = (course.site.post("/welcome", data=form).text for _ in range(2))
    assert "arena://gin_" in first and second == first
    course.site.post("/sign-out")
    assert "link does not work" in course.site.post("/welcome", data=form).text


def test_a_form_that_was_refused_can_be_sent_again(course):
    course.sign_in("Ben")
    form = course.form_key("/") | {"member": "Eve", "team": "aces"}
    assert course.site.post("/team/create", data=form).status_code == 404
    course.enrol("Eve")
    assert course.site.post("/team/create", data=form).status_code == 303


def test_reloading_an_import_in_a_browser_shows_the_same_links(course, page):  # noqa: F811
    cookie = begin_session(course.store, identify(course.store, course.token("admin")))
    page.context.add_cookies(
        [{"name": f"arena-{course.store.id}", "value": cookie, "url": course.web}]
    )
    page.goto(f"{course.web}/staff/roster/add")
    roster = {"name": "class.csv", "mimeType": "text/csv", "buffer": b"name,id\nEve,5\nFay,6\n"}
    page.locator("input[type=file]").set_input_files(roster)
    page.locator("form[action$=preview] button").click()
    page.locator("form[action$=import] button").click()
    page.locator(".invites").wait_for()
    links = page.locator(".invites pre").all_inner_texts()
    page.reload()
    assert len(links) == 2 and page.locator(".invites pre").all_inner_texts() == links


def test_uploading_the_same_file_twice_at_once_makes_one_version(course):
    course.sign_in("Ada")
    source = b"from arena.sdk import Bot\nclass Mine(Bot): pass\n"

    def upload(_):
        files = {"file": ("mine.py", source)}
        return course.site.post(UPLOAD_PATH, data={"name": "mine"}, files=files).status_code

    with ThreadPoolExecutor(3) as clicks:
        assert list(clicks.map(upload, "123")) == [303] * 3
    assert len(course.store.bots.versions("mine").all()) == 1


def test_a_call_whose_answer_was_lost_gets_it_when_it_is_made_again(course, monkeypatch):
    """The first call has replaced the very token that the second is made with."""
    address = Address.parse(f"{course.token('Ada')}@{course.target}")
    intercept, lost = RequestKeys.intercept_unary_unary, []

    def interrupted(keys, continuation, details, request):
        def lose(*call):
            lost.append(continuation(*call).result())
            raise KeyboardInterrupt

        return intercept(keys, lose, details, request)

    def rotate():
        with Connection(address) as connection:
            return connection.call(connection.public.ChangeToken, TokenChange())

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(RequestKeys, "intercept_unary_unary", interrupted)
        rotate()
    assert rotate() == lost[0] and identify(course.store, lost[0].token).member.name == "Ada"
    with pytest.raises(ArenaError, match="revoked"):
        rotate()


def test_a_command_that_is_typed_twice_changes_nothing_the_second_time(course, tmp_path):
    course.upload("Ada", "ada", 50)
    course.upload("Ben", "ben", 50)
    course.create("ada", "ben")
    token = course.token("admin")
    later, latest = (from_now(hours * 3600).ToJsonString()[:19] + "Z" for hours in (2, 3))
    for words in [
        "admin announce Welcome",
        "admin member add Eve",
        "submit far --remote",
        "team create aces Cyd Dee",
        "ladder create main",
        "challenge ada ben",
        f"tournament extend cup --deadline {later} --reason Outage",
        f"tournament extend cup --member Ada --deadline {latest} --reason Ill",
        "admin disqualify ben --reason Copied",
        "admin member remove Eve",
        "tournament cancel cup --reason Over",
    ]:
        first = run_here(tmp_path, *words.split(), url=course.target, token=token)
        assert first.returncode == 0, (words, first.stderr)
        then = course.tables()
        run_here(tmp_path, *words.split(), url=course.target, token=token)
        assert course.tables() == then, words
