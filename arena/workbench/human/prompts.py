"""What the page says to a person who may never have played. It draws a card's name as the card."""

from typing import NamedTuple

from arena.presenters.text import counted
from arena.sdk.view import View
from arena.viewer.story import HandStory
from referee.gin.cards import CardSet
from referee.gin.events import Ending, GameEnded
from referee.gin.hand import DEAD_STOCK, Phase
from referee.gin.melding import least_deadwood
from referee.gin.rules import Rules

_LOW_STOCK = 6
_WHO = ("You", "The bot")


class Prompt(NamedTuple):
    headline: str
    sentences: list[str]


THINKING = Prompt("It is the bot’s turn.", [])
STARTING = Prompt("The bot is starting.", [])
NOT_STARTED = Prompt(
    "The bot could not be started.", ["The terminal says why. Mend it, and then try again."]
)
FINISHED = Prompt("Thank you for playing.", ["You can close this tab."])


def for_turn(view: View) -> Prompt:
    if view.phase is Phase.DISCARD:
        return Prompt("Choose a card to discard.", _discarding(view))
    if view.phase is Phase.FIRST_UPCARD:
        if_passed = (
            "The bot did not want it. If you pass too, the bot draws from the stock."
            if view.dealer
            else "If you pass, the bot may take it. If it passes too, you draw from the stock."
        )
        return Prompt(f"Take {view.upcard}, or pass.", [if_passed, _aim(view)])
    sentences = [_aim(view)]
    if view.stock_size <= _LOW_STOCK:
        sentences.append(f"The hand is void when the stock is down to {DEAD_STOCK} cards.")
    return Prompt(f"Take {view.upcard}, or draw from the stock.", sentences)


def for_showdown(hand: HandStory, rules: Rules) -> Prompt:
    knocker, winner = hand["knocker"], hand["winner"]
    if knocker is None or winner is None:
        return Prompt(
            "Nobody scores.", ["Play ran out before anyone knocked, so the hand is void."]
        )
    spreads = [hand["holdings"][place] for place in hand["positions"][-1]["held"]]
    attack, defence, defender = spreads[knocker], spreads[1 - knocker], _WHO[1 - knocker]
    feat = f"knocked with {attack['deadwood']}" if attack["deadwood"] else "went gin, with no"
    sentences = [f"{_WHO[knocker]} {feat} deadwood."]
    if laid := defence.get("layoffs"):
        melds = "the bot’s melds" if knocker else "your melds"
        sentences.append(
            f"{defender} laid off {laid} on {melds}, which left {defence['deadwood']}."
        )
    else:
        sentences.append(f"{defender} had {defence['deadwood']}.")
    if winner != knocker:
        sentences.append("That is no more than the knocker had, so it is an undercut.")
    if hand["multiplier"] > 1:
        sentences.append("The first upcard was a spade, which doubles the points.")
    sentences.append(f"So the hand is worth {hand['arithmetic']} = {hand['points']}.")
    if bonus := sum(sheet["bonus"] for sheet in hand["sheets"]):
        sentences.append(f"Reaching {rules.target} adds {bonus} in bonuses.")
    points = counted(hand["points"], "point")
    return Prompt(f"{'The bot scores' if winner else 'You score'} {points}.", sentences)


def for_ending(end: GameEnded, reason: str) -> Prompt:
    """`reason` is why the bot forfeited, if it did, as in "raised KeyError"."""
    if end.ending.is_forfeit and end.won:
        why = [f"It {reason.rstrip('.')}.", "The terminal may say more."]
        return Prompt("You win, because the bot forfeited the game.", why)
    if end.ending.is_forfeit:
        return Prompt("You resigned, so the bot wins the game.", [])
    mine, theirs = end.scores
    headline = {
        True: f"You win the game, {mine}–{theirs}.",
        False: f"The bot wins the game, {theirs}–{mine}.",
        None: f"The game is drawn, {mine}–{theirs}.",
    }[end.won]
    stalled = end.ending is Ending.STALLED
    return Prompt(headline, ["Play stalled before the target was reached."] if stalled else [])


def deadwood_after(view: View) -> dict[str, int]:
    """What each legal discard would leave."""
    return {str(card): least_deadwood(view.hand.mask ^ card.bit) for card in view.legal_discards}


def _aim(view: View) -> str:
    limit = f"{view.knock_limit} or less" if view.knock_limit else "0"
    return (
        "Collect melds: three or more of a rank, or in a row in one suit. Your other cards are "
        f"deadwood, and you may knock when they add up to {limit}."
    )


def _discarding(view: View) -> list[str]:
    sentences = []
    if view.drawn not in view.legal_discards:
        sentences.append(f"You cannot discard {view.drawn}, because you have just taken it.")
    left = deadwood_after(view)
    if gins := CardSet(card for card in view.legal_knocks if not left[str(card)]):
        sentences.append(f"You have gin! Choose {_either(gins)}, and then knock.")
    elif view.legal_knocks:
        choices = _either(view.legal_knocks)
        sentences.append(f"You may knock, which ends the hand, if you discard {choices}.")
    else:
        sentences.append("Aces count 1 and face cards 10, so high deadwood costs you most.")
    if view.stock_size <= DEAD_STOCK:
        sentences.append("This is the last turn. Unless you knock, the hand is void.")
    return sentences


def _either(cards: CardSet) -> str:
    *others, last = map(str, cards)
    return f"{', '.join(others)} or {last}" if others else last
