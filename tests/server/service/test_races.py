"""Two changes at once. The second happens whole, at the worst moment of the first."""

# ruff: noqa: F811

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from arena.address import Address
from arena.errors import ArenaError, Forbidden, Unavailable
from arena.server.accounts import signing_up
from arena.server.bots import versions
from arena.server.bots.logs import save_log
from arena.server.competitions import creating, entering
from arena.server.competitions.applying import apply
from arena.server.people import members, teams
from arena.server.results import reveals
from arena.server.rulings import corrections, undoing, voiding
from arena.server.scheduling.actions import WalkOver
from arena.server.store.matches import Replaced
from arena.v1.arena_pb2 import Creation, PolicyChange
from referee.v1.game_pb2 import ENDING_TARGET, GameRecord
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401


@pytest.fixture
def course(store):
    course = GradedClass(store)
    course.upload("Ada", "ace", 50)
    course.upload("Ben", "bee", 50)
    return course


@pytest.fixture
def right_after(monkeypatch):
    """When that method has next been called, another thread makes the change."""

    def arrange(owner, method, change):
        usual = getattr(owner, method)

        def interrupted(*arguments):
            monkeypatch.setattr(owner, method, usual)
            found = usual(*arguments)
            with ThreadPoolExecutor(1) as other:
                other.submit(change).result()
            return found

        monkeypatch.setattr(owner, method, interrupted)

    return arrange


def test_a_bot_that_is_banned_while_it_joins_a_ladder_stays_out(course, store, right_after):
    creating.create_ladder(store, course.admin, Creation(competition={"name": "main"}))
    ada = course.caller("Ada")
    right_after(
        store.bots, "get", lambda: corrections.disqualify(store, course.admin, "ace", "", "Copied")
    )
    with pytest.raises(ArenaError, match="disqualified"):
        entering.join(store, ada, "main", "", "ace")
    assert store.competitions.entries("main").get("ace") is None


def test_a_bot_that_is_banned_while_a_ladder_is_made_stays_out(course, store, right_after):
    right_after(
        store.bots, "get", lambda: corrections.disqualify(store, course.admin, "ace", "", "Copied")
    )
    with pytest.raises(ArenaError, match="disqualified"):
        creating.create_ladder(
            store, course.admin, Creation(competition={"name": "main"}, bots=["ace"])
        )


def test_two_admins_who_change_the_policy_both_get_their_way(course, store, right_after):
    def change(**settings):
        members.set_policy(store, course.admin, PolicyChange(**settings))

    change(members_only=False)
    right_after(store.people, "policy", lambda: change(members_only=True))
    change(team_size=3)
    assert (store.people.policy().members_only, store.people.policy().team_size) == (True, 3)


def test_no_one_registers_once_registration_has_closed(course, store, right_after):
    def allow(is_open):
        members.set_policy(store, course.admin, PolicyChange(open_registration=is_open))

    allow(True)
    right_after(store.people, "policy", lambda: allow(False))
    with pytest.raises(Forbidden, match="Registration is closed"):
        signing_up.register(store, Address("localhost:1"), "Eve")


def test_a_new_bot_goes_to_the_team_that_its_owner_has_just_joined(course, store):
    cyd = course.caller("Cyd")
    teams.create(store, course.admin, "Pair", ["Cyd", "Dee"])
    versions.submit_remote(store, cyd, "cat")
    assert store.bots.get("cat").team == "Pair"


def test_a_log_that_meets_a_reveal_is_not_held_back(course, store, right_after):
    course.create("ace", "bee", hidden=True)
    right_after(store.competitions, "get", lambda: reveals.reveal_all(store, course.admin, "cup"))
    save_log(store, "ace", "match 1", "Hello", "cup")
    assert (
        store.bots.log("ace").count("Hello") == store.bots.log("ace", ["cup"]).count("Hello") == 1
    )


@pytest.fixture
def withdrawal(course, store):
    """Functions that undo it, and that record the walkovers which the planner wants for it."""
    course.create("ace", "bee")
    course.reach_deadline()
    course.step()
    entering.leave(store, course.caller("Ada"), "cup", "", "ace")
    [walkover] = [action for action in course.planned().actions if isinstance(action, WalkOver)]
    [ruling] = store.rulings.all()
    return lambda: undoing.undo(store, course.admin, ruling.id), lambda: apply(store, walkover)


def state_and_games(store):
    return store.competitions.entries("cup").get("ace").state, store.tallies.totals("cup").games


def test_a_withdrawal_stands_if_its_walkovers_come_first(store, withdrawal, right_after):
    undo, walk_over = withdrawal
    right_after(store.rulings, "fresh_id", walk_over)
    with pytest.raises(ArenaError, match="recorded as walkovers"):
        undo()
    assert state_and_games(store) == ("withdrawn", 20)


def test_no_walkover_is_recorded_once_its_withdrawal_is_undone(store, withdrawal, right_after):
    undo, walk_over = withdrawal
    right_after(store.time, "seconds", undo)
    walk_over()
    assert state_and_games(store) == ("active", 0)


def test_a_match_can_be_voided_while_its_games_keep_arriving(course, store, monkeypatch):
    course.create("ace", "bee")
    course.reach_deadline()
    course.step()
    [match] = store.matches.unfinished("cup")
    attempt, usual = store.matches.claim(match, []), store.games.whole_matches

    def store_a_game():
        [number, *_] = store.matches.unplayed(match)
        game = GameRecord(number=number, ending=ENDING_TARGET, winner=0, scores=[0, 0])
        with suppress(Unavailable):  # a worker keeps the game, and tries again
            store.matches.record(match, attempt, [game])

    def overtaken(ids):
        found = list(usual(ids))
        with ThreadPoolExecutor(1) as worker:
            worker.submit(store_a_game).result()
        return iter(found)

    monkeypatch.setattr(store.games, "whole_matches", overtaken)
    ruling = voiding.void_match(store, course.admin, match.id, "The machine was faulty.")
    assert ruling.detail.endswith("was voided with its 1 game")
    assert store.tallies.totals("cup").games == 0
    with pytest.raises(Replaced):
        store_a_game()
