"""Telling a team what counts in each tournament, why, and what it can do about that."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.competitions.ownership import team_key, team_name
from arena.enums import EntryState, Kind, State, VersionState
from arena.server.service.access import Caller
from arena.server.service.bots import find_bot
from arena.server.service.competitions import ineligibility
from arena.server.service.entrants import Counting, what_counts
from arena.server.service.tournament_teams import stored_teams
from arena.server.store import Store
from arena.server.store.bots import times_chosen
from arena.v1.entries_pb2 import TeamEntries, TournamentEntry
from arena.v1.things_pb2 import Bot, Player, Version

_RECENT_NANOSECONDS = 7 * 24 * 3600 * 10**9
_OUT = EntryState.WITHDRAWN, EntryState.DISQUALIFIED


class _Choice(NamedTuple):
    """One upload or promotion. They sort as a deadline ranks them."""

    at: int
    bot: str
    version: int
    ready: bool

    @property
    def player(self) -> Player:
        return Player(name=self.bot, version=self.version)


def entry_report(store: Store, caller: Caller, bot_name: str = "") -> TeamEntries:
    """For the caller's team, or else for the team that has this bot."""
    member = caller.as_member()
    if bot_name:
        caller.as_inspector(named := find_bot(store, bot_name))
        if not caller.is_teammate_of(named):
            if (owner := store.people.members.get(named.owner_key)) is None:
                return TeamEntries()  # a house bot
            member = owner
    bots = [bot for bot in store.bots.all() if team_key(bot) == team_key(member)]
    choices = _choices(store.bots.versions_of([bot.name for bot in bots]))
    tournaments = [*what_counts(store, member), *_finished_lately(store, bots)]
    reports = [
        _TournamentReport(store, counting, bots, choices)
        for counting in sorted(tournaments, key=lambda counting: counting.deadline)
        if counting.tournament.HasField("deadline")
    ]
    found = [report.message() for report in reports if report.concerns_the_team()]
    return TeamEntries(team=team_name(member), tournaments=found)


def _choices(versions: Mapping[str, Sequence[Version]]) -> list[_Choice]:
    return sorted(
        _Choice(at, bot, version.number, version.state == VersionState.READY)
        for bot, own in versions.items()
        for version in own
        if version.state != VersionState.FAILED
        for at in times_chosen(version)
    )


def _finished_lately(store: Store, bots: Sequence[Bot]) -> Iterator[Counting]:
    """A tournament can be over a minute after its deadline, and a late team must still be told."""
    for found in store.competitions.all():
        deadline = found.deadline.ToNanoseconds()
        finished = found.kind == Kind.TOURNAMENT and found.state == State.FINISHED
        if finished and store.time.nanoseconds() - deadline < _RECENT_NANOSECONDS:
            entries = store.competitions.entries(found.name).get_many(bot.name for bot in bots)
            played = [e for e in entries if e.state not in _OUT and not e.opponent_only]
            yield Counting(found, played, deadline, is_open=False)


class _TournamentReport:
    def __init__(
        self, store: Store, counting: Counting, bots: Sequence[Bot], choices: Sequence[_Choice]
    ) -> None:
        self._counting, self._bots, self._choices = counting, bots, choices
        self._tournament = tournament = counting.tournament
        stored = store.competitions.entries(tournament.name).get_many(bot.name for bot in bots)
        self._stored = {entry.bot: entry for entry in stored}
        self._counts = {entry.bot: entry.version for entry in counting.entries if entry.version}
        self._one_entry = tournament.one_per_member and not any(bot.staff for bot in bots)
        if tournament.state == State.OPEN:
            self._joined = {entry.bot for entry in stored if entry.state == EntryState.ACTIVE}
        else:
            self._joined = self._stored.keys() & set(stored_teams(store, tournament).joined)
        # The bots that are entered, or that the team could enter.
        self._eligible = {entry.bot for entry in counting.entries} | {
            bot.name
            for bot in bots
            if tournament.everyone
            and not self._why_not(bot)
            and not (bot.staff and tournament.graded)
        }
        self._in_time = [
            c for c in choices if c.bot in self._eligible and c.at <= counting.deadline
        ]

    def concerns_the_team(self) -> bool:
        is_graded_staff = self._tournament.graded and any(bot.staff for bot in self._bots)
        return bool(self._stored) or (self._tournament.everyone and not is_graded_staff)

    def message(self) -> TournamentEntry:
        found = TournamentEntry(
            tournament=self._tournament.name,
            open=self._counting.is_open,
            counts=[Player(name=bot, version=number) for bot, number in self._counts.items()],
            pending=[choice.player for choice in self._pending()],
            displaced=self._displaced(),
            late=[choice.player for choice in self._late()],
        )
        found.deadline.FromNanoseconds(self._counting.deadline)
        found.notes.extend(self._notes(found))
        return found

    def _why_not(self, bot: Bot) -> str | None:
        entry, tournament = self._stored.get(bot.name), self._tournament
        if entry and entry.state == EntryState.DISQUALIFIED:
            return f"{bot.name} has been disqualified from {tournament.name}."
        if (
            bot.name in (*tournament.against, tournament.pass_against)
            and bot.name not in self._counts
        ):
            return f"{bot.name} is an opponent of the entrants."
        return ineligibility(tournament, bot)

    def _is_withdrawn(self, bot: str) -> bool:
        return bot in self._stored and self._stored[bot].state == EntryState.WITHDRAWN

    def _pending(self) -> list[_Choice]:
        """Those that would count if they passed their trials now."""
        timely = [choice for choice in self._in_time if not self._is_withdrawn(choice.bot)]
        if self._one_entry and self._joined:
            timely = [choice for choice in timely if choice.bot in self._joined]
        last_choices = {(c.bot, c.version): c for c in timely if not c.ready}
        return [
            choice
            for choice in last_choices.values()
            if not any(
                other.ready and other > choice and (self._one_entry or other.bot == choice.bot)
                for other in timely
            )
        ]

    def _displaced(self) -> list[str]:
        """Latest first."""
        if not (self._one_entry and self._counting.is_open and (self._counts or self._joined)):
            return []
        ready = [choice.bot for choice in reversed(self._in_time) if choice.ready]
        others = [bot for bot in dict.fromkeys(ready) if bot not in self._counts]
        return [bot for bot in others if self._joined or not self._is_withdrawn(bot)]

    def _late(self) -> list[_Choice]:
        """Each bot's last choice, if that missed the deadline."""
        last = {choice.bot: choice for choice in self._choices if choice.bot in self._eligible}
        return [
            choice
            for choice in last.values()
            if choice.at > self._counting.deadline
            and self._counts.get(choice.bot) != choice.version
        ]

    def _notes(self, found: TournamentEntry) -> Iterator[str]:
        name, is_over = self._tournament.name, self._tournament.state == State.FINISHED
        counts = "counted" if is_over else "counts"
        for player in found.counts:
            yield f"Version {player.version} of {player.name} {counts}."
        if not found.counts:
            yield f"Nothing of yours {counts}{' yet' * (found.open or bool(found.pending))}."
        for player in found.pending:
            rivals = [bot for bot in self._counts if self._one_entry and bot != player.name]
            yield (
                f"Version {player.version} of {player.name} came in time, and will count"
                f"{f' in place of {rivals[0]}' if rivals else ''} if it passes its trial."
            )
        if found.displaced:
            yield self._displacement(found.displaced)
        for player in found.late:
            yield (
                f"Version {player.version} of {player.name} came after the deadline, so it does "
                "not count here. Only the staff can give an extension."
            )
        if not found.open:
            return
        for bot in self._bots:
            if why := self._why_not(bot):
                yield why
            elif self._is_withdrawn(bot.name) and bot.name not in found.displaced:
                again = f" To enter it again, run `arena tournament join {name} {bot.name}`."
                yield f"{bot.name} has been withdrawn.{again * self._tournament.everyone}"
            elif bot.only_drafts and not found.counts:
                yield f"{bot.name} has only drafts, and a draft counts once you promote it."

    def _displacement(self, displaced: Sequence[str]) -> str:
        others = ", ".join(displaced)
        command = f"`arena tournament join {self._tournament.name} {displaced[0]}`"
        if self._joined:
            return (
                f"A team has one entry, and yours chose {min(self._joined)} over {others}. "
                f"To enter {displaced[0]} instead, run {command}."
            )
        return (
            f"A team has one entry, and {min(self._counts)} has taken the place of {others}, "
            f"because you uploaded or promoted it last. To enter {displaced[0]} instead, whatever "
            f"other bots you upload, run {command}."
        )
