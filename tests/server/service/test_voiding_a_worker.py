"""Each game is stored with its worker, and one ruling voids all of a worker's matches."""

from io import BytesIO

import pytest

from arena.errors import ArenaError
from arena.server.competitions import closing
from arena.server.health import backups
from arena.server.results import games as stored_games
from arena.server.results.retention import archive_old_games
from arena.server.rulings import corrections, undoing, voiding
from arena.server.store import keys
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import GameFilter
from arena.v1.things_pb2 import Player
from tests.server.store.test_scripts import add, games, pass_time, store, url  # noqa: F401
from tests.server.web.site_only import serving
from tests.server.web.test_staff_pages import Course
from tools.harness import command, synthetic

# ruff: noqa: F811


def play(store, match, worker, records):
    attempt = store.matches.claim(match, [], f"worker@{worker}/41/9f0c")
    store.matches.record(match, attempt, records)
    store.matches.release(match, attempt)


class Lab(Course):
    """While it is in use, the worker `faulty` plays the second half of each of cat's matches."""

    has_faulty = True

    def record(self, match, records):
        half, is_cats = len(records) // 2, "cat" in [player.name for player in match.players]
        play(self.store, match, "sound", records[:half])
        play(
            self.store, match, "faulty" if is_cats and self.has_faulty else "sound", records[half:]
        )

    def play_cup(self, **terms):
        self.create("ann", "bea", "cat", "dot", **terms)
        self.reach_deadline()
        self.run()
        self.has_faulty, self.strengths["cat", 1] = False, 30

    def void(self, worker="faulty", competition=""):
        return voiding.void_worker(self.store, self.admin, worker, competition, "It was slow.")

    def undo(self, ruling):
        return undoing.undo(self.store, self.admin, ruling.id)

    def restore_from_backup(self):
        backup = BytesIO(b"".join(backups.back_up(self.store, self.admin)))
        self.store.redis.flushall()
        backups.restore(self.store, self.admin, backup)


@pytest.fixture
def lab(store):
    lab = Lab(store)
    for member, bot, strength in ("Ada", "ann", 60), ("Ben", "bea", 50), ("Cyd", "cat", 80):
        lab.upload(member, bot, strength)
    lab.upload("Dee", "dot", 40)
    return lab


def workers_of(store, match_id):
    return store.games.whole_match(match_id).workers[:]


def test_a_game_is_stored_under_the_worker_that_holds_the_lease(store):
    match = add(store)
    first = store.matches.claim(match, [], "worker@one/1/aaaa")
    assert store.matches.claim(match, [], "worker@refused/2/bbbb") is None
    store.matches.record(match, first, games(1))
    assert store.redis.hget(keys.match(match.id), "workers") == b"one"
    store.matches.release(match, first)
    play(store, match, "two", games(1, 2))  # the first of these is there already
    store.matches.record(match, None, games(0))
    assert workers_of(store, match.id) == ["", "one", "two"]


def test_games_from_before_workers_were_recorded_stay_without_one(store):
    match = add(store)
    play(store, match, "old", games(0))
    store.redis.hdel(keys.match(match.id), "workers", "holder")
    play(store, match, "new", games(1))
    assert workers_of(store, match.id) == ["", "new"]


def test_a_round_robin_plays_the_voided_matches_again_until_that_is_undone(lab):
    lab.play_cup()
    before = lab.table()
    assert before[0][:3] == ("cat", 1, 60)
    assert archive_old_games(lab.store, 1) == 120
    lab.restore_from_backup()
    ruling = lab.void()
    assert ruling.detail == "3 matches of one worker were voided, with 60 games"
    assert (lab.results().games, lab.results().competition.state) == (60, "running")
    assert lab.run() == {"cat": 60, "ann": 20, "bea": 20, "dot": 20}
    assert lab.table()[-1][:3] == ("cat", 4, 60)
    assert lab.results().games == lab.results().competition.scheduled_games == 120
    with pytest.raises(ArenaError, match="No game that counts"):
        lab.void()

    second = lab.void("sound", "cup")
    with pytest.raises(ArenaError, match="has been voided since"):
        lab.undo(ruling)
    lab.undo(second)
    lab.restore_from_backup()
    lab.undo(ruling)
    assert not lab.run() and lab.table() == before
    assert lab.results().competition.state == "finished"
    assert not corrections.rebuild(lab.store, lab.admin, "cup").changed


def test_after_an_undoing_a_verdict_rests_on_its_first_games_alone(lab):
    lab.play_cup(pass_against="house")
    before = lab.grades()["Cyd"]
    ruling = lab.void()
    lab.run()
    assert (before.verdict, lab.grades()["Cyd"].verdict) == ("pass", "fail")
    lab.undo(ruling)
    assert not lab.run() and lab.grades()["Cyd"] == before


@pytest.mark.parametrize("archived", [False, True])
@pytest.mark.parametrize("whose", ["a worker's", "one match"])
def test_nor_do_the_games_count_that_a_close_replay_called_for(lab, whose, archived):
    lab.play_cup(pass_against="house")
    before = lab.grades()["Cyd"]
    [first] = [match for match in lab.store.games.played_by("faulty", "cup") if match.pass_games]
    if whose == "one match":
        ruling = voiding.void_match(lab.store, lab.admin, first.id, "By mistake.")
    else:
        ruling = lab.void()
    lab.strengths["cat", 1] = 50
    lab.run()
    assert lab.grades()["Cyd"].pass_games > before.pass_games
    if archived:
        assert archive_old_games(lab.store, 1)
    lab.undo(ruling)
    assert not lab.run() and lab.grades()["Cyd"] == before
    assert not corrections.rebuild(lab.store, lab.admin, "cup").changed


def test_two_voidings_of_one_verdicts_games_are_undone_latest_first(lab):
    lab.play_cup(pass_against="house")
    before, rulings = lab.grades()["Cyd"], []
    for _ in range(2):
        played = lab.store.games.played_by("sound", "cup")
        cats = [match for match in played if match.pass_games and match.players[0].name == "cat"]
        rulings.append(voiding.void_match(lab.store, lab.admin, cats[-1].id, "By mistake."))
        assert lab.run()
    with pytest.raises(ArenaError, match=f"ruling {rulings[1].id} has since voided"):
        lab.undo(rulings[0])
    for ruling in reversed(rulings):
        lab.undo(ruling)
    assert not lab.run() and lab.grades()["Cyd"] == before


def test_workers_hold_their_games_while_matches_are_counted_again(lab, monkeypatch):
    lab.play_cup()
    ruling, unvoid, held = lab.void(), lab.store.tallies.unvoid, []

    def watched(matches):
        held.append(lab.store.redis.exists(keys.frozen("cup")))
        unvoid(matches)

    monkeypatch.setattr(lab.store.tallies, "unvoid", watched)
    lab.undo(ruling)
    assert held == [1] and not lab.store.redis.exists(keys.frozen("cup"))


@pytest.mark.parametrize("terms", [{"format": "knockout"}, {"format": "swiss"}])
def test_rounds_are_played_again_too(lab, terms):
    lab.play_cup(**terms)
    before = lab.results()
    ruling = lab.void()
    assert lab.run()["cat"] and lab.results().competition.state == "finished"
    assert (before.winner, lab.results().winner) == ("cat", "ann")
    lab.undo(ruling)
    assert not lab.run()
    assert (lab.results().winner, lab.results().rounds) == ("cat", before.rounds)


@pytest.mark.parametrize("how", ["cancelled", "disqualified"])
def test_a_match_that_cannot_be_played_again_yet_is_played_once_it_can(lab, how):
    lab.play_cup()
    if how == "cancelled":
        transaction(closing.reopen)(lab.store, lab.store.competitions.get("cup"))
        closing.close(lab.store, lab.admin, "cup", "tournament", "")
    else:
        corrections.disqualify(lab.store, lab.admin, "cat", "cup", "Copied")
    [obstacle] = corrections.list_rulings(lab.store, lab.admin)
    lab.void()
    assert not lab.run()
    lab.undo(obstacle)
    assert lab.run()["cat"] == 60 and lab.results().games == 120


def test_one_ruling_reaches_every_competition_and_a_ladders_archive(lab):
    store, ladder = lab.store, synthetic.LADDER
    lab.play_cup()
    synthetic.fill(store, 2, 0)
    pair = [Player(name=synthetic.bot_name(place), version=1) for place in (0, 1)]
    matches = synthetic.new_matches(store, ladder, [pair] * 6, games=2)
    store.matches.add(matches)
    for match, worker in zip(matches, ["faulty", "sound"] * 3, strict=True):
        play(store, match, "sound", games(0))
        play(store, match, worker, games(1))
    archive_old_games(store, 4)
    lab.restore_from_backup()
    assert store.matches.get(matches[0].id) is None and store.matches.get(matches[-1].id)
    assert [store.games.worker_of(matches[0].id, n) for n in (0, 1)] == ["sound", "faulty"]

    def counted():
        return [store.tallies.totals(name).games for name in ("cup", ladder)]

    only = lab.void(competition=ladder)
    assert (only.changed, counted()) == ([ladder], [120, 6])
    lab.undo(only)
    both = lab.void()
    assert (both.changed, counted()) == (["cup", ladder], [60, 6])
    assert not store.matches.unfinished(ladder)
    assert lab.undo(both).changed == ["cup", ladder] and counted() == [120, 12]
    assert not corrections.rebuild(store, lab.admin, ladder).changed


def test_only_the_staff_learn_a_workers_name(lab, tmp_path):
    lab.play_cup()
    store, cyd = lab.store, lab.caller("Cyd")
    game = f"{store.games.played_by('faulty', 'cup')[0].id}-19"
    assert stored_games.worker_of(store, lab.caller("Tess"), game) == "faulty"
    assert stored_games.worker_of(store, cyd, game) == ""
    assert "sound" not in str(list(stored_games.download(store, cyd, GameFilter())))
    with serving(store) as (lab.web, target):

        def run(*words, by="admin"):
            return command.run_here(tmp_path, *words, url=target, token=lab.token(by))

        for wrong in [], [1, "--worker", "faulty"], [1, "--competition", "cup"]:
            refusal = command.refusal(run("admin", "void", *wrong, "--reason", "Slow"))
            assert "either a match or a worker" in refusal
        for name, why in (" ", "Give the name"), ("lab-9", "No game that counts"):
            assert why in command.refusal(run("admin", "void", "--worker", name, "--reason", "S"))
        made = run("admin", "void", "--worker", "faulty", "--reason", "Slow", "--public")
        assert "The worker is faulty." in made.stdout
        lab.undo(corrections.list_rulings(store, lab.admin)[-1])
        form = {"worker": "faulty", "competition": "cup", "reason": "Slow"}
        assert "The worker is faulty." in lab.ask("/staff/rulings/void-worker", form).text
        told = run("rulings", "--json", by="Cyd").stdout
        assert told.count("3 matches of one worker") == 3 and "faulty" not in told
