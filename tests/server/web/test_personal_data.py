"""Downloading what the arena holds about a person, and erasing it."""

import gzip
import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from arena.address import Address
from arena.errors import ArenaError
from arena.server.access import arena_rules
from arena.server.access.callers import begin_session
from arena.server.accounts import linking, signing_up
from arena.server.competitions import challenges, creating, entering, extensions
from arena.server.home import announcements
from arena.server.people import members, profiles, teams, tokens, upload_tokens
from arena.server.privacy import downloading, erasing
from arena.server.privacy.scrubbing import Scrubber
from arena.server.rulings import personal
from arena.server.store import backup, every_row, keys
from arena.server.store.table import MessageHash
from arena.server.store.transactions import transaction
from arena.v1.arena_pb2 import Creation, PolicyChange
from arena.v1.entries_pb2 import NewChallenge
from arena.v1.identities_pb2 import AccountLink, Identity
from arena.v1.review_pb2 import PointsRuling
from arena.v1.sign_ups_pb2 import ProfileChange
from arena.v1.things_pb2 import Bot, Competition, Member, Player, Ruling
from referee.v1.game_pb2 import GameRecord
from tests.server.service.entering_class import course  # noqa: F401
from tests.server.service.graded_class import from_now
from tests.server.store.test_scripts import store, url  # noqa: F401
from tests.server.web.site_only import serving
from tests.server.web.test_signing_up import browser
from tools.harness.synthetic import new_matches, won_games

# ruff: noqa: F811

ADDRESS = Address("localhost:1")
NAME = "Zelda Quixote"
MARKS = {
    *("Zelda", "Quixote", "Maidenname", "zq@uni.test", "id-70707", "lms-80808", "Nightjar"),
    *("Windmill Institute", "subject-90909", "pneumonia", "in her source", "in her log"),
    "her-laptop",
}


@pytest.fixture
def zelda(course):
    """She has left a mark wherever a member can, and has played in a ladder and an assignment."""
    store, admin = course.store, course.admin
    given = Member(name="Zelda Maidenname", roster_id="id-70707", email="zq@uni.test")
    given.platform_columns["ID"] = "lms-80808"
    members.add_members(store, admin, ADDRESS, [given])
    members.set_policy(store, admin, PolicyChange(uploads_a_day=9))
    tokens.reissue_invites(store, admin, ADDRESS, ["id-70707"])
    members.rename(store, admin, "id-70707", NAME)
    account = Identity(issuer="https://id.test", subject="subject-90909", email="zq@uni.test")
    account.name = "Quixote, Zelda"
    begin_session(store, linking.sign_in(store, account))
    store.pending.put("under way", account, 600)
    own = course.caller(NAME)
    profile = ProfileChange(display_name="Nightjar", affiliation="Windmill Institute")
    profiles.set_profile(store, own, profile)
    upload_tokens.create(store, own, ADDRESS, "her-laptop")
    course.submit(NAME, "hers", files="in her source")
    transaction(store.bots.append_log)("hers", "in her log")
    course.submit("Ben", "bee")
    asked = NewChallenge(bot=Player(name="hers"), opponent=Player(name="bee"), games=2)
    challenges.cancel(store, own, challenges.create(store, own, asked).id)

    creating.create_ladder(store, admin, Creation(competition=Competition(name="main")))
    for member, bot in (NAME, "hers"), ("Ben", "bee"):
        entering.join(store, course.caller(member), "main", "ladder", bot)
    course.step("main")
    pair = Player(name="hers", version=1), Player(name="bee", version=1)
    store.matches.add(matches := new_matches(store, "main", [pair], 1))
    game = GameRecord.FromString(won_games()[0][0])
    game.number = 0
    store.matches.record(matches[0], None, [game])

    course.create(graded=True)
    extensions.extend_for(store, admin, "cup", NAME, from_now(7200), "She has pneumonia.")
    course.reach_deadline()
    course.end_extension(NAME)
    course.run()
    points = PointsRuling(tournament="cup", member=NAME, points=1, reason="Her pneumonia.")
    personal.override(store, admin, points)
    announcements.announce(store, admin, f"Well done, {NAME}!")
    arena_rules.post(store, admin, "Be kind.")
    arena_rules.accept(store, own, 1)
    return course.caller(NAME)


def all_of_redis(store):
    """Every key and value, whatever its type."""
    reads = {
        b"hash": lambda key: [part for row in store.redis.hgetall(key).items() for part in row],
        b"string": lambda key: [store.redis.get(key)],
        b"zset": lambda key: store.redis.zrange(key, 0, -1),
        b"set": store.redis.smembers,
        b"list": lambda key: store.redis.lrange(key, 0, -1),
        b"none": lambda key: [],
    }
    found = ((key, *reads[store.redis.type(key)](key)) for key in store.redis.scan_iter())
    return b"\n".join(part for parts in found for part in parts if part)


def a_backup(store):
    return gzip.decompress(b"".join(backup.back_up(store)))


def marks_in(data, marks):
    return {mark for mark in marks if mark.lower().encode() in data.lower()}


def test_an_erased_person_is_nowhere_and_their_games_remain(course, zelda):
    store, key = course.store, zelda.member.key
    marks, table = {*MARKS, key}, course.table()
    assert marks_in(all_of_redis(store), marks) == marks - {"in her source"}
    assert marks_in(a_backup(store), marks) == marks
    others = {name: row for name, row in course.grades().items() if name != NAME}

    with serving(store) as (site, _), browser(site, members.first_admin_token(store)) as admin:
        replays = gzip.decompress(admin.get("/replays.jsonl.gz?competition=main").content)
        assert "has been erased" in admin.post(f"/staff/members/{key}/erase").text
        assert gzip.decompress(admin.get("/replays.jsonl.gz?competition=main").content) == replays
        assert len(replays.splitlines()) == 1 and not marks_in(replays, marks)
        for path in (
            *("/", "/ladders/main", "/tournaments/cup", "/bots", "/bots/hers", "/staff"),
            *("/staff/roster", "/staff/rulings", "/staff/submissions", "/staff/bots/hers"),
            *("/staff/competitions/cup/grades", "/staff/competitions/cup/similar"),
            *("/staff/competitions/cup/sources.zip", "/standings/cup.csv", "/staff/health"),
        ):
            page = admin.get(path)
            assert page.status_code == 200 and not marks_in(page.content, marks), path

    assert not marks_in(all_of_redis(store), marks)
    assert not marks_in(a_backup(store), marks)
    assert course.table() == table and course.grades() == others
    assert {row.bot: row.team for row in course.results().standings}["hers"] == "(erased)"


def test_the_download_has_all_of_theirs_and_nothing_of_anyone_elses(course, zelda):
    zipped = ZipFile(BytesIO(b"".join(downloading.personal_data(course.store, zelda))))
    source = ZipFile(BytesIO(zipped.read("bots/hers-v1.zip"))).read("bot.py")
    data = zipped.read("data.json")
    assert marks_in(data + source + zipped.read("logs/hers.txt"), MARKS) == MARKS
    secrets = course.store.people.tokens.items()
    assert not marks_in(data, {"00Ben", course.caller("Ben").member.key, *secrets})
    document = json.loads(data)
    assert document["members"][0]["accepted_rules"][0]["at"]
    assert document["rules"][0]["text"] == "Be kind."


def test_a_table_that_is_added_later_is_covered(course, monkeypatch):
    store, key = course.store, course.caller("Ben").member.key
    monkeypatch.setattr(keys, "TABLES", [*keys.TABLES, "arena:later"])
    store.later = MessageHash(store.guarded, "arena:later", AccountLink)
    transaction(store.later.put)("row", AccountLink(member=key, identity={"name": "Benjamin"}))
    zipped = ZipFile(BytesIO(b"".join(downloading.personal_data(store, course.admin, "Ben"))))
    assert json.loads(zipped.read("data.json"))["later"][0]["identity"]["name"] == "Benjamin"
    erasing.erase(store, course.admin, "Ben")
    assert not store.later.all()


def test_every_table_that_could_describe_a_person_is_read_as_messages(course):
    """A new one fails here unless it is a MessageHash that the Store holds."""
    course.submit("Ben", "bee")
    course.create()
    unread = {name for name, kind in every_row.tables(course.store).items() if not kind}
    opaque = {keys.META, keys.SECRETS, keys.LOGS, keys.VOIDED, keys.ANALYSES, keys.ANALYSIS_REPLAYS}
    assert unread == opaque


def test_a_teams_bots_stay_with_it_until_its_last_member_is_erased(course):
    store = course.store
    teams.create(store, course.admin, "Ben's own gang", ["Ben", "Cyd"])
    course.submit("Ben", "bee", files="by the gang")
    course.submit("Ada", "ace")
    course.create(graded=True)
    course.reach_deadline()
    course.step()
    assert erasing.erase(store, course.admin, "Ben").team_bots == ["bee"]
    assert store.bots.get("bee").owner == "Cyd" and store.bots.files_of("bee", 1).source
    with pytest.raises(ArenaError, match="cup still needs their bot bee"):
        erasing.erase(store, course.admin, "Cyd")
    course.run()
    assert course.grades()["Cyd"].bot == "bee"
    assert erasing.erase(store, course.admin, "Cyd").retired_bots == ["bee"]
    assert not marks_in(all_of_redis(store) + a_backup(store), {"own gang", "by the gang"})


def test_a_late_entry_does_not_wait_for_a_bot_whose_owner_was_erased(course):
    course.submit("Ada", "ace")
    course.submit("Ben", "bee")
    course.create(graded=True)
    course.reach_deadline()
    course.run()
    erasing.erase(course.store, course.admin, "Ben")
    course.extend("Cyd")
    course.submit("Cyd", "cat")
    course.end_extension("Cyd")
    assert course.run().keys() == {"ace", "cat"}
    assert course.store.competitions.get("cup").state == "finished"


def test_a_stranger_cannot_have_the_organisers_words_erased_with_them(course):
    store = course.store
    members.set_policy(
        store, course.admin, PolicyChange(open_registration=True, needs_approval=True)
    )
    posted = announcements.announce(store, course.admin, "The final is on Friday.")
    signing_up.register(store, ADDRESS, "on Friday")
    erasing.decline(store, course.admin, ["on Friday"])
    assert store.announcements.all() == [posted]


def test_no_bot_is_named_so_that_it_would_be_erased_with_someone(course):
    key = course.caller("Cyd").member.key
    for name in key, f"a0{key.upper()}-b":
        with pytest.raises(ArenaError, match="member's key"):
            course.send("Ben", name)
    course.send("Ben", key[::-1])


def test_an_admin_cannot_be_left_without_an_account(course):
    course.enrol("Ida", role="admin")
    with pytest.raises(ArenaError, match="yourself"):
        erasing.erase(course.store, course.admin, "admin")
    with pytest.raises(ArenaError, match="not a person"):
        erasing.erase(course.store, course.caller("Ida"), "admin")


@pytest.mark.parametrize(
    ("concerns_them", "before", "after"),
    [
        (True, Ruling(detail="the invite of May was"), Ruling(detail="the invite of (erased) was")),
        (False, Ruling(detail="moved to 3 May 2040"), None),
        (False, Ruling(reason="ask may@uni.test."), Ruling(reason="ask (erased).")),
        (True, Ruling(detail="May Lee and Mayer and May-bot"), None),
        (
            True,
            Bot(name="May", owner="May", owner_key="k"),
            Bot(name="May", owner="(erased)", owner_key="k"),
        ),
        (True, Bot(owner="May", owner_key="a namesake's"), None),
    ],
)
def test_scrubbing_spares_words_and_other_people(concerns_them, before, after):
    scrubbed = type(before).FromString(before.SerializeToString())
    Scrubber("k", ["May", "may@uni.test"], {"May Lee"}).scrub(scrubbed, concerns_them)
    assert scrubbed == (after or before)
