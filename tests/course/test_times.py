import time
from datetime import UTC, datetime

import pytest

from arena.cli.deadlines import typed_deadline
from arena.course.times import read_time, write_time
from arena.errors import ArenaError
from arena.presenters.rulings import in_one_line
from arena.presenters.text import log_with_times, with_times
from arena.v1.things_pb2 import Ruling

NOW = datetime(2027, 3, 27, 12, 0, 0, 500, tzinfo=UTC)


@pytest.fixture(params=["named", "this machine's"])
def berlin(request):
    """The zone argument that means Berlin."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5" if request.param == "named" else "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield "Europe/Berlin" if request.param == "named" else ""
    time.tzset()


def test_a_time_is_read_in_the_zone_unless_it_has_an_offset(berlin):
    for typed, moment in {
        "2027-01-05T23:59": "2027-01-05T22:59Z",
        " 2027-05-01 23:59 ": "2027-05-01T21:59Z",
        "2027-05-01t23:59z": "2027-05-01T23:59Z",
        "2027-05-01T18:59:00.000-05:00": "2027-05-01T23:59Z",
        "2027-03-28T01:59": "2027-03-28T00:59Z",
        "2027-03-28T03:00": "2027-03-28T01:00Z",
        "2027-10-31T02:30+01:00": "2027-10-31T01:30Z",
        "2027-05-01 23:59 America/New_York": "2027-05-02T03:59Z",
        "2027-05-01T23:59 UTC": "2027-05-01T23:59Z",
        "+90s": "2027-03-27T12:01:30Z",
        "2 D": "2027-03-29T12:00Z",
    }.items():
        assert read_time(typed, berlin, NOW) == datetime.fromisoformat(moment)


def test_a_time_that_names_no_single_moment_is_refused(berlin):
    for typed, message in {
        "2027-03-28T02:30": "does not exist .* clocks go forward",
        "2027-10-31T02:30": r"T02:30\+02:00 for the first time, or .*T02:30\+01:00 for the second",
        "2027-05-01": "start or its end",
        "2027-05-01+02:00": "start or its end",
        "2027-05-01 23.59": "with colons",
        "2027-05-01T23,59 Europe/Berlin": "with colons",
        "2027-05-01 23:59.30": "with colons",
        "2027-05-01 18-15": "with colons",
        "next Friday": "is not a time",
        "0001-01-01T00:00": "is not a time",
    }.items():
        with pytest.raises(ArenaError, match=message):
            read_time(typed, berlin)


@pytest.mark.parametrize("zone", ["Mars/Olympus", "Europe", "../UTC", "zone.tab", "x" * 999, "\0"])
def test_an_unknown_zone_is_refused(zone):
    with pytest.raises(ArenaError, match="is not a time zone"):
        read_time("2027-05-01T23:59", zone)


def test_a_time_is_written_with_its_zone(berlin):
    moment = datetime(2027, 5, 1, 21, 59, tzinfo=UTC)
    assert write_time(moment, berlin) == "Sat 1 May 2027, 23:59 CEST (UTC+02:00)"
    assert write_time(moment, "Asia/Kathmandu") == "Sun 2 May 2027, 03:44 UTC+05:45"
    assert write_time(moment.replace(second=30), "UTC") == "Sat 1 May 2027, 21:59:30 UTC"


@pytest.mark.parametrize("berlin", ["this machine's"], indirect=True)
def test_a_typed_deadline_says_which_zone_it_took_unless_it_names_one(berlin, capsys):
    for typed in "2h", "2027-05-01T23:59Z", "2027-05-01T23:59 Asia/Tokyo":
        typed_deadline(typed)
    assert capsys.readouterr() == ("", "")
    assert typed_deadline("2027-05-01T23:59") == datetime(2027, 5, 1, 21, 59, tzinfo=UTC)
    out, err = capsys.readouterr()
    assert not out and "Sat 1 May 2027, 23:59 CEST (UTC+02:00)" in err
    with pytest.raises(ArenaError, match="has an offset already"):
        typed_deadline("2027-05-01T23:59+02:00 Asia/Tokyo")


@pytest.mark.parametrize("berlin", ["this machine's"], indirect=True)
def test_stored_times_are_read_in_the_readers_zone(berlin):
    local = "Sat 1 May 2027, 23:59 CEST (UTC+02:00)"
    line = in_one_line(Ruling(detail="the deadline moved to 2027-05-01T21:59:00.250Z"))
    assert line.endswith(f"moved to {local}.") and 'datetime="2027-05-01T21:59:00Z"' in line.html
    untouched = "Run `x --deadline 2027-05-01T21:59:00Z`, not <b>2027-13-01T21:59:00Z."
    assert with_times(untouched) == untouched and "<b>" not in with_times(untouched).html
    printed = "it is 2027-05-01 21:59:00 UTC, or 2027-05-01T21:59:00Z"
    log = log_with_times(f"--- 2027-05-01 21:59:00 UTC, match 3\n{printed}")
    assert log == f"--- {local}, match 3\n{printed}"
