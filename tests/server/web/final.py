"""A class whose final has hidden results. Its games are real ones, handed out by strength."""

from arena.server.bots.logs import save_log
from arena.server.results.standings import results
from arena.server.store import outcomes
from arena.v1.storage_pb2 import Holder
from referee.seats import seat_of
from referee.v1.game_pb2 import GameRecord
from tests.server.service.graded_class import GradedClass
from tools.harness.synthetic import won_games


class Final(GradedClass):
    def __init__(self, store, bots=("ada", "ben", "cyd", "dee"), **terms):
        super().__init__(store)
        self.enrol(*(f"Student {n}" for n in range(4, len(bots))), "Eve")
        owners = ["Ada", "Ben", "Cyd", "Dee", *(f"Student {n}" for n in range(4, len(bots)))]
        for place, (owner, bot) in enumerate(zip(owners, bots, strict=True)):
            self.upload(owner, bot, 70 - 10 * place % 45)
        self.create(*bots, hidden=True, **terms)
        self.reach_deadline()
        self.step()

    def token(self, name):
        holder = Holder(member=self.caller(name).member.key)
        return self.store.people.issue_token(holder)

    def results_as_admin(self):
        return results(self.store, self.admin, "cup")

    def play(self, match_id):
        match = self.store.matches.get(match_id)
        first, second = (self.strengths.get((p.name, p.version), 50) for p in match.players)
        wins = match.games if match.decider else match.games * (50 + first - second) // 100
        records = [
            GameRecord.FromString(won_games()[seat_of(n >= wins, n)][0]) for n in range(match.games)
        ]
        for number, record in enumerate(records):
            record.number = number
        self.store.matches.record(match, None, records)
        for own, other in (match.players[:], match.players[::-1]):
            said = "".join(map(outcomes.letter, records))
            save_log(self.store, own.name, f"v. {other.name}", said, "cup")
