"""A session's net change goes through `git apply`, both ways."""

import os
import random
from datetime import UTC

import pytest

import dejavu
from dejavu._features.recover.patches import patch_of
from features.recover.working import LONG, ClaudeWork, CodexWork, commit, git, put, tree
from stores.claude import Claude


def apply(cli, folder, *words):
    ran = cli("diff", *words)
    assert ran.code == 0, ran.err
    git(folder, "apply", "--whitespace=nowarn", given=ran.out.encode())
    return tree(folder)


def counts(result):
    return {file["path"]: (file["added"], file["removed"]) for file in result["files"]}


def test_every_kind_of_change_is_redone_and_undone(home, shop, cli):
    before = {"dos.txt": "a\r\nb\r\n", "crème brûlée.md": "é\nb", "old name": LONG, "gone.txt": "x\n", "m.txt": "m\n"}
    commit(shop, before)
    after = {
        "dos.txt": "a\r\nc\r\n",
        "crème brûlée.md": "é\nb\n",
        "new/näme 2": LONG + "end",
        "empty": "",
        "n.txt": "m\n",
    }
    log = CodexWork(home, cwd=shop).prompt("go")
    for name in ("dos.txt", "crème brûlée.md"):
        log.update(shop / name, before[name], "between\n").update(shop / name, "between\n", after[name])
    log.update(shop / "old name", LONG, LONG + "end", moved_to=shop / "new/näme 2")
    log.patch("*** Add File: empty\n*** Add File: brief.txt\n+x\n*** Add File: /elsewhere/notes.md\n+x\n")
    log.shell("rm gone.txt brief.txt && git mv m.txt n.txt")
    assert apply(cli, shop, log.id) == after
    assert apply(cli, shop, "--reverse") == before
    result = cli("diff", log.id, "--json").json
    assert result["outside"] == ["/elsewhere/notes.md"] and result == dejavu.diff(log.id)
    assert {it["path"]: it["movedFrom"] for it in result["files"] if "movedFrom" in it} == {
        "n.txt": "m.txt",
        "new/näme 2": "old name",
    }


def test_any_two_texts(shop):
    chance = random.Random(1)
    names = ["a b", "é", *(['q"\\\t'] if os.name != "nt" else [])]
    texts = [
        {f"{name}{at}": "".join(chance.choices(["a\n", "b\n", "\n", "c\r\n", "d", "\f"], k=at)) for at in range(40)}
        for name in names * 2
    ]
    before, after = ({name: text for some in half for name, text in some.items()} for half in (texts[:3], texts[3:]))
    put(shop, before)
    patches = (patch_of(name, name, before[name], text)[0] for name, text in after.items() if text != before[name])
    git(shop, "apply", "--whitespace=nowarn", given="".join(patches).encode())
    assert tree(shop) == before | after


def test_a_prompt_a_range_a_file_and_subagents(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).prompt("first").create("a.txt", "a\n").prompt("second").edit("a.txt", "a", "b\nc")
    ClaudeWork(home, cwd=shop, start="2026-03-04T09:01:00", subagent="a1").create("sub.txt", "s\n")
    log.at("2026-03-04T09:02:00").prompt("third").edit("a.txt", "c", "d")

    def changed(*words):
        return counts(cli("diff", log.id, *words, "--json").json)

    assert changed() == {"a.txt": (2, 0), "sub.txt": (1, 0)}
    assert changed("--events", "3") == {"a.txt": (2, 1), "sub.txt": (1, 0)}
    assert changed("--events", "6-8") == {"a.txt": (1, 1)}
    assert changed("--file", "./sub.txt", "--reverse") == {"sub.txt": (0, 1)}
    for words, message in (
        (["--events", "99"], "no #99"),
        (["--events", "1,4"], "one range"),
        (["--file", "z"], "no file"),
    ):
        assert message in cli("diff", log.id, *words).err


def test_undoing_leaves_what_a_person_changed_between_two_edits(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).edit("a.txt", "row 10", "ten", original=LONG)
    by_hand = LONG.replace("row 20", "by hand")
    log.edit("a.txt", "row 30", "thirty", original=by_hand.replace("row 10", "ten"))
    put(shop, {"a.txt": by_hand.replace("row 10", "ten").replace("row 30", "thirty")})
    assert apply(cli, shop, log.id, "--reverse") == {"a.txt": by_hand}


def test_the_disk_stands_in_for_a_base_and_for_what_a_command_left(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).edit("a.txt", "row 10", "ten").edit("b.txt", "x", "y", original="x\n")
    log.shell("sed -i s/y/z/ b.txt")
    put(shop, {"a.txt": LONG.replace("row 10", "ten"), "b.txt": "z\n"})
    ran = cli("diff", log.id)
    assert (ran.code, "b.txt" in ran.out, "a.txt" in ran.out) == (1, False, True) and "b.txt is left out" in ran.err
    os.utime(shop / "b.txt", (written := log.clock.replace(tzinfo=UTC).timestamp() - 0.5, written))
    assert apply(cli, shop, log.id, "--reverse") == {"a.txt": LONG, "b.txt": "x\n"}


def test_a_file_that_no_agent_saw_is_never_taken_for_the_sessions_own(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).shell("rm gone.txt; sed -i s/x/y/ mine.txt")
    put(shop, {"mine.txt": "y\n"})
    os.utime(shop / "mine.txt", (written := log.clock.replace(tzinfo=UTC).timestamp() - 0.5, written))
    ran = cli("diff", log.id, "--reverse")
    assert (ran.code, ran.out, ran.err.count("is left out")) == (1, "", 2)


def test_paths_count_from_the_top_of_the_tree_that_was_worked_in(home, shop, cli):
    below = ClaudeWork(home, 1, shop / "src").create("a.txt", "a\n")
    removed = ClaudeWork(home, 2, shop).create(".claude/worktrees/w/src/a.txt", "a\n")
    unplaced = CodexWork(home, 3, "").patch("*** Add File: src/a.txt\n+a\n")
    for log in (below, removed, unplaced):
        assert counts(cli("diff", log.id, "--json").json) == {"src/a.txt": (1, 0)}


def test_the_overview_counts_net_lines_where_it_can(home, shop, cli, monkeypatch):
    log = ClaudeWork(home, cwd=shop).prompt("go").create("a.txt", "a\nb\n").edit("a.txt", "b", "c")
    log.edit("b.txt", "x", "y").edit("b.txt", "y", "z").overwrite("c.txt", LONG + "more\n", original=LONG)
    cli("index", "update", "--facts")
    monkeypatch.setattr("dejavu._facts.extract.load_transcript", lambda *_, **__: pytest.fail("it was read again"))
    result = cli("overview", log.id, "--json").json
    assert counts(result) == {"a.txt": (2, 0), "b.txt": (2, 2), "c.txt": (1, 0)}
    assert sorted(file["path"] for file in result["files"] if file.get("net")) == ["a.txt", "c.txt"]


@pytest.mark.parametrize("command", ["rm -rf old", "git mv old new", "rm Makefile old/*.py", "bash -c 'rm -r old'"])
def test_what_a_command_took_with_a_folder_or_a_pattern_comes_back(home, shop, cli, command):
    before = {"old/a.py": "a\n", "old/b.py": "b\n", "Makefile": "all:\n"}
    commit(shop, before)
    ClaudeWork(home, cwd=shop).prompt("go").edit("old/a.py", "a", "y", "a\n").shell(command)
    put(shop, {"old/a.py": "y\n"})
    if "mv" in command:
        (shop / "old").rename(shop / "new")
    else:
        for name in before if "Makefile" in command else ("old/a.py", "old/b.py"):
            (shop / name).unlink()
    assert apply(cli, shop, "--reverse") == before


def test_a_branch_only_picks_a_session_and_says_so(home, shop, cli):
    log = Claude(home, cwd=shop).on("refunds").talk("Round them", "Rounded.")
    assert "only pick the latest session" in cli("diff", "--branch", "refunds").err
    assert "cannot be combined" in cli("diff", log.id, "--branch", "refunds").err
    assert "Sessions count whole" in cli("stats", "--branch", "refunds").err
