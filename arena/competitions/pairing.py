"""Who plays whom. Lists of pairs are ordered so that neighbours can be played at the same time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, count

GAMES_PER_MATCH = 100_000
ALL_PAIRS_LIMIT = 16  # the largest ladder on which every round is a full round robin
DIVISION_SIZE = 6
PLACEMENT_GAMES = 400
_TILE = 4


def round_robin(players: Sequence[str]) -> list[tuple[str, str]]:
    """Every pair once, by the circle method. From six players up, none plays twice running."""
    circle = list(players)
    hub = circle.pop() if circle and len(circle) % 2 == 0 else None
    pairs = []
    for turn, player in enumerate(circle):
        if hub is not None:
            pairs.append((player, hub))
        for step in range(1, len(circle) // 2 + 1):
            pairs.append((circle[turn - step], circle[(turn + step) % len(circle)]))
    return pairs


def in_tiles(pairs: Sequence[tuple[str, str]], players: Sequence[str]) -> list[tuple[str, str]]:
    """The same pairs, ordered so that every stretch of the list has few players in it.

    It takes the table of pairs one quarter at a time, and each quarter likewise (the Z-order), so
    it suits a worker however many bots that has room for.
    """
    group = {player: place // _TILE for place, player in enumerate(players)}
    spread = [int(f"{number:b}", 4) for number in range(len(players))]  # a 0 between the bits

    def tile(pair: tuple[str, str]) -> int:
        low, high = sorted(map(group.__getitem__, pair))
        return 2 * spread[high] + spread[low]

    return sorted(pairs, key=tile)


def against(players: Sequence[str], opponents: Sequence[str]) -> list[tuple[str, str]]:
    """Every (player, opponent). A bot in both lists meets no one twice, and never itself."""
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for turn in range(len(opponents)):
        for place, player in enumerate(players):
            opponent = opponents[(place + turn) % len(opponents)]
            if player != opponent:
                pairs.setdefault(frozenset((player, opponent)), (player, opponent))
    return list(pairs.values())


def ladder_round(players_by_rating: Sequence[str], round_number: int) -> list[tuple[str, str]]:
    """One round of a ladder: all pairs up to 16 bots, and past that overlapping divisions.

    A bot is in two divisions of six neighbours, whose borders move each round. It also meets bots
    about one to five tenths of the ladder away: neighbours alone let errors add up along the chain
    of divisions, which stretches the scale until the intervals miss.
    """
    size = len(players_by_rating)
    if size <= ALL_PAIRS_LIMIT:
        return round_robin(players_by_rating)
    stride = DIVISION_SIZE // 2
    places: set[tuple[int, int]] = set()
    for border in range(round_number % stride - stride, size, stride):
        top = max(0, min(border, size - DIVISION_SIZE))
        places.update(combinations(range(top, top + DIVISION_SIZE), 2))
    tenth = max(2, size // 10)
    for tenths in range(1, 6):
        leap = tenths * tenth + round_number % tenth
        places.update((place, place + leap) for place in range(size - leap))
    return [(players_by_rating[a], players_by_rating[b]) for a, b in _in_waves(sorted(places))]


def placement_opponents(
    newcomer_rating: float | None, others: Mapping[str, float], count: int
) -> list[str]:
    """A newcomer's next opponents: `count` of the `others`, or all of them if there are fewer.

    They are spread over all ratings while it has no rating, and then its nearest neighbours. Ask
    again with a fresh rating after each few short matches, until it has `PLACEMENT_GAMES`.
    """
    if newcomer_rating is not None:
        return sorted(others, key=lambda bot: (abs(others[bot] - newcomer_rating), bot))[:count]
    by_rating = sorted(others, key=lambda bot: (others[bot], bot))
    slices = min(count, len(by_rating))
    return [by_rating[(2 * part + 1) * len(by_rating) // (2 * slices)] for part in range(slices)]


def _in_waves(pairs: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The same pairs, in waves within which no one plays twice."""
    busy: dict[int, set[int]] = defaultdict(set)
    waves = {}
    for a, b in pairs:
        wave = next(wave for wave in count() if wave not in busy[a] and wave not in busy[b])
        busy[a].add(wave)
        busy[b].add(wave)
        waves[a, b] = wave
    return sorted(waves, key=waves.__getitem__)
