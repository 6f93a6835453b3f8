"""Benching a bot that keeps timing out, and undoing that, with the real planners and store."""

from functools import partial

import pytest

from arena.errors import ArenaError
from arena.server.bots import profiles
from arena.server.competitions import creating, entering
from arena.server.competitions.benching import begin_showing, note_showing
from arena.server.results import retention
from arena.server.rulings import corrections
from arena.server.rulings.undoing import undo
from arena.server.scheduling.actions import Interrupt
from arena.server.scheduling.penalties import Showing
from arena.server.store.games import Query
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition
from referee.seats import seat_of
from referee.v1.game_pb2 import ENDING_TIMEOUT, ENDING_WALKOVER, GameRecord
from tests.server.service.test_rounds import begin, course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401


def match_of(course, bot, name="cup"):  # noqa: F811
    queue = course.store.matches.unfinished(name)
    return next(match for match in queue if bot in [player.name for player in match.players])


def time_out(course, match, bot, games):  # noqa: F811
    stored, place = course.store, [player.name for player in match.players].index(bot)
    numbers, competition = (
        stored.matches.unplayed(match),
        stored.competitions.get(match.competition),
    )
    number = begin_showing(stored, competition, stored.bots.get(bot), 1, len(numbers))
    note = partial(note_showing, stored, competition, match.players[place], number)
    for count, n in enumerate(numbers[:games], 1):
        winner = seat_of(1 - place, n)
        game = GameRecord(number=n, ending=ENDING_TIMEOUT, winner=winner, scores=[0, 0])
        stored.matches.record(match, None, [game])
        note(Showing(len(numbers), [*range(count)]))
    note(Showing(games, [*range(games)], "ran out of time"))


def state(course, bot, name="cup"):  # noqa: F811
    return course.store.competitions.entries(name).get(bot).state


def endings(course, ending):  # noqa: F811
    found = course.store.games.stream(Query(), ["cup"])
    return sum(game.ending == ending for each in found for game in each.games)


def archive(course):  # noqa: F811
    while retention.archive_old_games(course.store, 1000):
        pass


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("style", ["round-robin", "knockout", "swiss"])
def test_once_it_is_undone_the_walkovers_are_really_played(course, style, archived):  # noqa: F811
    begin(course, style, "ann", "bea", "cat", "dot", games=40)
    time_out(course, match_of(course, "cat"), "cat", 6)
    assert state(course, "cat") == "benched" and "cat" not in course.run()
    assert course.results().competition.state == "finished" and course.results().winner != "cat"
    assert endings(course, ENDING_WALKOVER) >= 34
    if archived:
        archive(course)
    [ruling] = corrections.list_rulings(course.store, course.admin)
    undo(course.store, course.admin, ruling.id)
    assert corrections.rebuild(course.store, course.admin, "cup").changed is False
    assert course.run()["cat"] >= 80
    archive(course)
    found = course.results()
    assert (found.competition.state, found.winner) == ("finished", "cat")
    assert (endings(course, ENDING_WALKOVER), endings(course, ENDING_TIMEOUT)) == (0, 6)
    assert found.games == found.competition.scheduled_games
    assert corrections.rebuild(course.store, course.admin, "cup").changed is False


def test_pass_games_count_and_only_its_team_and_the_staff_are_told_why(course):  # noqa: F811
    begin(course, "round-robin", "ann", "cat", pass_against="house", against=["house"])
    queue = course.store.matches.unfinished("cup")
    [match] = (m for m in queue if m.pass_games and m.players[0].name == "cat")
    time_out(course, match, "cat", 6)
    course.run()
    why = "It ran out of time in 6 of 6 games in a row."
    assert course.grades()["Cyd"].verdict == "fail" and why in course.grades()["Cyd"].note
    for member in "Cyd", "Ada":
        told = profiles.bot_details(course.store, course.caller(member), "cat")
        record = corrections.list_rulings(course.store, course.caller(member))
        assert ("benched" in str(told), why in str(told), bool(record)) == (member == "Cyd",) * 3
    undo(course.store, course.admin, corrections.list_rulings(course.store, course.admin)[0].id)
    course.run()
    assert (course.grades()["Cyd"].verdict, course.grades()["Cyd"].note) == ("pass", "")


def test_timeouts_add_up_over_short_matches_and_a_bot_that_was_let_off_stays_in(course):  # noqa: F811
    begin(course, "round-robin", games=2)
    for _ in range(3):
        assert state(course, "cat") == "active"
        time_out(course, match_of(course, "cat"), "cat", 2)
    course.run()
    [ruling] = corrections.list_rulings(course.store, course.admin)
    assert (ruling.by, ruling.detail) == ("the arena", "cat was benched")
    undo(course.store, course.admin, ruling.id)
    time_out(course, match_of(course, "cat"), "cat", 2)
    assert state(course, "cat") == "active"


def test_it_cannot_be_undone_for_a_bot_that_is_out_for_another_reason(course):  # noqa: F811
    begin(course, "round-robin")
    time_out(course, match_of(course, "cat"), "cat", 6)
    entering.leave(course.store, course.admin, "cup", "", "cat")
    with pytest.raises(ArenaError, match="no longer benched"):
        undo(course.store, course.admin, corrections.list_rulings(course.store, course.admin)[0].id)


@pytest.mark.parametrize("kind", ["tournament", "ladder"])
@pytest.mark.parametrize("how", ["benched", "withdrawn"])
def test_its_running_match_is_ended_at_once(course, kind, how):  # noqa: F811
    if kind == "ladder":
        asked = Creation(competition=Competition(name="cup", games=20), bots=["ann", "cat"])
        creating.create_ladder(course.store, course.admin, asked)
        course.step()
    else:
        begin(course, "round-robin", "ann", "cat")
    match = match_of(course, "cat")
    if how == "benched":
        time_out(course, match, "cat", 6)
    else:
        entering.leave(course.store, course.admin, "cup", "", "cat")
    assert course.store.matches.claim(match, []) and state(course, "cat") == how
    [stop] = (action for action in course.planned().actions if isinstance(action, Interrupt))
    assert match.players[stop.eject].name == "cat"
    if kind == "ladder":
        entering.join(course.store, course.admin, "cup", "", "cat")
        course.store.matches.release(match, 1 + 6 * (how == "benched"))
        time_out(course, match, "cat", 1)
        assert state(course, "cat") == "active"
