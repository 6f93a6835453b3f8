"""What the JSON routes answer. Fields mean what they do in proto/arena/v1/things.proto."""

from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

from referee.wire import decode_rules

Item = TypeVar("Item")
Moment = Annotated[
    datetime | None, BeforeValidator(lambda at: at.ToDatetime(UTC) if at.seconds else None)
]


class Shape(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(Shape, Generic[Item]):
    """Give `next` as `offset` for the page after; it is null on the last."""

    items: list[Item]
    total: int
    next: int | None


class Failure(Shape):
    error: str


class Competition(Shape):
    name: str
    kind: str
    state: str
    rules: Annotated[
        dict[str, bool | int], BeforeValidator(lambda rules: decode_rules(rules).as_dict())
    ]
    scheduled_games: int
    created_at: Moment
    deadline: Moment
    started_at: Moment
    ended_at: Moment


class Ruling(Shape):
    at: Moment
    by: str
    action: str
    detail: str
    reason: str


class Progress(Shape):
    competition: Competition
    games: int
    hands: int
    seconds: float
    waiting: list[str]
    rulings: list[Ruling]


class Standing(Shape):
    rank: int
    bot: str
    version: int
    games: int
    wins: int
    losses: int
    draws: int
    forfeits: int
    walkovers: int
    share: float
    rating: float
    low: float
    high: float
    too_close_to_next: bool
    state: str


class Pair(Shape):
    bot: str
    opponent: str
    wins: int
    losses: int
    draws: int


class RatingPoint(Shape):
    at: Moment
    version: int
    games: int
    rating: float
    low: float
    high: float


class Bot(Shape):
    name: str
    owner: str
    kind: str
    version: int
    disqualified: bool
    created_at: Moment


class Version(Shape):
    number: int
    state: str
    fingerprint: str
    submitted_at: Moment
    error: str


class Entry(Shape):
    competition: str
    version: int
    state: str
    note: str


class BotDetails(Shape):
    bot: Bot
    versions: list[Version]
    entries: list[Entry]
    online: bool
