"""An upload is built and plays a few games against `simple` before it may play for real."""

import gc
import logging
from functools import partial

from arena.errors import ArenaError, Unavailable
from arena.packaging.source_zip import Listing
from arena.seating.pipe import BotFailed
from arena.server.bots import uploads
from arena.server.bots.logs import save_log
from arena.server.store import keys
from arena.server.store.bots import player_id
from arena.server.store.connection import explained
from arena.server.workers.blame import machine_fault
from arena.server.workers.context import STOPPING, WorkerContext
from arena.server.workers.gathered_log import GatheredLog
from arena.server.workers.observing import observe, time_trial
from arena.v1.things_pb2 import Player, Version

_LEASE_SECONDS = 8
_DELAY_SECONDS = 30
_LONGEST_DELAY_SECONDS = 600

log = logging.getLogger(__name__)


def try_upload(context: WorkerContext, player: Player) -> None:
    """Only what the upload itself did fails it. After any other fault it is tried again later."""
    store, name, number = context.store, player.name, player.version
    with store.lease(keys.trial(name, number), _LEASE_SECONDS).held() as is_ours:
        if is_ours and store.bots.trials.get(player_id(name, number)):
            _try(context, player)
            gc.collect()  # its files are held in cycles, which a worker otherwise seldom looks for


def _try(context: WorkerContext, player: Player) -> None:
    store = context.store
    _expect_the_worst(context, player)
    bot_log = GatheredLog()
    try:
        context.follow_runtimes()
        with explained(), context.memory_for_a_trial():
            built, cpus = _build_and_play(context, player, bot_log)
        verdict = partial(uploads.pass_trial, store, player, built, cpus)
    except BotFailed as error:
        if context.stopping.is_set():  # whatever stops the worker may have killed the bot too
            return _delay(context, player, STOPPING)
        if fault := machine_fault(error, context.sandbox, bot_log.text()):
            return _delay(context, player, fault)
        said = "\n".join(filter(None, [bot_log.text(), str(error)]))
        bot_log.fault(str(error))
        verdict = partial(uploads.fail_trial, store, player, said)
    except ArenaError as error:
        return _delay(context, player, str(error))
    except Exception as error:
        log.exception("The trial of %s broke off.", player.name)
        return _delay(context, player, f"Its worker failed with {type(error).__name__}.")
    heading = f"trial of version {player.version}"
    context.persistently(partial(save_log, store, player.name, heading, bot_log.text()))
    context.persistently(verdict)
    return None


def _expect_the_worst(context: WorkerContext, player: Player) -> None:
    """A trial that kills its worker cannot delay itself afterwards, so that is done beforehand."""
    store = context.store
    if deaths := store.bots.begin_try(player):
        delay = min(_DELAY_SECONDS * deaths**2, _LONGEST_DELAY_SECONDS)
        store.live.mark(keys.delayed(player.name, player.version), delay)
    if deaths > 1:
        uploads.delay_trial(store, player, "Its worker keeps stopping in the middle of it.")


def _delay(context: WorkerContext, player: Player, why: str) -> None:
    log.warning("The trial of %s must wait: %s", player.name, why)
    context.store.live.mark(keys.delayed(player.name, player.version), _DELAY_SECONDS)
    context.store.bots.end_try(player)
    uploads.delay_trial(context.store, player, why)


def _build_and_play(
    context: WorkerContext, player: Player, bot_log: GatheredLog
) -> tuple[Listing, float]:
    """Raises BotFailed for the upload alone, and never for its opponent."""
    sandbox = context.sandbox
    assert sandbox
    source = context.store.bots.files_of(player.name, player.version).source
    files = dict(context.files.open(source))
    version = context.store.bots.versions(player.name).get(player.version) or Version()
    built = sandbox.build(files, bot_log, version.ignores_requirements)
    cpus, opponent_log = sandbox.cpus(built), GatheredLog()
    logs = bot_log, opponent_log
    try:
        seen = time_trial(sandbox, player.name, built, logs, context.stopping.is_set)
    except Unavailable as error:
        raise Unavailable(f"{error}\n{opponent_log.text()}".strip()) from None
    with sandbox.cores.held(cpus):
        observe(context, player, built, seen)
    return context.files.keep(built, source), cpus
