"""Entries that have the same files or make the same moves. docs/rulings.md says what that shows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from hashlib import sha256
from itertools import combinations
from operator import eq
from typing import NamedTuple

from arena.competitions.positions import Sample

NO_MOVE = 255  # the bot failed in that position, which shows nothing
FEWEST_MOVES = 30
NEARLY = 0.95


class Likeness(StrEnum):
    SAME_FILES = "same_files"
    SAME_MOVES = "same_moves"
    NEARLY_SAME_MOVES = "nearly_same_moves"


class Submission(NamedTuple):
    """`files` holds a digest for each file, and `moves` a byte for each position in turn."""

    bot: str
    team: str
    files: frozenset[str]
    moves: bytes


class Lead(NamedTuple):
    """These bots are like each other, or like `sample` if that is given.

    They made the same move in `agreed` of the `compared` positions. Among several, these are the
    figures of the least alike. Both are 0 for the same files.
    """

    likeness: Likeness
    bots: list[str]
    sample: str = ""
    agreed: int = 0
    compared: int = 0


def file_digests(files: Mapping[str, bytes]) -> frozenset[str]:
    """Names, line endings and empty files are left out, and so is bot.toml, which holds names.

    So is blank space at either end of a file, which depends on how it was pasted.
    """
    kept = filter(None, (data.strip() for name, data in files.items() if name != "bot.toml"))
    return frozenset(sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:32] for data in kept)


def moves_made(moves: bytes) -> int:
    return len(moves) - moves.count(NO_MOVE)


def agreement(first: bytes, second: bytes) -> tuple[int, int]:
    """In how many positions two bots made the same move, and in how many both made one."""
    if NO_MOVE not in first + second:  # far quicker, and a large class has many pairs
        return sum(map(eq, first, second)), min(len(first), len(second))
    both = [pair for pair in zip(first, second, strict=False) if NO_MOVE not in pair]
    return sum(a == b for a, b in both), len(both)


def leads(submissions: Sequence[Submission], samples: Sequence[Sample]) -> list[Lead]:
    """The strongest first. What a stronger lead has said already is not said again.

    Bots that are like a sample are listed with it and not with each other, since everyone has the
    sample. One team's bots are no lead among themselves.
    """
    found: list[Lead] = []
    unexplained = list(submissions)
    # The tutorial's bot, for one, is saved beside the test that `arena new` wrote.
    given = frozenset().union(*(sample.files for sample in samples))
    for sample in samples:
        copies = [s for s in unexplained if sample.files <= s.files <= given]
        found += [Lead(Likeness.SAME_FILES, _names(copies), sample.name)] if copies else []
        unexplained = [s for s in unexplained if s not in copies]
    by_files = defaultdict(list)
    for submission in unexplained:
        by_files[submission.files or submission.bot].append(submission)
    found += [Lead(Likeness.SAME_FILES, _names(g)) for g in by_files.values() if _across_teams(g)]
    found += _by_moves([s for s in unexplained if moves_made(s.moves) >= FEWEST_MOVES], samples)
    order = list(Likeness)
    return sorted(
        found, key=lambda lead: (bool(lead.sample), order.index(lead.likeness), lead.bots)
    )


def _by_moves(submissions: Sequence[Submission], samples: Sequence[Sample]) -> Iterator[Lead]:
    groups = _with_same_moves(submissions)
    like_sample: dict[tuple[str, int, int], list[Submission]] = defaultdict(list)
    own_groups = []
    for group in groups:
        figures = [(agreement(group[0].moves, each.moves), each.name) for each in samples]
        (agreed, compared), sample = max(figures, default=((0, 0), ""))
        if _likeness(agreed, compared):
            like_sample[sample, agreed, compared] += group
        else:
            own_groups.append(group)
    for (sample, agreed, compared), group in like_sample.items():
        likeness = Likeness.SAME_MOVES if agreed == compared else Likeness.NEARLY_SAME_MOVES
        yield Lead(likeness, _names(group), sample, agreed, compared)
    for group in own_groups:
        if _across_teams(group) and len({s.files for s in group}) > 1:
            compared = min(moves_made(s.moves) for s in group)
            yield Lead(Likeness.SAME_MOVES, _names(group), "", compared, compared)
    for first, second in combinations(own_groups, 2):
        agreed, compared = agreement(first[0].moves, second[0].moves)
        alike, both = _likeness(agreed, compared), first + second
        if alike and _across_teams(both) and len({s.files for s in both}) > 1:
            yield Lead(alike, _names(both), "", agreed, compared)


def _with_same_moves(submissions: Sequence[Submission]) -> list[list[Submission]]:
    """A slow bot has fewer moves, and joins the first bot whose moves begin with them."""
    groups: list[list[Submission]] = []
    for submission in sorted(submissions, key=lambda s: -len(s.moves)):
        group = next((g for g in groups if g[0].moves.startswith(submission.moves)), None)
        if group is None:
            groups.append(group := [])
        group.append(submission)
    return groups


def _likeness(agreed: int, compared: int) -> Likeness | None:
    if compared < FEWEST_MOVES or agreed < NEARLY * compared:
        return None
    return Likeness.SAME_MOVES if agreed == compared else Likeness.NEARLY_SAME_MOVES


def _across_teams(group: Sequence[Submission]) -> bool:
    return len({submission.team for submission in group}) > 1


def _names(group: Sequence[Submission]) -> list[str]:
    return sorted(submission.bot for submission in group)
