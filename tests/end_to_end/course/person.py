"""Someone who uses the site in Chromium, by the words on its links, labels and buttons."""

import csv
import io
import re

from playwright.sync_api import expect

from tools.harness.waiting import eventually

PATIENCE = 240  # seconds
_FETCHED = """async () => {
    const html = await (await fetch(location.href, {headers: {Accept: "text/html"}})).text();
    return new DOMParser().parseFromString(html, "text/html").querySelector("main").textContent;
}"""


class Person:
    """Someone with a browser of their own."""

    def __init__(self, page, site):
        self.page, self.site = page, site

    def open(self, path):
        self.page.goto(self.site + path)

    def follow(self, *links):
        for link in links:
            with self.page.expect_navigation():
                self.page.get_by_role("link", name=link, exact=True).first.click()

    def fill(self, fields):
        for label, value in fields.items():
            field = self.page.get_by_label(re.compile(rf"^\s*{label}\b")).first
            if isinstance(value, bool):
                field.set_checked(value)
            elif isinstance(value, dict):
                field.set_input_files(value)
            elif field.evaluate("field => field.localName") == "select":
                field.select_option(label=value)
            else:
                field.fill(value)

    def submit(self, button, fields=None):
        self.fill(fields or {})
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button, exact=True).first.click()

    def tab_to(self, role, name):
        target = self.page.get_by_role(role, name=name).first
        expect(target).to_be_visible()
        found = target.element_handle()  # finding it by its role again for each key is slow
        for _ in range(60):
            if found.evaluate("found => found === document.activeElement"):
                return self.page.keyboard
            self.page.keyboard.press("Tab")
        raise AssertionError(f"The keyboard does not reach the {role} {name}.")

    def press(self, role, name):
        """With the keyboard alone."""
        with self.page.expect_navigation():
            self.tab_to(role, name).press("Enter")

    def sees(self, text):
        expect(self.page.locator("body")).to_contain_text(text, timeout=1000 * PATIENCE)

    def reads(self):
        return " ".join(self.page.locator("main").text_content().split())

    def reloads_until(self, text):
        """Drawing the page costs CPU that the games need, so until then it is only fetched."""

        def is_there():
            self.page.wait_for_timeout(500)
            if text in " ".join(self.page.evaluate(_FETCHED).split()):
                self.page.reload()
            return text in self.reads()

        eventually(lambda: text in self.reads() or is_there(), PATIENCE)

    def download(self, role, name):
        with self.page.expect_download() as started:
            self.page.get_by_role(role, name=name).click()
        return list(csv.DictReader(io.StringIO(started.value.path().read_text("utf-8-sig"))))

    def use_link(self, link):
        self.page.goto(link)
        self.press("button", "Sign in")
        self.follow("Home")

    def shown_link(self):
        return self.page.locator(".invites pre").text_content()

    def upload(self, name, source):
        self.follow("Home")
        self.submit("Upload", {"Name": name, r"A \.py file": as_file("bot.py", source)})


def as_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
