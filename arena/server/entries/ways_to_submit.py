"""The ways of submitting a bot that lead somewhere in this arena."""

from typing import NamedTuple

from arena.enums import LIVE_STATES, Kind, PartKind, State
from arena.server.access.finding import list_competitions
from arena.server.store import Store
from arena.v1.storage_pb2 import LivePart


class WaysToSubmit(NamedTuple):
    upload: bool
    remote: bool
    upload_ladders: list[str]  # newest first
    remote_ladders: list[str]


def ways_to_submit(store: Store) -> WaysToSubmit:
    """A remote bot is not offered while all that it could enter is for uploads only."""
    live = [c for c in list_competitions(store) if c.state in LIVE_STATES]
    ladders = [c for c in live if c.kind == Kind.LADDER]
    enterable = ladders + [c for c in live if c.state == State.OPEN]
    upload = why_no_uploads(store) is None
    return WaysToSubmit(
        upload=upload,
        remote=not (upload and enterable and all(c.uploads_only for c in enterable)),
        upload_ladders=[c.name for c in ladders if upload],
        remote_ladders=[c.name for c in ladders if not c.uploads_only],
    )


def why_no_uploads(store: Store) -> str | None:
    workers = _workers(store.live.parts())
    if workers and all(worker.without_docker for worker in workers):
        return workers[0].part.sandbox_problem
    return None


def sandbox_outage(parts: list[LivePart]) -> str | None:
    """Why no worker has a sandbox, where one is meant to."""
    problems = [live.part.sandbox_problem for live in _workers(parts) if not live.without_docker]
    return problems[0] if problems and all(problems) else None


def _workers(parts: list[LivePart]) -> list[LivePart]:
    """Those that try uploads."""
    return [live for live in parts if live.part.kind == PartKind.WORKER and not live.part.invited]
