"""The arena's status for Prometheus."""

from collections import Counter
from collections.abc import Callable, Coroutine, Iterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from arena.enums import PartKind
from arena.errors import Unavailable
from arena.server.health.status import status
from arena.server.site.visits import Visit
from arena.v1.arena_pb2 import Status

_PROBLEMS = "Faults that stall work or put results at risk."


class _AnswersInAnOutage(APIRoute):
    """Without Redis not even a token can be checked, but an alert must still go off."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                return await usual(request)
            except Unavailable:
                registry = CollectorRegistry()
                Gauge("arena_problems", _PROBLEMS, registry=registry).set(1)
                return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

        return answer


router = APIRouter(route_class=_AnswersInAnOutage)


class _Snapshot:
    def __init__(self, status: Status, running: int) -> None:
        self._status, self._running = status, running

    def collect(self) -> Iterator[Metric]:
        status = self._status
        yield CounterMetricFamily("arena_games", "Games stored.", status.games_played)
        for name, meaning, value in (
            ("problems", _PROBLEMS, len(status.problems)),
            ("matches_running", "Matches being played.", self._running),
            ("matches_parked", "Matches whose attempts keep failing.", status.parked_matches),
            ("bots_online", "Remote bots in the lobby.", status.bots_online),
            ("uploads_pending", "Uploads that await their trial.", status.pending_uploads),
            ("store_bytes", "Memory that Redis uses.", status.store_bytes),
            ("store_limit_bytes", "Memory that Redis may use.", status.store_limit_bytes),
            ("last_backup_timestamp_seconds", "The last daily backup.", status.last_backup.seconds),
        ):
            yield GaugeMetricFamily(f"arena_{name}", meaning, value)
        parts = GaugeMetricFamily("arena_parts", "Processes that are running.", labels=["kind"])
        for kind in PartKind:
            parts.add_metric([kind], sum(part.kind == kind for part in status.parts))
        yield parts
        queued: Counter[str] = Counter()
        for waiting in status.waiting:
            queued[waiting.competition] += waiting.matches
        gauge = GaugeMetricFamily(
            "arena_matches_waiting", "Queued matches.", labels=["competition"]
        )
        for competition, matches in queued.items():
            gauge.add_metric([competition], matches)
        yield gauge


@router.get("/metrics")
def metrics(visit: Visit) -> Response:
    # The status leaves out hidden matches, but they take workers like any other.
    found = _Snapshot(status(visit.store, visit.caller), len(visit.store.matches.running()))
    return Response(generate_latest(found), media_type=CONTENT_TYPE_LATEST)
