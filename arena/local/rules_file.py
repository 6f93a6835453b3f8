"""Rules as people give them: a preset or a TOML file, then single changes."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.errors import ArenaError
from referee.gin.rules import PRESETS, BadRules, Rules

LARGEST_FILE = 64 << 10
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_rules(source: str, changes: Sequence[str] = ()) -> Rules:
    """`source` names a preset or a file; each change is like `target=50`."""
    is_file = source.lower() not in PRESETS and (Path(source).suffix or Path(source).is_file())
    try:
        rules = _read_file(Path(source)) if is_file else Rules.preset(source)
        for change in changes:
            name, equals, value = change.partition("=")
            if not equals:
                raise ArenaError(f"Write a rule as name=value, as in target=50, not {change!r}.")
            rules = rules.changed(_tidy({name: value}))
    except BadRules as error:
        raise ArenaError(str(error)) from None
    return rules


def _read_file(path: Path) -> Rules:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ArenaError(f"{path} is over {LARGEST_FILE >> 10} KB: too large for a rules file.")
        settings = _tidy(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        if not settings:
            raise ArenaError(f"{path} has no rules in it.")
        return Rules.preset(str(settings.pop("preset", "standard"))).changed(settings)
    except OSError as error:
        raise ArenaError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ArenaError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = 'lines look like preset = "classic" or target = 50'
        raise ArenaError(f"{path} is not TOML: {error}; {advice}.") from None
    except BadRules as error:
        raise ArenaError(f"{path}: {error}") from None


def _tidy(settings: Mapping[str, object]) -> dict[str, object]:
    tidy: dict[str, object] = {}
    for typed, value in settings.items():
        name = typed.strip().lower().replace("-", "_")
        if name in tidy:
            raise BadRules(f"The rule {name} is given twice.")
        if isinstance(value, str):
            word = value.strip().lower()
            value = int(word) if word.isdecimal() and len(word) < 20 else _WORDS.get(word, word)
        tidy[name] = value
    return tidy
