"""How long each page takes, with 600 students in teams of three, 200 bots and 200,000 games.

A student opens the pages, apart from the staff's, which the admin does. Then the student
opens the home page during each kind of bulk download.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.client.connection import Connection
from arena.competitions.ownership import give_to
from arena.server.people.changing import changing_people
from arena.server.store import Store
from arena.server.store.bots import player_id
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import CompetitionName, GameFilter, Members
from arena.v1.files_pb2 import VersionFiles
from arena.v1.things_pb2 import Member
from tools.harness.running import Arena, kill
from tools.harness.synthetic import LADDER, bot_name, fill

BOTS, TEAM_SIZE, GAMES, TRIES = 200, 3, 200_000, 15
BOT, OTHER = bot_name(100), bot_name(101)
DOWNLOADS_AT_ONCE = 4
DOWNLOADS = [
    f"{way} {what}" for what in ("replays", "backup", "sources") for way in ("site", "gRPC")
]
SOURCE_BYTES = 1 << 18
PAGES = (
    "/",
    "/start",
    "/competitions",
    "/announcements",
    "/bots",
    "/account",
    "/sign-in",
    f"/ladders/{LADDER}",
    "/tournaments/final",
    "/tournaments/coming",
    "/tournaments/knockout",
    "/tournaments/knockout/rounds",
    "/tournaments/swiss",
    "/tournaments/swiss/rounds",
    f"/bots/{BOT}",
    f"/games?competition={LADDER}",
    f"/games?bot={BOT}&opponent={OTHER}&result=loss",
    f"/games?bot={BOT}&result=draw",
    "/matches/5000",
    "/games/5000-7",
    "/games/5000-7/watch",
    "/tv",
    "/tournaments/final/present",
    f"/api/v1/competitions/{LADDER}",
    f"/api/v1/games?bot={BOT}",
    "/staff",
    "/staff/roster",
    "/staff/teams",
    "/staff/submissions",
    f"/staff/bots/{BOT}",
    "/staff/new-tournament",
    f"/staff/competitions/{LADDER}",
    "/staff/competitions/coming",
    "/staff/competitions/coming/grades",
    "/staff/competitions/final/grades",
    "/staff/competitions/coming/similar",
    "/staff/rulings",
    "/staff/announcements",
    "/staff/health",
)


def enrol(arena: Arena) -> str:
    """Give each bot to a team of students. Returns the token of one who owns BOT."""
    students = [
        Member(name=f"Student {n}", roster_id=str(n), email=f"{n}@example.test")
        for n in range(BOTS * TEAM_SIZE)
    ]
    added = arena.admin.call(arena.admin.admin.AddMembers, Members(members=students))

    _form_teams(arena.store())
    return added.credentials[100 * TEAM_SIZE].token


@transaction
def _form_teams(store: Store) -> None:
    with changing_people(store) as people:
        bots = {bot.name: bot for bot in people.bots}
        for member in people.members:
            if member.roster_id:
                place = int(member.roster_id) // TEAM_SIZE
                member.team = f"Team {place}"
                give_to(member, bots[bot_name(place)])


def milliseconds(site: httpx.Client, path: str, token: str) -> float:
    time.sleep(0.02)  # a student may make 50 requests a second
    began = time.perf_counter()
    site.get(path, headers={"Authorization": f"Bearer {token}"}).raise_for_status()
    return 1000 * (time.perf_counter() - began)


def download(kind: str, site: httpx.Client, url: str, token: str) -> Iterator[object]:
    if kind.startswith("gRPC"):
        with Connection(replace(Address.parse(url), token=token)) as arena:
            ladder = CompetitionName(name=LADDER)
            if kind == "gRPC replays":
                yield from arena.stream(arena.public.Download, GameFilter(competition=ladder))
            elif kind == "gRPC backup":
                yield from arena.stream(arena.admin.Backup, Empty())
            else:
                yield from arena.stream(arena.admin.ExportSources, ladder)
        return
    method, path = {
        "site replays": ("GET", f"/replays.jsonl.gz?competition={LADDER}"),
        "site sources": ("GET", f"/staff/competitions/{LADDER}/sources.zip"),
        "site backup": ("POST", "/staff/settings/backup"),
    }[kind]
    headers = {"Authorization": f"Bearer {token}", "Sec-Fetch-Site": "same-origin"}
    with site.stream(method, path, headers=headers) as reply:
        yield from reply.raise_for_status().iter_raw()


def download_again_and_again(kind: str, web: str, url: str) -> None:
    """Prints a line once the first bytes have come."""
    token, begun = input(), False
    with httpx.Client(base_url=web, trust_env=False, timeout=60) as site:
        while True:
            for _ in download(kind, site, url, token):
                if not begun:
                    print(begun := True, flush=True)


@contextmanager
def downloading(arena: Arena, kind: str) -> Iterator[None]:
    """In processes of their own, so that they do not hold up this one's clock."""
    command = [sys.executable, "-m", "benchmarks.pages", kind, arena.web, arena.url]
    with ExitStack() as stack:
        readers = []
        for _ in range(DOWNLOADS_AT_ONCE):
            reader = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            readers.append(stack.enter_context(reader))
            stack.callback(kill, reader)
            assert reader.stdin
            reader.stdin.write(f"{arena.token}\n".encode())
            reader.stdin.flush()
        assert all(reader.stdout and reader.stdout.readline() for reader in readers)
        yield
        assert all(reader.poll() is None for reader in readers), "A download failed."


def show_downloads(arena: Arena, site: httpx.Client, student: str) -> None:
    def home() -> float:
        return median(milliseconds(site, "/", student) for _ in range(TRIES))

    store = arena.store()
    for n in range(BOTS):
        files = VersionFiles(source={"weights": store.files.add([os.urandom(SOURCE_BYTES)])})
        transaction(store.bots.files.put)(player_id(bot_name(n), 1), files)
    print(f"The home page beside {DOWNLOADS_AT_ONCE} downloads, and alone before and after them")
    before = home()
    for kind in DOWNLOADS:
        with downloading(arena, kind):
            beside = home()
        alone = (before + (before := home())) / 2
        print(f"{beside:6.0f} {alone:6.0f} ms  {beside / alone:.2f}×  {kind}", flush=True)


def main() -> None:
    settings = {"ladder_games_kept": GAMES, "backups_kept": 0}  # or one begins after a minute
    with TemporaryDirectory() as folder, Arena(Path(folder), **settings) as arena:
        arena.make_public()
        fill(arena.store(), BOTS, GAMES)
        student = enrol(arena)
        arena.create("tournament", "final", *map(bot_name, range(BOTS)), against=["simple"])
        for style in ("knockout", "swiss"):
            arena.create("tournament", style, *map(bot_name, range(BOTS)), format=style)
        arena.json("tournament", "create", "coming", "--one-per-member", "--deadline", "1d")
        with httpx.Client(base_url=arena.web, trust_env=False) as site:
            print(f"ms: first, then the median and the slowest of {TRIES} more")
            for path in PAGES:
                token = arena.token if path.startswith("/staff") else student
                first, *rest = (milliseconds(site, path, token) for _ in range(TRIES + 1))
                print(f"{first:6.0f} {median(rest):6.0f} {max(rest):6.0f}  {path}")
            show_downloads(arena, site, student)


if __name__ == "__main__":
    download_again_and_again(*sys.argv[1:]) if sys.argv[1:] else main()
