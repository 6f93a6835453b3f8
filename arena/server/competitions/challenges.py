"""Making, reading and cancelling challenges, which are unrated matches between two bots."""

from collections.abc import Sequence
from operator import attrgetter

from arena.competitions.ownership import team_key, why_retired
from arena.competitions.practice import GAMES_PER_CHALLENGE
from arena.enums import BotKind, ChallengeState, VersionState
from arena.errors import ArenaError, Forbidden, NotFound, OverLimit
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition, find_version
from arena.server.access.limits import (
    CHALLENGES_A_DAY,
    OPEN_CHALLENGES_PER_TEAM,
)
from arena.server.competitions.applying import apply
from arena.server.results.retention import forget_old_challenges
from arena.server.results.visibility import Visibility
from arena.server.results.waiting import why_challenge_waits
from arena.server.scheduling.actions import CancelChallenge
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store
from arena.server.store.challenges import match_of
from arena.server.store.transactions import after_commit, transaction
from arena.v1.entries_pb2 import Challenge, NewChallenge
from arena.v1.things_pb2 import Bot, Player, Version
from referee import wire
from referee.clock import Clock
from referee.gin.rules import Rules

DEFAULT_GAMES = 20


@answers("Entries.CreateChallenge")
def create(store: Store, caller: Caller, asked: NewChallenge) -> Challenge:
    return show(store, caller, *add(store, caller, [asked]))


@transaction
def add(
    store: Store, caller: Caller, asked: Sequence[NewChallenge], hidden: bool = False
) -> list[int]:
    """Their ids. They are all one bot's, and either all of them are made or none is."""
    wanted = [_checked(store, caller, each) for each in asked]
    for challenge in wanted:
        challenge.id = _unfinished_twin(store, challenge)  # it may have been sent twice
    if new := [challenge for challenge in wanted if not challenge.id]:
        if not caller.is_admin:
            _check_quota(store, find_bot(store, new[0].bot.name), len(new))
        for challenge, number in zip(new, store.matches.fresh_ids(len(new)), strict=True):
            challenge.id, challenge.hidden = number, challenge.hidden or hidden
            store.time.stamp(challenge.created_at)
            store.challenges.put(number, challenge)
        store.challenges.quota.charge(new[0].bot.name, *(challenge.id for challenge in new))
        store.matches.add(list(map(match_of, new)))
        after_commit(forget_old_challenges)(store)
    return [challenge.id for challenge in wanted]


def _checked(store: Store, caller: Caller, asked: NewChallenge) -> Challenge:
    caller.as_member()
    bot = find_bot(store, asked.bot.name)
    caller.as_owner(bot)
    if asked.games > GAMES_PER_CHALLENGE:
        raise OverLimit(f"A challenge has at most {GAMES_PER_CHALLENGE} games.")
    opponent = find_bot(store, asked.opponent.name)
    if bot.name == opponent.name and bot.kind == BotKind.REMOTE:
        raise ArenaError("A remote bot cannot challenge itself. Use `arena play` for that.")
    own = _playable_version(store, caller, bot, asked.bot.version)
    other = _playable_version(store, caller, opponent, asked.opponent.version)
    like = find_competition(store, asked.rules_of) if asked.rules_of else None
    return Challenge(
        bot=Player(name=bot.name, version=own.number),
        opponent=Player(name=opponent.name, version=other.number),
        games=asked.games or DEFAULT_GAMES,
        rules=like.rules if like else wire.encode_rules(Rules()),
        clock=like.clock if like else wire.encode_clock(Clock()),
        hidden=own.draft or other.draft,
    )


@answers("Entries.GetChallenge", challenge_id="id")
def show(store: Store, caller: Caller, challenge_id: int) -> Challenge:
    visibility = Visibility(store, caller)
    challenge = visibility.challenge(challenge_id)
    store.challenges.fill_in_progress([challenge])
    if challenge.state == ChallengeState.WAITING:
        challenge.waiting = why_challenge_waits(store, challenge.id)
    elif challenge.state == ChallengeState.CANCELLED and not challenge.note:
        # It was cancelled between the two reads.
        challenge.note = (store.challenges.get(challenge.id) or challenge).note
    challenge.note = visibility.challenge_note(challenge)
    return challenge


@answers("Entries.ListChallenges")
def list_challenges(store: Store, caller: Caller) -> list[Challenge]:
    caller.as_member()
    visibility = Visibility(store, caller)
    found = [c for c in store.challenges.all() if visibility.takes_part([c.bot, c.opponent])]
    store.challenges.fill_in_progress(found)
    return sorted(found, key=lambda challenge: -challenge.id)


def may_cancel(store: Store, caller: Caller, challenge: Challenge) -> bool:
    return any(map(caller.owns, store.bots.get_many([challenge.bot.name, challenge.opponent.name])))


@answers("Entries.CancelChallenge", challenge_id="id")
def cancel(store: Store, caller: Caller, challenge_id: int) -> Challenge:
    member = caller.as_member()
    challenge = show(store, caller, challenge_id)
    if not may_cancel(store, caller, challenge):
        raise Forbidden("Only the two teams and admins may cancel a challenge.")
    if challenge.state in (ChallengeState.FINISHED, ChallengeState.CANCELLED):
        raise ArenaError(f"Challenge {challenge.id} is {challenge.state} already.")
    apply(store, CancelChallenge(challenge.id, f"{member.name} asked for that"))
    return show(store, caller, challenge.id)


def _playable_version(store: Store, caller: Caller, bot: Bot, number: int) -> Version:
    if (bot.disqualified or bot.retired) and not caller.may_inspect(bot):
        raise ArenaError(f"{bot.name} cannot be challenged.")
    if bot.disqualified:
        raise ArenaError(f"{bot.name} has been disqualified.")
    if bot.retired:
        raise ArenaError(why_retired(bot))
    if number not in (0, bot.version):
        if bot.kind != BotKind.UPLOAD:
            raise ArenaError(
                f"{bot.name} is a {bot.kind} bot, so only its current version can play."
            )
        if not caller.owns(bot):
            raise Forbidden(
                f"{bot.name} is another team's bot, so you can challenge only its current version."
            )
    if not (number or bot.version):
        advice = f" To play a draft, name it: {bot.name}@{bot.versions}." * caller.owns(bot)
        raise NotFound(f"{bot.name} has no current version.{advice}")
    version = find_version(store, bot, number or bot.version)
    if version.retired:
        raise ArenaError(f"Version {version.number} of {bot.name} has been retired.")
    if version.state != VersionState.READY:
        raise ArenaError(f"Version {version.number} of {bot.name} has not passed its trial.")
    if bot.kind == BotKind.REMOTE and bot.name not in store.live.online():
        raise ArenaError(f"{bot.name} is a remote bot, and it is not connected.")
    return version


def _unfinished_twin(store: Store, asked: Challenge) -> int:
    """The id of a challenge on the same terms that is still to be played, or 0."""
    terms = attrgetter("bot", "opponent", "games", "rules", "clock")
    queued = store.challenges.get_many(match.id for match in store.matches.queue(CHALLENGES))
    return next((each.id for each in queued if terms(each) == terms(asked)), 0)


def _check_quota(store: Store, bot: Bot, new: int) -> None:
    bots = [other.name for other in store.bots.all() if team_key(other) == team_key(bot)]
    unfinished = sum(m.players[0].name in bots for m in store.matches.unfinished(CHALLENGES))
    if unfinished >= OPEN_CHALLENGES_PER_TEAM:
        raise OverLimit(
            f"Your team has {unfinished} challenges that have not finished, which is the limit. "
            "Wait for one, or cancel one with `arena challenges ID --cancel`."
        )
    if wait := store.challenges.quota.wait(bots, CHALLENGES_A_DAY - new + 1):
        raise OverLimit(
            f"A team may make {CHALLENGES_A_DAY} challenges in 24 hours. "
            f"Yours can make its next{f' {new}' * (new > 1)} in {wait}."
        )
