"""What a worker says that the bots did in an attempt, and the penalties that follow from it."""

from google.protobuf.empty_pb2 import Empty

from arena.enums import BotKind, Kind
from arena.errors import ArenaError
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot
from arena.server.access.workers import Worker
from arena.server.bots.logs import save_log
from arena.server.competitions.applying import apply
from arena.server.competitions.benching import note_showing
from arena.server.desk.attempts import held, terms
from arena.server.desk.presence import are_amounts
from arena.server.entries.snapshots import bot_info, read_now, read_snapshot
from arena.server.scheduling.formats import format_of
from arena.server.scheduling.penalties import Attendance, Showing, failure, is_excused
from arena.server.scheduling.snapshot import CutOff, Now, PlayerInfo
from arena.server.store import Store, wakeups
from arena.v1.desk_pb2 import AttemptId, AttemptReport, Timeouts
from arena.v1.things_pb2 import Competition, Match


@answers("Desk.NoteTimeouts")
def note_timeouts(store: Store, worker: Worker, noted: Timeouts) -> Empty:
    """So that a bot which keeps timing out is benched before its match is over."""
    if match := _running(store, worker, noted.attempt):
        player, so_far = match.players[noted.player], noted.so_far
        showing = Showing(so_far.dealt, so_far.timeouts[:])
        note_showing(store, terms(store, match), player, so_far.showing, showing)
    return Empty()


@answers("Desk.Finish")
def finish(store: Store, worker: Worker, report: AttemptReport) -> Empty:
    if (match := _running(store, worker, report.attempt)) is None:
        return Empty()
    seconds = (each for did in report.bots for each in (did.absent_seconds, did.thinking_seconds))
    fits = len(report.bots) == len(match.players) and report.games <= match.games
    if not (fits and are_amounts(*seconds)):
        raise ArenaError(f"That cannot be a report of match {match.id}.")
    never_began = not report.games and any(did.absence for did in report.bots)
    if worker.is_invited and never_began and not report.excused:
        # It may have been built for another processor. The arena's own workers will judge it.
        report.excused, report.failure = True, "a bot did not start on an invited worker"
    competition, now = terms(store, match), read_now(store)
    for index in range(len(match.players)):
        _keep_notes(store, competition, match, report, index)
        _judge(store, competition, match, report, index, now)
    store.matches.release(match, report.attempt.number, report.failure)
    if competition.kind == Kind.TOURNAMENT:  # a ladder keeps its own pace
        store.wakeups.send(wakeups.PLAN)
    return Empty()


def _running(store: Store, worker: Worker, attempt: AttemptId) -> Match | None:
    """A report counts only until its attempt has ended, so a late or repeated one does nothing."""
    match = held(store, worker, attempt)
    return match if match and store.matches.is_running(match) else None


def _keep_notes(
    store: Store, competition: Competition, match: Match, report: AttemptReport, index: int
) -> None:
    player, did = match.players[index], report.bots[index]
    heading = f"match {match.id} of {match.competition}, v. {match.players[1 - index].name}"
    save_log(store, player.name, heading, did.log, match.competition)
    if competition.most_games and report.games:
        store.live.note_speed(competition.name, player, did.thinking_seconds / report.games)
    if did.HasField("games_at_once"):
        store.live.note_games_at_once(match.competition, player, did.games_at_once)


def _judge(
    store: Store,
    competition: Competition,
    match: Match,
    report: AttemptReport,
    index: int,
    now: Now,
) -> None:
    player, did = match.players[index], report.bots[index]
    bot = bot_info(find_bot(store, player.name))
    forfeits = [did.last_forfeit] * min(did.forfeits, report.games)
    attendance = Attendance(bot, report.games, forfeits, match=match.id)
    is_remote = bot.kind == BotKind.REMOTE
    if is_remote and report.referee and not did.unseen:
        store.live.clear_cut_off(bot.name)
    if did.absence and not report.excused:
        attendance = attendance._replace(absence=did.absence, seconds=did.absent_seconds)
        snapshot = read_snapshot(store, [], now)
        if is_excused(attendance, snapshot):
            return
        # It is in the lobby, and so the referee's address may be what kept it from its seat.
        if is_remote and did.unseen and not snapshot.absence(PlayerInfo(bot.name, player.version)):
            mark = CutOff(report.referee, snapshot.online[bot.name].stream, now.clock)
            store.live.note_cut_off(bot.name, mark)
            attendance = attendance._replace(absence=mark.what, cut_off=True)
    for action in format_of(competition).penalise(competition.name, attendance, now):
        apply(store, action)
    showing = Showing(did.dealt, did.timeouts[:], failure(attendance))
    note_showing(store, competition, player, did.showing, showing)
