"""A release's scrub took lines out without a mark, and without listing the calls."""

import json
from pathlib import Path

import pytest

from features.recover.working import ClaudeWork
from released.test_promises import expected, release  # noqa: F401


@pytest.fixture
def scrubbed(expected, home):  # noqa: F811
    """The released session has no edit, so it gets one from before the scrub and one from after."""
    path = Path(expected["scrubbed"]["path"])
    left = path.read_bytes()
    path.unlink()
    ClaudeWork(home, 3).prompt("go").create("before.txt", "a\n")
    before = path.read_bytes()
    path.unlink()
    log = ClaudeWork(home, 3, start="2031-01-01T09:00:00").talk("again", "yes").talk("more", "yes")
    log.create("after.txt", "b\n")
    after = [json.loads(line) for line in path.read_bytes().splitlines()][-2:]
    records = [json.loads(line) for line in before.splitlines()][1:] + after
    parent = json.loads(left.splitlines()[-1])["uuid"]
    added = ""
    for number, record in enumerate(records):
        line = json.dumps(record | {"parentUuid": parent, "uuid": (parent := f"added-{number}")})
        added += (line.replace("toolu_", "toolu_late") if record in after else line) + "\n"
    path.write_bytes(left + added.encode())
    ClaudeWork(home, 40).prompt("go").create("other.txt", "c\n")
    return path, added


def recovered(cli, name):
    return cli("recover", f"/work/shop/{name}.txt", "--json").json


def test_what_the_session_recorded_before_is_not_whole(scrubbed, cli):
    assert "earlier release" in recovered(cli, "before")["missing"]
    assert cli("recover", "/work/shop/before.txt").code == 1
    assert cli("recover", "/work/shop/before.txt", "--partial").out == "a\n"
    files = cli("diff", scrubbed[0], "--json").json["files"]
    assert {file["path"]: file["whole"] for file in files} == {"before.txt": False, "after.txt": True}
    assert [recovered(cli, name)["content"] for name in ("after", "other")] == ["b\n", "c\n"]


def test_it_stays_so_in_the_archive(scrubbed, cli):
    assert cli("archive", "save").code == 0
    scrubbed[0].unlink()
    assert "earlier release" in recovered(cli, "before")["missing"]


def test_it_is_whole_again_once_restored(scrubbed, expected, cli):  # noqa: F811
    path, added = scrubbed
    path.write_bytes((expected["scrubbed"]["text"] + added).encode())
    assert recovered(cli, "before")["content"] == "a\n"
