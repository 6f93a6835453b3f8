"""A running bot as the arena holds it: its stdin, its stdout, and its log."""

import codecs
import io
import os
import select
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from arena.errors import ArenaError
from arena.seating.executables import HEADER_BYTES, system_of, this_system, wrong_system
from arena.seating.process_tree import ProcessTree
from arena.seating.stack_dumps import dumping_stack

CHUNK = 1 << 16
GRACE_SECONDS = 0.25  # for a bot to read its last lines before it is killed
OUT_OF_MEMORY = "ran out of memory"  # as the cause of a death
_CAUGHT_UP = b"\xff"  # which no UTF-8 text holds


class BotFailed(ArenaError):
    """A bot could not be built or started, or will not play. The message is for its owner."""

    def naming(self, bot: str) -> str:
        """The message, for a run that has several bots."""
        return str(self) if bot in str(self) else f"{bot}: {self}"


class BotLog(Protocol):
    def printed(self, text: str) -> None:
        """Whatever the bot wrote, line ends included."""

    def fault(self, text: str) -> None:
        """A traceback, or the arena's word on what went wrong."""


class Usage(NamedTuple):
    """The seconds for which a bot has run so far, and has been kept waiting for a CPU.

    A bot that may use two cores has run for a second when it has used two seconds of CPU time.
    """

    ran: float = 0.0
    waited: float = 0.0


class Death(NamedTuple):
    cause: str  # as in "exited with code 3"
    is_clean: bool = False

    @classmethod
    def by_exit(cls, code: int) -> Self:
        return cls(f"exited with code {code}", code == 0)


class Pipe(Protocol):
    """A process or a container. One thread may read while another writes and a third kills."""

    def write(self, data: bytes) -> None:
        """Does nothing once the bot is gone."""

    def read(self) -> bytes:
        """Wait for some of its stdout; empty once the bot is gone."""

    def death(self) -> Death:
        """After an empty read, and before `kill`."""

    def kill(self) -> None:
        """End it and free all that it held. It may be called more than once."""

    def dump_stack(self) -> None:
        """Have it print where it is, if its language can. That may end it."""

    def usage(self) -> Usage | None:
        """As measured where the bot cannot interfere, if that can be done."""

    def give_way(self, gives_way: bool) -> None:
        """While it does, it gets little but the CPU time that other bots leave."""


class ProcessPipe:
    """A bot in a plain process on this machine. Whatever it starts ends with it."""

    def __init__(
        self, command: Sequence[str], folder: Path, log: BotLog, modules: str = ""
    ) -> None:
        command, self._dump_signal = dumping_stack(command)
        self._tree = ProcessTree()
        log_end, bots_end = os.pipe()
        # Both are closed by this pipe's threads. We keep the bot's end too, for `catch_up_log`.
        self._stderr, self._marks = io.FileIO(log_end), io.FileIO(bots_end, "w")
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env=bot_environment(modules) | self._tree.mark,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._marks,
                bufsize=0,
                # Its own group, so that Ctrl-C reaches only us.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            self._stderr.close()
            self._marks.close()
            why = _for_another_system(Path(folder, command[0]))
            raise BotFailed(f"{why or f'Cannot run {command[0]}: {error.strerror}'}.") from None
        self.pid = self._process.pid
        self._writing = threading.Lock()
        self._killing = threading.Lock()
        self._killed = False
        self._marking, self._caught_up = threading.Lock(), threading.Event()
        self._caught_up.set()
        self._has_printed = sys.platform == "win32"  # which cannot look into a pipe
        self._logger = threading.Thread(target=self._copy_log, args=(log,), daemon=True)
        self._logger.start()
        self._reaper = threading.Thread(target=self._reap, daemon=True)
        self._reaper.start()

    def write(self, data: bytes) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError, ValueError):
            while data:
                data = data[self._process.stdin.write(data) :]

    def read(self) -> bytes:
        assert self._process.stdout
        try:
            return self._process.stdout.read(CHUNK)
        except ValueError:  # closed by kill
            return b""

    def dump_stack(self) -> None:
        if self._dump_signal:
            self._process.send_signal(self._dump_signal)

    def usage(self) -> None:
        """Nothing about a plain process is out of its own reach."""

    def give_way(self, gives_way: bool) -> None:
        """A priority that has been lowered could not be raised again."""

    def catch_up_log(self) -> None:
        """Wait until the log has all that the bot has printed, by sending a mark after it."""
        with self._marking:
            if not self._marks.closed:
                # In this order, because the logger says that it has printed before it reads.
                if not (self._has_printed or self._log_waits(0) or self._has_printed):
                    return
                self._caught_up.clear()
                with suppress(OSError):
                    self._marks.write(_CAUGHT_UP)
                    self._caught_up.wait(timeout=1)
                return
        self._logger.join(timeout=1)

    def death(self) -> Death:
        try:
            code = self._process.wait(timeout=1)
        except subprocess.TimeoutExpired:
            return Death("closed its output")
        return Death.by_exit(code) if code >= 0 else Death(f"was killed by signal {-code}")

    def ask_to_end(self, seconds: float) -> None:
        """Close its stdin, and wait at most this long for it to exit."""
        assert self._process.stdin
        if self._writing.acquire(blocking=False):
            self._process.stdin.close()
            self._writing.release()
            self._reaper.join(seconds)

    def kill(self) -> None:
        process = self._process
        assert process.stdin and process.stdout
        self.ask_to_end(GRACE_SECONDS)
        self._kill_tree()
        process.wait()
        self._logger.join(timeout=1)
        process.stdin.close()
        process.stdout.close()

    def _reap(self) -> None:
        """Children that outlived the bot would hold its stdout open, and so hide its death."""
        self._process.wait()
        self._kill_tree()
        with self._marking:
            self._marks.close()

    def _kill_tree(self) -> None:
        with self._killing:
            if not self._killed:  # only once, since its id may later be another process's
                self._tree.kill(self.pid)
                with suppress(OSError):
                    self._process.kill()  # in case the system would not show us its mark
                self._killed = True

    def _copy_log(self, log: BotLog) -> None:
        text = "\n"
        with self._stderr:
            for text in codecs.iterdecode(self._log_chunks(), "utf-8", errors="replace"):
                # A terminal that has gone must not close the bot's stderr and crash it.
                with suppress(OSError):
                    log.printed(text)
        if not text.endswith("\n"):  # logs show only whole lines, and this may say why it died
            with suppress(OSError):
                log.printed("\n")

    def _log_waits(self, milliseconds: int | None) -> bool:
        poll = select.poll()
        poll.register(self._stderr, select.POLLIN)
        return bool(poll.poll(milliseconds))

    def _log_chunks(self) -> Iterator[bytes]:
        self._has_printed = self._has_printed or self._log_waits(None)
        for chunk in iter(partial(self._stderr.read, CHUNK), b""):
            if self._caught_up.is_set() or _CAUGHT_UP not in chunk:
                yield chunk
            else:
                yield chunk.replace(_CAUGHT_UP, b"")
                self._caught_up.set()


def _for_another_system(program: Path) -> str:
    with suppress(OSError), program.open("rb") as file:
        if (system := system_of(file.read(HEADER_BYTES))) not in ("", this_system()):
            return wrong_system(program.name, system, "this machine", this_system())
    return ""


def bot_environment(modules: str = "") -> dict[str, str]:
    """Ours without the arena's secrets. A fixed hash seed lets a game be rerun.

    `modules` is a further folder for Python to import from.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
    if search_path := os.pathsep.join(filter(None, [kept.get("PYTHONPATH"), modules])):
        # A bot starts in another folder than ours.
        folders = (str(Path(folder).absolute()) for folder in search_path.split(os.pathsep))
        kept["PYTHONPATH"] = os.pathsep.join(folders)
    return kept | {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8:backslashreplace"}
