"""A tournament that has ended leaves Redis, and behaves as it did before."""

# ruff: noqa: F811

import gzip
import io
import re
from itertools import product

import pytest

from arena.errors import ArenaError
from arena.server.competitions import closing, creating
from arena.server.results import games, reveals
from arena.server.results.retention import archive_old_games
from arena.server.rulings import corrections, undoing, voiding
from arena.server.store import Store, archive, backup, keys
from arena.server.store.games import Query
from arena.v1.arena_pb2 import Creation, GameFilter
from arena.v1.things_pb2 import Competition, Player
from referee.v1.game_pb2 import GameRecord
from tests import patient_http
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.crawling import go_back, requests_of, saved
from tests.server.web.final import Final
from tests.server.web.site_only import serving
from tests.server.web.test_hidden_results import PATH_VALUES, QUERIES
from tools.harness.synthetic import new_matches, won_games

pytestmark = pytest.mark.slow


def archive_all(store):
    while archive_old_games(store, keep=1_000):
        pass
    assert not store.redis.keys(keys.games("*"))


def state(final):
    found = final.results_as_admin()
    found.ClearField("competition")
    found.ClearField("seconds")
    found.ClearField("rulings")
    every = final.store.games.stream(Query(), ["cup"])
    return found, final.summary(), [(e.match, game) for e in every for game in e.games]


def is_counted_right(final, name="cup"):
    return not corrections.rebuild(final.store, final.admin, name).changed


def some_games(numbers):
    records = [GameRecord.FromString(won_games()[0][number % 50]) for number in numbers]
    for number, record in zip(numbers, records, strict=True):
        record.number = number
    return records


def long_match(final, games=450):
    """The first of a cancelled tournament's matches, in which every other game was played."""
    creation = Creation(competition=Competition(name="long", games=games), bots=["ada", "ben"])
    creating.create_tournament(final.store, final.admin, creation)
    [match] = final.store.matches.unfinished("long")
    final.store.matches.record(match, None, some_games(range(0, games, 2)))
    closing.close(final.store, final.admin, "long", "", "A mistake")
    return match


def test_every_page_answers_as_before(store):
    final = Final(store, format="knockout", games=10)
    final.strengths["ben", 1] = final.strengths["cyd", 1]  # so they play deciders
    final.run()
    reveals.reveal_match(store, final.admin, "cup")
    tokens = final.token("Tess"), final.token("Ada")
    about_games = re.compile(r"/(games|matches|replays|cup|bots/ben|tv)\b")
    paths = [path for method, path in requests_of(store, PATH_VALUES, QUERIES) if method == "GET"]
    paths = [path for path in paths if about_games.search(path) and not path.endswith(".zip")]
    paths = [path for path in paths if not re.search("[/=]ada|[15](-0|$)|/ladders/", path)]

    varying = re.compile(r'store_bytes[^,]*|form-key" value="\w+')

    def seen(client):
        found = {}
        for token, path in product(tokens, paths):
            reply = client.get(path, headers={"Authorization": f"Bearer {token}"})
            is_packed = reply.headers.get("content-type") == "application/gzip"
            body = gzip.decompress(reply.content).decode() if is_packed else reply.text
            found[token, path] = reply.status_code, varying.sub("", body)
        return found

    with (
        serving(store, public=True) as (site, _),
        patient_http.Client(base_url=site) as client,
    ):
        before = seen(client)
        archive_all(store)
        after = seen(client)
    assert [after[token, "/games/2-0"][0] for token in tokens] == [200, 404]
    for asked, answer in before.items():
        assert after[asked] == answer, asked


@pytest.mark.parametrize("terms", [{"format": "swiss"}, {"pass_against": "house"}], ids=str)
def test_rulings_rebuilds_and_restores_end_as_they_would_have(store, terms):
    final = Final(store, **terms)
    final.strengths["ben", 1], final.strengths["cyd", 1] = 90, 10  # so they need few pass games
    final.strengths["dee", 1] = 20
    final.run()
    start, receipt, stories = saved(store), store.receipts.count(), []
    for step in (lambda _: None), archive_all:
        go_back(store, start)
        step(store)
        assert store.receipts.count() == receipt
        story = [state(final)]
        void = voiding.void_match(store, final.admin, store.receipts.count().last_match, "A fault")
        for change in final.run, lambda: undoing.undo(store, final.admin, void.id), final.run:  # noqa: B023
            change()
            story.append(state(final))
        step(store)
        assert is_counted_right(final)
        file = io.BytesIO(b"".join(backup.back_up(store)))
        store.redis.flushdb()
        backup.restore(store, file)
        assert not store.redis.keys(keys.games("*"))
        assert state(final) == story[-1] != story[1]
        assert is_counted_right(final)
        stories.append(story)
    assert stories[0] == stories[1]


def test_a_scheduler_with_no_archive_folder_replaces_a_late_teams_matches(store, url, tmp_path):
    final = Final(store, graded=True)
    final.run()
    archive_all(store)
    final.upload("Dee", "dee", 95)
    final.end_extension("Dee")
    final.store = elsewhere = Store(url, tmp_path / "another machine")
    with elsewhere.redis:
        assert final.run()["dee"] == 60
    final.store = store
    assert final.summary()["Dee"] == ("dee", 2, 1, "")
    assert final.results_as_admin().games == 120
    assert is_counted_right(final)


def test_an_unfinished_match_plays_on_when_its_cancellation_is_undone(store):
    final = Final(store)
    match = long_match(final)
    archive_all(store)
    store.matches.drop(match)
    undoing.undo(store, final.admin, store.rulings.oldest_first()[-1].id)
    assert store.matches.unplayed(match) == list(range(1, 450, 2))
    assert store.matches.record(match, None, some_games(range(450))) == 225
    assert not store.matches.unfinished("long")
    assert store.games.whole_match(match.id).games == some_games(range(450))
    closing.close(store, final.admin, "long", "", "Again")
    archive_all(store)
    assert store.games.whole_match(match.id).games == some_games(range(450))
    assert is_counted_right(final, "long")


@pytest.mark.parametrize("crash_in", ["replacing", "transaction"])
def test_a_crash_while_archiving_loses_nothing(store, monkeypatch, crash_in):
    final = Final(store)
    match, working, calls = long_match(final), getattr(archive, crash_in), iter([True, False])

    def crash_at_second_file(*arguments, **options):
        if not next(calls):
            raise SystemExit
        return working(*arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(archive, crash_in, crash_at_second_file)
        archive_all(store)
    for archived in 100, 225:
        assert store.tallies.totals("long").archived == archived
        assert store.games.whole_match(match.id).games == some_games(range(0, 450, 2))
        assert is_counted_right(final, "long")
        archive_all(store)


def test_a_lost_file_is_named_and_lists_go_on_without_it(store, tmp_path):
    final = Final(store)
    final.run()
    archive_all(store)
    before = final.results_as_admin()
    (tmp_path / "archive/cup/6-0.games").unlink()
    with pytest.raises(ArenaError, match=r"Cannot read the archive file cup/6-0\.games"):
        games.replay(store, final.admin, "6-3")
    wanted = GameFilter(competition={"name": "cup"})
    page = games.page_of_games(store, final.admin, wanted)
    assert (page, page.incomplete) == ([], True)
    assert games.page_of_games(store, final.admin, wanted, page.older)[0].id == "5-19"
    assert final.results_as_admin() == before


def test_redis_keeps_little_of_each_competition_that_has_ended(store):
    def bytes_in_redis():
        return sum(store.redis.memory_usage(key, samples=0) for key in store.redis.keys("*"))

    final, bots = Final(store), ["ada", "ben", "cyd"]
    for name in "spring", "summer", "autumn", "ladder":
        start, asked = bytes_in_redis(), Creation(competition=Competition(name=name), bots=bots)
        (creating.create_ladder if name == "ladder" else creating.create_tournament)(
            store, final.admin, asked
        )
        if name == "ladder":
            pair = Player(name="ada", version=1), Player(name="ben", version=1)
            store.matches.add(new_matches(store, name, [pair] * 3, 100))
        for match in store.matches.unfinished(name):
            final.play(match.id)
        assert not archive_old_games(store, keep=1_000)
        played = bytes_in_redis() - start
        closing.close(store, final.admin, name, "", "Over")
        archive_all(store)
        assert bytes_in_redis() - start < played / 40
