"""Whether `arena replay analyse` finds planted mistakes, ranks the house bots, and is quick.

A discard needlessly breaks a meld if it leaves at least one more card unmelded besides itself,
when the bot could have discarded an unmelded card and been left with less deadwood. `simple`,
`heuristic` and `expert` play each other, and make such a discard on one in eight of the turns that
allow one. No stage of a hand and no score is left out.

Each house bot then plays ten games against itself, and ten against `champion`. Its cost per game is
printed with the standard error, in the order of the ratings. The first is the fairer measure,
because against a much stronger bot a weak one soon has no chance left to give away.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import sqrt
from statistics import fmean, stdev
from time import process_time
from typing import Any

from arena.local.judge import analysed, load_judge
from arena.packaging.spec import SAMPLES
from arena.replays.format import Replay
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


def print_ranking(title: str, opponents: dict[str, str], seed: str) -> dict[str, Sequence[Replay]]:
    """Returns each bot's games."""
    print(f"\n{f'Ten games {title}':<28}{'Cost per game':>16}    Ordinary moves flagged")
    games, costs = {}, []
    for bot, opponent in opponents.items():
        games[bot] = play(bot, opponent, games=10, seed=seed, jobs=1, progress=False).replays
        judged = None if bot == opponent else bot  # against itself, both seats count
        found = analyse(games[bot], judged, every_move=True, jobs=1, progress=False)
        costs.append(fmean(row["cost_per_game"] for row in found.bots))
        by_game = [0.0] * len(games[bot])
        for mistake in found.mistakes:
            by_game[mistake["place"] - 1] += mistake["cost"] / len(found.bots)
        error = stdev(by_game) / sqrt(len(by_game))
        print(f"  {bot:<22}{costs[-1]:12.0%} ± {error:<5.0%}    {flagged(found.decisions)}")
    in_order = all(worse > better for worse, better in pairwise(costs))
    print(f"  The costs are {'in' if in_order else 'NOT in'} the order of the ratings.")
    return games


def move_count(replay: Replay) -> int:
    return sum(len(hand["moves"]) for hand in replay["hands"])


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

    games = print_ranking("against itself", {bot: bot for bot in BY_RATING}, options.seed)
    print_ranking("against champion", dict.fromkeys(BY_RATING, "champion"), options.seed)

    print("\nCPU seconds for a game, with both seats and the graph (target 5)")
    for bot, replays in games.items():
        longest = max(replays, key=move_count)
        began = process_time()
        analysed(longest)
        label = f"longest of {bot} against itself"
        print(f"  {label:<38}{process_time() - began:5.2f} for {move_count(longest):,} moves")


if __name__ == "__main__":
    main()
