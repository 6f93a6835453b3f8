"""Who may make each call and reach each route. A new one fails here until it is given a rule.

A request only has to get as far as the check on its caller, so most name something that is not
there, and change nothing. test_privacy.py checks what the answers hold when it is there.
"""

import re
from contextlib import closing

import grpc
import httpx
import pytest
from google.protobuf import message_factory

from arena.address import Address
from arena.server.access.limits import Throttle
from arena.server.access.workers import PROCESS_HEADER, RELEASE_HEADER, release
from arena.server.api.server import METHODS
from arena.server.site.app import create_site
from tools.harness.running import Arena
from tools.harness.waiting import eventually

# The teammate's team owns the bots `ours` and `spare`.
ADMINS = {"admin"}
STAFF = ADMINS | {"assistant"}
OWNERS = ADMINS | {"teammate"}
INSPECTORS = STAFF | {"teammate"}
MEMBERS = INSPECTORS | {"student"}
ANYONE = MEMBERS | {"bot", "spectator"}
# Upload tokens, which the teammate and an admin have made. No other set has them.
UPLOADERS = {"uploader", "admin's uploader"}
WORKERS = {"invited worker"}
ROLES = [*sorted(ANYONE | UPLOADERS | WORKERS), "removed"]

OURS = {"name": "ours"}
ENTRANCE = {"bot": "ours", "competition": {"name": "none"}}

# For each call: who may make it, and then any fields of the request. A list gives several cases.
CALLS = {
    "Arena.Describe": (ANYONE,),
    "Arena.GetStatus": (ANYONE,),
    "Arena.Register": (set(),),  # registration is closed
    "Arena.UseInvite": (set(),),  # it takes the code of an invite
    "Arena.ChangeToken": [
        (OWNERS, {"bot": "spare"}),
        (STAFF, {"member": "Another student"}),
        (ADMINS, {"member": "Another assistant"}),
        (ADMINS, {"member": "Another admin"}),
    ],
    "Arena.SubmitRemote": (MEMBERS,),
    "Arena.Upload": (MEMBERS | UPLOADERS,),
    "Arena.ListBots": (ANYONE,),
    "Arena.GetBot": (ANYONE, OURS),
    "Arena.GetLog": (INSPECTORS, OURS),
    "Arena.ListCompetitions": (ANYONE,),
    "Arena.GetResults": (ANYONE,),
    "Arena.ExportStandings": (ANYONE,),
    "Arena.Join": (OWNERS, ENTRANCE),
    "Arena.Leave": (OWNERS, ENTRANCE),
    "Arena.Download": (ANYONE,),
    "Admin.AddMembers": (ADMINS,),
    "Admin.ListMembers": (STAFF,),
    "Admin.SetRosterId": (ADMINS,),
    "Admin.SetPolicy": (ADMINS,),
    "Admin.Create": (ADMINS, {"competition": {"kind": "tournament"}}),
    "Admin.Edit": (ADMINS,),
    "Admin.Close": (ADMINS,),
    "Admin.Extend": (ADMINS,),
    "Admin.Begin": (ADMINS,),
    "Admin.SetPace": (ADMINS,),
    "Admin.SetClosingTime": (ADMINS,),
    "Admin.Void": (ADMINS,),
    "Admin.Disqualify": (ADMINS,),
    "Admin.Rebuild": (ADMINS,),
    "Admin.Retry": (ADMINS,),
    "Admin.AcceptLoss": (ADMINS,),
    "Admin.ExportSources": (STAFF,),
    "Admin.Backup": (ADMINS,),
    "Admin.Restore": (ADMINS,),
    "Announcements.GetAbout": (ANYONE,),
    "Announcements.SetAbout": (ADMINS,),
    "Announcements.ListAnnouncements": (ANYONE,),
    "Announcements.Announce": (STAFF,),
    "Announcements.RemoveAnnouncement": (STAFF,),
    "Desk.Join": (WORKERS,),
    "Desk.Beat": (WORKERS,),
    "Desk.Leave": (WORKERS,),
    "Desk.TakePrompts": (WORKERS,),
    "Desk.Claim": (WORKERS,),
    "Desk.Renew": (WORKERS,),
    "Desk.GetEntryStates": (WORKERS,),
    "Desk.OfferSeat": (WORKERS,),
    "Desk.Record": (WORKERS,),
    "Desk.NoteTimeouts": (WORKERS,),
    "Desk.Finish": (WORKERS,),
    "Entries.GetEntries": [(MEMBERS,), (INSPECTORS, {"bot": "ours"})],
    "Entries.GiveUpTrial": (ADMINS,),
    "Entries.Promote": (OWNERS, OURS),
    "Entries.CreateChallenge": (OWNERS, {"bot": OURS}),
    "Entries.GetChallenge": (ANYONE,),
    "Entries.ListChallenges": (MEMBERS,),
    "Entries.CancelChallenge": (MEMBERS,),
    "Feedback.ReleaseGrades": (ADMINS,),
    "Feedback.GetOwnGrade": (MEMBERS,),
    "Feedback.StartPractice": (MEMBERS,),
    "Feedback.GetPractice": (MEMBERS,),
    "Files.FindUnchanged": (MEMBERS | UPLOADERS,),
    "Files.Fetch": (WORKERS,),
    "Files.Keep": (set(),),  # it takes the key of the arena's own workers
    "Grading.GiveExtension": (STAFF,),
    "Grading.GetGrades": (STAFF,),
    "Grading.ExportGrades": (STAFF,),
    "Grading.ListGrades": (STAFF,),
    "Lobby.Wait": ({"bot"},),
    "NextTerm.ExportTemplate": (ADMINS,),
    "NextTerm.ListWaiting": (ADMINS,),
    "NextTerm.OpenWaiting": (ADMINS,),
    "Membership.Approve": (ADMINS,),
    "Membership.GetRules": (ANYONE,),
    "Membership.PostRules": (ADMINS,),
    "Membership.AcceptRules": (MEMBERS,),
    "Membership.SetProfile": [(MEMBERS,), (ADMINS, {"member": "Another student"})],
    "Membership.ExportPersonalData": [(MEMBERS,), (ADMINS, {"name": "Another student"})],
    "Membership.Erase": (ADMINS,),
    "Lti.AddLms": (ADMINS,),
    "Lti.ConnectCourse": (ADMINS,),
    "Lti.RemoveLms": (ADMINS,),
    "Lti.ListLms": (STAFF,),
    "Lti.SyncRoster": (ADMINS,),
    "Lti.ListDeliveries": (STAFF,),
    "Lti.SendGrades": (STAFF,),
    "People.ImportRoster": (ADMINS,),
    "People.ReissueInvites": [
        (STAFF, {"members": ["Another student"]}),
        (ADMINS, {"members": ["Another admin"]}),
    ],
    "People.RenameMember": (ADMINS,),
    "People.SetSection": (ADMINS,),
    "People.RemoveMember": (ADMINS,),
    "People.RestoreMember": (ADMINS,),
    "People.SetRole": (ADMINS,),
    "People.ListTeams": (MEMBERS,),
    "People.GetTeam": (MEMBERS,),
    "People.CreateTeam": (MEMBERS,),
    "People.InviteToTeam": (MEMBERS,),
    "People.JoinTeam": [(MEMBERS,), (STAFF, {"members": ["Another student"]})],
    "People.DeclineInvitation": (MEMBERS,),
    "People.LeaveTeam": (STAFF, {"members": ["Another student"]}),
    "Reveals.HideResults": (ADMINS,),
    "Reveals.Reveal": [(ADMINS,), (ADMINS, {"all": True})],
    "Reveals.Publish": (ADMINS,),
    "Reveals.GetRevealed": (ANYONE,),
    "Review.ListRulings": (ANYONE,),
    "Review.Undo": (ADMINS,),
    "Review.OverrideGrade": (ADMINS,),
    "Review.SetTeam": (STAFF,),
    "Review.FindSimilar": (STAFF,),
    "Review.GetSource": (INSPECTORS, OURS),
    "Runtimes.GetRuntimes": (MEMBERS,),
    "Runtimes.ChangeRuntime": (ADMINS,),
    "Runtimes.ChangePackages": (ADMINS,),
    "SignIn.AddProvider": (ADMINS,),
    "SignIn.ListProviders": (ADMINS,),
    "SignIn.RemoveProvider": (ADMINS,),
    "SignIn.UnlinkAccounts": [
        (STAFF, {"name": "Another student"}),
        (ADMINS, {"name": "Another admin"}),
    ],
    "SignIn.BeginLogin": (ANYONE,),
    "SignIn.FinishLogin": (set(),),  # it takes the secret of a login
    "SignIn.ListDevices": (MEMBERS,),
    "SignIn.EndDevice": (MEMBERS,),
    "Uploads.GetTrial": (INSPECTORS, OURS),  # and the upload token that sent it
    "Uploads.RetryTrial": (STAFF,),
    "Uploads.GetQuota": [(MEMBERS,), (INSPECTORS, {"bot": "ours"})],
    "Uploads.Retire": (OWNERS, {"bot": "ours", "versions": [9]}),
    "Uploads.CreateUploadToken": (MEMBERS,),
    "Uploads.ListUploadTokens": (MEMBERS,),
    "Uploads.RevokeUploadToken": (MEMBERS,),
    "Workers.InviteWorker": (ADMINS,),
    "Workers.ListWorkers": (ADMINS,),
    "Workers.RevokeWorker": (ADMINS,),
}

# For each route: who may reach it, and then any values for its path and its form.
# A value that is not given is 1.
ROUTES = {
    "GET /": (ANYONE,),
    "GET /start": (ANYONE,),
    "GET /competitions": (ANYONE,),
    "GET /metrics": (ANYONE,),
    "GET /openapi.json": (set(ROLES),),
    "GET /docs/{name:path}": (set(ROLES), {"name": "bots.md"}),
    "GET /{name}.whl": (ANYONE,),
    "GET /sign-in": (ANYONE,),
    "POST /sign-in": (ANYONE,),
    "GET /sign-in/{name}": (ANYONE,),
    "GET /sign-in/{name}/callback": (ANYONE,),
    "GET /device": (MEMBERS,),
    "POST /device": (MEMBERS,),
    "POST /device/confirm": (MEMBERS,),
    "GET /account/devices": (MEMBERS,),
    "POST /account/devices/end": (MEMBERS,),
    "POST /account/connect": (MEMBERS,),
    "POST /account/disconnect": (MEMBERS,),
    "GET /welcome": (ANYONE,),
    "POST /welcome": (set(),),  # it takes the code of an invite
    "GET /sign-up": (ANYONE,),
    "POST /sign-up": (set(),),  # registration is closed
    "GET /rules": (ANYONE,),
    "POST /rules": (MEMBERS,),
    "POST /account/profile": (MEMBERS,),
    "GET /account/data.zip": (MEMBERS,),
    "POST /sign-out": (ANYONE,),
    "GET /account": (MEMBERS,),
    "POST /account/upload": (MEMBERS,),
    "POST /account/name": (MEMBERS,),
    "POST /account/remote": (MEMBERS,),
    "POST /account/upload-tokens": (MEMBERS,),
    "POST /account/upload-tokens/revoke": (MEMBERS,),
    "GET /account/quota": (MEMBERS,),
    "POST /account/retire-bot": (MEMBERS,),
    "POST /account/retire-version": (OWNERS, {"bot": "ours", "version": 9}),
    "GET /bots": (ANYONE,),
    "GET /bots/{name}": (ANYONE, OURS),
    "POST /bots/{name}/token": (OWNERS, {"name": "spare"}),
    "POST /bots/{name}/join": (OWNERS, OURS | {"ladder": "none"}),
    "POST /bots/{name}/leave": (OWNERS, OURS | {"ladder": "none"}),
    "POST /bots/{name}/promote": (OWNERS, OURS | {"version": 1}),
    "POST /tournaments/{name}/enter": (OWNERS, {"bot": "ours"}),
    "POST /challenges": (OWNERS, {"bot": "ours"}),
    "POST /challenges/{challenge_id}/cancel": (MEMBERS,),
    "POST /team/create": (MEMBERS,),
    "POST /team/invite": (MEMBERS,),
    "POST /team/join": (MEMBERS,),
    "POST /team/decline": (MEMBERS,),
    "POST /team/leave": (MEMBERS,),
    "GET /announcements": (ANYONE,),
    "GET /matches/{match_id}": (ANYONE,),
    "GET /games": (ANYONE,),
    "GET /games/{game_id}": (ANYONE,),
    "POST /games/{game_id}": (MEMBERS,),
    "GET /challenges/{challenge_id}": (ANYONE,),
    "GET /ladders/{name}": (ANYONE,),
    "GET /tournaments/{name}": (ANYONE,),
    "GET /tournaments/{name}/rounds": (ANYONE,),
    "GET /tournaments/{name}/present": (ANYONE,),
    "POST /tournaments/{name}/hide": (ADMINS,),
    "POST /tournaments/{name}/reveal": (ADMINS,),
    "POST /tournaments/{name}/reveal-all": (ADMINS,),
    "POST /tournaments/{name}/publish": (ADMINS,),
    "GET /tournaments/{name}/grade": (MEMBERS,),
    "GET /tournaments/{name}/practice": (MEMBERS,),
    "POST /tournaments/{name}/practice": (MEMBERS,),
    "POST /staff/competitions/{name}/release": (ADMINS,),
    "GET /tv": (ANYONE,),
    "GET /games/{game_id}/watch": (ANYONE,),
    "GET /standings/{name}.csv": (ANYONE,),
    "GET /replays/{game_id}.jsonl": (ANYONE,),
    "GET /replays.jsonl.gz": (ANYONE,),
    "GET /staff": (STAFF,),
    "GET /staff/roster": (STAFF,),
    "GET /staff/roster/add": (ADMINS,),
    "POST /staff/roster/add": (ADMINS,),
    "POST /staff/roster/preview": (ADMINS,),
    "POST /staff/roster/import": (ADMINS,),
    "POST /staff/roster/invites": (STAFF,),
    "GET /staff/members/{key}": (STAFF,),
    "POST /staff/members/{key}/name": (ADMINS,),
    "POST /staff/members/{key}/id": (ADMINS,),
    "POST /staff/members/{key}/section": (ADMINS,),
    "POST /staff/members/{key}/role": (ADMINS,),
    "POST /staff/members/{key}/remove": (ADMINS,),
    "POST /staff/members/{key}/restore": (ADMINS,),
    "POST /staff/members/{key}/unlink": (STAFF,),
    "POST /staff/members/{key}/profile": (ADMINS,),
    "GET /staff/members/{key}/data.zip": (ADMINS,),
    "POST /staff/members/{key}/erase": (ADMINS,),
    "GET /staff/sign-up": (ADMINS,),
    "POST /staff/sign-up": (ADMINS,),
    "POST /staff/sign-up/rules": (ADMINS,),
    "POST /staff/sign-up/approve": (ADMINS,),
    "GET /staff/teams": (STAFF,),
    "POST /staff/teams/join": (STAFF,),
    "POST /staff/teams/leave": (STAFF,),
    "GET /staff/submissions": (STAFF,),
    "GET /staff/bots/{name}": (STAFF,),
    "GET /staff/bots/{name}/source.zip": (STAFF,),
    "POST /staff/bots/{name}/retry-trial": (STAFF,),
    "POST /staff/bots/{name}/give-up": (ADMINS,),
    "GET /staff/new-assignment": (ADMINS,),
    "POST /staff/new-assignment": (ADMINS,),
    "GET /staff/competitions/{name}/edit": (ADMINS,),
    "POST /staff/competitions/{name}/edit": (ADMINS,),
    "GET /staff/new-tournament": (ADMINS,),
    "POST /staff/new-tournament": (ADMINS,),
    "GET /staff/new-ladder": (ADMINS,),
    "POST /staff/new-ladder": (ADMINS,),
    "GET /staff/competitions/{name}": (STAFF,),
    "GET /staff/competitions/{name}/sources.zip": (STAFF,),
    "GET /staff/competitions/{name}/grades": (STAFF,),
    "GET /staff/competitions/{name}/similar": (STAFF,),
    "POST /staff/competitions/{name}/grades": (STAFF,),
    "GET /staff/competitions/{name}/grades/{key}": (STAFF,),
    "POST /staff/competitions/{name}/grades/{key}/override": (ADMINS,),
    "POST /staff/competitions/{name}/grades/{key}/team": (STAFF,),
    "POST /staff/competitions/{name}/grades/{key}/undo": (ADMINS,),
    "GET /staff/gradebook": (STAFF,),
    "POST /staff/gradebook": (STAFF,),
    "POST /staff/competitions/{name}/extension": (STAFF,),
    "POST /staff/competitions/{name}/deadline": (ADMINS,),
    "POST /staff/competitions/{name}/begin": (ADMINS,),
    "POST /staff/competitions/{name}/entries": (ADMINS,),
    "POST /staff/competitions/{name}/pace": (ADMINS,),
    "POST /staff/competitions/{name}/closing-time": (ADMINS,),
    "POST /staff/competitions/{name}/close": (ADMINS,),
    "POST /staff/competitions/{name}/rebuild": (ADMINS,),
    "GET /staff/rulings": (STAFF,),
    "POST /staff/rulings/disqualify": (ADMINS,),
    "POST /staff/rulings/void": (ADMINS,),
    "POST /staff/rulings/void-worker": (ADMINS,),
    "POST /staff/rulings/{ruling_id}/undo": (ADMINS,),
    "GET /staff/announcements": (STAFF,),
    "POST /staff/announcements": (STAFF,),
    "POST /staff/announcements/{number}": (STAFF,),
    "POST /staff/announcements/{number}/remove": (STAFF,),
    "GET /staff/runtimes": (ADMINS,),
    "POST /staff/runtimes": (ADMINS,),
    "POST /staff/runtimes/packages": (ADMINS, {"allow": "any", "index": ""}),
    "POST /staff/runtimes/named/{name}": (ADMINS,),
    "GET /staff/settings": (ADMINS,),
    "POST /staff/settings/about": (ADMINS,),
    "POST /staff/settings/policy": (ADMINS,),
    "GET /staff/settings/sign-in": (ADMINS,),
    "POST /staff/settings/sign-in": (ADMINS,),
    "POST /staff/settings/sign-in/remove": (ADMINS,),
    "POST /staff/settings/backup": (ADMINS,),
    "GET /staff/settings/next-term": (ADMINS,),
    "POST /staff/settings/next-term/save": (ADMINS,),
    "POST /staff/settings/next-term/load": (ADMINS,),
    "POST /staff/settings/next-term/open/{name}": (ADMINS,),
    "GET /lms/keys": (ANYONE,),
    "GET /lms/login": (ANYONE,),
    "POST /lms/login": (ANYONE,),
    "POST /lms/launch": (set(),),  # these three take what an LMS has signed
    "GET /lms/arrive": (set(),),
    "POST /lms/arrive": (set(),),
    "GET /staff/lms": (STAFF,),
    "POST /staff/lms": (ADMINS,),
    "POST /staff/lms/{name}/course": (ADMINS,),
    "POST /staff/lms/{name}/remove": (ADMINS,),
    "POST /staff/lms/{name}/preview": (ADMINS,),
    "POST /staff/lms/{name}/sync": (ADMINS,),
    "GET /staff/lms/{name}/grades/{tournament}": (STAFF,),
    "POST /staff/lms/{name}/grades/{tournament}": (STAFF,),
    "GET /staff/health": (STAFF,),
    "POST /staff/health/retry": (ADMINS,),
    "POST /staff/health/accept-loss": (ADMINS,),
    "GET /api/v1/competitions": (ANYONE,),
    "GET /api/v1/competitions/{name}": (ANYONE,),
    "GET /api/v1/competitions/{name}/revealed": (ANYONE,),
    "GET /api/v1/competitions/{name}/history/{bot}": (ANYONE,),
    "GET /api/v1/bots": (ANYONE,),
    "GET /api/v1/bots/{name}": (ANYONE, OURS),
    "GET /api/v1/bots/{name}/record": (ANYONE, OURS),
    "GET /api/v1/bots/{name}/style": (ANYONE, OURS),
    "GET /api/v1/entries": (MEMBERS,),
    "GET /api/v1/challenges": (MEMBERS,),
    "GET /api/v1/challenges/{challenge_id}": (ANYONE,),
    "GET /api/v1/games": (ANYONE,),
    "GET /api/v1/games/{game_id}": (ANYONE,),
    "GET /api/v1/games/{game_id}/analysis": (ANYONE,),
}
# What a spectator can still reach in an arena that is for members only.
DOORS = {"/openapi.json", "/{name}.whl", "/sign-in", "/welcome", "/sign-up", "/sign-out"}
DOORS |= {"/sign-in/{name}", "/sign-in/{name}/callback"}
DOORS |= {"/lms/keys", "/lms/login", "/lms/launch", "/lms/arrive"}
DOORS |= {"/docs/{name:path}"}


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("arena"), "--trust-uploads") as running:
        running.make_public()
        yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="module")
def tokens(arena):
    found = {"admin": arena.token, "spectator": ""}
    found |= {role: arena.add_member(role) for role in ("teammate", "student", "removed")}
    found["assistant"] = arena.add_member("assistant", role="assistant")
    for role in ("student", "assistant", "admin"):
        arena.add_member(f"Another {role}", role="member" if role == "student" else role)
    founder = arena.add_member("founder")
    arena.json("team", "create", "pair", "founder", "teammate")
    found["bot"] = arena.submit_remote("ours", founder)
    arena.submit_remote("spare", founder)
    for role, maker in ("uploader", "teammate"), ("admin's uploader", "admin"):
        found[role] = arena.json("token", "create", "job", token=found[maker])["token"]
    invite = arena.json("admin", "worker", "invite", "lab")["invite"]
    found["invited worker"] = Address.parse(invite).token
    arena.json("admin", "member", "remove", "removed")
    return found


def cases(rules):
    return [
        pytest.param(name, case[0], dict(*case[1:]), id=name)
        for name, rule in rules.items()
        for case in (rule if isinstance(rule, list) else [rule])
    ]


def call_is_allowed(arena, name, fields, token):
    method = METHODS[name]
    request = message_factory.GetMessageClass(method.input_type)(**fields).SerializeToString()
    metadata = [("authorization", f"Bearer {token}")] if token else []
    metadata += [(RELEASE_HEADER, release()), (PROCESS_HEADER, "1/abcd")]

    def code_within_the_limit():
        # On the wire, every kind of call is a pair of streams.
        call = channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")
        try:
            next(call(iter([request]), metadata=metadata, timeout=60), None)
        except grpc.RpcError as error:
            assert any(item.key == "arena-explained" for item in error.trailing_metadata()), error
            return error.code().name != "RESOURCE_EXHAUSTED" and error.code().name
        return "OK"

    with arena.admin.endpoint.channel() as channel:
        code = eventually(code_within_the_limit, every=0.02)
    return code not in ("PERMISSION_DENIED", "UNAUTHENTICATED")


def status_of(arena, route, values, token, origin=None):
    method, path = route.split()
    path = re.sub(r"\{(\w+)(:\w+)?\}", lambda name: str(values.get(name[1], 1)), path)
    headers = {"Origin": origin or arena.web} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    form = values if method == "POST" else None

    def status_within_the_limit():
        # There is no TLS here, and reading the authorities would cost ten times what a page does.
        with closing(httpx.HTTPTransport(verify=False)) as transport:
            request = httpx.Request(method, arena.web + path, headers=headers, data=form)
            status = transport.handle_request(request).status_code
        return status != 429 and status

    status = eventually(status_within_the_limit, every=0.02)
    assert status < 500 and status != 411
    return status


def routes_of(router, prefix=""):
    for route in router.routes:
        if hasattr(route, "original_router"):
            yield from routes_of(route.original_router, prefix + route.include_context.prefix)
        for method in set(getattr(route, "methods", ())) - {"HEAD"}:
            yield f"{method} {prefix}{route.path}"


def test_every_call_and_route_has_a_rule(arena):
    assert METHODS.keys() == CALLS.keys()
    assert set(routes_of(create_site(arena.store(), arena.address, Throttle()))) == ROUTES.keys()


@pytest.mark.parametrize(("name", "allowed", "fields"), cases(CALLS))
def test_who_may_call(arena, tokens, name, allowed, fields):
    assert {r for r in ROLES if call_is_allowed(arena, name, fields, tokens[r])} == allowed


@pytest.mark.parametrize(("route", "allowed", "values"), cases(ROUTES))
def test_who_may_reach(arena, tokens, route, allowed, values):
    statuses = {role: status_of(arena, route, values, tokens[role]) for role in ROLES}
    assert {role for role in ROLES if statuses[role] not in (401, 403)} == allowed
    if route.startswith("POST") and route != "POST /lms/login":  # which is for another site
        assert status_of(arena, route, values, arena.token, "http://elsewhere.test") == 403


def test_an_arena_for_members_only_shows_a_spectator_nothing(arena, tokens):
    arena.json("admin", "policy", "--members-only")
    try:
        opened = [name for name in CALLS if call_is_allowed(arena, name, {}, "")]
        assert opened == ["SignIn.BeginLogin"]
        reached = {route for route in ROUTES if status_of(arena, route, {}, "") != 401}
        assert {route.split()[1] for route in reached} == DOORS
    finally:
        arena.json("admin", "policy", "--public")
