"""The viewer's HTML."""

from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from arena.errors import ArenaError, OverLimit
from arena.replays.format import Replay
from arena.replays.numbering import MoveNumber
from arena.replays.playback import BadReplay, rules_of
from arena.replays.text import headline, loser, names, settings
from arena.viewer.annotations import annotate
from arena.viewer.story import tell
from referee.gin.rules import Rules

if TYPE_CHECKING:
    from arena.analysis.mistakes import GameAnalysis

MOST_GAMES = 100  # in one offline page
STATIC = Path(__file__).with_name("static")
# Each uses those before it.
_TABLE_SCRIPTS = ("elements.js", "cards.js", "table.js", "sheet.js")
SCRIPTS = (*_TABLE_SCRIPTS, "graph.js", "analysis.js", "viewer.js")

_templates = Environment(
    loader=PackageLoader("arena.viewer"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["settings"] = settings
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def viewer_markup(
    replay: Replay,
    spoilers: bool = True,
    autoplay: bool = False,
    analysis: "GameAnalysis | None" = None,
    start: MoveNumber | None = None,
) -> Markup:
    """One game, for a page that loads theme.css, viewer.css and, deferred, the SCRIPTS.

    It brings the page's h1 and takes over its keys and URL fragment, so a page holds only one.
    Without `spoilers` it shows nothing of what is to come, not even how long the game is.
    An `analysis` needs analysis.css too. It opens at `start`, unless the URL names a move.
    """
    rules = None
    with suppress(BadReplay):  # the story says what is wrong with them
        rules = rules_of(replay).describe()
    template = _templates.get_template("viewer.html")
    story = tell(replay)
    if analysis := analysis if story["hands"] and not story["problem"] else None:
        annotate(story, analysis)
    options = {"spoilers": spoilers, "autoplay": autoplay, "analysis": analysis, "start": start}
    return Markup(template.render(options, replay=replay, rules=rules, story=story))


def offline_page(
    replays: Sequence[Replay],
    spoilers: bool = True,
    analyses: "Sequence[GameAnalysis | None] | None" = None,
    start: MoveNumber | None = None,
) -> str:
    """A whole HTML document that needs nothing else, with a picker if there are several games.

    `analyses` are in the order of the games, and `start` is where the first game opens.
    """
    if not replays:
        raise ArenaError("There are no games to show.")
    if len(replays) > MOST_GAMES:
        raise OverLimit(f"A page holds at most {MOST_GAMES} games, not {len(replays)}.")
    title = headline if spoilers else _pairing
    viewers = [
        viewer_markup(replay, spoilers, analysis=analysis, start=None if place else start)
        for place, (replay, analysis) in enumerate(zip_longest(replays, analyses or ()))
    ]
    return _whole_page(
        "offline.html",
        _assets("theme.css", "viewer.css", "analysis.css", "offline.css"),
        _assets("offline.js", *SCRIPTS),
        games=list(zip(map(title, replays), viewers, strict=True)),
        losers=_losers(replays) if spoilers else {},
    )


def play_page(bot: str, rules: Rules) -> str:
    """The table at which a person plays. It holds no cards, and asks its server for the game."""
    return _whole_page(
        "play.html",
        _assets("theme.css", "viewer.css", "play.css"),
        _assets(*_TABLE_SCRIPTS, "play_table.js", "play.js"),
        bot=bot,
        rules=rules,
    )


def _whole_page(template: str, style: Markup, script: Markup, **values: object) -> str:
    page = _templates.get_template(template).render(
        values, style=style, script=script, style_hash=_digest(style), script_hash=_digest(script)
    )
    return page.encode(errors="replace").decode()  # JSON can hold half a character; UTF-8 cannot


def _losers(replays: Sequence[Replay]) -> dict[str, list[int]]:
    """The places in the page, from 1, of the games that each bot lost."""
    places: dict[str, list[int]] = {}
    for place, replay in enumerate(replays, 1):
        if name := loser(replay):
            places.setdefault(name, []).append(place)
    return dict(sorted(places.items()))


def _pairing(replay: Replay) -> str:
    return " against ".join(names(replay))


def _assets(*names: str) -> Markup:
    return Markup("".join((STATIC / name).read_text(encoding="utf-8") for name in names))


def _digest(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()
