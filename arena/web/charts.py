"""Where ratings go in a drawing. Places are percentages, so that drawings stretch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor

from google.protobuf.timestamp_pb2 import Timestamp

from arena.v1.things_pb2 import History, RatingPoint, Standing

_STEPS = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)


@dataclass(frozen=True)
class Scale:
    """From one round number to another."""

    ticks: range

    @staticmethod
    def over(values: Sequence[float]) -> "Scale":
        low, high = min(values, default=1000) - 1, max(values, default=1000) + 1
        step = next((step for step in _STEPS if high - low <= 5 * step), _STEPS[-1])
        return Scale(range(floor(low / step) * step, ceil(high / step) * step + 1, step))

    def place(self, value: float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(min(100, max(0, 100 * (value - low) / (high - low))), 1)


@dataclass(frozen=True)
class Line:
    bot: str
    points: str
    band: str


@dataclass(frozen=True)
class Chart:
    scale: Scale
    start: Timestamp
    end: Timestamp
    lines: list[Line]


def interval_scale(standings: Sequence[Standing]) -> Scale:
    """A newcomer's huge interval runs off the edge, so that it does not squeeze the others."""
    ends = [(max(s.low, s.rating - 300), min(s.high, s.rating + 300)) for s in standings if s.games]
    return Scale.over([end for pair in ends for end in pair])


def history_chart(histories: Mapping[str, History]) -> Chart | None:
    """None until some bot has two points to join."""
    series = {bot: history.points for bot, history in histories.items() if len(history.points) > 1}
    everything = [point for points in series.values() for point in points]
    if not everything:
        return None
    scale = Scale.over([point.rating + margin for point in everything for margin in (-20, 20)])
    start, end = (pick(point.at.seconds for point in everything) for pick in (min, max))

    def at(point: RatingPoint, rating: float) -> str:
        across = 100 * (point.at.seconds - start) / max(1, end - start)
        return f"{across:.1f},{100 - scale.place(rating):.1f}"

    lines = [
        Line(
            bot,
            " ".join(at(point, point.rating) for point in points),
            " ".join([*(at(p, p.high) for p in points), *(at(p, p.low) for p in points[::-1])]),
        )
        for bot, points in series.items()
    ]
    return Chart(scale, Timestamp(seconds=start), Timestamp(seconds=end), lines)
