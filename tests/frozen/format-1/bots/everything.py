"""A bot as format 1 knew them, which touches every public name of the SDK."""

from arena.sdk import (
    DECK,
    Bot,
    Card,
    CardSet,
    Dealt,
    Ending,
    Event,
    GameEnded,
    HandEnded,
    Moved,
    Outcome,
    Phase,
    Rules,
    Spread,
    View,
    deadwood,
    engine,
    layoffs,
    melds,
)

ENGINE = """KNOCK MOVE_NAMES PASS STOCK TAKE Game Hand IllegalMove Result Sheet Showdown
best_discards best_layoffs best_melds cards_in commitment decide is_meld knocking_discards
least_deadwood meldable parse_move shuffled_deck value"""


class Everything(Bot):
    caution = 1

    def setup(self):
        assert all(hasattr(engine, name) for name in ENGINE.split())
        game = engine.Game(Rules.preset("classic").changed({"target": 5}), lambda _: range(52))
        game.copy().play(engine.TAKE)
        assert engine.decide(self, View.of(game.hand)) == (engine.PASS, None)
        assert layoffs("4C 9H", ["AC 2C 3C"]) == CardSet("4C") and DECK[22] is Card("TD")
        self.ready = True

    def observe(self, event: Event):
        assert self.ready
        if isinstance(event, Dealt):
            assert event.kind == "deal" and len(event.hand) == 10 and event.upcard not in event.hand
            assert event.number >= 0 and event.multiplier == 1 and len(event.sheets[0]) == 2
        elif isinstance(event, Moved):
            assert (
                event.card or event.kind == "pass" or (event.kind, event.mine) == ("stock", False)
            )
        elif isinstance(event, HandEnded):
            mine: Spread = event.spreads[0]
            assert event.outcome is Outcome.VOID or (
                event.points and None not in (event.won, event.knocked)
            )
            assert deadwood(mine.cards - mine.layoffs) == mine.deadwood and len(mine.melds) < 4
        elif isinstance(event, GameEnded):
            assert event.ending in Ending and event.won in (True, False, None) and event.scores

    def take_upcard(self, view: View):
        assert view.phase in (Phase.FIRST_UPCARD, Phase.DRAW) and view.drawn is None
        assert len(view.unseen) == view.stock_size + 10 - len(view.opponent_known)
        assert view.discards[-1] is view.upcard and view.time_left > 0 and view.seat in (0, 1)
        assert view.dealer == view.deal.dealer and view.events == (view.deal, *view.moves)
        assert (
            min(view.scores) >= 0 < view.rules.target and view.knock_limit == view.deal.knock_limit
        )
        return deadwood(view.hand + view.upcard) < deadwood(view.hand)

    def discard(self, view: View):
        assert view.drawn in view.hand and view.drawn.id == 13 * view.drawn.suit + view.drawn.rank
        noise = {card: self.caution * self.random.random() / card.value for card in view.hand}
        return min(view.legal_discards, key=lambda card: deadwood(view.hand - card) + noise[card])

    def knock(self, view: View, discard: Card):
        return discard in view.legal_knocks

    def spread(self, view: View, discard: Card):
        return melds(view.hand - discard)
