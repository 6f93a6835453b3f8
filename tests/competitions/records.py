"""Results written by hand."""

from arena.competitions.tally import count_game


def played(*rows):
    """Results from rows of (a, b, a's wins, b's wins) and perhaps the games' ending."""
    results = {}
    for a, b, a_wins, b_wins, *ending in rows:
        for winner in [0] * a_wins + [1] * b_wins:
            count_game(results, (a, b), winner, (0, 0), *(ending or ["target"]))
    return results
