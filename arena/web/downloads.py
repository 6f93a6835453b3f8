"""Files: standings, replays and the package."""

import zlib
from collections.abc import Iterator

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from arena.errors import NotFound
from arena.replays.files import as_line
from arena.replays.format import expand, hosted_facts
from arena.service import competitions, games, results
from arena.v1.arena_pb2 import Downloaded
from arena.web import wheel
from arena.web.figures import Wanted
from arena.web.visits import Visit, Visiting

router = APIRouter()


class _Transfer(StreamingResponse):
    """Counts as one of the caller's open transfers until it ends, however it ends."""

    def __init__(self, visit: Visit, chunks: Iterator[bytes], name: str) -> None:
        super().__init__(chunks, media_type="application/gzip", headers=_attachment(name))
        self._visit = visit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._visit.transfer():
            await super().__call__(scope, receive, send)


@router.get("/api/v1/competitions/{name}/standings.csv", response_class=Response)
def standings_csv(visit: Visiting, name: str) -> Response:
    """The standings as CSV. An admin also gets owners, roster ids and submission times."""
    name = competitions.find_competition(visit.store, name).name
    text = results.standings_csv(visit.store, visit.caller, name)
    return Response(text.encode("utf-8-sig"), 200, _attachment(f"{name}.csv"), "text/csv")


@router.get("/api/v1/replays.jsonl.gz", response_class=Response)
def replays(visit: Visiting, wanted: Wanted) -> Response:
    """Every finished game that matches, archived ones too, as gzipped JSON Lines."""
    batches = games.download(visit.store, visit.caller, wanted)
    return _Transfer(visit, _compressed(batches), "replays.jsonl.gz")


@router.get("/api/v1/games/{game_id}/replay.jsonl", response_class=Response)
def replay_file(visit: Visiting, game_id: str) -> Response:
    """One game as a replay file."""
    replay = games.replay(visit.store, game_id)
    headers = _attachment(f"game-{replay['id']}.jsonl")
    return Response(f"{as_line(replay)}\n", 200, headers, "application/jsonl")


@router.get("/install/{name}", include_in_schema=False)
def package(_: Visiting, name: str) -> Response:
    if name != wheel.filename():
        raise NotFound(f"This arena's package is {wheel.filename()}.")
    return Response(wheel.build(), 200, _attachment(name), "application/zip")


def _compressed(batches: Iterator[Downloaded]) -> Iterator[bytes]:
    packer = zlib.compressobj(4, wbits=31)  # 31 asks for gzip's header
    for batch in batches:
        facts = hosted_facts(batch.competition, batch.games.match)
        lines = "".join(f"{as_line(expand(facts, record))}\n" for record in batch.games.games)
        yield packer.compress(lines.encode())
    yield packer.flush()


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
