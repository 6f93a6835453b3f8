"""Fits the value function behind the luck adjustment, and writes arena/replays/luck.json.

It plays the bots in FIELD against each other in this process. The network learns the result of a
hand from the position after each deal and draw; the formula learns the winner from the score.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from pathlib import Path

from arena.competitions.one_thread import np
from arena.replays import luck
from arena.replays.chances import Chance, Habits, chances
from arena.replays.luck import BAND_STARTS, Model, result_odds, win_chance
from arena.replays.luck_features import Floats, Masks, columns, features
from arena.replays.playback import Decision
from arena.runner.spec import locate
from arena.sdk import Bot, Rules, View
from arena.sdk.engine import Game, decide
from arena.sdk.loading import load

FIELD = (
    "simple",
    "simple",
    "heuristic",
    "heuristic",
    "heuristic:knock_until=0",
    "heuristic:knock_until=0,near_meld=3.5",
    "heuristic:knock_until=18,near_meld=1,danger=0",
    str(Path(__file__).parent / "bots" / "gin_only.py"),
)
HIDDEN = (96, 48)
BATCH = 512
CHUNK = 10_000
LAMBDA = 0.8


def played(game: Game, bots: Sequence[Bot]) -> Iterator[Decision]:
    while not game.result:
        hand = game.hand
        move, melds = decide(bots[hand.turn], View.of(hand))
        yield Decision(len(game.hands) - 1, len(hand.moves), hand.turn, move, melds)
        game.play(move, melds)


def gather(games: int, chooser: random.Random) -> tuple[Masks, Masks, Masks]:
    """Every chance, its hand's points for its seat, and rows of (score, other score, won)."""
    makers = [load(*locate(bot)) for bot in FIELD]
    known: list[Habits] = [Counter() for _ in FIELD]
    tables, results, races = [], [], []
    for number in range(games):
        rules = Rules(oklahoma=number % 16 == 0)  # to meet the lower knock limits
        game = Game(rules, lambda _: chooser.sample(range(52), 52))
        pair = chooser.choices(range(len(FIELD)), k=2)
        bots = [makers[index].new_bot(chooser.getrandbits(48)) for index in pair]
        # `compare` soon knows its bots' habits; `replay show` has one game to go by.
        habits: list[Habits] = [known[index] if number % 7 else Counter() for index in pair]
        events = list(chances(game, played(game, bots), habits))
        assert game.result
        tables.append(np.array(events, dtype=np.int64))
        for event in events:
            hand = game.hands[event.hand_number]
            assert hand.showdown
            points = hand.showdown.points // hand.multiplier
            results.append(points if hand.showdown.winner == event.seat else -points)
            if event.is_deal and FIELD[pair[0]] == FIELD[pair[1]] and not rules.oklahoma:
                races.append((event.score, event.other_score, game.result.winner == event.seat))
    return np.concatenate(tables), np.array(results), np.array(races)


def features_of(table: Masks) -> Floats:
    """A row for each chance, with the card that came."""
    parts = []
    for start in range(0, len(table), CHUNK):
        at = columns(table[start : start + CHUNK])
        parts.append(features(at, np.arange(len(at["card"])), at["card"]).T)
    return np.ascontiguousarray(np.concatenate(parts))


def fit_race(races: Masks) -> Model:
    needed, other_needs, won = (
        Rules().target - races[:, 0],
        Rules().target - races[:, 1],
        races[:, 2],
    )

    def squared_error(model: Model) -> float:
        return float(((win_chance(needed, other_needs, 0.0, model) - won) ** 2).mean())

    grid = product(range(10, 50), range(5, 125, 5))
    return min((Model([], slope / 100, slack) for slope, slack in grid), key=squared_error)


def fit_network(table: Masks, points: Masks, epochs: int) -> list[Floats]:
    """Adam on the cross-entropy, with a rate that falls to nothing."""
    generator = np.random.default_rng(0)
    inputs = features_of(table)
    sample = inputs[:100_000]
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 0.01
    for start in range(0, len(inputs), CHUNK):
        inputs[start : start + CHUNK] = (inputs[start : start + CHUNK] - centre) / spread
    layers = [
        generator.normal(0, before**-0.5, (after, before + 1)).astype(np.float32)
        for before, after in pairwise((len(centre), *HIDDEN, len(BAND_STARTS)))
    ]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    results = np.eye(len(BAND_STARTS), dtype=np.float32)[band_of(points)]
    steps = len(points) // BATCH
    for epoch in range(epochs):
        targets = smoothed(results, layers, inputs, table) if epoch else results
        for step in range(epoch * steps, (epoch + 1) * steps):
            batch = generator.integers(len(points), size=BATCH)
            slopes = gradients(layers, inputs[batch].T, targets[batch].T)
            rate = 0.004 * min(step / 200, 1 - step / steps / epochs)
            for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                layer -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.02 * layer)
    layers[0][:, :-1] /= spread
    layers[0][:, -1] -= layers[0][:, :-1] @ centre
    return layers


def smoothed(results: Floats, layers: list[Floats], inputs: Floats, table: Masks) -> Floats:
    """TD(λ) targets: the network's view of a hand's later positions is less noisy than its end."""
    is_deal, seat = (table[:, Chance._fields.index(name)] for name in ("is_deal", "seat"))
    targets = results.copy()
    rows = np.flatnonzero(np.append(is_deal[1:], 1))  # the last of each hand
    while len(rows := rows[is_deal[rows] == 0]):
        odds = result_odds(layers, inputs[rows].T).T
        later = LAMBDA * targets[rows] + (1 - LAMBDA) * odds
        same_seat = seat[rows] == seat[rows - 1]
        rows = rows - 1
        targets[rows] = np.where(same_seat[:, None], later, later[:, ::-1])
    return targets


def gradients(layers: list[Floats], inputs: Floats, targets: Floats) -> list[Floats]:
    seen = [inputs]
    for layer in layers[:-1]:
        seen.append(np.maximum(layer[:, :-1] @ seen[-1] + layer[:, -1:], 0))
    error = result_odds(layers[-1:], seen[-1]) - targets
    slopes = []
    for layer, below in zip(layers[::-1], seen[::-1], strict=True):
        slopes.append(np.hstack([error @ below.T, error.sum(axis=1, keepdims=True)]))
        if below is not inputs:
            error = layer[:, :-1].T @ error * (below > 0)
    return slopes[::-1]


def band_of(points: Masks) -> Masks:
    return np.searchsorted(BAND_STARTS[1:], points, side="right")


def fit(table: Masks, points: Masks, races: Masks, epochs: int, out: Path) -> None:
    kept = len(points) * 19 // 20
    layers, race = fit_network(table[:kept], points[:kept], epochs), fit_race(races)
    rounded = [[[float(f"{w:.4g}") for w in row] for row in layer] for layer in layers]
    fitted = {"slope": race.slope, "slack": race.slack, "layers": rounded}
    out.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")

    bands = band_of(points[kept:])
    odds = result_odds(layers, features_of(table[kept:]).T)
    loss = -np.log(odds[bands, np.arange(len(bands))]).mean()
    blind = -np.log((np.bincount(bands) / len(bands))[bands]).mean()
    print(f"positions: {len(points)}")
    print(f"log loss on the games held out: {loss:.3f}, against {blind:.3f} without the cards")
    print(f"race formula: slope {race.slope}, slack {race.slack}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=24_000)
    parser.add_argument("--epochs", type=int, default=12)
    parser.add_argument("--out", type=Path, default=Path(luck.__file__).with_suffix(".json"))
    settings = parser.parse_args()
    fit(*gather(settings.games, random.Random(0)), settings.epochs, settings.out)


if __name__ == "__main__":
    main()
