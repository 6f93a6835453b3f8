"""An arena and invited workers on machines of their own, faults between them, and an audit.

Each round is a tournament. Its faults strike while their workers are in the middle of a match.
"""

import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.client.following import download
from arena.client.upload import upload
from arena.enums import State
from arena.replays.verify import verify
from arena.server.store import keys
from arena.server.store.live import name_of_part
from arena.v1.arena_pb2 import CompetitionName, GameFilter
from arena.v1.things_pb2 import Match
from referee import wire
from referee.gin.rules import Rules
from tools.harness.network import Network, network
from tools.harness.running import Arena
from tools.harness.waiting import eventually

_DROPPED = {"cut": ["from", "to"], "deaf": ["to"], "mute": ["from"]}
KINDS = (*_DROPPED, "frozen")
_ARENA = "arena"
_TRIES = 5
_UPLOAD = Path(__file__).parents[1] / "bots" / "unhurried.py"
_UPLOADS = "north", "south"
_HOUSE_BOT = "simple"  # its matches go through a referee's port, unlike the uploads' own


class Fault(NamedTuple):
    """With no `seconds`, it lasts until it has been reported and another worker has the match."""

    kind: str
    seconds: float = 0


Round = Mapping[str, Fault]
"""By worker."""


class Audit(NamedTuple):
    scheduled: int
    counted: int  # in the standings
    stored: int
    different: int  # by both their ids and their deals
    verified: int
    blamed: list[str]  # each forfeit, walkover or penalty, in words
    recount_differs: bool
    games_by_worker: Counter[str]
    matches_shared: int  # by two workers or more
    problems_left: list[str]
    tracebacks: int

    def faults(self) -> list[str]:
        found = [*self.blamed, *self.problems_left]
        counts = self.scheduled, self.counted, self.stored, self.different, self.verified
        if len(set(counts)) > 1 or self.recount_differs:
            found.append(f"The games do not add up: {self}")
        if self.games_by_worker[""]:
            found.append("Some games have no worker.")
        return found


def run(folder: Path, rounds: Sequence[Round], games: int, **settings: object) -> Audit:
    """A last round, without faults, shows that every worker plays again.

    Logs go in `folder`, and `settings` are for every machine.
    """
    workers = sorted({worker for faults in rounds for worker in faults})
    with network([_ARENA, *workers]) as made:
        return made.call_on(_ARENA, partial(_run_there, made, folder, rounds, games, settings))


def _run_there(
    made: Network, folder: Path, rounds: Sequence[Round], games: int, given: Mapping[str, object]
) -> Audit:
    # With one match at a time, the arena's own worker leaves some for the others.
    settings = {"worker_matches": 1, **given}
    flags = "--host", "0.0.0.0", "--public-address", made.address(_ARENA)
    with Arena(folder, *flags, **settings) as arena:
        invites = {w: arena.json("admin", "worker", "invite", w) for w in made.machines[1:]}
        workers = [
            arena.invited_worker(invites[w]["invite"], made.on(w), **settings) for w in invites
        ]
        lab = _Lab(made, arena, games)
        for faults in rounds:
            lab.play(faults)
        lab.play(dict.fromkeys(made.machines[1:]))
        for worker in workers:  # so that they remove their containers
            worker.terminate()
        assert [worker.wait(60) for worker in workers] == [0] * len(workers)
        return lab.audit()


class _Lab:
    def __init__(self, made: Network, arena: Arena, games: int) -> None:
        self._network, self._arena, self._store, self._games = made, arena, arena.store(), games
        self._workers, self._tournaments = set(made.machines[1:]), list[str]()
        for name in _UPLOADS:
            upload(arena.admin, name, str(_UPLOAD))
        eventually(lambda: not arena.status().pending_uploads)

    def play(self, faults: Mapping[str, Fault | None]) -> None:
        """The scheduler may give a worker no match, so its fault can take another tournament."""
        left = dict(faults)
        for _ in range(_TRIES):
            self._begin_tournament()
            with ThreadPoolExecutor(len(self._workers)) as threads:
                struck = list(threads.map(self._strike, left, left.values()))
            self._arena.finished(self._tournaments[-1])
            if not (left := {w: left[w] for w, hit in zip(left, struck, strict=True) if not hit}):
                return
        raise AssertionError(f"These workers are given no match: {', '.join(left)}.")

    def audit(self) -> Audit:
        arena, names = self._arena, self._tournaments
        every = [arena.results(name) for name in names]
        replays = list(download(arena.admin, GameFilter()))
        blamed = [
            f"{replay['id']}: {replay['reason']}"
            for replay in replays
            if replay["ending"] not in ("target", "stalled")
        ]
        entries = [e for name in names for e in self._store.competitions.entries(name).all()]
        blamed += [f"{e.bot} is {e.state}" for e in entries if e.state != "active"]
        recount = partial(arena.admin.call, arena.admin.admin.Rebuild)
        matches = self._store.games.outcomes(self._store.games.whereabouts(names)[1])
        by_match = [match.workers().values() for match in matches]
        return Audit(
            scheduled=sum(results.competition.scheduled_games for results in every),
            counted=sum(results.games for results in every),
            stored=len(replays),
            different=min(len({str(r[key]) for r in replays}) for key in ("id", "secret")),
            verified=len([verify(replay) for replay in replays]),
            blamed=blamed,
            recount_differs=any(recount(CompetitionName(name=name)).changed for name in names),
            games_by_worker=Counter(worker for own in by_match for worker in own),
            matches_shared=sum(len(set(own)) > 1 for own in by_match),
            problems_left=[p for p in arena.status().problems if "cut off" in p or "reach" in p],
            tracebacks=sum(f.read_text().count("Traceback") for f in arena.folder.glob("*.log")),
        )

    def _begin_tournament(self) -> None:
        arena, rules = self._arena, wire.encode_rules(Rules(target=25))
        eventually(lambda: self._workers <= {name_of_part(p.id) for p in arena.status().parts})
        self._tournaments.append(name := f"round-{len(self._tournaments) + 1}")
        arena.create("tournament", name, *_UPLOADS, _HOUSE_BOT, games=self._games, rules=rules)

    def _strike(self, worker: str, fault: Fault | None) -> bool:
        """False if the tournament has ended without this worker."""
        look = partial(self._match_half_played_by, worker)
        match = eventually(lambda: look() or self._has_finished(), every=0.05)
        if isinstance(match, Match) and fault:
            with self._suffering(worker, fault.kind):
                time.sleep(fault.seconds)
                eventually(lambda: fault.seconds or self._is_noticed(worker, match))
        return isinstance(match, Match)

    def _has_finished(self) -> bool:
        tournament = self._store.competitions.get(self._tournaments[-1])
        return bool(tournament and tournament.state == State.FINISHED)

    def _is_noticed(self, worker: str, match: Match) -> bool:
        if self._holder(match) == worker and self._unplayed(match):
            return False
        return any(f"{worker} is cut off" in said for said in self._arena.status().problems)

    def _suffering(self, worker: str, kind: str) -> AbstractContextManager[None]:
        if kind in _DROPPED:
            return self._network.dropping(worker, _DROPPED[kind])
        return _frozen(self._network.processes(worker))

    def _match_half_played_by(self, worker: str) -> Match | None:
        for match in self._store.matches.running():
            if self._holder(match) == worker and 0 < self._unplayed(match) < match.games:
                return match
        return None

    def _holder(self, match: Match) -> str:
        return bytes(self._store.redis.hget(keys.match(match.id), "holder") or b"").decode()

    def _unplayed(self, match: Match) -> int:
        return len(self._store.matches.unplayed(match))


@contextmanager
def _frozen(processes: Sequence[psutil.Process]) -> Iterator[None]:
    """As a machine that has gone to sleep. Containers are not among the processes, and run on."""
    with ExitStack() as thawing:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
                thawing.callback(_resume, process)
        yield


def _resume(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.resume()
