"""The two bots of a hosted match: who they are, their logs, and their processes."""

from collections.abc import Callable, Collection, Hashable, Mapping
from concurrent.futures import Future, wait
from functools import partial

from arena.enums import BotKind
from arena.packaging.spec import prepared
from arena.seating.shared_bot import SharedBot
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.scheduling.rooms import WHOLE, share_of
from arena.server.workers.context import MatchContext
from arena.server.workers.gathered_log import GatheredLog
from arena.server.workers.house_bots import HouseBot
from arena.server.workers.kept_bots import Hold
from arena.v1.desk_pb2 import Assignment
from arena.v1.things_pb2 import Player

_LEAVING_SECONDS = 1.0  # for a bot to hear that its match is over


class MatchBots:
    """Each bot is known by its index among the match's players. A remote bot is never `running`."""

    def __init__(self, context: MatchContext, assigned: Assignment) -> None:
        match, terms = assigned.match, assigned.terms
        self._context, self._assigned, self._match = context, assigned, match
        kinds = list(enumerate(bot.kind for bot in assigned.bots))
        self.remote = [index for index, kind in kinds if kind == BotKind.REMOTE]
        self.uploads = [index for index, kind in kinds if kind == BotKind.UPLOAD]
        self.logs = [GatheredLog() for _ in kinds]
        self.running: dict[int, SharedBot] = {}
        self._holds: dict[int, Hold] = {}
        # A name can be used again, and nothing of one competition may reach another.
        created = 0 if match.competition == CHALLENGES else terms.created_at.ToNanoseconds()
        self._place = match.competition, created, str(terms.rules), str(terms.clock)

    def is_house_bot(self, index: int) -> bool:
        return self._assigned.bots[index].kind == BotKind.HOUSE

    def launch(self, gives_up: Callable[[], bool]) -> None:
        """Find each house bot and upload a place in `running`. The caller then starts them."""
        for index, player in enumerate(self._match.players):
            if index not in self.remote:
                self._holds[index] = self._take(index, player)
        self._context.kept_bots.wake(list(self._holds.values()), gives_up)
        self.running = {index: hold.kept.bot.shared for index, hold in self._holds.items()}

    def dismiss(self, playing: Mapping[int, Future[None]]) -> None:
        """Give up on each bot whose `playing` does not end by itself."""
        for index, sitting in playing.items():
            if not wait([sitting], _LEAVING_SECONDS).done:
                self._context.kept_bots.abandon(self._holds[index])

    def stop_all(self) -> None:
        for index in self.running:
            self._context.kept_bots.abandon(self._holds[index])

    def give_back(self, games: int, at_fault: Collection[int]) -> dict[int, int]:
        """Returns how many games at once each upload that played can now be trusted with.

        A bot that has forfeited a game may be in a bad state, so it starts afresh.
        """
        context, attempt = self._context, self._assigned.attempt
        # Removing a container can outlast the lease, without which the report would not count.
        with context.renewals.kept(attempt.match, attempt.number):
            at_once = {
                index: context.kept_bots.give_back(hold, games, index in at_fault)
                for index, hold in self._holds.items()
            }
        return {index: at_once[index] for index in self.uploads if games}

    def _take(self, index: int, player: Player) -> Hold:
        context, match, log = self._context, self._match, self.logs[index]
        if self.is_house_bot(index):
            with prepared(player.name) as spec:
                return context.kept_bots.take(spec.source, partial(HouseBot, spec, log), WHOLE, log)
        assert context.sandbox
        bot = self._assigned.bots[index]
        share = share_of(match.games, bot.games_at_once) if len(self.uploads) == 2 else WHOLE
        built = context.files.open(bot.built)
        # An upload that challenges itself needs a process for each seat.
        twin = index if player == match.players[1 - index] else 0
        runtimes = context.follow(self._assigned.runtimes)
        key: Hashable = self._place, player.name, bot.created_at, player.version, twin, runtimes
        return context.kept_bots.take(
            key, partial(context.sandbox.keepable, built, log), share, log
        )
