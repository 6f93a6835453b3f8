import csv
import html
import json
import time
from datetime import UTC, datetime

import pytest
from google.protobuf.timestamp_pb2 import Timestamp

from arena.course.times import read_time
from arena.errors import ArenaError
from arena.replays.verify import verify_file
from arena.v1 import arena_pb2 as pb
from arena.v1.lobby_pb2 import Arrival
from referee.gin.rules import Rules
from referee.v1.game_pb2 import ENDING_WALKOVER, GameRecord
from referee.wire import encode_rules
from tests import patient_http
from tests.end_to_end.ladders.steps import let_the_scheduler_run
from tools.harness.command import refusal
from tools.harness.waiting import eventually

SHORT = {"rules": encode_rules(Rules(target=20)), "games": 4}


def rows_of(results):
    return {row.bot: row for row in results.standings}


def in_seconds(seconds):
    return Timestamp(seconds=int(time.time() + seconds) + 1)


def reach_deadline(arena, name):
    """Move it to now, so that no test has to race it."""
    arena.store().competitions.change(name, lambda found: found.deadline.GetCurrentTime())
    eventually(lambda: arena.results(name).competition.state != "open")


def downloaded(arena, name):
    arena.json("replay", "download", "--tournament", name, "--out", f"{name}.jsonl")
    return list(verify_file(arena.folder / f"{name}.jsonl"))


def declare(arena, token, fingerprint):
    """Come online for a moment, as that version."""
    with arena.connection(token) as bot:
        return next(bot.stream(bot.lobby.Wait, Arrival(fingerprint=fingerprint))).welcome.version


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["simple"], "at least two bots"),
        (["simple", "nobody"], "no bot called 'nobody'"),
        (["simple", "Simple"], "named twice"),
        (["--rule", "gin_bonnus=3"], "did you mean gin_bonus?"),
        (["--deadline", "2001-01-01T00:00Z"], "must be in the future"),
        (["--top", "2"], "needs --from-ladder"),
        (["--title", "x" * 101], "A title may have at most 100 printable characters."),
        (["--title", "\x1b[31mRed"], "printable characters"),
    ],
)
def test_a_refused_tournament_leaves_nothing(arena, arguments, complaint):
    assert complaint in refusal(arena.run("tournament", "create", "refused", *arguments))
    with pytest.raises(ArenaError, match="no competition"):
        arena.results("refused")


def test_a_title_from_the_command_or_the_form_heads_the_page(arena):
    typed, title = " Project 2:\n<b>beat</b> the house ", "Project 2: <b>beat</b> the house"
    arena.json("tournament", "create", "typed", "--title", typed, "--deadline", "9d")
    form = {"name": "posted", "title": typed, "deadline": "9d", "games": 4, "rules": "standard"}
    form |= {"move_time": 1, "bank": 9, "walkover_minutes": 2}
    headers = {"Authorization": f"Bearer {arena.token}", "Origin": arena.web}
    with patient_http.Client(base_url=arena.web, headers=headers) as site:
        assert 'name="title"' in site.get("/staff/new-tournament").text
        assert site.post("/staff/new-tournament", data=form).is_redirect
        for name in "typed", "posted":
            assert arena.json("tournament", "show", name)["competition"]["title"] == title
            assert f"<h1>{html.escape(title)} " in site.get(f"/tournaments/{name}").text
            arena.json("tournament", "cancel", name)


def test_deadlines_as_people_type_them():
    assert read_time(" 2027-05-01 23:59+02:00") == datetime(2027, 5, 1, 21, 59, tzinfo=UTC)
    assert 7100 < read_time("2H").timestamp() - time.time() <= 7200
    for typed, complaint in ("2027-05-01", "Add a time"), ("01/05/2027 23:59", "is not a time"):
        with pytest.raises(ArenaError, match=complaint):
            read_time(typed)


def test_a_dry_run_estimates_and_makes_nothing(arena):
    bots = "simple", "random", "heuristic"
    found = arena.json("tournament", "create", "dry", *bots, "--games", 200, "--dry-run")[
        "estimate"
    ]
    assert (found["bots"], found["matches"], found["games"]) == (3, 3, 600)
    assert (
        found["precision"] == pytest.approx(34, abs=1) and found["seconds"] > found["megabytes"] > 0
    )
    assert "dry" not in str(arena.json("tournament", "list"))


def test_an_absent_bot_loses_by_walkover_which_no_rating_counts(arena):
    for name in ("away", "gone"):
        arena.submit_remote(name)
    arena.create("tournament", "w", "simple", "random", "away", "gone", walkover_seconds=3, **SHORT)
    assert "away is not connected." in arena.results("w").waiting
    with pytest.raises(ArenaError, match="already"):
        arena.create("ladder", "W")
    rows = rows_of(arena.finished("w"))
    assert (rows["away"].losses, rows["away"].walkovers, rows["away"].state) == (12, 12, "absent")
    assert (rows["simple"].wins, rows["random"].wins) == (12, 8), "on this arena's seeded deals"
    assert rows["away"].high - rows["away"].low > 3000
    walkovers = [game for game in downloaded(arena, "w") if game["ending"] == "walkover"]
    winners = {g["players"][g["winner"]]["name"] for g in walkovers if g["winner"] is not None}
    assert (len(walkovers), winners) == (20, {"simple", "random"})


def test_withdrawing_and_cancelling(arena):
    owner = arena.add_member("Wendy")
    arena.submit_remote("wendys", owner)
    for name in ("stay", "stop"):
        arena.create("tournament", name, "simple", "wendys", **SHORT)
    assert "wendys is not connected" in [waiting.reason for waiting in arena.status().waiting]
    arena.json("tournament", "withdraw", "stay", "wendys", token=owner)
    assert rows_of(arena.finished("stay"))["simple"].wins == 4
    arena.json("tournament", "cancel", "stop", "--reason", "Fire drill")
    shown = arena.run("tournament", "show", "stop").stdout
    assert "stop was cancelled (private reason: Fire drill)" in shown
    assert "Fire drill" not in arena.run("tournament", "show", "stop", token=owner).stdout
    assert "already" in refusal(arena.run("tournament", "cancel", "stop"))


def test_a_deadline_pins_versions_and_extensions_are_on_the_record(arena):
    token = arena.submit_remote("pinned")
    assert declare(arena, token, "first") == 1
    arena.create("tournament", "final", "pinned", "simple", deadline=in_seconds(600), **SHORT)
    later = pb.Decision(competition=pb.CompetitionName(name="final"), reason="Snow")
    later.deadline.CopyFrom(in_seconds(900))
    arena.admin.call(arena.admin.admin.Extend, later)
    assert declare(arena, token, "second") == 2
    before = arena.results("final")
    assert before.competition.deadline == later.deadline
    assert [(entry.bot, entry.version) for entry in before.unranked][:1] == [("pinned", 2)]
    reach_deadline(arena, "final")
    with pytest.raises(ArenaError, match="can no longer be moved"):
        arena.admin.call(arena.admin.admin.Extend, later)
    late = arena.connect("simple", token)
    eventually(lambda: "pinned to version 2" in late.log.read_text())
    results = arena.results("final")
    assert results.waiting == ["pinned is connected as version 3, not 2."]
    assert (results.games, rows_of(results)["pinned"].version) == (0, 2)
    assert [(ruling.action, ruling.reason) for ruling in results.rulings] == [("extend", "Snow")]


def test_one_per_member_takes_the_chosen_bot_or_else_the_latest(arena):
    cat, dan = arena.add_member("Cat"), arena.add_member("Dan")
    for name, owner in ("cat1", cat), ("cat2", cat), ("dan1", dan), ("dan2", dan):
        arena.submit_remote(name, owner)
    with pytest.raises(ArenaError, match="both belong to Cat"):
        arena.create("tournament", "one", "cat1", "cat2", one_per_member=True)
    arena.create("tournament", "one", one_per_member=True, deadline=in_seconds(600), **SHORT)
    chooser = arena.connection(cat)
    chooser.call(chooser.public.Join, pb.Entrance(competition={"name": "one"}, bot="cat1"))
    foreseen = {entry.bot for entry in arena.results("one").unranked}
    assert "cat1 v1, dan2 v1" in arena.run("tournament", "show", "one").stdout
    reach_deadline(arena, "one")
    entered = set(rows_of(arena.results("one")))
    assert entered == foreseen
    assert entered & {"cat1", "cat2", "dan1", "dan2", "simple"} == {"cat1", "dan2"}
    assert "has passed" in refusal(arena.run("tournament", "join", "one", "cat2", token=cat))


def test_a_disqualification_before_the_deadline_stands(arena):
    eli = arena.add_member("Eli")
    for name in ("eli1", "eli2"):
        arena.submit_remote(name, eli)
    terms = {"one_per_member": True, "against": ["simple", "random"], "deadline": in_seconds(600)}
    arena.create("tournament", "strict", **terms, **SHORT)
    place, owner = pb.CompetitionName(name="strict"), arena.connection(eli)
    for bot in ("eli1", "random"):
        decision = pb.Decision(competition=place, bot=bot, reason="Copied")
        arena.admin.call(arena.admin.admin.Disqualify, decision)
    owner.call(owner.public.Join, pb.Entrance(competition=place, bot="eli2"))
    with pytest.raises(ArenaError, match="disqualified from strict"):
        owner.call(owner.public.Join, pb.Entrance(competition=place, bot="eli1"))
    reach_deadline(arena, "strict")
    out = {entry.bot for entry in arena.results("strict").unranked if entry.state == "disqualified"}
    assert out == {"eli1", "random"}


def test_a_graded_final_against_fixed_bots_exports_for_a_spreadsheet(arena):
    student = arena.add_member("=Eve()", roster_id="007")
    arena.connect("heuristic", arena.submit_remote("1e5", student))
    arguments = "1e5", "random", "--against", "simple,heuristic", "--games", 4, "--wait"
    found = arena.json("tournament", "create", "graded", *arguments)
    assert found["games"] == 16 and {row["bot"] for row in found["standings"]} == {"1e5", "random"}
    played = {(p["bot"], p["opponent"]): p["wins"] + p["losses"] for p in found["pairs"]}
    assert played == {(a, b): 4 for a in ("1e5", "random") for b in ("simple", "heuristic")}

    def exported(token):
        arena.json("tournament", "show", "graded", "--csv", "grades.csv", token=token)
        rows = csv.DictReader((arena.folder / "grades.csv").read_text("utf-8-sig").splitlines())
        return next(row for row in rows if row["bot"] != "random")

    row = exported(None)
    assert [row[key] for key in ("bot", "owner", "roster_id")] == ["'1e5", "'=Eve()", "'007"]
    assert (row["version"], row["games"]) == ("1", "8") and row["submitted_at"].endswith("Z")
    assert not {"owner", "roster_id"} & set(exported(student))


def test_entries_from_the_top_of_a_ladder(arena):
    bots = "simple", "random", "heuristic"
    arena.create("ladder", "top", *bots, creation={"without_house_bots": True}, **SHORT)
    eventually(lambda: min([row.games for row in arena.results("top").standings] or [0]) >= 80)
    arena.json("ladder", "close", "top")
    arguments = "--from-ladder", "top", "--top", 2, "--games", 2, "--wait"
    found = arena.json("tournament", "create", "playoff", *arguments)
    assert {row["bot"] for row in found["standings"]} == {"simple", "heuristic"}


def test_voiding_and_disqualifying_change_the_standings_on_the_record(arena):
    arena.create("tournament", "ruled", "simple", "random", "heuristic", **SHORT)
    arena.finished("ruled")
    games = downloaded(arena, "ruled")
    match = next(g["match"] for g in games if "heuristic" not in str(g["players"]))
    arena.json("admin", "void", match, "--reason", "Wrong rules")
    assert "void already" in refusal(arena.run("admin", "void", match, "--reason", "Again"))
    assert downloaded(arena, "ruled") == [game for game in games if game["match"] != match]
    assert [rows_of(arena.results("ruled"))[bot].games for bot in ("simple", "heuristic")] == [4, 8]
    assert arena.json("admin", "rebuild", "ruled") == {"games": 8, "changed": False}
    arena.json("admin", "disqualify", "random", "--competition", "ruled", "--reason", "Copied")
    results = arena.results("ruled")
    assert {bot: row.games for bot, row in rows_of(results).items()} == {
        "simple": 4,
        "heuristic": 4,
    }
    assert [ruling.reason for ruling in results.rulings] == ["Wrong rules", "Copied"]


def test_a_banned_bot_is_put_out_of_a_running_tournament_and_of_the_lobby(arena):
    cheat = arena.connect("simple", arena.submit_remote("cheat"))
    arena.create("tournament", "banned", "cheat", "simple", games=100_000)
    eventually(lambda: arena.results("banned").games)
    arena.json("admin", "disqualify", "cheat", "--reason", "Collusion")
    assert [(row.bot, row.games) for row in arena.finished("banned").standings] == [("simple", 0)]
    assert cheat.wait(60) != 0 and "disqualified" in cheat.log.read_text()


def test_a_tournament_is_not_finished_until_its_last_match_is_let_go(arena):
    store = arena.store()
    for name in ("last1", "last2"):
        arena.submit_remote(name)
    arena.create("tournament", "lingering", "last1", "last2", **SHORT)
    [match] = store.matches.unfinished("lingering")
    attempt = store.matches.claim(match, ())
    games = [
        GameRecord(number=number, ending=ENDING_WALKOVER, scores=[0, 0])
        for number in range(match.games)
    ]
    store.matches.record(match, attempt, games)
    let_the_scheduler_run(arena)
    assert arena.results("lingering").competition.state == "running"
    store.matches.release(match, attempt, "")
    assert arena.finished("lingering").games == match.games


def test_anyone_can_check_luck_adjusted_standings_from_the_replays(arena):
    terms = "simple", "heuristic", "--games", 4, "--rule", "target=20", "--wait"
    rows = arena.json("tournament", "create", "fair", *terms, "--luck", "rank")["standings"]
    games, file = downloaded(arena, "fair"), arena.folder / "fair.jsonl"
    for row in rows:
        seats = [[p["name"] for p in game["players"]].index(row["bot"]) for game in games]
        luck = sum(g["adjustment"]["luck"][seat] for g, seat in zip(games, seats, strict=True))
        assert row["adjusted_share"] == pytest.approx(row["share"] - luck / 4, abs=1e-5)
        assert luck
    assert arena.json("replay", "verify", file)["adjustments_checked"] == 4

    def verified(**changed):
        file.write_text(json.dumps(games[0] | {"adjustment": games[0]["adjustment"] | changed}))
        return arena.run("replay", "verify", file)

    luck = games[0]["adjustment"]["luck"][0] + 0.001
    assert "its cards and moves give" in refusal(verified(luck=[luck, -luck]))
    assert "needs a model and the luck" in refusal(verified(luck="much"))
    assert "1 of them was not checked" in verified(model="another").stdout


def test_a_competition_goes_on_with_the_model_of_luck_that_it_was_made_with(arena):
    later = in_seconds(3600)
    arena.create("tournament", "older", "simple", "random", deadline=later, luck="rank", **SHORT)
    arena.store().competitions.change("older", lambda c: setattr(c, "luck_model", "2"))
    arena.json("tournament", "edit", "older", "--title", "Made before the upgrade")
    reach_deadline(arena, "older")
    found, games = arena.finished("older"), downloaded(arena, "older")
    assert not found.luck_model_missing
    assert [game["adjustment"]["model"] for game in games] == ["2"] * 4
    file = arena.folder / "older.jsonl"
    assert arena.json("replay", "verify", file)["adjustments_checked"] == 4
    again = arena.json("replay", "standings", file, "--luck", "rank")
    assert again["luck_model"] == "2"
    shares = {row.bot: row.adjusted_share for row in found.standings}
    assert {row["bot"]: row["adjusted_share"] for row in again["standings"]} == pytest.approx(
        shares
    )


def test_games_are_not_adjusted_unless_asked_and_by_the_competitions_own_model(arena):
    for name, luck in ("plain", "off"), ("outdated", "rank"):
        later = in_seconds(3600)
        arena.create("tournament", name, "simple", "random", deadline=later, luck=luck, **SHORT)
        if luck == "rank":
            arena.store().competitions.change(name, lambda c: setattr(c, "luck_model", "0"))
        reach_deadline(arena, name)
        found = arena.finished(name)
        assert [game.get("adjustment") for game in downloaded(arena, name)] == [None] * 4
    assert all(row.adjusted_share == row.share for row in found.standings)
    shown = " ".join(arena.run("tournament", "show", "outdated").stdout.split())
    assert "no longer has the model" in shown


def test_the_best_of_a_swiss_tournament_play_a_knockout(arena):
    short = "--games", "4", "--rule", "target=20", "--wait"
    bots = "simple", "random", "heuristic"
    swiss = arena.json("tournament", "create", "swiss-open", *bots, "--format", "swiss", *short)
    ranked = [row["bot"] for row in swiss["standings"]]
    assert (len(swiss["rounds"]), swiss["winner"]) == (2, ranked[0])
    assert sum(row["match_points"] for row in swiss["standings"]) == 4

    seeding = "--format", "knockout", "--from-tournament", "swiss-open", "--top", "3"
    final = arena.json("tournament", "create", "play-off", *seeding, *short)
    assert final["competition"]["seeds"] == ranked
    assert [each["name"] for each in final["rounds"]] == ["Semi-finals", "Final"]
    [last] = final["rounds"][-1]["pairings"]
    assert last["sides"][0]["bot"] == ranked[0]
    assert final["winner"] == last["winner"] == final["standings"][0]["bot"]
    assert f"{final['winner']} won play-off" in arena.run("tournament", "show", "play-off").stdout
