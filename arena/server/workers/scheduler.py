"""The scheduler: a Celery beat that reads a snapshot, plans, and applies the plan's actions."""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from celery import Celery, beat
from kombu.exceptions import OperationalError

from arena.enums import LIVE_STATES, Kind, State
from arena.errors import Unavailable
from arena.server.competitions.applying import apply
from arena.server.entries.snapshots import read_snapshot
from arena.server.results.ranking import ranking
from arena.server.scheduling import planner
from arena.server.scheduling.actions import Action, StartAnalysis, StartMatch, StartTrial
from arena.server.scheduling.snapshot import CompetitionInfo, Memory, Now, Snapshot, Strength
from arena.server.store import Store, wakeups
from arena.server.store.challenges import CHALLENGE_QUEUE
from arena.server.store.connection import explained, write_problem
from arena.server.store.upgrade import is_old
from arena.server.workers import broker
from arena.v1.things_pb2 import Competition

TICK_SECONDS = 0.1
_LONGEST_TICK = 1.0  # a longer gap is downtime, which leases and absences do not count
_REST = 8  # times as long as a turn took
_REFIT_SECONDS = 10.0
_NEWCOMER_REFIT_SECONDS = 2.0
_COMPLAINT_SECONDS = 2.0  # between the log's reports of one competition's failures
_ANALYSES_SECONDS = 1.0  # between looks at the games that wait to be analysed

log = logging.getLogger(__name__)


class SchedulerLoop:
    """Any number may run: one leads, and another takes over within seconds if it dies."""

    def __init__(self, store: Store, app: Celery, part_id: str) -> None:
        self.store, self._app, self._id = store, app, part_id
        self._ticked_at = time.monotonic()
        self._analyses_due = self._refit_due = self._ticked_at
        self._memory = Memory()
        self._wound_up: set[str] = set()
        self._complained_at: dict[str, float] = {}
        self._strengths: dict[str, tuple[float, Mapping[str, Strength]]] = {}

    def tick(self) -> None:
        store, moment = self.store, time.monotonic()
        step, self._ticked_at = min(moment - self._ticked_at, _LONGEST_TICK), moment
        if (clock := store.live.lead(self._id, step)) is None:
            return
        store.matches.release_lapsed(clock)
        now, competitions = Now(store.time.nanoseconds(), clock, step), store.competitions.all()
        if is_old(store):  # asked after that read, which may be of an old backup just restored
            return
        plan = planner.plan(self._read(competitions, now), now)
        for name, own in plan.competitions.items():
            with self._apart(name):
                for action in own.actions:
                    self._apply(action)
        for action in plan.dispatch:
            self._apply(action)
        self._memory = plan.memory
        if moment >= self._refit_due:
            self._refit_due = moment + _REFIT_SECONDS
            store.live.forget_silent_parts()
            for competition in competitions:
                if competition.state == State.RUNNING:
                    with self._apart(competition.name):
                        ranking(store, competition, _REFIT_SECONDS / 2)

    @contextmanager
    def _apart(self, name: str) -> Iterator[None]:
        """Neither a recount nor damage in one competition holds up the others."""
        try:
            with suppress(Unavailable), explained():
                yield
        except Exception:
            if self._ticked_at - self._complained_at.get(name, 0) > _COMPLAINT_SECONDS:
                self._complained_at[name] = self._ticked_at
                log.exception("%s could not be scheduled.", name)  # the status repeats this

    def _read(self, competitions: list[Competition], now: Now) -> Snapshot:
        wanted = [c for c in competitions if c.state in LIVE_STATES or c.name not in self._wound_up]
        wanted.append(CHALLENGE_QUEUE)
        snapshot = read_snapshot(self.store, wanted, now)
        read = snapshot.competitions
        self._wound_up -= {c.name for c in read}
        self._wound_up |= {
            c.name for c in read if c.state not in LIVE_STATES and not (c.queue or c.damage)
        }
        rated = tuple(map(self._with_strengths, wanted, read))
        if self._ticked_at >= self._analyses_due:
            self._analyses_due = self._ticked_at + _ANALYSES_SECONDS
            snapshot = replace(snapshot, analyses=self.store.analyses.queue())
        return replace(snapshot, competitions=rated, memory=self._memory)

    def _with_strengths(self, stored: Competition, found: CompetitionInfo) -> CompetitionInfo:
        """A fit is dear, so the ratings are looked at only once a second."""
        if found.state != State.RUNNING or found.damage or stored.kind != Kind.LADDER:
            return found
        expires, strengths = self._strengths.get(found.name, (0.0, {}))
        if expires <= self._ticked_at:
            stale_seconds = _NEWCOMER_REFIT_SECONDS if found.newcomer_games else _REFIT_SECONDS
            with self._apart(found.name):
                rows = ranking(self.store, stored, stale_seconds).standings
                strengths = {row.bot: Strength(row.rating, row.games) for row in rows}
            self._strengths[found.name] = self._ticked_at + 1, strengths
        return found._replace(strengths=strengths)

    def _apply(self, action: Action) -> None:
        match action:
            case StartMatch(match, worker=worker, is_invited=True):
                self.store.live.prompt(worker, match.id)
            case StartMatch(match, in_sandbox, worker):
                shared = broker.SANDBOX_QUEUE if in_sandbox else broker.PLAIN_QUEUE
                queue = broker.own_queue(worker) if worker else shared
                self._app.send_task(broker.PLAY, (match.id,), queue=queue)
            case StartTrial(player):
                self._app.send_task(broker.TRIAL, tuple(player), queue=broker.SANDBOX_QUEUE)
            case StartAnalysis(game):
                self._app.send_task(broker.ANALYSE, (game,), queue=broker.PLAIN_QUEUE)
            case _:
                apply(self.store, action)


class _Beat(beat.Scheduler):
    def __init__(
        self, loop: SchedulerLoop, woken: threading.Event, *args: Any, **kwargs: Any
    ) -> None:
        self._loop, self._woken = loop, woken
        super().__init__(*args, **kwargs)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Returns the seconds for which Celery is to sleep before the next one."""
        began, cpu_before = time.monotonic(), time.thread_time()
        self._woken.clear()
        try:
            with explained():
                self._loop.tick()
        except (Unavailable, OperationalError) as error:
            if not write_problem(self._loop.store.redis):  # or else the heartbeat has said so
                log.error("The scheduler's turn failed: %s", error)
                return _LONGEST_TICK
        except Exception:
            log.exception("The scheduler's turn failed.")
            return _LONGEST_TICK
        # A large arena takes longer to look over, and is looked over less often.
        pause = min(max(TICK_SECONDS, _REST * (time.monotonic() - began)), _LONGEST_TICK / 2)
        # A wake-up cuts the pause short, but however many come, planning gets little of a core.
        least_pause = min(_REST * (time.thread_time() - cpu_before), pause)
        time.sleep(least_pause)
        self._woken.wait(pause - least_pause)
        return 0


def run_scheduler(store: Store, app: Celery, part_id: str) -> None:
    """Until KeyboardInterrupt."""
    woken = threading.Event()
    scheduler: Any = partial(_Beat, SchedulerLoop(store, app, part_id), woken)
    with store.wakeups.listening(wakeups.PLAN, woken.set):
        beat.Service(app, scheduler_cls=scheduler).start()
