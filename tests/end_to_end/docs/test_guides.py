"""The reader that follows the guides skips nothing and lets no failure pass."""

import pytest

from tests.end_to_end.docs.guides import Guide

PAGE = """
```python hello.py
print("Hello, NAME. NAMES stay.")
```

```sh
pip install something
python hello.py  # a comment
arena new \\
    NAME
arena new NAME
```

```text
not a command
```
"""


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.md").write_text(PAGE)
    return tmp_path / "page.md"


def test_it_saves_files_and_runs_commands_in_order(page, tmp_path):
    guide = Guide(page, tmp_path, not_run=["pip install"], placeholders={"NAME": "ada"})
    assert "ada" in guide.run_to("arena new NAME", code=1).stderr
    guide.finish()
    assert guide.output("python hello.py") == "Hello, ada. NAMES stay.\n"
    assert (tmp_path / "ada" / "bot.toml").exists()


def test_a_command_that_fails_fails_the_test(page, tmp_path):
    guide = Guide(page, tmp_path, not_run=["pip install"], placeholders={"NAME": "ada"})
    with pytest.raises(AssertionError, match="arena new NAME"):
        guide.finish()


def test_a_command_to_leave_out_must_be_on_the_page(page, tmp_path):
    with pytest.raises(AssertionError, match="arena serve"):
        Guide(page, tmp_path, not_run=["arena serve"])
