"""Taking a ruling back. What it changed is put back, or the refusal says why it cannot be."""

import time
from collections.abc import Callable, Collection, Sequence

from arena.enums import EVERYWHERE, PLAYING, EntryState, Kind, PartKind, RulingAction, State
from arena.errors import ArenaError, NotFound
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_bot, find_competition
from arena.server.access.names import quoted
from arena.server.access.ruling_record import cannot_undo, record_ruling
from arena.server.competitions import extensions
from arena.server.competitions.closing import reopen
from arena.server.competitions.entering import rivals
from arena.server.entries import upkeep
from arena.server.entries.frozen_teams import stored_teams
from arena.server.rulings.personal import take_team_back
from arena.server.rulings.resuming import resume_matches
from arena.server.rulings.voiding import count_again
from arena.server.store import Store
from arena.server.store.transactions import transaction
from arena.v1.storage_pb2 import Before
from arena.v1.things_pb2 import Competition, Entry, Member, Ruling

_STOPPING_SECONDS = 10


class _StillStopping(ArenaError):
    """The scheduler may yet act on the ruling, and would then spoil what has been put back."""


@answers("Review.Undo", ruling_id="id")
def undo(
    store: Store, caller: Caller, ruling_id: str, reason: str = "", public: bool = False
) -> Ruling:
    """Returns the new ruling that records it."""
    admin, until = caller.as_admin(), time.monotonic() + _STOPPING_SECONDS
    ruling_id = ruling_id.strip().lower()
    ruling = store.rulings.get(ruling_id) or Ruling()
    is_void = ruling.action == RulingAction.VOID and not ruling.undone_by
    recounted = (ruling.changed or [ruling.competition]) if is_void else []
    while True:
        try:
            with store.tallies.frozen(*recounted):
                return _undo(store, admin, ruling_id, reason, public)
        except _StillStopping as refusal:
            if time.monotonic() > until:
                raise ArenaError(str(refusal)) from None
            time.sleep(0.1)


@transaction
def _undo(store: Store, admin: Member, ruling_id: str, reason: str, public: bool) -> Ruling:
    record = store.rulings.oldest_first()
    ruling = next((each for each in record if each.id == ruling_id), None)
    if ruling is None:
        raise NotFound(f"There is no ruling {quoted(ruling_id)}. `arena rulings` lists them.")
    if ruling.undone_by:
        raise ArenaError(f"Ruling {ruling.id} was undone already, by {ruling.undone_by}.")
    undoing = _Undoing(store, record, ruling)
    undoing.run()
    # The owner of a bot that is back in play may have been removed in the meantime.
    upkeep.retire(store, [bot for bot in store.bots.all() if bot.retired])
    undoing.made.reason, undoing.made.public = reason, public
    made = record_ruling(store, admin, undoing.made)
    ruling.undone_by = made.id
    store.rulings.put(ruling.id, ruling)
    return made


class _Undoing:
    def __init__(self, store: Store, record: list[Ruling], ruling: Ruling) -> None:
        self._store, self._record, self._ruling = store, record, ruling
        self._before = store.rulings.details_of(ruling).before
        self.made = Ruling(
            action=RulingAction.UNDO, competition=ruling.competition, undoes=ruling.id
        )
        self.made.detail = f"ruling {ruling.id} was undone ({ruling.detail})"
        self.made.bots.extend(ruling.bots)

    def run(self) -> None:
        ways: dict[str, Callable[[], None]] = {
            RulingAction.VOID: self._count_again,
            RulingAction.DISQUALIFY: self._reinstate,
            RulingAction.WITHDRAW: self._enter_again,
            RulingAction.BENCH: self._play_after_all,
            RulingAction.CANCEL: self._reopen,
            RulingAction.EXTEND: self._take_extension_back,
            RulingAction.SET_TEAM: lambda: take_team_back(self._store, self._ruling),
            RulingAction.OVERRIDE: lambda: None,  # a grade follows from the rulings that stand
        }
        action = self._ruling.action
        if action == RulingAction.UNDO:
            raise self._refusal("it undoes another. Make the first ruling again instead")
        if action == RulingAction.EDIT:
            raise self._refusal("it is an edit. Use `arena tournament edit` to change it back")
        if action == RulingAction.GIVE_UP:
            raise self._refusal("its trial has ended. Use `arena admin retry-trial` instead")
        if action in (RulingAction.RETRY_TRIAL, RulingAction.RETIRE):
            raise self._refusal("neither a trial nor a deletion can be taken back")
        if action == RulingAction.BEGIN:
            raise self._refusal("play cannot be taken back. Give extensions instead")
        if action not in ways:
            raise self._refusal("it only records what happened, and changed no result")
        if self._before == Before():
            raise self._refusal("an earlier release made it, and did not keep what it changed")
        ways[action]()

    def _refusal(self, why: str) -> ArenaError:
        return cannot_undo(self._ruling, why)

    def _count_again(self) -> None:
        self.made.worker = self._ruling.worker
        later = self._later(RulingAction.VOID)
        self.made.changed.extend(count_again(self._store, self._ruling, later))

    def _reinstate(self) -> None:
        store, before, ruling = self._store, self._before, self._ruling
        self._check_not_repeated()
        self._check_stopped(ruling.changed, ruling.bots)
        barred_from = ruling.competition or EVERYWHERE
        for member in store.people.members.get_many(before.not_barred):
            member.barred_from.remove(barred_from)
            store.people.members.put(member.key, member)
        for bot in store.bots.all():
            unbarred = bot.owner_key in before.not_barred and barred_from in bot.barred_from
            if unbarred:
                bot.barred_from.remove(barred_from)
            if bot.name in before.not_banned:
                bot.disqualified = False
            if unbarred or bot.name in before.not_banned:
                store.bots.put(bot.name, bot)
        for name in ruling.changed:
            place = find_competition(store, name)
            entries = [entry for entry in before.entries if entry.competition == name]
            self._restore_entries(place, entries)
            resume_matches(store, place, entries)
            if all(unchanged.competition != name for unchanged in self.made.unchanged):
                self.made.changed.append(name)

    def _check_not_repeated(self) -> None:
        """A later disqualification that found nothing left to change relies on this one."""
        ruling = self._ruling
        struck = {(entry.competition, entry.bot) for entry in self._before.entries}
        for later in self._later(RulingAction.DISQUALIFY):
            entries = self._store.rulings.details_of(later).before.entries
            same = later.competition == ruling.competition and set(later.bots) & set(ruling.bots)
            if same or any((entry.competition, entry.bot) in struck for entry in entries):
                raise self._refusal(f"ruling {later.id} repeats it. Undo that one first")

    def _enter_again(self) -> None:
        store, [entry] = self._store, self._before.entries
        place, bot = find_competition(store, entry.competition), find_bot(store, entry.bot)
        latest = store.competitions.entries(place.name).get(bot.name)
        if latest is None or latest.state != EntryState.WITHDRAWN:
            raise self._refusal(f"{bot.name} is no longer withdrawn from {place.name}")
        tallies = store.tallies.of_bot(place.name, bot.name)
        if any(tally.walkover_losses for tally in tallies.values()):
            raise self._refusal(
                f"the remaining games of {bot.name} are recorded as walkovers, and a recorded game "
                "is never erased"
            )
        if obstacle := self._obstacle(place, entry):
            raise self._refusal(obstacle)
        self._restore_entries(place, [entry])
        self.made.changed.append(place.name)

    def _play_after_all(self) -> None:
        store, [entry] = self._store, self._before.entries
        place = find_competition(store, entry.competition)
        latest = store.competitions.entries(place.name).get(entry.bot)
        if latest is None or (latest.state, latest.version) != (EntryState.BENCHED, entry.version):
            raise self._refusal(f"{entry.bot} is no longer benched in {place.name}")
        if place.state not in (State.RUNNING, State.FINISHED):
            raise self._refusal(f"{place.name} is {place.state}")
        self._check_stopped([place.name], [entry.bot])
        entries = store.competitions.entries(place.name).all()
        opponents = {other.bot for other in entries if other.state != EntryState.DISQUALIFIED}
        unplayed = store.tallies.take_back_walkovers(place.name, entry.bot, opponents)
        store.matches.add(unplayed)
        store.competitions.put_entry(entry)
        reopen(store, place)
        self.made.changed.append(place.name)

    def _restore_entries(self, place: Competition, entries: Sequence[Entry]) -> None:
        """One that cannot play after all is left out, and the new ruling says why."""
        competitions = self._store.competitions
        for entry in entries:
            if entry.state in ("", *PLAYING) and (obstacle := self._obstacle(place, entry)):
                self.made.unchanged.add(
                    competition=place.name, why=f"{entry.bot} stays out, because {obstacle}."
                )
                if entry.state:
                    entry.state, entry.note = EntryState.WITHDRAWN, obstacle
        for entry in entries:  # only now, so that they are no obstacle to each other
            if entry.state:
                competitions.put_entry(entry)
            else:
                competitions.entries(place.name).delete(entry.bot)
                competitions.forget_results(place.name)

    def _obstacle(self, place: Competition, entry: Entry) -> str:
        """What has happened since the ruling that keeps the bot from taking its place again."""
        store, bot = self._store, find_bot(self._store, entry.bot)
        if place.kind == Kind.TOURNAMENT and place.HasField("started_at"):
            began_since = place.started_at.ToNanoseconds() > self._ruling.at.ToNanoseconds()
            without = began_since and not entry.version
            return (
                f"{place.name} began without it, and only an extension can let it in"
                if without
                else ""
            )
        if bot.disqualified and bot.name not in self._before.not_banned:
            return "it has been disqualified by another ruling"
        playing = [
            e.bot for e in store.competitions.entries(place.name).all() if e.state in PLAYING
        ]
        chosen = rivals(place, bot, store.bots.get_many(playing)) if entry.state else []
        if place.kind == Kind.TOURNAMENT:  # it keeps a team's earlier choices too
            joined = stored_teams(store, place).joined[:]
            since = joined[joined.index(bot.name) :] if bot.name in joined else joined
            chosen = [rival for rival in chosen if rival.name in since]
        return f"its team has entered {chosen[0].name} since" if chosen else ""

    def _reopen(self) -> None:
        store, place = self._store, find_competition(self._store, self._ruling.competition)
        entries = store.competitions.entries(place.name).all()
        bots = store.bots.get_many(e.bot for e in entries if e.state != EntryState.DISQUALIFIED)
        if banned := next((bot.name for bot in bots if bot.disqualified), ""):
            raise self._refusal(
                f"{banned} has been banned since, and would play again. Disqualify it with "
                f"--competition {place.name} first"
            )
        self._check_stopped([place.name], [entry.bot for entry in entries])
        place.state = self._before.competition.state
        place.ClearField("ended_at")
        if place.kind == Kind.LADDER:  # a running ladder follows today's teams
            store.competitions.teams.delete(place.name)
            store.competitions.forget_results(place.name)
        store.competitions.put(place.name, place)
        resume_matches(store, place)
        self.made.changed.append(place.name)

    def _take_extension_back(self) -> None:
        extensions.take_back(self._store, self._ruling)
        self.made.changed.append(self._ruling.competition)

    def _later(self, action: RulingAction) -> list[Ruling]:
        """The rulings of this kind that were made afterwards, and still stand."""
        later = self._record[self._record.index(self._ruling) + 1 :]
        return [ruling for ruling in later if ruling.action == action and not ruling.undone_by]

    def _check_stopped(self, competitions: Collection[str], bots: Collection[str]) -> None:
        matches = [m for m in self._store.matches.running() if m.competition in competitions]
        if any(live.part.kind == PartKind.SCHEDULER for live in self._store.live.parts()):
            matches += [m for name in competitions for m in self._store.matches.unfinished(name)]
        if any(player.name in bots for match in matches for player in match.players):
            raise _StillStopping(
                "The matches that the ruling stopped have not all ended yet. Try again in a minute."
            )
