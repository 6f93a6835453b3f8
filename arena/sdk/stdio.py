"""Runs a Python bot on the plain protocol, as in a sandbox: python -m arena.sdk.stdio FILE."""

import json
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from io import BufferedReader
from math import inf
from pathlib import Path
from typing import cast

from arena.sdk.hosting import BotCrashed, SeatedBot, claim_stdio
from arena.sdk.jsonlines import Json, mask_named, names_in, read_event
from arena.sdk.loading import BotMaker, BrokenBot, is_arena_code, load
from arena.sdk.pacing import Pacer
from referee.gin.cards import ALL_CARDS, Card
from referee.gin.events import Ending, GameEnded
from referee.gin.hand import Phase
from referee.gin.moves import KNOCK, MOVE_NAMES
from referee.gin.rules import Rules

_PHASES = {phase.value: phase for phase in Phase}
_BITS = {name: 1 << move for move, name in enumerate(MOVE_NAMES)}
LONGEST_TRACEBACK = 8_000
WATCH_SECONDS = 0.2


class _Games:
    def __init__(self, maker: BotMaker) -> None:
        self._maker = maker
        self._open: dict[int, SeatedBot] = {}
        self._pacer = Pacer()  # the arena caps what it asks for
        self._move_time = 0.0
        self._overdue_at = inf

    def reply(self, messages: list[Json]) -> list[str]:
        began = time.perf_counter()
        replies, charged = [], 0.0
        for message in messages:
            try:
                if message["type"] == "request":
                    self._overdue_at = began + self._move_time + message["time_left"]
                    charged = message["time_charged"]
                    replies.append(self._answer(message))
                elif message["type"] == "start":
                    self._start(message)
                elif message["type"] == "end":
                    self._end(message)
            except BotCrashed as crash:
                error = {"error": crash.reason, "traceback": crash.traceback[-LONGEST_TRACEBACK:]}
                replies.append(json.dumps({"table": message["table"], **error}))
        self._overdue_at = inf
        took = time.perf_counter() - began
        if replies and self._pacer.paced(len(replies), took, self._move_time, charged):
            replies.append(json.dumps({"tables": self._pacer.tables}))
        return replies

    def watch(self) -> None:
        """Log where the bot is stuck, just before the arena stops it."""
        reported = inf
        while True:
            time.sleep(WATCH_SECONDS)
            due = self._overdue_at
            if due != reported and time.perf_counter() > due - 2 * WATCH_SECONDS:
                reported = due
                if where := where_stuck():
                    print(f"The bot is running out of time here:\n{where}", file=sys.stderr)

    def _start(self, start: Json) -> None:
        self._move_time = start["clock"]["move_time"]
        rules = Rules(**start["rules"])
        self._open[start["table"]] = SeatedBot(self._maker, rules, start["seat"], start["seed"])

    def _end(self, end: Json) -> None:
        game = self._open.pop(end["table"])
        if end["ending"]:
            result = GameEnded(Ending(end["ending"]), end["won"], tuple(end["scores"]))
            game.finish([*map(read_event, end["events"]), result])

    def _answer(self, request: Json) -> str:
        legal = sum(map(_BITS.__getitem__, request["legal"]))  # a bit for each move
        move, melds = self._open[request["table"]].answer(
            list(map(read_event, request["events"])),
            _PHASES[request["phase"]],
            mask_named(request["hand"]),
            Card(request["upcard"]).id,
            request["stock_size"],
            legal & ALL_CARDS,
            legal >> KNOCK & ALL_CARDS,
            request["time_left"],
        )
        named = "" if melds is None else f',"melds":{json.dumps(list(map(names_in, melds)))}'
        return f'{{"table":{request["table"]},"move":"{MOVE_NAMES[move]}"{named}}}'


def where_stuck() -> str:
    """The bot's own frames on the main thread's stack."""
    stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident or 0])
    own = [frame for frame in stack if not is_arena_code(frame.filename)]
    return "".join(traceback.format_list(own))[-LONGEST_TRACEBACK:].rstrip()


def _batches(stdin: BufferedReader) -> Iterator[list[Json]]:
    """All the lines that have arrived, parsed in one call."""
    partial = b""
    while chunk := stdin.read1(1 << 18):
        *lines, partial = (partial + chunk).split(b"\n")
        yield json.loads(b"[%b]" % b",".join(lines))


def main() -> None:
    stdin, stdout = claim_stdio()

    def say(lines: list[str]) -> None:
        stdout.write("".join([f"{line}\n" for line in lines]).encode())
        stdout.flush()

    hello = json.loads(stdin.readline())
    try:
        games = _Games(load(Path(sys.argv[1]), hello["parameters"]))
    except BrokenBot as error:
        return say([json.dumps({"error": str(error)[-LONGEST_TRACEBACK:]})])
    threading.Thread(target=games.watch, daemon=True).start()
    say([json.dumps({"tables": 1})])
    for messages in _batches(cast("BufferedReader", stdin)):
        say(games.reply(messages))
    return None


if __name__ == "__main__":
    main()
