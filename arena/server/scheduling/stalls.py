"""Work that is held up by a fault of the arena, and not by a bot or by waiting its turn."""

from collections.abc import Collection

from arena.enums import LIVE_STATES, State
from arena.server.scheduling.deadline import awaited_trials, trials_in_time, waiting_after
from arena.server.scheduling.planner import plan_competition, reasons_by_match
from arena.server.scheduling.snapshot import (
    CUT_OFF_SECONDS,
    CompetitionInfo,
    Now,
    Snapshot,
    Wait,
)


def stalls(snapshot: Snapshot, now: Now, hidden: Collection[str] = ()) -> list[str]:
    """A sentence for each kind of such work. Parts that are missing are reported elsewhere.

    A failure can name a bot, so none is quoted from the competitions that are `hidden`. While
    there are any, no bot is named as awaited, which could tell that it is late or still in.
    """
    found = [waiting_after(c.name, c.outage) for c in snapshot.competitions if c.outage]
    found += _cut_off(snapshot, now, named=not hidden)
    if parked := snapshot.parked:
        last = max((m for m in parked if snapshot.failed[m].competition not in hidden), default=0)
        cause = last and _first_line(snapshot.failures[last].last)
        example = f"Match {last} failed because {cause}. " if last else ""
        found.append(
            f"{_subject(len(parked), 'match', 'matches')} parked after failing again and again. "
            f"{example}Play resumes once the cause is mended, "
            "and `arena admin retry` tries at once."
        )
    stuck = [trial for trial in snapshot.trials if trial.problem]
    if snapshot.workers and not snapshot.can_try_uploads:
        stuck = list(snapshot.trials)
        reasons = reasons_by_match(snapshot, now).values()
        matches = sum(why is Wait.NO_SANDBOX for own in reasons for why in own.values())
        found += [
            f"{_subject(count, one, many)} waiting, because {Wait.NO_SANDBOX}."
            for count, one, many in (
                (len(stuck), "upload", "uploads"),
                (matches, "match", "matches"),
            )
            if count
        ]
    elif stuck:
        oldest = min(stuck, key=lambda trial: trial.submitted_at)
        first = f" The first is that of {oldest.player.name}: {_first_line(oldest.problem)}."
        found.append(
            f"{_subject(len(stuck), 'trial', 'trials')} delayed by a fault of the arena."
            f"{'' if hidden else first}"
        )
    for competition in snapshot.competitions:
        if damage := plan_competition(competition, snapshot, now).damage:
            why = "" if competition.name in hidden else f" {damage}"
            found.append(f"{competition.name} is damaged, so the arena has set it aside.{why}")
        elif snapshot.can_try_uploads:
            found += _decisions(competition, snapshot, now, competition.name in hidden)
    return found + [
        f"{tournament.name} cannot begin until the arena can try the uploads that met its deadline."
        for tournament in snapshot.competitions
        if not set(stuck).isdisjoint(awaited_trials(tournament, snapshot, now))
    ]


def _cut_off(snapshot: Snapshot, now: Now, named: bool) -> list[str]:
    """The arena cannot tell a wrong address from a bot that never sits down, so a person must."""
    if not snapshot.cut_off:
        return []
    # A ladder queues no match for such a bot, but offers it a new seat now and then.
    needed = {bot for c in snapshot.competitions for match in c.queue for bot in match.bots}
    by_cause: dict[str, list[str]] = {}
    for bot, mark in sorted(snapshot.cut_off.items()):
        if bot in needed or now.clock - mark.at < 4 * CUT_OFF_SECONDS:
            by_cause.setdefault(mark.what, []).append(bot)
    return [
        f"{_each(bots) if named else 'A remote bot'} {what}. Its matches wait, and it loses none "
        "by walkover. Check ARENA_REFEREE_PUBLIC_ADDRESS, and that the referee's port is open. If "
        "the fault is the bot's own, `arena tournament withdraw` lets a tournament end."
        for what, bots in by_cause.items()
    ]


def _each(bots: list[str]) -> str:
    shown = ", ".join(bots[:5]) + (", …" if len(bots) > 5 else "")
    return shown if len(bots) == 1 else f"Each of {len(bots)} bots ({shown})"


def _decisions(
    tournament: CompetitionInfo, snapshot: Snapshot, now: Now, is_hidden: bool
) -> list[str]:
    """What an admin can do about each upload that a tournament would wait for without end."""
    if tournament.state not in LIVE_STATES or tournament.deadline > now.wall:
        return []
    late = [
        t for t in trials_in_time(tournament, snapshot) if t.player.name in tournament.late_bots
    ]
    stage = "begin" if tournament.state == State.OPEN else "end"
    stuck = [t.player for t in awaited_trials(tournament, snapshot, now) + late if t.stuck]
    if stuck and is_hidden:
        return [f"{tournament.name} cannot {stage} until its staff have decided about an upload."]
    return [
        f"{tournament.name} cannot {stage} without version {version} of {name}, which came in time "
        "and which the arena cannot try. Mend the cause, and it is tried again. Or run `arena "
        f"admin give-up {name} {version} --reason TEXT`, and its team plays what it had before."
        for name, version in stuck
    ]


def _subject(count: int, one: str, many: str) -> str:
    return f"1 {one} is" if count == 1 else f"{count} {many} are"


def _first_line(text: str) -> str:
    return text.partition("\n")[0].rstrip(".")
