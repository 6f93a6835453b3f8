"""What is noted of an upload in its trial: its speed, its room, and its moves for comparison."""

import logging
from collections.abc import Callable
from contextlib import closing

from arena.competitions.positions import positions, positions_digest
from arena.competitions.thinking import seconds_a_hand
from arena.errors import ArenaError, Unavailable
from arena.local.trial import TRIAL_GAMES, play_trial
from arena.packaging.bot_files import Files
from arena.seating.pipe import BotLog
from arena.seating.questioning import moves_in
from arena.server.bots import uploads
from arena.server.sandbox import Sandbox
from arena.server.sandbox.built import read_launch
from arena.server.workers.context import STOPPING, WorkerContext
from arena.server.workers.gathered_log import GatheredLog
from arena.v1.storage_pb2 import Observation
from arena.v1.things_pb2 import Player
from referee.clock import Clock

_QUESTION_SECONDS = 20  # its author is waiting for the trial to end

log = logging.getLogger(__name__)


def time_trial(
    sandbox: Sandbox,
    name: str,
    built: Files,
    logs: tuple[BotLog, BotLog],
    is_stopping: Callable[[], bool] = lambda: False,
) -> Observation:
    """Play its trial, which raises as `play_trial` does. The second log is its opponent's."""
    upload, launch, games = sandbox.keepable(built, logs[0]), read_launch(built), []
    bot, seen = upload.shared.supervisor, Observation()
    with closing(play_trial(name, lambda: bot, logs[1], Clock())) as played:
        for record in played:
            if is_stopping():
                raise Unavailable(STOPPING)
            games.append(record)
            if len(games) == TRIAL_GAMES and (process := bot.process):
                seen.tables, seen.games_at_once = process.tables, upload.review(TRIAL_GAMES)
    seen.seconds_a_hand = seconds_a_hand((game, 0) for game in games) or 0
    seen.plain_runtime = "" if launch.main else launch.runtime
    return seen


def observe(context: WorkerContext, player: Player, built: Files, seen: Observation) -> None:
    """Store what its trial showed, with its moves. Nothing that it does here can fail the trial."""
    assert context.sandbox
    moves, unsaved_log = bytearray(), GatheredLog()
    try:
        bot = context.sandbox.launch_stepped(built, unsaved_log)
        with closing(moves_in(positions(), bot, _QUESTION_SECONDS)) as answers:
            for move in answers:
                moves.append(move)
                if context.stopping.is_set():
                    break
    except ArenaError as error:
        log.warning("The moves of %s could not be noted: %s", player.name, error)
    if context.stopping.is_set():
        raise Unavailable(STOPPING)
    seen.positions, seen.moves = positions_digest(), bytes(moves)
    uploads.note_observation(context.store, player, seen)
