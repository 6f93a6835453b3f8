"""The trainer sees what the bot sees, follows true gradients, and repeats itself."""

import numpy as np
import pytest

from arena.kernel import Policy
from arena.sdk import Rules, View
from arena.sdk.engine import Game, ids_in
from arena.sdk.engine import decide as bot_decides
from sample_bots.champion import bot as champion
from tests.sample_bots.table import maker
from tools.fit_champion import learning
from tools.fit_champion.__main__ import train
from tools.fit_champion.playing import as_chances, decide, play
from tools.fit_champion.tables import Tables, population


def test_the_trainer_knows_and_plays_just_what_the_bot_does():
    tables = Tables(1, 4, [Policy()], self_play=1)
    tables.tastes[:] = 0
    bots = [maker("champion").new_bot(0) for _ in range(2)]
    for bot in bots:
        bot.valuers = [layer[:1] for layer in bot.valuers]
    reader, valuer = bots[0].reader, [layer[0] for layer in bots[0].valuers]

    def deck(_):
        row = tables.batch.state[0]
        return [
            *ids_in(row["hands"][0]),
            *ids_in(row["hands"][1]),
            row["upcard"],
            *row["stock"][::-1],
        ]

    game, agreed = Game(Rules(), deck), []
    while not game.result:
        hand, seats = game.hand, tables.to_move()
        view, bot = View.of(hand), bots[hand.turn]
        mine, trainers = champion.knowledge_of(view, bot.habits), tables.knowledge(seats)
        for name in champion.Knowledge._fields:
            assert getattr(mine, name).tolist() == getattr(trainers, name).tolist(), name
        moves = decide(reader, valuer, tables, seats, explore=False).moves
        agreed.append(moves[0] == bot_decides(bot, view)[0])
        tables.step(moves)
        game.play(moves[0])
        for bot, events in zip(bots, hand.events, strict=True):
            for event in events * bool(hand.showdown):
                bot.observe(event)
    assert len(game.hands) > 2 and np.mean(agreed) > 0.95  # they break ties differently


def test_a_result_keeps_its_mean():
    points = np.arange(-80, 81)
    assert as_chances(points) @ champion.RESULTS == pytest.approx(points, abs=1e-4)


def test_gradients_match_the_change_in_the_loss():
    random = np.random.default_rng(2)
    tables = Tables(16, 2, population(random, 20))
    sample = tables.knowledge(tables.to_move())
    matrices = learning.new_reader(sample, random)
    reader = [each.weights.astype(float) for each in matrices]
    valuer = [each.weights.astype(float) for each in learning.new_valuer(matrices, sample, random)]
    made = play(reader, valuer, tables, 12)
    facts, counted, steps = learning.true_reading(made.seen, made.theirs)

    def value_loss(weights):
        chances = champion.result_chances(champion.value_layers(weights, made.inputs)[-1])
        return -(made.targets * np.log(chances)).sum() / len(made.inputs)

    def reading_loss(weights):
        output = champion.reading_layers(weights, *champion.reading_inputs(made.seen))[-1]
        cards, whole = champion.reading_chances(output)
        by_card = (counted * np.log(np.where(facts, cards, 1 - cards))).sum()
        return -(by_card / 2 + np.log(np.where(steps, whole, 1 - whole)).sum()) / len(steps)

    for loss, weights, gradients in (
        (value_loss, valuer, learning.value_gradients(valuer, made.inputs, made.targets)),
        (reading_loss, reader, learning.reading_gradients(reader, made.seen, made.theirs)),
    ):
        for place, gradient in enumerate(gradients):
            nudged = [*weights[:place], weights[place] - 1e-6 * gradient, *weights[place + 1 :]]
            fall = (loss(weights) - loss(nudged)) / 1e-6
            assert fall == pytest.approx((gradient**2).sum(), rel=0.02)


@pytest.mark.slow
def test_a_seed_gives_the_same_weights_in_the_shipped_layout():
    first, second = (list(train(2, seed=5, games_at_once=64))[-1][1] for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    bot = maker("champion").new_bot(0)
    assert [a.shape for a in first.values()] == [a.shape for a in bot.reader + bot.valuers]
