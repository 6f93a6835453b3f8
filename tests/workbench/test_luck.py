import random
from collections import Counter
from itertools import islice
from statistics import variance

import numpy as np
import pytest

from arena.replays.chances import chances
from arena.replays.luck import weigh
from arena.replays.luck_features import loose_cards
from arena.runner.spec import locate
from arena.sdk import Rules
from arena.sdk.engine import STOCK, Game, least_deadwood, value
from arena.sdk.loading import load
from benchmarks.fit_luck import played

MAKERS = [load(*locate(name)) for name in ("heuristic", "simple")]


def deck(game, hand):
    return random.Random(f"{game}/{hand}").sample(range(52), 52)


def watch(rules, deck_for, most=None, habits=None):
    game = Game(rules, deck_for)
    moves = played(game, [maker.new_bot(0) for maker in MAKERS])
    return game, list(islice(chances(game, moves, habits or (Counter(), Counter())), most))


def luck_with(rules, hand, changed, most):
    _, events = watch(rules, lambda n: changed if n == hand else deck(1, n), most)
    assert len(events) == most
    return sum(weigh(events, rules.target, edge=0.7)) - sum(weigh(events[:-1], rules.target, 0.7))


@pytest.mark.parametrize("preset", ["standard", "oklahoma", "hollywood"])
def test_the_luck_of_a_draw_averages_nothing_over_the_cards_that_could_have_come(preset):
    rules = Rules.preset(preset)
    _, events = watch(rules, lambda n: deck(1, n))
    index = max(i for i, event in enumerate(events) if event.hand_number == 1)
    top = 52 - events[index].stock.bit_count()
    lucks = []
    for place in range(top, 52):
        changed = deck(1, 1)
        changed[top], changed[place] = changed[place], changed[top]
        lucks.append(luck_with(rules, 1, changed, index + 1))
    assert max(lucks) > 0.001
    assert sum(lucks) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("preset", ["standard", "oklahoma", "hollywood"])
def test_exchanging_the_hands_reverses_the_luck_of_a_deal(preset):
    rules, dealt = Rules.preset(preset), deck(1, 1)
    _, events = watch(rules, lambda n: deck(1, n))
    most = [event.hand_number for event in events].index(1) + 1
    luck = luck_with(rules, 1, dealt, most)
    assert abs(luck) > 0.001
    exchanged = dealt[10:20] + dealt[:10] + dealt[20:]
    assert luck_with(rules, 1, exchanged, most) == pytest.approx(-luck, abs=1e-5)


def test_a_game_cut_short_counts_every_card_that_was_seen():
    """Or a bot that crashes at the sight of a bad card would not be charged with it."""
    for cut in range(70):
        game = Game(Rules(), lambda n: deck(2, n))
        moves = played(game, [maker.new_bot(0) for maker in MAKERS])

        def until_forfeit(moves=moves, cut=cut):
            yield from islice(moves, cut)
            next(moves)  # makes the last of those moves

        events = list(chances(game, until_forfeit(), (Counter(), Counter())))
        assert len(events) == sum(1 + hand.moves.count(STOCK) for hand in game.hands)
    assert len(game.hands) > 1


def test_luck_explains_most_of_who_wins():
    wins, adjusted, habits = [], [], (Counter(), Counter())
    for number in range(120):
        game, events = watch(Rules(), lambda n, number=number: deck(number, n), habits=habits)
        wins.append(float(game.result.winner == 0))
        adjusted.append(wins[-1] - sum(weigh(events, 100, edge=1.2)))
    assert variance(wins) > 2.2 * variance(adjusted)


def test_hands_are_arranged_as_the_engine_arranges_them():
    chooser = random.Random(0)
    crowded = [13 * suit + rank for suit in range(4) for rank in range(4, 10)]
    hands = [sum(1 << card for card in chooser.sample(crowded, 11)) for _ in range(2000)]
    loose = loose_cards(np.array(hands)).tolist()
    assert list(map(value, loose)) == list(map(least_deadwood, hands))
