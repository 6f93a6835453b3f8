import csv
import urllib.request
from io import BytesIO

import pytest
from google.protobuf.empty_pb2 import Empty
from grpc_health.v1 import health_pb2, health_pb2_grpc

from arena.address import Address
from arena.errors import ArenaError
from arena.server.store.people import DEFAULT_BOTS_PER_TEAM
from arena.v1 import arena_pb2 as pb
from arena.v1.lobby_pb2 import Arrival
from arena.v1.things_pb2 import Member
from tools.harness.command import refusal, run, run_json
from tools.harness.waiting import eventually


@pytest.fixture(scope="module")
def ann(arena):
    token = arena.add_member("Ann")
    return token, arena.submit_remote("Anns-Bot", token)


@pytest.fixture(scope="module")
def bob(arena):
    return arena.connection(arena.add_member("Bob"))


def test_one_pasted_invite_logs_in(arena, tmp_path):
    invite = arena.json("admin", "member", "add", "José Ñ")["invite"]
    broken_by_mail = f"<{invite[:30]}\r\n {invite[30:]}>"
    assert run_json(tmp_path, "login", broken_by_mail)["member"]["name"] == "José Ñ"
    run_json(tmp_path, "submit", "joses", "--remote")
    assert run_json(tmp_path, "bots", "JOSES")["bot"]["owner"] == "José Ñ"
    run_json(tmp_path, "token", "rotate")
    assert run_json(tmp_path, "logs", "joses")["log"] == "", "the saved login has the new token"
    assert "wrong, or has been revoked" in refusal(run(tmp_path, "login", invite))


def test_a_roster_can_be_imported_again_as_it_grows(arena):
    roster = arena.folder / "class.csv"
    roster.write_bytes("\ufeffName;Student ID\r\nZoë;007\r\n=Eve();8\r\n".encode())
    arena.json("admin", "member", "import", roster, "--out", "invites.csv")
    rows = list(csv.DictReader((arena.folder / "invites.csv").open(encoding="utf-8-sig")))
    assert [row["name"] for row in rows] == ["Zoë", "'=Eve()"] and rows[0]["roster_id"] == "'007"
    zoe = arena.connection(Address.parse(rows[0]["invite"]).token)
    assert zoe.call(zoe.public.Describe, Empty()).member.roster_id == "007"
    assert "exists" in refusal(
        arena.run("admin", "member", "import", roster, "--out", "invites.csv")
    )
    assert arena.json("admin", "member", "import", "invites.csv")["added"] == []
    roster.write_text("name,id\nZoë,7\nYan,9\n")
    assert "has '007'" in refusal(arena.run("admin", "member", "import", roster))
    arena.json("admin", "member", "set-id", "zoë", "7")
    assert [m["name"] for m in arena.json("admin", "member", "import", roster)["members"]] == [
        "Yan"
    ]


def test_members_are_added_all_or_none(arena, ann):
    asked = pb.Members(members=[Member(name="Newcomer"), Member(name="ANN")])
    with pytest.raises(ArenaError, match="ANN already"):
        arena.admin.call(arena.admin.admin.AddMembers, asked)
    listed = arena.admin.call(arena.admin.admin.ListMembers, Empty()).members
    assert "Newcomer" not in [member.name for member in listed]


def test_a_member_cannot_act_for_another(arena, ann, bob):
    arena.create("ladder", "main", "anns-bot", creation={"without_house_bots": True})
    entrance = pb.Entrance(competition=pb.CompetitionName(name="main"), bot="anns-bot")
    for method, request in [
        (bob.public.GetLog, pb.Name(name="anns-bot")),
        (bob.public.GetLog, pb.Name(name="simple")),
        (bob.public.ChangeToken, pb.TokenChange(bot="anns-bot")),
        (bob.public.ChangeToken, pb.TokenChange(member="Ann")),
        (bob.public.Join, entrance),
        (bob.public.Leave, entrance),
    ]:
        with pytest.raises(ArenaError, match=r"not your bot|Only an admin"):
            bob.call(method, request)


@pytest.mark.parametrize(
    "method", list(pb.DESCRIPTOR.services_by_name["Admin"].methods), ids=lambda m: m.name
)
def test_every_admin_call_is_for_admins_only(arena, ann, bob, method):
    request = method.input_type._concrete_class()
    if method.name == "Create":
        request.competition.kind = "tournament"
    for caller in (bob, arena.connection(ann[1]), arena.connection()):
        stub = getattr(caller.admin, method.name)
        with pytest.raises(ArenaError, match=r"Only an admin|needs a member's|needs a token"):
            if method.client_streaming:
                caller.send(stub, request, BytesIO())
            else:
                list(caller.stream(stub, request)) if method.server_streaming else caller.call(
                    stub, request
                )


def test_an_appointed_admin_is_one_until_dismissed(arena):
    token = arena.add_member("Deputy")
    arena.json("admin", "member", "appoint", "deputy")
    assert "Another admin" in refusal(
        arena.run("admin", "member", "appoint", "Deputy", "--no-admin", token=token)
    )
    arena.json("admin", "member", "appoint", "deputy", "--no-admin")
    assert "Only an admin" in refusal(arena.run("admin", "member", "list", token=token))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["submit", "SIMPLE", "--remote"], "already"),
        (["submit", "a:b*", "--remote"], "cannot name a bot"),
        (["submit", "late", "--remote", "--ladder", "none"], "no ladder called 'none'"),
        (["connect", "simple", "--token", "gin_wrong"], "token is wrong"),
        (["connect", "simple"], "member's token"),
        (["replay", "download", "--bot", "late", "--out", "a.gz"], "no bot called 'late'"),
    ],
)
def test_a_mistake_gets_one_sentence(arena, arguments, complaint):
    assert complaint in refusal(arena.run(*arguments))
    assert not list(arena.folder.glob("*a.gz*"))


@pytest.mark.parametrize(
    "change", [pb.TokenChange(bot="rotated"), pb.TokenChange(member="revoked", revoke=True)]
)
def test_changing_a_token_ends_its_live_stream(arena, change):
    name = change.bot or change.member
    bot = arena.connection(arena.submit_remote(name, arena.add_member(name)))
    news = bot.stream(bot.lobby.Wait, Arrival())
    assert next(news).welcome.bot == name and name in arena.online()
    arena.admin.call(arena.admin.public.ChangeToken, change)
    with pytest.raises(ArenaError, match="revoked"):
        next(news)
    eventually(lambda: name not in arena.online())


def test_a_newer_lobby_stream_replaces_the_older(arena, ann):
    bot = arena.connection(ann[1])
    older, newer = (bot.stream(bot.lobby.Wait, Arrival(fingerprint=text)) for text in "ab")
    assert (next(older).welcome.version, next(newer).welcome.version) == (1, 2)
    with pytest.raises(ArenaError, match="somewhere else"):
        next(older)
    assert "Anns-Bot" in arena.online()
    bot.close()


def test_the_limits_on_bots_and_messages(arena):
    member = arena.connection(arena.add_member("Greedy"))
    for number in range(DEFAULT_BOTS_PER_TEAM):
        member.call(member.public.SubmitRemote, pb.Name(name=f"greedy{number}"))
    with pytest.raises(ArenaError, match=f"{DEFAULT_BOTS_PER_TEAM} bots at most"):
        member.call(member.public.SubmitRemote, pb.Name(name="one-more"))
    with pytest.raises(ArenaError, match="limit of 1 MB"):
        member.call(member.public.GetBot, pb.Name(name="x" * (2 << 20)))
    assert arena.status().problems == []


def test_registration_and_members_only(arena, tmp_path):
    def register():
        return run(tmp_path, "login", arena.url, "--register", "Walk-in")

    assert "Registration is closed" in refusal(register())
    arena.json("admin", "policy", "--open-registration", "--members-only")
    assert "members only" in refusal(arena.run("bots", token=""))
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.urlopen(f"{arena.web}/metrics")
    assert "as Walk-in" in register().stdout and run_json(tmp_path, "bots")["bots"]
    assert arena.json("admin", "policy", "--public") == {
        "open_registration": True,
        "members_only": False,
        "team_size": 2,
        "analyses_a_day": 20,
        "bots_per_team": 10,
        "versions_per_bot": 1000,
        "megabytes_per_team": 256,
        "uploads_a_day": 0,
        "verified_only": False,
        "email_domains": [],
        "needs_approval": False,
        "rules_version": 0,
        "oldest_accepted_rules": 0,
    }


def test_status_metrics_and_health(arena):
    shown = arena.run("status", token="").stdout
    assert "All is well." in shown and "The store uses" in shown and "  worker: " in shown
    assert "@" not in shown and "  worker@" in arena.run("status").stdout
    with urllib.request.urlopen(f"{arena.web}/metrics") as reply:
        assert 'arena_parts{kind="referee"} 1.0' in reply.read().decode()
    with arena.admin.endpoint.channel() as channel:
        asked = health_pb2.HealthCheckRequest(service="arena.v1.Lobby")
        assert health_pb2_grpc.HealthStub(channel).Check(asked).status == 1


def test_a_data_folder_serves_one_arena_at_a_time(arena):
    second = run(arena.folder, "serve", "--data", arena.data, "--port", 0, "--web-port", 0)
    assert "Another arena is running" in refusal(second)
