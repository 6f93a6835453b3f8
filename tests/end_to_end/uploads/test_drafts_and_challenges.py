"""A student's commands and pages, from a failed upload to a draft, a challenge and a promotion."""

import gzip
from datetime import datetime

import pytest

from arena.course.times import write_time
from referee.gin.rules import Rules
from referee.wire import encode_rules
from tests import patient_http
from tests.end_to_end.uploads.entrants import python_file
from tests.end_to_end.uploads.test_without_docker import no_engine  # noqa: F401
from tools.harness.command import document, refusal, run_at_terminal
from tools.harness.running import Arena
from tools.harness.waiting import eventually

SHORT = encode_rules(Rules(max_hands=1))


@pytest.fixture(scope="module")
def arena(no_engine, tmp_path_factory):  # noqa: F811
    """With a paused ladder of short games, `main`, and a tournament that is open, `final`."""
    with Arena(tmp_path_factory.mktemp("arena"), "--trust-uploads") as running:
        running.make_public()
        running.create("ladder", "main", rules=SHORT, creation={"without_house_bots": True})
        running.json("ladder", "pause", "main")
        running.json("tournament", "create", "final", "--deadline", "2d", "--one-per-member")
        yield running
    assert "Traceback" not in running.log.read_text()


def get(arena, path, token=""):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return patient_http.get(arena.web + path, headers=headers)


def test_from_a_failed_upload_to_a_promoted_draft(arena, tmp_path):
    ada, cyd = arena.add_member("Ada"), arena.add_member("Cyd")

    def submit(action, *flags):
        return arena.run("submit", "adas", python_file(tmp_path, action), *flags, token=ada)

    failed = submit("raise ValueError", "--ladder", "main")
    assert (failed.returncode, "adas joins main when" in failed.stdout) == (1, True)
    passed = submit("pass")
    (final,) = arena.json("entries", token=ada)["tournaments"]
    when = write_time(datetime.fromisoformat(final["deadline"]))
    assert f"final closes on {when}.\n  Version 2 of adas counts." in passed.stdout
    assert "It has joined main." in passed.stderr

    draft = document(submit("print('draft')", "--draft", "--json"))
    assert (draft["version"], draft["state"], draft["draft"]) == (3, "ready", True)
    assert draft["tournaments"][0]["counts"] == [{"name": "adas", "version": 2}]
    assert "Version 2 of adas counts." in get(arena, "/bots/adas", ada).text

    flags = "--games", 2, "--rules-of", "main", "--wait"
    done = arena.json("challenge", "adas@3", "adas", *flags, token=ada)
    assert (done["state"], done["wins"] + done["losses"] + done["draws"]) == ("finished", 2)
    number, out = done["id"], tmp_path / "games.jsonl"
    assert "draft\n" in arena.json("logs", "adas", token=ada)["log"].partition("v. adas")[2]
    assert "2 of 2" in arena.run("challenges", token=ada).stdout
    download = "replay", "download", "--challenge", number, "--out", out
    assert arena.json(*download, token=ada)["games"] == 2
    assert arena.json("replay", "verify", out)["verified"]
    assert "no challenge" in refusal(arena.run(*download, token=cyd))

    game = f"{number}-1"
    for path in (
        *(f"/games/{game}", f"/api/v1/games/{game}", f"/replays/{game}.jsonl"),
        *(f"/challenges/{number}", f"/api/v1/challenges/{number}"),
        *(
            f"{start}?challenge={number}"
            for start in ("/games", "/api/v1/games", "/replays.jsonl.gz")
        ),
    ):
        codes = [get(arena, path, token).status_code for token in (ada, arena.token, cyd, "")]
        assert codes == [200, 200, 404, 404], path
    for path in ("/bots/adas", "/games?bot=adas", "/api/v1/games?bot=adas", "/replays.jsonl.gz"):
        for token in (ada, cyd, ""):
            page = get(arena, path, token).content
            page = gzip.decompress(page) if path.endswith(".gz") else page
            assert (f"challenge {number}".encode() in page) == (token == ada), path
    assert f'href="/challenges/{number}"' in get(arena, f"/games/{game}", ada).text

    promoted = arena.json("promote", "adas", 3, token=ada)
    assert promoted["tournaments"][0]["counts"] == [{"name": "adas", "version": 3}]
    eventually(lambda: arena.json("bots", "adas")["entries"][0]["version"] == 3)


def test_a_tournament_stops_a_challenge_which_then_plays_all_its_games(arena, tmp_path):
    ben, gate = arena.add_member("Ben"), tmp_path / "gate"
    # Outside its trial, it says that it has been asked to move, and then waits to be let through.
    waits = (
        "import pathlib, time\n"
        "if view.rules.max_hands == 1:\n"
        f"    pathlib.Path({str(tmp_path / 'asked')!r}).touch()\n"
        f"    while not pathlib.Path({str(gate)!r}).exists(): time.sleep(0.05)"
    )
    arena.json("submit", "bens", python_file(tmp_path, waits), "--draft", token=ben)
    arena.create(
        "ladder",
        "patient",
        rules=SHORT,
        clock={"move_time": 60, "bank": 3600},
        creation={"without_house_bots": True},
    )
    flags = "--games", 2, "--rules-of", "patient"
    number = arena.json("challenge", "bens@1", "random", *flags, token=ben)["id"]
    eventually((tmp_path / "asked").exists, 120)

    far = arena.submit_remote("far")
    arena.create("tournament", "cup", "far", "random", games=2, rules=SHORT)
    assert arena.json("challenges", number, token=ben)["state"] == "running"  # cup cannot play yet
    arena.connect(python_file(tmp_path, waits.replace("asked", "playing")), far)

    def waiting():
        return arena.json("challenges", number, token=ben)["waiting"]

    eventually(lambda: waiting() == "the tournament cup goes first", 120)
    gate.touch()
    done = arena.json("challenges", number, "--wait", token=ben)
    assert (done["played"], done["forfeits"]) == (2, 0)
    assert arena.finished("cup").games == 2


def test_the_commands_ask_before_a_team_loses_its_entry(arena, tmp_path):
    eve, fay = arena.add_member("Eve"), arena.add_member("Fay")
    terms = {"rules": SHORT, "one_per_member": True, "creation": {"without_house_bots": True}}
    arena.create("ladder", "single", **terms)
    arena.json("ladder", "pause", "single")
    upload = python_file(tmp_path, "pass"), "--ladder", "single"

    def answering(typed, *words, token=eve):
        return run_at_terminal(tmp_path, typed, *words, url=arena.url, token=token)

    def entries():
        (final,) = arena.json("entries", token=eve)["tournaments"]
        placed = arena.store().competitions.entries("single").all()
        return final["counts"][0]["name"], [e.bot for e in placed if e.state == "active"]

    assert "Should" not in answering("", "submit", "real", *upload).stderr
    unasked = arena.run("submit", "idea", *upload, token=eve)
    assert "`arena tournament join final idea`" in unasked.stdout
    assert "`arena ladder join single idea`" in unasked.stderr
    assert "Should" not in answering("y\n", "submit", "idea", *upload, "--json").stderr
    assert answering("\n\x04", "submit", "idea", *upload).stderr.count("Should idea take") == 2
    assert entries() == ("real", ["real"])
    assert "Version 1 of idea counts" in answering("y\ny\n", "submit", "idea", *upload).stdout
    assert entries() == ("idea", ["idea"])
    answering("y\n", "promote", "real", 1)
    assert entries() == ("real", ["idea"])

    arena.json("submit", "fays", *upload, token=fay)
    arena.json("team", "create", "two", "Fay", token=eve)
    answering("n\ny\n", "team", "join", "two", token=fay)
    assert entries() == ("real", ["fays"])

    assert "no entry in final" in arena.run("team", "leave", token=fay).stderr
    assert "no entry in final" in answering("n\n", "team", "leave", token=fay).stderr
    assert arena.json("team", "show", token=fay)["members"] == ["Eve", "Fay"]
    assert answering("y\n", "team", "leave", token=fay).returncode == 0
    assert arena.json("team", "show", token=eve)["members"] == ["Eve"]
