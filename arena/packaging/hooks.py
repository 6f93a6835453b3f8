"""Methods of a Python bot that look like hooks, but that the arena will never call.

The code is searched as text and is not parsed, because it may be a stranger's upload, written for
a newer Python than the server's.
"""

import inspect
import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

from arena.sdk.bot import Bot
from arena.sdk.siblings import BOT_CLASS

_HOOKS = ("setup", "take_upcard", "discard", "knock", "spread", "observe")
_MOST_MODULES, _MOST_BYTES, _MOST_METHODS, _MOST_SLIPS = 20, 1 << 18, 200, 10  # it must be cheap
_IMPORT = re.compile(rb"(?:^|(?<=\r))[ \t]*+(?:from|import) ++([\w.]{1,99})", re.MULTILINE)
_METHOD = re.compile(rb"(?<=[\r\n])([ \t]*+)def ++([A-Za-z]\w{0,30}) *+\(\s*+self\b")
_USE = re.compile(rb"""[."'](\w++)""")  # as an attribute, or as a name for getattr


def hook_slips(main: str, read: Callable[[str], bytes]) -> list[str]:
    """A sentence on each, in a bot's main file and the bots that it imports from beside it.

    `read` takes a path with forward slashes, and gives no bytes if there is no such file.
    """
    source = read(main)[:_MOST_BYTES].removeprefix(BOM_UTF8)
    names = islice(dict.fromkeys(_IMPORT.findall(source)), _MOST_MODULES)
    paths = (posixpath.join(posixpath.dirname(main), *n.decode().split(".")) for n in names)
    modules = [read(f"{path}.py")[:_MOST_BYTES] for path in paths]
    bots = [source, *filter(BOT_CLASS.search, modules)]
    return list(islice(_slips(bots, [source, *modules]), _MOST_SLIPS))


def hook_slips_in_class(bot_class: type[Bot]) -> list[str]:
    """The same for a class, whose methods have a source even in a notebook."""
    sources = [b"".join(_methods_of(each)) for each in bot_class.__mro__ if each is not Bot]
    return list(_slips(sources, sources))


def _methods_of(owner: type) -> Iterator[bytes]:
    for method in filter(inspect.isfunction, vars(owner).values()):
        with suppress(OSError):  # typed at a plain prompt
            yield b"\n " + inspect.getsource(method).encode()


def _slips(bots: Sequence[bytes], callers: Sequence[bytes]) -> Iterator[str]:
    used = {name.decode() for source in callers for name in _USE.findall(source)}
    for source in bots:
        found = [(name.decode(), bool(indent)) for indent, name in _METHOD.findall(source)]
        missing = [hook for hook in _HOOKS if (hook, True) not in found]
        for name, is_method in dict.fromkeys(found[:_MOST_METHODS]):
            if not is_method and name in missing:
                yield f"The function {name} is never called. Indent it to put it inside the class."
            elif is_method and name not in used and name not in _HOOKS:
                for hook in get_close_matches(name.lower(), missing, n=1, cutoff=0.75):
                    yield f"The method {name} is never called; is it meant to be {hook}?"
