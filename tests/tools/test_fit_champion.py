"""The trainer sees what the bot sees, follows true gradients, and repeats itself."""

import numpy as np
import pytest

from arena.champion import Memory
from arena.champion.knowledge import Knowledge, knowledge_of
from arena.champion.networks import Networks, result_chances, shipped, value_layers
from arena.champion.outcomes import points_of
from arena.champion.reading import reading_chances, reading_inputs, reading_layers
from arena.kernel import Policy
from arena.sdk import Rules, View
from arena.sdk.engine import KNOCK, Game
from tests.training.games import RULES
from tools.fit_champion import learning
from tools.fit_champion.__main__ import train
from tools.fit_champion.playing import play
from tools.fit_champion.tables import Tables, house_rules, population


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_the_trainer_knows_just_what_the_bot_does(rules):
    tables = Tables([rules], 1, 4, [Policy.preset("heuristic")], self_play=0)
    game, memories = Game(rules, lambda _: tables.state["deck"][0]), [Memory(), Memory()]
    while not game.result and len(game.hands) < 6:
        hand = game.hand
        mine = knowledge_of([View.of(hand)], [memories[hand.turn]])
        trainers = tables.knowledge(tables.to_move())
        for name, one, other in zip(Knowledge._fields, mine, trainers, strict=True):
            assert abs(one.astype(float) - other).max() < 1e-5, name
        moves = tables.built_in_moves()
        _, outcomes, _ = tables.step(moves)
        game.play(moves[0])
        if end := hand.showdown:
            memories = list(map(Memory.after, memories, hand.events))
            points = points_of(rules)[outcomes] * hand.multiplier
            assert points.tolist() == [end.points * (1 if end.winner == s else -1) for s in (0, 1)]
    assert len(game.hands) > 1


def test_house_rules_change_every_rule_that_bears_on_play():
    random = np.random.default_rng(0)
    drawn = [house_rules(random).as_dict() for _ in range(100)]
    fixed = {name for name in drawn[0] if len({rules[name] for rules in drawn}) == 1}
    assert fixed == {"game_bonus", "box_bonus", "shutout_bonus", "max_void_hands"}


def test_the_reader_is_taught_the_opponents_next_discard_in_the_same_hand(monkeypatch):
    tables = Tables([Rules()], 8, 3, [Policy()], self_play=1)
    step, turns = tables.step, []

    def recording(moves):
        turns.append(
            list(zip(tables.to_move(), tables.state["deals"], moves.tolist(), strict=True))
        )
        return step(moves)

    def next_discard(place, game):
        (seat, deal, _), *later = (each[game] for each in turns[place:])
        theirs = (move for mover, then, move in later if mover != seat and then == deal)
        return next((1 << move for move in theirs if move < KNOCK), 0)

    monkeypatch.setattr(tables, "step", recording)
    taught = play(shipped(), tables, 45).hidden[:, 1].tolist()
    assert taught == [next_discard(place, game) for place in range(0, 45, 3) for game in range(8)]
    assert any(taught) and tables.state["deals"].any()


def test_gradients_match_the_change_in_the_loss():
    random = np.random.default_rng(2)
    tables = Tables([Rules()], 16, 2, population(random, 20))
    fresh = learning.untrained(tables.knowledge(tables.to_move()), random)
    reader = [each.astype(float) for each in fresh.reader]
    valuer = [each[0].astype(float) for each in fresh.valuers]
    made = play(Networks(reader, fresh.valuers), tables, 12)
    facts, counted, steps = learning.true_reading(made.seen, made.hidden)

    at_first = result_chances(value_layers(valuer, made.inputs)[-1])
    variance = (at_first * made.worth**2).sum(axis=1) - (at_first * made.worth).sum(axis=1) ** 2

    def value_loss(weights):
        chances = result_chances(value_layers(weights, made.inputs)[-1])
        misses = ((chances - made.targets) * made.worth).sum(axis=1)
        entropy = -(made.targets * np.log(chances)).sum(axis=1)
        return np.mean(entropy + 1.5 * misses**2 / (variance + 0.1))

    def reading_loss(weights):
        cards, whole = reading_chances(reading_layers(weights, *reading_inputs(made.seen))[-1])
        by_card = (counted * np.log(np.where(facts, cards, 1 - cards))).sum()
        return -(by_card / 2 + np.log(np.where(steps, whole, 1 - whole)).sum()) / len(steps)

    for loss, weights, gradients in (
        (
            value_loss,
            valuer,
            learning.value_gradients(valuer, made.inputs, made.targets, made.worth),
        ),
        (reading_loss, reader, learning.reading_gradients(reader, made.seen, made.hidden)),
    ):
        for place, gradient in enumerate(gradients):
            nudged = [*weights[:place], weights[place] - 1e-6 * gradient, *weights[place + 1 :]]
            fall = (loss(weights) - loss(nudged)) / 1e-6
            assert fall == pytest.approx((gradient**2).sum(), rel=0.02)


@pytest.mark.slow
def test_a_seed_gives_the_same_weights_in_the_shipped_layout():
    first, second = (next(train(1, 5, (2e-3, 0), group_size=2))[1] for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    reader, valuers = shipped()
    assert [a.shape for a in first.values()] == [a.shape for a in reader + valuers]
