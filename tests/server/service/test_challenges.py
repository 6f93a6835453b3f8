"""Challenges on a bare Redis: who may make and see them, their quota, and how many are kept."""

import io

import pytest

from arena.errors import ArenaError, Forbidden, NotFound, OverLimit
from arena.server.access.callers import Caller
from arena.server.access.finding import list_competitions
from arena.server.access.limits import CHALLENGES_A_DAY
from arena.server.bots import profiles, versions
from arena.server.competitions import challenges
from arena.server.health.status import status
from arena.server.results import games, retention, standings
from arena.server.results.exports import standings_csv
from arena.server.rulings import voiding
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import backup, keys
from arena.v1.arena_pb2 import GameFilter
from arena.v1.entries_pb2 import NewChallenge
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.store.test_scripts import store, url  # noqa: F401

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def uploaded(course):
    """Version 2 of each bot is a draft."""
    for member in ("Ada", "Ben"):
        course.submit(member, member.lower())
        course.submit(member, member.lower(), draft=True)


def challenge(course, member, mine, theirs, games=4, **more):
    players = [
        {"name": name, "version": int(version or 0)}
        for name, _, version in (text.partition("@") for text in (mine, theirs))
    ]
    asked = NewChallenge(bot=players[0], opponent=players[1], games=games, **more)
    return challenges.create(course.store, course.caller(member), asked)


def listed(course, caller, **wanted):
    """The matches that a download gives, which a page must give too."""
    found = [d.games.match.id for d in games.download(course.store, caller, GameFilter(**wanted))]
    if wanted:
        page = games.page_of_games(course.store, caller, GameFilter(**wanted))
        assert {int(game.match.id) for game in page} == set(found)
    return found


def test_a_challenge_has_a_score_and_changes_no_record(course):
    course.strengths["ada", 1] = 75
    made = challenge(course, "Dee", "ada", "ben")
    assert (made.state, made.waiting, made.hidden) == ("waiting", "the arena is paused", False)
    course.play(made.id)
    done = challenges.show(course.store, Caller(), made.id)
    assert (done.state, done.played, done.wins, done.losses) == ("finished", 4, 3, 1)
    details = profiles.bot_details(course.store, course.admin, "ada")
    assert profiles.record(course.store, course.admin, details).by_opponent == {}
    assert (list(details.entries), list_competitions(course.store)) == ([], [])
    assert listed(course, Caller(), bot="ada") == listed(course, Caller()) == []
    assert listed(course, Caller(), challenge=made.id) == [made.id]
    with pytest.raises(ArenaError, match="is a challenge"):
        voiding.void_match(course.store, course.admin, made.id, "A test")


def test_a_drafts_games_are_for_the_two_teams_and_staff_even_after_its_promotion(course):
    made = challenge(course, "Ada", "ada@2", "ben")
    course.play(made.id)
    playing = challenge(course, "Ada", "ada@2", "ben")
    course.store.matches.claim(course.store.matches.get(playing.id), remote=[])
    course.promote("Ada", "ada", 2)
    for caller in map(course.caller, ["Ada", "Dee", "Ben", "Tess"]):
        for wanted in ({}, {"bot": "ben"}, {"challenge": made.id}):
            assert listed(course, caller, **wanted) == [made.id]
        assert len(challenges.list_challenges(course.store, caller)) == 2
        assert len(status(course.store, caller).running) == 1
    assert challenges.list_challenges(course.store, course.caller("Cyd")) == []
    for caller in (course.caller("Cyd"), Caller(), Caller(bot="far")):
        assert listed(course, caller) == listed(course, caller, bot="ben") == []
        assert not status(course.store, caller).running
        with pytest.raises(NotFound):
            listed(course, caller, challenge=made.id)
        with pytest.raises(NotFound):
            games.replay(course.store, caller, f"{made.id}-0")


def test_a_hidden_tournament_shows_its_games_and_results_only_to_staff(course):
    course.create("ada", "ben")
    course.reach_deadline()
    course.run()
    course.store.competitions.change("cup", lambda cup: setattr(cup, "hidden", True))
    store, ada, tess = course.store, course.caller("Ada"), course.caller("Tess")
    details, cup = profiles.bot_details(store, ada, "ada"), store.competitions.get("cup")
    for read in (
        lambda caller: standings.results(store, caller, "cup").games,
        lambda caller: standings_csv(store, caller, "cup"),
        lambda caller: listed(course, caller, competition={"name": "cup"}),
    ):
        assert read(tess)
        with pytest.raises(Forbidden, match="hidden"):
            read(ada)
    for read in (
        lambda caller: listed(course, caller, bot="ada"),
        lambda caller: listed(course, caller),
        lambda caller: profiles.record(store, caller, details).by_opponent,
        lambda caller: profiles.standing(store, caller, cup, "ada"),
    ):
        assert read(tess)
        assert not read(ada)


@pytest.mark.parametrize(
    ("mine", "theirs", "games", "message"),
    [
        ("ben", "house", 4, "not your bot"),
        ("ada", "ben@2", 4, "another team's"),
        ("ada@9", "ben", 4, "no version 9"),
        ("ada", "house@7", 4, "only its current version"),
        ("ada", "far", 4, "not connected"),
        ("waiting@1", "ben", 4, "has not passed its trial"),
        ("waiting", "ben", 4, "name it: waiting@1"),
        ("ada", "ben", 201, "at most 200 games"),
    ],
)
def test_what_cannot_be_played_is_refused(course, mine, theirs, games, message):
    versions.submit_remote(course.store, course.caller("Ben"), "far")
    course.send("Ada", "waiting", draft=True)
    with pytest.raises(ArenaError, match=message):
        challenge(course, "Ada", mine, theirs, games)
    assert course.store.challenges.all() == []


def test_teammates_share_a_quota_which_deleting_old_challenges_does_not_renew(course, monkeypatch):
    monkeypatch.setattr(retention, "CHALLENGES_KEPT", 2)
    course.submit("Dee", "dee")
    made = [challenge(course, "Ada", "ada", "house", games) for games in (2, 4, 6)]
    assert challenge(course, "Dee", "ada", "house", 4).id == made[1].id, "it is sent twice"
    with pytest.raises(OverLimit, match="3 challenges that have not finished"):
        challenge(course, "Dee", "dee", "house")
    with pytest.raises(Forbidden):
        challenges.cancel(course.store, course.caller("Ben"), made[0].id)
    for each in made:
        cancelled = challenges.cancel(course.store, course.caller("Dee"), each.id)
        assert (cancelled.state, cancelled.note) == ("cancelled", "Dee asked for that")
    for _ in range(CHALLENGES_A_DAY - 3):
        course.play(challenge(course, "Dee", "dee", "house").id)
    with pytest.raises(OverLimit, match=r"its next in 2[34] h"):
        challenge(course, "Ada", "ada", "house")
    assert challenge(course, "Ben", "ben", "ada").state == "waiting"


def test_old_challenges_are_deleted_whole_unless_they_are_still_to_be_played(course, monkeypatch):
    monkeypatch.setattr(retention, "CHALLENGE_GAMES_KEPT", 8)
    waiting, made = challenge(course, "Ben", "ben", "other").id, []
    for _ in range(5):
        made.append(challenge(course, "Ada", "ada", "house").id)
        course.play(made[-1])
    redis = course.store.redis
    assert sorted(c.id for c in course.store.challenges.all()) == [waiting, *made[-2:]]
    assert (len(redis.keys(keys.match("*"))), len(redis.keys(keys.games("*")))) == (3, 2)
    for index in (keys.matches_in(CHALLENGES), keys.matches_of("ada"), keys.matches_of("house")):
        assert list(map(int, redis.zrange(index, 0, -1))) == made[-2:]


def test_a_backup_keeps_challenges_with_their_games_their_secrecy_and_their_queue(course):
    played = challenge(course, "Ada", "ada@2", "ben").id
    course.play(played)
    waiting = challenge(course, "Ben", "ben", "house").id
    before = challenges.list_challenges(course.store, course.admin)
    saved = b"".join(backup.back_up(course.store))
    course.store.redis.flushall()
    backup.restore(course.store, io.BytesIO(saved))
    assert challenges.list_challenges(course.store, course.admin) == before
    assert [(c.id, c.state) for c in before] == [(waiting, "waiting"), (played, "finished")]
    assert listed(course, course.caller("Ben"), bot="ada") == [played]
    assert listed(course, course.caller("Cyd"), bot="ada") == []
