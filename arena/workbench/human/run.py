"""A person's games against one bot, from the first deal until they finish or press Ctrl-C."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from arena.errors import ArenaError
from arena.local.bot_log import TerminalLog
from arena.local.judge import analysed
from arena.local.launch import launch_stepped
from arena.local.schedule import LocalMatch, Terms, distinct
from arena.packaging.provenance import Provenance, player_from_spec, run_provenance
from arena.packaging.spec import BotSpec, prepared
from arena.presenters.text import as_argument, counted
from arena.replays.files import write_replays
from arena.replays.format import Player, Replay
from arena.replays.text import headline
from arena.seating.stepped_bot import SteppedBot
from arena.terminal import Part, remark
from arena.viewer.pages import offline_page, play_page
from arena.workbench.arguments import seed_from
from arena.workbench.human import prompts
from arena.workbench.human.exchange import Exchange
from arena.workbench.human.game import HumanGame
from arena.workbench.human.page_state import PLAY_AGAIN, PageState
from arena.workbench.human.saving import new_replay_file
from arena.workbench.human.server import serving, table_routes
from arena.workbench.results.report import Interrupted, Report
from referee.clock import Clock
from referee.gin.rules import Rules

_PERSON = Player(name="human", version=1)


class HumanDocument(Provenance):
    games: int
    wins: int
    losses: int
    draws: int
    out: str | None


class HumanResult(Report):
    _document: HumanDocument

    def parts(self) -> Iterator[Part]:
        games, out = self._document["games"], self._document["out"]
        if not out:
            yield "You made no move, so there is no game to save."
            return
        played = counted(games, "game")
        yield f"You won {self._document['wins']} of {played}, with seed {self._document['seed']}."
        yield f"To watch the replay with its analysis, run: arena replay view {as_argument(out)}"


def play_human(
    bot: str,
    rules: Rules,
    clock: Clock,
    seed: str | None,
    out: Path | None,
    logs: Path | None,
    on_ready: Callable[[str], None],
) -> HumanResult:
    """`on_ready` is given the table's address. Ctrl-C during a game raises Interrupted."""
    terms = Terms(1, seed_from(seed), rules, clock)

    with ExitStack() as stack:
        spec = stack.enter_context(prepared(bot))
        name = distinct([_PERSON["name"], spec.name])[1]
        path = stack.enter_context(new_replay_file(out, f"human-vs-{name}"))
        session = _Session(bot, name, terms, path, TerminalLog(name, logs))

        def analysis_page(game: int) -> str | None:
            if not 1 <= game <= len(session.replays):
                return None
            replay = session.replays[game - 1]
            return offline_page([replay], analyses=[analysed(replay)])

        routes = table_routes(play_page(name, rules), session.exchange, analysis_page)
        try:
            with session.started(spec) as first:
                on_ready(stack.enter_context(serving(routes)))
                state = session.play(first)
            session.play_on(state)
        except KeyboardInterrupt:
            if session.stop():
                raise Interrupted(session.result()) from None
        return session.result()


class _Session:
    """Each game starts the bot afresh from its files, so its author can edit it between games."""

    def __init__(self, bot: str, name: str, terms: Terms, path: Path, log: TerminalLog) -> None:
        self.exchange = Exchange()
        self.replays: list[Replay] = []
        self._bot, self._name, self._terms, self._path, self._log = bot, name, terms, path, log
        self._players = [_PERSON]
        self._game: HumanGame | None = None
        self._saved = 0

    @contextmanager
    def started(self, spec: BotSpec) -> Iterator[SteppedBot]:
        player = player_from_spec(self._name, spec)
        with closing(launch_stepped(spec, self._log)) as bot:
            bot.start()
            player["parameters"] |= bot.stated_parameters
            self._players = [_PERSON, player]
            yield bot

    def play(self, bot: SteppedBot) -> PageState:
        """Play one game and save it."""
        match = LocalMatch.between(_PERSON, self._players[1], 0, self._terms)
        game = self._game = HumanGame(match.facts, match.fixture(len(self.replays)))
        game.play(bot, self.exchange)
        self._keep(game)
        try:
            self._save()
        except ArenaError as error:
            remark(str(error))
            return game.last_state(f"The game is not saved yet. {error}")
        return game.last_state(f"The game is saved in {self._path}.")

    def play_on(self, state: PageState) -> None:
        """Offer further games, beginning with this state at the end of one."""
        while self.exchange.ask(state) == PLAY_AGAIN:
            self.exchange.show({**state, "prompts": [prompts.STARTING], "actions": []})
            try:
                with prepared(self._bot) as spec, self.started(spec) as bot:
                    state = self.play(bot)
            except ArenaError as error:
                remark(str(error))
                state = {**state, "prompts": [prompts.NOT_STARTED]}
        self.exchange.show(
            {**state, "prompts": [prompts.FINISHED], "actions": [], "finished": True}
        )

    def stop(self) -> bool:
        """Keep what was played of the game in play, and say whether there was one."""
        if (game := self._game) and game.abandon():
            self._keep(game)
        return game is not None or not self.replays

    def result(self) -> HumanResult:
        self._save()
        decided = [(r["players"], r["winner"]) for r in self.replays if r["winner"] is not None]
        wins = sum(players[winner] == _PERSON for players, winner in decided)
        document: HumanDocument = {
            "games": len(self.replays),
            "wins": wins,
            "losses": len(decided) - wins,
            "draws": len(self.replays) - len(decided),
            "out": str(self._path) if self.replays else None,
            **run_provenance(self._terms.seed, self._players),
        }
        return HumanResult(document)

    def _keep(self, game: HumanGame) -> None:
        self.replays.append(replay := game.replay())
        self._game = None
        remark(f"Game {len(self.replays)}: {headline(replay)}")

    def _save(self) -> None:
        if self._saved < len(self.replays):
            write_replays(self._path, self.replays)
            self._saved = len(self.replays)
