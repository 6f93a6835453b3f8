"""Every Redis key. Only checked bot and competition names, numbers and hashes go into one."""

# Tables: hashes that a backup copies row by row.
META = "arena:meta"
ANNOUNCEMENTS = "arena:announcements"
MEMBERS = "arena:members"
TOKENS = "arena:tokens"
BOTS = "arena:bots"
TRIALS = "arena:trials"
SOURCES = "arena:sources"
BUILDS = "arena:builds"
LOGS = "arena:logs"
COMPETITIONS = "arena:competitions"
RULINGS = "arena:rulings"
RULING_DETAILS = "arena:ruling-details"
OBSERVATIONS = "arena:observations"
VOIDED = "arena:voided"
CHALLENGES = "arena:challenges"
DRAWS = "arena:draws"
TOURNAMENT_TEAMS = "arena:tournament-teams"
ANALYSES = "arena:analyses"
ANALYSIS_NOTES = "arena:analysis-notes"
ANALYSIS_REQUESTS = "arena:analysis-requests"
ANALYSIS_REPLAYS = "arena:analysis-replays"


def versions(bot: str) -> str:
    return f"arena:versions:{bot}"


def entries(competition: str) -> str:
    return f"arena:entries:{competition}"


def history(competition: str) -> str:
    return f"arena:history:{competition}"


# Play: a backup holds the games, and the rest follows from them.
PLAY = "arena:play:"
SEGMENTS = PLAY + "segments"
FAILURES = PLAY + "failures"


def match(match_id: int) -> str:
    return f"{PLAY}match:{match_id}"


def games(match_id: int) -> str:
    return f"{PLAY}games:{match_id}"


def queue(competition: str) -> str:
    return f"{PLAY}queue:{competition}"


def totals(competition: str) -> str:
    return f"{PLAY}totals:{competition}"


def tallies(competition: str, bot: str) -> str:
    return f"{PLAY}tallies:{competition}:{bot}"


def matches_in(competition: str) -> str:
    return f"{PLAY}in:{competition}"


def matches_of(bot: str) -> str:
    return f"{PLAY}of:{bot}"


# Live: what is going on now. Losing it loses nothing.
LIVE = "arena:live:"
CLOCK = LIVE + "clock"
LEADER = LIVE + "leader"
# lead.lua finds these three by their endings.
RECEIPT = LEADER + ":receipt"
RECEIPT_CHECKED = LEADER + ":checked"
HOLD = LEADER + ":hold"
ARRIVALS = LIVE + "arrivals"
TRIES = LIVE + "tries"
PARTS = LIVE + "parts"
ONLINE = LIVE + "online"
CUT_OFF = LIVE + "cut-off"
SEATS = LIVE + "seats"
RUNNING = LIVE + "running"
LEASES = LIVE + "leases"
PACE = LIVE + "pace"
PROBE = LIVE + "probe"
ANALYSIS_TURN = LIVE + "analysis-turn"
WAKEUPS = LIVE + "wakeups"  # a channel, not a key
BROKER = LIVE + "celery:"


def sessions(member_key: str) -> str:
    return f"{LIVE}sessions:{member_key}"


def answer(request_digest: str) -> str:
    return f"{LIVE}answer:{request_digest}"


def busy(bot: str) -> str:
    return f"{LIVE}busy:{bot}"


def challenges_by(bot: str) -> str:
    return f"{LIVE}challenges-by:{bot}"


def analyses_by(member_digest: str) -> str:
    return f"{LIVE}analyses-by:{member_digest}"


def absences(competition: str) -> str:
    return f"{LIVE}absences:{competition}"


def absences_counted_until(competition: str) -> str:
    return f"{LIVE}absences-until:{competition}"


def showings(competition: str, bot: str, version: int) -> str:
    return f"{LIVE}showings:{competition}:{bot}:{version}"


def games_at_once(competition: str) -> str:
    return f"{LIVE}at-once:{competition}"


def speeds(ladder: str) -> str:
    return f"{LIVE}speeds:{ladder}"


def frozen(competition: str) -> str:
    return f"{LIVE}frozen:{competition}"


def results(competition: str) -> str:
    return f"{LIVE}results:{competition}"


def lease(name: str) -> str:
    return f"{LIVE}mark:{name}"
