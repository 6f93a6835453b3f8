"""One attempt at a hosted match: claim it, seat its bots, store its games, and let it go."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from functools import partial

from arena.analysis.adjustments import adjust
from arena.analysis.luck import MODEL_VERSIONS
from arena.enums import EntryState, Kind
from arena.errors import Unavailable
from arena.replays.format import arena_version
from arena.seating.attempt import Attempt, RefereeLost
from arena.seating.own_referee import OwnReferee, OwnSeat
from arena.seating.pipe import BotFailed
from arena.seating.seat import Invitation
from arena.server.desk import attempts, reports
from arena.server.store.matches import Replaced, Signal
from arena.server.store.periodic import repeating
from arena.server.workers.attendance import AttendanceSheet, forfeiter
from arena.server.workers.blame import machine_fault
from arena.server.workers.context import STOPPING, MatchContext
from arena.server.workers.fetched_files import endpoint_of_part
from arena.server.workers.match_bots import MatchBots
from arena.server.workers.seeded_deals import deal_seed, seeded_secret
from arena.v1.desk_pb2 import (
    Assignment,
    AttemptReport,
    Attempts,
    ClaimRequest,
    FinishedGames,
    SeatOffer,
)
from arena.v1.lobby_pb2 import Seat
from arena.v1.storage_pb2 import LivePart
from referee import wire
from referee.limits import LARGEST_MESSAGE
from referee.v1.game_pb2 import ENDING_LEFT, GameRecord
from referee.v1.referee_pb2 import Fixture, Open

TURN_SECONDS = 60  # of starting games, after which other matches get their turn
PATIENCE_SECONDS = 10
_RENEW_SECONDS = 0.5

log = logging.getLogger(__name__)


def play_match(context: MatchContext, match_id: int) -> None:
    if context.stopping.is_set():
        return
    asked = ClaimRequest(match=match_id, has_sandbox=bool(context.sandbox))
    assigned = context.desk.ask(attempts.claim, asked)
    if not assigned.HasField("attempt"):
        return
    attempt, failure = _HostedAttempt(context, assigned), ""
    try:
        attempt.run()
    except Replaced:
        pass
    except Unavailable as error:
        failure = "" if context.stopping.is_set() else str(error)
        # Members read the failure, so an address of the arena's own goes only in a note.
        said = " ".join([str(error), *getattr(error, "__notes__", [])])
        log.warning("Match %d broke off, and neither bot is blamed: %s", match_id, said)
    except Exception as error:
        failure = f"its worker failed with {type(error).__name__}"
        log.exception("Match %d failed.", match_id)
    context.failures_in_a_row = context.failures_in_a_row + 1 if failure else 0
    # The report may have to wait its turn, and counts only while the lease lasts.
    with context.renewals.kept(match_id, assigned.attempt.number):
        context.persistently(partial(context.desk.ask, reports.finish, attempt.report(failure)))


def _in_messages(records: list[GameRecord]) -> Iterator[list[GameRecord]]:
    """In lots that are small enough to send."""
    lot, size = list[GameRecord](), 0
    for record in records:
        if lot and size + record.ByteSize() > LARGEST_MESSAGE // 2:
            yield lot
            lot, size = [], 0
        lot.append(record)
        size += record.ByteSize()
    yield lot


class _HostedAttempt:
    def __init__(self, context: MatchContext, assigned: Assignment) -> None:
        self._context, self._ask, self._id = context, context.desk.ask, assigned.attempt
        self._match, self._competition = assigned.match, assigned.terms
        self._unplayed = assigned.unplayed
        referees = [context.referee] if context.referee else assigned.referees[:]
        self._referees = random.sample(referees, len(referees))
        self.bots = MatchBots(context, assigned)
        self._attendance = AttendanceSheet(context.desk, assigned, self.bots.logs)
        self._attempt: Attempt | OwnReferee | None = None
        self._playing: dict[int, Future[None]] = {}
        self._games = 0
        self._ejected: int | None = None  # the player that has been taken out of the competition
        self._forfeiters: set[int] = set()
        self._our_fault: Exception | None = None
        self._began = time.monotonic()
        self._may_deal = True  # until its turn is over
        self._seed = deal_seed()

    def run(self) -> None:
        with ExitStack() as stack:
            # Last of all, when no thread of this attempt can stop them any more.
            stack.callback(self._give_back)
            stack.enter_context(self._leased())
            threads = stack.enter_context(ThreadPoolExecutor(2))
            stack.callback(lambda: wait(self._playing.values()))
            stack.callback(self.bots.dismiss, self._playing)
            self._launch()
            with ThreadPoolExecutor(2) as starts:
                list(starts.map(self._start, self.bots.running))
            if not self._attendance.has_absence and not self._our_fault:
                self._play(threads)
        if self._our_fault:
            raise self._our_fault

    def report(self, failure: str) -> AttemptReport:
        return self._attendance.report(failure, excused=bool(self._our_fault))

    def _give_back(self) -> None:
        self._attendance.note_games_at_once(self.bots.give_back(self._games, self._forfeiters))

    def _leased(self) -> AbstractContextManager[None]:
        if len(self.bots.uploads) < 2 and not self._context.referee:
            return repeating(_RENEW_SECONDS, self._renew)
        context, attempt = self._context, (self._id.match, self._id.number)
        return context.renewals.kept(
            *attempt, self._renew, lambda: context.stopping.is_set() or self._must_yield
        )

    @property
    def _must_yield(self) -> bool:
        has_begun = self._attempt is not None
        return has_begun and self._may_deal and time.monotonic() - self._began > TURN_SECONDS

    def _launch(self) -> None:
        try:
            self.bots.launch(gives_up=lambda: bool(self._our_fault))
        except Unavailable as error:
            raise self._our_fault or error from None
        if self._our_fault:
            raise self._our_fault

    def _start(self, index: int) -> None:
        try:
            self.bots.running[index].start()
        except BotFailed as error:
            self._not_started(index, error, "failed to start")

    def _not_started(self, index: int, error: BotFailed, what: str) -> None:
        own_log = self.bots.logs[index]
        own_log.fault(str(error))
        if fault := machine_fault(error, self._context.sandbox, own_log.text()):
            self._break_off(Unavailable(fault))
        self._note_absence(index, what)

    def _note_absence(self, index: int, what: str) -> None:
        # A quick failure counts for more, to cover the wait for the next attempt.
        what = self._attendance.note_absence(index, what, PATIENCE_SECONDS)
        if self.bots.is_house_bot(index):
            self._blame_house_bot(index, what)

    def _blame_house_bot(self, index: int, what: str) -> None:
        """The attempt will end as a failure of the arena, which counts against neither bot."""
        name = self._match.players[index].name
        why = f"the house bot {name} {what} (see `arena logs {name}`)"
        self._our_fault = self._our_fault or Unavailable(why)

    def _open(self) -> tuple[LivePart, Attempt]:
        """With the first referee that answers: one that has died is listed for a while yet."""
        terms = self._competition
        rules, clock = wire.decode_rules(terms.rules), wire.decode_clock(terms.clock)

        def open_at(live: LivePart) -> tuple[LivePart, Attempt]:
            referee, match = endpoint_of_part(live), str(self._match.id)
            more = match, terms.walkover_seconds, self.bots.uploads
            return live, Attempt(referee, live.key, rules, clock, PATIENCE_SECONDS, *more)

        for live in self._referees[1:]:
            with suppress(RefereeLost):
                return open_at(live)
        return open_at(self._referees[0])

    def _play(self, threads: ThreadPoolExecutor) -> None:
        if len(self.bots.uploads) == 2:
            self._play_here(threads)
        else:
            self._play_at_a_referee(threads)
        assert self._attempt
        if self._ejected is not None:
            return
        self._attendance.note_all_ended(self._games)
        for index in self._attempt.absent:
            self._note_absence(index, "did not take its seat")

    def _play_here(self, threads: ThreadPoolExecutor) -> None:
        match, competition = self._match, self._competition
        terms = Open(rules=competition.rules, clock=competition.clock, match=str(match.id))
        with closing(OwnReferee(terms, match.games, repeatable=bool(self._seed))) as referee:
            self._begin(referee)
            for index, seat in enumerate(referee.seats):
                self._playing[index] = self._seat_here(index, seat, threads)
            self._store_games(referee)

    def _seat_here(self, index: int, seat: OwnSeat, threads: ThreadPoolExecutor) -> Future[None]:
        """Hundreds of these matches can run at once, so a seat takes a thread only if it fails."""
        done: Future[None] = Future()

        def finish(left: Future[None]) -> None:
            if not left.exception():
                return done.set_result(None)
            failing = threads.submit(self._seat_bot, index, seat.referee, left.result)
            return failing.add_done_callback(lambda _: done.set_result(None))

        self.bots.running[index].sit(seat).add_done_callback(finish)
        return done

    def _play_at_a_referee(self, threads: ThreadPoolExecutor) -> None:
        live, attempt = self._open()
        with closing(attempt):
            self._begin(attempt)
            for index, ticket in enumerate(attempt.tickets):
                if index in self.bots.running:
                    seat = Invitation(endpoint_of_part(live), ticket, repeatable=bool(self._seed))
                    play = partial(self.bots.running[index].play, seat)
                    self._playing[index] = threads.submit(self._seat_bot, index, attempt, play)
                else:
                    self._offer_seat(index, live.public_address, ticket)
            self._store_games(attempt)
        self._attendance.note_seats(live.public_address, attempt.unseen)

    def _begin(self, attempt: Attempt | OwnReferee) -> None:
        self._began = time.monotonic()
        self._attendance.note_progress()
        self._attempt = attempt

    def _store_games(self, attempt: Attempt | OwnReferee) -> None:
        try:
            for records in attempt.play(map(self._fixture, self._unplayed)):
                if self._context.stopping.is_set():
                    # Whatever stops the worker may have killed its bots too.
                    raise Unavailable(STOPPING)
                if counted := self._games_that_count(attempt, records):
                    self._annotate(counted)
                    for lot in _in_messages(counted):
                        self._record(lot)
        except Unavailable as lost:
            raise self._our_fault or lost from None

    def _record(self, records: list[GameRecord]) -> None:
        finished = FinishedGames(attempt=self._id, games=records)
        if self._context.persistently(partial(self._ask, attempts.record, finished)).replaced:
            raise Replaced
        self._attendance.note_games(records)

    def _fixture(self, number: int) -> Fixture:
        if not self._seed:
            return Fixture(number=number)  # the referee draws the secret
        pairs_repeat = self._competition.kind == Kind.LADDER
        secret = seeded_secret(self._seed, self._match, number, pairs_repeat)
        return Fixture(number=number, secret=secret)

    def _games_that_count(
        self, attempt: Attempt | OwnReferee, records: list[GameRecord]
    ) -> list[GameRecord]:
        """A game that a house bot forfeits is not stored, so a later attempt deals it afresh.

        Nor is one that a ruling cuts short, since that may be undone.
        """
        counted = []
        self._games += len(records)
        losers, states = list(map(forfeiter, records)), list[str]()
        if any(loser is not None for loser in losers):
            asking = partial(self._ask, attempts.entry_states, self._id)
            states = self._context.persistently(asking).states[:]
        for record, loser in zip(records, losers, strict=True):
            if loser is not None:
                self._forfeiters.add(loser)
                if states[loser] and self._is_cut_short(record, loser, states[loser]):
                    continue
            if loser is None or not self.bots.is_house_bot(loser):
                counted.append(record)
                continue
            self.bots.logs[loser].fault(f"A game will be played again, because it {record.reason}.")
            self._blame_house_bot(loser, record.reason)
            attempt.drain()  # the other open games still count, whoever is ahead in them
        return counted

    def _is_cut_short(self, record: GameRecord, loser: int, state: str) -> bool:
        """A remote bot's team sees its open games, so nothing that the team does undoes them."""
        if state == EntryState.DISQUALIFIED:
            return True
        is_ruled_out = state == EntryState.BENCHED and self._competition.kind == Kind.TOURNAMENT
        if loser in self.bots.remote and not is_ruled_out:
            return False
        return loser == self._ejected and record.ending == ENDING_LEFT

    def _annotate(self, records: list[GameRecord]) -> None:
        """Add what the referee does not know: the arena's version, and each game's luck."""
        for record in records:
            record.arena_version = arena_version()
        if self._competition.luck_model not in MODEL_VERSIONS:
            return  # without the competition's own model, plain scores are just as fair
        rules = wire.decode_rules(self._competition.rules)
        for record in records:
            try:
                adjust(rules, record, self._competition.luck_model)
            except Exception:  # failing the attempt would deal the loser of this game a new one
                log.exception("Game %d-%d cannot be adjusted.", self._match.id, record.number)

    def _offer_seat(self, index: int, referee: str, ticket: str) -> None:
        match = self._match
        seat = Seat(
            referee=referee,
            ticket=ticket,
            competition=self._competition.name,
            opponent=match.players[1 - index].name,
        )
        self._ask(attempts.offer_seat, SeatOffer(attempt=self._id, player=index, seat=seat))

    def _seat_bot(
        self, index: int, attempt: Attempt | OwnReferee, play: Callable[[], None]
    ) -> None:
        try:
            play()
        except BotFailed as error:
            self._not_started(index, error, "failed to start again")
            attempt.eject(index)  # after a fault of the machine, the attempt is closed already
        except Exception as error:
            self._break_off(error)

    def _renew(self) -> None:
        if self._context.stopping.is_set():
            return self._break_off(Unavailable(STOPPING))
        if self._attempt and self._must_yield:
            self._may_deal = False
            self._attempt.drain()
        [signal] = self._ask(attempts.renew, Attempts(attempts=[self._id])).signals
        if signal == Signal.STOP:
            self._break_off(Replaced())
        elif self._attempt and signal == Signal.DRAIN:
            self._attempt.drain()
        elif self._attempt and signal:
            self._ejected = 0 if signal == Signal.EJECT_0 else 1
            self._attempt.eject(self._ejected)
        elif signal and len(self.bots.remote) < 2:  # no game is open, so no start is waited for
            self._break_off(Replaced())
        return None

    def _break_off(self, fault: Exception) -> None:
        """The attempt goes first, so that the referee cannot blame a bot for being stopped."""
        self._our_fault = self._our_fault or fault
        if self._attempt:
            self._attempt.close()
        self.bots.stop_all()
