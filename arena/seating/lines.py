"""The referee's news as lines of the plain protocol."""

import json
from functools import cache, lru_cache

from arena.sdk.jsonlines import Json, names_in, write_event
from arena.sdk.loading import game_seed
from referee import wire
from referee.gin.events import Event, GameEnded, Moved
from referee.gin.hand import Phase
from referee.news import News, Request
from referee.v1 import referee_pb2 as pb
from referee.v1.game_pb2 import Rules

_compact = json.JSONEncoder(separators=(",", ":")).encode
_DRAWS = {Phase.FIRST_UPCARD: '"take","pass"', Phase.DRAW: '"take","stock"'}
_NO_CLOCK = 1e9  # JSON has no infinity


def write_news(news: News) -> bytes:
    """Games that end come first, so that a bot with one table hears one game after another."""
    if len(news.requests) == 1 and not (news.starts or news.ends):  # every move, at one table
        return _request(news.requests[0]).encode()
    starts = {start.table: _compact(start_message(start)) + "\n" for start in news.starts}
    requests = {request.table: _request(request) for request in news.requests}
    lines = []
    for end in news.ends:
        lines += [starts.pop(end.table, ""), requests.pop(end.table, "")]
        lines.append(_compact(end_message(end)) + "\n")
    lines += [*starts.values(), *requests.values()]
    return "".join(lines).encode()


def final_events(end: pb.GameEnd) -> list[Event]:
    """Empty for a game whose end was lost with a connection."""
    if end.ending not in wire.ENDINGS:
        return []
    won = end.won if end.HasField("won") else None
    result = GameEnded(wire.ENDINGS[end.ending], won, (end.my_score, end.opponent_score))
    return [*wire.decode_events(end.events), result]


def start_message(start: pb.GameStart) -> Json:
    move_time, bank = min(start.clock.move_time, _NO_CLOCK), min(start.clock.bank, _NO_CLOCK)
    return {
        "type": "start",
        "table": start.table,
        "seat": start.seat,
        "seed": game_seed(start.commitment, start.nonce, start.seat),
        "rules": _rules(start.rules.SerializeToString()),
        "clock": {"move_time": move_time, "bank": bank},
        "game": start.game,
    }


def _request(request: Request) -> str:
    # Joined from cached pieces: json.dumps would take longer than most bots' decisions.
    # Events come last, as the protocol promises to bots that read it with a regular expression.
    phase = request.phase
    legal = _DRAWS.get(phase) or _cards(request.legal_discards)
    if knocks := request.legal_knocks:
        legal += "".join([f',"knock {name}"' for name in names_in(knocks)])
    events = ",".join(
        [
            _move(event) if type(event) is Moved else _compact(write_event(event))
            for event in request.events
        ]
    )
    return (
        f'{{"type":"request","table":{request.table},"phase":"{phase}",'
        f'"hand":[{_cards(request.hand)}],"upcard":{_suit(1 << request.upcard)[:-1]},'
        f'"stock_size":{request.stock_size},"legal":[{legal}],'
        f'"scores":[{request.my_score},{request.opponent_score}],'
        f'"time_left":{min(request.time_left, _NO_CLOCK):.3f},'
        f'"time_charged":{request.time_charged:.3f},"events":[{events}]}}\n'
    )


def end_message(end: pb.GameEnd, showdowns: bool = True) -> Json:
    return {
        "type": "end",
        "table": end.table,
        "ending": wire.ENDINGS.get(end.ending),
        "won": end.won if end.HasField("won") else None,
        "scores": [end.my_score, end.opponent_score],
        "reason": end.reason or None,
        "events": list(map(write_event, wire.decode_events(end.events, showdowns))),
    }


@lru_cache
def _rules(serialised: bytes) -> Json:
    return dict(wire.decode_rules(Rules.FromString(serialised)).as_dict())


def _cards(mask: int) -> str:
    return (
        _suit(mask & 0x1FFF)
        + _suit(mask & 0x1FFF << 13)
        + _suit(mask & 0x1FFF << 26)
        + _suit(mask & 0x1FFF << 39)
    )[:-1]


@lru_cache(maxsize=1 << 13)
def _suit(mask: int) -> str:
    return "".join([f'"{name}",' for name in names_in(mask)])


@cache
def _move(move: Moved) -> str:
    return _compact(write_event(move))
