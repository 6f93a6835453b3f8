"""The messages of every move, written straight as protobuf bytes.

Setting a request's thirteen fields from Python costs more than playing the move. All but the events
have a fixed width, so one struct call writes them, and nearly every event's bytes are known before.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from struct import Struct

from referee import wire
from referee.gin.events import Dealt, Event, HandEnded
from referee.gin.hand import Hand
from referee.v1 import referee_pb2 as pb

# Each value follows its tag: the field's number times 8, plus 0 for a varint (one byte here),
# 1 for eight bytes, 2 for a length and that many bytes, or 5 for four bytes.
_request = Struct("<BIBIBBBQBBBBBQBQBIBIBdBd").pack
_answer = Struct("<BBBIBIBBBBBI").pack
_deal = Struct("<BIBBBQBBBBBB").pack
_scores = Struct("<BIBI").pack
_showdown = Struct("<BBBI").pack
_knock = Struct("<BBBB").pack
_spread = Struct("<BBBQBQBB").pack
_meld = Struct("<BQ").pack
_ANSWER_SIZE, _SPREAD_SIZE, _MELD_SIZE = 19, 20, 9
_PHASES = wire.PHASE_CODES

# By identity, which is quicker to hash than a tuple; the engine makes each of these only once.
_MOVES = {
    id(moved): pb.Request(events=[message]).SerializeToString()
    for moved, message in wire.MOVED_MESSAGES
}


def pack_request(
    table: int,
    request_id: int,
    hand: Hand,
    scores: Sequence[int],
    time_left: float,
    time_charged: float,
    events: list[Event],
) -> bytes:
    """A RefereeFrame with one request, for the seat in turn. Frames can be joined end to end.

    Nothing here reads the other seat's cards or the stock's order.
    """
    seat = hand.turn
    # fmt: off
    request = _request(
        1 * 8 + 5, table,
        2 * 8 + 5, request_id,
        3 * 8 + 0, _PHASES[hand.phase],
        4 * 8 + 1, hand.cards[seat],
        5 * 8 + 0, hand.upcard,
        6 * 8 + 0, len(hand.stock),
        7 * 8 + 1, hand.legal_discards,
        8 * 8 + 1, hand.legal_knocks,
        9 * 8 + 5, scores[seat],
        10 * 8 + 5, scores[seat ^ 1],
        11 * 8 + 1, time_left,
        12 * 8 + 1, time_charged,
    )
    # fmt: on
    for event in events:
        request += _MOVES.get(id(event)) or _pack_rare(event)
    return _heading(3, len(request)) + request


def pack_answer(table: int, request_id: int, move: int, microseconds: int) -> bytes:
    """A BotFrame with one answer, which names no melds."""
    action, card = wire.ACTION_AND_CARD[move]
    # fmt: off
    return _answer(
        4 * 8 + 2, _ANSWER_SIZE,
        1 * 8 + 5, table,
        2 * 8 + 5, request_id,
        3 * 8 + 0, action,
        4 * 8 + 0, card,
        6 * 8 + 5, microseconds,
    )
    # fmt: on


def event_messages(events: Iterable[Event]) -> Sequence[pb.Event]:
    packed = [_MOVES.get(id(event)) or _pack_rare(event) for event in events]
    return pb.Request.FromString(b"".join(packed)).events


def _pack_rare(event: Event) -> bytes:
    """A deal or a showdown, as a request's field."""
    if type(event) is Dealt:
        field, packed = 4, _pack_deal(event)
    else:
        assert type(event) is HandEnded
        field, packed = 5, _pack_showdown(event)
    return _event_heading(field, len(packed)) + packed


def _pack_deal(deal: Dealt) -> bytes:
    # fmt: off
    packed = _deal(
        1 * 8 + 5, deal.number,
        2 * 8 + 0, deal.dealer,
        3 * 8 + 1, deal.hand.mask,
        4 * 8 + 0, deal.upcard.id,
        5 * 8 + 0, deal.knock_limit,
        6 * 8 + 0, deal.multiplier,
    )
    # fmt: on
    for mine, theirs in deal.sheets:
        packed += _scores(7 * 8 + 5, mine, 8 * 8 + 5, theirs)
    return packed


def _pack_showdown(ended: HandEnded) -> bytes:
    outcome, knocked, won, points, spreads, _ = ended
    packed = _showdown(1 * 8 + 0, wire.OUTCOME_CODES[outcome], 4 * 8 + 5, points)
    if knocked is not None and won is not None:
        packed += _knock(2 * 8 + 0, knocked, 3 * 8 + 0, won)
    for field, (cards, melds, layoffs, deadwood) in enumerate(spreads, 5):
        # fmt: off
        packed += _spread(
            field * 8 + 2, _SPREAD_SIZE + _MELD_SIZE * len(melds),
            1 * 8 + 1, cards.mask,
            3 * 8 + 1, layoffs.mask,
            4 * 8 + 0, deadwood,
        )
        # fmt: on
        for meld in melds:
            packed += _meld(2 * 8 + 1, meld.mask)
    return packed


@cache
def _event_heading(field: int, length: int) -> bytes:
    inner = _heading(field, length)
    return _heading(13, len(inner) + length) + inner


@cache
def _heading(field: int, length: int) -> bytes:
    heading = [field * 8 + 2]
    while length > 127:
        heading.append(length & 127 | 128)
        length >>= 7
    return bytes([*heading, length])
