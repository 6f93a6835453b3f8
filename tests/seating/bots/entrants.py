"""Plays the scripted bots for real: their own processes, a referee and gRPC."""

import re
import sys
from functools import partial
from pathlib import Path

import psutil

from arena.local.launch import launch
from arena.local.run import play_games
from arena.local.schedule import Terms
from arena.packaging.spec import BotSpec
from arena.seating.bridge import BridgedBot
from arena.seating.pipe import ProcessPipe
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.wire import ENDINGS
from tests.seating.bots.tags import untagged

BOTS = Path(__file__).parent
SHORT_GAMES = Rules(target=1)


class Entrant:
    """Makes the supervisors of one bot, and is their log."""

    def __init__(self, spec):
        self.spec = spec
        self.output = ""
        self.faults = []

    def __call__(self):
        return launch(self.spec, self)

    def printed(self, text):
        self.output = untagged(self.output + text)

    def fault(self, text):
        self.faults.append(text)

    @property
    def log(self):
        return "\n".join([self.output, *self.faults])

    @property
    def pids(self):
        return [int(pid) for pid in re.findall(r"^pid (\d+)", self.output, re.MULTILINE)]

    def survivors(self):
        found = []
        for pid in self.pids:
            try:
                if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    found.append(pid)
            except psutil.NoSuchProcess:
                pass
        return found


def direct(file="misbehaving.py", **parameters):
    return Entrant(BotSpec("bot", BOTS, BOTS, main=BOTS / file, parameters=parameters))


def stdio(file="misbehaving.py", **parameters):
    run = (sys.executable, "-P", "-m", "arena.sdk.stdio", file)
    return Entrant(BotSpec("bot", BOTS, BOTS, run=run, parameters=parameters))


def packed(file="misbehaving.py", **parameters):
    """As an upload is run, though in no container."""
    return _Packed(stdio(file, **parameters).spec)


class _Packed(Entrant):
    def __call__(self):
        opener = partial(ProcessPipe, self.spec.run, BOTS, self)
        return BridgedBot(opener, self.spec.parameters, self, uses_sdk=True)


def plain(**parameters):
    run = (sys.executable, "-S", "plain.py")
    return Entrant(BotSpec("bot", BOTS, BOTS, run=run, parameters=parameters))


def play(*bots, games=2, rules=SHORT_GAMES, bank=30.0):
    """The records of a round robin in one lane. The first bot has seat 0 in even games."""
    entrants = {f"bot{index}": bot for index, bot in enumerate(bots)}
    terms = Terms(games, "seed", rules, Clock(0.25, bank))
    return [record for _, record in play_games(entrants, terms, most_lanes=1)]


def endings(records):
    return [ENDINGS[record.ending] for record in records]
