import re
from pathlib import Path
from random import Random

from arena.sdk import View
from arena.sdk.engine import decide
from arena.training import Batch, SeededGame

MANUAL = (Path(__file__).parents[2] / "docs/kernel.md").read_text("utf-8")
SEARCHER, *OTHER_SNIPPETS = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


def test_the_manuals_code_runs(capsys):
    for snippet in OTHER_SNIPPETS:
        exec(snippet, {})
    assert len(capsys.readouterr().out.splitlines()) == MANUAL.count("print(")


def test_the_manuals_bot_wins_a_hand_against_random_moves():
    exec(SEARCHER, names := {})
    bot, hand = names["Searcher"](), SeededGame(seed=0).engine.hand
    bot.random = random = Random(0)
    while not hand.showdown:
        hand.play(random.choice(hand.legal_moves()) if hand.turn else decide(bot, View.of(hand))[0])
    assert hand.showdown.winner == 0


def test_the_manual_names_every_field():
    public = set(Batch(1).state.dtype.names) - {"seed", "chance", "knocker"}
    for name in public:
        assert f"`{name}`" in MANUAL
