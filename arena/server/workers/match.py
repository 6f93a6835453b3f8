"""One attempt at a hosted match: claim it, seat its bots, store its games, and let it go."""

import logging
import random
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from functools import partial

from arena.analysis.adjustments import adjust
from arena.analysis.luck import MODEL_VERSION
from arena.endpoint import Endpoint
from arena.enums import EntryState, Kind, PartKind
from arena.errors import Unavailable
from arena.replays.format import arena_version
from arena.seating.attempt import Attempt, RefereeLost
from arena.seating.own_referee import OwnReferee, OwnSeat
from arena.seating.pipe import BotFailed
from arena.seating.seat import Invitation
from arena.server.access.finding import find_competition
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store, wakeups
from arena.server.store.challenges import terms_of
from arena.server.store.connection import explained
from arena.server.store.matches import Replaced, Signal
from arena.server.store.periodic import repeating
from arena.server.workers.attendance import AttendanceSheet, forfeiter
from arena.server.workers.blame import machine_fault
from arena.server.workers.context import STOPPING, WorkerContext
from arena.server.workers.match_bots import MatchBots
from arena.server.workers.seeded_deals import deal_seed, seeded_secret
from arena.v1.lobby_pb2 import Seat
from arena.v1.storage_pb2 import LivePart, OfferedSeat
from arena.v1.things_pb2 import Competition, Match
from referee import wire
from referee.v1.game_pb2 import ENDING_LEFT, GameRecord
from referee.v1.referee_pb2 import Fixture, Open

TURN_SECONDS = 60  # of starting games, after which other matches get their turn
PATIENCE_SECONDS = 10
_RENEW_SECONDS = 0.5

log = logging.getLogger(__name__)


def play_match(context: WorkerContext, match_id: int) -> None:
    store = context.store
    match = store.matches.get(match_id)
    referees = [live for live in store.live.parts() if live.part.kind == PartKind.REFEREE]
    if match is None or not referees or context.stopping.is_set():
        return
    attempt = _HostedAttempt(context, match, random.sample(referees, len(referees)))
    if attempt.bots.uploads and not context.sandbox:
        return
    number = store.matches.claim(match, attempt.bots.remote, context.id)
    if number is None:
        return
    failure = ""
    try:
        with explained():
            attempt.run(number)
    except Replaced:
        pass
    except Unavailable as error:
        failure = "" if context.stopping.is_set() else str(error)
        log.warning("Match %d broke off, and neither bot is blamed: %s", match.id, error)
    except Exception as error:
        failure = f"its worker failed with {type(error).__name__}"
        log.exception("Match %d failed.", match.id)
    context.persistently(partial(store.matches.release, match, number, failure))
    if attempt.in_tournament:  # a ladder keeps its own pace, and more plans would only cost time
        store.wakeups.send(wakeups.PLAN)


def _terms(store: Store, match: Match) -> Competition:
    challenge = store.challenges.get(match.id) if match.competition == CHALLENGES else None
    return terms_of(challenge) if challenge else find_competition(store, match.competition)


def _endpoint(referee: LivePart) -> Endpoint:
    return Endpoint(referee.address, referee.tls, referee.certificate, referee.server_name)


class _HostedAttempt:
    def __init__(self, context: WorkerContext, match: Match, referees: list[LivePart]) -> None:
        self._store = context.store
        self._context, self._match, self._referees = context, match, referees
        self._competition = _terms(context.store, match)
        self.in_tournament = self._competition.kind == Kind.TOURNAMENT
        self.bots = MatchBots(context, match, self._competition)
        self._is_played_here = len(self.bots.uploads) == 2
        self._attendance = AttendanceSheet(self._competition, match, self.bots)
        self._attempt: Attempt | OwnReferee | None = None
        self._playing: dict[int, Future[None]] = {}
        self._unplayed: list[int] = []
        self._games = 0
        self._ejected: int | None = None  # the player that has been taken out of the competition
        self._forfeiters: set[int] = set()
        self._our_fault: Exception | None = None
        self._began = time.monotonic()
        self._may_deal = True  # until its turn is over
        self._seed = deal_seed()

    def run(self, number: int) -> None:
        self._unplayed = self._store.matches.unplayed(self._match)
        self._attendance.begin(self._store, self._unplayed)
        try:
            with ExitStack() as stack:
                # Last of all, when no thread of this attempt can stop them any more.
                stack.callback(lambda: self.bots.give_back(self._games, self._forfeiters))
                stack.enter_context(self._leased(number))
                threads = stack.enter_context(ThreadPoolExecutor(2))
                stack.callback(lambda: wait(self._playing.values()))
                stack.callback(self.bots.dismiss, self._playing)
                self._launch()
                with ThreadPoolExecutor(2) as starts:
                    list(starts.map(self._start, self.bots.running))
                if not self._attendance.absent and not self._our_fault:
                    self._play(number, threads)
        finally:
            self._context.persistently(
                partial(self._attendance.save, self._store, bool(self._our_fault))
            )
        if self._our_fault:
            raise self._our_fault

    def _leased(self, number: int) -> AbstractContextManager[None]:
        renew = partial(self._renew, number)
        if not self._is_played_here:
            return repeating(_RENEW_SECONDS, renew)
        context = self._context
        return context.renewals.kept(
            self._match.id, number, renew, lambda: context.stopping.is_set() or self._must_yield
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
        name = self.bots.stored[index].name
        why = f"the house bot {name} {what} (see `arena logs {name}`)"
        self._our_fault = self._our_fault or Unavailable(why)

    def _open(self) -> tuple[LivePart, Attempt]:
        """With the first referee that answers: one that has died is listed for a while yet."""
        terms = self._competition
        rules, clock = wire.decode_rules(terms.rules), wire.decode_clock(terms.clock)

        def open_at(live: LivePart) -> tuple[LivePart, Attempt]:
            referee, match = _endpoint(live), str(self._match.id)
            more = match, terms.walkover_seconds, self.bots.uploads
            return live, Attempt(referee, live.key, rules, clock, PATIENCE_SECONDS, *more)

        for live in self._referees[1:]:
            with suppress(RefereeLost):
                return open_at(live)
        return open_at(self._referees[0])

    def _play(self, number: int, threads: ThreadPoolExecutor) -> None:
        if self._is_played_here:
            self._play_here(number, threads)
        else:
            self._play_at_a_referee(number, threads)
        assert self._attempt
        if self._ejected is not None:
            return
        self._attendance.note_all_ended(self._games)
        for index in self._attempt.absent:
            self._note_absence(index, "did not take its seat")

    def _play_here(self, number: int, threads: ThreadPoolExecutor) -> None:
        match, competition = self._match, self._competition
        terms = Open(rules=competition.rules, clock=competition.clock, match=str(match.id))
        with closing(OwnReferee(terms, match.games, repeatable=bool(self._seed))) as referee:
            self._begin(referee)
            for index, seat in enumerate(referee.seats):
                self._playing[index] = self._seat_here(index, seat, threads)
            self._store_games(number, referee)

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

    def _play_at_a_referee(self, number: int, threads: ThreadPoolExecutor) -> None:
        live, attempt = self._open()
        with closing(attempt):
            self._begin(attempt)
            for index, ticket in enumerate(attempt.tickets):
                if index in self.bots.running:
                    seat = Invitation(_endpoint(live), ticket, repeatable=bool(self._seed))
                    play = partial(self.bots.running[index].play, seat)
                    self._playing[index] = threads.submit(self._seat_bot, index, attempt, play)
                else:
                    self._offer_seat(index, live.public_address, ticket)
            if self.bots.remote:
                self._store.wakeups.send(wakeups.SEATS)
            self._store_games(number, attempt)
        self._attendance.note_seats(live.public_address, attempt.unseen)

    def _begin(self, attempt: Attempt | OwnReferee) -> None:
        self._began = time.monotonic()
        self._attendance.note_progress()
        self._attempt = attempt

    def _store_games(self, number: int, attempt: Attempt | OwnReferee) -> None:
        matches, match = self._store.matches, self._match
        try:
            for records in attempt.play(map(self._fixture, self._unplayed)):
                if self._context.stopping.is_set():
                    # Whatever stops the worker may have killed its bots too.
                    raise Unavailable(STOPPING)
                if counted := self._games_that_count(attempt, records):
                    self._annotate(counted)
                    self._context.persistently(partial(matches.record, match, number, counted))
                    self._attendance.note_games(counted)
        except Unavailable as lost:
            raise self._our_fault or lost from None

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
        entries = self._store.competitions.entries(self._match.competition)
        for record in records:
            loser = forfeiter(record)
            if loser is not None:
                self._forfeiters.add(loser)
                entry = self._context.persistently(
                    partial(entries.get, self.bots.stored[loser].name)
                )
                if entry and self._is_cut_short(record, loser, entry.state):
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
        is_ruled_out = state == EntryState.BENCHED and self.in_tournament
        if self.bots.stored[loser].name in self.bots.remote and not is_ruled_out:
            return False
        return loser == self._ejected and record.ending == ENDING_LEFT

    def _annotate(self, records: list[GameRecord]) -> None:
        """Add what the referee does not know: the arena's version, and each game's luck."""
        for record in records:
            record.arena_version = arena_version()
        if self._competition.luck_model != MODEL_VERSION:
            return  # without the competition's own model, plain scores are just as fair
        rules = wire.decode_rules(self._competition.rules)
        for record in records:
            try:
                adjust(rules, record)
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
        self._store.live.offer_seat(
            match, index, OfferedSeat(player=match.players[index], seat=seat)
        )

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

    def _renew(self, number: int) -> None:
        if self._context.stopping.is_set():
            return self._break_off(Unavailable(STOPPING))
        if self._attempt and self._must_yield:
            self._may_deal = False
            self._attempt.drain()
        try:
            signal = self._store.matches.renew(self._match, number)
        except Replaced as replaced:
            return self._break_off(replaced)
        if signal is Signal.STOP:
            self._break_off(Replaced())
        elif self._attempt and signal is Signal.DRAIN:
            self._attempt.drain()
        elif self._attempt and signal:
            self._ejected = 0 if signal is Signal.EJECT_0 else 1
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
