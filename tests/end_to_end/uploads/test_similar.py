"""Staff look into uploads and rule on them, with the commands and the site."""

from zipfile import ZipFile

import pytest

from arena.packaging.spec import SAMPLES
from arena.server.store.transactions import transaction
from arena.workbench.new import new_bot
from tests import patient_http
from tools.harness.command import refusal
from tools.harness.running import Arena
from tools.harness.waiting import eventually

# It has a style of its own, and thinks for a while about each knock.
OWN = """
import sys, time
from arena.sdk import Bot, deadwood, printing

def in_a_fixed_position():
    return not printing._moment(sys._getframe()).game

class Own(Bot):
    def take_upcard(self, view):
        print("my hand is", view.hand, view.stock_size) if in_a_fixed_position() else None
        return view.upcard.value < 4 or deadwood(view.hand + view.upcard) < deadwood(view.hand)

    def discard(self, view):
        return min(view.legal_discards, key=lambda card: (deadwood(view.hand - card), -card.id))

    def knock(self, view, discard):
        time.sleep(0.02)
        return deadwood(view.hand - discard) < 6
"""
# It dies only when it is asked about the fixed positions.
EVASIVE = OWN.replace(
    'print("my hand is", view.hand, view.stock_size)', "__import__('os')._exit(1)"
)


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    new_bot(folder / "fresh", "python")
    sources = {
        "own": OWN,
        "renamed": OWN,
        "disguised": OWN.replace("class Own(Bot):", "class Theirs(Bot):  # not a copy"),
        "sample": "# All my own work.\n" + (SAMPLES / "simple.py").read_text(),
        "evasive": EVASIVE,
    }
    for name, text in sources.items():
        (folder / f"{name}.py").write_text(text)
    with Arena(folder, "--trust-uploads") as running:
        running.tokens = {name: running.add_member(name.title()) for name in (*sources, "fresh")}
        running.tokens["tutor"] = running.add_member("Tutor", role="assistant")
        for name in (*sources, "fresh"):
            path = folder / (f"{name}.py" if name in sources else name)
            running.json("submit", name, path, token=running.tokens[name])
        running.submit_remote("far")
        running.json("tournament", "create", "cup", "--deadline", "1d")
        yield running
    assert "Traceback" not in running.log.read_text()


def test_staff_get_leads_before_the_deadline(arena):
    found = arena.json("tournament", "similar", "cup", token=arena.tokens["tutor"])
    assert [
        (x["likeness"], x["sample"], [b["bot"] for b in x["bots"]]) for x in found["leads"]
    ] == [
        ("same_files", "", ["own", "renamed"]),
        ("same_moves", "", ["disguised", "own", "renamed"]),
        ("same_files", "the bot that `arena new` writes", ["fresh"]),
        ("same_moves", "the sample bot simple", ["sample"]),
    ]
    assert [group["bots"] for group in found["not_compared"]] == [["evasive"], ["far"]]
    assert "my hand is" not in arena.run("logs", "own").stdout
    assert "Only an admin or" in refusal(
        arena.run("tournament", "similar", "cup", token=arena.tokens["own"])
    )

    noted = arena.store().observations
    kept = noted.get("disguised@1")
    transaction(noted.delete)("disguised@1")
    shown = arena.run("tournament", "similar", "cup").stdout
    transaction(noted.put)("disguised@1", kept)
    assert "leads, not proof" in shown and "by an earlier release" in shown


def test_the_estimate_knows_the_speed_of_an_upload_from_its_trial(arena):
    shown = arena.run("tournament", "create", "try", "own", "far", "--games", 1000, "--dry-run")
    assert "as quick as simple: far." in shown.stdout
    assert arena.store().observations.get("own@1").seconds_a_hand > 0.005


def test_a_source_is_for_its_team_and_the_staff(arena):
    out = arena.folder / "source.zip"
    for reader in "own", "tutor":
        arena.json("source", "own", "--version", 1, "--out", out, token=arena.tokens[reader])
        with ZipFile(out) as zipped:
            assert zipped.read("own.py").decode() == OWN
        out.unlink()
    assert "not your bot" in refusal(
        arena.run("source", "own", "--out", out, token=arena.tokens["sample"])
    )
    assert "no version 2" in refusal(arena.run("source", "own", "--version", 2, "--out", out))
    assert not out.exists()


def test_a_disqualification_in_mid_match_is_private_and_leaves_no_trace_once_undone(arena):
    arena.json("tournament", "create", "long", "sample", "simple", "--games", 100_000)
    eventually(lambda: arena.results("long").games)
    tutor = arena.tokens["tutor"]
    arena.json("admin", "export-sources", "long", "--out", arena.folder / "all.zip", token=tutor)
    made = arena.run("admin", "disqualify", "sample", "--reason", "Confessed")
    assert "It changed cup, long." in made.stdout and "shared admin account" in made.stderr
    arena.finished("long")

    arena.make_public()
    private = "/tournaments/long", "/api/v1/competitions/long", "/standings/long.csv"
    for reader, may in (None, False), ("own", False), ("sample", True), ("tutor", True):
        token = arena.tokens.get(reader, "")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with patient_http.Client(base_url=arena.web, headers=headers) as site:
            texts = [site.get(path).raise_for_status().text for path in private]
            others = [site.get(path).text for path in ("/", "/bots/sample", "/api/v1/bots/sample")]
        texts += [
            arena.run(*c.split(), token=token).stdout for c in ("tournament show long", "rulings")
        ]
        assert ["Confessed" in text for text in texts] == [may] * len(texts)
        assert may or "Confessed" not in str(others)

    [ruling] = arena.json("admin", "rulings")["rulings"]
    games = arena.results("long").games
    assert arena.json("admin", "undo", ruling["id"])["changed"] == ["cup", "long"]
    eventually(lambda: arena.results("long").games > games)
    assert [row.forfeits for row in arena.results("long").standings] == [0, 0]
    arena.json("tournament", "cancel", "long")
