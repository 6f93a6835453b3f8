"""What an invited worker is told, and that it can touch only its own attempts."""

from math import inf, nan

import pytest
from google.protobuf.empty_pb2 import Empty

from arena.address import Address
from arena.errors import ArenaError, Duplicate, Forbidden, NotFound, Unauthenticated
from arena.server.access.workers import Worker, identify_worker, release
from arena.server.competitions import creating
from arena.server.desk import attempts, invites, presence, reports
from arena.server.health.status import status
from arena.server.sandbox import NoDocker
from arena.server.scheduling.snapshot import PlayerInfo, Presence
from arena.server.store import keys
from arena.server.store.matches import LEASE_SECONDS
from arena.server.workers.attendance import AttendanceSheet
from arena.server.workers.context import WorkerContext
from arena.server.workers.match import _in_messages
from arena.server.workers.match_bots import MatchBots
from arena.v1.arena_pb2 import Creation
from arena.v1.desk_pb2 import (
    AttemptReport,
    Attempts,
    BotReport,
    ClaimRequest,
    FinishedGames,
    Timeouts,
)
from arena.v1.storage_pb2 import LivePart
from arena.v1.things_pb2 import Competition, Part
from referee.limits import LARGEST_MESSAGE
from referee.v1.game_pb2 import ENDING_TARGET, GameRecord
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401

SECURE = Address("arena.example.edu", trust="tls")
LAB, OTHER = (Worker(f"worker@{name}/1/abcd", is_invited=True) for name in ("lab", "other"))


@pytest.fixture
def course(store):  # noqa: F811
    return GradedClass(store)


@pytest.fixture
def match(course):
    course.upload("Ada", "ace", 50)
    course.upload("Ben", "bee", 50)
    terms = Competition(name="cup", kind="tournament", games=2, title="A secret title")
    creating.create_tournament(
        course.store, course.admin, Creation(competition=terms, bots=["ace", "bee"])
    )
    course.store.live.lead("scheduler", 0)
    course.store.redis.persist(keys.LEADER)
    [queued] = course.store.matches.unfinished("cup")
    return queued


def claim(course, worker, match):
    return attempts.claim(course.store, worker, ClaimRequest(match=match.id, has_sandbox=True))


def game(number):
    return GameRecord(number=number, ending=ENDING_TARGET, winner=0, scores=[100, 0])


def test_an_invite_works_only_for_this_release_and_until_it_is_revoked(course):
    store = course.store  # noqa: F811
    token = Address.parse(invites.invite(store, course.admin, SECURE, "lab").invite).token
    assert not any(token.encode() in store.redis.dump(key) for key in store.redis.scan_iter())
    assert identify_worker(store, token, release(), "1/abcd") == LAB
    with pytest.raises(Forbidden, match=r"has gin-arena '0\.9' and the arena has"):
        identify_worker(store, token, "0.9", "1/abcd")
    with pytest.raises(ArenaError, match="must look like"):
        identify_worker(store, token, release(), "../x")
    invites.revoke(store, course.admin, "lab")
    with pytest.raises(Unauthenticated, match="revoked"):
        identify_worker(store, token, release(), "1/abcd")
    with pytest.raises(NotFound):
        invites.revoke(store, course.admin, "lab")


def test_an_invite_needs_tls_and_a_name_of_its_own(course):
    store = course.store  # noqa: F811
    store.live.beat(LivePart(part=Part(kind="worker", id="worker@home/1/abcd")))
    invites.invite(store, course.admin, Address("127.0.0.1"), "lab")
    for taken in "LAB", "Home":
        with pytest.raises(Duplicate):
            invites.invite(store, course.admin, SECURE, taken)
    with pytest.raises(ArenaError, match="only over TLS"):
        invites.invite(store, course.admin, Address("arena.example.edu"), "plain")
    with pytest.raises(ArenaError, match="cannot name a worker"):
        invites.invite(store, course.admin, SECURE, "a/b")


def test_a_heartbeat_is_always_that_of_the_invited_worker(course):
    presence.beat(course.store, LAB, LivePart(part=Part(kind="referee", id="referee@home/1/a")))
    [live] = course.store.live.parts()
    assert live.part == Part(kind="worker", id=LAB.id, invited=True)
    presence.leave(course.store, LAB, Empty())
    assert not course.store.live.parts()


@pytest.mark.parametrize("number", [nan, inf, -inf])
def test_a_number_that_would_stop_the_scheduler_is_refused(course, match, number):
    for live in LivePart(part=Part(cpus=number)), LivePart(clock_ahead=number):
        with pytest.raises(ArenaError, match="cannot be a worker's heartbeat"):
            presence.beat(course.store, LAB, live)
    bots = [BotReport(thinking_seconds=number), BotReport()]
    report = AttemptReport(attempt=claim(course, LAB, match).attempt, games=1, bots=bots)
    with pytest.raises(ArenaError, match="cannot be a report"):
        reports.finish(course.store, LAB, report)


def test_only_the_staff_read_what_it_says_of_itself(course):
    live = LivePart(part=Part(sandbox_problem="Its own words."), problem="Its own words.")
    presence.beat(course.store, LAB, live)
    assert str(status(course.store, course.admin)).count("Its own words.") == 2
    assert "Its own words." not in str(status(course.store, course.caller("Ada")))


def test_an_assignment_names_no_person_and_has_no_key(course, match):
    match.late = True
    course.store.matches.add([match])
    course.store.live.beat(LivePart(part=Part(kind="referee", id="referee"), key="a-secret-key"))
    assigned = claim(course, LAB, match)
    assert assigned.unplayed == [0, 1] and assigned.terms.rules.target == 100
    people = [word for name in ("Ada", "Ben") for word in (name, course.caller(name).member.key)]
    assert not [word for word in [*people, "secret", "late"] if word in str(assigned)]


def test_a_remote_bots_match_is_not_given_to_it(course, match):
    course.store.bots.change("ace", lambda bot: setattr(bot, "kind", "remote"))
    course.store.live.arrive("ace", Presence(1, 1, "stream"))
    assert not claim(course, LAB, match).HasField("attempt")
    course.store.live.beat(LivePart(part=Part(kind="referee", id="referee")))
    assert claim(course, Worker("worker@home/1/abcd"), match).HasField("attempt")


def test_only_the_worker_that_holds_an_attempt_can_touch_it(course, match):
    store, attempt = course.store, claim(course, LAB, match).attempt  # noqa: F811
    finished, renewal = (
        FinishedGames(attempt=attempt, games=[game(0)]),
        Attempts(attempts=[attempt]),
    )
    report = AttemptReport(attempt=attempt, games=1, bots=[BotReport(log="Hello"), BotReport()])

    assert attempts.record(store, OTHER, finished).replaced
    assert attempts.renew(store, OTHER, renewal).signals == ["stop"]
    reports.finish(store, OTHER, report)
    assert store.matches.is_running(match) and store.matches.unplayed(match) == [0, 1]

    with pytest.raises(ArenaError, match="only 2 games"):
        attempts.record(store, LAB, FinishedGames(attempt=attempt, games=[game(2)]))
    assert not attempts.record(store, LAB, finished).replaced
    assert attempts.renew(store, LAB, renewal).signals == [""]
    for _ in range(2):  # as when the first answer is lost
        reports.finish(store, LAB, report)
    assert not store.matches.is_running(match) and store.matches.unplayed(match) == [1]
    assert store.bots.log("ace").count("Hello") == 1


def test_a_bot_that_does_not_start_is_blamed_only_on_the_arenas_own_machine(course, match):
    store = course.store  # noqa: F811
    for kind in "api", "referee", "scheduler", "worker":
        store.live.beat(LivePart(part=Part(kind=kind, id=f"{kind}@home/1/abcd")))
    for worker, blamed in (LAB, []), (Worker("worker@home/1/abcd"), [match.players[0].name]):
        bots = [BotReport(absence="failed to start", absent_seconds=10), BotReport()]
        report = AttemptReport(attempt=claim(course, worker, match).attempt, bots=bots)
        reports.finish(store, worker, report)
        assert list(store.live.absences("cup")) == blamed
        assert store.matches.failures()[match.id].in_a_row == 1, "which soon brings it home"


def test_a_note_that_arrives_after_the_report_changes_nothing(course, match):
    store, assigned = course.store, claim(course, LAB, match)  # noqa: F811
    bots = [BotReport(showing=bot.showing, dealt=2) for bot in assigned.bots]
    reports.finish(store, LAB, AttemptReport(attempt=assigned.attempt, games=2, bots=bots))
    bots[0].timeouts.append(0)
    reports.note_timeouts(store, LAB, Timeouts(attempt=assigned.attempt, so_far=bots[0]))
    [showing] = store.showings("cup", PlayerInfo(match.players[0].name, 1)).around()
    assert (showing.timeouts, showing.failure) == ([], "")


def test_a_report_outlasts_the_slow_removal_of_a_container(course, match, monkeypatch):
    def no_docker():
        raise NoDocker("There is none.")

    def remove_slowly(*_):
        for _ in range(LEASE_SECONDS):
            context.renewals.renew()
            store.matches.release_lapsed(store.live.lead("scheduler", 2))
        return 0

    store, assigned = course.store, claim(course, LAB, match)  # noqa: F811
    context = WorkerContext(store, LAB.id, 1, 1, no_docker)
    bots = MatchBots(context, assigned)
    monkeypatch.setattr(bots, "_holds", {0: None})
    monkeypatch.setattr(context.kept_bots, "give_back", remove_slowly)
    bots.logs[0].fault("Its last words.")
    bots.give_back(0, [])
    report = AttendanceSheet(context.desk, assigned, bots.logs).report("", excused=False)
    context.desk.ask(reports.finish, report)
    assert "Its last words." in store.bots.log(match.players[0].name)


def test_games_are_sent_in_lots_that_fit_a_message():
    games = [GameRecord(number=number, reason="x" * 200_000) for number in range(12)]
    lots = list(_in_messages(games))
    assert [each for lot in lots for each in lot] == games
    assert all(FinishedGames(games=lot).ByteSize() < LARGEST_MESSAGE for lot in lots)
