"""A match's life, and the wake-ups that hurry it, against a bare Redis."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from redis.exceptions import NoPermissionError

from arena.errors import Unavailable
from arena.server.hosting import own_redis
from arena.server.scheduling.snapshot import PARKED_AFTER, Presence
from arena.server.store import Store, connection, keys
from arena.server.store.matches import LEASE_SECONDS, Replaced, Signal
from arena.v1.things_pb2 import Player
from referee.v1.game_pb2 import ENDING_LEFT, ENDING_TARGET, GameRecord
from tools.harness.synthetic import new_matches
from tools.harness.waiting import eventually


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    with (
        own_redis.redis_url(folder) as url,
        subprocess.Popen(
            own_redis.redis_command(), cwd=folder, stdin=subprocess.PIPE, start_new_session=True
        ),
    ):
        eventually(lambda: connection.answers(url))
        yield url


@pytest.fixture
def store(url, tmp_path):
    store = Store(url, tmp_path)
    with store.redis:
        yield store
        store.redis.config_set("maxmemory", 0)
        store.redis.flushall()


def add(store, first="north", second="south"):
    pair = Player(name=first, version=1), Player(name=second, version=1)
    matches = new_matches(store, "cup", [pair], games=3)
    store.matches.add(matches)
    return matches[0]


def games(*numbers, secret=b"first"):
    """The first player wins each."""
    return [
        GameRecord(number=n, secret=secret, ending=ENDING_TARGET, winner=n & 1, scores=[0, 0])
        for n in numbers
    ]


def wins(store):
    totals, tallies = store.tallies.read("cup", ["north", "south"])
    assert tallies["north@1", "south@1"].wins == tallies["south@1", "north@1"].losses
    assert tallies["north@1", "south@1"].wins == totals.games
    return totals.games


def pass_time(store, seconds):
    store.matches.release_lapsed(store.live.lead("scheduler", seconds))


def test_a_game_that_a_bot_lost_by_being_away_does_not_put_off_its_walkover(store):
    match = add(store)
    attempt, (left, played) = store.matches.claim(match, []), games(0, 1)
    left.ending = ENDING_LEFT
    store.live.add_absence("cup", ["north", "south"], 0, 40)
    store.matches.record(match, attempt, [left])
    assert store.live.absences("cup") == {"south": 40}
    store.matches.record(match, attempt, [played])
    assert store.live.absences("cup") == {}


def test_a_game_is_recorded_once_and_the_last_ends_the_match(store):
    match = add(store)
    attempt = store.matches.claim(match, [])
    assert store.matches.record(match, attempt, games(0, 2)) == 2
    assert store.matches.record(match, attempt, games(0, 2, 3, secret=b"second")) == 0
    assert store.games.whole_match(match.id).games == games(0, 2)
    assert (store.matches.unplayed(match), wins(store)) == ([1], 2)
    assert store.matches.record(match, attempt, games(1, 1, 2)) == 1
    store.matches.release(match, attempt)
    assert (store.matches.unfinished("cup"), store.matches.running(), wins(store)) == ([], [], 3)
    assert store.matches.claim(match, []) is None


def test_a_lapsed_attempt_may_record_until_it_is_replaced(store):
    match = add(store)
    old = store.matches.claim(match, [])
    pass_time(store, LEASE_SECONDS + 1)
    assert store.matches.running() == []
    assert store.matches.renew([(match.id, old)]) == [Signal.STOP]
    assert store.matches.record(match, old, games(0)) == 1

    new = store.matches.claim(match, [])
    with pytest.raises(Replaced):
        store.matches.record(match, old, games(1))
    store.matches.release(match, old)
    assert store.matches.running() == [match]
    assert store.matches.record(match, new, games(1)) == 1
    assert wins(store) == 2


def test_a_renewed_lease_does_not_lapse(store):
    match = add(store)
    attempt = store.matches.claim(match, [])
    for _ in range(3):
        pass_time(store, LEASE_SECONDS - 1)
        assert store.matches.renew([(match.id, attempt)]) == [None]
    assert store.matches.running() == [match]


def test_leases_that_are_renewed_together_name_those_with_news(store):
    matches = [add(store) for _ in range(3)]
    attempts = [(match.id, store.matches.claim(match, [])) for match in matches]
    store.matches.release(matches[0], attempts[0][1])
    store.matches.signal(matches[2], Signal.DRAIN)
    for _ in range(2):
        pass_time(store, LEASE_SECONDS - 1)
        assert store.matches.renew(attempts) == [Signal.STOP, None, Signal.DRAIN]
    assert {match.id for match in store.matches.running()} == {matches[1].id, matches[2].id}


def test_an_ejection_outlasts_a_drain_but_not_its_attempt(store):
    match = add(store)
    attempt = store.matches.claim(match, [])
    store.matches.signal(match, Signal.eject(1))
    store.matches.signal(match, Signal.DRAIN)
    assert store.matches.renew([(match.id, attempt)]) == [Signal.EJECT_1]
    store.matches.release(match, attempt)
    assert store.matches.renew([(match.id, store.matches.claim(match, []))]) == [None]


def test_walkovers_wait_for_a_running_attempt_and_replace_a_lapsed_one(store):
    match = add(store)
    attempt = store.matches.claim(match, [])
    with pytest.raises(Replaced):
        store.matches.record(match, None, games(0))
    assert not store.matches.drop(match)
    pass_time(store, LEASE_SECONDS + 1)
    assert store.matches.record(match, None, games(0)) == 1
    with pytest.raises(Replaced):
        store.matches.record(match, attempt, games(1))


@pytest.mark.parametrize("presence", [None, "2 1 9999999999 other-version", "1 1 1 expired"])
def test_an_absent_bot_cannot_be_claimed(store, presence):
    match = add(store)
    store.live.arrive("north", Presence(1, 1, "stream"))
    if presence:
        store.redis.hset(keys.ONLINE, "south", presence)
    assert store.matches.claim(match, ["north", "south"]) is None
    store.live.arrive("south", Presence(1, 1, "stream"))
    assert store.matches.claim(match, ["north", "south"]) == 1


def test_a_bot_is_claimed_for_as_many_matches_as_it_takes(store):
    matches = [add(store, second=opponent) for opponent in ("east", "south", "west")]
    store.live.arrive("north", Presence(1, 2, "stream"))
    assert [store.matches.claim(match, ["north"]) for match in matches] == [1, 1, None]
    store.matches.release(matches[0], 1)
    assert store.matches.claim(matches[2], ["north"]) == 1


def test_of_many_claimers_one_wins(store):
    match = add(store)
    with ThreadPoolExecutor(8) as threads:
        attempts = list(threads.map(lambda _: store.matches.claim(match, []), range(32)))
    assert list(filter(None, attempts)) == [1]


def test_of_two_schedulers_one_moves_the_clock(store):
    assert [store.live.lead(name, 1) for name in ("a", "b", "a")] == [1, None, 2]


def test_no_leftover_prompt_can_start_a_parked_match(store):
    match = add(store)
    for _ in range(PARKED_AFTER):
        pass_time(store, 60)
        store.matches.release(match, store.matches.claim(match, []), "it broke")
    assert store.matches.failures()[match.id].parked
    pass_time(store, 60)
    assert store.matches.claim(match, []) is None
    store.matches.forgive_failures()
    assert store.matches.claim(match, []) == PARKED_AFTER + 1


def test_a_full_store_refuses_games_whole_and_can_still_be_read(store):
    match = add(store)
    attempt = store.matches.claim(match, [])
    store.matches.record(match, attempt, games(0))
    store.redis.config_set("maxmemory", 1)
    with pytest.raises(Unavailable, match="Redis is full"), connection.explained():
        store.matches.record(match, attempt, games(1, 2))
    assert (wins(store), store.games.whole_match(match.id).games) == (1, games(0))
    store.redis.config_set("maxmemory", 0)
    assert store.matches.record(match, attempt, games(1, 2)) == 2


def test_wakeups_reach_their_own_listeners_even_after_a_lost_connection(store):
    woken, other = threading.Event(), threading.Event()

    def is_heard():
        store.wakeups.send("seats")
        return woken.is_set()

    with store.wakeups.listening("seats", woken.set), store.wakeups.listening("plan", other.set):
        eventually(is_heard)
        assert store.redis.client_kill_filter(_type="pubsub") == 1
        woken.clear()
        eventually(lambda: store.redis.pubsub_numsub(keys.WAKEUPS)[0][1] == 1)
        eventually(is_heard)
    assert not other.is_set()
    eventually(lambda: store.redis.pubsub_numsub(keys.WAKEUPS)[0][1] == 0)


def test_a_redis_that_forbids_channels_costs_only_the_wakeups(store):
    store.redis.execute_command("ACL", "SETUSER", "default", "resetchannels")
    try:
        with pytest.raises(NoPermissionError):
            store.redis.publish(keys.WAKEUPS, "seats")
        store.wakeups.send("seats")
    finally:
        store.redis.execute_command("ACL", "SETUSER", "default", "allchannels")
