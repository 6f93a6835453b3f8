"""An arena is filled with marks, and every route, call and download is searched for them.

docs/people.md has the table of who sees what. Each mark must also be found by those who may see
it, so that a search which finds nothing cannot pass.
"""

import re
from pathlib import Path

import pytest

from arena import server
from arena.address import Address
from arena.errors import ArenaError, Unauthenticated
from arena.server.access.callers import Caller, identify
from arena.server.bots import profiles
from arena.server.bots.logs import save_log
from arena.server.competitions import challenges, creating, extensions
from arena.server.grading import own_grade, similar
from arena.server.home import announcements
from arena.server.people import members, teams, tokens
from arena.server.results import reveals, standings
from arena.server.rulings import corrections, personal, undoing
from arena.server.store import keys
from arena.server.store.migrations import migrate
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation, PolicyChange
from arena.v1.entries_pb2 import NewChallenge
from arena.v1.review_pb2 import PointsRuling
from arena.v1.storage_pb2 import Holder
from arena.v1.things_pb2 import Competition, Member, Player, Policy
from referee.seats import seat_of
from referee.v1.game_pb2 import GameRecord
from tests.server.service.graded_class import GradedClass, from_now
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.crawling import everything_seen, requests_of
from tests.server.web.site_only import serving
from tools.harness.synthetic import won_games

# Zora and Yann are a team, Xavi is disqualified, Wren wins an appeal, and Ben is their classmate.
ZORA, YANN, XAVI, WREN = "Zora Marked", "Yann Marked", "Xavi Marked", "Wren Marked"
VISITOR, CLASSMATE, TEAMMATE = "a visitor", "Ben", YANN
BOTS = {ZORA: "zbot", XAVI: "xbot", WREN: "wbot", CLASSMATE: "bbot"}
GAMES = 7
# A match's own pages are read for these, which have a mark, an extension or a disqualified bot.
PAIRS = "wbot zbot", "bbot wbot", "xbot zbot", "house zbot", "house wbot"
# The manual, and paths with the name of one kind of thing in the place of another's.
NO_OBJECT = re.compile(
    r"^/docs/|/bots/(cup|fun|main)|/(tournaments|ladders|competitions|standings)/(.bot|house)"
    r"|^/(sign-in/|(?=.*\.whl))(?!cup)"
)


class MarkedClass(GradedClass):
    """`cup` is graded, `fun` is not, and `main` is a ladder. A game's reason is its mark."""

    def __init__(self, store):  # noqa: F811
        super().__init__(store)
        marked = [
            Member(name=name, roster_id=f"id-of-{name[:4]}", email=f"{name[:4]}@marked.test")
            for name in (ZORA, YANN, XAVI, WREN)
        ]
        marked.append(Member(name="Prof Marked", role="admin"))
        members.add_members(store, self.admin, Address("localhost:1"), marked)
        members.set_policy(store, self.admin, PolicyChange(members_only=False))
        self.prof = self.caller("Prof Marked")
        teams.create(store, self.prof, "pair", [ZORA, YANN])
        # None is near the pass mark, which would take thousands of pass games.
        for (owner, bot), strength in zip(BOTS.items(), (95, 80, 20, 5), strict=True):
            self.upload(owner, bot, strength)
        announcements.announce(store, self.prof, "Good luck.")
        ladder = Creation(competition={"name": "main"}, bots=BOTS.values())
        creating.create_ladder(store, self.prof, ladder)
        self._play_a_tournament("cup", pass_against="house")
        self._play_a_tournament("fun")
        asked = NewChallenge(bot=Player(name="zbot"), opponent=Player(name="house"))
        self.challenge = challenges.create(store, self.caller(ZORA), asked).id
        challenges.cancel(store, self.caller(ZORA), self.challenge)
        for place in "cup", "fun", "":
            corrections.disqualify(store, self.prof, "xbot", place, "reason-for-Xavi", team=True)
        self.appealed = corrections.disqualify(store, self.prof, "wbot", "fun", "reason-for-Wren")
        undoing.undo(store, self.prof, self.appealed.id, "appeal-of-Wren")
        tokens.reissue_invites(store, self.prof, Address("localhost:1"), [ZORA])
        raised = PointsRuling(tournament="cup", member=ZORA, points=77.25, reason="grade-of-Zora")
        personal.override(store, self.prof, raised)
        # This one is still under way.
        extensions.extend_for(store, self.prof, "fun", ZORA, from_now(9000), "reason-for-Zora")

    def _play_a_tournament(self, name, **terms):
        """Zora's team has an extension, and enters a version that came after the deadline."""
        store = self.store  # noqa: F811
        asked = Competition(name=name, deadline=from_now(3600), games=GAMES, **terms)
        creating.create_tournament(store, self.prof, Creation(competition=asked))
        store.competitions.change(name, lambda found: store.time.stamp(found.deadline))
        extensions.extend_for(store, self.prof, name, ZORA, from_now(7200), "reason-for-Zora")
        self.upload(ZORA, "zbot", 95)
        extensions.extend_for(store, self.prof, name, ZORA, from_now(0), "reason-for-Zora")
        self.run(name)

    def play(self, match_id):
        match = self.store.matches.get(match_id)
        first, second = (self.strengths.get((p.name, p.version), 50) for p in match.players)
        wins = min(match.games * (50 + first - second) // 100, match.games - 1)
        bots = "-".join(sorted(player.name for player in match.players))
        mark = f"{'pass' if match.pass_games else 'game'}-in-{match.competition}-of-{bots}"
        records = [
            GameRecord.FromString(won_games()[seat_of(n >= wins, n)][0]) for n in range(match.games)
        ]
        for number, record in enumerate(records):
            record.number, record.reason = number, mark
            del record.hands[not number :]  # which makes the downloads quick
        self.store.matches.record(match, None, records)
        first_bot = match.players[0].name
        save_log(self.store, first_bot, "a match", f"log-of-{first_bot}", match.competition)

    def token(self, reader):
        if reader == VISITOR:
            return ""
        return self.store.people.issue_token(Holder(member=self.caller(reader).member.key))


def marks_of(course, published):
    """Each pattern, with the readers who may find it."""
    class_ = {CLASSMATE, TEAMMATE, ZORA, XAVI}
    team = {TEAMMATE, ZORA}
    graded = class_ if published else team
    released = set() if published else class_  # the test takes them back as it publishes
    [row] = [
        r for r in standings.results(course.store, course.prof, "cup").standings if r.rank == 1
    ]
    assert row.bot == "zbot"
    uploaded = course.store.bots.versions("zbot").get(row.version).submitted_at
    made = corrections.list_rulings(course.store, course.prof)
    return {
        "game-in-fun-of-wbot-zbot": class_ | {VISITOR},
        r'team: "pair"': class_ | {VISITOR},
        "Marked": class_,
        r"id-of-Zora|Zora@": {ZORA},
        r"id-of-Xavi|Xavi@": {XAVI},
        "game-in-cup-of-wbot-zbot": graded,
        "game-in-cup-of-bbot-wbot": class_ if published else {CLASSMATE},
        r"competition \{\s+name: \"cup\".*?standings \{\s+rank: 1\s+bot: \"zbot\"": graded,
        rf"\b{row.rating:.0f}\b[^\n]*\n[^\n]*{row.low:.0f}|rating: {str(row.rating)[:6]}": graded,
        "pass-in-cup-of-house-zbot": team,
        "pass-in-cup-of-house-wbot": set(),
        "log-of-zbot": team,
        "(?i)extension|late: true|deadline of pair": team,
        f"nanos: {uploaded.nanos}\\b": team,
        "|".join(ruling.id for ruling in made if ruling.action == "extend"): team,
        "reason-for-Zora": {ZORA},
        "invite of Zora": {ZORA},
        r'(?i)disqualif(?!ied\\?": ?(?:false|0))|barred(?!_from\\?": ?\[\])|reason-for-Xavi': {
            XAVI
        },
        f"{course.appealed.id}|reason-for-Wren|appeal-of-Wren": set(),
        r"verdict\"?: ?\"(pass|fail|borderline)": released,
        r"grade-of-Zora|\b77\.25 (of|points)|(points:|set to) 77\.25\b": {ZORA} & released,
        r'grade \{\s+member: "Zora': {ZORA} & released,
        r'grade \{\s+member: "Yann': {YANN} & released,
        "9[0-9.]+% of [0-9]+ games against house": team & released,
    }


def requests_and_namings(course):
    store = course.store  # noqa: F811
    played = store.games.outcomes(store.games.whereabouts(["cup", "fun"])[1])
    matches = {
        (match.competition, match.pass_games, pair): match.id
        for match, *_ in played
        if (pair := " ".join(sorted(player.name for player in match.players))) in PAIRS
    }.values()
    places, bots = ["cup", "fun", "main"], ["zbot", "xbot", "wbot", "house"]
    path_values = {
        "name": places + bots,
        "bot": bots[:1],
        "match_id": list(matches),
        "game_id": [f"{match}-0" for match in matches],
        "challenge_id": [course.challenge],
        "key": [course.caller(ZORA).member.key],
    }
    queries = [f"competition={place}" for place in places] + [f"bot={bot}" for bot in bots]
    queries += ["competition=cup&bot=zbot&opponent=house", f"challenge={course.challenge}"]
    namings = [{"name": p, "tournament": p, "competition": p, "bot": "zbot"} for p in places]
    namings += [{"name": bot, "bot": bot} for bot in bots] + [{"competition": p} for p in places]
    namings += [{"id": course.challenge}, {"team": "pair", "member": ZORA}]
    every = requests_of(store, path_values, queries, for_staff=False)
    return [(method, path) for method, path in every if not NO_OBJECT.search(path)], namings


def test_each_mark_is_found_only_by_those_who_may_see_it(store):  # noqa: F811
    course, faults = MarkedClass(store), []
    requests, namings = requests_and_namings(course)

    def read_as(readers, published):
        marks = marks_of(course, published)
        for reader in readers:
            own = [*namings, {"bot": BOTS.get(reader, "zbot"), "opponent": "xbot"}]
            answers = everything_seen(store, requests, own, site, target, course.token(reader))
            seen = {text: asked for asked, text in answers.items()}  # many are the same refusal
            for mark, allowed in marks.items():
                found = [asked for text, asked in seen.items() if re.search(mark, text, re.DOTALL)]
                if bool(found) != (reader in allowed):
                    faults.append((reader, published, mark, found[:3] or "not found"))

    with serving(store) as (site, target):
        own_grade.release(store, course.prof, "cup")
        read_as([VISITOR, CLASSMATE, TEAMMATE, ZORA, XAVI], published=False)
        reveals.publish(store, course.prof, "cup")
        own_grade.release(store, course.prof, "cup", undo=True)
        read_as([VISITOR, CLASSMATE], published=True)
    assert not faults, "\n".join(map(str, faults))


def test_pages_and_calls_have_no_way_round_visibility():
    """The staff's pages may look a competition up, since only the staff can open them."""
    shortcut = re.compile(
        r"store\.(tallies|games|match_lists|competitions|rulings|challenges|bots\.(get|all))\b"
        r"|finding\.(find_competition|list_competitions|find_bot)\b"
        r"|import .*\b(find_competition|list_competitions|find_bot)\b"
    )
    places = "api/*.py", "site/*.py", "*/rpc.py", "*/pages/*.py"
    found = (file for place in places for file in Path(server.__file__).parent.glob(place))
    files = [file for file in found if not file.name.startswith("staff_")]
    assert files and not [file.name for file in files if shortcut.search(file.read_text())]


def test_a_new_arena_is_for_members_only(store):  # noqa: F811
    with pytest.raises(Unauthenticated, match="members only"):
        identify(store, "")
    members.set_policy(store, GradedClass(store).admin, PolicyChange(team_size=3))
    assert store.people.policy().members_only


@pytest.mark.parametrize(
    ("policy", "student", "graded", "private"),
    [
        (None, None, False, False),
        (None, None, True, True),
        (None, Member(name="Ada"), False, True),
        (Policy(open_registration=True), Member(name="Ada"), False, False),
        (Policy(open_registration=True), Member(name="Ada", roster_id="7"), False, True),
        (Policy(members_only=True), None, False, True),
    ],
)
def test_an_upgraded_course_becomes_private(store, policy, student, graded, private):  # noqa: F811
    admin = identify(store, members.first_admin_token(store))
    members.add_members(store, admin, Address("localhost:1"), [student] if student else [])
    transaction(store.competitions.put)(
        "cup", Competition(name="cup", kind="tournament", graded=graded)
    )
    if policy:
        transaction(store.people.set_policy)(policy)
    store.redis.hset(keys.META, "format", 2)
    migrate(store)
    assert store.people.policy().members_only == private


def test_a_visitor_is_told_a_name_only_while_its_member_shows_it(store):  # noqa: F811
    course = GradedClass(store)
    course.upload("Ada", "ada", 50)
    for is_shown, owner in (False, "a member"), (True, "Ada"), (False, "a member"):
        members.show_name(store, course.caller("Ada"), is_shown)
        assert profiles.bot_details(store, Caller(), "ada").bot.owner == owner


def test_a_graded_ranking_seeds_nothing_until_it_is_published(store):  # noqa: F811
    course = GradedClass(store)
    for name, strength in ("Ada", 70), ("Ben", 50), ("Cyd", 30):
        course.upload(name, name.lower(), strength)
    course.create(graded=True, hidden=True)
    course.reach_deadline()
    course.run()
    assert similar.similar(store, course.caller("Tess"), "cup").not_compared
    show = Creation(competition={"name": "show", "format": "knockout"}, from_tournament="cup")

    def rows_for_ben():
        return [row.bot for row in standings.results(store, course.caller("Ben"), "cup").standings]

    reveals.reveal_all(store, course.admin, "cup")
    assert rows_for_ben() == ["ben"]
    with pytest.raises(ArenaError, match="publish cup"):
        creating.create_tournament(store, course.admin, show)
    reveals.publish(store, course.admin, "cup")
    assert rows_for_ben() == ["ada", "ben", "cyd"]
    assert creating.create_tournament(store, course.admin, show).competition.seeds == rows_for_ben()
    reveals.publish(store, course.admin, "cup", undo=True)
    assert rows_for_ben() == ["ben"]
