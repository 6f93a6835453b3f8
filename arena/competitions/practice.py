"""How a bot would probably be marked, from a few practice games.

The real test plays on until it can tell, and a practice cannot afford that. So the share that was
seen is carried on to the test's full length, and marked as real games would be. The same is done
for each end of the share's interval, which gives a range.
"""

from collections.abc import Mapping, Sequence

from arena.competitions import marking, schemes
from arena.competitions.marking import Place, Stage, Work
from arena.competitions.pass_mark import MOST_GAMES, pass_share
from arena.competitions.schemes import MarkKind
from arena.competitions.tally import Tally
from arena.competitions.wilson import wilson_interval
from arena.v1.feedback_pb2 import MarkEstimate, Practice
from arena.v1.grading_pb2 import MarkResult
from arena.v1.schemes_pb2 import Mark, Scheme
from arena.v1.things_pb2 import Competition

MOST_OPPONENTS = schemes.MOST_MARKS
GAMES_PER_CHALLENGE = 200  # the most that any may have, and what one for practice has


def opponents(tournament: Competition) -> list[str]:
    """The bots that a practice plays. With none, it has nothing to estimate."""
    marks = tournament.scheme.marks
    return list(dict.fromkeys(bot for mark in marks for bot in opponents_for(tournament, mark)))


def opponents_for(tournament: Competition, mark: Mark) -> Sequence[str]:
    """A rank depends on the classmates' bots, and so does a share with no fixed opponents."""
    if mark.kind == MarkKind.BEAT:
        return [mark.beat]
    everyone = {*tournament.against, *schemes.references(tournament.scheme)}
    is_affordable = len(everyone) <= MOST_OPPONENTS
    return tournament.against if mark.kind == MarkKind.SHARE and is_affordable else []


def estimate(tournament: Competition, records: Mapping[str, Tally]) -> Practice:
    """All of a Practice that is about points. `records` is by opponent."""
    found = Practice(out_of=schemes.out_of(tournament.scheme))
    for mark in tournament.scheme.marks:
        own = [records.get(bot, Tally()) for bot in opponents_for(tournament, mark)]
        found.marks.append(_estimated(mark, own))
    found.low = round(sum(each.low for each in found.marks), 2)
    found.high = round(sum(each.high for each in found.marks), 2)
    if all(each.likeliest.HasField("points") for each in found.marks):
        found.points = round(sum(each.likeliest.points for each in found.marks), 2)
    return found


def _estimated(mark: Mark, records: Sequence[Tally]) -> MarkEstimate:
    if not (records and all(record.games for record in records)):
        return MarkEstimate(likeliest=MarkResult(mark=mark), low=mark.least, high=mark.points)
    # Each opponent weighs the same in the tournament, however often it was practised against.
    share = sum(map(pass_share, records)) / len(records)
    games = len(records) ** 2 / sum(1 / record.games for record in records)
    low, high = wilson_interval(share, games)
    seen = _marked(mark, share)
    likeliest = MarkResult(mark=mark, points=seen.points, verdict=seen.verdict or None)
    likeliest.games, likeliest.share = sum(record.games for record in records), round(share, 5)
    return MarkEstimate(
        likeliest=likeliest, low=_marked(mark, low).points, high=_marked(mark, high).points
    )


def _marked(mark: Mark, share: float) -> MarkResult:
    wins = round(share * MOST_GAMES)
    records = {mark.beat: Tally(wins=wins, losses=MOST_GAMES - wins)}
    place = Place(rank=1, entries=1, games=MOST_GAMES, share=share)
    work = Work(Stage.FINISHED, records=records, place=place)
    return marking.grade(Scheme(marks=[mark]), work).marks[0]
