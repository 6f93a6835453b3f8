"""Changing a tournament's terms: any of them until it begins, and then those that need no games."""

from collections.abc import Collection, Sequence
from copy import deepcopy

from google.protobuf.field_mask_pb2 import FieldMask

from arena.competitions import schemes
from arena.enums import BotKind, EntryState, Kind, RulingAction, State, TournamentFormat
from arena.errors import ArenaError
from arena.server.access.callers import Caller
from arena.server.access.calls import answers
from arena.server.access.finding import find_competition
from arena.server.access.names import quoted
from arena.server.access.ruling_record import record_ruling
from arena.server.competitions import creating, extensions, terms
from arena.server.entries.entrants import Entrants
from arena.server.entries.frozen_teams import stored_teams
from arena.server.entries.upkeep import carried_over
from arena.server.scheduling.formats import format_of
from arena.server.store import Store, wakeups
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Created, Creation
from arena.v1.things_pb2 import Competition, Entry, Ruling

ENTRANTS = "bots"
_TERMS = terms.TERMS[Kind.TOURNAMENT]
_FIELDS = {*_TERMS, "clock.move_time", "clock.bank", ENTRANTS} - {"name"}
_OF_MARKING = "title", "scheme", "pass_against", "pass_mark"
_CALLED = {
    "games": "number of games",
    "swiss_rounds": "number of rounds",
    "against": "fixed opponents",
    "luck": "setting for luck",
    "walkover_seconds": "wait before a walkover",
    "graded": "being graded or not",
    "hidden": "being hidden or not",
    **dict.fromkeys((ENTRANTS, "uploads_only", "allow_remote", "one_per_member"), "entrants"),
}
_INSTEAD = {
    "deadline": "To give more time, use `arena tournament extend`.",
    "hidden": "Use `arena tournament hide` or `arena tournament reveal`.",
}


@answers("Admin.Edit")
def edit(store: Store, caller: Caller, wanted: Creation, fields: Sequence[str]) -> Created:
    """Only the `fields` of `wanted` are read, and its `points` and `dry_run`."""
    caller.as_admin()
    old = find_competition(store, wanted.competition.name, Kind.TOURNAMENT)
    new = changed(old, wanted, fields)
    answer, had = Created(), store.competitions.entries(old.name).all()
    entries = had
    if old.state == State.OPEN:
        if new.deadline != old.deadline:
            extensions.check_in_future(store, new.deadline)
        creating.find_opponents(store, new)
        if ENTRANTS in fields:
            entries = _new_entries(store, new, wanted, had)
        else:
            entries = _kept_entries(store, old, new, had)
        playing = [entry for entry in entries if entry.state == EntryState.ACTIVE]
        answer.estimate.CopyFrom(creating.check_size(store, new, playing))
    if not wanted.dry_run:
        new = _replace(store, caller, old, new, had, entries)
        store.wakeups.send(wakeups.PLAN)
    answer.competition.CopyFrom(new)
    return answer


def changed(old: Competition, wanted: Creation, fields: Collection[str]) -> Competition:
    """The tournament with its new terms, if it may have them. It reads no store."""
    if unknown := next((field for field in fields if field not in _FIELDS), None):
        raise ArenaError(f"A tournament has no term called {quoted(unknown)} that can be changed.")
    if not (fields or wanted.points):
        raise ArenaError("Give something to change, such as --title or --scheme.")
    asked = terms.checked(_merged(old, wanted.competition, fields), Kind.TOURNAMENT, wanted.points)
    if old.luck_model and asked.luck_model:
        asked.luck_model = old.luck_model
    new, copied = deepcopy(old), [*_TERMS, "luck_model"]
    if old.state != State.OPEN:
        _check_needs_no_games(old, asked, fields)
        copied = list(_OF_MARKING)
    for name in copied:
        new.ClearField(name)  # type: ignore[arg-type]
    new.MergeFrom(Competition(**{f.name: v for f, v in asked.ListFields() if f.name in copied}))
    if not new.graded:
        new.published = new.released = False
    return new


def _merged(old: Competition, asked: Competition, fields: Collection[str]) -> Competition:
    """A term that only followed from one which has changed is dropped."""
    draft = deepcopy(old)
    draft.ClearField("pass_against")
    draft.ClearField("pass_mark")
    if "graded" in fields and not asked.graded:
        draft.ClearField("scheme")
    if "format" in fields and asked.format != TournamentFormat.SWISS:
        draft.swiss_rounds = 0
    draft.uploads_only &= not ("allow_remote" in fields and asked.allow_remote)
    draft.allow_remote &= not ("uploads_only" in fields and asked.uploads_only)
    mask = FieldMask(paths=[field for field in fields if field != ENTRANTS])
    mask.MergeMessage(asked, draft, replace_message_field=True, replace_repeated_field=True)
    if draft.scheme.marks and {"pass_against", "pass_mark"} & set(fields):
        if len(beats := schemes.beat_marks(draft.scheme)) != 1:
            raise ArenaError(
                f"--pass-against and --pass-mark change the one mark for beating a bot, and "
                f"{old.name} has {len(beats) or 'none'}. Give a whole scheme with --scheme."
            )
        beats[0].beat = asked.pass_against if "pass_against" in fields else beats[0].beat
        beats[0].share = asked.pass_mark if "pass_mark" in fields else beats[0].share
    return draft


def _check_needs_no_games(old: Competition, asked: Competition, fields: Collection[str]) -> None:
    was = terms.checked(old, Kind.TOURNAMENT)  # an earlier release may have left defaults unset
    cannot = f"{old.name} is {old.state}, so"
    fixed = [n for n in _TERMS if n not in _OF_MARKING and getattr(asked, n) != getattr(was, n)]
    for name in [*fixed, *[ENTRANTS] * (ENTRANTS in fields)][:1]:
        instead = _INSTEAD.get(name, "For anything else, create a new tournament.")
        raise ArenaError(
            f"{cannot} its {_CALLED.get(name, name)} can no longer be changed. Only its title, its "
            f"brief and its points can. {instead}"
        )
    if not was.graded:
        return
    before, after = was.scheme, asked.scheme
    played = {schemes.tested(mark): mark for mark in schemes.beat_marks(before)}
    if set(map(schemes.tested, schemes.beat_marks(after))) != played.keys():
        listed = ", ".join(f"{mark.share:g} against {mark.beat}" for mark in played.values())
        raise ArenaError(
            f"{cannot} the bots to beat and the shares needed can no longer be changed, because "
            f"they decide which games are played. It has {listed or 'none'}. Their points can be "
            "changed, even to 0."
        )
    if after.ranked and not before.ranked:
        raise ArenaError(
            f"{cannot} it cannot be given a ranking, or marks for rank or share. Its entries do "
            "not play each other."
        )
    if after.late.allowed_seconds != before.late.allowed_seconds:
        raise ArenaError(
            f"{cannot} the time for which it takes late work can no longer be changed. Its "
            "penalty and free days can, and `arena tournament extend` gives a team more time."
        )
    for mark in schemes.beat_marks(after):
        mark.beat = played[schemes.tested(mark)].beat  # in the arena's letter case
    after.ranked = before.ranked
    schemes.follow_scheme(asked)


def _new_entries(
    store: Store, new: Competition, wanted: Creation, had: Sequence[Entry]
) -> list[Entry]:
    """A bot that is named plays, even if it had withdrawn. A disqualification stands."""
    new.ClearField("seeds")
    new.ClearField("qualifying")
    new.seeded_from = ""
    out = {entry.bot: entry for entry in had if entry.state != EntryState.ACTIVE}
    chosen = {entry.bot: entry for entry in creating.choose_entries(store, new, wanted)}
    for bot in chosen.keys() & out.keys():
        if out[bot].state == EntryState.DISQUALIFIED:
            raise ArenaError(f"{bot} has been disqualified from {new.name}.")
    kept = {entry.bot: entry for entry in had} if new.everyone else out
    return list((kept | chosen).values())


def _kept_entries(
    store: Store, old: Competition, new: Competition, had: Sequence[Entry]
) -> list[Entry]:
    new.one_per_member |= new.graded and new.everyone
    if not format_of(new).in_rounds:
        new.ClearField("seeds")
        new.seeded_from = ""
    active = store.bots.get_many(entry.bot for entry in had if entry.state == EntryState.ACTIVE)
    added = []
    if old.allow_remote or not (old.graded or old.hidden):  # no team loses a remote entry unawares
        teams = Entrants(store, old).of_every_team().values()
        counting = store.bots.get_many(entry.bot for team in teams for entry in team.counts)
        added = creating.keep_remote_bots_out(store, new, active + counting)
    if new.uploads_only and (remote := [bot.name for bot in active if bot.kind == BotKind.REMOTE]):
        raise ArenaError(
            f"{remote[0]} is remote, and has been entered in {new.name}. Withdraw it before you "
            "take only uploads."
        )
    # The house bots of a hidden tournament have entries, which a graded one would not have made.
    is_narrowed = (new.one_per_member or new.against) and not (old.one_per_member or old.against)
    house = {bot.name for bot in active if bot.kind == BotKind.HOUSE}
    return [e for e in had if not (new.everyone and is_narrowed and e.bot in house)] + added


@transaction
def _replace(
    store: Store,
    caller: Caller,
    old: Competition,
    new: Competition,
    had: Sequence[Entry],
    entries: Sequence[Entry],
) -> Competition:
    name, stored = old.name, find_competition(store, old.name)
    if stored.state == State.OPEN or old.state == State.OPEN:
        if stored != old or store.competitions.entries(name).all() != had:
            raise ArenaError(f"{name} changed while it was being edited. Try again.")
        _replace_entries(store, old, new, had, entries)
        if new.deadline.ToNanoseconds() > old.deadline.ToNanoseconds():
            extensions.extend(store, caller, name, new.deadline, reason="")
        elif new.deadline != old.deadline:
            moved = f"from {old.deadline.ToJsonString()} to {new.deadline.ToJsonString()}"
            _record(store, caller, name, f"the deadline was brought forward {moved}")
    else:  # play moves its other fields on all the time
        marked, new = new, deepcopy(stored)
        new.title = marked.title
        if marked.graded:
            new.scheme.CopyFrom(marked.scheme)
            schemes.follow_scheme(new)
        if schemes.without_brief(new.scheme) != schemes.without_brief(stored.scheme):
            _record(store, caller, name, "the marking scheme's points were changed")
    store.competitions.put(name, new)
    store.competitions.forget_results(name)
    return new


def _replace_entries(
    store: Store, old: Competition, new: Competition, had: Sequence[Entry], entries: Sequence[Entry]
) -> None:
    teams = stored_teams(store, old)
    if teams.extensions and format_of(new).in_rounds:
        raise ArenaError(
            f"A team has an extension in {old.name}, so it cannot be played round by round. Undo "
            "that ruling first."
        )
    if not (old.everyone and old.one_per_member) and (carried := carried_over(store, new)):
        teams.joined[:] = [*(bot for bot in carried if bot not in teams.joined), *teams.joined]
        store.competitions.teams.put(old.name, teams)
    for bot in {entry.bot for entry in had} - {entry.bot for entry in entries}:
        store.competitions.entries(old.name).delete(bot)
    for entry in entries:
        store.competitions.put_entry(entry)


def _record(store: Store, caller: Caller, name: str, detail: str) -> None:
    ruling = Ruling(action=RulingAction.EDIT, competition=name, detail=detail)
    record_ruling(store, caller.as_admin(), ruling)
