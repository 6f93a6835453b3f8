"""The bridge between the plain protocol on a bot's stdio and its referee."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

from arena.sdk.jsonlines import Json
from arena.sdk.packed import Traits, read_traits
from arena.seating.answers import public_reason
from arena.seating.cores import Cores, Turn
from arena.seating.joint_seat import JointSeat
from arena.seating.overload import Overload
from arena.seating.pipe import BotFailed, BotLog, Pipe
from arena.seating.process import PLAIN_HINTS, SDK_HINTS, BotProcess, complaint, is_refusal
from arena.seating.seat import Invitation, forfeit_open_games
from arena.seating.sitting import Sitting
from arena.seating.supervisor import BotSupervisor, Breakdown
from referee.gin.events import Ending
from referee.v1 import referee_pb2 as pb

# A start that takes longer goes on with what the other bots leave, which may be next to nothing.
_CORE_FOR_STARTING_SECONDS = 10.0


@dataclass
class _Listener:
    """What has been heard from one process, and the seat that it has now."""

    process: BotProcess
    traits: Traits | None
    sitting: Sitting | None = None
    gone: bool = False
    refusal: Json | None = None


class BridgedBot(BotSupervisor):
    """A bot in any language. With `uses_sdk`, `arena.sdk.stdio` speaks for it, in packed lines.

    An upload has a `turn` at its worker's cores. It is then `self_timed`, and the referee must be
    told so, because only the bridge knows for how long the bot could run.
    """

    def __init__(
        self,
        open_pipe: Callable[[], Pipe],
        parameters: Mapping[str, str],
        log: BotLog,
        uses_sdk: bool = False,
        turn: Turn | None = None,
        overload: Overload | None = None,
    ) -> None:
        super().__init__(open_pipe, parameters, log, SDK_HINTS if uses_sdk else PLAIN_HINTS)
        self.self_timed = turn is not None
        self._uses_sdk, self._turn = uses_sdk, turn or Turn(Cores(inf), 1)
        self._overload = overload or Overload()
        self._listener: _Listener | None = None

    def start(self) -> None:
        if self._is_gone:
            self.stop()  # if it died between matches, that costs no game
            with self._core_for_starting():
                super().start()

    @property
    def has_ended(self) -> bool:
        return self._is_gone or (self.pid is not None and super().has_ended)

    @property
    def _is_gone(self) -> bool:
        process, last = self.process, self._listener
        return process is None or bool(last and last.process is process and last.gone)

    @property
    def thinking_seconds(self) -> float:
        sitting = self._listener and self._listener.sitting
        return sitting.requests.thinking_seconds if sitting else 0.0

    @contextmanager
    def _core_for_starting(self) -> Iterator[None]:
        turn = Turn(self._turn.cores, self._turn.cpus)

        def overstay() -> None:
            turn.end()
            if process := self.process:
                process.give_way(True)

        timer = threading.Timer(_CORE_FOR_STARTING_SECONDS, overstay)
        timer.daemon = True
        try:
            turn.wait(gives_up=lambda: self.is_closed)
            timer.start()
            yield
        finally:
            timer.cancel()
            turn.end()

    def _greet(self, process: BotProcess) -> None:
        more = {"packed": "yes"} if self._uses_sdk else {}
        process.thinking.slowness = self._turn.cores.slowness
        process.greet(self._parameters, self._hints, **more)
        process.on_overload = self._overload.note

    def _sit(self, process: BotProcess, invitation: Invitation | JointSeat) -> Breakdown | None:
        listener = self._listener
        if listener is None or listener.process is not process:
            listener = self._listener = _Listener(process, Traits() if self._uses_sdk else None)
            threading.Thread(target=self._listen, args=(listener,), daemon=True).start()
        was_kept = self.self_timed and listener.sitting is not None
        sitting = Sitting(process, invitation, self._turn, self.log, listener.traits)
        listener.sitting = sitting
        if listener.gone:
            sitting.lose_bot(at_once=bool(listener.refusal))
        match_is_over, requests = sitting.play(), sitting.requests
        if refusal := listener.refusal:
            reason = public_reason(f"gave up: {refusal['error']}").rstrip(".")
            forfeit_open_games(invitation, Ending.CRASH, reason)
            self.stop()
            raise BotFailed(complaint(refusal))
        if sitting.hung and not (listener.gone or self.is_closed):
            process.hear_where_it_hangs()
        if match_is_over or not (sitting.hung or (listener.gone and sitting.was_asked)):
            if sitting.is_unfinished or sitting.hung:
                self.stop()  # or its late answers would be taken for the next match's
            return None
        if was_kept and not requests.have_had_answers:  # a fresh process might not have failed
            return Breakdown(Ending.CRASH, "stopped between two matches", 0, is_free=True)
        if sitting.hung:
            return Breakdown(Ending.TIMEOUT, requests.clock.timeout_reason, requests.oldest or 0)
        return Breakdown(Ending.CRASH, process.cause(), requests.oldest or 0)

    def _listen(self, listener: _Listener) -> None:
        process = listener.process
        for messages in process.messages:
            for message in messages:
                if is_refusal(message):
                    listener.refusal = message
                elif message.get("error"):
                    self.log.fault(complaint(message))
                elif self._uses_sdk and (traits := read_traits(message)):
                    listener.traits = traits
                    if listener.sitting:
                        listener.sitting.traits = traits
                if process.hear_tables(message) and listener.sitting:
                    listener.sitting.send(pb.BotFrame(tables=process.tables))
            if listener.refusal:
                break
            if listener.sitting:
                listener.sitting.hear(messages)
        listener.gone = True
        if listener.sitting:
            listener.sitting.lose_bot(at_once=bool(listener.refusal))
