"""A guess at the hidden cards that fits everything one seat has seen."""

from random import Random

from arena.sdk import View
from arena.sdk.engine import PASS, STOCK, TAKE, Hand

_UPCARD = 20  # its place in a deck: after both hands, before the stock
_DRAWS_AND_PASS = {"pass": PASS, "take": TAKE, "stock": STOCK}


def sample_hand(view: View, random: Random) -> Hand:
    """A hand of the engine, played up to `view`, so that `View.of(hand)` shows the same.

    Every deck that fits the view is equally likely: nothing is inferred from how the opponent
    chose to play.
    """
    deal, seat = view.deal, view.seat
    sheets = [pair[::-1] if seat else pair for pair in deal.sheets]
    dealer = seat if deal.dealer else 1 - seat
    hand = Hand(view.rules, _sample_deck(view, random), dealer, deal.number, sheets)
    for made, (kind, _, card) in enumerate(view.moves):
        if made == len(hand.moves):  # or else it is the forced draw, which the engine has made
            hand.play(card.id if card and kind == "discard" else _DRAWS_AND_PASS[kind])
    return hand


def _sample_deck(view: View, random: Random) -> list[int]:
    deck = [0] * 52
    my_first, their_first = (10, 0) if view.seat else (0, 10)
    deck[my_first : my_first + 10] = [card.id for card in view.deal.hand]
    deck[_UPCARD] = view.deal.upcard.id

    hidden = list(range(their_first, their_first + 10))  # places of the opponent's unseen cards
    top = _UPCARD + 1
    taken = 0  # a card that the opponent took from the pile has its place already
    for kind, mine, card in view.moves:
        if kind == "stock":
            if card:
                deck[top] = card.id
            else:
                hidden.append(top)
            top += 1
        elif card and not mine:
            if kind == "take":
                taken |= card.bit
            elif not taken & card.bit:
                deck[hidden.pop(random.randrange(len(hidden)))] = card.id

    unseen = [card.id for card in view.unseen]
    random.shuffle(unseen)
    for place, card_id in zip([*hidden, *range(top, 52)], unseen, strict=True):
        deck[place] = card_id
    return deck
