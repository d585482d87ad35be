"""`memory list`, `show` and `search` without a model."""

import os
import subprocess
import sys

import pytest

from features.memory.notes import SAVED, SHOP, names, note, page, raw_page, rules


def test_list_counts_each_projects_notes_and_ignores_the_rest(home, cli):
    first = note(home, "a", "x", project="-b")
    note(home, "b", "x", project="-b")
    other = note(home, "c", "x", project="-C")
    note(home, ".hidden", "x", project="-b")
    (first.parent / "sub.md").mkdir()
    (first.parent / "todo.txt").write_text("x")
    (home / ".claude/projects/-empty/memory").mkdir(parents=True)
    if os.name != "nt":
        (first.parent / "link.md").symlink_to(other)
    assert cli("memory", "--json").json == [
        {"project": "-b", "path": str(first.parent), "files": 2},
        {"project": "-C", "path": str(other.parent), "files": 1},
    ]
    assert cli("memory", "list").out.split("\n")[0] == f"-b\t2\t{first.parent}"
    assert cli("memory", "list", "--files").out.split("\n")[0] == f"-C/c.md\t{other}"
    assert names(cli("memory", "list", "--files", "--json")) == ["c", "a", "b"]


def test_the_wiki_needs_no_claude_folder_but_a_named_root_must_exist(home, cli):
    page(home, "tips", "a needle")
    for upkeep in ("index", "log", "SCHEMA"):
        page(home, upkeep, "a needle")
    assert cli("memory", "--json").json == []
    assert names(cli("memory", "search", "needle", "--json")) == ["tips"]
    assert names(cli("memory", "list", "--wiki", "--json")) == ["tips"]
    ran = cli("memory", "--root", "nowhere")
    assert (ran.code, str(home / "nowhere") in ran.err) == (1, True)


def test_the_folders_can_be_moved(home, cli):
    note(home, "a", "a needle")
    page(home, "b", "a needle")
    (home / ".claude").rename(home / "claude")
    (home / ".local/share/agent-wiki").rename(home / "wiki")
    assert names(cli("memory", "search", "needle", "--json", "--root", "claude/projects")) == ["a"]
    moved = {"CLAUDE_CONFIG_DIR": home / "claude", "WIKI_HOME": home / "wiki"}
    assert names(cli("memory", "search", "needle", "--json", **moved)) == ["b", "a"]


def test_show_selects_by_path_label_or_project(home, cli):
    path = note(home, "a", "alpha\n")
    note(home, "MEMORY", "contents\n")
    note(home, "only", "single\n", project="-work-blog")
    page(home, "tips", "hint\n")
    shown = {"file": {"project": SHOP, "name": "a.md", "path": str(path)}, "content": "alpha\n"}
    assert cli("memory", "show", path, "--json").json == shown
    selectors = (f"{SHOP}/a.md", SHOP, "blog", "wiki:tips")
    assert [cli("memory", "show", it).out.split("\n")[-2] for it in selectors] == [
        "alpha",
        "contents",
        "single",
        "hint",
    ]
    assert cli("memory", "show", "shop/a.md", "--json").json == shown
    assert "several projects" in cli("memory", "show", "work").err


@pytest.mark.parametrize("selector", ["SHOP", "shop", "", "outside.md"])
def test_show_refuses_what_is_unknown_ambiguous_or_outside(home, cli, selector):
    note(home, "a", "x")
    note(home, "b", "x")
    (home / "outside.md").write_text("private")
    ran = cli("memory", "show", selector)
    assert (ran.code, ran.out) == (1, "")


def test_the_score_counts_name_description_occurrences_and_phrase(home, cli):
    note(home, "plain", "file, lock")  # 2
    note(home, "described", "file", description="the lock")  # 4
    note(home, "lock", "file, lock")  # 6
    note(home, "titled", "file, file", name="Lock")  # 7
    note(home, "phrase", "a LOCK FILE, and one more file")  # 8
    note(home, "many", "lock, " * 30 + "file")  # 6, and more occurrences
    note(home, "lock-file", "only a lock")
    assert names(cli("memory", "search", "Lock file", "lock", "--json")) == [
        "phrase", "titled", "many", "lock", "described", "plain",
    ]  # fmt: skip


def test_a_result_in_json_and_as_text(home, cli):
    head = '---\nname: x\ndescription: "Lock: advice"\nmetadata:\n  type: feedback\n---\n'
    path = note(home, "a", head + "a lock\nnothing\nthe file's lock\na file\n")
    assert cli("memory", "search", "lock", "file", "--snippets", "2", "--json").json == [
        {
            "project": SHOP, "name": "a.md", "path": str(path), "count": 5, "snippets": ["the file's lock", "a lock"],
            "description": "Lock: advice", "type": "feedback", "source": "memory", "match": "keyword",
        }
    ]  # fmt: skip
    assert cli("memory", "search", "nothing").out == f"1\t{SHOP}/a.md\t{path}\n  [feedback] Lock: advice\n  nothing\n"


def test_pages_go_first_after_the_cut(home, cli):
    note(home, "best", "x " * 5)
    page(home, "second", "x " * 3)
    page(home, "third", "x")
    assert names(cli("memory", "search", "x", "-n", "2", "--json")) == ["second", "best"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["-p", "SHOP"], ["listed", "scoped", "a"]),
        (["-p=-work-my-app"], ["listed"]),
        (["-p", "my.app"], ["listed"]),
        (["-p", "wiki"], ["listed", "scoped"]),
        (["--type", "USER"], ["scoped", "a"]),
        (["--type", "other"], []),
    ],
)
def test_filters(home, cli, flags, expected):
    note(home, "a", "needle", type="user")
    note(home, "b", "needle", project="-work-blog")
    page(home, "scoped", "needle", kind="user", scope='["/x", "/work/shop"]')
    raw_page(home, "listed", "---\nscope:\n  - /work/my.app\n- '/work/shop'\ntitle: t\n---\nneedle")
    assert names(cli("memory", "search", "needle", "--json", *flags)) == expected


@pytest.mark.parametrize(
    "term", ["can't", "a-b", "x:y", '"', "%", "_", "C:\\x", "AND", "迁移", "STRASSE", "cafe\u0301"]
)
def test_terms_are_literal_text(home, cli, term):
    note(home, "a", "can't a-b x:y \" % _ C:\\x AND 数据库迁移 Straße café")
    note(home, "b", "other")
    assert names(cli("memory", "search", "--json", "--", term)) == ["a"]


def test_notes_and_transcripts_stay_apart(home, cli):
    from stores.claude import Claude

    Claude(home).talk("a needle", "noted")
    note(home, "a", "a thimble")
    assert cli("memory", "search", "needle", "--json").json == []
    assert cli("search", "thimble", "--json").json["matches"] == []
    assert cli("memory", "search", " ").code == 1


@pytest.mark.parametrize("words", [("search", "needle"), ("show", SHOP), ("list", "--files")])
def test_a_note_never_acts_on_the_terminal(home, cli, words):
    attack = "needle \x1b]0;title\x07 \u202e [/x] [b"
    note(home, "a" if os.name == "nt" else "needle\x1b[2J", attack.encode() + b"\xff")
    ran = cli("memory", *words, "--color")
    assert ran.code == 0
    assert not set(ran.out) & set("\x1b\x07\u202e")
    assert "[/x] [b\ufffd" in ran.out or words[0] == "list"


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_read_the_same_however_they_were_saved(home, cli, save):
    def write(save):
        note(home, "a", save("---\nname: Größe\ndescription: on disks\n---\n\nthe needle\n"))
        note(home, "private", save("the needle\n"))
        raw_page(home, "open", save("---\ntitle: T\nkind: tip\n---\nthe needle\n"))
        raw_page(home, "closed", save("---\ngated: true\n---\nthe needle\n"))
        rules(home, save("# größe\noff ~/**/private.md\n"))
        return cli("memory", "search", "needle", "--json")

    clean = write(str.encode)
    assert names(clean) == ["open", "a"]
    assert write(save).json == clean.json


def test_a_long_note_is_read_to_its_end(home, cli):
    note(home, "a", "x" * (1 << 16) + " needle")
    assert names(cli("memory", "search", "needle", "--json")) == ["a"]


def test_a_keyword_search_imports_nothing_heavy_and_writes_nothing(home):
    note(home, "a", "a needle", description="d")
    script = """import sys; before = set(sys.modules)
from dejavu._cli.main import Environment, main
main(["memory", "search", "needle", "--json"], Environment()); print(*set(sys.modules) - before, file=sys.stderr)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    assert "a needle" in done.stdout
    assert not {"httpx", "numpy", "msgspec", "textual"} & set(done.stderr.split())
    assert os.listdir(home) == [".claude"]
