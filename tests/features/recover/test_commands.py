"""What agents ran, and which of it threw work away."""

import pytest

import dejavu
from dejavu._facts.fixes.guards import discards_work
from features.recover.working import ClaudeWork, CodexWork
from stores.log import session_id

DISCARDING = [
    "rm src/a.py", "sudo rm -rf src", "cd src && rm -- 'a b.py'", "git rm -r docs", "git checkout .", "git clean -fdx",
    "git checkout HEAD~1 -- a.py", "git checkout a.py", "git restore a.py", "git -C . reset --hard origin/main",
    "git stash drop", "git branch -D topic", "git worktree remove --force .worktrees/w", "find . -name '*.py' -delete",
    ": > notes.md", "make && git checkout -f main",
]  # fmt: skip
HARMLESS = [
    "rm -rf node_modules dist", "rm /tmp/x.py", "rm -f debug.log .git/index.lock", 'rm -rf "$DIR"', "git stash",
    "go build -o tool . && ./tool; rm tool", "git checkout main", "git checkout -b fix/a.py",
    "git restore --staged a.py",
    "git reset HEAD a.py", "git clean -n", "git rm --cached a.py", "git branch -d topic", "echo 'rm -rf src'",
    "find . -name '*.pyc' -delete", "git commit -m 'git reset --hard'", "docker rm shop", "git worktree remove ../w",
    "cat > a.sh <<'E'\nrm -rf src\nE",
]  # fmt: skip


def listed(cli, *words):
    return [it["command"] for it in cli("commands", *words, "--json").json["commands"]]


def test_only_what_throws_work_away_is_marked(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).prompt("go")
    for command in DISCARDING + HARMLESS:
        log.shell(command)
    assert listed(cli, "--discards") == DISCARDING[::-1]
    assert listed(cli, "-n", "99") == (DISCARDING + HARMLESS)[::-1]


def test_advice_shuns_all_that_is_marked_and_more():
    suspect = ["unlink a.py", "rimraf src", "rm -f .git/index.lock", "rm /tmp/x.py", "git push -f", "dropdb shop"]
    assert [step for step in DISCARDING + suspect if not discards_work(step)] == []
    safe = ["rm -rf node_modules dist", "git checkout main", "npm ci > ci.txt", "edit a.sh: add rm -rf src"]
    assert list(filter(discards_work, safe)) == []


def test_each_is_listed_once_with_its_last_run(home, shop, cli):
    first = ClaudeWork(home, cwd=shop).prompt("go").shell("pytest -q", "3 passed").shell("ls")
    ClaudeWork(home, 2, shop).raw(first.path.read_bytes().replace(first.id.encode(), session_id(2).encode()))
    last = CodexWork(home, 3, shop, "2026-03-09T09:00:00").prompt("on").shell("pytest -q", "1 failed", 1)
    (ran,) = cli("commands", "PYTEST", "--json").json["commands"]
    assert (ran["times"], ran["failed"], ran["address"]) == (2, True, f"dejavu://codex/{last.id}#event-1")
    assert listed(cli, "--since", "2026-03-08") == ["pytest -q"] and listed(cli, "-s", "claude") == ["ls", "pytest -q"]
    assert dejavu.commands("pytest")["commands"] == [ran]
    assert "2 times" in cli("commands").out and cli("commands", "nothing").out == "No commands found.\n"


def test_what_deleted_my_file(home, shop, cli):
    log = ClaudeWork(home, cwd=shop).prompt("go").shell("cat src/a.py").shell("rm src/b.py").shell("rm *.py")
    log.shell("rm src/a.py", "Permission denied", 1).shell("rm src/*.py").shell("git reset --hard")
    log.cwd = str(shop / "src")  # The shell keeps its folder.
    log.shell("mv a.py c.py")
    ClaudeWork(home, 2, home / "other").prompt("go").shell("rm -r src").shell("git clean -f")
    assert listed(cli, "--file", "src/a.py") == ["mv a.py c.py", "git reset --hard", "rm src/*.py"]
    ClaudeWork(home, 3, "/elsewhere", "2026-03-09T09:00:00").prompt("go").shell(f"rm -r {shop.as_posix()}")
    assert listed(cli, "--file", "src/a.py")[0] == f"rm -r {shop.as_posix()}"
    assert "rm src/b.py" in listed(cli, "--file", "src")


@pytest.mark.parametrize("option", ["-u bob:{}", "-s --user 'bob:{}'"])
def test_curls_password_is_masked(home, cli, option):
    ClaudeWork(home).prompt("go").shell(f"curl {option.format('Zq81mmPa77xy')} https://example.org").shell(
        "curl -u a:$PASSWORD x"
    )
    listed = cli("commands").out
    assert ("Zq81mmPa77xy" in listed, "bob:[redacted" in listed, "$PASSWORD" in listed) == (False, True, True)
