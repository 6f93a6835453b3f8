"""docs/api.md is written from docstrings, so a public name without one would be a gap in it."""

import ast

import pytest

from tools.references import api


def definitions(module):
    for name in api.public_names(module):
        if found := api._find(module, name):
            yield name, found
            if isinstance(found.node, ast.ClassDef):
                for key, member in api._members(found).items():
                    if key[0] != "_" and not api._INTERNAL_MEMBERS.fullmatch(f"{name}.{key}"):
                        yield f"{name}.{key}", member


@pytest.mark.parametrize("module", api.PUBLIC)
def test_every_public_name_is_described(module):
    prose = {name: each.description.partition(">>>")[0] for name, each in definitions(module)}
    assert prose and [name for name, text in prose.items() if not text.strip().endswith(".")] == []
