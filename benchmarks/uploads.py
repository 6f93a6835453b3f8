"""A class sends large uploads in the last minute before a deadline, by the command and by the form.

    python -m benchmarks.uploads [--students 60] [--megabytes 20] [--seconds 60] [CASE...]

Each student has weights of their own, which are 32-bit floats and so compress a little. They begin
at random times in the first five sixths of the minute. The worker tries uploads meanwhile, and
the API's figures go on until it has fetched them all.
"""

import argparse
import os
import random
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import httpx
import numpy as np

from arena.address import Address
from arena.client.connection import Connection
from arena.client.upload import upload
from arena.packaging.spec import locate
from benchmarks.pages import milliseconds
from tools.harness.running import Arena
from tools.harness.waiting import eventually

CASES = ("command", "form")
IDLE_PAGES = 25


def write_bot(folder: Path, case: str, weights: bytes) -> Path:
    """A folder for the command, and for the form a zip as a file manager would make it."""
    files = {"bot.py": locate("simple")[0].read_bytes(), "weights": os.urandom(16) + weights}
    if case == "form":
        with ZipFile(path := folder.with_suffix(".zip"), "w", ZIP_DEFLATED) as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        return path
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def send(url: str, web: str, token: str, bot: Path, at: float) -> None:
    time.sleep(max(at - time.monotonic(), 0))
    if bot.is_dir():
        with Connection(replace(Address.parse(url), token=token)) as arena:
            upload(arena, bot.name, str(bot))
        return
    headers = {"Authorization": f"Bearer {token}", "Origin": web}
    with httpx.Client(trust_env=False, verify=False, timeout=120) as site, bot.open("rb") as file:
        sent = site.post(
            f"{web}/account/upload", data={"name": bot.stem}, files={"file": file}, headers=headers
        )
    assert sent.status_code == httpx.codes.SEE_OTHER, sent.text


def send_all(url: str, web: str, tokens: list[str], bots: list[Path], times: list[float]) -> None:
    """In a process of its own, so that it does not hold up the clock of the pages."""
    with ThreadPoolExecutor(len(bots)) as students:
        list(students.map(partial(send, url, web), tokens, bots, times))


def rush(arena: Arena, bots: list[Path], seconds: int) -> None:
    store, api, dice = arena.store(), arena.part("api"), random.Random(1)
    tokens = [arena.add_member(f"Student {n}") for n in range(len(bots))]
    reader = arena.add_member("Reader")
    with (
        httpx.Client(base_url=arena.web, trust_env=False) as site,
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        process.submit(time.sleep, 0).result()
        arena.json("tournament", "create", "final", "--uploads-only", "--deadline", "1d")

        def page() -> float:
            time.sleep(0.2)  # also when idle, since a page is quicker just after another
            return milliseconds(site, "/", reader)

        idle = median(page() for _ in range(IDLE_PAGES))
        redis, cpu = store.redis.info("memory")["used_memory"], sum(api.cpu_times()[:2])
        deadline, began = store.time.seconds() + seconds, time.monotonic()
        times = [began + dice.uniform(0, seconds * 5 / 6) for _ in bots]
        sending = process.submit(send_all, arena.url, arena.web, tokens, bots, times)
        pages, memory = [], 0
        while not sending.done():
            pages.append(page())
            memory = max(memory, api.memory_info().rss)
        sending.result()
    sent_in, cpu_when_sent = time.monotonic() - began, sum(api.cpu_times()[:2]) - cpu

    def are_tried() -> bool:
        nonlocal memory
        memory = max(memory, api.memory_info().rss)
        return not store.bots.trials.all()

    eventually(are_tried, 600, every=0.2)
    versions = [store.bots.versions(bot.stem).all()[0] for bot in bots]
    count = sum(v.state == "ready" and v.submitted_at.ToSeconds() < deadline for v in versions)
    print(f"  {count} of {len(bots)} count. The last was acknowledged after {sent_in:.1f} s.")
    print(
        f"  API: {memory / 1e6:.0f} MB at most, {cpu_when_sent:.1f} s of CPU by then, and "
        f"{sum(api.cpu_times()[:2]) - cpu:.1f} s after the last trial"
    )
    print(f"  Redis grew by {(store.redis.info('memory')['used_memory'] - redis) / 1e6:.1f} MB.")
    print(
        f"  The home page: {idle:.1f} ms when idle. In the rush, the median was "
        f"{median(pages) / idle:.1f}× that and the 90th percentile "
        f"{quantiles(pages, n=10)[-1] / idle:.1f}×, of {len(pages)}.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="CASE", help=" or ".join(CASES))
    for name, default in ("students", 60), ("megabytes", 20), ("seconds", 60):
        parser.add_argument(f"--{name}", type=int, default=default)
    asked = parser.parse_args()
    floats = np.random.default_rng(1).standard_normal(asked.megabytes * 250_000, np.float32)
    weights = floats.tobytes()
    for case in asked.cases:
        print(f"{asked.students} students send {asked.megabytes} MB each by the {case}")
        with TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as threads:
            names = [Path(folder, f"bot{n}") for n in range(asked.students)]
            bots = list(threads.map(partial(write_bot, case=case, weights=weights), names))
            os.sync()  # or the arena would wait for the students' own disks
            with Arena(Path(folder, "arena"), "--trust-uploads", backups_kept=0) as arena:
                rush(arena, bots, asked.seconds)


if __name__ == "__main__":
    main()
