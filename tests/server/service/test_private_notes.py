"""The status, the notes on an entry and a ruling tell no one of another team."""

from arena.server.bots import uploads
from arena.server.competitions import challenges
from arena.server.competitions.applying import apply
from arena.server.entries.snapshots import read_now, read_snapshot
from arena.server.health.status import status
from arena.server.people import teams
from arena.server.rulings import corrections
from arena.server.scheduling.planner import plan_competition
from arena.server.scheduling.stalls import stalls
from arena.server.store.challenges import CHALLENGE_QUEUE
from arena.v1.entries_pb2 import NewChallenge
from tests.server.scheduling.test_cut_off import cut_off, world  # noqa: F401
from tests.server.service.entering_class import course, pairs  # noqa: F401
from tests.server.service.test_one_entry import played
from tests.server.service.test_stuck_trials import worker_is_there
from tests.server.store.test_scripts import store, url  # noqa: F401

# ruff: noqa: F811


def test_a_delayed_trial_does_not_tell_the_class_who_has_an_extension(course):
    course.submit("Ada", "ada")
    course.submit("Cyd", "cyd")
    course.create(graded=True)
    course.reach_deadline()
    course.run()
    course.extend("Ben")
    late = course.send("Ben", "bens")
    uploads.delay_trial(course.store, late, "The disk is full.")
    worker_is_there(course)
    for reader, is_named in ("Tess", True), ("Cyd", False):
        said = " ".join(status(course.store, course.caller(reader)).problems)
        assert "1 trial is delayed" in said and ("bens" in said) == is_named


def test_a_bot_that_cannot_reach_its_referee_is_not_named_beside_a_hidden_tournament(world):
    [named], [unnamed] = (stalls(cut_off(world), world.now(), hidden) for hidden in ([], ["cup"]))
    assert unnamed == named.replace("laptop", "A remote bot") != named


def test_former_teammates_are_not_told_of_each_others_later_uploads(course):
    course.submit("Ada", "ada")
    course.submit("Ben", "ben")
    course.create(graded=True)
    course.reach_deadline()
    course.run()
    teams.leave(course.store, course.caller("Dee"), [])
    course.submit("Ada", "ada")
    course.submit("Dee", "dee")
    for member, late in ("Ada", ("ada", 2)), ("Dee", ("dee", 1)):
        told = course.told(member)
        assert (pairs(told.counts), pairs(told.late)) == ([("ada", 1)], [late])


def test_disqualifying_a_team_from_a_past_tournament_spares_whoever_has_joined_it_since(course):
    course.create(pass_against="house")
    for member in "Ada", "Ben", "Cyd":
        course.upload(member, member.lower(), 90)
    played(course)
    teams.leave(course.store, course.caller("Dee"), [])
    teams.join(course.store, course.admin, "pair", ["Ben"])
    ruling = corrections.disqualify(course.store, course.admin, "ada", "cup", "Copied", team=True)
    assert (ruling.bots, course.grades()["Ben"].verdict) == (["ada"], "pass")
    for member, is_ruled_on in ("Ada", True), ("Dee", True), ("Ben", False):
        caller = course.caller(member)
        assert bool(corrections.list_rulings(course.store, caller)) == is_ruled_on
        assert bool(caller.member.barred_from) == is_ruled_on


def test_a_challenger_is_not_told_that_its_opponent_was_disqualified(course):
    asked = NewChallenge(bot=course.submit("Ben", "ben"), opponent=course.submit("Ada", "ada"))
    made = challenges.create(course.store, course.caller("Ben"), asked)
    corrections.disqualify(course.store, course.admin, "ada", "", "Copied")
    now = read_now(course.store)
    snapshot = read_snapshot(course.store, [CHALLENGE_QUEUE], now)
    apply(course.store, *plan_competition(*snapshot.competitions, snapshot, now).actions)
    shown = challenges.show(course.store, course.caller("Ben"), made.id)
    assert (shown.state, shown.note) == ("cancelled", "ada can no longer play")
