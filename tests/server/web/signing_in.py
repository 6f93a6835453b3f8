"""A class whose site is served once for a whole file of tests, and browsers without Chromium."""

from contextlib import ExitStack

import pytest

from arena.server.people import members
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.service.graded_class import GradedClass
from tests.server.web.scripted_openid_server import CLIENT, SECRET
from tests.server.web.site_only import serving
from tools.harness.command import run_here


class Campus(GradedClass):
    """Ada has the roster id 00Ada and the address ada@uni.test, and so on."""

    def __init__(self, store, web, target, folder, stack):
        super().__init__(store)
        self.web, self.target, self.folder, self._stack = web, target, folder, stack
        for member in members.list_members(store, self.admin):
            member.email = f"{member.name.lower()}@uni.test"
            transaction(store.people.members.put)(member.key, member)

    def token(self, name):
        return self.store.people.issue_token(Holder(member=self.caller(name).member.key))

    def browser(self, name=""):
        """With a name, it has signed in with that member's invite."""
        client = patient_http.Client(base_url=self.web, headers={"Origin": self.web})
        self._stack.enter_context(client)
        if name:
            client.post("/sign-in", data={"token": self.token(name)})
        return client

    def whose(self, browser):
        """The name of the member who is signed in, or None."""
        described = browser.get("/account")
        return described.text.split("<h1>")[1].split("<")[0] if described.is_success else None

    def run(self, *words, by="admin"):
        return run_here(self.folder, *words, url=self.target, token=self.token(by))

    def add_provider(self, issuer, *more, name="uni", saved=None):
        (self.folder / "secret").write_bytes(f"{SECRET}\n".encode() if saved is None else saved)
        client = "--client-id", CLIENT, "--client-secret-file", "secret"
        return self.run("admin", "sign-in", "add", name, "--issuer", issuer, *client, *more)


@pytest.fixture(scope="module")
def served(url, tmp_path_factory):
    store = Store(url, tmp_path_factory.mktemp("data"))
    with store.redis, serving(store) as (web, target):
        yield store, web, target


@pytest.fixture
def campus(served, tmp_path):
    with ExitStack() as stack:
        yield Campus(*served, tmp_path, stack)
    served[0].redis.flushall()
