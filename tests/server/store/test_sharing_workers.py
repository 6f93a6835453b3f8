"""What lets hundreds of matches between uploads run at once."""

from contextlib import ExitStack
from functools import partial

import pytest

from arena.enums import Kind
from arena.server.bots.uploads import note_observation
from arena.server.entries.games_at_once import games_at_once
from arena.server.scheduling.snapshot import PlayerInfo
from arena.server.store.matches import LEASE_SECONDS, Signal
from arena.server.workers.desks import OwnDesk
from arena.server.workers.renewals import Renewals
from arena.v1.storage_pb2 import Observation
from arena.v1.things_pb2 import Competition, Player
from referee import wire
from referee.gin.rules import Rules
from tests.server.store.test_scripts import add, pass_time, store, url  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize(
    ("kind", "rules", "trusts_trials"),
    [
        (Kind.TOURNAMENT, Rules(), True),
        (Kind.TOURNAMENT, Rules(target=500), False),
        (Kind.TOURNAMENT, Rules(sheets=3), False),
        (Kind.LADDER, Rules(), False),
    ],
)
def test_a_trial_stands_for_a_first_match_until_one_is_played(store, kind, rules, trusts_trials):
    new, crashed, untried = players = [PlayerInfo(name, 1) for name in ("a", "b", "c")]
    for player in new, crashed:
        note_observation(store, Player(name=player.name, version=1), Observation(games_at_once=700))
    store.live.note_games_at_once("final", Player(name=crashed.name, version=1), 0)
    terms = Competition(kind=kind, rules=wire.encode_rules(rules))
    found = games_at_once(store, "final", terms, players)
    assert (found.get(new), found[crashed]) == (700 if trusts_trials else None, 0)
    assert untried not in found


def test_only_a_match_with_news_is_attended_to_and_a_finished_one_is_not_renewed(store):
    quiet, told, due, finished = matches = [add(store) for _ in range(4)]
    attempts = {match.id: store.matches.claim(match, []) for match in matches}
    renewals, attended = Renewals(OwnDesk(store, "")), []

    def kept(match):
        attend = partial(attended.append, match.id)
        return renewals.kept(match.id, attempts[match.id], attend, lambda: match is due)

    store.matches.signal(told, Signal.STOP)
    with kept(finished):
        pass
    with ExitStack() as stack:
        for match in quiet, told, due:
            stack.enter_context(kept(match))
        pass_time(store, LEASE_SECONDS - 1)
        renewals.renew()
    pass_time(store, 2)
    assert sorted(attended) == [told.id, due.id]
    assert {match.id for match in store.matches.running()} == {quiet.id, told.id, due.id}
