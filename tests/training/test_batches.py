"""A PolicyBot that answers all its waiting games in one call."""

import numpy as np
import pytest

from arena.sdk import deciding, session
from arena.sdk.batching import is_batched
from arena.sdk.deciding import Deciding
from arena.sdk.engine import STOCK, TAKE, decide
from arena.sdk.loading import BotMaker
from arena.sdk.session import BotCrashed, OpenGames
from arena.training import MOVE_COUNT, OBSERVATION_SIZE, PolicyBot, SeededGame, encode

WEIGHTS = np.random.default_rng(0).integers(1000, size=(OBSERVATION_SIZE, MOVE_COUNT))
VIEWS = {table: SeededGame(table).view() for table in range(1, 9)}
MARKED = encode(VIEWS[6])[0]


def best(observations, masks):
    return np.where(masks, observations.astype(int) @ WEIGHTS, -1).argmax(axis=-1)


def batched(choose):
    return type("Batched", (PolicyBot,), {"choose_batch": lambda _, *rows: choose(*rows)})


class Single(PolicyBot):
    def choose(self, observation, mask):
        return best(observation, mask)


def open_games(bot_class, watched=None):
    return OpenGames(BotMaker(bot_class), watched or Deciding(), 256)


def request(table, view):
    cards = view.hand.mask, view.upcard.id, view.stock_size
    legal = view.legal_discards.mask, view.legal_knocks.mask
    return table, list(view.events), view.phase, *cards, *legal, table  # so each has its own bank


def ask(games, views=VIEWS):
    """Begin a game at each view, and ask about them all."""
    for table, view in views.items():
        games.start(table, view.rules, view.seat, table)
    return list(games.answer(request(*each) for each in views.items()))


def crashes(bot_class):
    """By table. Every other game must get its usual move."""
    [answers] = ask(open_games(bot_class))
    for table, outcome, _ in answers:
        assert isinstance(outcome, BotCrashed) or outcome == decide(Single(), VIEWS[table])
    return {table: outcome for table, outcome, _ in answers if isinstance(outcome, BotCrashed)}


@pytest.fixture
def time(monkeypatch):
    """A clock that only the bot moves."""
    now = [0.0]
    monkeypatch.setattr(session, "perf_counter", lambda: now[0])
    monkeypatch.setattr(deciding.time, "perf_counter", lambda: now[0])
    return now


def costing(time, fixed, per_row=0.0):
    def choose(observations, masks):
        time[0] += fixed + per_row * len(masks)
        return masks.argmax(axis=1)

    return batched(choose)


def test_one_call_gives_each_game_its_own_move():
    sizes = []
    assert not crashes(batched(lambda *rows: sizes.append(len(rows[0])) or list(best(*rows))))
    assert sizes == [8]
    assert len({decide(Single(), view) for view in VIEWS.values()}) > 1


def test_a_single_decision_is_a_batch_of_one():
    game = SeededGame(1)
    for _ in range(40):
        move = decide(batched(best)(), game.view())
        assert move == decide(Single(), game.view())
        game.step(*move)


def test_the_hook_that_was_overridden_last_is_used():
    class Noisy(batched(best)):
        choose = Single.choose

    class Faster(Single):
        choose_batch = staticmethod(best)

    assert [is_batched(each) for each in (PolicyBot, Single, Noisy, Faster)] == [0, 0, 0, 1]


def is_marked(observations):
    return (observations == MARKED).all(axis=1)


def test_an_illegal_row_costs_its_own_game():
    def choose(observations, masks):
        moves = np.where(is_marked(observations), STOCK, best(observations, masks))
        masks[:] = True
        return moves

    [(table, crash)] = crashes(batched(choose)).items()
    assert table == 6
    assert "chose 106 (stock), which the mask does not allow" in crash.traceback


def test_a_batch_that_raises_costs_the_game_that_it_raises_for():
    def choose(observations, masks):
        return {}["plan"] if is_marked(observations).any() else best(observations, masks)

    [(table, crash)] = crashes(batched(choose)).items()
    assert (table, crash.reason) == (6, "raised KeyError")
    assert crash.traceback.count("Traceback") == 1


def test_a_batch_that_raises_for_no_game_alone_still_costs_one():
    lost = crashes(batched(lambda *rows: best(*rows) if len(rows[0]) < 8 else 1 / 0))
    assert list(lost) == [1]
    assert "in a batch of 8 games" in lost[1].traceback


@pytest.mark.parametrize(
    ("choose", "told"),
    [
        (lambda _, masks: masks.argmax(), "int64 values of shape ()"),
        (lambda _, masks: masks, "bool values of shape (1, 107)"),
        (lambda *rows: best(*rows) / 1, "float64 values of shape (1,)"),
        (lambda *_: None, "None"),
    ],
)
def test_a_result_of_the_wrong_shape_is_explained(choose, told):
    lost = crashes(batched(choose))
    assert len(lost) == 8
    assert f"choose_batch returned {told}; it must return one whole number" in lost[3].traceback


def test_the_call_is_shared_evenly_and_a_games_own_hooks_are_not(time):
    class Pondering(costing(time, 2.0)):
        def take_upcard(self, view):
            time[0] += 5.0 * (view.hand == VIEWS[6].hand)
            return super().take_upcard(view)

    [answers] = ask(open_games(Pondering))
    assert [seconds for *_, seconds in answers] == [0.25] * 5 + [5.25] + [0.25] * 2


def test_a_batch_hangs_after_every_free_time_and_one_bank(time):
    watched = Deciding()
    watched.set_clock(0.25, 30.0)
    ask(open_games(costing(time, 0.0), watched))
    assert watched.overtime == -(8 * 0.25 + 8)


def test_games_left_by_a_dead_process_are_first_asked_alone():
    game = SeededGame(1)
    game.step(TAKE)
    views = dict.fromkeys((1, 2, 3), game.view())
    games = open_games(batched(best))
    assert [len(answers) for answers in ask(games, views)] == [1, 1, 1]
    assert [len(answers) for answers in ask(games, views)] == [3]


@pytest.mark.parametrize(
    ("fixed", "per_row", "least", "most"), [(0.2, 1e-5, 256, 256), (0.0, 0.02, 2, 8)]
)
def test_only_a_bot_that_gets_cheaper_by_the_row_opens_many_tables(
    time, fixed, per_row, least, most
):
    games = open_games(costing(time, fixed, per_row))
    for _ in range(40):
        if (tables := games.tables) < 256:
            began = time[0]
            ask(games, dict.fromkeys(range(1, tables + 1), VIEWS[1]))
            games.rest(tables, time[0] - began)
    assert least <= games.tables <= most
