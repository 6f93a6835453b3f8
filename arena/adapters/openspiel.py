"""This adapter lets a bot or a policy that was written for OpenSpiel play in the arena."""

from collections.abc import Iterator
from functools import cache, cached_property
from random import Random
from typing import Any

from arena.sdk import DECK, Bot, Card, CardSet, Phase, View, deadwood
from arena.sdk.engine import PASS, STOCK, TAKE, Hand, IllegalMove
from arena.sdk.loading import BrokenBot
from arena.training.sampling import sample_hand

try:
    import pyspiel
except ModuleNotFoundError:
    raise BrokenBot(
        "needs OpenSpiel, which is not installed: pip install 'gin-arena[openspiel]'"
    ) from None

__all__ = ["OpenSpielBot", "pyspiel"]

_GIN = pyspiel.gin_rummy
_TAKE, _STOCK, _PASS = _GIN.DRAW_UPCARD_ACTION, _GIN.DRAW_STOCK_ACTION, _GIN.PASS_ACTION
# OpenSpiel's suits run SCDH, and ours CDHS.
_THEIR_ID = [(card.id + 13) % 52 for card in DECK]
_OUR_CARD = {_THEIR_ID[card.id]: card for card in DECK}


class OpenSpielBot(Bot):
    """Extend this class and override `make_player` to enter an OpenSpiel player.

    For each decision, the adapter deals the hidden cards at random, restarts the player, and tells
    it the whole hand so far. docs/training.md lists where OpenSpiel's rules differ.
    """

    def make_player(self, game: Any, player_id: int) -> Any:
        """Return a `pyspiel.Bot`, or a policy with `action_probabilities`, for OpenSpiel's `game`.

        `player_id` is 1 for the dealer and 0 for the other player. Within a game, this is called
        once for each player id and knock limit that comes up.
        """
        raise NotImplementedError(f"{type(self).__name__} has no make_player method")

    def take_upcard(self, view: View) -> bool:
        """Ask the OpenSpiel player whether to take the upcard. You need not override this."""
        return bool(_step(*self.__position(view)) == _TAKE)

    def discard(self, view: View) -> Card:
        """Ask the OpenSpiel player for its discard.

        If it throws back an upcard and the rules forbid that, discard for the least deadwood.
        """
        player, state = self.__position(view)
        action = _step(player, state)
        self.__knocks = bool(action == _GIN.KNOCK_ACTION)
        self.__melds: list[CardSet] | None = None
        card = _OUR_CARD[_step(player, state) if self.__knocks else action]
        if card not in view.legal_discards:  # OpenSpiel lets a taken upcard be thrown back
            return min(view.legal_discards, key=lambda other: deadwood(view.hand - other))
        if self.__knocks:
            self.__melds = list(_laid_melds(player, state))
        return card

    def knock(self, view: View, discard: Card) -> bool:
        """Return whether the OpenSpiel player knocked when it chose its discard."""
        return self.__knocks

    def spread(self, view: View, discard: Card) -> list[CardSet] | None:
        """Return the melds that the OpenSpiel player laid down, or None if its discard was
        replaced.
        """
        return self.__melds

    @cached_property
    def __players(self) -> dict[tuple[int, int], Any]:
        return {}

    def __position(self, view: View) -> tuple[Any, Any]:
        """The player, brought up to date, and the state in which it is to move."""
        limit = min(view.knock_limit, _GIN.DEFAULT_KNOCK_CARD)  # the most that it can observe
        blank = _blank_state(limit, view.rules.gin_bonus, view.rules.undercut_bonus)
        key = int(view.dealer), limit
        if key not in self.__players:
            made = self.make_player(blank.get_game(), int(view.dealer))
            is_policy = hasattr(made, "action_probabilities")
            self.__players[key] = _PolicyPlayer(made, self.random) if is_policy else made
        player, hand = self.__players[key], sample_hand(view, self.random)
        state = _play_through(player, blank, _history(hand))
        if state.is_terminal():
            state = _play_through(player, blank, _short_history(hand))
        return player, state


class _PolicyPlayer:
    """OpenSpiel's own PolicyBot gives up when the only legal action is 0, the ace of spades."""

    def __init__(self, policy: Any, random: Random) -> None:
        self._policy, self._random = policy, random

    def step(self, state: Any) -> Any:
        chances = self._policy.action_probabilities(state)
        return self._random.choices(list(chances), list(chances.values()))[0]

    def restart(self) -> None:
        """A policy remembers nothing."""

    def inform_action(self, state: Any, player_id: int, action: int) -> None:
        """A policy reads the history from the state."""


@cache
def _blank_state(knock_limit: int, gin_bonus: int, undercut_bonus: int) -> Any:
    """Kept to be cloned, since a new state works out every meld again."""
    rules = {"knock_card": knock_limit, "gin_bonus": gin_bonus, "undercut_bonus": undercut_bonus}
    return pyspiel.load_game("gin_rummy", rules).new_initial_state()


@cache
def _meld_actions() -> dict[int, CardSet]:
    melds = _GIN.GinRummyUtils(13, 4, 10).int_to_meld
    return {
        _GIN.MELD_ACTION_BASE + number: CardSet(_OUR_CARD[card] for card in cards)
        for number, cards in melds.items()
    }


def _step(player: Any, state: Any) -> int:
    action = int(player.step(state.clone()))
    if action not in state.legal_actions():
        raise IllegalMove(f"chose action {action}, which OpenSpiel does not allow here")
    state.apply_action(action)
    return action


def _laid_melds(player: Any, state: Any) -> Iterator[CardSet]:
    while (action := _step(player, state)) != _PASS:
        yield _meld_actions()[action]


def _play_through(player: Any, blank: Any, actions: Iterator[int]) -> Any:
    state = blank.clone()
    player.restart()
    for action in actions:
        if state.is_terminal():
            break
        player.inform_action(state, state.current_player(), action)
        state.apply_action(action)
    return state


def _history(hand: Hand) -> Iterator[int]:
    """The deal and the moves as OpenSpiel's actions. Its player 0 is always the non-dealer."""
    deck = [_THEIR_ID[card] for card in hand.deck]
    yield from deck[:20] if hand.dealer else deck[10:20] + deck[:10]
    from_top = iter(deck[20:])
    yield next(from_top)
    for move in hand.moves:
        if move == STOCK:
            yield from (_STOCK, next(from_top))
        else:
            yield _TAKE if move == TAKE else _PASS if move == PASS else _THEIR_ID[move]


def _short_history(hand: Hand) -> Iterator[int]:
    """Another way to the same hands, pile and stock, in which nobody keeps what they draw.

    OpenSpiel ends a hand at the 50th take, or at two throw-backs in a row; the arena plays on.
    """
    held, pile, last_draw = hand.cards[:], hand.pile[:], []
    if hand.phase is Phase.DISCARD:
        if hand.moves[-1] == TAKE:
            drawn, last_draw = hand.upcard, [_TAKE]
            pile.append(drawn)
        else:
            drawn = hand.deck[-len(hand.stock) - 1]
            last_draw = [_STOCK, _THEIR_ID[drawn]]
        held[hand.turn] ^= 1 << drawn
    for seat in (1 - hand.dealer, hand.dealer):
        yield from (_THEIR_ID[card.id] for card in CardSet.from_mask(held[seat]))
    first, *rest = (_THEIR_ID[card] for card in pile)
    yield first
    if len(pile) % 2 != (hand.turn == hand.dealer):  # each card of the pile takes one turn
        yield _PASS
    yield from (_TAKE, first)
    for card in rest:
        yield from (_STOCK, card, card)
    yield from last_draw
