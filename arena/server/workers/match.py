"""One attempt at a hosted match: claim it, seat its bots, store its games, and let it go."""

import logging
import random
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from functools import partial

from arena.analysis.adjustments import adjust
from arena.analysis.luck import MODEL_VERSION
from arena.competitions.thinking import milliseconds_by_seat
from arena.endpoint import Endpoint
from arena.enums import BotKind, EntryState, PartKind
from arena.errors import Unavailable
from arena.packaging.spec import prepared
from arena.seating.attempt import Attempt, RefereeLost
from arena.seating.pipe import BotFailed
from arena.seating.seat import Invitation
from arena.seating.supervisor import BotSupervisor
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.scheduling.penalties import Attendance, is_excused
from arena.server.service.applying import apply
from arena.server.service.bots import find_bot
from arena.server.service.competitions import find_competition
from arena.server.service.snapshots import bot_info, format_of, read_now, read_snapshot
from arena.server.store import Store
from arena.server.store.challenges import terms_of
from arena.server.store.connection import explained
from arena.server.store.matches import Replaced, Signal
from arena.server.store.periodic import repeating
from arena.server.workers.blame import machine_fault
from arena.server.workers.context import WorkerContext
from arena.server.workers.house_bots import HouseBot
from arena.server.workers.seeded_deals import deal_seed, seeded_secret
from arena.server.workers.stored_log import StoredLog
from arena.v1.lobby_pb2 import Seat
from arena.v1.storage_pb2 import LivePart, OfferedSeat
from arena.v1.things_pb2 import Competition, Match
from referee import wire
from referee.seats import player_in
from referee.v1.game_pb2 import GameRecord
from referee.v1.referee_pb2 import Fixture

TURN_SECONDS = 60  # of starting games, after which other matches get their turn
PATIENCE_SECONDS = 10
_RENEW_SECONDS = 0.5
_CPU_PATIENCE = 1.0
_LEAVING_SECONDS = 1.0  # for a house bot to hear that its match is over
_STOPPING = "The worker is stopping."

log = logging.getLogger(__name__)


def play_match(context: WorkerContext, match_id: int) -> None:
    store = context.store
    match = store.matches.get(match_id)
    referees = [live for live in store.live.parts() if live.part.kind == PartKind.REFEREE]
    if match is None or not referees or context.stopping.is_set():
        return
    attempt = _HostedAttempt(context, match, random.sample(referees, len(referees)))
    with context.cpus(attempt.cpus, _CPU_PATIENCE):
        number = store.matches.claim(match, attempt.remote)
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
            log.warning("Match %d broke off, and costs no one: %s", match.id, error)
        except Exception as error:
            failure = f"its worker failed with {type(error).__name__}"
            log.exception("Match %d failed.", match.id)
        context.persistently(partial(store.matches.release, match, number, failure))


def _terms(store: Store, match: Match) -> Competition:
    challenge = store.challenges.get(match.id) if match.competition == CHALLENGES else None
    return terms_of(challenge) if challenge else find_competition(store, match.competition)


def _endpoint(referee: LivePart) -> Endpoint:
    return Endpoint(referee.address, referee.tls, referee.certificate, referee.server_name)


def _forfeiter(record: GameRecord) -> int | None:
    """The match's player, 0 or 1, who forfeited the game, if either did."""
    if not wire.ENDINGS[record.ending].is_forfeit:
        return None
    return player_in(1 - record.winner, record.number)


class _HostedAttempt:
    def __init__(self, context: WorkerContext, match: Match, referees: list[LivePart]) -> None:
        store = self._store = context.store
        self._context, self._match, self._referees = context, match, referees
        self._competition = _terms(store, match)
        self._bots = [find_bot(store, player.name) for player in match.players]
        self.remote = {bot.name for bot in self._bots if bot.kind == BotKind.REMOTE}
        versions = [
            store.bots.versions(player.name).get(player.version) for player in match.players
        ]
        self.cpus = sum(version.cpus for version in versions if version)
        self._logs = [
            StoredLog(
                store,
                own.name,
                f"match {match.id} of {match.competition}, v. {other.name}",
                match.competition,
            )
            for own, other in (match.players[:], match.players[::-1])
        ]
        self._attempt: Attempt | None = None
        self._supervisors: dict[int, BotSupervisor] = {}
        self._house_bots: dict[int, HouseBot] = {}
        self._sittings: dict[int, Future[None]] = {}
        self._our_fault: Exception | None = None
        self._began = self._progressed_at = time.monotonic()
        self._seed = deal_seed()
        self._games = 0
        self._thinking = [0.0, 0.0]  # seconds, by player
        self._forfeits: tuple[list[str], list[str]] = [], []
        self._absent: dict[int, tuple[str, float]] = {}  # what it did, and for how many seconds

    def run(self, number: int) -> None:
        try:
            with ExitStack() as stack:
                # Last of all, when no thread of this attempt can stop them any more.
                stack.callback(self._give_back_house_bots)
                stack.enter_context(repeating(_RENEW_SECONDS, partial(self._renew, number)))
                threads = stack.enter_context(ThreadPoolExecutor(2))
                for index, bot in enumerate(self._bots):
                    if bot.kind != BotKind.REMOTE:
                        self._supervisors[index] = self._supervisor(index)
                        stack.callback(self._dismiss, index)
                list(threads.map(self._start, self._supervisors))
                if not self._absent and not self._our_fault:
                    self._play(number, threads)
        finally:
            self._context.persistently(self._account)
        if self._our_fault:
            raise self._our_fault

    def _supervisor(self, index: int) -> BotSupervisor:
        player = self._match.players[index]
        if self._bots[index].kind == BotKind.HOUSE:
            with prepared(player.name) as spec:
                self._house_bots[index] = self._context.house_bots.take(spec, self._logs[index])
            return self._house_bots[index].supervisor
        assert self._context.sandbox
        built = self._store.bots.build(player.name, player.version)
        return self._context.sandbox.launch(built, self._logs[index])

    def _dismiss(self, index: int) -> None:
        """Stop the bot, unless it is a house bot that has left its seat in good order."""
        sitting = self._sittings.get(index)
        may_stay = index in self._house_bots and not self._our_fault
        if not (may_stay and sitting and wait([sitting], _LEAVING_SECONDS).done):
            self._supervisors[index].close()

    def _give_back_house_bots(self) -> None:
        for bot in self._house_bots.values():
            self._context.house_bots.give_back(bot)

    def _start(self, index: int) -> None:
        try:
            self._supervisors[index].start()
        except BotFailed as error:
            self._not_started(index, error, "failed to start")

    def _not_started(self, index: int, error: BotFailed, what: str) -> None:
        own_log = self._logs[index]
        own_log.fault(str(error))
        if fault := machine_fault(error, self._context.sandbox, own_log.text()):
            self._break_off(Unavailable(fault))
        self._note_absence(index, what)

    def _note_absence(self, index: int, what: str) -> None:
        # A quick failure counts for more, to cover the wait for the next attempt.
        seconds = max(time.monotonic() - self._progressed_at, PATIENCE_SECONDS)
        what, _ = self._absent.setdefault(index, (what, seconds))
        if self._bots[index].kind == BotKind.HOUSE:
            self._blame_house_bot(index, what)

    def _blame_house_bot(self, index: int, what: str) -> None:
        """The attempt will end as a failure of the arena, which counts against neither bot."""
        name = self._bots[index].name
        why = f"the house bot {name} {what} (see `arena logs {name}`)"
        self._our_fault = self._our_fault or Unavailable(why)

    def _open(self) -> tuple[LivePart, Attempt]:
        """With the first referee that answers: one that has died is listed for a while yet."""
        terms = self._competition
        rules, clock = wire.decode_rules(terms.rules), wire.decode_clock(terms.clock)

        def open_at(live: LivePart) -> tuple[LivePart, Attempt]:
            referee, match = _endpoint(live), str(self._match.id)
            return live, Attempt(referee, live.key, rules, clock, PATIENCE_SECONDS, match)

        for live in self._referees[1:]:
            with suppress(RefereeLost):
                return open_at(live)
        return open_at(self._referees[0])

    def _play(self, number: int, threads: ThreadPoolExecutor) -> None:
        store, match = self._store, self._match
        fixtures = map(self._fixture, store.matches.unplayed(match))
        live, attempt = self._open()
        referee = _endpoint(live)
        self._began = self._progressed_at = time.monotonic()
        with closing(attempt):
            self._attempt = attempt
            for index, ticket in enumerate(attempt.tickets):
                if index in self._supervisors:
                    invitation = Invitation(referee, ticket, repeatable=bool(self._seed))
                    self._sittings[index] = threads.submit(self._keep, index, attempt, invitation)
                else:
                    self._offer_seat(index, live.public_address, ticket)
            try:
                for records in attempt.play(fixtures):
                    if self._context.stopping.is_set():
                        # Whatever stops the worker may have killed its bots too.
                        raise Unavailable(_STOPPING)
                    if counted := self._games_that_count(attempt, records):
                        self._add_luck(counted)
                        self._context.persistently(
                            partial(store.matches.record, match, number, counted)
                        )
                        self._count(counted)
            except Unavailable as lost:
                raise self._our_fault or lost from None
        for index in attempt.absent:
            self._note_absence(index, "did not take its seat")

    def _fixture(self, number: int) -> Fixture:
        if not self._seed:
            return Fixture(number=number)  # the referee draws the secret
        pairs_repeat = not format_of(self._competition).fixed_entrants
        secret = seeded_secret(self._seed, self._match, number, pairs_repeat)
        return Fixture(number=number, secret=secret)

    def _games_that_count(self, attempt: Attempt, records: list[GameRecord]) -> list[GameRecord]:
        """A game that a house bot forfeits is not stored, so a later attempt deals it afresh.

        Nor is one that a disqualification cuts short, since that ruling may be undone.
        """
        counted = []
        entries = self._store.competitions.entries(self._match.competition)
        for record in records:
            loser = _forfeiter(record)
            if loser is not None:
                entry = self._context.persistently(partial(entries.get, self._bots[loser].name))
                if entry and entry.state == EntryState.DISQUALIFIED:
                    continue
            if loser is None or self._bots[loser].kind != BotKind.HOUSE:
                counted.append(record)
                continue
            self._logs[loser].fault(f"A game will be played again, because it {record.reason}.")
            self._blame_house_bot(loser, record.reason)
            attempt.drain()  # the other open games still count, whoever is ahead in them
        return counted

    def _add_luck(self, records: list[GameRecord]) -> None:
        """Without the competition's own model, games keep their plain scores, which is as fair."""
        if self._competition.luck_model != MODEL_VERSION:
            return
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

    def _keep(self, index: int, attempt: Attempt, invitation: Invitation) -> None:
        try:
            self._supervisors[index].play(invitation)
        except BotFailed as error:
            self._not_started(index, error, "failed to start again")
            attempt.eject(index)  # after a fault of the machine, the attempt is closed already
        except Exception as error:
            self._break_off(error)

    def _renew(self, number: int) -> None:
        if self._context.stopping.is_set():
            return self._break_off(Unavailable(_STOPPING))
        if self._attempt and time.monotonic() - self._began > TURN_SECONDS:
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
            self._attempt.eject(0 if signal is Signal.EJECT_0 else 1)
        elif signal and self._supervisors:  # no game is open, so a slow start is not waited for
            self._break_off(Replaced())
        return None

    def _break_off(self, fault: Exception) -> None:
        """The attempt goes first, so that the referee cannot blame a bot for being stopped."""
        self._our_fault = self._our_fault or fault
        if self._attempt:
            self._attempt.close()
        for supervisor in list(self._supervisors.values()):
            supervisor.close()

    def _count(self, records: list[GameRecord]) -> None:
        self._games += len(records)
        self._progressed_at = time.monotonic()
        for record in records:
            if self._competition.most_games:
                for seat, milliseconds in enumerate(milliseconds_by_seat(record)):
                    self._thinking[player_in(seat, record.number)] += milliseconds / 1000
            if (loser := _forfeiter(record)) is not None:
                self._forfeits[loser].append(record.reason)
                game = f"{self._match.id}-{record.number}"
                self._logs[loser].fault(f"It forfeited game {game}: it {record.reason}.")

    def _account(self) -> None:
        store, competition = self._store, self._competition
        now = read_now(store)
        for index, bot in enumerate(self._bots):
            self._logs[index].save()
            if competition.most_games and self._games:
                speed = self._thinking[index] / self._games
                store.live.note_speed(competition.name, self._match.players[index], speed)
            forfeits = self._forfeits[index]
            attendance = Attendance(bot_info(bot), self._games, forfeits, match=self._match.id)
            if index in self._absent and not self._our_fault:
                absence, waited = self._absent[index]
                attendance = attendance._replace(absence=absence, seconds=waited)
                if is_excused(attendance, read_snapshot(store, [], now)):
                    continue
            for action in format_of(competition).penalise(competition.name, attendance, now):
                apply(store, action)
