"""Replays that are the same on every run, played on the real engine by a greedy policy."""

from arena.replays.format import FORMAT, describe_hand, new_game
from referee.gin.deal import commitment
from referee.gin.events import Ending
from referee.gin.hand import Phase
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, PASS, TAKE
from referee.gin.rules import Rules

NONCES = [bytes(16)] * 2


def greedy(hand):
    held, legal = hand.cards[hand.turn], hand.legal_moves()
    if hand.phase is Phase.DISCARD:
        return min(legal, key=lambda move: (least_deadwood(held ^ 1 << move % KNOCK), -move))
    return TAKE if least_deadwood(held | 1 << hand.upcard) < least_deadwood(held) else legal[1]


def played(seed=0, preset="standard", *, timeout_after=None, policy=greedy, **changes):
    rules, secret = Rules.preset(preset).changed(changes), bytes([seed]) * 32
    game, moves = new_game(rules, secret, NONCES), 0
    while game.result is None:
        if moves == timeout_after:
            game.forfeit(game.hand.turn, Ending.TIMEOUT)
        else:
            game.play(policy(game.hand))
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


def blundered(seed=40, **changes):
    """A game in which seat 0 fails to knock, seat 1 breaks a meld, and each draws badly, once.

    Also returns the seat and the kind of each of those, by its hand and move.
    """
    planted = {}

    def policy(hand):
        move, legal, held = greedy(hand), hand.legal_moves(), hand.cards[hand.turn]
        if hand.phase is Phase.DRAW:
            kind, blunder = "drawing", sum(legal) - move
        elif hand.turn == 0 and KNOCK <= move < PASS:
            kind, blunder = "knocking", move - KNOCK
        elif hand.turn == 1 and move < KNOCK and least_deadwood(held) < 30:
            kind, blunder = "discarding", max(legal, key=lambda m: least_deadwood(held ^ 1 << m))
        else:
            return move
        if (hand.turn, kind) in planted.values():
            return move
        planted[hand.events[0][0].number + 1, len(hand.moves) + 1] = hand.turn, kind
        return blunder

    return played(seed, policy=policy, **changes), planted


def walkover(winner):
    undealt = {"secret": None, "commitment": None, "nonces": [], "hands": [], "scores": [0, 0]}
    return played(timeout_after=0) | undealt | {"ending": "walkover", "winner": winner}
