"""Competitions that take luck out of their scores, on a bare Redis with made-up games."""

# ruff: noqa: F811

import csv
import io

import pytest

from arena.analysis.luck import MODEL_VERSION
from arena.cli.competition import show
from arena.errors import ArenaError
from arena.proto_json import as_document
from arena.server.grading import exporting
from arena.server.results import exports
from arena.server.results.retention import archive_old_games
from arena.server.rulings import corrections, undoing, voiding
from arena.server.store import backup
from arena.server.store.transactions import transaction
from arena.v1.grading_pb2 import GradesRequest
from referee.seats import seat_of
from referee.v1.game_pb2 import ENDING_TARGET, Adjustment, GameRecord
from tests.server.service.graded_class import GradedClass
from tests.server.store.test_scripts import store, url  # noqa: F401


class LuckyClass(GradedClass):
    """In each game, the cards give `lucky` 30 points of its chance of winning."""

    def __init__(self, store, **terms):
        super().__init__(store)
        self.upload("Ada", "lucky", 70)
        self.upload("Ben", "sound", 65)
        self.create("lucky", "sound", **terms)
        self.reach_deadline()
        self.run()

    def play(self, match_id):
        match = self.store.matches.get(match_id)
        first, second = (self.strengths.get((p.name, p.version), 50) for p in match.players)
        wins = match.games * (50 + first - second) // 100
        records = []
        for n in range(match.games):
            names = [match.players[seat_of(seat, n)].name for seat in (0, 1)]
            luck = 300_000 * ((names[0] == "lucky") - (names[1] == "lucky"))
            record = GameRecord(number=n, ending=ENDING_TARGET, winner=seat_of(n >= wins, n))
            record.scores.extend([0, 0])
            record.adjustment.CopyFrom(Adjustment(millionths=luck, model=MODEL_VERSION))
            records.append(record)
        self.store.matches.record(match, None, records)

    def adjusted(self):
        return [(row.bot, row.share, row.adjusted_share) for row in self.results().standings]

    def gradebook(self):
        asked = GradesRequest(tournament="cup", points="share=100")
        rows = csv.DictReader(io.StringIO(exporting.export(self.store, self.admin, asked).csv))
        return [(row["bot"], row["grade"], row["adjusted_share"]) for row in rows if row["bot"]]


def test_showing_it_decides_nothing(store):
    course = LuckyClass(store, luck="show", pass_against="house")
    assert course.adjusted() == [("lucky", 0.55, 0.25), ("sound", 0.45, 0.75)]
    ada = course.grades()["Ada"]
    assert (ada.rank, ada.verdict, ada.pass_share, ada.adjusted_pass_share) == (1, "pass", 0.7, 0.4)
    assert course.gradebook() == [("lucky", "55.0", "0.25"), ("sound", "45.0", "0.75")]


def test_ranking_by_it_decides_the_verdicts_and_the_points(store):
    course = LuckyClass(store, luck="rank", pass_against="house")
    assert course.adjusted() == [("sound", 0.45, 0.75), ("lucky", 0.55, 0.25)]
    assert course.summary()["Ada"] == ("lucky", 1, 2, "fail")
    assert course.summary()["Ben"] == ("sound", 1, 1, "pass")
    assert course.gradebook() == [("lucky", "25.0", "0.25"), ("sound", "75.0", "0.75")]
    rows = csv.DictReader(
        io.StringIO(exports.standings_csv(store, course.admin, "cup").decode("utf-8-sig"))
    )
    assert [row["adjusted_share"] for row in rows] == ["0.75", "0.25"]


def test_ranking_by_it_decides_the_winner(store, capsys):
    show(LuckyClass(store, luck="rank").results(), as_json=False)
    assert "sound won cup with a luck-adjusted score of 75.0%." in capsys.readouterr().out


def test_an_undone_void_a_rebuild_and_a_restore_give_the_same_standings(store):
    course = LuckyClass(store, luck="rank", pass_against="house")
    before = course.results().standings, course.grades()
    assert archive_old_games(store, keep=1)
    void = voiding.void_match(store, course.admin, 1, "A fault")
    assert course.adjusted() == [("lucky", 0, 0), ("sound", 0, 0)]
    assert not corrections.rebuild(store, course.admin, "cup").changed
    undoing.undo(store, course.admin, void.id)
    course.run()
    assert not corrections.rebuild(store, course.admin, "cup").changed
    assert (course.results().standings, course.grades()) == before
    file = io.BytesIO(b"".join(backup.back_up(store)))
    store.redis.flushdb()
    backup.restore(store, file)
    assert (course.results().standings, course.grades()) == before


@pytest.mark.parametrize("style", ["knockout", "swiss"])
def test_a_tournament_in_rounds_can_show_it_but_not_rank_by_it(store, style):
    course = LuckyClass(store, luck="show", format=style)
    assert (course.results().winner, course.adjusted()[0]) == ("lucky", ("lucky", 0.55, 0.25))
    transaction(store.competitions.delete)("cup")
    with pytest.raises(ArenaError, match="cannot be ranked by luck-adjusted scores"):
        course.create("lucky", "sound", luck="rank", format=style)


def test_by_default_nothing_speaks_of_it(store):
    course = LuckyClass(store, luck_model="asked for in vain")
    found = as_document(course.results())
    assert (found["competition"]["luck"], found["competition"]["luck_model"]) == ("off", "")
    assert "adjusted" not in f"{found} {exports.standings_csv(store, course.admin, 'cup')}"
