"""Whether `arena replay analyse` finds planted mistakes, ranks the house bots, and is quick.

A discard needlessly breaks a meld if it leaves at least one more card unmelded besides itself,
when the bot could have discarded an unmelded card and been left with less deadwood. `simple`,
`heuristic` and `expert` play each other, and make such a discard on one in eight of the turns that
allow one. No stage of a hand and no score is left out.

Each house bot then plays ten games against `champion`, which is the kind of opponent that the judge
assumes. Its cost per game, with the standard error, is set beside its place in the ratings.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from math import sqrt
from statistics import stdev
from time import process_time
from typing import Any

from arena.local.judge import analysed, load_judge
from arena.packaging.spec import SAMPLES
from arena.replays.playback import decisions, redeal
from arena.sdk import Bot, Card, View
from arena.sdk.engine import KNOCK, best_melds, cards_in, least_deadwood
from arena.sdk.loaded_bot import load_file
from arena.workbench import analyse, play

BY_RATING = ("random", "simple", "heuristic", "expert", "champion")
PLANTERS = {"simple": "simple.py", "heuristic": "heuristic.py", "expert": "expert/bot.py"}
PLANTING_RATE = 1 / 8

Judged = dict[str, Any]


def needless_breaks(view: View) -> list[Card]:
    held, legal = view.hand.mask, view.legal_discards.mask
    melded = sum(best_melds(held))
    harmless = [least_deadwood(held ^ card.bit) for card in cards_in(legal & ~melded)]
    return [
        card
        for card in cards_in(legal & melded)
        if harmless
        and sum(best_melds(held ^ card.bit)).bit_count() < melded.bit_count() - 1
        and least_deadwood(held ^ card.bit) > min(harmless)
    ]


def planter(name: str) -> type[Bot]:
    file = SAMPLES / PLANTERS[name]
    house_bot = load_file(file, file.parent, {}).maker.bot_class

    def discard(self: Bot, view: View) -> Card:
        card, breaks = house_bot.discard(self, view), needless_breaks(view)
        plants = breaks and self.random.random() < PLANTING_RATE
        return self.random.choice(breaks) if plants else card

    return type(name, (house_bot,), {"discard": discard})


def planted_moves(games: int, seed: str) -> list[Judged]:
    result = play(*map(planter, PLANTERS), games=games, seed=seed, jobs=1, progress=False)
    judged = analyse(result, every_move=True, jobs=1, progress=False).decisions
    by_place = {(each["game"], each["hand"], each["move"]): each for each in judged}
    found = []
    for replay in result.replays:
        game = redeal(replay)
        for decision in decisions(replay, game):
            if decision.move < KNOCK and decision.move in [
                card.id for card in needless_breaks(View.of(game.hand))
            ]:
                found.append(by_place[replay["id"], *decision.number])
    return found


def flagged(moves: Iterable[Judged]) -> str:
    flags = [move["mistake"] for move in moves]
    return f"{sum(flags) / len(flags):6.1%} of {len(flags):,}"


def print_groups(moves: list[Judged], group_of: Callable[[Judged], str]) -> None:
    groups = defaultdict(list)
    for move in moves:
        groups[group_of(move)].append(move)
    for name, group in sorted(groups.items()):
        print(f"  {name:<34}{flagged(group)}")


def stage(move: Judged) -> str:
    size = move["stock_size"]
    return "stock " + ("over 22" if size > 22 else "under 13" if size < 13 else "between")


def standing(move: Judged) -> str:
    chance = move["chance"]
    return "chance " + ("under 10%" if chance < 0.1 else "over 90%" if chance > 0.9 else "between")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=12, help="for each pair of planting bots")
    parser.add_argument("--seed", default="analysis")
    options = parser.parse_args()
    load_judge()

    planted = planted_moves(options.games, options.seed)
    print(f"{'Planted discards flagged':<36}{flagged(planted)} (target 90%)")
    print_groups(planted, stage)
    print_groups(planted, standing)

    print(f"\n{'Ten games each':<16}{'Cost per game':>16}    Ordinary moves flagged")
    rows, seconds = [], []
    for bot in BY_RATING:
        result = play(bot, "champion", games=10, seed=options.seed, jobs=1, progress=False)
        name = result.replays[0]["players"][0]["name"]
        found = analyse(result, name, every_move=True, jobs=1, progress=False)
        rows.append(found.bots[0])
        by_game = [0.0] * len(result.replays)
        for mistake in found.mistakes:
            by_game[mistake["place"] - 1] += mistake["cost"]
        cost = f"{rows[-1]['cost_per_game']:.1%} ± {stdev(by_game) / sqrt(len(by_game)):5.1%}"
        print(f"{bot:<16}{cost:>16}    {flagged(found.decisions)}")
        for replay in result.replays[:2]:
            began = process_time()
            analysed(replay)
            seconds.append(process_time() - began)
    for key, label in (("cost_per_game", "Cost per game"), ("mistake_rate", "The share flagged")):
        in_order = all(worse[key] > better[key] for worse, better in pairwise(rows))
        print(f"{label} is {'in' if in_order else 'NOT in'} the order of the ratings.")
    print(
        f"\nA game takes {sum(seconds) / len(seconds):.2f} s of CPU, with both seats and the "
        f"graph; the longest of {len(seconds)} took {max(seconds):.2f} s (target 5 s)."
    )


if __name__ == "__main__":
    main()
