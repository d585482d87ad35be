"""`today`, `yesterday` and the journal's note go by the user's days. Dates in arguments and JSON are UTC's."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from dejavu._base.times import parse_cutoff
from stores.claude import Claude

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")


@pytest.fixture
def zone(monkeypatch):
    with monkeypatch.context() as patch:

        def move(name):
            patch.setenv("TZ", name)
            time.tzset()

        yield move
    time.tzset()


def test_yesterday_in_an_american_evening(zone):
    zone("PST8")
    now = datetime(2026, 3, 5, 3, tzinfo=UTC).timestamp()
    bounds = parse_cutoff("yesterday", now), parse_cutoff("yesterday", now, upper=True)
    assert bounds == ("2026-03-03T08:00:00", "2026-03-04T07:59:59")


@pytest.mark.parametrize(
    ("name", "start", "day"),
    [("JST-9", "23:30", "2026-03-05"), ("PST8", "02:00", "2026-03-03"), ("IST-5:30", "18:40", "2026-03-05")],
)
def test_a_date_is_local_only_in_the_note(home, cli, zone, name, start, day):
    Claude(home, start=f"2026-03-04T{start}:00").talk("prune the figs", "done")
    zone(name)
    for asked in (day, "2026-03-04"):
        period = ("--since", asked, "--until", asked)
        assert ("figs" in cli("journal", *period).out) == (asked == day)
        for words, key in ((("find", "figs"), "hits"), (("stats",), "days"), (("journal",), "days")):
            found = cli(*words, *period, "--json").json[key]
            assert [it["date"] for it in found] == ([] if asked == day else [asked]), words


@pytest.mark.parametrize(("name", "hours"), [("XXX-13", 13), ("XXX+11", -11)])
def test_yesterday_is_the_users_in_every_command(home, cli, zone, name, hours):
    midnight = (datetime.now(UTC) + timedelta(hours=hours)).replace(hour=0, minute=0) - timedelta(hours=hours)
    for number, minutes in enumerate((-24 * 60 - 30, -24 * 60 + 30, -30), 1):
        Claude(home, number, start=f"{midnight + timedelta(minutes=minutes):%Y-%m-%dT%H:%M:%S}").talk("figs", "ok")
    zone(name)
    period = ("--since", "yesterday", "--until", "yesterday", "--json")
    assert cli("search", "figs", *period).json["total"] == cli("stats", *period).json["sessions"] == 2
    assert sum(len(day["sessions"]) for day in cli("journal", *period).json["days"]) == 2
