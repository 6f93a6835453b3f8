import random

from arena.competitions.thinking import milliseconds_by_seat, seconds_a_hand
from arena.seating.table_loop import Reply, dealt_table, play_table
from referee.clock import NO_CLOCK
from referee.gin.cards import cards_in
from referee.gin.melding import best_discards
from referee.gin.moves import KNOCK
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord


def test_each_seat_gets_the_time_that_the_referee_charged_it():
    chance, charged = random.Random(1), [0, 0]
    table = dealt_table(1, 1, bytes(32), Rules(target=200), NO_CLOCK)

    def reply_of(_):
        hand, seconds = table.game.hand, chance.randrange(3)
        charged[hand.turn] += 1000 * seconds
        move = chance.choice(hand.legal_moves())
        if hand.legal_discards and len(table.game.hands) % 3:  # every third hand is left to chance
            card = cards_in(best_discards(hand.cards[hand.turn], hand.legal_discards))[0]
            move = card.id + KNOCK * bool(card.bit & hand.legal_knocks)
        return Reply(seconds, move)

    play_table(table, reply_of)
    assert len({hand.showdown.knocker for hand in table.game.hands}) == 3  # some hands are void
    record = table.record()
    assert milliseconds_by_seat(record) == charged
    assert seconds_a_hand([(record, 0)]) == charged[1] / 1000 / len(record.hands)
    assert seconds_a_hand([(GameRecord(), 0)]) is None
