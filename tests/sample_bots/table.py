"""Set positions and whole games for the sample bots, on the real engine."""

from functools import cache, partial
from pathlib import Path

from arena.sdk import Card, Rules, View
from arena.sdk.engine import MOVE_NAMES, Game, Hand, decide, parse_move, shuffled_deck
from arena.sdk.loading import load

ROOT = Path(__file__).parents[2]
STANDARD = Rules()
FILES = {
    "expert": "sample_bots/expert/bot.py",
    "champion": "sample_bots/champion/bot.py",
    "gin_only": "tools/bots/gin_only.py",
}


@cache
def maker(name):
    return load(ROOT / FILES.get(name, f"sample_bots/{name}.py"))


def position(mine, upcard, *, theirs="", stock="", moves=(), rules=STANDARD, scores=(0, 0)):
    """Seat 0 holds `mine` and plays first. Cards that are not named are filled in from the top."""
    mine, theirs, stock = ([Card(c).id for c in text.split()] for text in (mine, theirs, stock))
    named = [*mine, *theirs, Card(upcard).id, *stock]
    rest = [card for card in reversed(range(52)) if card not in named]
    while len(theirs) < 10:
        theirs.append(rest.pop(0))
    deck = [*mine, *theirs, Card(upcard).id, *stock, *rest]
    assert sorted(deck) == list(range(52)) and len(mine) == 10
    hand = Hand(rules, deck, dealer=1, sheets=[scores])
    for move in moves:
        hand.play(parse_move(move))
    return hand


def after_drawing(mine, drawn, upcard="KS", **more):
    return position(mine, upcard, stock=drawn, moves=["pass", "pass"], **more)


def throw_back_draws(hand, until_stock):
    """Both seats discard what they draw, until seat 0 has just drawn from a stock this short."""
    while hand.turn or len(hand.stock) > until_stock:
        hand.play(View.of(hand).drawn.id)
        hand.play(parse_move("stock"))
    return hand


def answer(bot, hand):
    return MOVE_NAMES[decide(bot, View.of(hand))[0]]


def answers(name, hand, seeds=40):
    """Every move that a new bot makes here, over many seeds."""
    return {answer(maker(name).new_bot(seed), hand) for seed in range(seeds)}


def play(names, rules, seed):
    """A whole game. The engine raises on any illegal move."""
    bots = [maker(name).new_bot(2 * seed + seat) for seat, name in enumerate(names)]
    game = Game(rules, partial(shuffled_deck, f"test {seed}".encode(), (b"", b"")))
    while not game.result:
        hand = game.hand
        game.play(*decide(bots[hand.turn], View.of(hand)))
        if hand.showdown:
            for bot, events in zip(bots, hand.events, strict=True):
                for event in events:
                    bot.observe(event)
    return game
