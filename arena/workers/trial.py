"""An upload is built and plays a few games against `simple` before it may play for real."""

import logging
from contextlib import closing
from functools import partial

from arena.errors import ArenaError, Unavailable
from arena.local.run import Entrants, play_games
from arena.local.schedule import Terms
from arena.runner.launch import launch
from arena.runner.pipe import BotFailed
from arena.runner.spec import prepared
from arena.service import uploads
from arena.store.bots import delay_mark, player_id, trial_mark
from arena.store.patience import repeating
from arena.v1.things_pb2 import Player
from arena.workers.stored_log import StoredLog
from arena.workers.workshop import Workshop
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.wire import ENDINGS

TRIAL_GAMES = 4
_TERMS = Terms(TRIAL_GAMES, "trial", Rules(target=50), Clock())
_LEASE_SECONDS = 8
_DELAY_SECONDS = 30
_CPU_PATIENCE = 120

log = logging.getLogger(__name__)


def try_upload(workshop: Workshop, player: Player) -> None:
    store, mark = workshop.store, trial_mark(player)
    pending = store.bots.trials.get(player_id(player.name, player.version))
    if not pending or not store.live.mark(mark, _LEASE_SECONDS):
        return
    bot_log = StoredLog(store, player.name, f"trial of version {player.version}")
    with repeating(1, partial(store.live.mark, mark, _LEASE_SECONDS, again=True)):
        try:
            built, cpus = _build_and_play(workshop, player, bot_log)
            verdict = partial(uploads.pass_trial, store, player, built, cpus)
        except Unavailable as error:  # ours, not the bot's: it is tried again later
            log.warning("The trial of %s must wait: %s", player.name, error)
            store.live.mark(delay_mark(player), _DELAY_SECONDS)
            uploads.delay_trial(store, player, str(error))
            return
        except ArenaError as error:
            said = "\n".join(filter(None, [bot_log.text(), str(error)]))
            bot_log.fault(str(error))
            verdict = partial(uploads.fail_trial, store, player, said)
        workshop.persistently(bot_log.save)
        workshop.persistently(verdict)


def _build_and_play(workshop: Workshop, player: Player, bot_log: StoredLog) -> tuple[bytes, float]:
    sandbox = workshop.sandbox
    assert sandbox
    with workshop.cpus(1, _CPU_PATIENCE):
        built = sandbox.build(workshop.store.bots.source(player.name, player.version), bot_log)
    cpus, opponent_log = sandbox.cpus(built), StoredLog(workshop.store, "simple", "")
    with workshop.cpus(cpus, _CPU_PATIENCE), prepared("simple") as simple:
        entrants: Entrants = {
            player.name: partial(sandbox.launch, built, bot_log),
            "The opponent": partial(launch, simple, opponent_log),
        }
        with closing(play_games(entrants, _TERMS, most_lanes=1)) as games:
            for match, record in games:
                if workshop.stopping.is_set():
                    raise Unavailable("The worker is stopping.")
                if ENDINGS[record.ending].is_forfeit:
                    loser = match.by_seat(record.number)[1 - record.winner]["name"]
                    forfeit = f"{loser} forfeited a trial game: it {record.reason}."
                    if loser == player.name:
                        raise BotFailed(forfeit)
                    raise Unavailable(f"{forfeit}\n{opponent_log.text()}".strip())
    return built, cpus
