"""How a bot would probably be marked."""

from collections.abc import Iterator

from arena.competitions.practice import opponents, opponents_for
from arena.enums import ChallengeState
from arena.presenters import marks
from arena.presenters.text import counted
from arena.v1.entries_pb2 import Challenge
from arena.v1.feedback_pb2 import MarkEstimate, Practice
from arena.v1.things_pb2 import Competition


def in_a_terminal(found: Practice) -> Iterator[str]:
    tournament, bot = found.competition, found.bot
    yield f"{bot.name} v{bot.version} in {tournament.title or tournament.name}: {total(found)}"
    for each in found.marks:
        yield f"\n{marks.heading(each.likeliest.mark)}: {earned(each)}\n  {reason(found, each)}"
    yield from ("", *notes(found))
    command = f"arena practice {tournament.name} {bot.name}@{bot.version}"
    if unfinished(found):
        yield f"To follow the games: {command}"
    elif is_unsure(found):
        yield f"For a narrower estimate: {command} --more"


def is_offered(tournament: Competition) -> bool:
    return bool(opponents(tournament))


def unfinished(found: Practice) -> list[Challenge]:
    to_come = ChallengeState.WAITING, ChallengeState.RUNNING
    return [each for each in found.challenges if each.state in to_come]


def is_unsure(found: Practice) -> bool:
    return any(each.likeliest.games and each.low < each.high for each in found.marks)


def total(found: Practice) -> str:
    if not any(each.likeliest.games for each in found.marks):
        return "No estimate yet"
    if found.HasField("points"):
        return f"Probably {found.points:g} of {marks.points(found.out_of)}"
    return f"Probably {found.low:g} to {found.high:g} of {marks.points(found.out_of)}"


def earned(each: MarkEstimate) -> str:
    result = each.likeliest
    most = marks.points(result.mark.points)
    return f"probably {result.points:g} of {most}" if result.games else f"{each.low:g} to {most}"


def reason(found: Practice, each: MarkEstimate) -> str:
    result, mark = each.likeliest, each.likeliest.mark
    if not (against := ", ".join(opponents_for(found.competition, mark))):
        return "It depends on the whole tournament, so practice cannot tell."
    if not result.games:
        return f"There are no practice games against {against} to go by yet."
    won = f"{result.share:.1%} of {result.games:,} practice games against {against}"
    needed = f", and {100 * mark.share:g}% is needed" * bool(mark.beat)
    if each.low == each.high:
        return f"{won}{needed}. That is unlikely to be luck."
    return f"{won}{needed}. With so few games, it could get from {each.low:g} to {each.high:g}."


def notes(found: Practice) -> Iterator[str]:
    if forfeits := sum(each.forfeits for each in found.challenges):
        yield f"It forfeited {forfeits:,} of its practice games, and its log says why."
    for why in [each.waiting for each in found.challenges if each.waiting][:1]:
        yield f"Waiting: {why}."
    for name, latest in {each.opponent.name: each for each in found.challenges}.items():
        if latest.state == ChallengeState.CANCELLED:
            yield f"The last practice against {name} was cancelled: {latest.note}."
        elif latest.opponent_forfeits:
            games = counted(latest.opponent_forfeits, "game")
            yield f"{name} forfeited {games}, so please tell the staff."
    yield (
        "Practice games do not count. The tournament deals new cards, so this is only an "
        "estimate, and it leaves out any late penalty."
    )
