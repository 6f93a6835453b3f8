"""The referee's frames as the packed lines that `arena.sdk.packed` reads."""

import json

from arena.sdk import packed
from arena.sdk.jsonlines import write_event
from arena.seating.lines import end_line, start_line
from referee import wire
from referee.v1 import referee_pb2 as pb

_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_PHASES = {code: packed.PHASES.index(phase) for code, phase in wire.PHASES.items()}
_PLACES = {moved: place for place, moved in enumerate(packed.MOVES)}
_MOVES = {(m.action, m.mine, m.card): _PLACES[moved] for moved, m in wire.MOVED_MESSAGES}


def from_frame(frame: pb.RefereeFrame, showdowns: bool) -> bytes:
    """Showdowns are slow to write, and only a bot that observes events can tell they are gone."""
    lines = list(map(start_line, frame.starts))
    rows = [
        (
            request.table,
            _events(request, showdowns),
            _PHASES[request.phase],
            request.hand,
            request.upcard,
            request.stock_size,
            request.legal_discards,
            request.legal_knocks,
            request.time_left,
        )
        for request in frame.requests[:]
    ]
    if rows:
        lines.append(_compact({"type": "requests", "rows": rows}) + "\n")
    lines += [end_line(end, showdowns) for end in frame.ends]
    return "".join(lines).encode()


def _events(request: pb.Request, showdowns: bool) -> list[object]:
    events: list[object] = []
    for event in request.events[:]:
        if (place := _MOVES.get((event.action, event.mine, event.card))) is not None:
            events.append(place)
        elif event.HasField("deal"):
            deal = event.deal
            terms = deal.knock_limit, deal.multiplier, deal.my_scores[:], deal.opponent_scores[:]
            events.append((deal.number, deal.dealer, deal.hand, deal.upcard, *terms))
        elif showdowns:
            events += map(write_event, wire.decode_events([event]))
    return events
