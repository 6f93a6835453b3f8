"""A judge that does not change with training. It agrees with `tests.viewer.games.greedy`."""

from arena.analysis.mistakes import Judge
from arena.sdk import Bot, Phase, deadwood
from arena.sdk.engine import KNOCK, PASS, STOCK, TAKE
from arena.sdk.loading import BotMaker


class DeadwoodJudge(Bot):
    def move_values(self, view):
        if view.phase is Phase.DISCARD:
            left = {card.id: deadwood(view.hand - card) for card in view.legal_discards}
            values = {card: 0.6 - points / 250 for card, points in left.items()}
            values |= {KNOCK + card.id: values[card.id] + 0.1 for card in view.legal_knocks}
        else:
            helps = deadwood(view.hand + view.upcard) < deadwood(view.hand)
            values = {
                TAKE: 0.55 if helps else 0.45,
                STOCK if view.phase is Phase.DRAW else PASS: 0.5,
            }
        return {move: (value, value) for move, value in values.items()}


DEADWOOD_JUDGE = Judge(BotMaker(DeadwoodJudge), "deadwood")
