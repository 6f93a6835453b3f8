"""Finished games: one, a page of them, or all. Nothing of a game in progress is ever stored."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from arena.enums import BotKind
from arena.errors import ArenaError, NotFound
from arena.replays.format import MatchFacts, Replay, expand, hosted_facts
from arena.server.access.callers import Caller, check_still_valid
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.names import quoted
from arena.server.results.visibility import Sight, Visibility
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store
from arena.server.store.games import Query
from arena.v1.arena_pb2 import Downloaded, GameFilter
from arena.v1.things_pb2 import MatchGames
from referee.v1.game_pb2 import GameRecord

RESULTS = ("win", "loss", "draw", "forfeit")
LARGEST_PAGE = 200
_GAME_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class ListedGame(NamedTuple):
    """`expand(game.match, game.record)` gives its replay."""

    id: str
    match: MatchFacts
    record: GameRecord


class ListedGames(list[ListedGame]):
    """A page of games. It may be short, or empty, and still not be the last."""

    older = ""  # the `before` of the next page, or empty at the end
    incomplete = False  # an archive file could not be read


def replay(store: Store, caller: Caller, game_id: str) -> Replay:
    found = store.games.one(*_parse_id(game_id))
    terms = Visibility(store, caller).terms(found.match) if found else None
    if found is None or terms is None:
        raise NotFound(f"There is no game {quoted(game_id)}.")
    fingerprints = [_fingerprint(store, p.name, p.version) for p in found.match.players]
    return expand(hosted_facts(terms, found.match, fingerprints), found.games[0])


def worker_of(store: Store, caller: Caller, game_id: str) -> str:
    """Only the staff are told, because it is often a machine's name."""
    return store.games.worker_of(*_parse_id(game_id)) if caller.is_staff else ""


def page_of_games(
    store: Store, caller: Caller, wanted: GameFilter, before: str = "", size: int = 50
) -> ListedGames:
    """Newest first, archived ones included."""
    visibility = Visibility(store, caller)
    query = checked_query(store, visibility, wanted)
    if not query.bot and not query.competition:
        raise ArenaError("Name a bot or a competition to list the games of.")
    size = min(max(size, 0), LARGEST_PAGE)
    page = store.match_lists.games(query, _parse_id(before) if before else None, size)
    listed = ListedGames(
        ListedGame(f"{facts.id}-{record.number}", facts, record)
        for entry in page.found
        if (terms := visibility.terms(entry.match))
        for facts in [hosted_facts(terms, entry.match)]
        for record in entry.games
    )
    listed.incomplete = page.incomplete
    if listed and len(listed) == size:
        listed.older = listed[-1].id
    elif page.older:
        listed.older = f"{page.older}-0"
    return listed


@answers("Arena.Download")
def download(store: Store, caller: Caller, wanted: GameFilter) -> Iterator[Downloaded]:
    """The filter is checked at once; the games then stream, archived ones included."""
    visibility = Visibility(store, caller)
    query = checked_query(store, visibility, wanted)
    names = [c.name for c in store.competitions.all() if visibility.sight(c) is not Sight.NOTHING]

    fingerprint = cache(partial(_fingerprint, store))

    def stream() -> Iterator[Downloaded]:
        places = [query.competition] if query.competition else [*names, CHALLENGES]
        for entry in store.games.stream(query, places):
            check_still_valid(store, caller)
            if terms := visibility.terms(entry.match):
                fingerprints = [fingerprint(p.name, p.version) for p in entry.match.players]
                entry = MatchGames(match=visibility.match(entry.match), games=entry.games)
                yield Downloaded(competition=terms, games=entry, fingerprints=fingerprints)

    return stream()


def checked_query(store: Store, visibility: Visibility, wanted: GameFilter) -> Query:
    if wanted.result not in ("", *RESULTS):
        raise ArenaError(f"The result must be one of {', '.join(RESULTS)}.")
    if (wanted.result or wanted.opponent) and not wanted.bot:
        raise ArenaError("Name a bot too, so that it is clear whose result or opponent you mean.")
    place = wanted.competition
    if place.name and wanted.challenge:
        raise ArenaError("Name a competition or a challenge, not both.")
    # One bot's matches in a hidden tournament are few enough to sift for the revealed ones.
    find = partial(find_competition, store) if wanted.bot else visibility.competition
    query = Query(
        competition=place.name and find(place.name, place.kind).name,
        bot=wanted.bot and find_bot(store, wanted.bot).name,
        opponent=wanted.opponent and find_bot(store, wanted.opponent).name,
        result=wanted.result,
    )
    if wanted.challenge:
        return replace(
            query, competition=CHALLENGES, match=visibility.challenge(wanted.challenge).id
        )
    return replace(query, allows=visibility.lists)


def _fingerprint(store: Store, name: str, number: int) -> str:
    """An upload's, which its bot's page shows to everyone. A remote bot's is only its own word."""
    bot, version = store.bots.get(name), store.bots.versions(name).get(number)
    return version.fingerprint if bot and version and bot.kind == BotKind.UPLOAD else ""


def _parse_id(game_id: str) -> tuple[int, int]:
    if not (found := _GAME_ID.fullmatch(game_id)):
        raise NotFound(f"There is no game {quoted(game_id)}.")
    return int(found[1]), int(found[2])
