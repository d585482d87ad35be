"""A guess, a cut read or a redacted text is never passed off as the file."""

import pytest

from dejavu._sources.readings import excerpt_in
from features.recover.working import LONG, ClaudeWork, CodexWork, commit


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("sed -i '' -e s/x/y/ -e s/y/z/ a.py", ""),
        ("cd src && perl -pi -e 's/x/y/' ../*.py", ""),
        ("echo more >> a.py", ""),
        ("echo more &>> a.py", ""),
        ("echo more 1>> a.py", ""),
        ("patch a.py < x.diff", ""),
        ("bash -c 'sed -i s/x/y/ a.py'", ""),
        ("awk -i inplace 1 a.py", ""),
        ("sort -o a.py a.py", ""),
        ("sd x y a.py", ""),
        ("sort a.py > b && mv b a.py", ""),
        ("python3 - <<'E'\np = 'a.py'\nopen(p, 'w').write('y')\nE", ""),
        ("ruff format a.py", "1 file reformatted"),
        ("cat > a.py <<E\n$HOME\nE", ""),
    ],
)
def test_a_command_that_rewrote_it_leaves_the_nearest_whole_version(home, shop, cli, back, command, output):
    ClaudeWork(home, cwd=shop).create("a.py", "x\n").shell(command, output)
    result = back("a.py")
    assert not result["whole"] and back("a.py", "--at", result["nearest"]["at"])["content"] == "x\n"
    ran = cli("recover", "a.py", "-o", "a.py")
    assert (ran.code, ran.out, (shop / "a.py").exists()) == (1, "", False) and result["nearest"]["at"] in ran.err


@pytest.mark.parametrize(
    ("command", "code", "doubts"),
    [("ruff format .", 0, 1), ("ruff format --check .", 0, 0), ("sed -n p a.py > b", 0, 0), ("sed -i x a.py", 1, 0)],
)
def test_a_command_that_may_have_is_named(home, shop, back, command, code, doubts):
    ClaudeWork(home, cwd=shop).create("a.py", "x\n").shell(command, "", code)
    assert (back("a.py")["content"], len(back("a.py")["doubts"])) == ("x\n", doubts)


def test_an_edit_or_a_read_that_does_not_fit(home, shop, back):
    log = ClaudeWork(home, cwd=shop).create("a.txt", LONG).create("b.txt", LONG).create("c.txt", "x\nx\n")
    log.edit("a.txt", "never there", "y").read("b.txt", "new\n" + LONG, first=5, count=3).edit("c.txt", "x", "y")
    assert ["something else" in back(name)["missing"] for name in ("a.txt", "b.txt", "c.txt")] == [True] * 3


def test_parts_and_gits_word_alone_are_not_the_file(home, shop, cli, back):
    commit(shop, {"c.txt": LONG})
    log = CodexWork(home, cwd=shop).shell("sed -n 1,3p a.txt", "1\n2\n3\n").shell("rm c.txt")
    log.shell("cat b.txt", "1\n…90 tokens truncated…\n99\n").shell("sed -n 1,9p d.txt", "1\r\n2")
    assert [cli("recover", name).code for name in ("a.txt", "b.txt", "c.txt")] == [1, 1, 1]
    assert back("d.txt")["content"] == "1\r\n2"


@pytest.mark.parametrize("stand_in", ["REDACTED", "[redacted]", "[REDACTED_SECRET]", "\ufffd"])
def test_a_stand_in_is_not_the_text(home, shop, cli, back, stand_in):
    log = ClaudeWork(home, cwd=shop).create("a.txt", f"sum {stand_in}\nb\n").edit("a.txt", "b", "c")
    log.create("b.txt", "b\n").edit("b.txt", "b", stand_in)
    assert not back("a.txt")["whole"] and not back("b.txt")["whole"]
    assert cli("recover", "a.txt", "--partial").out == f"sum {stand_in}\nc\n"
    assert [file["whole"] for file in cli("diff", log.id, "--json").json["files"]] == [False, False]


def test_git_fills_in_what_was_redacted_and_knows_a_word_from_a_stand_in(home, shop, back):
    commit(shop, {"a.txt": "sum 1234\nb\n", "b.txt": "MASK = 'REDACTED'\nb\n"})
    log = ClaudeWork(home, cwd=shop).edit("a.txt", "b", "c", original="sum REDACTED\nb\n")
    log.overwrite("b.txt", "MASK = 'REDACTED'\nc\n", original=None)
    assert [back(name)["content"] for name in ("a.txt", "b.txt")] == ["sum 1234\nc\n", "MASK = 'REDACTED'\nc\n"]


def test_a_scrub_takes_lines_out_without_a_mark(home, shop, cli, back):
    log = ClaudeWork(home, cwd=shop).prompt("go").create("a.txt", "a\nplumword\nb\n").create("b.txt", "b\n")
    log.edit("c.txt", "x", "y", original="plumword\nx\n")
    backup = cli("scrub", log.id, "--pattern", "plumword", "--json").json["backup"]
    assert [back(name)["whole"] for name in ("a.txt", "b.txt", "c.txt")] == [False, True, False]
    assert cli("scrub", "--restore", backup).code == 0
    assert back("a.txt")["content"] == "a\nplumword\nb\n"
    assert cli("scrub", "--all", "--yes", "--no-backup", "--pattern", "plumword").code == 0
    assert "scrub" in back("a.txt")["missing"]


@pytest.mark.parametrize(
    ("source", "more", "output", "whole"),
    [
        ("opencode", {}, "<content>\n1: a\n2: \n3: b\n\n(End of file - total 3 lines)\n</content>", "a\n\nb\n"),
        ("opencode", {}, "<content>1: a\n\n(Showing lines 1-1 of 9. Use offset=2 to continue.)\n</content>", None),
        ("opencode", {}, "1: a... (line truncated to 2000 chars)\n\n(End of file - total 1 lines)", None),
        ("opencode", {}, "<content>1: a\n2: \n\n(End of file - total 2 lines)\n</content>", "a\n"),
        ("opencode", {}, "Read file /a, lines 1-2\n1: a\n2: b", "a\nb\n"),
        ("opencode", {}, "Read file /a, lines 1-2\n1: a\n2: b\n[Output truncated]", None),
        ("claude", {}, "     1→a\n     2→\n\n<system-reminder>\nMind.\n</system-reminder>", "a\n"),
        ("claude", {"limit": 1}, "1\ta", None),
        ("hermes", {}, '{"content": "1|a\\n2|", "truncated": false}', "a\n"),
        ("hermes", {}, '{"content": "1|a\\n2|b", "truncated": true}', None),
        ("crush", {}, "<file>\n     1|a\n     2|\n</file>\n", "a\n"),
        ("crush", {}, "<file>\n     1|a\n\n(File has more lines. Use 'offset')\n</file>\n", None),
        ("agy", {}, "File Path: `file:///a`\nTotal Lines: 1\n1: a\n", "a\n"),
        ("pi", {}, "1: a\nb", "1: a\nb"),
        ("pi", {"offset": 4}, "a\n", None),
        ("pi", {}, "a\n\n[Showing lines 1-2000 of 2400. Use offset=2001 to continue.]", None),
        ("cursor", {}, "Contents of a:\na\n", None),
    ],
)
def test_a_read_is_whole_only_if_the_tool_shows_that(source, more, output, whole):
    excerpt = excerpt_in(source, {"path": "a", **more}, output)
    assert (excerpt.text if excerpt and excerpt.is_whole else None) == whole


@pytest.mark.parametrize(
    ("name", "arguments", "wanted"),
    [
        ("edit", {"edits": [{"oldText": "a", "newText": "x"}, {"oldText": "c", "newText": "y"}]}, "x\nb b\ny"),
        ("replace", {"old_string": "b", "new_string": "x", "expected_replacements": 2}, "a\nx x\nc"),
        ("str_replace", {"old_str": "b b", "new_str": ""}, "a\n\nc"),
        ("replace_in_file", {"diff": "<<<<<<< SEARCH\nb b\n=======\nx\n>>>>>>> REPLACE"}, "a\nx\nc"),
        ("write_file", {"content": "!", "mode": "append"}, "a\nb b\nc!"),
        ("write_file", {"content": ""}, ""),
        ("edit_file", {"code_edit": "// ... existing code ...\nx"}, None),
        ("insert", {"insert_line": 1, "new_str": "x"}, None),
    ],
)
def test_each_way_that_tools_ask_for_an_edit(home, shop, back, name, arguments, wanted):
    log = CodexWork(home, cwd=shop).tool("write", {"path": "a.txt", "content": "a\nb b\nc"}, "ok")
    log.tool(name, {"path": "a.txt", **arguments}, "ok")
    assert back("a.txt").get("content") == wanted


def test_a_patch_goes_where_codex_puts_it(home, shop, back):
    log = CodexWork(home, cwd=shop).shell("cat > a.py <<'E'\ndef a():\n\n  x\ndef b():\n\n  x\nE")
    log.patch("*** Update File: a.py\n@@ def b():\n-  x\n+  y\n").patch(
        "*** Update File: a.py\n@@\n def a():\n\n+  w\n"
    )
    assert back("a.py")["content"] == "def a():\n\n  w\n  x\ndef b():\n\n  y\n"
