"""A failure passed later, is open, or has an end that we do not know and do not speak of."""

import pytest

from dejavu._facts.failures.shell import parts_of
from features.mentor.helpers import edit, learned
from stores.claude import Claude
from stores.codex import Codex

PYTEST = "E   AssertionError: no tax\nFAILED tests/test_cart.py::test_tax - AssertionError\n1 failed, 4 passed in 0.1s"
VITEST = " FAIL  src/cart.test.ts > adds tax\nAssertionError: expected 2 to be 3\n      Tests  1 failed | 4 passed (5)"
CARGO = "test cart::adds_tax ... FAILED\ntest result: FAILED. 4 passed; 1 failed"
TSC = "src/cart.ts(3,1): error TS2304: Cannot find name 'rate'."
RUFF = "cart.py:1:8: F401 [*] `os` imported but unused"
CONFLICT = "CONFLICT (content): Merge conflict in cart.py"
REJECTED = "error: failed to push some refs to 'origin'"
CRASH = "Traceback (most recent call last):\nKeyError: 'rate'"
GREEN = "5 passed"
LOGGED = "[till] Task 2 failed\nerror: the till is offline\n    at charge (src/till.ts:4:9)\n"

ONE_TEST = ("uv run pytest tests/test_cart.py", PYTEST, 1)
SUITE = ("pytest", PYTEST, 1)
ONE_SPEC = ("pnpm vitest run src/cart.test.ts", VITEST, 1)
TYPES = ("pnpm typecheck", TSC, 2)

#: A step is a command with its output and status, or the path of a file that is edited.
STORIES = {
    "passed": {
        "the whole of vitest": [ONE_SPEC, ("npx vitest run", GREEN)],
        "a task that names the check": [ONE_SPEC, "src/cart.ts", ("npm test", f"> vitest run\n{GREEN}")],
        "a wider pattern": [("pytest -k tax_rate", PYTEST, 1), ("pytest -k tax", GREEN)],
        "behind a proxy": [ONE_TEST, ("rtk uv run --extra dev pytest", GREEN)],
        "behind a pipe": [ONE_TEST, ("pytest | tail -1", GREEN)],
        "a silent type check": [TYPES, ("pnpm typecheck | head", "")],
        "all crates": [("cargo test -p till", CARGO, 101), ("cargo test", GREEN)],
        "a merge committed": [("git merge main", CONFLICT, 1), "cart.py", ("git commit --no-edit", "")],
        "a pull continued": [("git pull --rebase", CONFLICT, 1), ("git rebase --continue", "")],
    },
    "open": {
        "left": [SUITE, ("git status", ""), "NOTES.md"],
        "only a tally": [("pytest | tail -1", "1 failed, 4 passed in 0.1s")],
        "bun's words": [("bun test | tail", "(fail) adds tax [1ms]\n 4 pass\n 1 fail")],
        "cargo's words": [("cargo test | tail", CARGO)],
        "a pipe shows it again": [ONE_SPEC, ("pnpm vitest run | tail -4", "      Tests  1 failed | 4 passed (5)")],
        "committed as it was": [SUITE, ("git commit -am Tax", "[main 1a2b3c4] Tax"), ("git push", "")],
        "other tests pass": [SUITE, ("pytest tests/test_till.py", GREEN)],
        "another kind passes": [TYPES, ("pnpm lint", ""), ("pnpm test", GREEN)],
        "another language passes": [SUITE, ("npx vitest run", GREEN)],
        "another task passes": [("npm run test:e2e", VITEST, 1), ("npm run test:unit", GREEN)],
        "another package passes": [("pnpm -C web test", VITEST, 1), ("pnpm -C api test", GREEN)],
        "it passes without the work": [SUITE, ("git stash", ""), ("pytest", GREEN), ("git stash pop", "")],
        "a scratch file follows": [SUITE, ("echo a > /tmp/note.txt", ""), ("python -c 'print(1)'", "1")],
        "listed once": [ONE_TEST, ("just test", "E   KeyError: 'rate'", 1)],
        "a push": [("git push", REJECTED, 1), ("git pull --rebase", ""), "cart.py"],
        "a script of the project": [("python report.py", CRASH, 1)],
    },
    "unknown": {
        "edited since": [SUITE, "cart.py"],
        "formatted since": [("ruff check", RUFF, 1), ("ruff format", "")],
        "hooks may have formatted": [("ruff check", RUFF, 1), ("git commit -am Tax", "[main 1a2b3c4] Tax")],
        "a task that names nothing": [ONE_TEST, ("make test", GREEN)],
        "a task for everything": [TYPES, ("just ci", "")],
        "a script that we do not know": [SUITE, ("./scripts/gate", "")],
        "the test alone passes": [SUITE, ("pytest tests/test_cart.py::test_tax", GREEN)],
        "it is left out": [SUITE, ("pytest --deselect tests/test_cart.py::test_tax", GREEN)],
        "it is switched off": [("E2E=1 pytest", PYTEST, 1), ("pytest", GREEN)],
        "its end is cut off": [SUITE, ("pytest | head -1", "test session starts")],
        "in the background": [SUITE, ("pytest", "Command running in background with ID: b1")],
        "against a stash": [("git stash && pytest; git stash pop", PYTEST)],
        "against an old commit": [("git checkout HEAD~2", ""), SUITE],
        "a wrong flag": [("pytest --fast", "pytest: error: unrecognized arguments: --fast", 4)],
        "a missing tool": [("mypy .", "zsh: command not found: mypy", 127)],
        "a wrong folder": [("cargo test", "error: could not find `Cargo.toml` in `/work/shop`", 101)],
        "a scratch test": [("pytest /tmp/test_idea.py", PYTEST, 1)],
        "an inline script": [("python -c 'import cart'", CRASH, 1)],
        "a question to a server": [("curl localhost", "curl: (7) Failed to connect to localhost port 80", 7)],
        "the built program's error": [("cargo build && ./till", "thread 'main' panicked at a.rs:1:1:\nno rate", 101)],
        "a merge given up": [("git merge main", CONFLICT, 1), ("git merge --abort", ""), ("git commit -am Tax", "")],
        "a pull request opened": [("git push", REJECTED, 1), ("gh pr create --fill", "")],
        "an error that a test may have logged": [("bun test | head -3", LOGGED)],
        "a hook ran the tests": [SUITE, ("git commit -am Tax", "$ pytest\n5 passed\n[main 1a2b3c4] Tax")],
        "what a hook refused is edited": [("git commit -am Tax", TSC, 1), "src/cart.ts"],
        "nothing to commit after the hooks": [("git commit", f"{LOGGED}no changes added to commit", 1)],
        "it failed again after a pass": [SUITE, ("pytest", GREEN), SUITE, "cart.py"],
    },
}


def verdicts(cli, log):
    found = cli("overview", log.id, "--json").json
    assert found["failures"]
    return ["passed" if command["resolved"] else "open" for command in found["failedCommands"]]


@pytest.mark.parametrize(("verdict", "name"), [(verdict, name) for verdict in STORIES for name in STORIES[verdict]])
def test_the_verdict(home, cli, verdict, name):
    log = Claude(home).prompt("add tax")
    for step in STORIES[verdict][name]:
        if isinstance(step, str):
            edit(log, step, "rate = 0", "rate = 19")
        else:
            log.shell(*step)
    assert verdicts(cli, log) == ([] if verdict == "unknown" else [verdict])


@pytest.mark.parametrize(("start", "expected"), [("2026-03-04T08:00:00", ["open"]), ("2026-03-04T10:00:00", [])])
def test_a_subagent_that_worked_later_may_have_covered_it(home, cli, start, expected):
    log = Claude(home).prompt("add tax").shell(*SUITE).reply("ok")
    Claude(home, subagent="a1", start=start).prompt("run the tests").shell("pytest", GREEN)
    assert verdicts(cli, log) == expected
    assert len(cli("last", log.id, "--json").json["standing"]["openFailures"]) == len(expected)


@pytest.mark.parametrize(("folder", "verdict"), [("web", "passed"), ("api", "open")])
def test_a_call_names_its_folder(home, cli, folder, verdict):
    log = Codex(home).prompt("add tax").shell("cd web && npm test", VITEST, 1)
    call = {"cmd": "npm test", "workdir": f"/work/shop/{folder}"}
    log.tool("exec_command", call, f"Process exited with code 0\nOutput:\n{GREEN}")
    assert verdicts(cli, log) == [verdict]


def test_warnings_are_no_failure(home, cli):
    log = Claude(home).prompt("lint").shell("npx eslint . | tail", "✖ 2 problems (0 errors, 2 warnings)")
    assert cli("overview", log, "--json").json["failures"] == []


def test_a_task_that_includes_a_flaky_test_is_not_its_fix(home, cli):
    Claude(home).prompt("go").shell(*ONE_SPEC).shell("npm test", f"> vitest run\n{GREEN}")
    assert [mistake["resolved"] for mistake in learned(cli)] == [True]
    assert "npm test" not in cli("mentor", "fix", "AssertionError: expected 2 to be 3").out


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("pnpm --filter web exec tsc -p .", "tsc"),
        ("npm --workspace web test", "npm test"),
        ("dotenv -e .env.test -- bun x vitest", "vitest"),
        ("mise exec node@22 -- yarn jest", "jest"),
        ("uv run --with rich python -m pytest", "pytest"),
    ],
)
def test_what_a_wrapper_runs(line, name):
    assert [part.name for part in parts_of(line)] == [name]


@pytest.mark.parametrize("tally", [" 5 pass\n 0 fail", "Tests:  5 passed, 5 total", "=== 5 passed in 1s ===", "OK"])
def test_an_error_that_a_passing_test_logs_is_no_failure(home, cli, tally):
    log = Claude(home).prompt("add tax").shell("npm test | tail", LOGGED + tally)
    assert not cli("overview", log.id, "--json").json["failures"]


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (f"{LOGGED} 5 pass\n 0 fail\n$ tsc\n{TSC}", TSC),
        (f"{LOGGED}error: expect(received).toBe(expected)\n 4 pass\n 1 fail", "error: expect(received).toBe(expected)"),
        (f"{LOGGED}error: Cannot find module 'tax'\n 4 pass\n 1 fail", "error: Cannot find module 'tax'"),
        (f"{LOGGED}(fail) adds tax\n 4 pass\n 1 fail", "(fail) adds tax"),
        (f"{LOGGED} 4 pass\n 1 fail", "1 fail"),
        ('error: script "check" exited with code 1\nERROR: The tree is not clean', "ERROR: The tree is not clean"),
        (f'@shop/web:check: {TSC}\n Tasks:    1 successful, 2 total\nerror: script "check" exited with code 1', TSC),
    ],
)
def test_the_error_shown_is_not_one_that_a_test_may_have_logged(home, cli, output, error):
    log = Claude(home).prompt("add tax").shell("bun run check", output, 1)
    assert [failure["error"] for failure in cli("overview", log.id, "--json").json["failures"]] == [error]


@pytest.mark.parametrize(("printed", "command"), [("", "git commit -m Tax"), ("[main 1a2b3c4] Tax\n", "git push")])
def test_a_push_after_a_commit_that_was_not_made_did_not_fail(home, cli, printed, command):
    log = Claude(home).prompt("ship").shell("git commit -m Tax && git push", f"{printed}fatal: it is locked", 128)
    assert [failure["command"] for failure in cli("overview", log.id, "--json").json["failedCommands"]] == [command]
