"""Follow a guide in docs/ from its own text, as a reader would.

A fence with a name after its language, such as ```python mine.py, is a file to save. Each line of
an `sh` fence is a command. Other fences, such as the `text` that shows output, are only read.

    guide = Guide("tutorial.md", tmp_path, not_run=["pip install"])
    guide.placeholders["INVITE"] = invite
    assert "No problems" in guide.run_to("arena check").stdout
    guide.finish()
"""

import os
import re
import shlex
import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from tools.harness import command

DOCS = Path(__file__).parents[3] / "docs"
# These start bots, so they get a process of their own. Other `arena` commands run in the test's.
OWN_PROCESS = re.compile(r"arena (check|play|compare|tune|connect|demo|replay (analyse|rerun))\b")
SHELL_SYNTAX = re.compile(r"[|&;<>$*]")


@dataclass(frozen=True)
class Block:
    language: str
    file_name: str  # empty unless the reader is to save it
    text: str

    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []
        return [line.strip() for line in lines if line.strip() and not line.strip().startswith("#")]


def blocks(page):
    """The fenced blocks of a page in docs/, in order."""
    for token in MarkdownIt().parse((DOCS / page).read_text(encoding="utf-8")):
        if token.type == "fence":
            language, _, file_name = token.info.strip().partition(" ")
            yield Block(language, file_name.strip(), token.content)


class Guide:
    """A reader who works down a page. Commands are named by how they begin on the page.

    The test may change these between steps:

    - `folder` is where files are saved and commands run. It also holds the login, so give each
      person in the guide a folder of their own. A `cd` on the page does not outlast its line.
    - `placeholders` maps text on the page, such as "INVITE", to what the reader would type.
    - `settings` are ARENA_ settings, such as `url` and `token`.

    A command that begins with one of `not_run` is left out. Any other has to succeed, unless
    `run_to` is given its exit code.
    """

    def __init__(self, page, folder, not_run=(), placeholders=(), **settings):
        self.folder, self.placeholders, self.settings = folder, dict(placeholders), settings
        self.not_run = tuple(not_run)
        self.finished = []  # each command that was run, as the page has it, with its result
        self._steps = deque()
        for block in blocks(page):
            self._steps.extend([block] if block.file_name else block.commands())
        for start in self.not_run:
            assert self._find(start), f"{page} has no command that begins with {start!r}."

    def run_until(self, start):
        """Do every step before the next command that begins so. Return that command, filled in."""
        line = self._find(start)
        assert line, f"No command that is left begins with {start!r}."
        while self._steps[0] != line:
            self._step()
        return self.fill(line)

    def run_to(self, start, code=0):
        """Do every step up to and including the next command that begins so. Return its result."""
        self.run_until(start)
        return self._step(code)

    def take(self, start):
        """Like `run_until`, for a command that the test then runs itself. Return its words."""
        words = shlex.split(self.run_until(start), comments=True)
        self._steps.popleft()
        return words

    def finish(self):
        """Do all the steps that are left."""
        while self._steps:
            self._step()

    def output(self, start):
        """All that the latest command that began so printed."""
        done = [done for line, done in self.finished if line.startswith(start)][-1]
        return done.stdout + done.stderr

    def fill(self, text):
        for placeholder, value in self.placeholders.items():
            whole = rf"(?<!\w){re.escape(placeholder)}(?!\w)"
            text = str(value).join(re.split(whole, text))
        return text

    def _find(self, start):
        lines = (step for step in self._steps if isinstance(step, str))
        return next((line for line in lines if line.startswith(start)), None)

    def _step(self, code=0):
        step = self._steps.popleft()
        self.folder.mkdir(parents=True, exist_ok=True)
        if isinstance(step, Block):
            path = self.folder / step.file_name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.fill(step.text), encoding="utf-8")
            return None
        if step.startswith(self.not_run):
            return None
        done = self._run(self.fill(step))
        assert done.returncode == code, f"{step}\n{done.stdout}{done.stderr}"
        self.finished.append((step, done))
        return done

    def _run(self, line):
        program, *arguments = shlex.split(line, comments=True)
        if program == "arena" and not SHELL_SYNTAX.search(" ".join(arguments)):
            run = command.run if OWN_PROCESS.match(line) else command.run_here
            return run(self.folder, *arguments, **self.settings)
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        return subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=command.environment(self.folder, **self.settings) | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=280,
        )
