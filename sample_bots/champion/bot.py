"""Reads the opponent's hand with one network, and values each move with another.

Everything works on arrays with a row for each decision, because `tools/fit_champion` runs this same
code on thousands of games at once to make weights.npz. Sets of cards are masks.
"""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import bitwise_count as count
from numpy.typing import NDArray

from arena.kernel import best_discards, loose_cards
from arena.sdk import DECK, Bot, Card, Event, Phase, View
from arena.sdk.engine import KNOCK, PASS, STOCK, TAKE, is_meld

Array: TypeAlias = NDArray[Any]

# The value network gives the chances of a hand ending near each of these results, in my points.
RESULTS = np.array([-80, -55, -42, -33, -26, -20, -12, -6, -1, 0, 1, 6, 12, 20, 26, 33, 42, 55, 80])
# The reading network says how likely the opponent is to be within each of these.
DEADWOOD_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 45])
LOOSE_STEPS = np.array([1, 2, 3, 4, 6])
# For each card, it also gives the chance that the opponent holds it or holds it unmelded, and
# that the card would extend one of its melds, make a new one, lower its deadwood or give it gin.
HOLDS, HOLDS_LOOSE, EXTENDS, COMPLETES, HELPS, GIVES_GIN = range(CARD_FACTS := 6)
THROWN, DECLINED, TAKEN = range(3)
FADING = 0.75  # of what the opponent did, with each of its turns
HABITS = 8
SLOTS = 6  # loose cards that are described one by one

BITS = np.array([card.bit for card in DECK], np.uint64)
VALUES = np.array([card.value for card in DECK], np.float32)
ALL_CARDS = (1 << 52) - 1
ACES = sum(card.bit for card in DECK if card.rank == 0)
RUN_MIDDLES = sum(card.bit for card in DECK if 0 < card.rank < 12)
SUIT_VALUE = (np.arange(1 << 13)[:, None] >> np.arange(13) & 1).astype(np.float32) @ VALUES[:13]
SUIT_TOP = np.minimum(np.frexp(np.arange(1 << 13))[1], 10).astype(np.float32)
DEADWOOD_BAND = np.searchsorted([0, 2, 4, 7, 10, 16, 26], np.arange(111))


def partners(card: Card) -> list[tuple[int, int]]:
    """Three pairs that make a set with `card`, then three for runs. A missing one is the card."""
    sets = [(a, b) for a, b in combinations(range(card.rank, 52, 13), 2) if card.id not in (a, b)]
    near = range(max(card.id - 2, 0), min(card.id + 3, 52))
    runs = [(a, b) for a, b in combinations(near, 2) if is_meld(1 << a | 1 << b | card.bit)]
    return sets + runs + [(card.id, card.id)] * (3 - len(runs))


PARTNERS = np.array([partners(card) for card in DECK]).T.copy()
IS_PAIR = np.float32(PARTNERS[0] != PARTNERS[1])
PARTNER_SUMS = np.repeat(np.eye(2, dtype=np.float32), 3, axis=1)  # adds up sets, and runs


def flags(masks: Array) -> Array:
    """Each mask as 52 noughts and ones."""
    as_bytes = np.ascontiguousarray(masks)[..., None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=52, bitorder="little")


def each_card(masks: Array) -> tuple[Array, Array]:
    """The row and the id of every card in `masks`."""
    found = np.flatnonzero(np.unpackbits(masks.view(np.uint8), bitorder="little").view(bool))
    return found >> 6, found & 63


def value(cards: Array) -> Array:
    signed = cards.view(np.int64)
    total: Array = sum(SUIT_VALUE.take(signed >> suit & 0x1FFF) for suit in (0, 13, 26, 39))  # type: ignore[assignment]
    return total


def ranks(cards: Array) -> Array:
    folded: Array = (cards | cards >> 13 | cards >> 26 | cards >> 39) & 0x1FFF
    return folded


def top_value(cards: Array) -> Array:
    return SUIT_TOP.take(ranks(cards).view(np.int64))


def fitting(cards: Array) -> Array:
    """Every card that makes a meld with two of `cards`."""
    c, d, h, s = cards, cards >> 13, cards >> 26, cards >> 39
    middles, above, below = cards & RUN_MIDDLES, cards >> 1, cards << 1
    runs = (middles & above) >> 1 | (middles & below) << 1 | above & below & RUN_MIDDLES
    fits: Array = runs | ((c & d | h & s | (c | d) & (h | s)) & 0x1FFF) * ACES
    return fits


def near(cards: Array) -> Array:
    """The cards of the same rank as one of `cards`, or next to one in its suit."""
    neighbours: Array = ranks(cards) * ACES | (cards & ~np.uint64(ACES)) >> 1
    neighbours |= cards << 1 & (ALL_CARDS ^ ACES)
    return neighbours


def after_drawing(hands: Array, cards: Array) -> Array:
    """Each hand after it draws a card and discards for the least deadwood."""
    discards = best_discards(held := hands | BITS[cards])
    kept: Array = held ^ discards & ~(discards - 1)
    return kept


def win_chance(needed: Array, other_needs: Array) -> Array:
    """Between hands, from the points that each side needs. A lead counts for more near the end."""
    scale = 4 * np.sqrt(np.maximum(needed + other_needs, 0) + 20)
    racing = (1 + np.tanh((other_needs - needed) / scale / 2)) / 2
    return np.where(needed <= 0, 1, np.where(other_needs <= 0, 0, racing))


class Knowledge(NamedTuple):
    """All that the seat to move knows."""

    hand: Array
    pile: Array
    known: Array
    """The cards that the opponent took and still holds. `exposed` is the same for me."""
    exposed: Array
    offered: Array
    """The upcard, or none while discarding."""
    discardable: Array
    stock: Array
    knock_limit: Array
    needs: Array
    """The points that each side still needs, mine first."""
    history: Array
    """How lately the opponent has THROWN, DECLINED and TAKEN each card in this hand."""
    habits: Array
    """The sum of `habits_shown` over the earlier hands."""

    @property
    def unseen(self) -> Array:
        cards: Array = ALL_CARDS ^ (self.hand | self.pile | self.known)
        return cards

    def only(self, rows: Array) -> "Knowledge":
        return Knowledge(*[field[rows] for field in self])

    def worth(self) -> Array:
        """My chance of winning the game after each of RESULTS."""
        needed = self.needs[:, :1] - np.maximum(RESULTS, 0)
        return win_chance(needed, self.needs[:, 1:] - np.maximum(-RESULTS, 0)).astype(np.float32)


def habits_shown(hand: Array, knocked: Array, history: Array, knock_limit: Array) -> Array:
    """What a showdown tells of the way that the opponent plays. The arguments are its own."""
    loose, thrown = loose_cards(hand), history[:, THROWN] > 0
    deadwood, turns = value(loose), thrown.sum(axis=1)
    plain_knock = knocked & (deadwood > 0)
    shown = [
        np.ones_like(deadwood),
        plain_knock,
        plain_knock & (turns > 5),
        plain_knock * deadwood / 10,
        deadwood == 0,
        ~knocked & (deadwood <= knock_limit) & (turns > 0),
        top_value(loose) > np.where(thrown, VALUES, 10).min(axis=1),
        (history[:, TAKEN] > flags(hand ^ loose)).any(axis=1),
    ]
    return np.array(shown, np.float32).T


def reading_inputs(seen: Knowledge) -> tuple[Array, Array]:
    """The inputs of the reading network: those of each suit, and those of the whole position."""
    unseen, n = seen.unseen, len(seen.hand)
    masks = seen.hand, unseen, seen.known, seen.exposed, fitting(seen.known)
    marked = flags(np.stack([*masks, fitting(unseen | seen.known)], axis=1))
    planes = np.concatenate([marked, seen.history, seen.history[:, :TAKEN] > 0], axis=1)
    by_suit = planes.reshape(n, -1, 4, 13).transpose(0, 2, 1, 3).reshape(n, 4, -1)

    thrown, stock = seen.history[:, THROWN], seen.stock
    lowest = np.where(thrown > 0, VALUES, 10).min(axis=1, keepdims=True)
    latest = (thrown == 1) @ VALUES
    overall = [
        np.ones(n),
        stock / 30,
        np.maximum(stock - 22, 0) / 8,
        np.maximum(12 - stock, 0) / 10,
        count(seen.known) / 3,
        (thrown > 0).sum(axis=1) / 10,
        latest / 10,
        thrown @ VALUES / 30,
        np.minimum(seen.needs, 100) / 100,
        np.minimum(seen.needs, 30) / 30,
        seen.habits / (seen.habits[:, :1] + 1),
        np.minimum(seen.habits, 2) / 2,
        lowest <= VALUES[:9],
    ]
    return by_suit, np.column_stack(overall).astype(np.float32)


def reading_layers(weights: Sequence[Array], by_suit: Array, overall: Array) -> list[Array]:
    """Each layer's two inputs, and then the output.

    No suit is special in Gin Rummy, so all four share their weights and meet in an average.
    """
    levels: list[Array] = []
    for own, shared in zip(weights[::2], weights[1::2], strict=True):
        if levels:
            np.maximum(by_suit, 0, out=by_suit)
        mean = (by_suit[:, 0] + by_suit[:, 1] + by_suit[:, 2] + by_suit[:, 3]) / 4
        levels += [by_suit.reshape(-1, len(own)), np.hstack([mean, overall])]
        by_suit = (levels[-2] @ own).reshape(len(overall), 4, -1)
        by_suit += (levels[-1] @ shared)[:, None]
    return [*levels, by_suit]


def reading_chances(output: Array) -> tuple[Array, Array]:
    """The chances of CARD_FACTS for each card, and those of the steps for the whole hand."""
    cards = output[..., : 13 * CARD_FACTS].reshape(len(output), 52, CARD_FACTS)
    whole = output[..., 13 * CARD_FACTS :].mean(axis=1)
    return np.tanh(cards) * 0.5 + 0.5, np.tanh(whole) * 0.5 + 0.5


class Reading:
    """What the opponent probably holds, and so which cards are likely to reach me."""

    def __init__(self, weights: Sequence[Array], seen: Knowledge) -> None:
        by_suit, overall = reading_inputs(seen)
        self.cards, self.steps = reading_chances(reading_layers(weights, by_suit, overall)[-1])
        self.seen, self.unseen = seen, seen.unseen
        unseen = flags(self.unseen).astype(np.float32)
        in_stock = unseen * (1.001 - self.cards[..., HOLDS])
        self.drawing = in_stock / in_stock.sum(axis=1, keepdims=True)
        self.loose = self.cards[..., HOLDS_LOOSE] * (unseen + flags(seen.known))
        # The opponent throws a card that it draws and cannot use, or else one of its loose ones.
        passed_on = self.drawing * (1 - self.cards[..., HELPS])
        swaps = (1 - passed_on.sum(axis=1)) / (self.loose @ VALUES + 1)
        self.throwing = passed_on + self.loose * VALUES * swaps[:, None]
        self.coming = self.drawing + self.throwing
        self.likely = (in_stock > 0.5) @ BITS
        self.context = np.column_stack(
            [
                overall[:, 1:-9],
                self.steps,
                seen.stock[:, None] <= np.arange(2, 8),
                seen.stock % 2,
                self.drawing @ (VALUES[:, None] <= np.array([1, 2, 3, 5])).astype(np.float32) * 4,
                np.einsum("nc,ncf->nf", self.drawing, self.cards[..., EXTENDS:]) * 5,
            ]
        ).astype(np.float32)


class Options(NamedTuple):
    """Positions to choose among: ten cards after a discard, or before a draw from the stock."""

    row: Array
    """The decision that each belongs to."""
    hand: Array
    discard: Array
    """A card's id, or -1 for the draw."""


def options(seen: Knowledge, every: bool = False) -> Options:
    """The options in order of row. Unless `every` is set, plainly bad ones are left out."""
    held = seen.hand | seen.offered
    discardable = seen.discardable
    if not every:
        loose = loose_cards(held)
        # A melded card is spare if its meld is long, or if it could be in another meld instead.
        melded = held ^ loose
        fours = (melded & melded >> 13 & melded >> 26 & melded >> 39) * ACES
        run_starts = melded & melded >> 1 & melded >> 2 & melded >> 3 & ACES * 0x3FF
        spare = fours | run_starts | run_starts << 3 | melded & fitting(loose)
        # With many loose cards, the low ones are not the ones to throw or to pick up.
        early = count(loose) > 5
        tried = np.where(early, loose & ~np.uint64(ACES * 0xF), loose | spare)
        tried = (tried | best_discards(held)) & discardable
        useful = fitting(seen.hand) | np.where(
            early, ACES * 0x3, ACES * 0x3F | near(loose & seen.hand)
        )
        discardable = np.where(tried, tried, discardable) * (seen.offered & ~useful == 0)
    row, card = each_card(discardable | (seen.offered > 0).astype(np.uint64) << 52)
    draws = card == 52
    hand = np.where(draws, seen.hand[row], held[row] ^ BITS.take(card, mode="clip"))
    return Options(row, hand, np.where(draws, -1, card))


def describe(reading: Reading, choices: Options) -> Array:
    """The value network's input, with a row for each option."""
    row, hand, discard = choices
    loose, discards = loose_cards(hand), discard >= 0
    deadwood, top = value(loose), top_value(loose)
    thrown = BITS[discard] * discards
    step = np.searchsorted(DEADWOOD_STEPS[:-1], deadwood)
    steps = np.array(
        [
            discards,
            VALUES[discard] * discards / 10,
            deadwood / 25,
            np.minimum(deadwood, 14) / 10,
            np.minimum(deadwood - top, 11) / 10,
            top / 10,
            reading.steps[row, step],
            count(hand & ~loose & near(loose)) / 3,
            count(loose & fitting(hand)) / 2,
        ],
        np.float32,
    )
    parts = [
        steps.T,
        reading.cards[row, discard, EXTENDS:] * discards[:, None],
        deadwood[:, None] <= np.array([0, 1, 2, 3, 4, 6, 8, 10]),
        count(loose)[:, None] <= np.arange(1, 8),
        *_outs(reading, choices, loose, deadwood, thrown),
        *_loose_cards(reading, row, loose),
        reading.context[row],
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _outs(
    reading: Reading, choices: Options, loose: Array, deadwood: Array, thrown: Array
) -> list[Array]:
    """What the cards that would meld can do for each hand, by how likely they are to come."""
    seen, (row, hand, _), size = reading.seen, choices, len(loose)
    option, out = each_card(fitting(hand) & (reading.unseen | seen.known)[row])
    kept = after_drawing(hand[option], out)
    left, place, bit = loose_cards(kept), row[option] * 52 + out, BITS[out]
    left_count, left_value = count(left), value(left)
    melds = count(loose)[option] > left_count
    drawing, throwing = reading.drawing.take(place) * 8, reading.throwing.take(place) * 8
    coming, gain = drawing + throwing, deadwood[option] - left_value
    next_outs = count(fitting(kept) & ~kept & reading.likely[row[option]]) / 4
    exposed = (seen.exposed | seen.offered)[row] & hand

    def by_class(classes: Array, weights: Array) -> Array:
        return np.bincount(option * 8 + classes, weights, size * 8).reshape(size, 8)

    by_count, extends = np.minimum(left_count, 7), bit & fitting(hand ^ loose)[option] > 0
    theirs = reading.loose.take(place)
    sums = [
        coming * gain / 10,
        coming * melds,
        coming * extends,
        coming * (count(loose)[option] > left_count + 1),
        throwing * melds * (bit & near(exposed)[option] > 0),  # the opponent may hold these back
        throwing * melds * (bit & near(thrown)[option] > 0),  # and may think that these are safe
        theirs * extends * VALUES[out] / 5,  # what it could lay off
        theirs * melds,
    ]
    return [
        by_class(by_count, drawing * melds),
        by_class(by_count, throwing * melds),
        by_class(by_count, coming * melds * next_outs),
        by_class(DEADWOOD_BAND[left_value.astype(int)], coming * (gain > 0)),
        np.array([np.bincount(option, each, size) for each in sums]).T,
    ]


def _loose_cards(reading: Reading, row: Array, loose: Array) -> list[Array]:
    """Each loose card's hopes and dangers, with the least promising first, and their sums."""
    option, card = each_card(loose)
    chances = np.maximum(flags(loose), 4 * reading.coming[row])
    first, second = (chances.take(option * 52 + each.take(card, axis=1)) for each in PARTNERS)
    hopes = PARTNER_SUMS @ (first * second * IS_PAIR.take(card, axis=1))
    dangers = reading.cards.reshape(-1, CARD_FACTS).take(row[option] * 52 + card, axis=0)
    hope, worth = hopes[0] + hopes[1], VALUES[card] / 10
    stays, laid_off = np.exp(-2 * hope), dangers[:, EXTENDS]
    traits = [worth, stays, *hopes, laid_off, dangers[:, COMPLETES], dangers[:, GIVES_GIN]]
    slot = np.arange(len(card)) - (np.cumsum(count(loose), dtype=int) - count(loose))[option]
    slots = np.zeros((len(loose), 10, len(traits)), np.float32)
    order = np.argsort(option * 16.0 + hope - worth / 4, kind="stable")
    slots.reshape(-1, len(traits))[option * 10 + slot] = np.array(traits).take(order, axis=1).T
    sums = stays / 3, stays * worth, laid_off * worth, stays * (laid_off + dangers[:, COMPLETES])
    totals = np.array([np.bincount(option, each, len(loose)) for each in sums]).T
    return [slots[:, :SLOTS].reshape(len(loose), -1), totals]


def value_layers(weights: Sequence[Array], inputs: Array) -> list[Array]:
    """Each layer's input, and then the output. A layer's last row is its bias."""
    levels = [inputs]
    for layer in weights:
        if len(levels) > 1:
            np.maximum(levels[-1], 0, out=levels[-1])
        levels.append(levels[-1] @ layer[..., :-1, :])
        levels[-1] += layer[..., -1:, :]
    return levels


def result_chances(output: Array) -> Array:
    """The chances of RESULTS if I play on, and if I knock now."""
    output = output.reshape(*output.shape[:-1], 2, len(RESULTS))
    # Only differences matter, so long training lets all the outputs drift far from zero together.
    odds: Array = np.exp(np.maximum(output - output.max(axis=-1, keepdims=True), -40))
    odds /= (odds @ np.ones(len(RESULTS), np.float32))[..., None]
    return odds


def may_knock(seen: Knowledge, choices: Options) -> tuple[Array, Array]:
    """Which options allow a knock, and which of those are gin."""
    deadwood, discards = value(loose_cards(choices.hand)), choices.discard >= 0
    return discards & (deadwood <= seen.knock_limit[choices.row]), discards & (deadwood == 0)


def history_of(events: Sequence[Event]) -> Array:
    history, top = np.zeros((1, 3, 52), np.float32), 0
    for event in events:
        if event.kind == "deal":
            top = event.upcard.id
        elif event.kind != "showdown" and event.kind != "end":
            if event.card and event.kind != "stock":
                top = event.card.id
            if not event.mine and event.kind in ("discard", "knock"):
                history *= FADING
                history[0, THROWN, top] = 1
            elif not event.mine:
                history[0, TAKEN if event.kind == "take" else DECLINED, top] = 1
    return history


def knowledge_of(view: View, habits: Array) -> Knowledge:
    deal, target, discarding = view.deal, view.rules.target, view.phase == Phase.DISCARD
    taken = sum({card.bit for kind, mine, card in view.moves if card and mine and kind == "take"})
    masks = [
        view.hand.mask,
        sum(card.bit for card in view.discards),
        view.opponent_known.mask,
        taken & view.hand.mask,
        0 if discarding else view.upcard.bit,
        view.legal_discards.mask if discarding else view.hand.mask,
    ]
    sheet = next(sheet for sheet in deal.sheets if max(sheet) < target)
    hand, pile, known, exposed, offered, discardable = np.array(masks, np.uint64)[:, None]
    return Knowledge(
        *(hand, pile, known, exposed, offered, discardable),
        stock=np.array([view.stock_size]),
        knock_limit=np.array([view.knock_limit]),
        needs=(target - np.array([sheet])) / deal.multiplier,
        history=history_of(view.events),
        habits=habits,
    )


class Champion(Bot):
    def __init__(self) -> None:
        self.habits: Array = np.zeros((1, HABITS), np.float32)
        self.events: list[Event] = []
        self.knock_limit = 0
        self.knocking = False

    def setup(self) -> None:
        with np.load(Path(__file__).with_name("weights.npz")) as saved:
            self.reader = [saved[name] for name in sorted(saved) if name.startswith("reading")]
            self.valuers = [saved[name] for name in sorted(saved) if name.startswith("value")]

    def observe(self, event: Event) -> None:
        if event.kind == "deal":
            self.events, self.knock_limit = [], event.knock_limit
        self.events.append(event)
        if event.kind == "showdown":
            hand = np.array([event.spreads[1].cards.mask], np.uint64)
            knocked, limit = np.array([event.knocked is False]), np.array([self.knock_limit])
            self.habits = self.habits + habits_shown(hand, knocked, history_of(self.events), limit)

    def take_upcard(self, view: View) -> bool:
        upcard = view.upcard
        if any(move.card is upcard for move in view.moves if move.mine and move.kind == "discard"):
            return False  # or two players could pass the same cards round until the hand is void
        return self.best_move(view) == TAKE

    def discard(self, view: View) -> Card:
        move = self.best_move(view)
        self.knocking = move >= KNOCK
        return DECK[move % KNOCK]

    def knock(self, view: View, discard: Card) -> bool:
        return self.knocking

    def best_move(self, view: View) -> int:
        seen = knowledge_of(view, self.habits)
        choices = options(seen)
        if len(choices.row) == 1 and choices.discard[0] < 0:
            return STOCK
        moves, chances, gin = self.outlook(view, seen, choices)
        # Points still count a little where the game seems decided.
        values = chances.mean(axis=0) @ (seen.worth()[0] + RESULTS / 4000) + 2 * gin
        # Processors round differently, which must not choose between two cards that are alike.
        return int(moves[np.argmax(values > values.max() - 1e-5)])

    def move_values(self, view: View) -> dict[int, tuple[float, ...]]:
        """My chance of winning the game after each legal move, according to each network."""
        seen = knowledge_of(view, self.habits)
        moves, chances, gin = self.outlook(view, seen, options(seen, every=True))
        values = chances @ seen.worth()[0]
        if gin.any():  # the networks have never seen one passed over
            values = np.minimum(values, values[:, gin].max(axis=1, keepdims=True))
        best_last = np.argsort(values.mean(axis=0), kind="stable")  # a take has many sequels
        return {int(moves[each]): tuple(values[:, each].tolist()) for each in best_last}

    def outlook(self, view: View, seen: Knowledge, choices: Options) -> tuple[Array, Array, Array]:
        """Moves, each network's chances of RESULTS after each of them, and which ones go gin."""
        inputs = describe(Reading(self.reader, seen), choices)
        chances = result_chances(value_layers(self.valuers, inputs)[-1])
        knocks, gin = may_knock(seen, choices)
        moves = np.concatenate([choices.discard, KNOCK + choices.discard[knocks]])
        turns = sum(move.kind == "discard" for move in view.moves)
        if view.phase != Phase.DISCARD:
            moves = np.where(moves >= 0, TAKE, STOCK if view.phase == Phase.DRAW else PASS)
        elif view.stock_size <= 2 or turns + 2 >= view.rules.max_turns:
            chances[:, :, 0] = RESULTS == 0  # I shall have no other turn
        chances = np.hstack([chances[:, :, 0], chances[:, knocks, 1]])
        return moves, chances, np.concatenate([np.zeros_like(gin), gin[knocks]])
