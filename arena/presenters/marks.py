"""A scheme's marks in words: what each asks for, and why it gave an entry its points."""

from arena.competitions.marking import MarkReason
from arena.competitions.pass_mark import PassVerdict
from arena.competitions.schemes import MarkKind, borderline_points
from arena.presenters.text import counted
from arena.v1.grading_pb2 import MarkResult
from arena.v1.schemes_pb2 import Mark

_WITHOUT_GAMES: dict[str, str] = {
    MarkReason.WAITING: "No games have been played for it yet.",
    MarkReason.NO_ENTRY: "There was no entry.",
    MarkReason.DISQUALIFIED: "The entry was disqualified.",
    MarkReason.CANCELLED: "The tournament was cancelled before this was decided.",
}


def points(number: float) -> str:
    return f"{number:.10g} {'point' if number == 1 else 'points'}"


def heading(mark: Mark) -> str:
    """It is short enough for a column, and differs for each mark of a scheme."""
    if mark.kind == MarkKind.BEAT:
        return f"{_percent(mark.share)} against {mark.beat}"
    return mark.kind.capitalize()


def asked(mark: Mark) -> str:
    most, least = points(mark.points), f"{mark.least:g}"
    if mark.kind == MarkKind.RANK:
        return f"The first place gets {most} and the last gets {least}, with even steps between."
    if mark.kind == MarkKind.SHARE:
        return f"Winning every game gets {most} and winning none gets {least}, in proportion."
    return (
        f"Winning more than {_percent(mark.share)} of the games against {mark.beat} gets {most}"
        f"{f', and winning less gets {least}' * bool(mark.least)}. A bot that is too near "
        f"{_percent(mark.share)} to tell gets {borderline_points(mark):g}."
    )


def evidence(result: MarkResult) -> str:
    mark = result.mark
    if result.reason == MarkReason.UNPLAYED:
        why = f"{mark.beat} did not play properly" if mark.beat else "There was no one to play"
        waits = "" if result.HasField("points") else " The staff will decide its points."
        return f"{why}, so this could not be tested.{waits}"
    is_undecided = result.reason == MarkReason.WAITING
    if result.reason != MarkReason.PLAYED and not (is_undecided and result.games):
        return _WITHOUT_GAMES[result.reason]
    won = f"{result.share:.1%} of {counted(result.games, 'game')}"
    if mark.beat:
        won += f" against {mark.beat}"
    if result.HasField("adjusted_share"):
        won += f" ({result.adjusted_share:.1%} with luck taken out)"
    won += " so far" * is_undecided
    if mark.beat:
        near = " That is too near to tell." * (result.verdict == PassVerdict.BORDERLINE)
        return f"{won}, and {_percent(mark.share)} {'is' if is_undecided else 'was'} needed.{near}"
    if mark.kind == MarkKind.SHARE:
        return f"{won}."
    tied = f", tied with {result.tied_with} more" * bool(result.tied_with)
    return f"Place {result.rank} of {result.entries}{tied}{f', with {won}' * bool(result.games)}."


def certainty(result: MarkResult) -> str:
    """How far luck could have moved it. It is empty for a mark that no games have decided."""
    if result.reason != MarkReason.PLAYED or not result.games:
        return ""
    if result.mark.beat:
        return f"At most {result.error_rate:.0%} of bots get the wrong verdict."
    return f"Luck moves such a share by less than {result.margin:.1%}, 19 times in 20."


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
