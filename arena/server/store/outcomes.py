"""Games' results in the two small forms that the store counts and searches: letters and tallies."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from typing import NamedTuple

from arena.competitions.tally import Tally, count_game
from arena.server.store import keys
from arena.server.store.bots import player_id
from arena.server.store.connection import Redis
from arena.v1.things_pb2 import Match, MatchGames
from referee.seats import player_in
from referee.v1.game_pb2 import GameRecord
from referee.wire import ENDINGS

# Each match has a string with one of these for each game. WON and FORFEITED are by player.
UNPLAYED = " "
DRAWN = "="
BOTH_ABSENT = "-"
WON = "01"
FORFEITED = "ab"
PLAYED = WON + FORFEITED + DRAWN + BOTH_ABSENT

PASS_GAMES = " pass"  # ends the field of a tally that the standings leave out

_counts = attrgetter(*(count.name for count in fields(Tally)))


def letter(record: GameRecord) -> str:
    ending = ENDINGS[record.ending]
    if not record.HasField("winner"):
        return DRAWN if record.hands else BOTH_ABSENT
    winner = player_in(record.winner, record.number)
    return FORFEITED[1 - winner] if ending.is_forfeit else WON[winner]


def letters_meaning(result: str, player: int) -> str:
    """The letters of the games that this player had that result in."""
    other = 1 - player
    return {
        "win": WON[player] + FORFEITED[other],
        "loss": WON[other] + FORFEITED[player] + BOTH_ABSENT,
        "draw": DRAWN,
        "forfeit": FORFEITED[player],
        "": PLAYED,
    }[result]


def count(letters: str, result: str, player: int = 0) -> int:
    """How many of these games this player had that result in."""
    return sum(map(letters.count, letters_meaning(result, player)))


def tally_games(records: Iterable[GameRecord]) -> tuple[Tally, Tally]:
    """By player."""
    results = {("0", "1"): Tally(), ("1", "0"): Tally()}
    for record in records:
        winner = record.winner if record.HasField("winner") else None
        by_seat = [str(player_in(seat, record.number)) for seat in (0, 1)]
        ending = ENDINGS[record.ending].value
        count_game(results, by_seat, winner, record.scores, ending, record.adjustment.millionths)
    return results["0", "1"], results["1", "0"]


def tally_field(match: Match, player: int) -> str:
    """Where in its bot's tallies a player's record against the other is."""
    own, other = match.players[player], match.players[1 - player]
    return f"{own.version} {player_id(other.name, other.version)}{PASS_GAMES * match.pass_games}"


def write_tally(tally: Tally) -> str:
    """The last two counts, which are of luck, are left out if there is none, as in format 1."""
    counts = _counts(tally)
    return " ".join(map(str, counts if any(counts[-2:]) else counts[:-2]))


def read_tally(stored: bytes) -> Tally:
    return Tally(*map(int, stored.split()))


class MatchOutcomes(NamedTuple):
    match: Match
    letters: str  # by game number
    # Most matches have one worker, and this is just its name. After that, a line is added for each
    # lot of games, with their worker's name, a tab and their numbers.
    worker_log: str = ""

    def games(self, result: str = "", player: int = 0) -> int:
        """How many games this player had that result in. With none, all that have finished."""
        return count(self.letters, result, player)

    def numbers(self, wanted: str = PLAYED) -> list[int]:
        """The games that have one of these letters."""
        return [number for number, found in enumerate(self.letters) if found in wanted]

    def workers(self) -> dict[int, str]:
        """For each finished game, the name of its worker, which is empty if it has none."""
        first, *later = self.worker_log.split("\n")
        noted = {
            int(number): worker
            for worker, _, numbers in (line.partition("\t") for line in later)
            for number in numbers.split()
        }
        return {number: noted.get(number, first) for number in self.numbers()}


def read_outcomes(redis: Redis, ids: Iterable[int]) -> list[MatchOutcomes]:
    """Voided matches are included. One that a ladder has archived is left out."""
    with redis.pipeline(transaction=False) as read:
        for match_id in ids:
            read.hmget(keys.match(match_id), "info", "outcomes", "workers")
        rows = read.execute()
    return [
        MatchOutcomes(Match.FromString(info), (letters or b"").decode(), (log or b"").decode())
        for info, letters, log in rows
        if info
    ]


def unlist(redis: Redis, match: Match) -> None:
    """Take it out of the indexes that its first game put it in."""
    redis.zrem(keys.matches_in(match.competition), match.id)
    for player in match.players:
        redis.zrem(keys.matches_of(player.name), match.id)


def with_workers(entry: MatchGames) -> Iterator[tuple[GameRecord, str]]:
    return zip(entry.games, entry.workers or [""] * len(entry.games), strict=True)


def outcomes_of(entry: MatchGames) -> MatchOutcomes:
    letters = [UNPLAYED] * entry.match.games
    for game in entry.games:
        letters[game.number] = letter(game)
    return MatchOutcomes(entry.match, "".join(letters))
