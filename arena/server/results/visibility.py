"""Who sees what. Every result, game, bot and ruling passes through here on its way to a caller.

docs/people.md has the same rules as a table. The pages and the calls have no other way to reach
these things, which `tests/server/test_privacy.py` and the import rules check.
"""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cache, cached_property
from typing import TypeVar

from google.protobuf.message import Message

from arena.competitions.fixtures import DecidedBy
from arena.competitions.ownership import is_staff
from arena.competitions.tournament_teams import team_in
from arena.enums import EntryState, State
from arena.errors import Forbidden, NotFound
from arena.server.access.callers import Caller
from arena.server.access.finding import find_competition, find_even_if_damaged, list_competitions
from arena.server.access.ruling_record import Recorded, read_record
from arena.server.scheduling.challenges import CHALLENGES
from arena.server.store import Store
from arena.server.store.challenges import terms_of
from arena.v1.entries_pb2 import Challenge
from arena.v1.things_pb2 import (
    Bot,
    Competition,
    Entry,
    Match,
    Member,
    Player,
    Results,
    Round,
    Ruling,
    Version,
)

M = TypeVar("M", bound=Message)


class Sight(Enum):
    """How much of one competition's standings and games a caller may see."""

    NOTHING = auto()
    OWN = auto()
    ALL = auto()


class Visibility:
    """For one request: it remembers what it has looked up."""

    def __init__(self, store: Store, caller: Caller) -> None:
        self._store, self._caller = store, caller
        self._bot = cache(store.bots.get)
        self._competition = cache(store.competitions.get)
        self._teams = cache(store.competitions.teams.get)
        self._challenge = cache(store.challenges.get)

    def sight(self, competition: Competition) -> Sight:
        if self._caller.is_staff:
            return Sight.ALL
        if competition.graded and not self._caller.member:
            return Sight.NOTHING
        if competition.hidden and competition.state != State.OPEN:
            return Sight.NOTHING
        return Sight.OWN if competition.graded and not competition.published else Sight.ALL

    def is_own(self, competition: str, bot_name: str) -> bool:
        """Whether the caller is staff, or was in the bot's team when it played there."""
        member, bot = self._caller.member, self._bot(bot_name)
        if self._caller.is_staff or not (member and bot):
            return self._caller.is_staff
        teams = self._teams(competition)
        return team_in(teams, bot) == team_in(teams, member)

    def shows_results(self, competition: Competition, bot: str) -> bool:
        sight = self.sight(competition)
        return sight is Sight.ALL or (sight is Sight.OWN and self.is_own(competition.name, bot))

    def shows_own_grade(self, tournament: Competition) -> bool:
        """No student is ever shown another's."""
        return tournament.released and self.sight(tournament) is not Sight.NOTHING

    def shows_hold_ups(self, competition: Competition) -> bool:
        """They name the bots that are awaited, which can tell who is late or has an extension."""
        teams = self._teams(competition.name)
        is_personal = competition.graded or bool(teams and teams.extensions)
        return self._caller.is_staff or (self.sight(competition) is Sight.ALL and not is_personal)

    def outline(self, competition: Competition) -> Competition:
        """The competition, without the figures that grow with its tie-breaks and pass games."""
        if self.sight(competition) is Sight.NOTHING:
            return _without(competition, "scheduled_games", "round", "ended_at")
        return competition

    def outline_of(self, name: str, kind: str = "") -> Competition:
        return self.outline(find_even_if_damaged(self._store, name, kind))

    def outlines(self) -> list[Competition]:
        """Of every competition, newest first."""
        return list(map(self.outline, list_competitions(self._store)))

    def competition(self, name: str, kind: str = "") -> Competition:
        """A tournament or a ladder of which the caller may see some games and results."""
        found = find_competition(self._store, name, kind)
        if self.sight(found) is not Sight.NOTHING:
            return found
        if found.graded and not self._caller.member:
            raise Forbidden(f"{found.name} is graded, so only members can see its results.")
        raise Forbidden(f"The results of {found.name} are hidden until they are revealed.")

    def results(self, whole: Results) -> Results:
        place, shown = whole.competition, _without(whole, "standings", "pairs", "unranked")
        shown.own_only = self.sight(place) is Sight.OWN
        for row in whole.standings:
            if self.shows_results(place, row.bot):
                shown.standings.append(row)
                shown.standings[-1].team = self.name(row.team)
                if row.note and not self.is_own(place.name, row.bot):
                    shown.standings[-1].note = ""
        # Without fixed opponents, the cross table is of the leaders, and so says who they are.
        if place.against or not shown.own_only:
            shown.pairs.extend(p for p in whole.pairs if self.shows_results(place, p.bot))
        shown.unranked.extend(filter(None, (self.entry(place, e) for e in whole.unranked)))
        shown.winner = whole.winner if self.shows_results(place, whole.winner) else ""
        self.blur_rounds(place, shown.rounds)
        return shown

    def blur_rounds(self, competition: Competition, rounds: Iterable[Round]) -> None:
        """To other teams, a match that a disqualification decided looks like any walkover."""
        for pairing in (pairing for each in rounds for pairing in each.pairings):
            losers = [side.bot for side in pairing.sides if side.bot != pairing.winner]
            is_own = any(self.is_own(competition.name, bot) for bot in losers)
            if pairing.decided_by == DecidedBy.DISQUALIFICATION and not is_own:
                pairing.decided_by = DecidedBy.WALKOVER

    def entry(self, competition: Competition, entry: Entry) -> Entry | None:
        """Another team's is shown only if it plays, and never with the reason for its state."""
        sight, is_own = self.sight(competition), self.is_own(competition.name, entry.bot)
        if is_own and sight is Sight.NOTHING and entry.state == EntryState.ABSENT:
            entry = _without(entry, "note")
            entry.state = EntryState.ACTIVE  # a bot that is absent has lost by walkover
        if is_own or (entry.opponent_only and sight is not Sight.NOTHING):
            return entry
        plays = entry.version or competition.state == State.OPEN or not competition.deadline.seconds
        if sight is Sight.ALL and plays and entry.state != EntryState.DISQUALIFIED:
            return _without(entry, "note", "cause")
        return None

    def challenge(self, challenge_id: int) -> Challenge:
        """One that the caller may not see gets the same answer as one that does not exist."""
        if found := self._visible_challenge(challenge_id):
            return found
        raise NotFound(f"There is no challenge {challenge_id} that you can see.")

    def challenge_note(self, challenge: Challenge) -> str:
        """It can name a member, or say that a bot was disqualified."""
        return challenge.note if self.takes_part([challenge.bot, challenge.opponent]) else ""

    def terms(self, match: Match) -> Competition | None:
        """What a match was played under, or None if the caller may not see it."""
        if match.competition == CHALLENGES:
            challenge = self._visible_challenge(match.id)
            return terms_of(challenge) if challenge else None
        found = self._competition(match.competition)
        if found is None or (found.graded and not self._caller.member):
            return None
        if match.pass_games:
            is_own = self.is_own(found.name, match.players[0].name)
            is_shown = is_own and self.sight(found) is not Sight.NOTHING
        else:
            is_shown = any(self.shows_results(found, player.name) for player in match.players)
            is_shown = is_shown or match.id in found.revealed
        return self.outline(found) if is_shown else None

    def match(self, match: Match) -> Match:
        """One that the caller may see, without saying that another team had an extension."""
        is_others = match.late and not self.is_own(match.competition, match.players[0].name)
        return _without(match, "late") if is_others else match

    def lists(self, match: Match) -> bool:
        """Whether it is among a bot's games. A challenge is no part of a bot's public record."""
        if match.competition == CHALLENGES and not self.takes_part(match.players):
            return False
        return self.terms(match) is not None

    def takes_part(self, players: Iterable[Player]) -> bool:
        """Whether the caller is staff, or in the team of one of these bots."""
        bots = (self._bot(player.name) for player in players)
        return self._caller.is_staff or any(b and self._caller.is_teammate_of(b) for b in bots)

    def bot(self, bot: Bot) -> Bot:
        if self._caller.may_inspect(bot):
            return bot
        shown = _without(bot, "disqualified", "barred_from", "retired", "created_at")
        if not self._caller.member:
            shown.owner = self._display_names.get(bot.owner_key) or self.name(bot.owner)
            shown.owner_key = ""
        return shown

    def version(self, bot: Bot, version: Version) -> Version:
        """When another team uploaded would tell whether it was late, or had an extension."""
        if self._caller.may_inspect(bot):
            return version
        times = "submitted_at", "resumed_at", "earlier_resumed_at"
        room = "room_notes", "warned_at", "added_bytes"
        return _without(version, "error", "advice", "retried", *room, *times)

    def name(self, name: str) -> str:
        """Of a member or a team. A visitor is told a member's only if they chose to show it."""
        return name if self._caller.member else self._stand_ins.get(name, name)

    def rulings(self, competition: str = "") -> list[Ruling]:
        """All, or those that changed one competition, oldest first."""
        found = []
        for recorded in read_record(self._store, competition):
            if self._shows_ruling(recorded):
                ruling, member = recorded.ruling, self._caller.member
                is_about_caller = member is not None and member.key in recorded.about
                if ruling.public or self._caller.is_staff or is_about_caller:
                    ruling.reason = recorded.reason
                ruling.by, ruling.by_key = self.name(ruling.by), ruling.by_key if member else ""
                found.append(ruling if self._caller.is_staff else _without(ruling, "worker"))
        return found

    def _shows_ruling(self, recorded: Recorded) -> bool:
        member, place = self._caller.member, self._competition(recorded.ruling.competition)
        if self._caller.is_staff or not recorded.is_personal:
            return True
        # Voiding a match names its bots, which tells who had won the round before.
        if recorded.is_on_a_match and place and self.sight(place) is Sight.NOTHING:
            return False
        if recorded.is_on_a_grade and not (place and place.released):
            return False
        return member is not None and (recorded.is_published or member.key in recorded.readers)

    @cached_property
    def _members(self) -> list[Member]:
        return self._store.people.members.all()

    @cached_property
    def _display_names(self) -> dict[str, str]:
        return {member.key: member.display_name for member in self._members}

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        return {
            member.name: "the staff" if is_staff(member) else "a member"
            for member in self._members
            if not member.shows_name
        }

    def _visible_challenge(self, challenge_id: int) -> Challenge | None:
        found = self._challenge(challenge_id)
        if found and (not found.hidden or self.takes_part([found.bot, found.opponent])):
            return found
        return None


def _without(message: M, *fields: str) -> M:
    copy = type(message)()
    copy.CopyFrom(message)
    for field in fields:
        copy.ClearField(field)
    return copy
