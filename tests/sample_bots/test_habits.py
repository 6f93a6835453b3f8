"""What each sample bot does in set positions."""

import pytest

from arena.sdk import CardSet, HandEnded, Outcome, Rules, Spread, View
from tests.sample_bots.table import (
    after_drawing,
    answer,
    answers,
    maker,
    position,
    throw_back_draws,
)

THINKERS = ["simple", "heuristic", "expert", "champion"]
RAGGED = "AC 2C 3C 7D 7H 9C TC 4S QH KD"
THREE_MELDS = "AC 2C 3C 7C 7D 7H 9D TD JD 5S"


def test_random_makes_every_legal_move():
    assert answers("random", position(RAGGED, "5H")) == {"take", "pass"}
    assert answers("random", position(RAGGED, "5H", moves=["take"]), 200) == set(RAGGED.split())


def test_random_knocks_with_any_discard_that_allows_it():
    assert answers("random", after_drawing(THREE_MELDS, "QH")) == {"knock QH", "knock 5S"}


@pytest.mark.parametrize(
    ("upcard", "move"),
    [
        ("7S", "take"),
        ("4C", "take"),
        ("JC", "take"),
        ("8C", "take"),
        ("AS", "pass"),
        ("QD", "pass"),
    ],
)
def test_simple_takes_only_a_card_that_melds(upcard, move):
    assert answers("simple", position(RAGGED, upcard)) == {move}


def test_simple_does_not_run_round_the_corner():
    assert answers("simple", position("QC KC 2D 3H 5S 7D 9H JS 4C 6H", "AC")) == {"pass"}


def test_simple_discards_for_least_deadwood_with_ties_at_random():
    assert answers("simple", after_drawing(RAGGED, "2H")) == {"TC", "QH", "KD"}


def test_simple_never_repeats_a_drawn_and_discarded_pair_in_a_hand():
    bot, hand = maker("simple").new_bot(0), after_drawing(RAGGED, "2H")
    thrown = [answer(bot, hand) for _ in range(4)]
    assert set(thrown[:3]) == {"TC", "QH", "KD"}
    assert thrown[3] == "9C"


def test_simple_knocks_at_once_and_gin_only_does_not():
    hand = after_drawing(THREE_MELDS, "QH")
    assert answers("simple", hand) == {"knock QH"}
    assert answers("gin_only", hand) == {"QH"}


@pytest.mark.parametrize("name", [*THINKERS, "gin_only"])
def test_gin_is_taken_and_declared(name):
    assert answers(name, position(THREE_MELDS, "4C"), 3) == {"take"}
    assert answers(name, position(THREE_MELDS, "4C", moves=["take"]), 3) == {"knock 5S"}


@pytest.mark.parametrize("name", THINKERS)
def test_a_third_of_a_kind_is_taken_and_a_lone_court_card_is_not(name):
    assert answers(name, position(RAGGED, "7S"), 3) == {"take"}
    assert answers(name, position(RAGGED, "JS"), 3) == {"pass"}


@pytest.mark.parametrize("name", ["heuristic", "expert", "champion"])
def test_a_near_meld_is_kept_before_lower_lone_cards(name):
    hand = after_drawing("AC 2C 3C 5D 5H 5S TH JH 9C 2D", "AS")
    assert answers(name, hand, 3) <= {"9C", "2D", "AS"}
    assert answers("simple", hand) == {"TH", "JH"}


@pytest.mark.parametrize("name", ["heuristic", "expert", "champion"])
@pytest.mark.parametrize(("taken", "safe"), [("KS", "QH"), ("QC", "KD")])
def test_the_rank_that_the_opponent_took_is_held_back(name, taken, safe):
    hand = position(
        "AC 2C 3C 5D 5H 5S 2D 6C QH KD",
        taken,
        theirs="8S",
        stock="AS",
        moves=["pass", "take", "8S", "stock"],
    )
    assert answers(name, hand, 3) == {safe}


def late(stock_size=16, **more):
    """Seat 0 can knock with 5 deadwood, and 4C, 7S, 8D and QD are unseen."""
    hand = after_drawing(THREE_MELDS, "KH", theirs="4C 7S 8D QD 2S 2H 3S 3H 4H 4S", **more)
    return throw_back_draws(hand, stock_size)


@pytest.mark.parametrize("name", ["heuristic", "expert", "champion"])
def test_it_knocks_early_but_waits_later(name):
    early = after_drawing("AC 2C 3C 7C 7D 7H AD 2S AH 3D", "QH")
    assert answers(name, early, 3) == {"knock QH"}
    assert not answer(maker(name).new_bot(0), late(20)).startswith("knock")


@pytest.mark.parametrize("name", ["expert", "champion"])
def test_it_knocks_when_a_few_points_win_the_game(name):
    def move(scores):
        return answer(maker(name).new_bot(0), late(24, scores=scores))

    assert not move((0, 0)).startswith("knock")
    assert move((98, 90)).startswith("knock")


@pytest.mark.parametrize("name", ["expert", "champion"])
def test_it_knocks_on_its_last_turn(name):
    def move(max_turns):
        return answer(maker(name).new_bot(0), late(24, rules=Rules(max_turns=max_turns)))

    assert not move(100).startswith("knock")
    assert move(8).startswith("knock")


def test_expert_reads_a_taken_card_and_a_discard():
    hand = position(RAGGED, "5H", theirs="JS", moves=["pass", "take", "JS"])
    reading = maker("expert").new_bot(0).read(View.of(hand))
    five, jack, king = (CardSet(name)[0].id for name in ("5D", "JD", "KS"))
    assert reading.wanted[five] > 2 * reading.wanted[jack]
    assert reading.wanted[five] > 2 * reading.wanted[king]


def test_expert_learns_whether_its_opponent_waits():
    low = Spread(CardSet(THREE_MELDS), (), CardSet(), 5)
    view = View.of(position(RAGGED, "5H"))

    def patience(*hands):
        bot = maker("expert").new_bot(0)
        bot.read(view)
        for ended in hands:
            bot.observe(ended)
        return bot.read(view).situation[-1]

    knocked = HandEnded(Outcome.KNOCK, False, False, 10, (low, low))
    waited = HandEnded(Outcome.UNDERCUT, True, False, 25, (low, low))
    assert patience(knocked) < patience() < patience(waited)
