"""The engine's values as protobuf messages, and back."""

from collections.abc import Sequence
from dataclasses import fields

from referee.clock import Clock
from referee.gin.cards import DECK, CardSet
from referee.gin.events import TOLD, Dealt, Ending, Event, HandEnded, MoveKind
from referee.gin.hand import Phase
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE
from referee.gin.rules import Rules
from referee.gin.showdown import Outcome, Spread
from referee.v1 import game_pb2
from referee.v1 import referee_pb2 as pb

ENDING_CODES = {ending: game_pb2.Ending.Value(f"ENDING_{ending.name}") for ending in Ending}
ENDINGS = {code: ending for ending, code in ENDING_CODES.items()}
OUTCOME_CODES = {outcome: game_pb2.Outcome.Value(f"OUTCOME_{outcome.name}") for outcome in Outcome}
OUTCOMES = {code: outcome for outcome, code in OUTCOME_CODES.items()}
PHASE_CODES = {phase: pb.Phase.Value(f"PHASE_{phase.name}") for phase in list(Phase)[:-1]}
PHASES = {code: phase for phase, code in PHASE_CODES.items()}

ACTION_AND_CARD = [
    *((pb.ACTION_DISCARD, card) for card in range(KNOCK)),
    *((pb.ACTION_KNOCK, card) for card in range(KNOCK)),
    *((action, 0) for action in (pb.ACTION_PASS, pb.ACTION_TAKE, pb.ACTION_STOCK)),
]
"""By move."""
MOVES = {pair: move for move, pair in enumerate(ACTION_AND_CARD)} | {
    (ACTION_AND_CARD[move][0], card): move for move in (PASS, TAKE, STOCK) for card in range(52)
}
"""By (action, card). A draw may name any card, and it means nothing."""


def _action(kind: MoveKind) -> pb.Action.ValueType:
    return pb.Action.Value(f"ACTION_{kind.upper()}")


MOVED_MESSAGES = [
    (moved, pb.Event(action=_action(moved.kind), mine=moved.mine, card=card))
    for move in (0, KNOCK, PASS, TAKE, STOCK)
    for told in TOLD[move]
    for moved in told
    for card in [moved.card.id if moved.card else None]
]
_MOVED = {(m.action, m.mine, m.card): moved for moved, m in MOVED_MESSAGES}


def encode_rules(rules: Rules) -> game_pb2.Rules:
    return game_pb2.Rules(**rules.as_dict())  # type: ignore[arg-type]


def decode_rules(message: game_pb2.Rules) -> Rules:
    return Rules(**{rule.name: getattr(message, rule.name) for rule in fields(Rules)})


def encode_clock(clock: Clock) -> game_pb2.Clock:
    return game_pb2.Clock(move_time=clock.move_time, bank=clock.bank)


def decode_clock(message: game_pb2.Clock) -> Clock:
    return Clock(message.move_time, message.bank)


def decode_events(messages: Sequence[pb.Event], showdowns: bool = True) -> list[Event]:
    """Events of a kind that this version does not know are left out."""
    events: list[Event] = []
    for message in messages[:]:  # protobuf slices much faster than it iterates
        if moved := _MOVED.get((message.action, message.mine, message.card)):
            events.append(moved)
        elif message.HasField("deal"):
            events.append(_decode_deal(message.deal))
        elif showdowns and message.HasField("showdown"):
            events.append(_decode_showdown(message.showdown))
    return events


def _decode_deal(deal: pb.Deal) -> Dealt:
    return Dealt(
        deal.number,
        deal.dealer,
        CardSet.from_mask(deal.hand),
        DECK[deal.upcard],
        deal.knock_limit,
        deal.multiplier,
        tuple(zip(deal.my_scores[:], deal.opponent_scores[:], strict=True)),
    )


def _decode_showdown(showdown: pb.Showdown) -> HandEnded:
    scored = showdown.HasField("won")
    return HandEnded(
        OUTCOMES[showdown.outcome],
        showdown.knocked if scored else None,
        showdown.won if scored else None,
        showdown.points,
        (_decode_spread(showdown.mine), _decode_spread(showdown.opponent)),
    )


def _decode_spread(side: pb.Spread) -> Spread:
    as_set = CardSet.from_mask
    melds = tuple(map(as_set, side.melds[:]))
    return Spread(as_set(side.cards), melds, as_set(side.layoffs), side.deadwood)
