"""Games arranged to put a bot in the situations that ordinary play seldom reaches."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

from arena.seating.pipe import BotFailed
from arena.seating.stepped_bot import SteppedBot
from arena.seating.table_loop import Reply, dealt_table, play_table
from referee.clock import Clock
from referee.gin.cards import CardSet, cards_in
from referee.gin.hand import DEAD_STOCK, Hand, Phase
from referee.gin.melding import least_deadwood
from referee.gin.moves import KNOCK, PASS, STOCK, TAKE
from referee.gin.rules import PRESETS, Rules
from referee.table import Table

_MOST_GAMES = 12  # of one drill, for a bot that keeps avoiding its situation


def _idler(hand: Hand) -> int:
    """Throws whatever it draws, so the stock runs down."""
    if hand.phase is Phase.DISCARD:
        return hand.deck[-len(hand.stock) - 1]
    return STOCK if hand.phase is Phase.DRAW else PASS


def _grabber(hand: Hand) -> int:
    """Takes every upcard, so the discard pile stays at one card."""
    return cards_in(hand.legal_discards)[0].id if hand.phase is Phase.DISCARD else TAKE


def _knocker(hand: Hand) -> int:
    held = hand.cards[hand.turn]
    if hand.phase is not Phase.DISCARD:
        fits = least_deadwood(held | 1 << hand.upcard) < least_deadwood(held)
        return TAKE if fits else _idler(hand)
    card = min(cards_in(hand.legal_discards), key=lambda card: least_deadwood(held ^ card.bit))
    return card.id + (KNOCK if card.bit & hand.legal_knocks else 0)


class Drill(NamedTuple):
    """It is played until the bot has had to decide in a position that `arises` accepts."""

    name: str
    rules: Rules
    opponent: Callable[[Hand], int]
    arises: Callable[[Hand], bool]


def _after(*moves: int) -> Callable[[Hand], bool]:
    return lambda hand: hand.moves == bytes(moves)


def _knock_allowed(hand: Hand) -> bool:
    return bool(hand.legal_knocks)


def _last_card(hand: Hand) -> bool:
    return len(hand.stock) == DEAD_STOCK + (hand.phase is Phase.DRAW)


def _took_upcard(hand: Hand) -> bool:
    return hand.phase is Phase.DISCARD and hand.moves[-1] == TAKE


_SHORT = Rules(max_hands=2)
DRILLS = (
    Drill("first upcard, offered first", _SHORT, _idler, _after()),
    Drill("first upcard, after a pass", _SHORT, _idler, _after(PASS)),
    Drill("forced draw after two passes", _SHORT, _idler, _after(PASS, PASS, STOCK)),
    Drill("upcard that may not be thrown back", _SHORT, _knocker, _took_upcard),
    Drill("empty discard pile", _SHORT, _grabber, lambda hand: not hand.pile),
    Drill("last stock card", Rules(knock_limit=0, max_hands=3), _idler, _last_card),
    *(Drill(f"{name} rules", rules, _knocker, _knock_allowed) for name, rules in PRESETS.items()),
)
# An EAAI-2021 player knows no other knock limit than 10.
EAAI_DRILLS = tuple(
    drill._replace(rules=replace(drill.rules, knock_limit=10))
    for drill in DRILLS
    if not drill.rules.oklahoma
)


@dataclass
class DrillResult:
    """How one drill went. `met` counts the decisions made in its situation."""

    name: str
    games: int = 0
    met: int = 0
    fault: str | None = None
    seconds: list[float] = field(default_factory=list)
    most_bank_used: float = 0.0


def run_drills(
    bot: SteppedBot, clock: Clock, drills: Iterable[Drill] = DRILLS
) -> Iterator[DrillResult]:
    """The deals are always the same, so a fault comes back until it is mended."""
    table_id = 0
    for drill in drills:
        result = DrillResult(drill.name)
        while not (result.met or result.fault) and result.games < _MOST_GAMES:
            table_id += 1
            secret = sha256(f"{drill.name}/{result.games}".encode()).digest()
            _play(bot, dealt_table(table_id, 0, secret, drill.rules, clock), drill, clock, result)
        yield result


def _play(bot: SteppedBot, table: Table, drill: Drill, clock: Clock, result: DrillResult) -> None:
    own_seat, times = table.id % 2, []

    def reply_of(seat: int) -> Reply:
        hand = table.game.hand
        if seat != own_seat:
            return Reply(0.0, drill.opponent(hand))
        result.met += drill.arises(hand)
        try:
            reply = bot.ask(table)
        except BotFailed as refusal:  # perhaps of these rules alone, so the other drills go on
            reply = Reply(0.0, fault=f"gave up ({str(refusal).rstrip('.')})")
        times.append(reply.seconds)
        if fault := reply.fault:
            held = CardSet.from_mask(hand.cards[seat])
            result.fault = f"{fault}, holding {held} with {len(hand.stock)} cards in the stock"
        return reply

    bot.sit(table, own_seat, drill.rules, clock)
    play_table(table, reply_of)
    bot.leave(table, own_seat)
    result.games += 1
    result.seconds += times
    bank_used = sum(max(seconds - clock.move_time, 0) for seconds in times)
    result.most_bank_used = max(result.most_bank_used, bank_used)
