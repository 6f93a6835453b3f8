"""Takes the luck out of mirrored pairs of games."""

from collections import Counter
from collections.abc import Iterator, Sequence

# Before the modules that use numpy, which must load with one thread.
from arena.competitions.one_thread import np
from arena.replays.chances import Habits, chances
from arena.replays.format import new_game
from arena.replays.luck import weigh
from arena.replays.playback import Decision
from referee.gin.game import Game
from referee.gin.rules import Rules
from referee.v1.game_pb2 import GameRecord

_EVEN_PAIRS = 2  # imagined, so that the first few real ones do not make the edge extreme


def plain_score(pair: Sequence[GameRecord]) -> float:
    """The first bot's share of the games. It has seat 0 in those with even numbers."""
    won = [g.winner == g.number % 2 if g.HasField("winner") else 0.5 for g in pair]
    return sum(won) / len(won)


class Adjuster:
    """Scores the pairs of one match in order, for its first bot.

    It carries forward the bots' habits and how far one leads, which sharpens the value function.
    Both are settled before a pair's cards are looked at, so no bias comes of it.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._habits: tuple[Habits, Habits] = (Counter(), Counter())
        self._pairs, self._total = _EVEN_PAIRS, _EVEN_PAIRS / 2

    def score(self, pair: Sequence[GameRecord]) -> float:
        lead = np.clip(self._total / self._pairs, 0.001, 0.999)
        edge = float(np.log(lead / (1 - lead)))
        before = [habits.copy() for habits in self._habits]
        luck = 0.0
        for record in pair:
            sign = -1 if record.number % 2 else 1
            habits = [known.copy() for known in before]
            game = new_game(self._rules, record.secret, record.nonces)
            events = list(chances(game, _decisions(record, game), habits[::sign]))
            luck += sign * sum(weigh(events, self._rules.target, sign * edge))
            for known, earlier, now in zip(self._habits, before, habits, strict=True):
                known.update(now - earlier)
        # Rounded, so that bots which play alike score exactly a half.
        score = plain_score(pair) - round(luck / len(pair), 5)
        self._pairs += 1
        self._total += score
        return score


def _decisions(record: GameRecord, game: Game) -> Iterator[Decision]:
    for number, recorded in enumerate(record.hands):
        hand, moves, melds = game.hand, recorded.moves, recorded.melds[:]
        while (index := len(hand.moves)) < len(moves):
            yield Decision(number, index, hand.turn, moves[index], melds)
            game.play(moves[index], melds)
