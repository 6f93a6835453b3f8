"""A replay dealt again from its secret, and played again move by move."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.errors import ArenaError
from arena.replays.format import Replay, ReplayHand, new_game
from arena.replays.numbering import MoveNumber, move_number
from referee.gin.cards import MalformedCard, mask_of
from referee.gin.deal import NONCE_SIZE, SECRET_SIZE
from referee.gin.game import Game
from referee.gin.moves import KNOCK, PASS, IllegalMove, MalformedMove, parse_move
from referee.gin.rules import BadRules, Rules


class BadReplay(ArenaError):
    """A replay breaks the rules, or disagrees with its own deal."""

    def __init__(self, replay: Replay, problem: str) -> None:
        super().__init__(f"Game {replay['id'][:40]!r}: {problem}.")


class Decision(NamedTuple):
    """A recorded move that is about to be made."""

    hand_number: int
    index_in_hand: int
    seat: int
    move: int
    melds: list[int] | None

    @property
    def number(self) -> MoveNumber:
        return move_number(self.hand_number, self.index_in_hand)


def rules_of(replay: Replay) -> Rules:
    try:
        return Rules().changed(replay["rules"])
    except BadRules as error:
        raise BadReplay(replay, f"its rules are wrong. {str(error).rstrip('.')}") from None


def redeal(replay: Replay) -> Game:
    """The game before its first move. A walkover has none."""
    try:
        secret = bytes.fromhex(replay["secret"] or "")
        nonces = [bytes.fromhex(nonce) for nonce in replay["nonces"]]
    except (KeyError, TypeError, ValueError):
        raise BadReplay(replay, "its secret or nonces are missing or not hexadecimal") from None
    if [len(secret), *map(len, nonces)] != [SECRET_SIZE, NONCE_SIZE, NONCE_SIZE]:
        raise BadReplay(replay, "it needs a secret of 32 bytes and two nonces of 16")
    return new_game(rules_of(replay), secret, nonces)


def decisions(replay: Replay, game: Game) -> Iterator[Decision]:
    """Play the replay into `game` (from `redeal`), pausing before each move that a bot chose."""
    for number, recorded in enumerate(replay["hands"]):
        if game.result or len(game.hands) != number + 1:
            state = "the game was over" if game.result else "the hand before it had not ended"
            raise BadReplay(replay, f"hand {number + 1} is recorded, but {state}")
        hand = game.hand
        while (index := len(hand.moves)) < len(recorded["moves"]):
            try:
                if hand.showdown:
                    raise IllegalMove("moved after the hand was over")
                move = parse_move(str(recorded["moves"][index]))
                melds = _named_melds(recorded, hand.turn) if KNOCK <= move < PASS else None
                yield Decision(number, index, hand.turn, move, melds)
                game.play(move, melds)
            except (IllegalMove, MalformedMove, MalformedCard) as error:
                who = f"seat {hand.turn} " if isinstance(error, IllegalMove) else ""
                raise BadReplay(replay, f"{move_number(number, index)}: {who}{error}") from None


def played_to_the_end(replay: Replay) -> Game:
    game = redeal(replay)
    for _ in decisions(replay, game):
        pass
    return game


def _named_melds(recorded: ReplayHand, seat: int) -> list[int]:
    match recorded.get("melds"):
        case [list(), list()] as melds:
            return [mask_of(str(meld)) for meld in melds[seat]]
    raise MalformedMove("the knock has no melds recorded")
