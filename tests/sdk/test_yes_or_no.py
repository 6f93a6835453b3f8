import re
from dataclasses import replace

import numpy as np
import pytest

from arena.sdk import Bot, Card, CardSet, View
from arena.sdk.bot import decide
from arena.sdk.engine import KNOCK, STOCK, TAKE
from arena.training import PolicyBot
from referee.gin.hand import Hand, Phase
from referee.gin.rules import Rules
from tests.workbench.own_bot import write_bot
from tools.harness.command import run_here_json

TEN, KING, NONE = CardSet("AS 2S 3S 4H 5H 6H 7D 8D 9D AC"), Card("KC"), CardSet()
OFFERED = View.of(Hand(Rules(), range(52), 0))
VIEWS = {
    "take_upcard": replace(OFFERED, phase=Phase.DRAW),
    "knock": replace(OFFERED, phase=Phase.DISCARD, hand=TEN + KING, legal_knocks=NONE + KING),
}


def move(hook, answer):
    hooks = {"discard": lambda *_: KING, hook: lambda *_: answer}
    return decide(type("Mine", (Bot,), hooks)(), VIEWS[hook])[0]


@pytest.mark.parametrize("kind", [bool, int, np.bool_, np.int64, np.array])
def test_truth_values_of_each_kind(kind):
    assert [move("take_upcard", kind(each)) for each in (1, 0)] == [TAKE, STOCK]
    assert [move("knock", kind(each)) for each in (1, 0)] == [KNOCK + KING.id, KING.id]


@pytest.mark.parametrize("hook", VIEWS)
@pytest.mark.parametrize(
    "answer", ["no", "", None, 2, -1, 0.3, KING, CardSet(), [], (False,), np.array([True, False])]
)
def test_anything_else_is_named_with_its_hook(hook, answer):
    with pytest.raises(TypeError, match=re.escape(f"{hook} returned {answer!r}; it must return")):
        move(hook, answer)


@pytest.mark.parametrize("answer", [True, np.True_, "take"])
def test_a_policy_chooses_a_number_and_not_yes_or_no(answer):
    bot = type("Mine", (PolicyBot,), {"choose": lambda *_: answer})()
    with pytest.raises(TypeError, match=re.escape(f"choose returned {answer!r}; it must return")):
        decide(bot, VIEWS["take_upcard"])


def test_such_a_bot_is_not_ready_to_submit(tmp_path):
    bot = write_bot(tmp_path, after="\n    def knock(self, *_): return 'no'\n")
    checked = run_here_json(tmp_path, "check", bot, code=1)
    assert not checked["ok"] and "knock returned 'no'" in checked["tracebacks"][0]
