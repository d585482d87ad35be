"""Every feature gives the same answer to a question, since it asks the same rows."""

import shutil

import pytest

from dejavu._facts.queries import query_facts
from dejavu._sessions.locate import locate
from features.blame.test_blame import AFTER, BEFORE, TAXED, authors, shop  # noqa: F401
from features.mentor.helpers import NO_MODULE, learned
from stores.claude import Claude
from stores.codex import Codex

PASSWORD = "q7Zr4Lm9Xw2Kp8Vb5Nt3"
RANDOM_ID = "toolu_01Vx8kQ2mZr4Lw9TbN6cYd1F"
WEEK = ("--since", "2026-03-01", "--until", "2026-03-07")
WRONG_FOLDER = "pattern ./e2e/...: directory prefix e2e does not contain main module or its selected dependencies"


def rows(env, log, table):
    session = locate(env, str(log)).session
    return query_facts(env, [session], lambda facts: facts.of(session).rows[table])


@pytest.mark.parametrize(
    ("failing", "error", "later", "has_passed"),
    [
        ("go vet ./e2e/...", WRONG_FOLDER, ("cd e2e && go vet ./...", ""), True),
        ("pytest tests/a.py", NO_MODULE, ("pytest", "3 passed"), True),
        ("pytest tests/a.py", NO_MODULE, ("pytest", "collected 0 items"), False),
        ("pytest tests/a.py", NO_MODULE, ("pytest tests/b.py", "3 passed"), False),
    ],
)
def test_whether_a_failure_passed_later(home, cli, failing, error, later, has_passed):
    log = Claude(home).prompt("get it green").shell(failing, error, 1).shell(*later).reply("ok")
    assert [failure["resolved"] for failure in cli("overview", log.id, "--json").json["failures"]] == [has_passed]
    assert (not cli("last", log.id, "--json").json["standing"]["openFailures"]) == has_passed
    assert [mistake["resolved"] for mistake in learned(cli)] == [has_passed]


def test_each_run_of_one_error_passes_with_its_own_command(home, cli):
    log = Claude(home).prompt("go").shell("pytest", NO_MODULE, 1).shell("pytest a.py", NO_MODULE, 1)
    log.shell("pytest a.py", "1 passed")
    assert [failure["resolved"] for failure in cli("overview", log, "--json").json["failures"]] == [False, True]


def test_a_pass_resolves_any_number_of_tries(home, cli):
    log = Claude(home).prompt("go")
    for number in range(60):
        log.shell("pytest", f"NameError: name 'cart{chr(97 + number // 26)}{chr(97 + number % 26)}' is not defined", 1)
    log.shell("pytest", "1 passed")
    assert {failure["resolved"] for failure in cli("overview", log, "--json").json["failures"]} == {True}
    assert [mistake["resolved"] for mistake in learned(cli)] == [True] * 60


def use(name, arguments):
    return {"type": "tool_use", "id": RANDOM_ID, "name": name, "input": arguments}


def saving(path):
    return use("Bash", {"command": f"cat > {path} <<'E'\n{AFTER}E\npython {path}"})


EDITS = {
    "done": (lambda log, edit, _: log.blocks(edit).result(RANDOM_ID, "done"), True),
    "refused": (lambda log, edit, _: log.blocks(edit).result(RANDOM_ID, "no such text", True), False),
    "never answered": (lambda log, edit, _: log.blocks(edit), False),
    "answered first": (lambda log, edit, _: log.result(RANDOM_ID, "done").blocks(edit), True),
    "refused first": (lambda log, edit, _: log.result(RANDOM_ID, "no such text", True).blocks(edit), False),
    "saved, then failed": (lambda log, _, path: log.blocks(saving(path)).result(RANDOM_ID, "Exit code 1", True), True),
    "not let save": (
        lambda log, _, path: log.blocks(saving(path)).result(RANDOM_ID, "The user doesn't want to proceed", True),
        False,
    ),
}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("how", EDITS)
def test_whether_an_edit_happened(home, cli, shop, how):  # noqa: F811
    make, has_happened = EDITS[how]
    path = (shop.folder / "cart.py").as_posix()
    log = Claude(home, cwd=shop.folder).prompt("add tax").shell("ls", "a")
    make(log, use("Edit", {"file_path": path, "old_string": BEFORE.splitlines()[1], "new_string": TAXED}), path)
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    assert bool(cli("overview", log.id, "--json").json["files"]) == has_happened
    assert bool(cli("ui", "changed:cart.py", "--json").json["hits"]) == has_happened
    assert authors(cli, "cart.py:2") == [(2, 2, log.id if has_happened else None)]


def test_an_edit_counts_where_the_store_keeps_no_results(home, cli):
    log = Claude(home).prompt("go").blocks(use("Write", {"file_path": "a.py", "content": "x"})).reply("done")
    assert [file["path"] for file in cli("overview", log, "--json").json["files"]] == ["a.py"]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("has_facts", [False, True])
async def test_what_is_masked(home, cli, env, shop, has_facts):  # noqa: F811
    mcp = pytest.importorskip("mcp")
    from dejavu._mcp.server import build_server

    log = Claude(home, cwd=shop.folder).prompt("look").shell("cat .env", f"API_KEY={PASSWORD}")
    log.prompt(f"tax the cart, using {PASSWORD} for the rates")
    change = {"file_path": str(shop.folder / "cart.py"), "old_string": BEFORE.splitlines()[1], "new_string": TAXED}
    log.tool("Edit", change, "done").reply("Tax is in.")
    shop.commit(AFTER, "2026-03-04T09:30:00Z")
    cli("index", "update", *["--facts"] * has_facts)
    async with mcp.Client(build_server(env)) as client:
        calls = [("read_session", {"session": log.id}), ("search_history", {"phrase": "tax the cart"})]
        texts = [(await client.call_tool(*call)).content[0].text for call in calls]
    texts += [cli(*words).out for words in (("overview", log.id, "--json"), ("export", log.id), ("blame", "cart.py:2"))]
    for text in texts:
        assert "tax the cart, using" in text
        assert PASSWORD not in text


def test_what_a_fork_copied_counts_once_everywhere(home, cli):
    origin = Claude(home, 1).prompt("add tax").tool("Write", {"file_path": "a.py", "content": "x"}, "done")
    origin.shell("pytest", NO_MODULE, 1).shell("git commit -m Tax", "[main 1a2b3c4] Tax").reply("ok")
    fork = Claude(home, 2, start="2026-03-05T09:00:00").raw(origin.path.read_bytes())
    fork.tip, fork.calls = origin.tip, origin.calls
    fork.prompt("round it").tool("Write", {"file_path": "b.py", "content": "y"}, "done")
    days = cli("journal", *WEEK, "--json").json["days"]
    done = [(it["id"], it["prompts"], len(it["files"]), len(it["commits"])) for day in days for it in day["sessions"]]
    assert done == [(origin.id, 1, 1, 1), (fork.id, 1, 1, 0)]
    assert [day["prompts"] for day in cli("stats", "--json").json["days"]] == [1, 1]
    assert [mistake["times"] for mistake in learned(cli)] == [1]


@pytest.mark.parametrize("size", [199_000, 200_000, 200_001, 207_000])
def test_a_request_has_one_price(home, cli, size):
    log = Claude(home).prompt("a")
    for reply, tokens in (("small", 1000), ("large", size)):
        message = {"id": reply, "model": "gemini-2.5-pro", "usage": {"input_tokens": tokens}, "content": "b"}
        log.row("assistant", message=message)
    expected = pytest.approx((1000 * 1.25 + size * (2.5 if size > 200_000 else 1.25)) / 1e6, abs=1e-6)
    assert cli("stats", "--json").json["costUsd"] == expected
    assert cli("overview", log.id, "--json").json["costUsd"] == expected


def test_commands_have_their_outcomes(home, env):
    log = Codex(home).shell("grep tax a.py", "", 1).shell("pytest | tail", NO_MODULE).shell(f"API_KEY={PASSWORD} make")
    assert [(row["text"], row["failed"]) for row in rows(env, log, "commands")] == [
        ("grep tax a.py", False),
        ("pytest | tail", True),
        ("API_KEY=[redacted assignment] make", False),
    ]


def test_branches_are_those_that_the_agent_or_git_named(home, env):
    log = Claude(home).prompt("go").shell("git switch -c tax", "Switched to a new branch 'tax'")
    log.shell("git checkout nowhere", "error: pathspec 'nowhere' did not match", 1)
    log.shell("cat log", "Switched to branch 'quoted'").shell("git commit -m a", "[till (root-commit) 1a2b3c4] a")
    log.reply("ok", gitBranch="rounding").reply("detached", gitBranch="HEAD")
    assert sorted(row["name"] for row in rows(env, log, "branches")) == ["main", "rounding", "tax", "till"]


def test_a_file_saved_after_a_cd_is_changed_under_its_whole_path(home, cli):
    Claude(home).prompt("go").shell("cd /work/till && cat > a.py <<'E'\nx\nE")
    assert len(cli("ui", "changed:/work/till/a.py", "--json").json["hits"]) == 1


@pytest.mark.parametrize("typed", ["C:\\till\\a.py", "c:/till/a.py"])
def test_a_file_on_a_drive_is_found_by_its_whole_path_on_every_system(home, cli, typed):
    for number, folder in enumerate(("C:\\till", "c:\\till", "D:\\till"), 1):
        log = Claude(home, number, folder, f"2026-03-0{number}T09:00:00").prompt(f"task {number}")
        log.tool("Write", {"file_path": f"{folder}\\a.py", "content": "x"}, "ok")
    assert len(cli("ui", f"changed:{typed}", "--json").json["hits"]) == 2
