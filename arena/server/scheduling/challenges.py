"""Challenges: unrated matches that members ask for. They all wait in one queue.

They wait while a tournament can play, because even a spare slot shares the cores.
"""

from arena.server.scheduling.actions import Action, CancelChallenge, Plan
from arena.server.scheduling.penalties import Attendance
from arena.server.scheduling.snapshot import CompetitionInfo, MatchInfo, Now, Snapshot

# What their matches have for a competition's name. No real competition's name has a space.
CHALLENGES = "the challenges"
_RETURN_SECONDS = 15  # for bots to find a lobby that has been down


def plan(challenges: CompetitionInfo, snapshot: Snapshot, now: Now) -> Plan:
    """Each team plays one at a time, and teams take turns in the order of the queue."""
    actions: list[Action] = []
    held: dict[MatchInfo, str] = {}
    turn_of: dict[str, MatchInfo] = {}
    for match in sorted(challenges.queue, key=lambda m: (m.id not in snapshot.running, m.id)):
        challenger = snapshot.bots[match.players[0].name]
        if why := _cannot_be_played(match, snapshot):
            actions.append(CancelChallenge(match.id, why))
        elif (team := challenger.team or challenger.name) in turn_of:
            held[match] = "the team's other challenge goes first"
        elif match.id not in snapshot.running and (obstacle := snapshot.obstacle(match, now)):
            held[match] = obstacle
        else:
            turn_of[team] = match
    chosen = set(turn_of.values())
    playable = [match for match in challenges.queue if match in chosen]
    return Plan(actions, playable, held, reserves_bots=True)


def cancel_if_absent(_: str, attendance: Attendance, now: Now) -> list[Action]:
    """A bot that does not come ends the challenge. Nothing is held against it."""
    if not attendance.absence:
        return []
    return [CancelChallenge(attendance.match, f"{attendance.bot.name} {attendance.absence}")]


def _cannot_be_played(match: MatchInfo, snapshot: Snapshot) -> str | None:
    arena_is_up = not snapshot.missing_parts and snapshot.lobby_open_for >= _RETURN_SECONDS
    for player in match.players:
        if snapshot.bots[player.name].disqualified:
            return f"{player.name} can no longer play"  # the other team reads this too
        # A bot that has left the lobby may still be finishing its open games.
        if arena_is_up and match.id not in snapshot.running and (why := snapshot.absence(player)):
            return why
    return None
