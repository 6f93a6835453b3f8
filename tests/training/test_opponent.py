"""A bot that is stepped in a training loop has every hook."""

import pytest

from arena.sdk import Bot, Rules, deadwood
from arena.sdk.loading import BotMaker
from arena.training import Opponent, SeededGame

SHORT = Rules(target=30)


class Listener(Bot):
    def setup(self):
        self.games = []

    def observe(self, event):
        if event.kind == "deal" and event.number == 0:
            self.heard = []
            self.games.append(self.heard)
        self.heard.append(event)

    def take_upcard(self, view):
        return self.random.random() < 0.2

    def discard(self, view):
        return min(view.legal_discards, key=lambda card: deadwood(view.hand - card))


def test_it_hears_its_whole_game_whoever_moves_last():
    maker = BotMaker(Listener)
    opponent, learner = Opponent(maker), Opponent(BotMaker(Listener))
    last_movers = set()
    for seed in range(6):
        game = SeededGame(seed, SHORT)
        while not game.result:
            mover = game.seat
            opponent.step(game) if mover == 1 else game.step(*learner.decide(game))
        last_movers.add(mover)
        *events, end = maker.new_bot(0).games[seed]
        assert events == [event for hand in game.engine.hands for event in hand.events[1]]
        assert (end.won, end.scores) == (game.result.winner == 1, game.result.scores[::-1])
    assert last_movers == {0, 1}


def test_games_that_are_stepped_in_turn_do_not_disturb_each_other():
    opponent = Opponent(BotMaker(Listener))
    alone, first, second = (SeededGame(3, SHORT) for _ in range(3))
    while not alone.result:
        opponent.step(alone)
    while not first.result:
        opponent.step(first)
        opponent.step(second)
    moves = [[hand.moves for hand in game.engine.hands] for game in (alone, first, second)]
    assert moves[0] == moves[1] == moves[2]
    with pytest.raises(ValueError, match="over"):
        opponent.step(alone)


def test_its_exception_is_raised_as_it_is():
    class Broken(Listener):
        def take_upcard(self, view):
            return {}["plan"]

    with pytest.raises(KeyError, match="plan"):
        Opponent(BotMaker(Broken)).step(SeededGame(1))
