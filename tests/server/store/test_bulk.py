"""Downloads wait for other requests, but never for ever."""

import asyncio
import threading

import httpx
import pytest
from fastapi.responses import StreamingResponse

from arena.server.site.app import create_site
from arena.server.store import bulk
from tools.harness.waiting import eventually


def download(parts):
    async def read():
        return [part async for part in bulk.in_the_gaps(iter(parts))]

    return asyncio.run(read())


def test_a_download_stands_still_while_a_request_is_answered(monkeypatch):
    monkeypatch.setattr(bulk, "_LEAST_SHARE", 1e-12)
    monkeypatch.setattr(bulk, "_LONGEST_WAIT", 60)
    steps, received = [], []

    def long_search():
        for step in range(3):
            steps.append(step)
            bulk.make_way()
        yield "found"

    reader = threading.Thread(target=lambda: received.extend(download(long_search())))
    with bulk.held_back():
        reader.start()
        eventually(lambda: bulk._traffic._waiters)
        bulk.make_way()  # a page that runs the same code does not wait for itself
        assert steps == [0]
    reader.join()
    assert (steps, received) == ([0, 1, 2], ["found"])


def test_the_apis_own_bulk_work_stands_still_too(monkeypatch):
    monkeypatch.setattr(bulk, "_LEAST_SHARE", 1e-12)
    monkeypatch.setattr(bulk, "_LONGEST_WAIT", 60)
    workers = [threading.Thread(target=bulk.giving_way()(bulk.make_way)) for _ in range(2)]
    with bulk.held_back():
        for worker in workers:
            worker.start()
        eventually(lambda: len(bulk._traffic._waiters) == 2)
    eventually(lambda: not any(worker.is_alive() for worker in workers), seconds=30)


def test_it_ends_even_if_the_requests_never_do():
    with bulk.held_back():
        assert download(range(5)) == list(range(5))


def test_its_failure_reaches_its_reader_and_no_other():
    with pytest.raises(ZeroDivisionError):
        download(1 / n for n in (1, 0))
    assert download("ab") == ["a", "b"]


def test_the_site_holds_downloads_back_until_an_answer_begins():
    site = create_site(None, None, None)

    @site.get("/requests")
    def requests():
        def parts(before):
            yield f"{before} then "
            eventually(lambda: not bulk._traffic.requests)
            yield "none"

        return StreamingResponse(parts(bulk._traffic.requests))

    client = httpx.AsyncClient(transport=httpx.ASGITransport(site), base_url="http://arena.test")
    assert asyncio.run(client.get("/requests")).text == "1 then none"
