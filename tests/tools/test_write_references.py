"""`make lint` checks that the pages are up to date. These check that what they say is true."""

import re
import sys
from importlib import import_module
from inspect import isclass

import pytest

from tools import write_references
from tools.references import api, commands


def section(page, heading):
    level = heading.partition(" ")[0]
    return page.split(f"\n{heading}\n")[1].split(f"\n{level} ")[0]


@pytest.fixture(scope="module")
def api_page():
    return api.page()


@pytest.mark.parametrize("name", ["arena.sdk", "arena.sdk.engine", "arena.training"])
def test_every_public_name_and_method_that_python_finds_is_described(api_page, name):
    module, text = import_module(name), section(api_page, f"## {name}")
    for public in module.__all__:
        entry, value = section(text, f"### `{public}`"), getattr(module, public)
        assert "```python" in entry, public
        if isclass(value):
            members = vars(value).keys() - set(getattr(value, "__slots__", ()))
            listed = re.findall(rf"^(?:\| `|#### `{public}\.)(\w+)", entry, re.MULTILINE)
            assert {each for each in members if each[0] != "_"} <= set(listed), public


def test_signatures_keep_their_defaults_and_inherited_methods_are_shown(api_page):
    play = section(api_page, "### `play`")
    assert "    *bots: BotLike,\n    games: int = 100,\n" in play and "```pycon\n>>> " in play
    result = section(api_page, "### `PlayResult`")
    assert "#### `PlayResult.save`" in result and "parts" not in result


def test_a_command_is_shown_as_it_is_typed():
    page = commands.page()
    create = section(page, "### arena tournament create")
    assert "\narena tournament create NAME [BOT_NAME...] [OPTIONS]\n" in create
    assert r"| `--format round-robin\|knockout\|swiss` |" in create
    assert "The default is `100`. It can be from 1 to 100,000." in create
    assert "\narena admin disqualify BOT_NAME --reason TEXT [OPTIONS]\n" in page
    assert "--supervised" not in page


def test_the_check_fails_once_a_page_has_drifted(tmp_path, monkeypatch):
    monkeypatch.setattr(write_references, "DOCS", tmp_path)
    monkeypatch.setattr(sys, "argv", ["write_references"])
    write_references.main()
    sys.argv.append("--check")
    write_references.main()
    (tmp_path / "api.md").write_text("# The Python API\n")
    with pytest.raises(SystemExit, match=r"api\.md no longer matches"):
        write_references.main()
