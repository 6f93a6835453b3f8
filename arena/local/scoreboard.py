"""The running count of a local round robin."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from arena.competitions.tally import Tally, count_game
from arena.enums import Luck
from arena.replays.format import MatchFacts
from referee.v1.game_pb2 import GameRecord
from referee.wire import ENDINGS

_FORFEITS_TOLD = 3  # for each bot
_KEYS = (
    *("rank", "bot", "version", "team", "games", "wins", "losses", "draws", "forfeits"),
    *("walkovers", "share", "rating", "low", "high", "too_close_to_next", "rated_games"),
    *("has_rating", "has_low", "has_high", "tied_share", "faults", "point_difference", "tie_break"),
)


class PairResults(TypedDict):
    bot: str
    opponent: str
    wins: int
    losses: int
    draws: int


class Scores(TypedDict):
    """The rows of `standings` have the keys of a hosted competition's."""

    games: int
    hands: int
    seconds: float
    standings: list[dict[str, float | str]]
    pairs: list[PairResults]
    # Unless luck is off:
    luck: NotRequired[str]
    luck_model: NotRequired[str]


class Scoreboard:
    def __init__(self, bots: Sequence[str], luck: Luck = Luck.OFF) -> None:
        """Unless `luck` is off, each game must come with its adjustment."""
        self._bots, self._luck, self._luck_models = bots, luck, set[str]()
        self._versions: dict[str, int] = {}
        self._results: dict[tuple[str, str], Tally] = {}
        self._forfeits: Counter[str] = Counter()
        self._games = self._hands = 0
        self._began = time.monotonic()

    def count(self, match: MatchFacts, record: GameRecord) -> str | None:
        """Returns a sentence about each of a bot's first few forfeits."""
        names = [player["name"] for player in match.by_seat(record.number)]
        ending = ENDINGS[record.ending]
        winner = record.winner if record.HasField("winner") else None
        luck = record.adjustment.millionths
        count_game(self._results, names, winner, record.scores, ending.value, luck)
        self._luck_models.add(record.adjustment.model)
        self._versions |= {player["name"]: player["version"] for player in match.players}
        self._games += 1
        self._hands += len(record.hands)
        if ending.is_forfeit:
            loser = names[1 - record.winner]
            self._forfeits[loser] += 1
            if self._forfeits[loser] <= _FORFEITS_TOLD:
                return match.forfeit_in_words(record)
        return None

    def document(self) -> Scores:
        seconds = time.monotonic() - self._began
        from arena.competitions.standings import standings  # noqa: PLC0415 (numpy takes 0.08 s)

        rows = standings(self._bots, self._results, anchor="simple", luck=self._luck)
        for row in rows:
            row.version = self._versions.get(row.bot, 1)
        keys = _KEYS if self._luck == Luck.OFF else (*_KEYS, "adjusted_share")
        scores: Scores = {
            "games": self._games,
            "hands": self._hands,
            "seconds": round(seconds, 3),
            "standings": [{key: getattr(row, key) for key in keys} for row in rows],
            "pairs": [
                {"bot": a, "opponent": b, "wins": t.wins, "losses": t.losses, "draws": t.draws}
                for (a, b), t in sorted(self._results.items())
            ],
        }
        if self._luck != Luck.OFF:
            scores["luck"] = self._luck.value
            scores["luck_model"] = ", ".join(sorted(self._luck_models - {""}))
        return scores
