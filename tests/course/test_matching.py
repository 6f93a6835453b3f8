import pytest

from arena.course.matching import match_members
from arena.course.roster import RosterEntry, read_roster
from arena.errors import ArenaError

MEMBERS = [
    RosterEntry("Ada King", "007", "ada@x.test"),
    RosterEntry("Li"),
    RosterEntry("Bobby", "8", platform_columns={"Name": "Ray, Robert"}),
    RosterEntry("Sam Wu", "1"),
    RosterEntry("Sam Wu (2)", "2", platform_columns={"Name": "Sam Wu"}),
]


def matched(*lines):
    listed = read_roster("\n".join(["name;id;email", *lines]).encode()).entries
    return [None if at is None else MEMBERS[at].name for at in match_members(listed, MEMBERS)]


@pytest.mark.parametrize(
    ("lines", "members"),
    [
        (["ADA KING;007", "Li", "Yan"], ["Ada King", "Li", None]),
        (["King, Ada"], ["Ada King"]),
        (["Li;55"], ["Li"]),
        (["Robert Ray;8"], ["Bobby"]),
        (["Ada Lovelace;007;ada@x.test"], ["Ada King"]),
        (["Ada Lovelace;;ADA@x.test"], ["Ada King"]),
        (["Ada King;007;new@x.test"], ["Ada King"]),
        (["Sam Wu;3", "Sam Wu;2", "Sam Wu;1"], [None, "Sam Wu (2)", "Sam Wu"]),
        (["Ada King;9;other@x.test"], [None]),
        (["Ada King;;other@x.test"], [None]),
        (["Ben King;9;ada@x.test"], [None]),
    ],
)
def test_people_on_a_roster_are_matched_with_members(lines, members):
    assert matched(*lines) == members


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Ada King;7"], "gives Ada King the id '7', but that member has '007'"),
        (["Ada King;7;ada@x.test"], "gives Ada King the id '7', but that member has '007'"),
        (["Yan;007"], "'007' to Yan, but it is Ada King's"),
        (["Sam Wu"], "Several members are called Sam Wu, and line 2"),
        (["Li;5", "Li;6"], "Lines 2 and 3 .* both be the member Li"),
    ],
)
def test_what_only_the_organiser_can_settle_is_refused(lines, message):
    with pytest.raises(ArenaError, match=message):
        matched(*lines)


@pytest.mark.parametrize(
    "header",
    ["Student Name,Student ID,Student SIS ID,Email", "Student,ID,SIS User ID,SIS Login ID"],
)
def test_members_whose_roster_id_is_canvas_s_own_are_known_again(header):
    members = [RosterEntry("Ada King", "31", "a@x.test"), RosterEntry("Bo Ray", "32")]
    members.append(RosterEntry("Cy Wu", "33"))  # a real id, which is also Dee's in Canvas
    rows = "Ada Lovelace,31,32,a@x.test\nBo Ray,32,0043,b@x.test\nDee Li,33,0044,d@x.test"
    assert match_members(read_roster(f"{header}\n{rows}".encode()).entries, members) == [0, 1, None]
