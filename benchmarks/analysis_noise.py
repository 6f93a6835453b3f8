"""How large a cost must be before a second opinion agrees with it.

`simple` and `heuristic` play each other, and each of their moves that the judge would not have made
is valued again by `expert`, which was trained apart from the judge. Both opinions have errors, so
the disagreements overstate the judge's.
The noise in arena/analysis/mistakes.py is set from this.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, cast

from arena.analysis.mistakes import JudgedMove, judge_moves
from arena.local.judge import load_judge
from arena.replays.format import Replay
from arena.replays.playback import decisions, redeal
from arena.sdk import View
from arena.sdk.engine import KNOCK, PASS, TAKE, least_deadwood, parse_move
from arena.sdk.engine_player import EngineSeat
from arena.sdk.loading import BotMaker
from arena.sdk.session import SeatedBot
from arena.workbench import play
from sample_bots.expert.bot import Expert

BANDS = (0, 0.005, 0.01, 0.015, 0.02, 0.03, 0.05, float("inf"))


class Opinions(NamedTuple):
    judged: JudgedMove
    second_cost: float

    @property
    def even_game_cost(self) -> float:
        chance = self.judged["chance"]
        return self.judged["cost"] / (4 * chance * (1 - chance))


def expert_value(expert: Expert, view: View, move: int) -> float:
    reading, held = expert.read(view), view.hand.mask
    if move == TAKE:
        return expert.best_move(view, reading, held | view.upcard.bit, held)[0]
    if move >= PASS:
        return expert.play_on(reading.describe(held, None))
    card = move % KNOCK
    network = expert.knock_now if move >= KNOCK else expert.play_on
    return network(reading.describe(held ^ 1 << card, card))


def opinions(replay: Replay, experts: BotMaker) -> Iterator[Opinions]:
    game = redeal(replay)
    seats = [(SeatedBot(experts, game.rules, seat, 0), EngineSeat(game, seat)) for seat in (0, 1)]
    judged_moves = judge_moves(replay, load_judge())
    for decision, judged in zip(decisions(replay, game), judged_moves, strict=True):
        listener, told = seats[decision.seat]
        expert, view = listener.look(*told.position())
        if judged["cost"] and judged["chance"] < 1 and not _near_gin(view):
            best, played = (
                expert_value(cast("Expert", expert), view, move)
                for move in (parse_move(judged["best"]), decision.move)
            )
            yield Opinions(judged, best - played)


def _near_gin(view: View) -> bool:
    """`expert` takes a gin without valuing it."""
    held = view.hand.mask if view.legal_discards else view.hand.mask | view.upcard.bit
    return any(least_deadwood(held ^ card.bit) == 0 for card in view.hand)


def print_row(label: str, group: list[Opinions]) -> None:
    if group:
        agreed = fmean(each.second_cost > 0 for each in group)
        cost = fmean(each.judged["cost"] for each in group)
        second = fmean(each.second_cost for each in group)
        print(f"{label:<32}{len(group):6,}{agreed:15.0%}{cost:12.2%}{second:12.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--seed", default="noise")
    options = parser.parse_args()
    games = play("simple", "heuristic", games=options.games, seed=options.seed, progress=False)
    experts = BotMaker(Expert)
    found = [each for replay in games.replays for each in opinions(replay, experts)]

    print("Cost, as in an even game         Moves  expert agrees   Mean cost   By expert")
    for low, high in pairwise(BANDS):
        print_row(f"over {low:.1%}", [each for each in found if low < each.even_game_cost <= high])
    flagged = [each for each in found if each.judged["mistake"]]
    print()
    print_row("Not flagged", [each for each in found if not each.judged["mistake"]])
    print_row("Flagged", flagged)
    decided = [each for each in flagged if not 0.1 < each.judged["chance"] < 0.9]
    print_row("Flagged, game nearly decided", decided)


if __name__ == "__main__":
    main()
