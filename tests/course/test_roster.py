import unicodedata

import pytest

from arena.course.roster import MAX_BYTES, read_roster, roster_bytes
from arena.errors import ArenaError

CLEAN = "name,id\nAda King,007\nJosé Núñez,12\n"


def people(data, *fields, **columns):
    entries = read_roster(data.encode() if isinstance(data, str) else data, **columns).entries
    return [
        tuple(getattr(entry, key) for key in ("name", "roster_id", *fields)) for entry in entries
    ]


def skipped(text, **columns):
    return {row.line: row.reason for row in read_roster(text.encode(), **columns).skipped}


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
        CLEAN.replace("12", "12.0"),
        CLEAN.replace("007", '="007"'),
        CLEAN.replace("Ada", "\u200eA\u200bda"),
        CLEAN + "-----,--\nTotal,2\n(2 rows)\n# exported on Monday\n",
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
    assert people(text) == [("Ada King", "007"), ("José Núñez", "12")]


@pytest.mark.parametrize("data", [b'name\n"King, Ada"\nLi\n', b"name;id\nKing, Ada;\nLi\n"])
def test_ids_are_optional(data):
    assert people(data) == [("King, Ada", ""), ("Li", "")]
    assert "No ids were found" in read_roster(data).notes[0]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"first name,id\nAda,7\n", "no 'name' column"),
        (b"x" * 200_000, "needs a header"),
        (b"Nom,Mail,Role\nAda,a@x.test,Student\nTess,t@x.test,TA\n", "Line 1 has Nom, Mail"),
        (b"Nom,Role\nA,Student\nB,Student\nC,Student\nT,TA\n", "Line 2 .* most lines repeat it"),
        (b"name,id\n", "Line 1 .* no one below"),
        (b"name,Name\na,b\n", "Line 1 .* more than one 'name'"),
        (b"Title\nname\nAda\n\nADA\n", "Line 5 .* name 'ADA' from line 3"),
        (b'name,id,note\nAda,7,"a\nb"\nLi,7\n', "Line 4 .* id '7' from line 2"),
        (b"name,id\n,7\n", "Line 2 .* no name"),
        (b"name,id\nAda,7\nAda,\n", "Line 3 .* name 'Ada' from line 2"),
        (b"name,email\nAda,a@x.test\nAda,A@x.test\n", "Line 3 .* name 'Ada' from line 2"),
        (b"name,id\nAda,7\nDee,2.02601E+11\n", "Line 3 .* spreadsheet has rounded"),
        (b"name;id\nDee;2,02601E+11\n", "Line 2 .* spreadsheet has rounded"),
        (b"name,id\nDee,#N/A\n", "Line 2 .* error, #N/A, as its id"),
        (b"name,id\nAda\0,7\n", "Line 2 .* control character"),
        (b"name,id\nKing, Ada,7\n", "Line 2 .* more cells"),
        (b'name,note\nAda,"open\nLi,x\n', "Line 2 .* quotes"),
        (CLEAN.encode("cp1252"), "Line 3 .* not UTF-8"),
        (b"\xef\xbb\xbfname\n\xc9mile\n", "Line 2 .* not UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel 97–2003"),
        (b"name\n" + b"x" * 1_000_000, "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_roster_is_refused_with_its_line_and_cause(data, message):
    with pytest.raises(ArenaError, match=message):
        read_roster(data)


def test_five_thousand_rows_are_the_limit():
    full = b"name\n" + b"".join(b"member%d\n" % number for number in range(5000))
    assert len(people(full)) == 5000
    with pytest.raises(ArenaError, match=r"Line 5002 .* 5,000 rows"):
        read_roster(full + b"late\n")


def test_a_file_past_the_limit_is_refused_without_being_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES**2)  # sparse, and far too large to read into memory
    with pytest.raises(ArenaError, match="limit of 1 MB"):
        roster_bytes(tmp_path / "huge.csv")
    with pytest.raises(ArenaError, match="not a file"):
        roster_bytes(tmp_path)


def test_namesakes_are_told_apart_by_id_or_by_email():
    assert people("name,id\nSam Li,1\nSam Li,2\n") == [("Sam Li", "1"), ("Sam Li", "2")]
    assert len(people("name,email\nSam Li,a@x.test\nSam Li,b@x.test\n")) == 2


def test_a_name_keeps_the_joiners_that_its_spelling_needs():
    name = "محمد\u200cعلی"
    assert people(f"name,id\n{name},1\n") == [(name, "1")]


def test_people_whose_names_look_like_labels_are_kept():
    text = "Last Name,First Name,Email\nDate,,d@x.test\nPoints,Al,\nSum,,s@x.test\nSukarno,,\n"
    assert [name for name, _ in people(text)] == ["Date", "Al Points", "Sum", "Sukarno"]


CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Gin (81),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"King, Ada",31,0042,ada@x.test,Lab A and Lab B,,
"Ray, Bo, Jr.",32,,bray,Lab A,,
"Student, Test",39,,c0ffee,Lab A,,
"""


def test_a_canvas_gradebook():
    assert people(CANVAS, "email", "section") == [
        ("Ada King", "0042", "ada@x.test", "Lab A and Lab B"),
        ("Bo Ray, Jr.", "", "", "Lab A"),
    ]
    assert skipped(CANVAS) == {
        2: "It has no name.",
        3: "It is a label, not a person.",
        6: "It is Canvas's test student.",
    }
    assert read_roster(CANVAS.encode()).entries[0].platform_columns == {
        "Name": "King, Ada",
        "ID": "31",
        "SIS User ID": "0042",
        "SIS Login ID": "ada@x.test",
        "Section": "Lab A and Lab B",
    }


def test_a_canvas_gradebook_with_split_names_no_sis_ids_and_a_translated_test_student():
    text = "LastName;FirstName;ID;SIS Login ID;Section\nMax;Punkte;;;\n"
    text += f"King;Ada;31;{'1a' * 20};A\nTeststudent;;39;{'0f' * 20};A\n"
    assert people(text) == [("Ada King", "31")]


def test_a_canvas_group_set():
    text = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    text += '"King, Ada",31,0042,aking,Lab A,Pair 1,7,\n'
    assert people(text, "section", "group") == [("Ada King", "0042", "Lab A", "Pair 1")]
    assert read_roster(text.encode()).entries[0].platform_columns["ID"] == "31"


@pytest.mark.parametrize(
    ("text", "group"),
    [
        (
            '"First name","Last name","ID number",Institution,Department,"Email address",'
            '"Course total (Real)","Last downloaded from this course"\n'
            "Ada,King,0042,,,ada@x.test,-,1798000000\n",
            "",
        ),
        (
            '\ufeff"First name","Last name","ID number","Email address",Groups\n'
            'Ada,King,0042,ada@x.test,"Pair 1"\n',
            "Pair 1",
        ),
    ],
    ids=["grades", "participants"],
)
def test_moodle(text, group):
    assert people(text, "email", "group") == [("Ada King", "0042", "ada@x.test", group)]


@pytest.mark.parametrize("labels", ["Date,,,3 May\nPoints,,,10", "Datum,,,3.5.\n,,Punkte,10"])
def test_google_classroom(labels):
    text = f"Last Name,First Name,Email Address,Gin\n{labels}\nKing,Ada,ada@x.test,\n"
    assert people(text, "email") == [("Ada King", "", "ada@x.test")]
    assert list(skipped(text)) == [2, 3]


@pytest.mark.parametrize(("delimiter", "encoding"), [("\t", "utf-16"), (",", "utf-8-sig")])
def test_blackboard(delimiter, encoding):
    rows = [
        ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"],
        ["Núñez", "José", "jnunez", "0042", "2027-02-03 10:15:38", "Yes"],
        ["Gone", "Gil", "ggone", "0043", "", "No"],
        ["Prof_PreviewUser", "Pat", "pprof_previewuser", "", "", "Yes"],
    ]
    text = "".join(delimiter.join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)
    assert people(text.encode(encoding)) == [("José Núñez", "0042")]
    assert people(text.encode(encoding), id_column="username") == [("José Núñez", "jnunez")]
    assert list(skipped(text)) == [3, 4]


GERMAN = "Kurs 7\nNachname,Vorname,Matrikelnummer,E-Mail-Adresse\nKing,Ada,0042,ada@x.test\n"


@pytest.mark.parametrize("names", [["Vorname", "Nachname"], ["vorname, nachname"]])
def test_headings_can_be_named(names):
    found = people(GERMAN, "email", name_columns=names, id_column="Matrikelnummer")
    assert found == [("Ada King", "0042", "ada@x.test")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({}, "Line 2 has Nachname, Vorname, .* --name-column HEADING and --id-column HEADING"),
        ({"name_columns": ["Vorname", "Zuname"]}, "no 'Zuname' column. Line 2 has Nachname"),
        ({"name_columns": ["Vorname"], "id_column": "Nr"}, "no 'Nr' column. Line 2 has Nachname"),
    ],
)
def test_a_missing_heading_is_refused_with_those_that_are_there(columns, message):
    with pytest.raises(ArenaError, match=message):
        people(GERMAN, **columns)


REPORT = """\
Student Name,Student ID,Student SIS ID,Email,Section Name
Ada King,31,0042,ada@x.test,Lab A
"Bo Ray, Jr.",32,,bo@x.test,Lab A
"""


def test_canvas_s_class_roster_gives_the_school_s_id_and_keeps_its_own_apart():
    assert people(REPORT, "section") == [
        ("Ada King", "0042", "Lab A"),
        ("Bo Ray, Jr.", "", "Lab A"),
    ]
    known = read_roster(REPORT.encode()).entries[0].platform_columns
    assert (known["ID"], known["SIS User ID"]) == ("31", "0042")


@pytest.mark.parametrize(
    "title", ["Student,list for autumn,", "Student", "Name:,Games 101", "Name,Dr Wu,Section,A"]
)
def test_a_title_that_begins_like_a_header_is_not_taken_for_one(title):
    text = f"{title}\nGiven name,Surname,ID,Notes\nAda,King,7,\nBo,Ray,8,\n"
    assert people(text) == [("Ada King", "7"), ("Bo Ray", "8")]
    assert read_roster(text.encode()).notes == [
        "Line 2 has the headings, so nothing above it was read."
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Student list,\nName,\nAda,\nBo,\n",
        "Student,list\nName,\nAda,\nBo,\n",
        "Student,Kind,Notes\nAda,Student,\nBo,Student,\n",
        "Name,ID,\nAda,7,\nName,ID,Email\nBo,8,bo@x.test\n",
    ],
)
def test_no_one_is_lost_to_a_row_that_looks_like_a_header(text):
    assert [name for name, _ in people(text)] == ["Ada", "Bo"]


@pytest.mark.parametrize(
    ("student", "other"),
    [
        ("Student", "TA"),
        ("student", "Course Builder"),
        ("StudentEnrollment", "StudentViewEnrollment"),
        ("Waitlisted student", "Student, Non-editing teacher"),
        ("", "Instructor"),
        ("\uff33tudent", "Tutor"),
        ("Captain", "Teaching assistant"),
    ],
)
def test_only_students_are_imported_and_the_others_are_named(student, other):
    text = f'Name,Role\nAda,{student}\nTess,"{other}"\nBo,\n'
    assert people(text) == [("Ada", ""), ("Bo", "")]
    [row] = read_roster(text.encode()).skipped
    assert (row.line, row.text[:4]) == (3, "Tess") and other in row.reason


def test_a_student_who_has_dropped_the_course_is_skipped():
    assert skipped("Name,Status\nAda,Enrolled\nBo,Dropped\n") == {3: "Its status is 'Dropped'."}
