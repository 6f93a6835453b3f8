"""Requests, written straight as protobuf bytes.

Setting a message's thirteen fields from Python costs more than playing the move. All but the events
have a fixed width, so one struct call writes them, and nearly every event's bytes are known before.
"""

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct

from referee import wire
from referee.gin.events import Event, Moved
from referee.gin.hand import Hand
from referee.v1 import referee_pb2 as pb

# Each value follows its tag: the field's number times 8, plus 0 for a varint (one byte here),
# 1 for eight bytes, 2 for a length and that many bytes, or 5 for four bytes.
_pack = Struct("<BIBIBBBQBBBBBQBQBIBIBdBd").pack
_IN_A_FRAME = 3 * 8 + 2
_MOVES = {
    moved: pb.Request(events=[message]).SerializeToString()
    for moved, message in wire.MOVED_MESSAGES.items()
}
_PHASES = wire.PHASE_CODES


def encode_request(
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
    request = _pack(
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
        request += _MOVES[event] if type(event) is Moved else _encode_rare(event)
    return _heading(len(request)) + request


def _encode_rare(event: Event) -> bytes:
    request = pb.Request()
    wire.write_event(event, request.events.add())
    return request.SerializeToString()


@lru_cache(maxsize=1024)
def _heading(length: int) -> bytes:
    heading = [_IN_A_FRAME]
    while length > 127:
        heading.append(length & 127 | 128)
        length >>= 7
    return bytes([*heading, length])
