"""Shares the workers' slots and memory between trials, competitions and challenges."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping

from arena.enums import Kind, PartKind
from arena.server.scheduling.actions import Action, ChargePace, Plan, StartMatch, StartTrial, Stop
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.scheduling.deadline import awaited_trials, trials_in_time
from arena.server.scheduling.rooms import Room, Rooms
from arena.server.scheduling.snapshot import (
    CompetitionInfo,
    MatchInfo,
    Now,
    Snapshot,
    TrialInfo,
    Wait,
)

_PROMPT_SECONDS = 3.0  # after which a prompt that no worker acted on is sent again
_STARVED_SECONDS = 5.0
_FAILURES_ELSEWHERE = 2  # in a row, after which a match waits for one of the arena's own workers
_CATCH_UP_SECONDS = 1.0  # of a ladder's pace that went unused


def _trials_holding_up(
    tournament: CompetitionInfo, snapshot: Snapshot, now: Now
) -> list[TrialInfo]:
    """Those that its start waits for, and those that a team's late entry waits for."""
    due = {
        bot for bot, team in tournament.late_bots.items() if tournament.extensions[team] <= now.wall
    }
    late = [t for t in trials_in_time(tournament, snapshot) if t.player.name in due] if due else []
    return awaited_trials(tournament, snapshot, now) + late


class Dispatch:
    """Making one works out `actions`, and `done`, `prompted` and `rooms` for the next plan."""

    def __init__(self, snapshot: Snapshot, plans: Mapping[str, Plan], now: Now) -> None:
        self._snapshot, self._plans, self._now = snapshot, plans, now
        self._competitions = {c.name: c for c in snapshot.competitions}
        self._paced_until = {c.name: c.paced_until for c in snapshot.competitions}
        self._awaited = {
            trial.player: tournament.name
            for tournament in snapshot.competitions
            for trial in _trials_holding_up(tournament, snapshot, now)
            if snapshot.can_try_uploads and not trial.delayed
        }
        self.busy_tournament = self._tournament_with_work()
        self.actions: list[Action] = [
            Stop(match)
            for match in snapshot.running.values()
            if match.competition == CHALLENGES and self.busy_tournament
        ]
        self.done: list[Hashable] = []
        self.prompted = {
            match: at
            for match, at in snapshot.memory.prompted.items()
            if 0 <= now.clock - at < _PROMPT_SECONDS
            and match.id not in snapshot.running
            and match in plans.get(match.competition, Plan()).playable
        }
        under_way = [*snapshot.running.values(), *self.prompted]
        self._engaged = Counter(bot for match in under_way for bot in match.bots)
        self._shares = Counter(match.competition for match in under_way)
        self._invited = {worker.id for worker in snapshot.workers if worker.is_invited}
        self._cpus = sum(worker.cpus for worker in snapshot.workers)
        self._cpus_taken = sum(map(self._cpus_for, under_way))
        self.rooms = Rooms(snapshot, under_way)
        if PartKind.REFEREE not in snapshot.missing_parts:
            trials = self._start_trials()
            self._cpus_taken += trials
            for _ in range(trials):
                if room := self.rooms.emptiest_own:
                    room.add_trial()
            self._start_matches()
        self.done += [
            ("several", name, room.worker)
            for room in self.rooms
            for name in self._shares
            if room.matches_apart(name) > 1
        ]

    @property
    def is_crowded(self) -> bool:
        """Whether the sandboxes, with those that are about to start, leave no CPU free."""
        return self._cpus_taken > 0 and self._cpus_taken + 1 > self._cpus

    def reason(self, match: MatchInfo) -> str:
        """Why a match that its format would play is not running."""
        if match in self.prompted:
            return "about to start"
        if obstacle := self._obstacle(match):
            return obstacle
        shares, rooms = self.rooms.shares(match), list(self.rooms)
        if rooms and not any(room.has_memory_for(shares) for room in rooms):
            return Wait.NO_MEMORY
        has_slot = any(room.free > 0 for room in rooms)
        return Wait.SANDBOX_BUSY if has_slot and shares else Wait.NO_WORKER

    def _tournament_with_work(self) -> str | None:
        """While there is one, no challenge plays: even in a spare slot it would share the cores."""
        snapshot = self._snapshot
        for name, plan in self._plans.items():
            if self._competitions[name].terms.kind == Kind.TOURNAMENT and any(
                match.id in snapshot.running or not snapshot.obstacle(match, self._now)
                for match in plan.playable
            ):
                return name
        return next(iter(self._awaited.values()), None)

    def _since(self, *what: Hashable) -> float:
        return self._snapshot.memory.since(what, self._now)

    def _start_trials(self) -> int:
        """Returns how many are under way: one for each two CPUs at most, so that play goes on."""
        snapshot, under_way = self._snapshot, Counter[str]()
        waiting: dict[str, list[TrialInfo]] = {}  # by team
        for trial in snapshot.trials:
            team = snapshot.bots[trial.player.name].team
            if trial.delayed:
                continue
            if trial.under_way or self._since("trial", trial.player) < _PROMPT_SECONDS:
                under_way[team] += 1
            elif not (trial.draft and self._awaited):  # a draft never holds up a start
                waiting.setdefault(team, []).append(trial)
        cpus = sum(worker.cpus for worker in snapshot.workers if not worker.is_invited)
        places = max(int(cpus / 2), 1) if snapshot.can_try_uploads else 0
        while waiting and (room := places - under_way.total()) > 0:
            team = self._next_member(waiting, under_way)
            if room == 1 and under_way[team]:
                break  # the last place is kept for a member who has none
            # The one tried longest ago, so that one which the arena cannot run holds up no other.
            trial = max(
                waiting[team], key=lambda t: (self._since("trial", t.player), -t.submitted_at)
            )
            waiting[team].remove(trial)
            if not waiting[team]:
                del waiting[team]
            self.actions.append(StartTrial(trial.player))
            self.done += [("trial", trial.player), ("member", team)]
            under_way[team] += 1
        return under_way.total()

    def _next_member(self, waiting: Mapping[str, list[TrialInfo]], under_way: Counter[str]) -> str:
        """Members take turns, however many uploads each has sent."""

        def place(team: str) -> tuple[int, float, int]:
            oldest = min(trial.submitted_at for trial in waiting[team])
            return under_way[team], -self._since("member", team), oldest

        return min(waiting, key=place)

    def _start_matches(self) -> None:
        """Each slot goes to the competition that has fewest, or else has waited longest."""
        candidates = {
            room: {name: self._startable(name, room) for name in self._plans} for room in self.rooms
        }
        waited = {name: self._since("served", name) for name in self._plans}
        while rooms := [room for room, own in candidates.items() if own and room.free > 0]:
            room = max(rooms, key=lambda room: room.free)
            name = min(candidates[room], key=lambda name: (self._shares[name], -waited[name]))
            if (match := next(candidates[room][name], None)) is None:
                del candidates[room][name]
            else:
                self._start(match, room)
                waited[name] = 0

    def _startable(self, name: str, room: Room) -> Iterator[MatchInfo]:
        plan, wanted_bots, rooms = self._plans[name], None, self.rooms
        queue: Iterable[MatchInfo] = plan.playable
        if self._competitions[name].terms.kind == Kind.TOURNAMENT:
            since = (self._since(what, name, room.worker) for what in ("wave", "several"))
            queue = rooms.of_tournament(plan.playable, room, room.is_in_a_wave(name, *since))
        if room.is_invited:
            queue = filter(self._may_be_lent, queue)
        for match in rooms.by_preference(queue, room):
            obstacle = self._obstacle(match)
            if obstacle is Wait.PACE:
                return
            if obstacle is Wait.BOT_BUSY:
                wanted_bots = wanted_bots or match.bots
            elif obstacle is None and room.has_memory_for(rooms.shares(match)):
                yield match
            elif obstacle is None:
                room.take_no_more_sandboxes()  # or smaller matches would pass it for ever
        # An endless ladder could take each of two bots as it came free, and never leave both.
        starved = not self._shares[name] and self._since("served", name) > _STARVED_SECONDS
        if wanted_bots and starved and plan.reserves_bots:
            self._engaged.update(wanted_bots)

    def _may_be_lent(self, match: MatchInfo) -> bool:
        """A broken machine always has room, and would be given the same match again and again."""
        failures, memory = self._snapshot.failures.get(match.id), self._snapshot.memory
        keeps_failing = failures and failures.in_a_row >= _FAILURES_ELSEWHERE
        was_ignored = memory.placed.get(match.id) in self._invited and match in memory.prompted
        must_come_home = (keeps_failing or was_ignored) and self._can_play_at_home(match)
        return not (must_come_home or self._snapshot.has_remote_bot(match))

    def _can_play_at_home(self, match: MatchInfo) -> bool:
        snapshot = self._snapshot
        if snapshot.needs_sandbox(match):
            return snapshot.can_try_uploads
        return PartKind.WORKER not in snapshot.missing_parts

    def _obstacle(self, match: MatchInfo) -> str | None:
        if obstacle := self._snapshot.obstacle(match, self._now):
            return obstacle
        if match.competition == CHALLENGES and self.busy_tournament:
            return f"the tournament {self.busy_tournament} goes first"
        if self._is_paced(match) and self._paced_until[match.competition] > self._now.clock:
            return Wait.PACE
        for bot in match.bots:
            if (here := self._snapshot.online.get(bot)) and self._engaged[bot] >= here.matches:
                return Wait.BOT_BUSY
        return None

    def _is_paced(self, match: MatchInfo) -> bool:
        return not match.placement and self._competitions[match.competition].terms.pace > 0

    def _start(self, match: MatchInfo, room: Room) -> None:
        name, cpus, clock = match.competition, self._cpus_for(match), self._now.clock
        competition = self._competitions[name]
        self._cpus_taken += cpus
        self.rooms.add(match, room)
        self._engaged.update(match.bots)
        self._shares[name] += 1
        # A slow match takes several turns, and is charged for on its first.
        if charged := self._is_paced(match) and match.id not in competition.begun:
            since = max(self._paced_until[name], clock - _CATCH_UP_SECONDS)
            self._paced_until[name] = since + 3600 * match.games / competition.terms.pace
        if not match.id:
            return  # it is being added, so its slot and its bots are kept for the next plan
        if charged:
            self.actions.append(ChargePace(competition, self._paced_until[name]))
        # A prompt that has been ignored once goes to any own worker, in case that one is stuck.
        snapshot = self._snapshot
        is_addressed = len(snapshot.workers) > 1 and match not in snapshot.memory.prompted
        worker = room.worker if is_addressed or room.is_invited else ""
        self.actions.append(StartMatch(match, cpus > 0, worker, room.is_invited))
        self.done += [("served", name), ("wave", name, room.worker)]
        self.prompted[match] = clock

    def _cpus_for(self, match: MatchInfo) -> float:
        return sum(self._snapshot.cpus.get(player, 0.0) for player in match.players)
