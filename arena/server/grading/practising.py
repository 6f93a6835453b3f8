"""Asking how a bot would probably be marked. The games are challenges, so they count for nothing.

Nothing else is stored. A practice is all of one version's challenges against a scheme's opponents,
as those are now, under the tournament's rules and clock.
"""

from collections import defaultdict

from arena.competitions import practice
from arena.competitions.practice import GAMES_PER_CHALLENGE
from arena.competitions.tally import Tally
from arena.enums import ChallengeState, Kind
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_version
from arena.server.competitions import challenges
from arena.server.entries.entrants import Entrants
from arena.server.grading.evidence import MOST_FORFEITED
from arena.server.results.visibility import Visibility
from arena.server.store import Store
from arena.v1.entries_pb2 import Challenge, NewChallenge
from arena.v1.feedback_pb2 import Practice, PracticeRequest
from arena.v1.things_pb2 import Competition, Player


@answers("Feedback.StartPractice")
def start(store: Store, caller: Caller, asked: PracticeRequest) -> Practice:
    so_far = show(store, caller, asked)
    tournament, games = so_far.competition, defaultdict[str, int](int)
    for challenge in filter(_is_usable, so_far.challenges):
        games[challenge.opponent.name] += challenge.games
    wanted = [
        NewChallenge(
            bot=so_far.bot,
            opponent=Player(name=opponent),
            games=GAMES_PER_CHALLENGE,
            rules_of=tournament.name,
        )
        for opponent in practice.opponents(tournament)
        if asked.more or games[opponent] < GAMES_PER_CHALLENGE
    ]
    challenges.add(store, caller, wanted, hidden=True)
    return show(store, caller, PracticeRequest(tournament=tournament.name, bot=so_far.bot))


@answers("Feedback.GetPractice")
def show(store: Store, caller: Caller, asked: PracticeRequest) -> Practice:
    caller.as_member()
    tournament = Visibility(store, caller).competition(asked.tournament, Kind.TOURNAMENT)
    if not practice.opponents(tournament):
        raise ArenaError(
            f"{tournament.name} has no marks that practice games could estimate. Those are marks "
            "for beating a bot, or for a share against a few fixed opponents."
        )
    player = _player(store, caller, tournament, asked.bot)
    played, records = _challenges_of(store, tournament, player), defaultdict[str, Tally](Tally)
    # Short games end first, so a challenge is no fair sample until it has finished.
    for each in (c for c in played if c.state == ChallengeState.FINISHED and _is_usable(c)):
        records[each.opponent.name] += Tally(each.wins, each.losses, each.draws)
    found = practice.estimate(tournament, records)
    found.MergeFrom(Practice(competition=tournament, bot=player, challenges=played))
    for each in [c for c in found.challenges if c.state == ChallengeState.WAITING][:1]:
        each.waiting = challenges.show(store, caller, each.id).waiting
    return found


def _player(store: Store, caller: Caller, tournament: Competition, named: Player) -> Player:
    if named.name:
        caller.as_owner(bot := find_bot(store, named.name))
        version = find_version(store, bot, named.version or bot.version or bot.versions)
        return Player(name=bot.name, version=version.number)
    entrants = Entrants(store, tournament)
    for entry in entrants.of_team(entrants.team_of(caller.as_member())).counts:
        # A former team's bot may have had practice that is no business of the caller's.
        caller.as_owner(find_bot(store, entry.bot))
        return Player(name=entry.bot, version=entry.version)
    raise ArenaError(
        f"Nothing of yours counts in {tournament.name} yet. Upload a bot and wait for its trial, "
        "or name the bot to try."
    )


def _challenges_of(store: Store, tournament: Competition, player: Player) -> list[Challenge]:
    bots = store.bots.get_many(practice.opponents(tournament))
    opponents = [Player(name=bot.name, version=bot.version) for bot in bots]
    found = [
        each
        for each in sorted(store.challenges.all(), key=lambda each: each.id)
        if each.bot == player and each.opponent in opponents
        if (each.rules, each.clock) == (tournament.rules, tournament.clock)
    ]
    store.challenges.fill_in_progress(found)
    return found


def _is_usable(challenge: Challenge) -> bool:
    is_broken = challenge.opponent_forfeits > MOST_FORFEITED * challenge.games
    return challenge.state != ChallengeState.CANCELLED and not is_broken
