"""The two bots of a hosted match: who they are, their logs, and their processes."""

from concurrent.futures import Future, wait

from arena.enums import BotKind
from arena.packaging.spec import prepared
from arena.seating.supervisor import BotSupervisor
from arena.server.service.bots import find_bot
from arena.server.workers.context import WorkerContext
from arena.server.workers.house_bots import HouseBot
from arena.server.workers.stored_log import StoredLog
from arena.v1.things_pb2 import Match

_LEAVING_SECONDS = 1.0  # for a house bot to hear that its match is over


class MatchBots:
    """Each bot is known by its index among the match's players. A remote bot has no supervisor."""

    def __init__(self, context: WorkerContext, match: Match) -> None:
        store = context.store
        self._context, self._match = context, match
        self.stored = [find_bot(store, player.name) for player in match.players]
        self.remote = {bot.name for bot in self.stored if bot.kind == BotKind.REMOTE}
        versions = [
            store.bots.versions(player.name).get(player.version) for player in match.players
        ]
        self.cpus = sum(version.cpus for version in versions if version)
        self.logs = [
            StoredLog(
                store,
                own.name,
                f"match {match.id} of {match.competition}, v. {other.name}",
                match.competition,
            )
            for own, other in (match.players[:], match.players[::-1])
        ]
        self.supervisors: dict[int, BotSupervisor] = {}
        self._house_bots: dict[int, HouseBot] = {}

    def is_house_bot(self, index: int) -> bool:
        return self.stored[index].kind == BotKind.HOUSE

    def launch(self, index: int) -> None:
        """Give a house bot or an upload its supervisor, which the caller then starts."""
        context, player = self._context, self._match.players[index]
        if self.is_house_bot(index):
            with prepared(player.name) as spec:
                self._house_bots[index] = context.house_bots.take(spec, self.logs[index])
            self.supervisors[index] = self._house_bots[index].supervisor
        else:
            assert context.sandbox
            built = context.store.bots.build(player.name, player.version)
            self.supervisors[index] = context.sandbox.launch(built, self.logs[index])

    def dismiss(self, index: int, playing: Future[None] | None) -> None:
        """Stop the bot, unless it is a house bot whose `playing` ends by itself."""
        if not (self.is_house_bot(index) and playing and wait([playing], _LEAVING_SECONDS).done):
            self.supervisors[index].close()

    def stop_all(self) -> None:
        for supervisor in list(self.supervisors.values()):
            supervisor.close()

    def give_back_house_bots(self) -> None:
        for bot in self._house_bots.values():
            self._context.house_bots.give_back(bot)
