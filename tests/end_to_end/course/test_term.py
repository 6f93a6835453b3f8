"""A whole term by the commands, with uploads in real containers, from roster to gradebook."""

import csv
from contextlib import closing
from datetime import UTC, datetime, timedelta

import docker
import pytest

from arena.address import Address
from tests.end_to_end.uploads.entrants import remove_sandboxes
from tests.server.sandbox.images import base_image_or_skip
from tools.harness.command import refusal
from tools.harness.running import Arena
from tools.harness.waiting import eventually

ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Final (4411)
    Points Possible,,,,,10.00
"King, Ada",501,001,ada@example.test,CS 101,
"Müller, Bo",502,002,bo@example.test,CS 101,
"Example, Alex",503,003,alex1@example.test,CS 101,
"Example, Alex",504,004,alex2@example.test,CS 102,
"Dropped, Dee",505,005,dee@example.test,CS 102,
"Late, Eli",506,006,eli@example.test,CS 102,
"Silent, Flo",507,007,flo@example.test,CS 102,
"Student, Test",599,,9f3a1c,CS 101,
"""
ADA, BO, WEAK_ALEX, COPYING_ALEX, DEE, ELI, FLO = (f"00{number}" for number in range(1, 8))
SOUND = """
from arena.sdk import Bot, deadwood

class {name}(Bot):
    def take_upcard(self, view):
        return deadwood(view.hand + view.upcard) < deadwood(view.hand) - {margin}

    def discard(self, view):
        return min(view.legal_discards, key=lambda card: deadwood(view.hand - card))
"""
HOPELESS = """
from arena.sdk import Bot

class Hopeless(Bot):
    def take_upcard(self, view):
        return False

    def discard(self, view):
        return view.legal_discards[0]
"""


@pytest.fixture
def arena(tmp_path):
    seeded = "anyone-can-predict-the-cards:term"
    image = base_image_or_skip()
    with Arena(tmp_path, python_image=image, unsafe_test_deals=seeded) as running:
        arena_id = running.store().id
        yield running
    with closing(docker.from_env()) as engine:
        remove_sandboxes(engine, arena_id)
    assert "Traceback" not in running.log.read_text()


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def soon():
    return (datetime.now(UTC) + timedelta(seconds=2)).isoformat()


def test_a_term(arena):
    def submit(student, name, source):
        (arena.folder / f"{name}.py").write_text(source)
        return arena.json("submit", name, f"{name}.py", token=tokens[student])

    def grades():
        found = arena.json("tournament", "grades", "final", token=assistant)
        return found["final"], {row["roster_id"]: row for row in found["grades"]}

    (arena.folder / "canvas.csv").write_text(ROSTER, encoding="utf-8")
    arena.json("admin", "member", "import", "canvas.csv", "--out", "invites.csv")
    invites = rows_of(arena.folder / "invites.csv")
    tokens = {row["roster_id"].lstrip("'"): Address.parse(row["invite"]).token for row in invites}
    assert list(tokens) == [ADA, BO, WEAK_ALEX, COPYING_ALEX, DEE, ELI, FLO]
    tokens["staff"] = assistant = arena.add_member("Tutor", role="assistant")

    # Bo has lost his invite.
    lost = tokens[BO]
    [reissued] = arena.json("admin", "member", "invite", BO, token=assistant)["members"]
    tokens[BO] = arena.use_invite(reissued["invite"])
    assert "revoked" in refusal(arena.run("team", "list", token=lost))

    arena.json("team", "create", "aces", "Bo Müller", token=tokens[ADA])
    arena.json("team", "join", "aces", token=tokens[BO])
    submit(ADA, "pair", HOPELESS)
    submit(BO, "pair", SOUND.format(name="Pair", margin=0))
    submit(WEAK_ALEX, "weak", HOPELESS)
    submit(COPYING_ALEX, "copy", "# All my own work.\n" + SOUND.format(name="Mine", margin=0))
    submit(DEE, "dropped", SOUND.format(name="Dropped", margin=6))
    submit("staff", "tutors", SOUND.format(name="Tutors", margin=3))
    arena.json("admin", "member", "remove", DEE)

    terms = "--games", 10, "--rule", "target=20", "--pass-against", "random"
    arena.json("tournament", "create", "final", "--deadline", "5s", *terms, "--pass-mark", 0.75)
    assert {student for student, row in grades()[1].items() if row["bot"] is None} == {ELI, FLO}
    eventually(lambda: arena.results("final").competition.state != "open")

    extension = "tournament", "extend", "final", "--member", ELI, "--reason", "In hospital"
    arena.json(*extension, "--deadline", "7d", token=assistant)
    submit(ADA, "pair", HOPELESS)  # too late to count
    submit(ELI, "late", SOUND.format(name="Late", margin=5))
    eventually(lambda: grades()[1][WEAK_ALEX]["verdict"] and grades()[1][ADA]["verdict"], 240)
    assert not grades()[0], "the grades are not final while an extension is open"
    arena.json(*extension, "--deadline", soon(), token=assistant)
    standings = {row.bot: row for row in arena.finished("final", 240).standings}
    assert "hospital" not in arena.run("tournament", "show", "final", token=tokens[FLO]).stdout

    is_final, rows = grades()
    assert is_final
    assert {
        student: (row["member"], row["team"], row["bot"], row["version"], row["verdict"])
        for student, row in rows.items()
    } == {
        ADA: ("Ada King", "aces", "pair", 2, "pass"),
        BO: ("Bo Müller", "aces", "pair", 2, "pass"),
        WEAK_ALEX: ("Alex Example", "Alex Example", "weak", 1, "fail"),
        COPYING_ALEX: ("Alex Example", "Alex Example", "copy", 1, "pass"),
        ELI: ("Eli Late", "Eli Late", "late", 1, "pass"),
        FLO: ("Flo Silent", "Flo Silent", None, None, "no_entry"),
    }
    assert {bot: row.games for bot, row in standings.items()} == dict.fromkeys(
        ["pair", "weak", "copy", "late"], 30
    )
    for row in rows.values():
        standing = standings.get(row["bot"])
        place = (standing.rank, pytest.approx(standing.share)) if standing else (None, None)
        assert (row["rank"], row["share"]) == place
    assert rows[WEAK_ALEX]["rank"] == 4

    leads = arena.json("tournament", "similar", "final", token=assistant)["leads"]
    assert {"pair", "copy"} in [{bot["bot"] for bot in lead["bots"]} for lead in leads]

    export = "--format", "canvas", "--points", "pass=10,fail=2,no_entry=0", "--assignment", "Final"
    arena.json("tournament", "grades", "final", *export, "--csv", "out.csv", token=assistant)
    gradebook = [row for row in rows_of(arena.folder / "out.csv") if row["ID"]]
    assert {(r["ID"], r["SIS User ID"]): float([*r.values()][-1]) for r in gradebook} == {
        ("501", ADA): 10,
        ("502", BO): 10,
        ("503", WEAK_ALEX): 2,
        ("504", COPYING_ALEX): 10,
        ("506", ELI): 10,
        ("507", FLO): 0,
    }
