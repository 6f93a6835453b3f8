"""Hangs a game's analysis on the positions of its story."""

from typing import TYPE_CHECKING

from arena.viewer.story import Story

if TYPE_CHECKING:  # it brings numpy, which a plain page does not need
    from arena.analysis.mistakes import GameAnalysis


def annotate(story: Story, analysis: "GameAnalysis") -> None:
    """Position n of a hand follows its move n, and the showdown and the end come after those."""
    winning = 0.5
    for hand, chances in zip(story["hands"], analysis["chances"], strict=True):
        for place, position in enumerate(hand["positions"]):
            chance, luck = chances[place] if place < len(chances) else (chances[-1][0], 0.0)
            # A hand's last chance knows how the hand ended, which its last move must not give away.
            winning = min(max(winning + luck, 0), 1) if place == len(chances) - 1 else chance
            position["winning"] = round(winning, 3)
            if luck:
                position["luck"] = luck
    for move in analysis["decisions"]:
        story["hands"][move["hand"] - 1]["positions"][move["move"]]["judged"] = {
            "kind": move["kind"],
            "best": move["best"],
            "chance": move["chance"],
            "cost": move["cost"],
            "mistake": move["explanation"],
        }
