"""Teams that have a later deadline than a running tournament's, and how they join it.

Late work joins in the same way: its team is given an extension that has already ended.
"""

from dataclasses import replace
from typing import NamedTuple

from arena.enums import BotKind, EntryCause, EntryState, State
from arena.server.scheduling.actions import EnterLate, Interrupt, Plan, Postpone
from arena.server.scheduling.deadline import (
    Pairing,
    awaited_trials,
    contenders,
    has_closed,
    ineligibility,
    trials_in_time,
    waiting_for,
)
from arena.server.scheduling.late_work import LateUpload, late_upload, matches_against_replaced
from arena.server.scheduling.snapshot import (
    BotInfo,
    CompetitionInfo,
    EntryInfo,
    LateInfo,
    Now,
    Snapshot,
)

_REPLACED = EntryInfo(
    "", 0, EntryState.WITHDRAWN, "replaced during an extension", cause=EntryCause.REPLACED_LATE
)


class Entering(NamedTuple):
    changed: list[EntryInfo]
    work: LateInfo


def plan_postponing(tournament: CompetitionInfo, snapshot: Snapshot, now: Now) -> Plan | None:
    """A team whose upload the arena cannot try enters late, so that the others can begin.

    Everyone waits for an opponent of all, for a staff bot, and while no upload can be tried.
    """
    stuck = {
        name
        for trial in awaited_trials(tournament, snapshot, now)
        if trial.stuck and (name := trial.player.name) not in tournament.terms.against
        if snapshot.bots[name].team in snapshot.student_teams
    }
    can_postpone = stuck and snapshot.can_try_uploads
    return Plan([Postpone(tournament, sorted(stuck))]) if can_postpone else None


def plan_late_entry(
    tournament: CompetitionInfo, snapshot: Snapshot, now: Now, pair: Pairing
) -> Plan:
    """One team at a time, so that the next one meets it. `held` has the matches to be voided."""
    ready = ready_teams(tournament, snapshot, now)
    if not ready:
        return Plan(
            hold_ups=[
                waiting_for(trial)
                for trial in trials_in_time(tournament, snapshot)
                if (team := tournament.late_bots.get(trial.player.name))
                if tournament.extensions[team] <= now.wall
            ]
        )
    changed, work = entering(tournament, snapshot, ready[0])
    bots = {entry.bot for entry in changed}
    if any(set(work.in_time) & set(m.players) for m in tournament.queue if not m.pass_games):
        return Plan()  # the others' places rest on these games, so they are played first
    held = {m: "its bot is being replaced" for m in tournament.queue if bots.intersection(m.bots)}
    running = [
        match
        for match in snapshot.running.values()
        if match.competition == tournament.name and bots.intersection(match.bots)
    ]
    if running:
        return Plan([Interrupt(match) for match in running], held=held)
    entries = {**tournament.entries, **{entry.bot: entry for entry in changed}}
    entrants = [e for _, e in sorted(entries.items()) if e.state != EntryState.DISQUALIFIED]
    matches = [
        match._replace(
            players=(first, second) if first.name in bots else (second, first), late=True
        )
        for match in pair(tournament, entrants)
        if bots.intersection(match.bots)
        for first, second in [match.players]
    ]
    matches += matches_against_replaced(
        tournament._replace(late={**tournament.late, ready[0]: work}),
        [entry.player for entry in changed if entry.version],
        {name for name, bot in snapshot.bots.items() if bot.kind == BotKind.UPLOAD},
    )
    return Plan([EnterLate(tournament, ready[0], changed, matches, work)], held=held)


def ready_teams(tournament: CompetitionInfo, snapshot: Snapshot, now: Now) -> list[str]:
    """Those whose deadline has passed, and whose uploads that met it have all been tried."""
    due = {
        team
        for team, deadline in tournament.extensions.items()
        if has_closed(deadline, snapshot, now)
    }
    if not due or tournament.state != State.RUNNING:
        return []
    trials = trials_in_time(tournament, snapshot)
    return sorted(due - {tournament.late_bots.get(trial.player.name) for trial in trials})


def entering(tournament: CompetitionInfo, snapshot: Snapshot, team: str) -> Entering:
    """The entries that would change if this team's extension ended now.

    What the team has already is kept, unless it has chosen something else that can play. An entry
    that was walked over starts afresh.
    """
    own = {
        name: bot._replace(team=team)
        for name, today in snapshot.bots.items()
        if tournament.late_bots.get(name) == team
        if not ineligibility(tournament.terms, bot := _as_at_deadline(tournament, today, team))
    }
    old = {bot: entry for bot, entry in tournament.entries.items() if bot in own}
    out = {
        bot: entry
        for bot, entry in old.items()
        if entry.state in (EntryState.WITHDRAWN, EntryState.DISQUALIFIED)
        if entry.cause != EntryCause.REPLACED_LATE
    }
    pinned = {bot: e for bot, e in old.items() if e.version and e.state != EntryState.DISQUALIFIED}
    joined = (*sorted(pinned.keys() - set(tournament.joined)), *tournament.joined)
    given = {bot: EntryInfo(bot) for bot in joined if bot in own} | out
    alone = replace(snapshot, bots=own, student_teams=frozenset([team]))
    chosen = contenders(tournament._replace(entries=given, joined=joined), alone)
    playing = {entry.bot for entry in chosen if entry.version}
    work = tournament.late_of(team)
    in_time = work.in_time if work.entry else tuple(e.player for e in pinned.values())
    if upload := late_upload(tournament, alone, team, bool(playing or in_time)):
        work = LateInfo(work.asked, upload.player, upload.at, in_time)
        return Entering(_making_way(upload, pinned), work)
    waiting = {bot for bot, entry in old.items() if entry.state != EntryState.WITHDRAWN}
    changed = [
        entry
        for entry in chosen
        if entry != old.get(entry.bot) and (entry.version or entry.bot not in pinned)
        if entry.state != EntryState.WITHDRAWN or entry.bot in waiting
    ]
    if (tournament.terms.one_per_member or work.entry) and playing:
        others = sorted(pinned.keys() - playing)
        changed += [_REPLACED._replace(bot=bot) for bot in others]
    return Entering(changed, LateInfo(work.asked) if playing else work)


def _making_way(upload: LateUpload, pinned: dict[str, EntryInfo]) -> list[EntryInfo]:
    bot, version = upload.player
    others = [
        _REPLACED._replace(bot=other, note="replaced by late work")
        for other in sorted(pinned.keys() - {bot})
    ]
    is_entered = bot in pinned and pinned[bot].version == version
    return others if is_entered else [EntryInfo(bot, version), *others]


def _as_at_deadline(tournament: CompetitionInfo, bot: BotInfo, team: str) -> BotInfo:
    """Retiring a bot does not take it out of a tournament that had it already."""
    is_pinned = tournament.entries.get(bot.name, EntryInfo("")).version
    stays = bot.retired_at and (is_pinned or bot.retired_at > tournament.deadline_of(team))
    return bot._replace(retired=False, retired_at=0) if stays else bot
