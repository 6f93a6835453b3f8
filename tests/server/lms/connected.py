"""A class whose arena is a tool of the LMS in foreign_lms.py."""

import re
from html import unescape

from arena.address import Address
from arena.server.access.callers import signed_in
from arena.server.access.directory import Directory
from arena.server.grading import own_grade
from arena.server.lms import deliveries, platforms, roster_sync, sending
from arena.server.store.transactions import transaction
from arena.v1.lms_pb2 import Lms
from arena.v1.storage_pb2 import Holder
from tests import patient_http
from tests.server.lms.foreign_lms import ASSISTANT, COURSE, INSTRUCTOR, Person, key_pair
from tests.server.service.graded_class import GradedClass
from tools.harness.command import run_here

ADA, BEN, CYD, DEE = (
    Person(f"id-{name}", name, email=f"{name}@school.test", lis_person_sourcedid=f"00{name}")
    for name in ("Ada", "Ben", "Cyd", "Dee")
)
EVE = Person("id-Eve", "Eve Ó’Neill", email="eve@school.test")
PROF = Person("id-Prof", "Prof", (INSTRUCTOR,), "prof@school.test")
TESS = Person("id-Tess", "Tess", (INSTRUCTOR, ASSISTANT), lis_person_sourcedid="00Tess")


class ConnectedClass(GradedClass):
    def __init__(self, store, lms, target, folder):
        super().__init__(store)
        self.lms, self.site, self.target, self.folder = lms, lms.site, target, folder
        self.address = Address(target, site=lms.site)
        lms.people += [ADA, BEN, CYD, DEE, EVE, PROF, TESS]
        transaction(store.secrets.put)("lms:own-key", key_pair(0)[0])  # making one is slow
        platforms.add(store, self.admin, self.address, Lms(name="school", **lms.settings))

    def connect(self, course=COURSE):
        """And its teacher follows the link, by which the arena learns of its services."""
        platforms.connect(self.store, self.admin, self.address, "school", course)
        assert self.launch(PROF, course=course).admin

    def token(self, name):
        return transaction(self.store.people.issue_token)(Holder(member=self.member(name).key))

    def member(self, name):
        return Directory(self.store).find(name, self.admin)

    def browser(self, name=""):
        client = patient_http.Client(base_url=self.site)
        if name:
            client.post("/sign-in", data={"token": self.token(name)}, headers={"Origin": self.site})
            assert self.signed_in(client).name == name
        return client

    def signed_in(self, client):
        caller = signed_in(self.store, client.cookies.get(f"arena-{self.store.id}", ""))
        return caller and caller.member

    def answer_for(self, client, person, **link):
        """The form that the LMS has the browser post to the arena."""
        page = client.get(self.lms.link(person, **link), follow_redirects=True).text
        return {k: unescape(v) for k, v in re.findall(r'name="(\w+)" value="([^"]*)"', page)}

    def post(self, client, form):
        """The member whom it signs in, or else the reason."""
        headers = {"Origin": self.lms.url, "Sec-Fetch-Site": "cross-site"}
        reply = client.post("/lms/launch", data=form, headers=headers)
        if reply.is_redirect:
            reply = client.get(reply.headers["location"])
        if ticket := re.search(r'name="ticket" value="(\w+)"', reply.text):
            headers = {"Origin": self.site}
            reply = client.post("/lms/arrive", data={"ticket": ticket[1]}, headers=headers)
        return self.signed_in(client) if reply.is_redirect else reply.json()["error"]

    def launch(self, person, signed_in_as="", **link):
        client = self.browser(signed_in_as)
        try:
            return self.post(client, self.answer_for(client, person, **link))
        finally:
            client.close()

    def sync(self, dry_run=False):
        return roster_sync.sync(self.store, self.admin, "", dry_run)

    def command(self, *words):
        settings = {"url": self.target, "token": self.token("admin")}
        return run_here(self.folder, "admin", "lms", *words, **settings)

    def release(self):
        own_grade.release(self.store, self.admin, "cup")

    def send(self):
        """One round. Returns each student's state."""
        sending.send_what_is_owed(self.store)
        return {row.member: row.state for each in self.deliveries() for row in each.grades}

    def deliveries(self):
        return deliveries.list_deliveries(self.store, self.admin, "", "").deliveries
