"""What the pages and the JSON routes both show of games and bots."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends

from arena.competitions.tally import Tally
from arena.replays.format import expand
from arena.replays.stats import Style, style_by_bot
from arena.service import games, results
from arena.store import Store
from arena.v1.arena_pb2 import BotDetails, CompetitionName, GameFilter
from referee.wire import ENDINGS

_STYLE_SAMPLE = 24
_STYLE_HANDS = 150  # each has to be played again


@dataclass(frozen=True)
class Seat:
    name: str
    version: int
    score: int


@dataclass(frozen=True)
class GameSummary:
    """`winner` is an index into `players`."""

    id: str
    competition: str
    ended_at: datetime
    players: list[Seat]
    winner: int | None
    hands: int
    ending: str
    reason: str | None


@dataclass(frozen=True)
class GamePage:
    """Newest first. Give `next` as `before` for the page after; it is null on the last."""

    items: list[GameSummary]
    next: str | None


@dataclass(frozen=True)
class Record:
    """Of one version against one opponent, walkovers included."""

    version: int
    opponent: str
    wins: int
    losses: int
    draws: int
    forfeits: int


def game_filter(
    competition: str = "", bot: str = "", opponent: str = "", result: str = ""
) -> GameFilter:
    return GameFilter(
        competition=CompetitionName(name=competition.strip()),
        bot=bot.strip(),
        opponent=opponent.strip(),
        result=result,
    )


Wanted = Annotated[GameFilter, Depends(game_filter)]


def game_page(store: Store, wanted: GameFilter, before: str, size: int) -> GamePage:
    listed = games.page_of_games(store, wanted, before, size + 1)
    items = [_summary(game) for game in listed[:size]]
    return GamePage(items, items[-1].id if len(listed) > size else None)


def records(store: Store, details: BotDetails) -> list[Record]:
    """The newest version first, and then by opponent."""
    entered = [entry.competition for entry in details.entries]
    tallies = results.records(store, details.bot.name, entered)
    rows = [_record(version, opponent, tally) for (version, opponent), tally in tallies.items()]
    played = [row for row in rows if row.wins + row.losses + row.draws]
    return sorted(played, key=lambda row: (-row.version, row.opponent.casefold()))


def recent_style(store: Store, bot: str) -> Style | None:
    replays, hands = [], 0
    for game in games.page_of_games(store, GameFilter(bot=bot), size=_STYLE_SAMPLE):
        if hands < _STYLE_HANDS:
            replays.append(expand(game.match, game.record))
            hands += len(game.record.hands)
    return style_by_bot(replays).get(bot)


def _record(version: int, opponent: str, tally: Tally) -> Record:
    wins, losses = tally.wins + tally.walkover_wins, tally.losses + tally.walkover_losses
    return Record(version, opponent, wins, losses, tally.draws, tally.forfeits)


def _summary(game: games.ListedGame) -> GameSummary:
    record, competition = game.record, game.match.competition
    seats = zip(game.match.by_seat(record.number), record.scores or (0, 0), strict=True)
    return GameSummary(
        id=game.id,
        competition=competition["name"] if competition else "",
        ended_at=datetime.fromtimestamp(record.ended_at, UTC),
        players=[Seat(player["name"], player["version"], score) for player, score in seats],
        winner=record.winner if record.HasField("winner") else None,
        hands=len(record.hands),
        ending=ENDINGS[record.ending].value,
        reason=record.reason or None,
    )
