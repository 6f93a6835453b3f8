import pickle
from itertools import product
from statistics import fmean, stdev, variance

import numpy as np
import pytest

from arena.analysis.estimator import Estimator
from arena.analysis.lookahead import PLAYING, look_ahead
from arena.analysis.luck import MODEL_VERSION
from arena.analysis.models import fitted_model
from arena.analysis.policy_model import SUBTLETY, PolicyModel
from arena.analysis.race import Race
from arena.analysis.trajectory import DEALT, DRAWN, HABITS, played_trajectory
from arena.sdk import Rules
from arena.sdk.engine import KNOCK, PASS, STOCK, cards_in, least_deadwood
from referee.gin.rules import PRESETS
from tests.analysis.games import EXPERT, play

MODEL = fitted_model(MODEL_VERSION)
HOUSE_RULES = [
    Rules(target=300, knock_limit=40, layoffs=False, throw_back=True, undercut_bonus=0),
    Rules(target=10_000, gin_bonus=10_000, max_hands=3, max_turns=9),
    Rules(oklahoma=True, ace_gin_only=True, sheets=2, knock_limit=0, max_hands=3),
]
ALL_RULES = pytest.mark.parametrize("rules", [*PRESETS.values(), *HOUSE_RULES], ids=Rules.describe)


def steps_of(*games):
    return np.concatenate([played_trajectory(game).steps for game in games])


def taught(games):
    estimator = Estimator(games[0].rules, MODEL_VERSION)
    for game in games:
        steps, points = played_trajectory(game)
        estimator.learn_choices(steps)
        estimator.learn_results(points)
    return estimator


def policies_from(steps):
    policies = [PolicyModel(MODEL.usual_policy) for _ in range(2)]
    for seat, policy in enumerate(policies):
        policy.fit(steps[(steps["seat"] == seat) & (steps["move"] >= 0)], MODEL.critic, rounds=8)
    return np.array([policy.numbers for policy in policies])


@ALL_RULES
@pytest.mark.parametrize("bot", [pytest.param(EXPERT, id="expert"), "heuristic", "random"])
def test_the_luck_of_a_draw_averages_nothing_over_the_cards_that_could_have_come(rules, bot):
    estimator = taught([play(0, rules, (bot, "simple"), most_moves=100)])
    steps = steps_of(play(1, rules, (bot, "simple"), most_moves=120))
    draws, biggest = np.flatnonzero(steps["move"] == DRAWN), 0
    for draw in draws[:: len(draws) // 4 + 1]:
        deal = np.flatnonzero(steps["move"][:draw] == DEALT)[-1]
        cards = [card.bit for card in cards_in(int(steps["stock"][draw]))]
        instead = steps[[deal] + [draw] * len(cards)]
        instead["card"][1:] = cards
        lucks = estimator.luck(instead)[1:]
        assert lucks.mean() == pytest.approx(0, abs=1e-7)
        biggest = max(biggest, abs(lucks).max())
    assert biggest > 1e-4


@pytest.mark.parametrize("preset", ["standard", "oklahoma"])
def test_the_luck_of_a_deal_averages_nothing(preset):
    rules = Rules.preset(preset)
    estimator = taught([play(number, rules, (EXPERT, "simple")) for number in range(4)])
    lucks = estimator.luck(steps_of(*(play(n, rules, most_moves=0) for n in range(4, 2004))))
    assert stdev(lucks) > 0.01
    assert abs(fmean(lucks)) < 3 * stdev(lucks) / len(lucks) ** 0.5


def test_a_game_cut_short_counts_every_card_that_was_seen():
    """Or a bot that crashes at the sight of a bad card would not be charged with it."""
    estimator = Estimator(Rules(), MODEL_VERSION)
    whole = estimator.luck(steps_of(play(2)))
    for cut in range(70):
        game = play(2, most_moves=cut)
        seen = sum(1 + hand.moves.count(STOCK) for hand in game.hands)
        assert estimator.luck(steps_of(game)) == pytest.approx(whole[:seen], abs=1e-6)
    assert len(game.hands) > 1


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["standard", "oklahoma", "hollywood"])
def test_luck_explains_most_of_who_wins(preset):
    games = [play(number, Rules.preset(preset)) for number in range(70)]
    estimator = pickle.loads(pickle.dumps(taught(games[:10])))
    wins = [float(game.result.winner == 0) for game in games[10:]]
    lucks = [estimator.luck(steps_of(game)).sum() for game in games[10:]]
    assert variance(wins) > 3 * variance(np.subtract(wins, lucks))


@ALL_RULES
def test_the_steps_have_the_cards_and_the_points_that_the_engine_has(rules):
    game = play(3, rules, ("simple", "heuristic"))
    steps, points = played_trajectory(game)
    ends = [hand.showdown for hand in game.hands if hand.showdown.winner is not None]
    assert points == [end.points * (1 - 2 * end.winner) for end in ends]
    for number, hand in enumerate(game.hands):
        own = steps[steps["hand_number"] == number]
        last = own[-1]
        assert own[0]["seat"] == 1 - hand.dealer
        assert (last["knock_limit"], last["multiplier"]) == (hand.knock_limit, hand.multiplier)
        assert last["held"] | last["card"] == hand.cards[last["seat"]] | 1 << hand.pile[-1]
        assert last["other"] == hand.cards[1 - last["seat"]]
        assert last["stock"] == sum(1 << card for card in hand.stock)


def test_the_steps_have_what_each_seat_has_been_seen_to_do():
    game = play(3, names=(EXPERT, "heuristic"))
    steps, habits = steps_of(game), np.zeros((2, 4), int)
    for number, hand in enumerate(game.hands):
        last = steps[steps["hand_number"] == number][-1]
        assert [last[name] for name in HABITS] == [*habits[last["seat"]], *habits[1 - last["seat"]]]
        moves = [event for event in hand.events[last["seat"]] if event.kind == "discard"]
        theirs = [event.card for event in moves if not event.mine]
        assert last["other_thrown"] == sum({card.bit for card in theirs})
        assert last["other_latest"] % 64 == (theirs[-1].id + 1 if theirs else 0)
        for seat, cards in enumerate(hand.cards):
            deadwood, knocked = least_deadwood(cards), hand.showdown.knocker == seat
            turns = int(last["thrown" if seat == last["seat"] else "other_thrown"]).bit_count() + 1
            plainly, waited = knocked and deadwood > 0, not knocked and deadwood <= 10
            habits[seat] += plainly, plainly and turns > 5, knocked and not deadwood, waited
    assert habits.any(axis=0).all()


def foreseen(policies, steps):
    """The share of seat 0's discards and knocks that the lines of play foresee."""
    discards = steps[(steps["seat"] == 0) & (steps["move"] >= 0) & (steps["move"] < PASS)]
    ends = look_ahead(Rules(), discards, policies, MODEL.critic).ends
    assert np.bincount(ends["origin"], ends["weight"]) == pytest.approx(1, abs=1e-5)
    step = discards[ends["origin"]]
    kept = (step["held"] | step["card"]) ^ 1 << step["move"] % KNOCK
    knocked = (ends["outcome"] != PLAYING) & (ends["seat"] == 0)
    is_real = (np.where(ends["seat"], ends["other"], ends["held"]) == kept) & (
        knocked == (step["move"] >= KNOCK)
    )
    return ends["weight"][is_real].sum() / len(discards)


def learnt(games):
    policies = [PolicyModel(MODEL.usual_policy) for _ in range(2)]
    for steps, (seat, policy) in product(map(steps_of, games), enumerate(policies)):
        policy.learn(steps, seat, MODEL.critic)
    return np.array([policy.numbers for policy in policies])


def test_a_rule_of_thumb_is_foreseen_without_the_critic():
    policies = learnt(map(play, range(10, 30)))
    assert policies[:, SUBTLETY].tolist() == [0, 0]
    assert foreseen(policies, steps_of(*map(play, range(8)))) > 0.9


def test_the_critic_foresees_much_more_of_a_strong_bots_play():
    games = [play(number, names=(EXPERT, "heuristic")) for number in range(16)]
    policies, steps = learnt(games[:10]), steps_of(*games[10:])
    assert policies[0, SUBTLETY] == 1
    subtle, policies[0, SUBTLETY] = foreseen(policies, steps), 0
    assert subtle > foreseen(policies, steps) + 0.12


def test_erratic_bots_do_not_multiply_the_lines_of_play():
    steps = steps_of(play(0, names=("random", "random"), most_moves=600))
    draws = steps[steps["move"] == DRAWN]
    assert len(
        look_ahead(Rules(), draws, policies_from(steps), MODEL.critic, luck=True).ends
    ) < 500 * len(draws)


def test_a_race_is_the_gamblers_own():
    # Seat 0 wins 10 points with chance 0.6, and seat 1 wins 20 otherwise.
    race = Race(30, [10, 0, -20], [0.3, 0.5, 0.2])
    assert race.chance([0, 5, 10, 11, 10], [9, 0, 20, 20, 21]) == pytest.approx(
        [1, 0, 0.6, 0.36, 0.84]
    )


def test_a_race_to_a_high_target_is_nearly_that_to_a_low_one_with_smaller_hands():
    points, odds = np.array([7, 31, -12, -25]), [0.3, 0.2, 0.3, 0.2]
    needs = np.array([[100, 80, 40], [100, 50, 90]])
    high = Race(7000, 70 * points, odds).chance(*70 * needs)
    assert high == pytest.approx(Race(100, points, odds).chance(*needs), abs=0.02)
