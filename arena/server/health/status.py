"""What runs, and whether all is well."""

from google.protobuf.timestamp_pb2 import Timestamp

from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.entries.ways_to_submit import sandbox_outage
from arena.server.health.losses import hold_notice
from arena.server.health.machines import machine_problems, without_name
from arena.server.results.estimates import forecast
from arena.server.results.visibility import Sight, Visibility
from arena.server.results.waiting import missing_parts, stalls, waiting_matches
from arena.server.store import Store, connection, disk
from arena.server.store.health import health
from arena.v1.arena_pb2 import Status


@answers("Arena.GetStatus")
def status(store: Store, caller: Caller) -> Status:
    """Its problems begin with what stops all work, and end with what only might."""
    visibility, every = Visibility(store, caller), store.competitions.all()
    hidden = {place.name for place in every if not visibility.shows_hold_ups(place)}
    counted = [place.name for place in every if visibility.sight(place) is not Sight.NOTHING]
    redis, parts = health(store.redis), store.live.parts()
    unwritable = connection.write_problem(store.redis)
    # While Redis takes no writes, no part can say that it is there.
    absences = [unwritable] if unwritable else missing_parts(store)
    pauses = list(filter(None, [hold_notice(store), *absences]))
    shown = parts if caller.is_staff else list(map(without_name, parts))
    problems = pauses + sorted({live.problem for live in shown if live.problem})
    if caller.is_staff and not unwritable:
        problems += machine_problems(parts, store.live.missed_workers())
    problems += stalls(store, hidden)
    if outage := sandbox_outage(parts):
        problems.append(f"No worker can run uploads. {outage}")
    if disk.is_full():
        problems.append(f"{disk.FULL}. Free some space.")
    waiting = waiting_matches(store, arena_is_paused=bool(pauses))
    backups = store.backups.dailies(store.time.seconds())
    return Status(
        problems=problems + redis.risks,
        parts=sorted((live.part for live in shown), key=lambda part: (part.kind, part.id)),
        running=map(visibility.match, filter(visibility.terms, store.matches.running())),
        waiting=[line for line in waiting if line.competition not in hidden],
        forecasts=filter(None, (forecast(store, visibility, c) for c in every if not pauses)),
        bots_online=len(store.live.online()),
        pending_uploads=len(store.bots.trials.all()),
        games_played=sum(store.tallies.totals(name).games for name in counted),
        store_bytes=redis.used_bytes,
        store_limit_bytes=redis.limit_bytes,
        last_backup=Timestamp(seconds=backups[-1].at) if backups else None,
        parked_matches=sum(failures.parked for failures in store.matches.failures().values()),
    )
