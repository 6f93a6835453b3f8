"""Matches with the results of their games, which Redis has without reading any game."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.server.store import keys, outcomes
from arena.server.store.connection import Redis
from arena.v1.things_pb2 import Match, MatchGames


class MatchOutcomes(NamedTuple):
    match: Match
    letters: str  # by game number, as outcomes.py writes them

    def games(self, result: str = "", player: int = 0) -> int:
        """How many games this player had that result in. With none, all that have finished."""
        return outcomes.count(self.letters, result, player)

    def numbers(self, wanted: str = outcomes.PLAYED) -> list[int]:
        """The games that have one of these letters."""
        return [number for number, letter in enumerate(self.letters) if letter in wanted]


def read_outcomes(redis: Redis, ids: Iterable[int]) -> list[MatchOutcomes]:
    """Voided matches are included. One that a ladder has archived is left out."""
    with redis.pipeline(transaction=False) as read:
        for match_id in ids:
            read.hmget(keys.match(match_id), "info", "outcomes")
        rows = read.execute()
    return [
        MatchOutcomes(Match.FromString(info), (letters or b"").decode())
        for info, letters in rows
        if info
    ]


def outcomes_of(entry: MatchGames) -> MatchOutcomes:
    letters = [outcomes.UNPLAYED] * entry.match.games
    for game in entry.games:
        letters[game.number] = outcomes.letter(game)
    return MatchOutcomes(entry.match, "".join(letters))
