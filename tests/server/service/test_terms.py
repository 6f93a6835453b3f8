"""Which fields of a request are a competition's terms."""

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from arena.competitions.pass_mark import DEFAULT_PASS_MARK
from arena.enums import Kind
from arena.errors import ArenaError
from arena.server.competitions import closing, creating, extensions
from arena.server.competitions.terms import TERMS, checked
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.service.graded_class import from_now
from tests.server.store.test_scripts import store, url  # noqa: F401

SET_BY_THE_ARENA = {
    "state": "finished",
    "note": "Cancelled",
    "created_at": {"seconds": 1},
    "started_at": {"seconds": 1},
    "ended_at": {"seconds": 1},
    "revealed": [1],
    "published": True,
    "released": True,
    "luck_model": "mine",
    "everyone": True,
    "scheduled_games": 1,
    "seeds": ["ace"],
    "seeded_from": "main",
    "round": 1,
    "pace_before_pause": 1,
    "most_games": 1,
    "qualifying": {"source": "main"},
    "kind": "challenge",
}


def test_every_field_is_a_term_or_is_set_by_the_arena():
    fields = [*{name for terms in TERMS.values() for name in terms}, *SET_BY_THE_ARENA]
    assert sorted(fields) == sorted(Competition.DESCRIPTOR.fields_by_name)


@pytest.mark.parametrize("kind", TERMS)
def test_a_request_cannot_set_what_the_arena_does(kind):
    forged = Competition(name="cup", **SET_BY_THE_ARENA)
    assert checked(forged, kind) == checked(Competition(name="cup"), kind)


def test_a_ladder_takes_none_of_a_tournaments_own_terms():
    ladder = checked(Competition(name="main", graded=True, against=["ace"]), Kind.LADDER)
    assert not ladder.graded and not ladder.against


def test_a_tournaments_terms_pass_their_check_again_unchanged():
    asked = Competition(name="cup", pass_against="simple", luck="rank", against=["simple"])
    terms = checked(asked, Kind.TOURNAMENT)
    assert terms.graded and terms.pass_mark == DEFAULT_PASS_MARK and terms.luck_model
    assert checked(terms, Kind.TOURNAMENT) == terms
    assert not asked.graded


def test_a_time_in_the_wrong_unit_is_refused_in_words(course):  # noqa: F811
    by_admin, soon = (course.store, course.admin), from_now(7200).seconds
    course.create()
    creating.create_ladder(*by_admin, Creation(competition={"name": "main"}))
    for at in Timestamp(seconds=1000 * soon), Timestamp(seconds=soon, nanos=2 * 10**9):
        for call, *arguments in (
            (creating.create_tournament, Creation(competition={"name": "new", "deadline": at})),
            (extensions.extend, "cup", at, ""),
            (extensions.extend_for, "cup", "Ben", at, ""),
            (closing.set_closing_time, "main", at),
        ):
            with pytest.raises(ArenaError, match="within thirty years"):
                call(*by_admin, *arguments)
