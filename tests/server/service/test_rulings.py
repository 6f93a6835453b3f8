"""Making, reading and undoing rulings, against a bare Redis."""

import time
from csv import DictReader
from io import BytesIO

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from arena.address import Address
from arena.errors import ArenaError, Forbidden
from arena.server.access.callers import Caller, identify
from arena.server.bots import profiles, versions
from arena.server.competitions import closing, creating, entering, extensions
from arena.server.competitions.applying import apply
from arena.server.competitions.extensions import extend_for
from arena.server.entries.snapshots import read_now, read_snapshot
from arena.server.health import backups
from arena.server.people import members, teams
from arena.server.results import exports
from arena.server.results.standings import results
from arena.server.rulings.corrections import disqualify, list_rulings, rebuild
from arena.server.rulings.undoing import undo
from arena.server.rulings.voiding import void_match
from arena.server.scheduling import planner
from arena.server.store import keys
from arena.server.store.migrations import migrate
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation, PolicyChange
from arena.v1.things_pb2 import Competition, Member, Ruling
from referee.gin.moves import PASS
from referee.v1.game_pb2 import ENDING_TARGET, ENDING_WALKOVER, GameRecord
from tests.server.store.test_scripts import store, url  # noqa: F401

SECRET = "confessed in my office"


class Course:
    """Ann and Bea are the team Aces, with the bot `ace`. Cat and Dan have a bot each."""

    def __init__(self, store):  # noqa: F811
        self.store = store
        self._tokens = {"admin": members.first_admin_token(store)}
        people = [Member(name=name) for name in ("ann", "bea", "cat", "dan")]
        people += [Member(name="prof", admin=True), Member(name="tutor", role="assistant")]
        added = members.add_members(store, self.admin, Address("localhost"), people)
        self._tokens |= {credential.name: credential.token for credential in added}
        teams.create(store, self.prof, "Aces", ["ann", "bea"])
        for bot, owner in ("ace", self.ann), ("cats", self.cat), ("dans", self.dan):
            versions.submit_remote(store, owner, bot)

    def __getattr__(self, name):
        return identify(self.store, self._tokens[name])

    def create(self, name, *entrants, hours=0, **terms):
        cup = Competition(name=name, games=4, **terms)
        if hours:
            cup.deadline.CopyFrom(in_hours(hours))
        return creating.create_tournament(
            self.store, self.prof, Creation(competition=cup, bots=entrants)
        )

    def settle(self):
        """What the scheduler would do, short of starting matches."""
        for _ in range(3):
            now = read_now(self.store)
            plan = planner.plan(read_snapshot(self.store, self.store.competitions.all(), now), now)
            for own in plan.competitions.values():
                for action in own.actions:
                    apply(self.store, action)

    def play(self, name, games=4):
        """Up to that game of every queued match. The first player wins three in four."""
        for match in self.store.matches.unfinished(name):
            played = [
                GameRecord(
                    number=n, ending=ENDING_TARGET, winner=int(n == 1), scores=[n, 7], hands=[{}]
                )
                for n in range(games)
            ]
            self.store.matches.record(match, None, played)
        self.settle()

    def table(self, name):
        found = results(self.store, self.admin, name)
        rows = found.standings, found.unranked, found.pairs
        return found.competition.state, found.games, found.hands, *map(list, rows)

    def entered(self, name):
        return [
            e.bot for e in results(self.store, self.admin, name).unranked if e.state == "active"
        ]

    def disqualify(self, bot, competition="", **more):
        return disqualify(self.store, self.prof, bot, competition, SECRET, **more)

    def undo(self, ruling):
        return undo(self.store, self.prof, ruling.id)

    def latest(self):
        return list_rulings(self.store, self.prof)[-1]


@pytest.fixture
def course(store):  # noqa: F811
    return Course(store)


def in_hours(hours):
    return Timestamp(seconds=int(time.time()) + 3600 * hours)


def all_that_is_shown(course, caller):
    store = course.store  # noqa: F811
    return [
        str(results(store, caller, "cup")),
        str(list_rulings(store, caller)),
        exports.standings_csv(store, caller, "cup").decode(),
    ]


def test_a_reason_is_for_the_staff_and_those_who_were_in_the_team(course):
    course.create("cup")
    course.disqualify("ace", "cup")
    teams.leave(course.store, course.prof, ["bea"])
    teams.join(course.store, course.prof, "Aces", ["dan"])
    for caller in course.ann, course.bea, course.tutor, course.admin:
        assert all(SECRET in text for text in all_that_is_shown(course, caller))
    for caller in Caller(), Caller(bot="cats"), course.cat, course.dan:
        shown = (
            *all_that_is_shown(course, caller),
            profiles.bot_details(course.store, caller, "ace"),
        )
        assert SECRET not in str(shown) and "disqualif" not in str(shown)


def test_a_public_ruling_is_for_members_until_it_is_undone(course):
    course.create("cup")
    ruling = course.disqualify("ace", "cup", public=True)
    assert [each.reason for each in list_rulings(course.store, course.cat)] == [SECRET]
    assert not list_rulings(course.store, Caller())
    course.undo(ruling)
    assert not list_rulings(course.store, course.cat)
    assert len(list_rulings(course.store, course.ann)) == 2


def convert(course):
    course.store.redis.hset(keys.META, "format", 2)
    migrate(course.store)


def test_a_ruling_from_format_1_is_for_the_team_that_it_names(course):
    course.create("cup")
    old = Ruling(by="admin", action="disqualify", competition="cup", reason="Copied")
    old.detail = "ace was disqualified"
    transaction(course.store.rulings.put)("0123456789abcdef", old)
    convert(course)
    assert not list_rulings(course.store, course.cat)
    [ruling] = list_rulings(course.store, course.ann, "CUP")
    assert (ruling.id, ruling.reason) == ("0123456789abcdef", "Copied")
    with pytest.raises(ArenaError, match="an earlier release made it"):
        course.undo(ruling)


def test_a_ruling_names_who_made_it(course):
    course.create("cup", hours=1)
    entering.leave(course.store, course.bea, "cup", "", "ace")
    entering.leave(course.store, course.prof, "cup", "", "cats")
    entering.leave(course.store, course.admin, "cup", "", "dans")
    members.rename(course.store, course.admin, "prof", "Dr Lee")
    members.rename(course.store, course.prof, "admin", "Dr Roy")
    closing.close(course.store, course.admin, "cup", "", "")
    assert [
        (r.by, r.by_shared_account, r.detail) for r in list_rulings(course.store, course.tutor)
    ] == [
        ("bea", False, "ace withdrew"),
        ("Dr Lee", False, "cats was withdrawn by the staff"),
        ("admin", True, "dans was withdrawn by the staff"),
        ("Dr Roy", False, "cup was cancelled"),
    ]


def test_disqualifying_says_what_it_changed_and_undoing_it_restores_everything(course):
    course.create("past")
    course.play("past")
    course.create("now")
    course.play("now", games=1)
    course.create("next", hours=1)
    course.create("other", "cats", "dans")
    creating.create_ladder(
        course.store, course.prof, Creation(competition={"name": "up"}, bots=["ace"])
    )
    course.settle()
    names = ["next", "now", "other", "past", "up"]
    before = [course.table(name) for name in names]

    ruling = course.disqualify("ace")
    assert ruling.changed == ["next", "now", "up"]
    [past] = ruling.unchanged
    assert past.competition == "past" and "--competition past" in past.why
    course.settle()
    assert len(course.store.matches.unfinished("now")) == 1
    with pytest.raises(Forbidden):
        undo(course.store, course.tutor, ruling.id)

    undone = course.undo(ruling)
    assert (undone.changed, undone.undoes) == (ruling.changed, ruling.id)
    assert [course.table(name) for name in names] == before
    assert len(course.store.matches.unfinished("now")) == 3
    assert not course.store.bots.get("ace").disqualified
    assert [r.undone_by for r in results(course.store, course.admin, "now").rulings] == [
        undone.id,
        "",
    ]
    for again, why in (ruling, "undone already"), (undone, "it undoes another"):
        with pytest.raises(ArenaError, match=why):
            course.undo(again)


def test_a_finished_tournament_plays_what_undone_rulings_had_stopped(course):
    course.create("fair")
    course.play("fair")
    course.create("cup")
    [match] = [m for m in course.store.matches.unfinished("cup") if "ace" not in str(m)]
    made = [void_match(course.store, course.prof, match.id, "Wrong")]
    for bot in "ace", "cats":
        made.append(course.disqualify(bot, "cup"))
        course.settle()
    assert course.table("cup")[:2] == ("finished", 0)

    # It all has to be in a backup, even the matches that never played a game.
    backup = BytesIO(b"".join(backups.back_up(course.store, course.prof)))
    prof = course.prof
    course.store.redis.flushall()
    backups.restore(course.store, prof, backup)
    assert course.latest().reason == SECRET

    for ruling, games in zip(made, (0, 4, 12), strict=True):
        course.undo(ruling)
        course.play("cup")
        assert course.table("cup")[:2] == ("finished", games)
    assert course.table("cup") == course.table("fair")


@pytest.mark.parametrize("format_1", [False, True])
def test_a_voided_match_counts_again(course, format_1):
    course.create("cup")
    match = course.store.matches.unfinished("cup")[0]
    course.play("cup")
    before = course.table("cup")
    ruling = void_match(course.store, course.prof, match.id, "Wrong")
    if format_1:
        course.store.redis.delete(keys.RULING_DETAILS)
        convert(course)
    assert course.table("cup") != before
    course.undo(ruling)
    assert course.table("cup") == before and not rebuild(course.store, course.prof, "cup").changed


def test_a_barred_team_cannot_come_back_with_another_bot(course):
    versions.submit_remote(course.store, course.bea, "spare")
    for name in "cup", "other":
        course.create(name, hours=1)
    barred = course.disqualify("ace", "cup", team=True)
    assert barred.bots == ["ace", "spare"]
    versions.submit_remote(course.store, course.bea, "fresh")
    assert course.entered("cup") == ["cats", "dans"] and "fresh" in course.entered("other")
    with pytest.raises(ArenaError, match="barred from cup"):
        entering.join(course.store, course.ann, "cup", "", "fresh")

    banned = course.disqualify("ace", team=True)
    with pytest.raises(Forbidden, match="Your team has been disqualified"):
        versions.submit_remote(course.store, course.ann, "third")
    members.set_policy(course.store, course.prof, PolicyChange(team_size=3))
    teams.invite(course.store, course.ann, ["dan"])
    with pytest.raises(Forbidden, match="Only the staff can make this change"):
        teams.join(course.store, course.dan, "Aces", [])
    with pytest.raises(ArenaError, match=f"{banned.id} repeats it"):
        course.undo(barred)
    course.undo(banned)
    course.undo(barred)
    versions.submit_remote(course.store, course.ann, "third")
    assert course.entered("cup") == ["ace", "cats", "dans", "fresh", "spare", "third"]


def test_undoing_says_where_the_bot_cannot_come_back(course):
    course.create("begun", hours=1)
    course.create("one", hours=1, one_per_member=True)
    entering.join(course.store, course.ann, "one", "", "ace")
    ruling = course.disqualify("ace")
    course.store.competitions.change("begun", lambda cup: cup.deadline.GetCurrentTime())
    course.settle()
    versions.submit_remote(course.store, course.bea, "spare")
    entering.join(course.store, course.ann, "one", "", "spare")
    begun, one = course.undo(ruling).unchanged
    assert "begun began without it" in begun.why and "has entered spare since" in one.why
    assert course.entered("one") == ["cats", "dans", "spare"]


def test_a_withdrawal_can_be_undone_until_it_has_led_to_walkovers(course):
    course.create("cup")
    before = course.table("cup")
    entering.leave(course.store, course.ann, "cup", "", "ace")
    course.undo(course.latest())
    assert course.table("cup") == before
    entering.leave(course.store, course.ann, "cup", "", "ace")
    match = next(m for m in course.store.matches.unfinished("cup") if "ace" in str(m))
    course.store.matches.record(match, None, [GameRecord(ending=ENDING_WALKOVER, scores=[0, 0])])
    with pytest.raises(ArenaError, match="recorded as walkovers"):
        course.undo(course.latest())


def test_a_cancelled_tournament_goes_on_unless_a_banned_bot_would_play(course):
    course.create("cup")
    course.play("cup", games=1)
    before = course.table("cup"), course.store.matches.unfinished("cup")
    closing.close(course.store, course.prof, "cup", "", "")
    cancelled = course.latest()
    course.settle()
    assert not course.store.matches.unfinished("cup")
    ban = course.disqualify("ace")
    with pytest.raises(ArenaError, match="ace has been banned since"):
        course.undo(cancelled)
    course.undo(ban)
    course.undo(cancelled)
    assert (course.table("cup"), course.store.matches.unfinished("cup")) == before


def test_deadlines_are_put_back_latest_first(course):
    due = course.create("cup", hours=1).competition.deadline
    for hours in 2, 3:
        extensions.extend(course.store, course.prof, "cup", in_hours(hours), "")
    first, second = list_rulings(course.store, course.prof)
    with pytest.raises(ArenaError, match="Undo that first"):
        course.undo(first)
    course.undo(second)
    course.undo(first)
    assert course.store.competitions.get("cup").deadline == due


def test_a_teams_extension_can_be_undone_until_it_has_ended(course):
    course.create("cup")
    course.play("cup")
    before, first = course.table("cup"), in_hours(1)
    for student, until in ("ann", first), ("bea", in_hours(2)):
        extend_for(course.store, course.tutor, "cup", student, until, SECRET)
    earlier, later = list_rulings(course.store, course.bea)
    assert (earlier.reason, later.reason) == ("", SECRET)
    assert not list_rulings(course.store, course.cat)
    course.undo(later)
    assert list(course.store.competitions.teams.get("cup").extensions.values()) == [first]
    course.undo(earlier)
    course.settle()
    assert course.table("cup") == before


def test_a_reinstated_bot_meets_one_that_entered_late_meanwhile(course):
    course.create("cup")
    course.play("cup")
    ruling = course.disqualify("ace", "cup")
    versions.submit_remote(course.store, course.dan, "late")
    now = Timestamp()
    now.GetCurrentTime()
    extend_for(course.store, course.tutor, "cup", "dan", now, "")
    extension = course.latest()
    course.settle()
    course.play("cup")
    with pytest.raises(ArenaError, match="the extension has ended"):
        course.undo(extension)
    course.undo(ruling)
    course.play("cup")
    found = results(course.store, course.admin, "cup")
    assert [row.games for row in found.standings] == [12] * 4
    assert (found.competition.state, found.competition.scheduled_games) == ("finished", 24)


def test_standings_name_teams_and_leave_out_figures_that_mean_nothing(course):
    course.create("cup")
    [match] = [m for m in course.store.matches.unfinished("cup") if "dans" not in str(m)]
    winner = [player.name for player in match.players].index("ace")
    won = GameRecord(ending=ENDING_TARGET, winner=winner, scores=[9, 9])
    course.store.matches.record(match, None, [won])
    members.rename(course.store, course.prof, "cat", "Kit")
    rows = DictReader(
        exports.standings_csv(course.store, course.dan, "cup").decode("utf-8-sig").splitlines()
    )
    assert {r["team"]: [key for key in ("rating", "low", "high") if r[key]] for r in rows} == {
        "Aces": ["low"],
        "Kit": ["high"],
        "dan": [],
    }


def test_the_estimate_uses_each_bots_own_speed_and_says_whose_is_a_guess(course):
    course.create("cup", "ace", "cats")
    [match] = course.store.matches.unfinished("cup")
    times = [4000, 0] if match.players[0].name == "ace" else [0, 4000]
    hand = {"moves": bytes([PASS, PASS]), "times": times}
    course.store.matches.record(
        match, None, [GameRecord(ending=ENDING_TARGET, scores=[0, 0], hands=[hand])]
    )
    slow = course.create("slow", "ace", "dans").estimate
    quick = course.create("quick", "cats", "dans").estimate
    assert slow.guessed == quick.guessed == ["dans"]
    assert slow.seconds == pytest.approx(4 * 10 * 4, abs=2) and quick.seconds < 2
