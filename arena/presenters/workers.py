"""The machines that have been invited to play matches."""

from collections.abc import Sequence

from arena.presenters.tables import SUBJECT, Column, grid
from arena.presenters.text import when
from arena.terminal import Grid
from arena.v1.workers_pb2 import InvitedWorker


def invited_workers(rows: Sequence[InvitedWorker]) -> Grid:
    return grid(
        [
            Column("Worker", [row.name for row in rows], SUBJECT),
            Column("Invited", [when(row.invited_at) for row in rows]),
            Column("Connected", ["yes" if row.connected else "no" for row in rows]),
        ]
    )
