"""Seeded games with their luck, in which seat 0 may try to gain from the adjustment."""

import random
from collections.abc import Callable, Iterator

from arena.analysis.adjustments import adjust
from arena.analysis.luck import chances
from arena.packaging.spec import locate
from arena.replays.format import MatchFacts, Player, expand, new_game
from arena.sdk import View
from arena.sdk.engine import decide
from arena.sdk.loading import load
from referee.clock import Clock
from referee.gin.rules import Rules
from referee.v1.game_pb2 import ENDING_LEFT, GameRecord
from referee.wire import ENDING_CODES

_PLAYERS = Player(name="a", version=1), Player(name="b", version=1)


def played(rules: Rules, games: int, bot: str = "simple", slips: float = 0) -> Iterator[GameRecord]:
    """`bot` has seat 0 against `simple`, and makes this share of its moves at random."""
    makers = [load(*locate(name)) for name in (bot, "simple", "random")]
    for number in range(games):
        lot = random.Random(f"{bot} {slips} {number}")
        record = GameRecord(secret=lot.randbytes(32), nonces=[bytes(16)] * 2)
        game = new_game(rules, record.secret, record.nonces)
        bots = [maker.new_bot(number) for maker in makers]
        while not game.result:
            slipped = game.hand.turn == 0 and lot.random() < slips
            game.play(*decide(bots[2 if slipped else game.hand.turn], View.of(game.hand)))
        ending, winner, scores = game.result
        record.MergeFrom(GameRecord(ending=ENDING_CODES[ending], winner=winner, scores=scores))
        for hand in game.hands:
            entry = record.hands.add(moves=bytes(hand.moves))
            if hand.showdown and hand.showdown.knocker is not None:
                spread = hand.showdown.spreads[hand.showdown.knocker]
                entry.melds.extend(meld.mask for meld in spread.melds)
        adjust(rules, record)
        yield record


def given_up(rules: Rules, record: GameRecord, when: Callable[[float], bool]) -> GameRecord:
    """The game as it goes if seat 0 forfeits as soon as its luck so far is to its liking.

    It knows that luck exactly, which no real bot could without seeing the other hand.
    """
    luck, replay = 0.0, expand(MatchFacts("0", _PLAYERS, rules, Clock()), record)
    for number, hand in enumerate(chances(replay)):
        for moves, chance in enumerate(hand):
            if when(luck := luck + chance.luck):
                cut = GameRecord(secret=record.secret, nonces=record.nonces, scores=[0, 0])
                cut.ending, cut.winner = ENDING_LEFT, 1
                cut.hands.extend(record.hands[:number])
                cut.hands.add(moves=record.hands[number].moves[:moves])
                adjust(rules, cut)
                return cut
    return record
