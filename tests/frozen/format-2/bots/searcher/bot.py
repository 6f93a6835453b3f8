"""A bot as format 2 knew them: it uses the kernel, prints, and has a module beside it."""

import queue

from arena.kernel import Policy, least_deadwood
from arena.sdk import DECK, Bot, deadwood
from arena.sdk.engine import KNOCK, TAKE, ids_in
from arena.training import Batch, rollouts


class Searcher(Bot):
    samples = 8

    def __init__(self):
        self.notes = {"own": True}

    def setup(self):
        self.notes["shared"] = queue.FILLED_IN_SETUP

    def take_upcard(self, view):
        assert self.notes == {"own": True, "shared": "ready"}
        assert least_deadwood([view.hand.mask])[0] == deadwood(view.hand)
        return Batch.from_view(view, 1, seed=1).policy_moves("simple")[0] == TAKE

    def discard(self, view):
        policy = Policy(take_any_meld=True)
        values = rollouts(view, self.samples, self.random.getrandbits(32), policy=policy)
        best = max(values, key=lambda move: values[move] - deadwood(view.hand - DECK[move % KNOCK]))
        assert best % KNOCK in ids_in(view.legal_discards.mask)
        if view.stock_size > 29:
            print("best is", DECK[best % KNOCK])
        return DECK[best % KNOCK]
