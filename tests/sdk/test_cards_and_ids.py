import numpy as np
import pytest

from arena.sdk import DECK, Card, CardSet, deadwood, engine

HELD = CardSet("AC 2C 3C 7C 7D 7H 7S 8S 9S QS KS")


def test_an_id_stands_for_a_card():
    ids = engine.ids_in(HELD.mask)
    assert ids == [card.id for card in HELD] and engine.cards_in(HELD.mask) == tuple(HELD)
    assert Card(5) is Card(np.int8(5)) is Card(Card("6C")) is DECK[5]
    assert CardSet(ids) == CardSet(np.array(ids)) == HELD
    assert deadwood(ids) == deadwood(HELD)
    assert [n for n in range(-1, 54) if n in HELD and np.int64(n) in HELD] == ids


def test_a_card_stands_for_an_id_and_cards_for_a_mask():
    king = Card("KS")
    assert (1 << king, HELD.mask >> king, engine.KNOCK + king) == (king.bit, 1, 103)
    assert (king // 13, king % 13) == (king.suit, king.rank)
    assert [engine.value(card) for card in DECK] == [card.value for card in DECK]
    for name in ("least_deadwood", "best_melds", "is_meld", "meldable", "value", "ids_in"):
        assert getattr(engine, name)(HELD) == getattr(engine, name)(HELD.mask)
    assert engine.best_discards(HELD, HELD) == engine.best_discards(HELD.mask, HELD.mask)
    assert engine.best_layoffs(CardSet("7C KS"), [CardSet("4C 5C 6C")]) == Card("7C").bit


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        (lambda: Card(52), "0 to 51"),
        (lambda: Card(-1), "0 to 51"),
        (lambda: Card(5.0), "a name such as 'TD' or an id"),
        (lambda: Card(None), "a name such as 'TD' or an id"),
        (lambda: CardSet(np.array([True, False])), "a name such as 'TD' or an id"),
        (lambda: HELD - 5, r"write Card\(5\) or CardSet.from_mask\(5\)"),
        (lambda: deadwood(np.uint64(7)), "could be an id or a mask"),
        (lambda: sum(HELD), "card.value"),
    ],
)
def test_a_mistake_gets_advice(mistake, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        mistake()
