from referee import wire
from referee.requests import encode_request
from referee.v1 import referee_pb2 as pb
from tests.gin.stacked import hand


def test_the_bytes_are_those_of_the_message_in_the_proto_file():
    played = hand("take")
    events = hand("take", "knock KC").events[0] * 40
    expected = pb.Request(
        table=70_000,
        id=300,
        phase=pb.PHASE_DISCARD,
        hand=played.cards[0],
        upcard=played.upcard,
        stock_size=31,
        legal_discards=played.legal_discards,
        legal_knocks=played.legal_knocks,
        my_score=1_000,
        opponent_score=7,
        time_left=29.5,
        time_charged=0.125,
    )
    for event in events:
        wire.write_event(event, expected.events.add())
    frame = pb.RefereeFrame.FromString(
        encode_request(70_000, 300, played, (1_000, 7), 29.5, 0.125, events) * 2
    )
    assert frame == pb.RefereeFrame(requests=[expected] * 2)
    assert len(expected.ListFields()) == len(pb.Request.DESCRIPTOR.fields)
    assert wire.decode_events(frame.requests[0].events) == events
