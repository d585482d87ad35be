"""Repositories that git cannot wholly read, or that say how to blame."""

import shutil
import tracemalloc

import pytest

from dejavu._facts.files import comparing as line_comparing
from dejavu._features.blame import comparing
from dejavu._features.blame.comparing import Versions
from dejavu._features.blame.lines import blame_file
from features.blame.test_blame import AFTER, TAXED, pytestmark, shop, taxing  # noqa: F401

REFORMATTED = AFTER.replace("return sum", "return (sum").replace("in items)", "in items))")


@pytest.fixture
def log(home, shop):  # noqa: F811
    written = taxing(home, shop)
    written.commit = shop.commit(AFTER, "2026-03-04T09:30:00Z")
    written.shop = shop
    return written


def line_two(cli, *words):
    ran = cli("blame", "cart.py:2", "--json", *words)
    assert ran.code == 0, ran.err
    return ran.json["ranges"][0], ran.err


def test_a_listed_commit_is_ignored_and_a_list_that_is_missing_is_passed_over(cli, log):
    formatting = log.shop.commit(REFORMATTED, "2026-03-05T09:30:00Z")
    log.shop.git("config", "blame.ignoreRevsFile", "absent")
    assert line_two(cli)[0]["commit"] == formatting
    (log.shop.folder / "ignored").write_text(f"# The formatter\n{formatting}\n")
    log.shop.git("config", "--add", "blame.ignoreRevsFile", "ignored")
    run, warned = line_two(cli)
    assert (run["commit"], run["session"]["id"]) == (log.commit, log.id)
    assert "ignoreRevsFile" not in warned


def test_a_list_that_git_refuses_is_named_but_not_quoted(cli, log):
    (log.shop.folder / "ignored").write_text("private words\n")
    log.shop.git("config", "blame.ignoreRevsFile", "ignored")
    run, warned = line_two(cli)
    assert run["commit"] == log.commit
    assert "blame.ignoreRevsFile" in warned and "private" not in warned


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_answered_from_the_text_and_never_fetches(home, cli, log, monkeypatch, left_out):
    log.shop.commit(AFTER + "RATE = 1\n", "2026-03-05T09:30:00Z")
    log.shop.git("config", "uploadpack.allowFilter", "true")
    log.shop.git("clone", "-q", f"--filter={left_out}", log.shop.folder.as_uri(), str(home / "thin"))
    monkeypatch.chdir(home / "thin")
    objects = sorted((home / "thin/.git/objects").rglob("*"))
    for words in ((), ("--rev", "HEAD")):
        run, warned = line_two(cli, *words)
        assert (run["session"]["id"], run["commitUnknown"]) == (log.id, True)
        assert "text alone" in warned
    assert "commit unknown" in cli("blame", "cart.py:2").out
    whole = cli("blame", "--commit", "HEAD", "--json")
    assert (whole.json["lines"], "lines are unknown" in whole.err) == (0, True)
    older = cli("blame", "cart.py", "--rev", "HEAD~1")
    assert (older.code, "clone lacks" in older.err) == (1, True)
    assert sorted((home / "thin/.git/objects").rglob("*")) == objects


def test_a_worktree_without_its_repository_is_answered_from_the_text(home, cli, log):
    shutil.move(log.shop.folder / ".git", home / "moved")
    (log.shop.folder / ".git").write_text(f"gitdir: {home}/gone/worktrees/shop\n")
    run, warned = line_two(cli)
    assert run["session"]["id"] == log.id
    assert "text alone" in warned


@pytest.mark.parametrize("setting", ["i18n.logOutputEncoding", "i18n.commitEncoding"])
def test_a_subject_keeps_its_accents_whatever_git_is_set_to(home, cli, log, setting):
    (home / "message").write_bytes("Taxe du thé".encode("latin-1" if "commit" in setting else "utf-8"))
    log.shop.git("config", setting, "ISO-8859-1")
    log.shop.git("commit", "--amend", "-qF", str(home / "message"))
    assert line_two(cli)[0]["subject"] == cli("blame", "--commit", "HEAD", "--json").json["subject"] == "Taxe du thé"


def test_the_versions_of_a_file_are_not_held_together(env, log):
    lines = [f"price_{number} = '{'9' * 1000}'" for number in range(200)]
    for number in range(30):
        lines[number] = f"price_{number} = {number}"
        log.shop.commit("\n".join([TAXED, *lines]), "2026-03-05T09:30:00Z")
    path = log.shop.folder / "cart.py"
    blame_file(env, str(path), 1)
    tracemalloc.start()
    try:
        ranges = blame_file(env, str(path), rev="HEAD")["ranges"]
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len({run["commit"] for run in ranges}) == 31
    assert peak < 30 * path.stat().st_size


def test_lines_that_only_one_version_has_are_left_out_of_the_comparison(monkeypatch):
    compared = []
    common = line_comparing._common
    monkeypatch.setattr(line_comparing, "_common", lambda *sides: compared.extend(sides) or common(*sides))
    assert Versions("new\na\n  b\nchanged\nc", "a\nb\nold\nc").kept_lines() == {1: 0, 2: 1, 4: 3}
    assert compared[0] == compared[1]


def test_texts_too_long_for_the_exact_comparison_keep_their_lines(monkeypatch):
    monkeypatch.setattr(line_comparing, "_MOST_PAIRS", 1)
    assert Versions("d\na\nb\nc", "a\nb\nc\nd").kept_lines() == {1: 0, 2: 1, 3: 2}


def test_among_many_changes_only_what_may_have_moved_is_sought(monkeypatch):
    before = [f"limit_{number} = compute({number}, 0)" for number in range(600)]
    after = [line.replace("0)", "1)") if number % 2 else line for number, line in enumerate(before)]
    after[1], after[301] = before[301], before[1]
    sought = []

    class Watched(bytes):
        def count(self, passage):
            sought.append(passage)
            return super().count(passage)

    monkeypatch.setattr(comparing, "unbroken", lambda text: Watched(text.replace(b"\n", b"")))
    assert Versions("\n".join(after), "\n".join(before)).carried(range(1, 600, 2), range(600)) == {1: 301, 301: 1}
    assert len(set(sought)) == 2
