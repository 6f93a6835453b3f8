"""Redis, which holds the truth. keys.py declares every key."""

from pathlib import Path
from typing import cast

from arena.server.scheduling.snapshot import PlayerInfo
from arena.server.store import connection, keys
from arena.server.store.accounts import Pending, Secrets
from arena.server.store.analyses import Analyses
from arena.server.store.announcements import Announcements
from arena.server.store.archive import Archive
from arena.server.store.backup_folder import BackupFolder
from arena.server.store.bots import Bots
from arena.server.store.challenges import Challenges
from arena.server.store.competitions import Competitions
from arena.server.store.connection import Redis
from arena.server.store.files import FileStore
from arena.server.store.games import Games
from arena.server.store.leases import Lease
from arena.server.store.live import Live
from arena.server.store.match_lists import MatchLists
from arena.server.store.matches import Matches
from arena.server.store.people import People
from arena.server.store.receipts import Receipts
from arena.server.store.rulings import Rulings
from arena.server.store.runtimes import Runtimes
from arena.server.store.sessions import Sessions
from arena.server.store.shared_time import SharedTime
from arena.server.store.showings import Showings
from arena.server.store.table import MessageHash
from arena.server.store.tallies import Tallies
from arena.server.store.transactions import Client
from arena.server.store.wakeups import Wakeups
from arena.v1.lms_pb2 import Lms
from arena.v1.storage_pb2 import Observation
from arena.v1.workers_pb2 import InvitedWorker


class Store:
    """Refuses a store of a newer format, untouched. `data` is the API's data folder."""

    def __init__(self, url: str, data: Path) -> None:
        # This one takes no part in transactions. It is for Redis's own health, and for backups.
        self.redis = connection.connect(url)
        self.guarded = redis = cast(Redis, Client(connection_pool=self.redis.connection_pool))
        with connection.explained():
            self.id = connection.claim_format(self.redis)
        self.time = SharedTime(redis)
        self.people = People(redis)
        self.sessions = Sessions(redis)
        self.secrets = Secrets(redis)
        self.pending = Pending(redis)
        self.lms = MessageHash(redis, keys.LMS, Lms)
        self.invited_workers = MessageHash(redis, keys.INVITED_WORKERS, InvitedWorker)
        self.announcements = Announcements(redis)
        self.bots = Bots(redis)
        self.competitions = Competitions(redis)
        self.rulings = Rulings(redis)
        self.runtimes = Runtimes(redis)
        self.observations = MessageHash(redis, keys.OBSERVATIONS, Observation)
        self.challenges = Challenges(redis)
        self.matches = Matches(redis)
        self.archive = Archive(redis, data / "archive")
        self.files = FileStore(data / "files")
        self.backups = BackupFolder(data)
        self.games = Games(redis, self.archive)
        self.match_lists = MatchLists(redis, self.games)
        self.tallies = Tallies(redis, self.games)
        self.analyses = Analyses(redis)
        self.live = Live(redis)
        self.wakeups = Wakeups(self.redis)
        self.receipts = Receipts(redis, self.competitions)

    def showings(self, competition: str, player: PlayerInfo) -> Showings:
        return Showings(self.guarded, competition, player)

    def lease(self, key: str, seconds: int) -> Lease:
        return Lease(self.guarded, key, seconds)
