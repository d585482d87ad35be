"""Getting a file back: from which text, at which moment, and from where."""

import os
import shutil
import subprocess
import sys

import pytest

import dejavu
from dejavu._features.recover.changed import changed_files
from dejavu._search.filters import Filters
from features.recover.working import LONG, ClaudeWork, CodexWork, commit, git, put
from stores.log import session_id


@pytest.mark.parametrize("text", ["a\nb\n", "a\r\nb\r\n", "a\nb", "\ufeffa\r\nb"])
@pytest.mark.parametrize("command", ["rm a.txt", "git checkout .", "git reset --hard", ": > a.txt", "rm -r ../shop"])
def test_a_destroyed_file_comes_back_byte_for_byte(home, shop, cli, text, command):
    commit(shop, {"a.txt": text})
    ClaudeWork(home, cwd=shop).prompt("go").edit("a.txt", "b", "c\nd", original=text).shell(command)
    (shop / "a.txt").unlink()
    ran = cli("recover", "a.txt")
    assert ran.out == text.replace("b", "c\r\nd" if "\r" in text else "c\nd")
    assert f"Then `{command}`" in ran.err


def test_versions_across_agents_each_with_its_prompt_and_moment(home, shop, cli, back):
    first = ClaudeWork(home, cwd=shop).prompt("replace the draft").overwrite("a.txt", "one\n", original="draft\n")
    first.edit("a.txt", "one", "lost", error=True)
    second = CodexWork(home, 2, shop, "2026-03-05T09:00:00").prompt("count on").prompt("yes")
    second.patch("*** Update File: a.txt\n@@\n one\n+two\n").shell("rm a.txt")
    versions = back("a.txt", "--list")["versions"]
    assert [(it["change"], it["prompt"], it["whole"]) for it in versions] == [
        ("deleted", "count on", False),
        ("edited", "count on", True),
        ("written", "replace the draft", True),
        ("found", "replace the draft", True),
    ]
    for key in ("at", "time"):
        assert [back("a.txt", "--at", it[key]).get("content") for it in versions] == [
            None, "one\ntwo\n", "one\n", "draft\n"
        ]  # fmt: skip
    assert back("a.txt", "--at", versions[0]["at"])["nearest"]["at"] == versions[1]["at"]
    for words in (["--session", first.id], ["--at", "2026-03-04"], ["--at", "2026-03-05T09:30+01:00"]):
        assert back("a.txt", *words)["content"] == "one\n"
    assert back("a.txt", "--session", first.id, "--at", "#0")["content"] == "draft\n"
    assert "replace the draft" in cli("recover", "a.txt", "--list").out
    assert dejavu.recover("a.txt") == back("a.txt") and dejavu.recover("a.txt", versions=True)["versions"] == versions


def test_git_is_the_base_only_as_it_was_then_and_only_if_the_line_numbers_fit(home, shop, back):
    commit(shop, {"a.txt": LONG, "b.txt": LONG})
    commit(shop, {"a.txt": LONG + "later\n"}, at="2026-04-01T09:00:00Z")
    log = ClaudeWork(home, cwd=shop).edit("a.txt", "row 20", "mine", line=21).edit("b.txt", "row 20", "mine", line=25)
    assert (back("a.txt")["basis"], back("a.txt")["content"]) == ("git", LONG.replace("row 20", "mine"))
    assert not back("b.txt")["whole"]
    log.read("b.txt", LONG, count=30).read("b.txt", LONG, first=25)
    assert (back("b.txt")["basis"], back("b.txt")["content"]) == ("read", LONG)


def test_an_earlier_sessions_uncommitted_edit_is_not_lost_to_git(home, shop, back):
    commit(shop, {"a.txt": LONG})
    ClaudeWork(home, 1, shop).edit("a.txt", "row 30", "first", line=31)
    later = ClaudeWork(home, 2, shop, "2026-03-09T09:00:00").edit("a.txt", "row 20", "second", line=21)
    wanted = LONG.replace("row 30", "first").replace("row 20", "second")
    assert back("a.txt")["content"] == back("a.txt", "--session", later.id)["content"] == wanted


def test_what_a_person_committed_between_two_edits_is_kept(home, shop, back):
    log = ClaudeWork(home, cwd=shop).create("a.txt", LONG)
    commit(shop, {"a.txt": LONG + "by hand\n"}, at="2026-03-04T10:00:00Z")
    log.at("2026-03-04T11:00:00").edit("a.txt", "row 20", "mine", line=21)
    assert back("a.txt")["content"] == LONG.replace("row 20", "mine") + "by hand\n"


def test_claude_codes_own_backup_is_a_base_to_the_byte(home, shop, cli, program):
    log = ClaudeWork(home, cwd=shop).prompt("go")
    put(home / ".claude/file-history" / log.id, {"0123abcd@v1": "caf\udce9\r\nb\r\n"})
    backup = {"backupFileName": "0123abcd@v1", "version": 1, "backupTime": log.tick()}
    log.write({"type": "file-history-delta", "trackingPath": "a.txt", "backup": backup}).edit("a.txt", "b", "c", line=2)
    assert cli("recover", "a.txt", "-o", "a.txt").code == 0
    assert (shop / "a.txt").read_bytes() == b"caf\xe9\r\nc\r\n"
    assert "not UTF-8" in cli("recover", "a.txt", "--json").err


def test_removing_text_takes_the_line_end_as_claude_code_does(home, shop, back):
    ClaudeWork(home, cwd=shop).create("a.txt", "a\n\nb\n").edit("a.txt", "b", "")
    assert back("a.txt")["content"] == "a\n\n"


def test_a_subagents_edit_and_a_forks_copy_count_once(home, shop, back):
    parent = ClaudeWork(home, cwd=shop).prompt("go").create("a.txt", "x\n").edit("a.txt", "x\n", "x\ny\n")
    ClaudeWork(home, cwd=shop, start="2026-03-04T09:05:00", subagent="a1").edit("a.txt", "y", "y z")
    fork = ClaudeWork(home, 2, shop).raw(parent.path.read_bytes().replace(parent.id.encode(), session_id(2).encode()))
    assert back("a.txt")["content"] == back("a.txt", "--session", parent.id)["content"] == "x\ny z\n"
    assert len(back("a.txt", "--list")["versions"]) == 3
    assert back("a.txt", "--session", fork.id)["content"] == "x\ny\n"


def test_a_subagent_that_only_its_parent_tells_of(home, shop, back):
    log = ClaudeWork(home, cwd=shop).prompt("go")
    asked = {"file_path": log.file("a.txt"), "content": "x\n"}
    for role, block in (
        ("assistant", {"type": "tool_use", "id": "inner", "name": "Write", "input": asked}),
        ("user", {"type": "tool_result", "tool_use_id": "inner", "content": "ok"}),
    ):
        log.row("progress", data={"type": "agent_progress", "message": {"type": role, "message": {"content": [block]}}})
    assert back("a.txt")["content"] == "x\n"


@pytest.mark.parametrize(("edit", "wanted"), [(("b", "c"), "c\nq\n"), (("x", "y"), "y\nq\n"), (("q", "r"), None)])
def test_after_a_rewind_only_an_edit_can_tell_whether_the_file_was_put_back(home, shop, back, edit, wanted):
    log = ClaudeWork(home, cwd=shop).prompt("start").create("a.txt", "b\nq\n").reply("ok")
    fork = log.tip
    log.prompt("try this").edit("a.txt", "b", "x").reply("ok")
    log.tip = fork
    log.prompt("try this instead").edit("a.txt", *edit).reply("ok")
    assert back("a.txt").get("content") == wanted
    (rewound,) = [it for it in back("a.txt", "--list")["versions"] if it.get("abandoned")]
    assert back("a.txt", "--at", rewound["at"])["content"] == "x\nq\n"


def test_a_file_is_followed_through_moves_and_a_stash(home, shop, back):
    log = CodexWork(home, cwd=shop).patch("*** Add File: a.txt\n+one\n")
    log.patch("*** Update File: a.txt\n*** Move to: b.txt\n@@\n one\n+two\n").shell("git mv b.txt c.txt")
    log.shell("git stash push c.txt && make; git stash pop").patch("*** Update File: c.txt\n@@\n two\n+three\n")
    assert [back(name)["content"] for name in ("a.txt", "c.txt")] == ["one\n", "one\ntwo\nthree\n"]


def test_a_removed_worktree_another_clone_and_an_archived_session(home, shop, cli, back):
    commit(shop, dict.fromkeys(("src/a.txt", "src/b", "src/c", "src/d", "src/e"), LONG))
    removed = ClaudeWork(home, cwd=shop / ".claude/worktrees/w").edit("src/a.txt", "row 20", "mine", line=21)
    for path in ("src/a.txt", removed.file("src/a.txt")):
        assert back(path)["content"] == LONG.replace("row 20", "mine")
    elsewhere = ClaudeWork(home, 2, "/Users/me/checkout").prompt("go").create("src/new.txt", "new\n")
    assert "/Users/me/checkout/src/new.txt" in cli("recover", "src/new.txt").err  # It may be another project.
    assert back("src/new.txt", "--session", elsewhere.id)["content"] == "new\n"
    for name in "bcde":
        elsewhere.read(f"src/{name}", LONG)
    assert back("src/new.txt")["elsewhere"]
    cli("archive", "save")
    shutil.rmtree(home / ".claude/projects")
    assert (back("src/new.txt")["content"], back("src/new.txt")["session"]["archived"]) == ("new\n", True)


def test_another_projects_file_of_the_same_name_is_not_taken(home, shop, cli, back):
    (other := home / "other").mkdir()
    git(other, "init", "-q")
    ClaudeWork(home, 1, shop).create("README.md", "mine\n").create("docs/README.md", "docs\n")
    ClaudeWork(home, 2, other, "2026-03-09T09:00:00").create("README.md", "theirs\n").create("only.md", "theirs\n")
    assert back("README.md")["content"] == "mine\n" and cli("recover", "only.md").code == 1


def test_a_path_as_users_type_it(home, shop, back):
    ClaudeWork(home, 1, shop).create("src/a b.txt", "x\n")
    windows = ClaudeWork(home, 2, "C:\\work\\till")
    windows.tool("Write", {"file_path": "C:\\work\\till\\b.txt", "content": "x\n"}, "ok")
    for path in ("./src/a b.txt", "~/shop/src/a b.txt", "src\\a b.txt", '"src/a b.txt" ', "c:\\work\\till\\b.txt"):
        assert back(path)["content"] == "x\n", path
    put(shop, {"src/a b.txt": "y\n"})
    assert back("src/a b.txt ")["content"] == "x\n"


def test_only_the_named_file_is_written_and_none_is_replaced_unasked(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).create("bin/run", "x\n")
    assert cli("recover", "bin/run", "-o", "bin/run").code == 0
    (shop / "bin/run").write_text("mine")
    (shop / "bin/run").chmod(0o755)
    mode = (shop / "bin/run").stat().st_mode
    assert "--force" in cli("recover", "bin/run", "-o", "bin/run").err and (shop / "bin/run").read_text() == "mine"
    assert "history" in cli("recover", "bin/run", "-o", log.path, "--force").err
    assert cli("recover", "bin/run", "-o", "bin/run", "--force").code == 0
    assert ((shop / "bin/run").read_text(), (shop / "bin/run").stat().st_mode) == ("x\n", mode)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["logo.png"], "never saw"),
        (["."], "is a folder"),
        ([" "], "name the file"),
        (["a.txt", "--at", "soon"], "cannot read the moment"),
        (["a.txt", "--at", "2020"], "by then"),
        (["a.txt", "--at", f"dejavu://claude/{session_id(1)}#event-99"], "no #99"),
        (["a.txt", "--list", "-o", "x"], "cannot be combined"),
    ],
)
def test_bad_input_is_named(home, shop, cli, words, message):
    ClaudeWork(home, cwd=shop).create("a.txt", "x\n").tool("Read", {"file_path": str(shop / "logo.png")}, "[image]")
    ran = cli("recover", *words)
    assert (ran.code, ran.out) == (1, "") and message in ran.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("words", [["recover", "a.txt"], ["diff"]])
def test_controls_reach_a_pipe_but_no_terminal(home, shop, cli, words):
    ClaudeWork(home, cwd=shop).prompt("go").create("a.txt", "x\x1b]52;c;eA==\x07\n")
    assert "x\x1b]52;c;eA==\x07\n" in cli(*words).out
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-m", "dejavu", *words, "--no-color"], stdout=terminal, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"]52;c" in shown and b"\x1b" not in shown and b"\x07" not in shown


def test_the_files_that_history_changed(home, shop, env):
    put(shop, {"b.txt": ""})
    ClaudeWork(home, 1, shop).prompt("go").create("a.txt", "x\n").create("b.txt", "x\n")
    ClaudeWork(home, 2, shop, "2026-03-09T09:00:00").prompt("on").edit("a.txt", "x", "y")
    files = changed_files(env, Filters(env, subagents=True))["files"]
    assert [(it["path"][-5:], it["sessions"], it["exists"]) for it in files] == [
        ("a.txt", 2, False),
        ("b.txt", 1, True),
    ]


def test_a_version_quotes_the_request_until_that_is_handed_in(home, shop, back):
    log = ClaudeWork(home, cwd=shop).prompt("charge by weight").reply("By the kilo?").prompt("yes, fix it that way")
    log.create("a.txt", "1\n").prompt("commit this").shell("git commit -am Weigh", "[main 1a2b3c4] Weigh")
    log.prompt("continue").create("a.txt", "2\n")
    assert [it["prompt"] for it in back("a.txt", "--list")["versions"]] == ["continue", "charge by weight"]


def test_a_folder_that_was_deleted_names_its_files(home, shop, cli, back):
    ClaudeWork(home, cwd=shop).prompt("go").create("src/a.py", "a\n").create("src/in/b.py", "b\n").shell("rm -r src")
    assert "src was a folder: name one file. Agents edited src/a.py, src/in/b.py" in cli("recover", "src").err
    assert "src/in/b.py" in cli("recover", "src/in/").err
    assert "which are gone: src/a.py, src/in/b.py" in cli("recover", ".").err
    assert back("src/in/b.py")["content"] == "b\n"


def test_a_folder_is_no_name_to_save_under_and_a_bad_moment_is_quoted_as_typed(home, shop, cli):
    ClaudeWork(home, cwd=shop).prompt("go").create("a.txt", "a\n")
    assert cli("recover", "a.txt", "-o", "new/").code == 1 and not (shop / "new").exists()
    assert "the moment '99:99'" in cli("recover", "a.txt", "--at", "99:99").err


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_link_under_another_name_says_where_the_edits_are(home, shop, cli):
    ClaudeWork(home, cwd=shop).prompt("go").create("AGENTS.md", "a\n")
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    problem = cli("recover", "CLAUDE.md").err
    assert "never saw the text of CLAUDE.md" in problem and f"edits that named {shop / 'AGENTS.md'}" in problem
