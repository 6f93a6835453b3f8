"""A team's use of its quotas, and its upload tokens."""

from collections.abc import Iterator, Sequence
from itertools import count

from arena.presenters.bots import named
from arena.presenters.tables import ROOMY, SUBJECT, Column, grid
from arena.presenters.text import counted, first_few, when
from arena.terminal import Grid, Part
from arena.v1.things_pb2 import Policy, Version
from arena.v1.uploads_pb2 import Quota, UploadToken

_MOST_NAMED = 10


def versions_in_words(versions: Sequence[Version]) -> str:
    """
    >>> versions_in_words([Version(bot="a", number=1), Version(bot="a", number=3)])
    'version 1 of a, version 3 of a'
    """
    return first_few([f"version {each.number} of {each.bot}" for each in versions], _MOST_NAMED)


def limits(policy: Policy) -> str:
    return (
        f"A team may keep {counted(policy.bots_per_team, 'bot')}, "
        f"{counted(policy.versions_per_bot, 'version')} of each, and "
        f"{policy.megabytes_per_team:,} MB of files."
    )


def use(quota: Quota) -> str:
    if quota.exempt:
        return f"The bots of {quota.team} take {_size(quota.bytes)}, and no quota applies."
    return (
        f"{quota.team} uses {quota.bots:,} of its {counted(quota.most_bots, 'place')} for bots, "
        f"and {_size(quota.bytes)} of its {_size(quota.most_bytes)}. When a new version does "
        f"not fit, or a bot has more than {quota.most_versions:,}, the oldest versions that are "
        "not pinned are retired."
    )


def versions(quota: Quota) -> Grid:
    rows, turn = quota.versions, count(1)
    turns = ["" if row.pinned or quota.exempt else next(turn) for row in rows]
    return grid(
        [
            Column("Version", [named(row.bot, row.number) for row in rows], SUBJECT),
            Column("Submitted", [when(row.submitted_at) for row in rows], ROOMY),
            Column(">Size", [_size(row.size) if row.size else "" for row in rows], ROOMY),
            Column(">Turn to go", turns),
            Column("Pinned because", [row.pinned for row in rows]),
        ]
    )


def in_a_terminal(quota: Quota) -> Iterator[Part]:
    yield use(quota)
    if quota.versions:
        yield versions(quota)


def tokens(rows: Sequence[UploadToken]) -> Grid:
    return grid(
        [
            Column("Token", [row.name for row in rows], SUBJECT),
            Column("Made by", [row.maker for row in rows], "name"),
            Column("Made", [when(row.created_at) for row in rows], ROOMY),
            Column("Last upload", [when(row.used_at) if row.sent else "never" for row in rows]),
        ]
    )


def _size(size: float) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{size / 2**10:,.1f} KB"
