"""The real `arena play --human`, and a person who plays it over HTTP."""

import re
import subprocess
from contextlib import contextmanager

import psutil

from tests import patient_http
from tools.harness.command import ARENA, environment
from tools.harness.waiting import eventually


class Seat:
    """It keeps every response that it gets."""

    def __init__(self, process, address):
        self.process, self.address, self.responses = process, address, []
        hooks = {"response": [self.responses.append]}
        self.http = patient_http.Client(base_url=address, event_hooks=hooks)

    def state(self, condition=lambda state: set(state["actions"]) - {"resign"}):
        """By default, the next one in which the person has something to do."""

        def met():
            response = self.http.get("state")
            return response.status_code == 200 and condition(response.json()) and response.json()

        return eventually(met, every=0.02)

    def act(self, state, action):
        sent = {"game": state["game"], "version": state["version"], "action": action}
        return self.http.post("action", json=sent)

    def play_out(self):
        """Play to the end of the game, and return its last state."""
        while "again" not in (state := self.state())["actions"]:
            assert self.act(state, sound_action(state)).status_code == 200
        return state

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def wait(self):
        """The exit code, and the rest of what the command printed."""
        printed, remarks = self.process.communicate(timeout=60)
        return self.process.returncode, printed + remarks


def sound_action(state):
    """Draw from the stock, keep the least deadwood, and knock as soon as possible."""
    actions, after = state["actions"], state["deadwood_after"]
    if not after:
        return next(action for action in ("stock", "pass", "next") if action in actions)
    card = min(after, key=after.get)
    return f"knock {card}" if f"knock {card}" in actions else card


@contextmanager
def seated(folder, *arguments):
    process = subprocess.Popen(
        [*ARENA, "play", "--human", "--no-open", *map(str, arguments)],
        cwd=folder,
        env=environment(folder),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())
            assert address, process.stderr.read()
            seat = Seat(process, address[0])
            with seat.http:
                yield seat
        finally:
            process.terminate()


def write_bot(folder, discard="return view.drawn"):
    """mine.py, which prints its cards and never takes one. `discard` is that hook's last line."""
    (folder / "mine.py").write_text(
        "import os, time\n"
        "from arena.sdk import Bot\n"
        "class Mine(Bot):\n"
        "    depth, width = 1, 2\n"
        "    def take_upcard(self, view):\n"
        "        return False\n"
        "    def discard(self, view):\n"
        "        print('Psst, I hold', view.hand)\n"
        f"        {discard}\n"
    )
    return "mine.py"
