"""A student sees the same on every route and call, whoever has won what is still hidden."""

import re

import pytest

from arena.errors import ArenaError, Forbidden, NotFound
from arena.server.access.callers import Caller
from arena.server.bots import profiles
from arena.server.competitions import creating
from arena.server.entries.upkeep import set_state
from arena.server.results import analyses, games, reveals, standings
from arena.server.rulings import voiding
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition
from tests.server.service.test_analyses import keep_analysis
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.crawling import everything_seen, go_back, requests_of, saved
from tests.server.web.final import Final
from tests.server.web.site_only import serving

# What differs between any two runs: the time, Redis's memory, and new tokens.
NOISE = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?|\b(seconds|nanos): \d+|store_bytes:? [\d.e+]+"
    r"|(token|invite): \"[^\"]*\"|[\w-]{30,}|\b[A-Z]{4}-[A-Z]{4}\b"
)
NAMES = "cup", "ada", "ben"
QUERIES = (
    "competition=cup",
    "bot=ada",
    "competition=cup&bot=ada",
    "bot=ben&result=win",
    "ladder=cup&watch=3&result=3",
)
PATH_VALUES = {
    "name": NAMES,
    "bot": NAMES[1:],
    "match_id": "1235",
    "game_id": ["1-0", "2-0", "2-1", "3-0", "5-0"],
}
NAMINGS = [
    {"name": name, "bot": bot, "tournament": place, "competition": place}
    for name, bot, place in [("cup", "ada", "cup"), ("ada", "ada", ""), ("ben", "ben", "")]
]


@pytest.mark.parametrize(
    ("terms", "finish"),
    [
        ({"format": "knockout"}, False),
        ({"format": "swiss"}, True),
        ({"pass_against": "house"}, True),
    ],
)
def test_hidden_results_leak_through_no_route_or_call(store, terms, finish):  # noqa: F811
    final = Final(store, **terms)
    token = final.token("Ada")
    first = min(
        (m for m in store.matches.unfinished("cup") if not m.pass_games), key=lambda m: m.id
    )
    final.play(first.id)
    reveals.reveal_match(store, final.admin, "cup", first.id)
    start, views, truths = saved(store), [], []
    requests = requests_of(store, PATH_VALUES, QUERIES, for_staff=False)
    with serving(store) as (site, target):
        # The second outcome has level matches, a borderline bot, an absent bot and a voided match.
        for strengths in (80, 60, 40, 20), (50, 50, 50, 50):
            go_back(store, start)
            final.strengths = {
                (bot, 1): s for bot, s in zip(("ada", "ben", "cyd", "dee"), strengths, strict=True)
            }
            if finish:
                final.run()
            else:
                for match in store.matches.unfinished("cup"):
                    final.play(match.id)
                final.step()
            if views:  # the staff have also had a hidden game analysed, and asked for another
                analyses.ask(store, final.admin, "2-0")
                analyses.ask(store, final.admin, "2-1")
                keep_analysis(store, "2-0")
            if finish and views:
                last = store.games.whereabouts(["cup"])[1][-1]
                voiding.void_match(store, final.admin, last, "A fault", public=True)
                final.run()
                ben = store.competitions.entries("cup").get("ben")
                transaction(set_state)(store, ben, "absent", "away")
            truths.append(standings.results(store, final.admin, "cup").standings[:])
            seen = everything_seen(store, requests, NAMINGS, site, target, token)
            views.append({asked: NOISE.sub("", answer) for asked, answer in seen.items()})
    assert truths[0] != truths[1]
    assert views[0]["GET", f"/api/v1/games/{first.id}-0"].startswith("200")
    assert '"state":"none"' in views[0]["GET", f"/api/v1/games/{first.id}-0/analysis"]
    assert "results are hidden" in views[0]["GET", "/tournaments/cup"]
    for asked, answer in views[0].items():
        assert answer == views[1][asked], asked


def test_a_knockout_is_revealed_in_order_and_its_last_match_ends_the_hiding(store):  # noqa: F811
    final = Final(store, format="knockout")
    admin, ada = final.admin, final.caller("Ada")
    with pytest.raises(ArenaError, match="No match of cup is ready"):
        reveals.reveal_match(store, admin, "cup")
    final.run()
    first, second, last = store.games.whereabouts(["cup"])[1]
    with pytest.raises(ArenaError, match=f"Reveal match {first} first"):
        reveals.reveal_match(store, admin, "cup", last)
    for _ in range(2):  # a double click
        shown = reveals.reveal_match(store, admin, "cup", first)
    assert [(m.match.id, sum(m.wins)) for m in shown.matches] == [(first, 20)]
    assert [side.bot for side in shown.rounds[-1].pairings[0].sides] == ["ada", ""]
    assert games.replay(store, Caller(), f"{first}-3")["number"] == 3
    with pytest.raises(NotFound):
        games.replay(store, ada, f"{second}-3")
    log = profiles.read_log(store, final.caller("Tess"), "ada")
    assert "v. " in log and profiles.read_log(store, ada, "ada") == ""
    with pytest.raises(ArenaError, match="hidden"):
        after = Competition(name="after", format="knockout")
        creating.create_tournament(
            store, admin, Creation(competition=after, from_tournament="cup", top=2)
        )

    assert reveals.reveal_match(store, admin, "cup").competition.hidden
    assert not reveals.reveal_match(store, admin, "cup").competition.hidden
    assert standings.results(store, Caller(), "cup").winner == "ada"
    assert profiles.read_log(store, ada, "ada") == log

    assert not reveals.hide(store, admin, "cup").revealed
    with pytest.raises(Forbidden):
        standings.results(store, ada, "cup")
    reveals.reveal_all(store, admin, "cup")
    assert standings.results(store, Caller(), "cup").winner == "ada"
