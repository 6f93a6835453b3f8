"""A class on a bare Redis. The planners are real, and each game's winner is made up."""

import time
from collections import Counter

from google.protobuf.timestamp_pb2 import Timestamp

from arena.address import Address
from arena.server.access.callers import Caller, identify
from arena.server.access.directory import Directory
from arena.server.bots import versions
from arena.server.competitions import creating, extensions
from arena.server.competitions.applying import apply
from arena.server.entries.snapshots import read_now, read_snapshot
from arena.server.grading import grades
from arena.server.people import members
from arena.server.results import standings
from arena.server.scheduling.planner import plan_competition
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation
from arena.v1.things_pb2 import Competition, Member, Version
from referee.seats import seat_of
from referee.v1.game_pb2 import ENDING_TARGET, GameRecord
from tools.harness.waiting import eventually


def from_now(seconds):
    moment = Timestamp()
    moment.FromNanoseconds(time.time_ns() + seconds * 10**9)
    return moment


class GradedClass:
    """A version's strength is the percentage of games that it wins against a house bot."""

    def __init__(self, store):
        self.store, self.strengths = store, {}
        self.admin = identify(store, members.first_admin_token(store))
        versions.keep_house_bots(store, {"house": "h", "other": "o"})
        self.enrol("Ada", "Ben", "Cyd", "Dee")
        self.enrol("Tess", role="assistant")

    def enrol(self, *names, role="member"):
        added = [Member(name=name, roster_id=f"00{name}", role=role) for name in names]
        members.add_members(self.store, self.admin, Address("localhost:1"), added)

    def caller(self, name):
        return Caller(Directory(self.store).find(name, self.admin))

    @transaction
    def upload(self, member, name, strength):
        """As if it had passed its trial."""
        store = self.store
        bot = store.bots.get(name) or versions.new_bot(
            store, self.caller(member).member, name, "upload"
        )
        bot.version = versions.add_version(store, bot, Version(state="ready")).number
        store.bots.put(name, bot)
        self.strengths[name, bot.version] = strength

    def create(self, *entrants, **terms):
        cup = Competition(deadline=from_now(3600), **{"name": "cup", "games": 20, **terms})
        return creating.create_tournament(
            self.store, self.admin, Creation(competition=cup, bots=entrants)
        )

    def reach_deadline(self):
        self.store.competitions.change("cup", lambda cup: cup.deadline.GetCurrentTime())
        due = self.store.competitions.get("cup").deadline.ToNanoseconds()
        eventually(lambda: self.store.bots.arrivals.stored_until() >= due)  # if an API is running

    def extend(self, member, seconds=7200, by="Tess"):
        return extensions.extend_for(
            self.store, self.caller(by), "cup", member, from_now(seconds), "Ill"
        )

    def end_extension(self, member):
        self.extend(member, 0)

    def planned(self, name="cup"):
        now = read_now(self.store)
        snapshot = read_snapshot(self.store, [self.store.competitions.get(name)], now)
        return plan_competition(snapshot.competitions[0], snapshot, now)

    def step(self, name="cup"):
        plan = self.planned(name)
        for action in plan.actions:
            apply(self.store, action)
        return plan

    def run(self, name="cup"):
        """Until there is nothing to do. Returns the games that each bot played."""
        played = Counter()
        for _ in range(30):
            plan = self.step(name)
            if not plan.actions and not plan.playable:
                return played
            for match in plan.playable:
                self.play(match.id)
                played.update(dict.fromkeys(match.bots, match.games))
        raise AssertionError("The tournament does not come to rest.")

    def play(self, match_id):
        match = self.store.matches.get(match_id)
        first, second = (self.strengths.get((p.name, p.version), 50) for p in match.players)
        wins = match.games * (50 + first - second) // 100
        records = [
            GameRecord(number=n, ending=ENDING_TARGET, winner=seat_of(n >= wins, n), scores=[0, 0])
            for n in range(match.games)
        ]
        self.record(match, records)

    def record(self, match, records):
        self.store.matches.record(match, None, records)

    def grades(self):
        return {row.member: row for row in grades.grades(self.store, self.admin, "cup").grades}

    def summary(self):
        return {name: (g.bot, g.version, g.rank, g.verdict) for name, g in self.grades().items()}

    def results(self):
        return standings.results(self.store, self.admin, "cup")

    def table(self):
        return [(row.bot, row.rank, row.games, row.share) for row in self.results().standings]
