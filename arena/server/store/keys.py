"""Every Redis key. Only checked bot and competition names, numbers and hashes go into one."""

from dataclasses import dataclass

from arena.server.scheduling import challenges


@dataclass(frozen=True)
class Family:
    """A key for each name, such as a bot's or a competition's."""

    prefix: str

    def __call__(self, name: str) -> str:
        return self.prefix + name


TABLES: list[str] = []
TABLES_OF_EACH_BOT: list[Family] = []
TABLES_OF_EACH_COMPETITION: list[Family] = []
_RESTLESS: list[str] = []


def _table(name: str) -> str:
    TABLES.append(f"arena:{name}")
    return TABLES[-1]


def _tables(name: str, among: list[Family]) -> Family:
    among.append(Family(f"arena:{name}:"))
    return among[-1]


def _restless(prefix: str) -> str:
    """Play changes it all the time, so a transaction that watched it might never commit.

    A transaction reads it as any other process would, and so without its own writes.
    """
    _RESTLESS.append(prefix)
    return prefix


def is_restless(key: str) -> bool:
    """The queue of challenges is short and slow, and the limits on challenges are read from it."""
    return key.startswith(tuple(_RESTLESS)) and key != queue(challenges.CHALLENGES)


def is_table(key: str) -> bool:
    return key.startswith("arena:") and not key.startswith((PLAY, LIVE))


# Tables: hashes that a backup copies row by row.
META = _table("meta")
ANNOUNCEMENTS = _table("announcements")
ARENA_RULES = _table("rules")
MEMBERS = _table("members")
TOKENS = _table("tokens")
ACCOUNTS = _table("accounts")
SIGN_IN_PROVIDERS = _table("sign-in-providers")
LMS = _table("lms")
INVITED_WORKERS = _table("invited-workers")
SECRETS = _table("secrets")
BOTS = _table("bots")
TRIALS = _table("trials")
FILES = _table("files")
LOGS = _table("logs")
COMPETITIONS = _table("competitions")
WAITING = _table("waiting-competitions")
RULINGS = _table("rulings")
RULING_DETAILS = _table("ruling-details")
OBSERVATIONS = _table("observations")
VOIDED = _table("voided")
CHALLENGES = _table("challenges")
DRAWS = _table("draws")
TOURNAMENT_TEAMS = _table("tournament-teams")
ANALYSES = _table("analyses")
ANALYSIS_NOTES = _table("analysis-notes")
ANALYSIS_REQUESTS = _table("analysis-requests")
ANALYSIS_REPLAYS = _table("analysis-replays")
versions = _tables("versions", TABLES_OF_EACH_BOT)
entries = _tables("entries", TABLES_OF_EACH_COMPETITION)
history = _tables("history", TABLES_OF_EACH_COMPETITION)
# Only formats 1 and 2 have these, whose rows are too large to be read all at once.
OLD_ZIPS = OLD_SOURCES, OLD_BUILDS = "arena:sources", "arena:builds"

# Play: a backup holds the games, and the rest follows from them.
PLAY = "arena:play:"
SEGMENTS = PLAY + "segments"
FAILURES = PLAY + "failures"
queue = Family(_restless(PLAY + "queue:"))
totals = Family(PLAY + "totals:")
matches_in = Family(_restless(PLAY + "in:"))
matches_of = Family(_restless(PLAY + "of:"))


def match(match_id: int) -> str:
    return f"{PLAY}match:{match_id}"


def games(match_id: int) -> str:
    return f"{PLAY}games:{match_id}"


def tallies(competition: str, bot: str) -> str:
    return f"{PLAY}tallies:{competition}:{bot}"


# Live: what is going on now. Losing it loses nothing.
LIVE = "arena:live:"
CLOCK = _restless(LIVE + "clock")
LEADER = LIVE + "leader"
RECEIPT = LEADER + ":receipt"
RECEIPT_CHECKED = LEADER + ":checked"
HOLD = LEADER + ":hold"
ARRIVALS = _restless(LIVE + "arrivals")
UPTIME = _restless(LIVE + "uptime")
TRIES = LIVE + "tries"
PARTS = _restless(LIVE + "parts")
ONLINE = _restless(LIVE + "online")
CUT_OFF = _restless(LIVE + "cut-off")
SEATS = _restless(LIVE + "seats")
RUNNING = _restless(LIVE + "running")
LEASES = _restless(LIVE + "leases")
PACE = _restless(LIVE + "pace")
RUNTIMES = _restless(LIVE + "runtimes")
PROBE = LIVE + "probe"
LOBBY = _restless(LIVE + "lobby")
ANALYSING = LIVE + "analysing"
ARCHIVING = LIVE + "archiving"
SENDING_GRADES = LIVE + "sending-grades"
BACKING_UP = LIVE + "backing-up"
RESTORING = LIVE + "restoring"
WAKEUPS = LIVE + "wakeups"  # a channel, not a key
BROKER = LIVE + "celery:"
sessions = Family(LIVE + "sessions:")
pending = Family(LIVE + "pending:")
answer = Family(LIVE + "answer:")
prompts = Family(LIVE + "prompts:")
busy = Family(LIVE + "busy:")
challenges_by = Family(LIVE + "quota:challenges:")
uploads_by = Family(LIVE + "quota:uploads:")
analyses_by = Family(LIVE + "quota:analyses:")
absences = Family(_restless(LIVE + "absences:"))
absences_counted_until = Family(_restless(LIVE + "absences-until:"))
games_at_once = Family(_restless(LIVE + "at-once:"))
speeds = Family(_restless(LIVE + "speeds:"))
frozen = Family(LIVE + "frozen:")
results = Family(_restless(LIVE + "results:"))


def showings(competition: str, bot: str, version: int) -> str:
    return f"{LIVE}showings:{competition}:{bot}:{version}"


def trial(bot: str, version: int) -> str:
    """The lease of the worker that is trying this upload."""
    return f"{LIVE}trial:{bot}@{version}"


def delayed(bot: str, version: int) -> str:
    """Marked for a while after a trial that the arena could not run."""
    return f"{LIVE}mark:delayed:{bot}@{version}"


def placed(ladder: str, team: str) -> str:
    """Marked for a day after a bot of this team has gone first as a newcomer."""
    return f"{LIVE}mark:placed:{ladder}:{team.encode().hex()}"
