import unicodedata

import pytest

from arena.competitions.roster import RosterEntry, newcomers, read_roster
from arena.errors import ArenaError

CLEAN = "name,id\nAda King,007\nJosé Núñez,12\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " ,\u00a0 "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.rstrip(),
        CLEAN + "Name,ID\n",
        unicodedata.normalize("NFD", CLEAN),
        "Games 101, autumn; section A\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Student ID,Notes,NAME\n007,"late,\n""twice""",Ada King\n12,,"José Núñez"\n',
        "ID,Full Name,Student No.\n1,Ada King,007\n2,José Núñez,12\n",
        "First name,Last name,ID number\nAda,King,007\nJosé,Núñez,12\n",
        "Surname,Name,Student #\nKing,Ada,007\nNúñez,José,12\n",
        CLEAN.replace("id", "ID #"),
        CLEAN.replace("name,id", "# Name,Student ID #"),
        "name,roster_id,invite\nAda King,'007,x\nJosé Núñez,12,y\n",
        "name;id;marks, out of 10, so far, if any\nAda King;007;9,5\nJosé Núñez;12\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(text):
    expected = [RosterEntry("Ada King", "007"), RosterEntry("José Núñez", "12")]
    assert read_roster(text.encode()) == expected


@pytest.mark.parametrize("data", [b'name\n"King, Ada"\nLi\n', b"name;id\nKing, Ada;\nLi\n"])
def test_ids_are_optional(data):
    assert read_roster(data) == [RosterEntry("King, Ada", ""), RosterEntry("Li", "")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no 'name' column"),
        (b"first name,id\nAda,7\n", "no 'name' column"),
        (b"x" * 200_000, "no 'name' column"),
        (b"name,id\n", "Line 1 .* no one below"),
        (b"name,Name\na,b\n", "Line 1 .* more than one 'name'"),
        (b"Title\nname\nAda\n\nADA\n", "Line 5 .* name 'ADA' from line 3"),
        (b'name,id,note\nAda,7,"a\nb"\nLi,7\n', "Line 4 .* id '7' from line 2"),
        (b"name,id\n,7\n", "Line 2 .* no name"),
        (b"name,id\nAda,7\n-----\n", "Line 3 .* no name"),
        (b"name,id\nAda\0,7\n", "Line 2 .* control character"),
        (b"name,id\nKing, Ada,7\n", "Line 2 .* more cells"),
        (b'name,note\nAda,"open\nLi,x\n', "Line 2 .* quotes"),
        (CLEAN.encode("cp1252"), "Line 3 .* not UTF-8"),
        (b"\xef\xbb\xbfname\n\xc9mile\n", "Line 2 .* not UTF-8"),
        (CLEAN.encode("utf-16"), "Line 1 .* not UTF-8"),
        (b"name\n" + b"x" * 1_000_000, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_roster_is_refused_with_its_line_and_cause(data, message):
    with pytest.raises(ArenaError, match=message):
        read_roster(data)


MEMBERS = [RosterEntry("Ada", "007"), RosterEntry("Li")]


def test_members_are_known_by_name_with_or_without_their_ids():
    listed = [RosterEntry("ADA", "007"), RosterEntry("Ada"), RosterEntry("Li"), RosterEntry("Yan")]
    assert newcomers(listed, MEMBERS) == [RosterEntry("Yan")]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (RosterEntry("Ada", "7"), "gives Ada the id '7', but that member has '007'"),
        (RosterEntry("Ada King", "007"), "'007' to Ada King, but it is Ada's"),
    ],
)
def test_a_name_and_an_id_that_disagree_are_named(entry, message):
    with pytest.raises(ArenaError, match=message):
        newcomers([entry], MEMBERS)


def test_five_thousand_rows_are_the_limit():
    full = b"name\n" + b"".join(b"member%d\n" % number for number in range(5000))
    assert len(read_roster(full)) == 5000
    with pytest.raises(ArenaError, match=r"Line 5002 .* 5,000 rows"):
        read_roster(full + b"late\n")
