import io
import zipfile

import openpyxl
import pytest

from arena.course.roster import read_roster
from arena.course.workbook import MAX_UNPACKED_BYTES
from arena.errors import ArenaError

SHEET = "xl/worksheets/sheet1.xml"


def workbook(*rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_sheet(edit, method=zipfile.ZIP_DEFLATED):
    """A small workbook whose sheet has had its XML edited."""
    source = zipfile.ZipFile(io.BytesIO(workbook(["name"], ["Ada"], ["Bo"])))
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as target:
        for name in source.namelist():
            target.writestr(name, edit(source.read(name)) if name == SHEET else source.read(name))
    return file.getvalue()


def test_cells_are_read_as_the_spreadsheet_shows_them():
    def change(book):
        book.active["B5"].number_format = "00000"
        book.create_sheet("Old", 0).sheet_state = "hidden"
        book.create_sheet("Lab B")
        book.active = 1

    rows = [["Games 101"], [], ["Name", "ID", "Team"], ["Ada", "007", 1], ["Bo", 42]]
    roster = read_roster(workbook(*rows, ["Cy", 202601000123.0], ["Total", 3], change=change))
    assert [(each.line, each.name, each.roster_id, each.group) for each in roster.entries] == [
        (4, "Ada", "007", "1"),
        (5, "Bo", "00042", ""),
        (6, "Cy", "202601000123", ""),
    ]
    assert [row.line for row in roster.skipped] == [7]
    assert roster.notes == ["Only the sheet 'Sheet' was read, and not 'Lab B'."]


def test_a_wrongly_stated_size_hides_no_rows():
    def shrink(xml):
        assert b'ref="A1:A3"' in xml
        return xml.replace(b'ref="A1:A3"', b'ref="A1:A2"')

    assert [entry.name for entry in read_roster(with_sheet(shrink)).entries] == ["Ada", "Bo"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(["name", "id"], ["Ada", 2026010001234567]), "Line 2 .* rounded"),
        (lambda: workbook(), "is empty"),
        (lambda: workbook(["name"], ["Ada"])[:-200], "damaged"),
        (lambda: with_sheet(lambda xml: xml[:-30]), "damaged"),
        (lambda: with_sheet(lambda xml: xml, zipfile.ZIP_BZIP2), "damaged"),
        (lambda: with_sheet(lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml), "damaged"),
        (lambda: with_sheet(lambda xml: xml + b" " * MAX_UNPACKED_BYTES), "limit of 10 MB"),
        (lambda: with_sheet(lambda xml: xml.replace(b'r="3"', b'r="9999999999"')), "10,000 rows"),
    ],
    ids=["rounded", "empty", "cut", "bad xml", "bzip2", "entities", "zip bomb", "endless"],
)
def test_a_bad_workbook_is_refused_with_its_cause(make, message):
    with pytest.raises(ArenaError, match=message):
        read_roster(make())


def test_rows_that_a_filter_hides_are_skipped_and_named():
    def change(book):
        book.active.auto_filter.ref = "A1:A4"
        book.active.row_dimensions[3].hidden = True

    roster = read_roster(workbook(["name"], ["Ada"], ["Bo"], ["Cy"], change=change))
    assert [entry.name for entry in roster.entries] == ["Ada", "Cy"]
    assert [(row.line, row.text) for row in roster.skipped] == [(3, "Bo")]


@pytest.mark.parametrize("row", [["=F3"], ["Bo", "=F3"], ["Bo", 8, "=F3"]])
def test_a_formula_with_no_saved_value_is_refused(row):
    with pytest.raises(ArenaError, match=r"Line 3 .* formula whose value was not saved"):
        read_roster(workbook(["name", "id", "team"], ["Ada", 7], row))


def test_a_formula_does_no_harm_if_it_is_saved_or_is_not_needed():
    rows = ["name", "id", "marks"], ["Ada", 7, "=1+1"], ["Total", "=COUNT(B2:B2)"]
    assert [entry.name for entry in read_roster(workbook(*rows)).entries] == ["Ada"]
    saved = b'<row><c t="str"><f>F4</f><v>Cy</v></c></row><row><c t="str"><f>F5</f><v/></c></row>'
    data = with_sheet(lambda xml: xml.replace(b"</sheetData>", saved + b"</sheetData>"))
    assert [entry.name for entry in read_roster(data).entries] == ["Ada", "Bo", "Cy"]


def with_second_sheet(first, second):
    def change(book):
        sheet = book.create_sheet("Class")
        for row in second:
            sheet.append(row)

    return workbook(*first, change=change)


@pytest.mark.parametrize("cover", [[], [["Read me"]], [["Name", "Games 101"], ["Term", "Autumn"]]])
def test_a_roster_is_found_on_a_later_sheet(cover):
    roster = read_roster(with_second_sheet(cover, [["Name", "ID"], ["Ada", 7]]))
    assert [(entry.name, entry.roster_id) for entry in roster.entries] == [("Ada", "7")]
    assert roster.notes == ["Only the sheet 'Class' was read, and not 'Sheet'."]


def test_a_workbook_with_no_names_is_refused_with_the_sheet_that_came_nearest():
    with pytest.raises(ArenaError, match=r"sheet 'Class' has Nom, Numero. .* 2 visible sheets"):
        read_roster(with_second_sheet([["Read me"]], [["Nom", "Numero"], ["Ada", 7]]))
