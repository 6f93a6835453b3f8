"""How each bot plays, counted over many replays."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from arena.replays.format import Replay, ReplayHand
from arena.replays.playback import BadReplay
from referee.gin.showdown import Outcome

_DRAWS = ("take", "stock")


@dataclass(frozen=True)
class Style:
    """Rates are shares of the bot's finished hands. A figure with nothing to count is None."""

    games: int
    hands: int
    gin_rate: float | None
    knock_rate: float | None
    """Hands that it won by a knock that was not gin."""
    undercut_rate: float | None
    """Hands that it won by undercutting its opponent."""
    undercut_against_rate: float | None
    void_rate: float | None
    points_per_hand: float | None
    points_against_per_hand: float | None
    turns_per_hand: float | None
    """Its own turns."""
    ms_per_move: float | None
    longest_move_ms: int | None


def style_by_bot(replays: Iterable[Replay]) -> dict[str, Style]:
    """By name, in order of name; a bot's versions count together. Walkovers do not count."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for replay in replays:
        if not replay["hands"]:
            continue
        seats = [counts[player["name"]] for player in replay["players"]]
        for count in seats:
            count["games"] += 1
        for number, hand in enumerate(replay["hands"], 1):
            try:
                _count_hand(hand, seats)
            except (KeyError, IndexError, TypeError, ValueError):
                raise BadReplay(replay, f"hand {number} is misshapen") from None
    return {name: _style(counts[name]) for name in sorted(counts)}


def _count_hand(hand: ReplayHand, seats: list[Counter[str]]) -> None:
    seat, turns = 1 - hand["dealer"], [0, 0]
    times: tuple[list[int], list[int]] = ([], [])
    recorded = hand.get("times") or ()
    for index, move in enumerate(hand["moves"]):
        if recorded:
            times[seat].append(recorded[index])
        if move not in _DRAWS:
            turns[seat] += move != "pass"
            seat ^= 1
    for count, own in zip(seats, times, strict=True):
        count["timed moves"] += len(own)
        count["ms"] += _whole(sum(own))
        count["longest"] = max([count["longest"], *own])
    if hand["outcome"] == "unfinished":
        return
    outcome, points = Outcome(hand["outcome"]), _whole(hand["points"])
    for seat, count in enumerate(seats):
        side = "" if hand["winner"] in (seat, None) else " against"
        count["hands"] += 1
        count["turns"] += turns[seat]
        count[outcome + side] += 1
        count["points" + side] += points


def _whole(number: object) -> int:
    if type(number) is not int or not 0 <= number < 1 << 53:
        raise ValueError
    return number


def _style(count: Counter[str]) -> Style:
    def per_hand(what: str) -> float | None:
        return count[what] / count["hands"] if count["hands"] else None

    timed = count["timed moves"]
    return Style(
        games=count["games"],
        hands=count["hands"],
        gin_rate=per_hand("gin"),
        knock_rate=per_hand("knock"),
        undercut_rate=per_hand("undercut"),
        undercut_against_rate=per_hand("undercut against"),
        void_rate=per_hand("void"),
        points_per_hand=per_hand("points"),
        points_against_per_hand=per_hand("points against"),
        turns_per_hand=per_hand("turns"),
        ms_per_move=count["ms"] / timed if timed else None,
        longest_move_ms=count["longest"] if timed else None,
    )
