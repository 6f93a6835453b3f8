"""Replays that are the same on every run, played on the real engine by a greedy policy."""

from arena.replays.format import FORMAT, describe_hand, new_game
from referee.gin.deal import commitment
from referee.gin.events import Ending
from referee.gin.hand import Phase
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, TAKE
from referee.gin.rules import Rules

NONCES = [bytes(16)] * 2


def greedy(hand):
    held, legal = hand.cards[hand.turn], hand.legal_moves()
    if hand.phase is Phase.DISCARD:
        return min(legal, key=lambda move: (least_deadwood(held ^ 1 << move % KNOCK), -move))
    return TAKE if least_deadwood(held | 1 << hand.upcard) < least_deadwood(held) else legal[1]


def played(seed=0, preset="standard", *, timeout_after=None, **changes):
    rules, secret = Rules.preset(preset).changed(changes), bytes([seed]) * 32
    game, moves = new_game(rules, secret, NONCES), 0
    while game.result is None:
        if moves == timeout_after:
            game.forfeit(game.hand.turn, Ending.TIMEOUT)
        else:
            game.play(greedy(game.hand))
        moves += 1
    return {
        "format": FORMAT,
        "id": f"match-{seed}",
        "players": [{"name": "ada", "version": 3}, {"name": "bob", "version": 1}],
        "rules": rules.as_dict(),
        "commitment": commitment(secret).hex(),
        "secret": secret.hex(),
        "nonces": [nonce.hex() for nonce in NONCES],
        "hands": [describe_hand(hand) for hand in game.hands],
        "ending": game.result.ending.value,
        "reason": None,
        "winner": game.result.winner,
        "scores": list(game.result.scores),
        "sheets": [list(sheet.points) for sheet in game.sheets],
    }


def walkover(winner):
    undealt = {"secret": None, "commitment": None, "nonces": [], "hands": [], "scores": [0, 0]}
    return played(timeout_after=0) | undealt | {"ending": "walkover", "winner": winner}
