import pytest

from features.mentor.helpers import edit
from stores.claude import Claude

TOKEN = "ghp_" + "r8Kq2LmZ4vXw9TbN6cYd1FhJ5sGa3PeU7oIk"


def worked(home):
    log = Claude(home).prompt(f"make the cart add tax, with {TOKEN}")
    log.shell("pytest | tail", "E   AssertionError: no tax\nFAILED test_cart.py::test_tax\n1 failed")
    edit(log, "cart.py", "rate = 0", "rate = 19\nrounding = 2")
    log.tool("Edit", {"file_path": "/work/shop/till.py", "old_string": "a", "new_string": "b"}, "refused", error=True)
    log.shell("pytest", "3 passed").shell('git commit -am "Add tax"', "[main 1a2b3c4] Add tax\n 1 file changed")
    return log.shell("mypy", "cart.py:3: error: wrong type", 1).reply("Tax is in.")


def test_an_overview_has_what_was_done_and_nothing_that_was_refused(home, cli):
    ran = cli("overview", worked(home), "--json")
    found = ran.json
    assert [(file["path"], file["added"], file["removed"]) for file in found["files"]] == [("cart.py", 2, 1)]
    assert [(commit["hash"], commit["subject"]) for commit in found["commits"]] == [("1a2b3c4", "Add tax")]
    assert [(failure["command"], failure["resolved"]) for failure in found["failures"]] == [
        ("pytest", True),
        ("mypy", False),
    ]
    assert found["lastReply"]["text"] == "Tax is in."
    assert TOKEN not in ran.out


def test_a_session_without_tools_gets_a_shorter_overview(home, cli):
    ran = cli("overview", Claude(home).talk("hello", "hi"))
    assert ran.code == 0
    assert "hello" in ran.out
    assert not any(part in ran.out for part in ("CHANGED", "COMMITS", "FAILED"))


def test_an_overview_follows_its_session(home, cli):
    log = worked(home)
    cli("overview", log)
    log.shell("mypy", "Success")
    assert [failure["resolved"] for failure in cli("overview", log, "--json").json["failures"]] == [True, True]


def test_a_journal_has_the_periods_work_and_what_is_open(home, cli):
    worked(home)
    Claude(home, 2, start="2026-01-05T09:00:00").talk("an older errand", "done")
    note = cli("journal", "--since", "2026-03-01", "--until", "2026-03-07").out
    assert all(part in note for part in ("4 Mar", "Add tax", "mypy"))
    assert not any(part in note for part in ("older errand", TOKEN))


@pytest.mark.parametrize("filler", [0, 10, 54])  # Whole, then cut inside the title, and inside the opening prompt.
def test_no_part_of_a_credential_is_left_in_a_title_or_opening(home, cli, filler):
    log = Claude(home).prompt("deploy" + " soon" * filler + f" with key={TOKEN} today")
    log.shell("ls", "a").reply("Done.")
    for words in (("overview", log), ("journal", "--since", "2026-03-01", "--until", "2026-03-07")):
        for form in ((), ("--json",)):
            out = cli(*words, *form).out
            assert "deploy" in out
            assert TOKEN[:10] not in out


def test_a_name_given_after_the_first_overview_is_shown_and_masked(home, cli):
    log = worked(home)
    cli("overview", log)
    assert cli("mark", log, "--name", f"rotate {TOKEN}").code == 0
    title = cli("overview", log, "--json").json["session"]["title"]
    assert title.startswith("rotate [redacted")
