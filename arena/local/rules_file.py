"""Rules as people give them: a preset or a TOML file, then single changes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.errors import ArenaError
from arena.files import explaining_read_errors
from arena.toml_file import LARGEST_FILE, normalised_keys, parse_toml
from referee.gin.rules import PRESETS, BadRules, Rules

_ADVICE = 'Its lines should look like preset = "classic" or target = 50.'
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
            rules = rules.changed(_settings({name: value}, change))
    except BadRules as error:
        raise ArenaError(str(error)) from None
    return rules


def _read_file(path: Path) -> Rules:
    try:
        with explaining_read_errors(path), path.open("rb") as file:
            table = parse_toml(file.read(LARGEST_FILE + 1), str(path), _ADVICE)
        if not table:
            raise ArenaError(f"{path} has no rules in it. Add a line such as target = 50.")
        settings = _settings(table, str(path))
        return Rules.preset(str(settings.pop("preset", "standard"))).changed(settings)
    except BadRules as error:
        raise ArenaError(f"{path}: {error}") from None


def _settings(table: Mapping[str, object], where: str) -> dict[str, object]:
    return {name: _value(typed) for name, typed in normalised_keys(table, where).items()}


def _value(typed: object) -> object:
    """A number, or a yes or no, may be given as text."""
    if not isinstance(typed, str):
        return typed
    word = typed.strip().lower()
    return int(word) if word.isdecimal() and len(word) < 20 else _WORDS.get(word, word)
