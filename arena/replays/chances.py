"""The moments of a game at which chance had a say: each deal, and each draw from the stock."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from arena.replays.playback import Decision
from referee.gin.cards import ALL_CARDS, VALUES, cards_in
from referee.gin.game import Game
from referee.gin.hand import Hand
from referee.gin.melding import best_melds, least_deadwood
from referee.gin.moves import KNOCK, PASS, STOCK
from referee.gin.scores import Sheet

Habits: TypeAlias = Counter[str]
"""What a bot has been seen to do. It tells the value function what to expect of the bot."""

_OPENING_TURNS = 4  # enough discards to judge a bot by


class Chance(NamedTuple):
    """`seat` got `card`. At the deal that is the upcard, which the non-dealer is offered first.

    Sets of cards are masks. All but `card` was settled before the draw.
    """

    hand_number: int
    seat: int
    is_deal: bool
    card: int
    held: int
    other: int
    stock: int
    knock_limit: int
    multiplier: int
    score: int
    other_score: int
    haste: int
    """From -10 for a bot that waits for gin to 10 for one that knocks whenever it may."""
    other_haste: int
    greed: int
    """Up to 10, for a bot that always throws its highest unmelded card."""
    other_greed: int


def chances(game: Game, moves: Iterable[Decision], habits: Sequence[Habits]) -> Iterator[Chance]:
    """Watch `moves` being played into a new `game`, adding to each seat's `habits` on the way."""
    hand, heard, moves = None, 0, iter(moves)
    while True:
        decision = next(moves, None)
        if game.hand is not hand:
            hand = game.hand
            yield _chance(game, habits, is_deal=True)
        elif len(hand.moves) > heard and hand.moves[-1] == STOCK:
            yield _chance(game, habits, is_deal=False)
        if decision is None:
            return
        heard = len(hand.moves)
        if decision.move < PASS:
            _note_discard(hand, decision.move, habits[hand.turn])


def _chance(game: Game, habits: Sequence[Habits], is_deal: bool) -> Chance:
    hand = game.hand
    seat = hand.turn
    card = 1 << hand.deck[-len(hand.stock) - 1]
    held, other = hand.cards[seat] & ~card, hand.cards[1 - seat]
    points = _deciding_sheet(game.sheets).points
    own, others = habits[seat], habits[1 - seat]
    return Chance(
        len(game.hands) - 1,
        seat,
        is_deal,
        card,
        held,
        other,
        ALL_CARDS ^ held ^ other ^ sum([1 << thrown for thrown in hand.pile]),
        hand.knock_limit,
        hand.multiplier,
        points[seat],
        points[1 - seat],
        _leaning(own["knocked"], own["waited"]),
        _leaning(others["knocked"], others["waited"]),
        _leaning(own["threw highest"], own["kept highest"]),
        _leaning(others["threw highest"], others["kept highest"]),
    )


def _note_discard(hand: Hand, move: int, habits: Habits) -> None:
    held, card = hand.cards[hand.turn], move % KNOCK
    if hand.legal_knocks:
        if least_deadwood(held & ~(1 << card)):
            habits["knocked" if move >= KNOCK else "waited"] += 1
    elif hand.turns_played < _OPENING_TURNS:
        loose = cards_in(held ^ sum(best_melds(held)))
        kept_higher = any(other.value > VALUES[card] for other in loose)
        habits["kept highest" if kept_higher else "threw highest"] += 1


def _leaning(yes: int, no: int) -> int:
    return round(10 * (yes - no) / (yes + no + 1))


def _deciding_sheet(sheets: Sequence[Sheet]) -> Sheet:
    """In Hollywood, the middle one by lead: whoever wins it usually wins two."""
    return sorted(sheets, key=lambda sheet: sheet.points[0] - sheet.points[1])[len(sheets) // 2]
