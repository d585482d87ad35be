"""One overview of a branch, a pull request or several sessions, and the draft that is made of it."""

import json

import pytest

from stores.claude import Claude
from stores.log import PROJECT

PULL = "https://github.com/acme/shop/pull/12"
MESSAGE = "git commit -m \"$(cat <<'EOF'\nAdd tax\n\nTotals were net.\n\nCo-Authored-By: A <a@b.c>\nEOF\n)\""
#: Of each reply that the builder writes.
TOKENS = 115


def write(log, name, text="a\n"):
    return log.tool("Write", {"file_path": f"{log.cwd}/{name}", "content": text}, "ok")


def todo(log, text, status="pending"):
    return log.tool("TodoWrite", {"todos": [{"content": text, "status": status}]}, "ok")


@pytest.fixture
def logs(home):
    first = write(Claude(home, 1).prompt("tidy the logo up"), "logo.py").shell(
        "git commit -m Logo", "[main 1111111] Logo"
    )
    write(first.prompt("invoice totals must include the sales tax"), "cart.py").reply("Tax is in.")
    first.prompt("commit this").shell("git checkout -qb tax").on("tax").shell(MESSAGE, "[tax 2222222] Add tax")
    first.shell("gh pr create -t 'Include <b>tax</b>'", PULL)
    first.prompt("now the footer needs links").shell("git checkout -b footer", "Switched to a new branch 'footer'")
    todo(write(first.on("footer"), "footer.py"), "Style the footer")
    second = Claude(home, 2, cwd=PROJECT + "/.claude/worktrees/tax", start="2026-03-05T09:00:00").on("tax")
    write(second.prompt("no, round each invoice line instead of the grand total"), "cart.py", "a\nb\n")
    todo(second, "Test refunds").shell("pytest", "FAILED test_cart.py::test_tax - assert 1 == 2\n1 failed", 1)
    return first, second


@pytest.mark.parametrize("words", [("--branch", "tax"), ("--pr", "12"), (PULL + "/files",)])
def test_only_the_share_of_the_branch_counts(logs, cli, words):
    story = cli("overview", *words, "--json").json
    assert [(it["id"], it["partial"]) for it in story["sessions"]] == [(logs[0].id, True), (logs[1].id, False)]
    assert [(it["text"][:9], it["prompts"], it["commits"]) for it in story["steps"]] == [
        ("invoice t", 2, 1),
        ("no, round", 1, 0),
    ]
    assert [(it["path"], it["added"], it["sessions"]) for it in story["files"]] == [("cart.py", 3, [0, 1])]
    assert [(it["subject"], it["body"]) for it in story["commits"]] == [("Add tax", "Totals were net.")]
    assert [it["url"] for it in story["pullRequests"]] == [PULL]
    assert [it["text"] for it in story["todos"]] == ["Test refunds"]
    assert [it["command"] for it in story["failedCommands"]] == ["pytest"]
    assert story["tokens"]["total"] == 8 * TOKENS


def test_the_shares_add_up_to_the_whole(logs, cli):
    shares = [cli("overview", "--branch", name, "--json").json["tokens"]["total"] for name in ("main", "tax", "footer")]
    whole = cli("overview", logs[1].id, logs[0], logs[1].id[:8], "--json").json
    assert sum(shares) == whole["tokens"]["total"] == cli("stats", "--json").json["tokens"]["total"]
    assert [it["id"] for it in whole["sessions"]] == [log.id for log in logs]


def test_later_work_may_have_closed_what_was_open(home, logs, cli):
    write(Claude(home, 3, start="2026-03-06T09:00:00").on("tax").prompt("finish"), "cart.py")
    story = cli("overview", "--branch", "tax", "--json").json
    assert (story["failedCommands"], [it["stale"] for it in story["todos"]]) == ([], [True])
    assert "Still open" not in cli("export", "--branch", "tax").out


def test_a_fork_and_subagents_count_once(home, cli):
    origin = write(Claude(home, 1).on("tax").prompt("add the sales tax"), "cart.py").reply("done")
    fork = Claude(home, 2).on("tax").raw(origin.path.read_bytes().replace(origin.id.encode(), b"fork"))
    fork.tip = origin.tip
    fork.at("2026-03-04T10:00:00").talk("and explain the refunds", "so")
    Claude(home, 1, subagent="a", start="2026-03-04T09:00:02").on("tax").talk("look", "seen")
    write(Claude(home, 1, subagent="b", start="2026-03-04T09:00:02").on("docs").prompt("document"), "README")
    story = cli("overview", "--branch", "tax", "--json").json
    assert [step["text"] for step in story["steps"]] == ["add the sales tax", "and explain the refunds"]
    assert ([(it["path"], it["added"]) for it in story["files"]], story["tokens"]["total"]) == (
        [("cart.py", 1)],
        4 * TOKENS,
    )
    docs = cli("overview", "--branch", "docs", "--json").json
    assert ([it["path"] for it in docs["files"]], docs["tokens"]["total"]) == (["README"], TOKENS)


def test_a_name_that_two_projects_have_asks_which(home, logs, cli):
    Claude(home, 3, cwd="/work/blog").on("tax").talk("a post", "ok")
    assert "-p /work/blog, -p /work/shop" in cli("overview", "--branch", "tax").err
    for words, count in ((("-p", "shop"), 2), (("--anywhere",), 3)):
        assert len(cli("overview", "--branch", "tax", "--json", *words).json["sessions"]) == count


def test_the_text_and_the_draft(home, logs, cli):
    text = cli("overview", "--branch", "tax").out
    assert (
        text.index("must include") < text.index("round each") < text.index("2222222 Add tax") < text.index("✗ pytest")
    )
    draft = cli("export", "--pr", "12").out
    assert draft.startswith("# Include \\<b>tax\\</b>\n\n## Why\n\n> invoice totals must include the sales tax\n")
    for line in (
        "- Add tax (2222222)\n  - Totals were net.",
        "- “no, round each",
        "- `cart.py` +3",
        "- [ ] Test refunds",
    ):
        assert line in draft
    assert "logo" not in draft and "/work" not in draft
    cli("export", "--branch", "tax", "-o", home / "pr.json")
    assert json.loads((home / "pr.json").read_text("utf-8"))["branch"] == "tax"
    assert "for one session" in cli("export", "--branch", "tax", "--format", "html").err
    assert "cannot be combined" in cli("overview", logs[0].id, "--branch", "tax").err


def test_a_worktree_in_which_no_session_started_has_the_same_files(home, cli):
    log = Claude(home).on("tax").prompt("add the tax")
    for folder in (PROJECT, PROJECT + "-pr12", "/work/blog"):
        for name in ("src/cart.py", "src/tax.py"):
            log.tool("Write", {"file_path": f"{folder}/{name}", "content": "a\n"}, "ok")
    files = cli("overview", "--branch", "tax", "--json").json["files"]
    assert {file["path"]: file["added"] for file in files} == {
        "src/cart.py": 2,
        "src/tax.py": 2,
        "/work/blog/src/cart.py": 1,
        "/work/blog/src/tax.py": 1,
    }


def test_a_step_is_told_by_the_turn_that_committed(home, cli):
    log = Claude(home).on("tax").prompt("did you commit the tax?").reply("No, I did not commit. Would you like me to?")
    log.prompt("yes").shell("git commit -m Tax", "[tax 2222222] Tax").reply("The tax is committed on its branch.")
    [step] = cli("overview", "--branch", "tax", "--json").json["steps"]
    assert (step["commits"], step["outcome"]) == (1, "The tax is committed on its branch.")


def test_a_discussion_that_ends_in_a_yes_is_the_reason(home, cli):
    log = Claude(home).talk(
        "invoice totals must include the sales tax", "By line?", "what does rounding cost", "Little."
    )
    log.prompt("yes, build it on its own branch with tests").shell("git checkout -qb tax").on("tax")
    write(log, "cart.py").shell(MESSAGE, "[tax 2222222] Add tax")
    assert "## Why\n\n> invoice totals must include the sales tax" in cli("export", "--branch", "tax").out
