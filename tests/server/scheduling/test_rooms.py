"""A final of uploads through the planners: which matches go to which worker, and together."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest

from arena.competitions.pairing import in_tiles, round_robin
from arena.server.scheduling import actions, planner
from arena.server.scheduling.rooms import SLOT
from arena.server.scheduling.snapshot import EntryInfo, Failures, PartInfo, PlayerInfo, Presence
from tests.server.scheduling.world import World, competition_of


class Final(World):
    def __init__(self, bots, workers=1, sandboxes=1024, at_once=0):
        super().__init__()
        self.workers = [PartInfo("worker", f"w{n}", 8, 2, "", sandboxes) for n in range(workers)]
        players = [PlayerInfo(f"bot{n:02}", 1) for n in range(bots)]
        for player in players:
            self.add_bot(player.name, "upload", player.name)
            self.choose(player)
        self.competitions["final"] = competition_of(
            *("final", "round-robin", "open", 20),
            entries={player.name: EntryInfo(player.name) for player in players},
            deadline=self.wall,
            games_at_once=dict.fromkeys(players, at_once),
        )
        self.stamp()
        self.turn()

    def snapshot(self):
        usual = super().snapshot()
        others = [part for part in usual.parts if part.kind != "worker"]
        return replace(usual, parts=(*others, *self.workers))

    def turn(self):
        plan = planner.plan(self.snapshot(), self.now())
        for action in [*plan.competitions["final"].actions, *plan.dispatch]:
            self.apply(action)
        self.memory = plan.memory
        return [action for action in plan.dispatch if isinstance(action, actions.StartMatch)]

    def finish(self, is_stuck=lambda match: False):
        for attempt in list(self.attempts.values()):
            if not is_stuck(attempt.match):
                self.played(self.attempts.pop(attempt.match.id).match, 20)


def test_tiles_reorder_the_pairs_and_change_none():
    players = [f"bot{n}" for n in range(37)]
    pairs = in_tiles(round_robin(players), players)
    assert sorted(pairs) == sorted(round_robin(players))
    assert set(map(frozenset, pairs[:28])) == set(map(frozenset, combinations(players[:8], 2)))


@pytest.mark.parametrize(("at_once", "each", "in_all"), [(0, 1, 8), (160, 8, 128)])
def test_an_upload_is_given_as_many_matches_as_its_tables_allow(at_once, each, in_all):
    started = Final(48, at_once=at_once).turn()
    assert len(started) == in_all
    assert max(Counter(bot for start in started for bot in start.match.bots).values()) == each


def test_quick_uploads_play_in_waves_which_a_stuck_match_does_not_hold_up():
    final = Final(48, at_once=1024)
    assert len(final.turn()) == 8 * SLOT
    final.finish(lambda match: match.id % 2)
    assert final.turn() == []
    final.finish(lambda match: "bot00" in match.bots)
    assert final.turn() == []
    final.clock += 4
    assert len(final.turn()) > 100


@pytest.mark.parametrize("bots", [9, 30, 31])
def test_after_their_first_matches_a_class_plays_in_one_wave(bots):
    final, sizes = Final(bots), []
    known = final.competitions["final"].games_at_once
    while (started := final.turn()) or final.attempts:
        sizes.append(len(started))
        if len(started) > 8:
            break
        first = next(iter(final.attempts.values())).match  # they end one by one
        final.finish(first.__ne__)
        known.update(dict.fromkeys(first.players, 1024))
    assert sum(sizes[:-1]) == (bots + 1) // 2
    assert sum(sizes) == len(final.scheduled)


def test_a_large_machine_is_not_given_thousands_of_matches():
    final = Final(64, at_once=1024)
    final.workers = [PartInfo("worker", "w0", 64, 64, "", 1024)]
    assert len(final.turn()) == 512


def test_a_wave_is_not_waited_for_without_end():
    final = Final(48, at_once=1024)
    final.turn()
    final.finish(lambda match: match.id % 2)
    final.clock += 60
    assert final.turn()


def test_another_worker_s_waves_do_not_prolong_the_wait_for_stuck_matches():
    final = Final(48, workers=2, sandboxes=12, at_once=1024)
    own = [start.match for start in final.turn() if start.worker == "w0"]
    stuck = own[0], next(match for match in own if not set(match.bots) & set(own[0].bots))
    workers = []
    for _ in range(3):
        final.finish(lambda match: match in stuck)
        final.clock += 4
        workers.append({start.worker for start in final.turn()})
    assert workers == [{"w1"}, {"w1"}, {"w0", "w1"}]


@pytest.mark.parametrize("workers", [1, 3])
def test_workers_with_room_for_a_few_bots_start_few(workers):
    final, kept, starts = Final(48, workers, sandboxes=12, at_once=1024), {}, 0
    while started := final.turn():
        for worker in {start.worker for start in started}:
            bots = {bot for start in started if start.worker == worker for bot in start.match.bots}
            assert len(bots) <= 12
            latest = kept.get(worker, [])
            starts += len(bots.difference(latest))
            kept[worker] = [*bots, *(bot for bot in latest if bot not in bots)][:16]
        final.finish()
    assert final.competitions["final"].state == "finished"
    assert len(kept) == workers
    assert starts < len(final.scheduled) / 4  # with none kept, it would be twice their number


def test_a_bot_that_hangs_holds_up_only_its_own_matches():
    final = Final(10)
    for _ in range(45):
        final.turn()
        final.finish(lambda match: "bot00" in match.bots)
        final.clock += 1
    assert all("bot00" in match.bots for match in final.competitions["final"].queue)
    assert len(final.attempts) == 2


def test_a_bot_that_loses_its_trust_in_many_matches_does_not_fill_the_worker():
    final = Final(48, at_once=1024)
    final.turn()
    final.finish(lambda match: "bot00" in match.bots)
    final.competitions["final"].games_at_once[PlayerInfo("bot00", 1)] = 0
    final.clock += 4
    assert len(final.attempts) > 20 and len(final.turn()) > 300


def test_a_prompt_that_one_worker_ignores_goes_to_any():
    final = Final(2, workers=2)
    [first] = final.turn()
    final.attempts.clear()
    final.clock += 5
    assert (first.worker, [start.worker for start in final.turn()]) == ("w0", [""])


def lent(final):
    """The second worker is an invited one, and has nearly all the room."""
    own, invited = final.workers
    final.workers = [own._replace(slots=1), invited._replace(is_invited=True, slots=64)]
    return final


def test_an_invited_worker_is_always_prompted_by_name_and_gets_no_remote_bot():
    final = lent(Final(8, workers=2))
    final.bots["bot00"] = final.bots["bot00"]._replace(kind="remote")
    final.online["bot00"] = Presence(1, 16, "stream")
    started = [start for start in final.turn() if start.worker == "w1" or start.is_invited]
    assert started and all(start.worker == "w1" and start.is_invited for start in started)
    assert not any("bot00" in start.match.bots for start in started)


@pytest.mark.parametrize(("problem_at_home", "second"), [("", ""), ("Docker is away.", "w1")])
def test_a_prompt_that_an_invited_worker_ignores_comes_home_if_it_can(problem_at_home, second):
    final = lent(Final(2, workers=2))
    final.workers[0] = final.workers[0]._replace(sandbox_problem=problem_at_home)
    for worker in "w1", second, "w1":  # and it goes back if the arena's own ignore it too
        assert [start.worker for start in final.turn()] == [worker]
        final.attempts.clear()
        final.clock += 5


@pytest.mark.parametrize(("problem_at_home", "worker"), [("", "w0"), ("Docker is away.", "w1")])
def test_a_match_that_keeps_failing_comes_home_if_it_can(problem_at_home, worker):
    final = lent(Final(2, workers=2))
    final.workers[0] = final.workers[0]._replace(sandbox_problem=problem_at_home)
    [match] = final.competitions["final"].queue
    final.failures[match.id] = Failures(2, 0, "its image is missing")
    assert [start.worker for start in final.turn()] == [worker]


def test_an_invited_worker_does_not_try_uploads():
    final = lent(Final(2, workers=2))
    assert final.snapshot().can_try_uploads
    del final.workers[0]
    assert final.snapshot().has_sandbox and not final.snapshot().can_try_uploads
